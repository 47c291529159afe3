//! Decides which engines work on the goals of a [`System`], and for how long.
//!
//! | the system | first | then, beside that |
//! |---|---|---|
//! | is a formula or only requirements, made of bits | SAT on all threads | later diagrams, if it is small |
//! | has an open number of processes | a glance at small instances | lemmas for every size, beside instances and the rows below |
//! | is a circuit | SAT on all threads | SMT if it has arrays, diagrams if it is small |
//! | is synchronous or has monitors, and is made of bits | diagrams | SAT |
//! | is finite, with few successors | the explicit engine | SAT, SMT and diagrams in turns |
//! | is otherwise made of bits | SAT | as in the next two rows |
//! | has finitely many successors | a short explicit probe for bugs | SMT, and an explicit hunt |
//! | is none of these | SMT | |
//!
//! Only diagrams check a branching formula. `engines` calls each family, `turns` shares the time,
//! `searches` has the plans for the explicit engine, and `sizes` that for every N. `entry` audits and
//! records each answer as it comes, `listing` makes a certificate of last resort, and `warnings` says
//! why an answer may mislead.

mod engines;
mod entry;
mod listing;
mod searches;
mod shape;
mod sizes;
mod turns;
pub(crate) mod warnings;

use std::time::Duration;

use hence_explicit::Fit;
use hence_logic::{Budget, Diagnostic};
use hence_model::system::{Claim, Finding, Goal, System};
use hence_solvers::smt::{Launcher, Locator};

use crate::{Engine, Error, Limits};
pub(crate) use entry::{Answer, Conclusion};
use entry::{Entry, Side};
use shape::Size;
pub(crate) use shape::Style;
use turns::{Job, alternate, any_open, beside};
pub(crate) use turns::{in_turns, in_turns_with_parts};

/// With more bits in a state, diagrams seldom beat SAT.
const MOST_DIAGRAM_BITS: usize = 200;
/// How long the first engine works alone, where the second is about as likely to answer.
const SHORT_LEAD: Duration = Duration::from_millis(100);
/// How long SAT has all the cores for a small circuit, and diagrams then have one.
const LONG_LEAD: Duration = Duration::from_secs(2);
/// How long to seek a certificate for what an exhaustive search has already shown.
const CERTIFYING: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub system: &'a System,
    pub style: Style,
    pub engine: Engine,
    pub certify: bool,
    pub explicit: &'a hence_explicit::Options,
    pub locator: &'a Locator,
    pub limits: &'a Limits,
}

impl<'a> Planner<'a> {
    /// For side conditions, where no flag says how to search.
    pub fn alone(system: &'a System, locator: &'a Locator, limits: &'a Limits) -> Self {
        let explicit = &hence_explicit::Options {
            threads: 1,
            reduce: true,
            fairness: None,
            storage: hence_explicit::Storage::Auto,
        };
        let (style, engine) = (Style::Processes, Engine::Auto);
        Self { system, style, engine, certify: false, explicit, locator, limits }
    }

    /// One conclusion for each of `goals`, in order.
    pub fn check(&self, goals: &[&Goal], budget: &Budget) -> Result<Vec<Conclusion>, Error> {
        let entries: Vec<Entry> = goals.iter().map(|goal| Entry::new(self.system, goal)).collect();
        let all: &[&Entry] = &Vec::from_iter(&entries);
        let refusal = |engine: &str, why: &dyn std::fmt::Display| {
            Err(Diagnostic::unlocated(format!("{engine} cannot search this model: {why}")).into())
        };
        match self.engine {
            Engine::Auto if self.has_monitors() && self.style == Style::Processes => {
                Self { style: Style::Synchronous, ..*self }.choose(all, budget)?
            }
            Engine::Auto => self.choose(all, budget)?,
            Engine::Explicit => match hence_explicit::fit(self.system) {
                Fit::Unfit(why) => return refusal("the explicit engine", &why),
                Fit::Finite | Fit::Unbounded => self.search(all, budget)?,
            },
            Engine::Zones => unreachable!("zones are for automata"),
            Engine::Diagrams => match Size::of(self.system) {
                Err(why) => return refusal("decision diagrams", &why),
                Ok(_) => self.diagrams(all, budget)?,
            },
            Engine::Symbolic(_) => self.prove(all, budget)?,
            Engine::Either(..) => self.either(all, budget)?,
        }
        self.conclude(entries, budget)
    }

