//! The properties that have written proofs, together with those that the engines must check for them.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use hence_model::system::System;

use super::Check;
use crate::deduction::{Deducer, Leaf, with_inherited};
use crate::plan::{Answer, Conclusion, warnings};
use crate::{Engine, Error, Model, Property, Report, Verdict};

const ENGINE: &str = "proof";

impl Check<'_> {
    pub fn deducer<'s>(&'s self, system: &'s System) -> Deducer<'s> {
        Deducer {
            planner: self.planner(system),
            cache: self.cache,
            met: self.met,
            assumed: self.assumed,
        }
    }

    /// The system in which the proofs of `names` also use what its parts have proved, and the reports on that.
    pub fn informed<'s>(
        &self,
        model: &Model,
        own: &'s System,
        names: &[&str],
    ) -> Result<(Cow<'s, System>, Vec<Report>), Error> {
        let may_inherit =
            names.iter().any(|name| !own.hierarchy.duties.iter().any(|it| it == name));
        let inherited = if may_inherit { self.inherited(model, own)? } else { Vec::new() };
        Ok((with_inherited(own, inherited.iter().map(|it| &it.property)), inherited))
    }

    pub fn with_proofs(&self, model: &Model, own: &System) -> Result<Vec<Report>, Error> {
        // Whoever names an engine wants it used, for instance to see whether a proof fails for good reason.
        let is_written =
            |it: &&Property| self.engine == Engine::Auto && own.book.proofs.contains_key(&it.name);
        let (written, mut automatic): (Vec<&Property>, Vec<_>) =
            self.properties.iter().copied().partition(is_written);
        let names = Vec::from_iter(written.iter().map(|it| &*it.name));
        let (informed, inherited) = self.informed(model, own, &names)?;
        let deducer = self.deducer(&informed);
        let book = deducer.cases(&names, self.budget)?;

        let lemmas = book.leaves(&names);
        let is_new = |lemma: &&&str| {
            automatic
                .iter()
                .map(|it| &it.name)
                .chain(inherited.iter().map(|it| &it.property))
                .all(|it| it != **lemma)
        };
        let unasked: Result<Vec<_>, _> =
            lemmas.iter().filter(is_new).map(|it| model.property(it)).collect();
        automatic.extend(unasked?);
        // A failure is explained last, so some time is left for that.
        let has_failure = book.cases.values().any(|case| case.fault.is_some());
        let spared = self
            .budget
            .remaining()
            .filter(|_| has_failure)
            .map(|left| self.budget.within(left - left / 8));
        let (budget, certify) =
            (spared.as_ref().unwrap_or(self.budget), self.certify || !lemmas.is_empty());
        let check = Check { properties: &automatic, certify, budget, ..*self };
        // The evidence of a written proof has no room for zones.
        let found = check.with_plans(model, own, |it| {
            if lemmas.is_empty() { it.on_zones_too(own) } else { it.system(own) }
        })?;
        let mut reports: HashMap<String, Report> =
            found.into_iter().chain(inherited).map(|it| (it.property.clone(), it)).collect();
        let leaves: BTreeMap<&str, Leaf> =
            lemmas.iter().map(|&it| (it, leaf(&reports[it].verdict))).collect();

        for &name in &names {
            let (deduction, fault) = book.settle(name, &leaves, model.sources(), self.budget);
            let (verdict, attempt) = match fault {
                None => (Verdict::Deduced(deduction.into()), None),
                Some(fault) => (Verdict::Unknown(fault.reason), Some(deduction.into())),
            };
            let seconds = book.cases[name].seconds;
            let report = Report { attempt, seconds, ..Report::new(name, ENGINE, verdict) };
            reports.insert(name.into(), report);
        }
        let deduced = Vec::from_iter(names.iter().filter(|&&name| reports[name].verdict.holds()));
        let mut conclusions =
            Vec::from_iter(deduced.iter().map(|_| Conclusion::new(Answer::Exhausted)));
        let goals = Vec::from_iter(deduced.iter().map(|name| deducer.goal(name)));
        warnings::add(&deducer.planner, &goals, &mut conclusions, self.budget)?;
        for (&name, conclusion) in deduced.into_iter().zip(conclusions) {
            reports.get_mut(name).expect("it is settled").warnings = conclusion.warnings;
        }
        let report = |property: &&Property| {
            let mut report =
                reports.remove(&property.name).expect("it is checked one way or the other");
            report.warnings.splice(..0, book.contradiction.clone());
            report
        };
        Ok(self.properties.iter().map(report).collect())
    }
}

fn leaf(verdict: &Verdict) -> Leaf {
    match verdict {
        Verdict::Holds(proof) => Leaf::Holds(proof.as_deref().cloned()),
        Verdict::Composed(it) if verdict.holds() => Leaf::Composed(it.clone()),
        Verdict::Violated(_) | Verdict::Refuted | Verdict::Composed(_) => Leaf::Violated,
        Verdict::Unknown(why) => Leaf::Unknown(why.clone()),
        Verdict::Covered(_) | Verdict::Measured(_) => Leaf::Holds(None),
        Verdict::Deduced(_) => unreachable!("it has no written proof"),
    }
}
