//! Independent work on several ranks: the conditions of written proofs, then properties, and on the ranks that are left
//! other engines. Who does what is fixed at the start. Rank 0 audits each verdict as it comes.

mod dispatch;

use std::collections::{BTreeMap, BTreeSet};

use hence_cluster::Crew;
use hence_logic::{Cancel, STACK_BYTES};

use super::Check;
use super::cluster::is_reasoned;
use crate::{Engine, Error, Model, Property, Report, worker};
use dispatch::Dispatch;

/// For the ranks that are left. One that does not apply to the model ends at once.
const RIVALS: [&str; 7] = ["ic3", "bmc", "kind", "bdd", "imc", "ic3ia", "accelerate"];

/// What one rank is to check.
struct Duty<'a> {
    properties: Vec<&'a Property>,
    /// An engine that the user has not asked for. Only its verdicts count, and not its failures.
    rival: Option<Engine>,
}

impl<'a> Check<'a> {
    /// Collective. Only rank 0 has reports.
    pub(super) fn spread(&self, model: &Model, crew: &Crew) -> Result<Vec<Report>, Error> {
        let met = &self.conditions(model, crew);
        let Duty { properties, rival } = &self.duty(model, crew);
        let called_off = Cancel::default();
        let limits = &self.limits.until(&called_off);
        let (engine, budget) = (rival.unwrap_or(self.engine), &limits.for_planner());
        let own = Check { properties, engine, limits, budget, met, ..*self };
        let work = || {
            worker::catch(|| if properties.is_empty() { Ok(Vec::new()) } else { own.model(model) })
        };
        let (mut ledger, mut is_busy) = (Ledger::default(), rival.is_none());
        crew.beside(STACK_BYTES, work, |done| {
            is_busy &= done.is_none();
            let mut dispatches = None;
            match done {
                Some(found) if crew.leads() => ledger.enter(found),
                found => dispatches = found.map(|it| Dispatch::all(model, it, rival.is_some())),
            }
            for dispatch in crew.report(dispatches.as_ref()).into_iter().flatten() {
                ledger.enter(dispatch.audit(model, self));
            }
            let news = crew.leads().then(|| (ledger.settled(), ledger.failure.is_some()));
            let (settled, has_failed) = crew.first(news.as_ref()).expect("one rank leads");
            // With no deadline, a rival might never end.
            let is_over = !crew.any(is_busy || self.budget.remaining().is_some());
            if has_failed || is_over || properties.iter().all(|it| settled.contains(&it.name)) {
                called_off.cancel();
            }
        });
        let Ledger { mut reports, failure } = ledger;
        failure.map_or(Ok(()), Err)?;
        let mine = self.properties.iter().filter(|_| crew.leads());
        // A rank that has met an error in the input has sent nothing. Here it will be met again, with its place.
        let alone = |it| Ok(Check { properties: &[it], ..*self }.model(model)?.remove(0));
        mine.map(|&it| reports.remove(&it.name).map_or_else(|| alone(it), Ok)).collect()
    }

    /// Collective. On rank 0, the conditions that some rank has found met.
    fn conditions(&self, model: &Model, crew: &Crew) -> BTreeSet<String> {
        let Some(system) = model.system() else { return BTreeSet::new() };
        let names = self.properties.iter().map(|it| &*it.name);
        let is_written =
            |it: &&str| self.engine == Engine::Auto && system.book.proofs.contains_key(*it);
        let (names, place) = (Vec::from_iter(names.filter(is_written)), [crew.rank(), crew.size()]);
        let met = self.deducer(system).share(&names, place, &self.budget.share(2));
        crew.report(Some(&met)).into_iter().flatten().collect()
    }

    fn duty(&self, model: &Model, crew: &Crew) -> Duty<'a> {
        // To audit a written proof is to check it, so that would be done twice.
        let stays = |it: &&Property| model.system().is_some_and(|own| is_reasoned(own, it));
        let (staying, free): (Vec<&Property>, Vec<_>) =
            self.properties.iter().copied().partition(stays);
        let mut lots = Vec::from_iter((!staying.is_empty()).then_some(staying));
        lots.extend(free.iter().map(|&it| vec![it]));
        let Some(spare) = crew.rank().checked_sub(lots.len()) else {
            let own = lots.into_iter().skip(crew.rank()).step_by(crew.size());
            return Duty { properties: own.flatten().collect(), rival: None };
        };
        let rival = spare
            .checked_div(free.len())
            .and_then(|it| RIVALS.get(it))
            .filter(|_| self.engine == Engine::Auto);
        Duty {
            properties: Vec::from_iter(rival.map(|_| free[spare % free.len()])),
            rival: rival.map(|name| Engine::named(name).expect("it is one")),
        }
    }
}

/// What rank 0 knows.
#[derive(Default)]
struct Ledger {
    reports: BTreeMap<String, Report>,
    failure: Option<Error>,
}

impl Ledger {
    fn settled(&self) -> BTreeSet<String> {
        self.reports.iter().filter(|it| it.1.is_decided()).map(|it| it.0.clone()).collect()
    }

    fn enter(&mut self, found: Result<Vec<Report>, Error>) {
        let entered = found.and_then(|all| all.into_iter().try_for_each(|it| self.add(it)));
        self.failure = self.failure.take().or(entered.err());
    }

    fn add(&mut self, new: Report) -> Result<(), Error> {
        match self.reports.get(&new.property).filter(|it| it.is_decided()) {
            None => drop(self.reports.insert(new.property.clone(), new)),
            Some(old) if new.is_decided() && old.verdict.holds() != new.verdict.holds() => {
                let (name, engines) = (&new.property, [old.engine, new.engine].join(" and "));
                return Err(Error::Internal(format!("{engines} disagree on `{name}`")));
            }
            Some(_) => {}
        }
        Ok(())
    }
}
