//! The plan for a system with an open number of processes: its small instances are searched for bugs,
//! and lemmas are sought that prove a goal for every size.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use hence_audit::system::audit_path;
use hence_logic::Budget;
use hence_model::system::{Claim, Finding, Goal, Outcome};
use hence_symbolic::parameterized::{Instance, Prover, Size};

use super::engines::{announce, timely};
use super::entry::{Entry, Side};
use super::turns::{Job, alternate, in_turns};
use super::{Answer, Planner};
use crate::{Engine, Error};

/// So many instances are searched, and so many of those get a glance before anything else is tried.
const INSTANCES: usize = 8;
const FIRST_INSTANCES: usize = 3;
const GLANCE: Duration = Duration::from_millis(100);
/// How long the search for lemmas works alone.
const HEAD_START: Duration = Duration::from_secs(2);

impl Planner<'_> {
    /// `usual` is the plan for any other system, which takes turns with the instances.
    pub(super) fn every_size(
        &self,
        all: &[&Entry],
        usual: Job,
        budget: &Budget,
    ) -> Result<(), Error> {
        let sizes = Size::smallest(self.system, INSTANCES);
        let is_about_runs =
            |it: &&Entry| matches!(it.goal.claim, Claim::Safe(_) | Claim::Temporal(_));
        let entries = Vec::from_iter(all.iter().copied().filter(is_about_runs));
        let cases = |count: usize| {
            let cases =
                sizes.iter().take(count).flat_map(|size| entries.iter().map(move |&it| (it, size)));
            Vec::from_iter(cases)
        };
        let (explicit, glances) = (Planner { engine: Engine::Explicit, ..*self }, budget.share(4));
        for (entry, size) in cases(FIRST_INSTANCES).into_iter().filter(|it| it.0.is_open()) {
            explicit.search_instance(entry, size, &glances.within(GLANCE))?;
        }

        let provers = Vec::from_iter(entries.iter().map(|&entry| (entry, Mutex::new(None))));
        let prove = |budget: &Budget| {
            in_turns(
                &Vec::from_iter(&provers),
                budget,
                |it| it.0.is_open(),
                |(entry, prover), turn| {
                    let prover = &mut prover.lock().expect("no holder panics");
                    self.generalise(entry, prover, &turn.until(&entry.decided))
                },
            )
        };
        let searched = Mutex::new(Vec::new());
        let cases = Vec::from_iter(cases(INSTANCES).into_iter().enumerate());
        let search = |budget: &Budget| {
            let searched = || searched.lock().expect("no holder panics");
            let is_wanted = |(number, (entry, _)): (usize, (&Entry, _))| {
                entry.is_open() && !searched().contains(&number)
            };
            in_turns(&cases, budget, is_wanted, |(number, (entry, size)), turn| {
                self.search_instance(entry, size, &turn.until(&entry.decided))?;
                searched().extend(turn.poll().is_ok().then_some(number));
                Ok(())
            })
        };
        let others = |budget: &Budget| alternate(&[&search, usual], all, budget);
        self.together(&prove, HEAD_START, &others, all, budget)
    }

    /// That a goal holds in an instance shows nothing.
    fn search_instance(&self, entry: &Entry, size: &Size, budget: &Budget) -> Result<(), Error> {
        let (start, instance) =
            (Instant::now(), Instance::new(self.system, &entry.goal.claim, size));
        let is_unfit =
            matches!(hence_explicit::fit(&instance.system), hence_explicit::Fit::Unfit(_));
        if budget.poll().is_err() || is_unfit && self.engine == Engine::Explicit {
            return Ok(());
        }
        let goal = Goal { claim: instance.claim.clone(), ..entry.goal.clone() };
        let planner = Planner { system: &instance.system, certify: false, ..*self };
        let found = planner.check(&[&goal], budget)?.remove(0);
        let Answer::Violated { audited, .. } = found.answer else { return Ok(()) };
        // An instance has fewer keys than an array, so now and then its path is none of the system.
        let is_real = |path: &_| {
            let budget = self.limits.for_solver_audit();
            audit_path(self.system, &entry.goal.claim, Clone::clone(path), self.locator, &budget)
                .is_ok()
        };
        let Some(path) = instance.original(audited.path()).filter(is_real) else {
            let reason = format!("it seems to fail with {size}, which `-D` can set");
            entry.give_up(Side::Instances, reason);
            return Ok(());
        };
        let finding =
            Finding::since(start, found.engine, Outcome::Violated { path, shortest: false });
        entry.record(Side::Instances, finding, self)
    }

    fn generalise(
        &self,
        entry: &Entry,
        prover: &mut Option<Prover>,
        budget: &Budget,
    ) -> Result<(), Error> {
        // The usual plan says so if there is no solver.
        let Ok(launcher) = self.launcher(budget) else { return Ok(()) };
        let prover = prover.get_or_insert_with(|| match &entry.goal.claim {
            Claim::Temporal(formula) if !entry.is_invariance() => {
                Prover::of_temporal(self.system, formula)
            }
            _ => Prover::of_invariance(self.system, entry.failures()),
        });
        announce(&[entry], budget);
        let finding = prover.run(&launcher);
        entry.record(Side::Lemmas, timely(finding, budget), self)
    }
}