    /// The same where an explicit search has been made already.
    pub fn adopt(
        &self,
        goals: &[&Goal],
        findings: Vec<Finding>,
        budget: &Budget,
    ) -> Result<Vec<Conclusion>, Error> {
        let entries = Vec::from_iter(goals.iter().map(|goal| Entry::new(self.system, goal)));
        entries
            .iter()
            .zip(findings)
            .try_for_each(|(entry, it)| entry.record(Side::Explicit, it, self))?;
        self.conclude(entries, budget)
    }

    fn conclude(&self, entries: Vec<Entry>, budget: &Budget) -> Result<Vec<Conclusion>, Error> {
        if self.certify && self.engine == Engine::Auto {
            self.certify(&Vec::from_iter(&entries), budget)?;
        }
        Ok(entries.into_iter().map(|entry| entry.conclude(self.system)).collect())
    }

    /// Checks a claim that is no property of the model.
    pub fn ask(&self, claim: Claim, budget: &Budget) -> Result<Answer, Error> {
        let name = "a side condition".into();
        self.answer(&Goal { name, description: String::new(), span: None, claim }, budget)
    }

    pub fn answer(&self, goal: &Goal, budget: &Budget) -> Result<Answer, Error> {
        Ok(self.check(&[goal], budget)?.remove(0).answer)
    }

    /// Its solvers end with `budget`. A solver is sought only once, so that gets all the time there is.
    pub fn launcher(&self, budget: &Budget) -> Result<Launcher, Diagnostic> {
        let launcher = self.locator.launcher(self.limits.for_search())?;
        Ok(Launcher { budget: budget.clone(), ..launcher })
    }

    /// Fails if there is none, unless it is too late to matter.
    pub fn require_solver(locator: &Locator, limits: &Limits) -> Result<(), Error> {
        match locator.launcher(limits.for_search()) {
            Err(missing) if limits.spent().is_none() => Err(missing.into()),
            _ => Ok(()),
        }
    }

    /// On gates where the system can be made into them, and otherwise on terms.
    fn either(&self, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let mut rest = all.to_vec();
        if Size::of(self.system).is_ok() {
            self.gates(all, self.explicit.threads, budget)?;
            rest.retain(|entry| entry.is_unfit());
        }
        if !rest.is_empty() {
            Self::require_solver(self.locator, self.limits)?;
        }
        self.prove(&rest, budget)
    }

    fn choose(&self, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let (branching, linear): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.is_branching());
        let size = Size::of(self.system).ok();
        let usual = |budget: &Budget| self.processes(size, &linear, budget);
        let plan = |budget: &Budget| match (self.style, size) {
            _ if self.system.is_parameterized() => self.every_size(&linear, &usual, budget),
            (Style::Circuit, Some(size)) => self.circuit(size, &linear, budget),
            (Style::Formula, Some(size)) => self.formula(size, &linear, budget),
            (Style::Circuit, None) => self.prove(&linear, budget),
            _ => usual(budget),
        };
        match size {
            Some(size) if self.style == Style::Synchronous => {
                self.synchronous(size, all, budget)?
            }
            _ if branching.is_empty() => plan(budget)?,
            _ if linear.is_empty() => self.diagrams(all, budget)?,
            _ => {
                let diagrams = |budget: &Budget| self.diagrams(&branching, budget);
                self.together(&diagrams, Duration::ZERO, &plan, all, budget)?;
            }
        }
        if self.style == Style::Processes || self.style == Style::Synchronous && size.is_none() {
            return Ok(());
        }
        // What the engines for its style cannot even start on.
        let is_left = |it: &&Entry| it.is_unfit();
        let left: Vec<&Entry> = linear.into_iter().filter(is_left).collect();
        if any_open(&left) { self.processes(None, &left, budget) } else { Ok(()) }
    }

    fn circuit(&self, size: Size, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let threads = self.explicit.threads;
        let gates = |budget: &Budget| self.gates(all, threads, budget);
        if size.has_arrays {
            self.together(&gates, SHORT_LEAD, &|it| self.prove_if_able(all, it), all, budget)
        } else if size.bits <= MOST_DIAGRAM_BITS && threads > 1 {
            let diagrams = |budget: &Budget| self.diagrams(all, &budget.within(LONG_LEAD));
            beside(&gates, LONG_LEAD, &diagrams, all, budget)
        } else {
            gates(budget)
        }
    }

    /// Diagrams come late, since they leave no certificate.
    fn formula(&self, size: Size, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let gates = |budget: &Budget| self.gates(all, self.explicit.threads, budget);
        if size.bits > MOST_DIAGRAM_BITS {
            return gates(budget);
        }
        self.together(&gates, 2 * LONG_LEAD, &|it| self.diagrams(all, it), all, budget)
    }

    fn synchronous(&self, size: Size, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let diagrams = |budget: &Budget| self.diagrams(all, budget);
        let gates = |budget: &Budget| self.gates(all, self.spare_threads(), budget);
        let is_small = size.bits <= MOST_DIAGRAM_BITS;
        if self.explicit.threads == 1 {
            let jobs: [Job; 2] = if is_small { [&diagrams, &gates] } else { [&gates, &diagrams] };
            return alternate(&jobs, all, budget);
        }
        let help = |budget: &Budget| {
            let linear: Vec<&Entry> = all.iter().copied().filter(|it| !it.is_branching()).collect();
            gates(budget)?;
            // The first search may be stuck on a goal that is now decided.
            let is_overtaken = linear.iter().any(|entry| entry.is_decided_by_gates());
            if is_overtaken { diagrams(budget) } else { Ok(()) }
        };
        beside(&diagrams, if is_small { SHORT_LEAD } else { Duration::ZERO }, &help, all, budget)
    }

    fn processes(&self, size: Option<Size>, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        if self.has_monitors() {
            return self.prove(all, budget);
        }
        let fit = hence_explicit::fit(self.system);
        let usual = |budget: &Budget| self.search_first(&fit, all, budget);
        if size.is_none() || matches!(fit, Fit::Finite) {
            return usual(budget);
        }
        let gates = |budget: &Budget| self.gates(all, self.spare_threads(), budget);
        self.together(&gates, SHORT_LEAD, &usual, all, budget)
    }

    /// Side by side, or in turns if there is one thread.
    fn together(
        &self,
        lead: Job,
        head_start: Duration,
        helper: Job,
        entries: &[&Entry],
        budget: &Budget,
    ) -> Result<(), Error> {
        match self.explicit.threads {
            1 => alternate(&[lead, helper], entries, budget),
            _ => beside(lead, head_start, helper, entries, budget),
        }
    }

    /// A search would try every value of each, at every step.
    pub fn has_monitors(&self) -> bool {
        self.system.variables.iter().any(|variable| variable.is_monitor)
    }

    /// For an engine that runs beside another.
    fn spare_threads(&self) -> usize {
        (self.explicit.threads - 1).max(1)
    }

    /// Seeks an invariant for each of `entries` that holds only on the word of a search.
    fn certify(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let certifying = budget.within(CERTIFYING);
        let is_wanting = |entry: &&&Entry| entry.is_exhausted() && entry.is_invariance();
        let exhausted: Vec<_> = entries.iter().filter(is_wanting).collect();
        for (index, entry) in exhausted.iter().enumerate() {
            let turn = certifying.share(exhausted.len() - index);
            if self.style == Style::Processes {
                self.attempt(entry, &turn)?;
            }
            if entry.is_exhausted() {
                self.attempt_gates(entry, self.explicit.threads, &turn)?;
            }
        }
        // `always p` may hold although `p` is false in some reachable state.
        let is_safety = |entry: &&Entry| matches!(entry.goal.claim, Claim::Safe(_));
        let mut left = entries.iter().filter(is_wanting).copied().filter(is_safety).peekable();
        if left.peek().is_some()
            && let Some(certificate) = listing::certificate(self.system, &budget.within(CERTIFYING))
        {
            left.try_for_each(|entry| entry.certify(certificate.clone(), self))?;
        }
        Ok(())
    }
}
