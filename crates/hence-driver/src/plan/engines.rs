//! The calls to each family of engines. Each works on those of its entries that are open, and that
//! it can check.

use std::time::Duration;

use hence_logic::gates::Unfit;
use hence_logic::{Budget, Diagnostic, Stop};
use hence_model::system::{Claim, Finding, Goal, Outcome};
use hence_solvers::smt::Launcher;

use super::entry::{Entry, Side};
use super::turns::in_turns;
use super::{Planner, Style};
use crate::limits::OUT_OF_TIME;
use crate::{Engine, Error};

/// For an invariant that is unlikely to exist.
const GLANCE: Duration = Duration::from_secs(1);

impl Planner<'_> {
    pub(super) fn search(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        self.search_with(entries, budget, |reason| reason)
    }

    pub(super) fn search_with(
        &self,
        entries: &[&Entry],
        budget: &Budget,
        reword: impl Fn(String) -> String,
    ) -> Result<(), Error> {
        let open = open(entries);
        if open.is_empty() {
            return Ok(());
        }
        let goals: Vec<&Goal> = open.iter().map(|entry| entry.goal).collect();
        let findings = hence_explicit::check_system(self.system, &goals, self.explicit, budget);
        assert_eq!(findings.len(), goals.len(), "one finding for each goal");
        for (entry, mut finding) in open.into_iter().zip(findings) {
            if let Outcome::Unknown(reason) = finding.outcome {
                finding.outcome = Outcome::Unknown(reword(reason));
            }
            entry.record(Side::Explicit, finding, self)?;
        }
        Ok(())
    }

    /// One search serves all the goals.
    pub(super) fn diagrams(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let open = open(entries);
        if open.is_empty() {
            return Ok(());
        }
        let goals: Vec<Goal> = open.iter().map(|entry| entry.goal.clone()).collect();
        let options = hence_bdd::Options {
            reduce: self.explicit.reduce,
            certify: self.certify || self.style == Style::Circuit,
            ..hence_bdd::Options::default()
        };
        announce(&open, budget);
        match hence_bdd::check(self.system, &goals, &options, budget) {
            Ok(findings) => {
                assert_eq!(findings.len(), goals.len(), "one finding for each goal");
                for (entry, finding) in open.into_iter().zip(findings) {
                    entry.record(Side::Diagrams, timely(finding, budget), self)?;
                }
            }
            Err(unfit) => open.iter().for_each(|entry| refuse(entry, Side::Diagrams, &unfit)),
        }
        Ok(())
    }

    /// The engines on gates, with a SAT solver.
    pub(super) fn gates(
        &self,
        entries: &[&Entry],
        threads: usize,
        budget: &Budget,
    ) -> Result<(), Error> {
        let is_wanted = |entry: &Entry| entry.is_open() && !entry.is_branching();
        in_turns(entries, budget, is_wanted, |entry, turn| {
            self.attempt_gates(entry, threads, &turn.until(&entry.decided))
        })
    }

    pub(super) fn attempt_gates(
        &self,
        entry: &Entry,
        threads: usize,
        budget: &Budget,
    ) -> Result<(), Error> {
        let engine = match self.engine {
            Engine::Either(engine, _) => engine,
            _ => hence_circuit::Engine::Auto,
        };
        let options = hence_circuit::Options { engine, threads, reduce: self.explicit.reduce };
        announce(&[entry], budget);
        let found = match &entry.goal.claim {
            Claim::Temporal(formula) if !entry.is_invariance() => {
                hence_circuit::check_temporal(self.system, formula, &options, budget)
            }
            _ => hence_circuit::check(self.system, entry.failures(), &options, budget),
        };
        let was_invariance = entry.is_invariance();
        match found {
            Ok(finding) => entry.record(Side::Gates, timely(finding, budget), self)?,
            Err(unfit) => refuse(entry, Side::Gates, &unfit),
        }
        if was_invariance && !entry.is_invariance() && entry.is_open() {
            return self.attempt_gates(entry, threads, budget);
        }
        Ok(())
    }

    /// The engines on terms, with an SMT solver.
    pub(super) fn prove(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let is_wanted = |entry: &Entry| entry.is_open() && entry.is_provable();
        in_turns(entries, budget, is_wanted, |entry, turn| {
            self.attempt(entry, &turn.until(&entry.decided))
        })
    }

    /// The same where other engines can do without, so that a missing solver is not worth a word.
    pub(super) fn prove_if_able(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let is_able = entries.iter().any(|entry| entry.is_open() && entry.is_provable())
            && self.launcher(budget).is_ok();
        if is_able { self.prove(entries, budget) } else { Ok(()) }
    }

    pub(super) fn attempt(&self, entry: &Entry, budget: &Budget) -> Result<(), Error> {
        let launcher = match self.launcher(budget) {
            Ok(launcher) => launcher,
            Err(Diagnostic { message, help, .. }) => {
                let reason: Vec<String> = [message].into_iter().chain(help).collect();
                entry.give_up(Side::Symbolic, self.limits.spent().unwrap_or(reason.join("; ")));
                return Ok(());
            }
        };
        let engine = match self.engine {
            Engine::Symbolic(engine) | Engine::Either(_, engine) => engine,
            Engine::Auto | Engine::Explicit | Engine::Diagrams | Engine::Zones => {
                hence_symbolic::Engine::Auto
            }
        };
        let options = hence_symbolic::Options { engine, threads: self.explicit.threads };
        announce(&[entry], budget);
        if entry.is_invariance() {
            // `always p` may owe its truth to the assumptions, which no invariant of the system minds.
            // Those of a clocked system may only say that time diverges.
            let is_assumed = matches!(entry.goal.claim, Claim::Temporal(_))
                && !self.system.assumptions.is_empty()
                && (self.system.timing.is_none() || !self.system.requirements.is_empty());
            let turn = if is_assumed { budget.share(4).within(GLANCE) } else { budget.clone() };
            let launcher = Launcher { budget: turn.clone(), ..launcher.clone() };
            let finding = hence_symbolic::check(self.system, entry.failures(), &options, &launcher);
            let (was_open, is_undecided) =
                (entry.is_open(), matches!(finding.outcome, Outcome::Unknown(_)));
            entry.record(Side::Symbolic, timely(finding, &turn), self)?;
            if entry.is_invariance() && !(is_assumed && is_undecided)
                || was_open && !entry.is_open()
            {
                return Ok(());
            }
        }
        let finding = match &entry.goal.claim {
            Claim::Temporal(formula) => {
                hence_symbolic::check_temporal(self.system, formula, &options, &launcher)
            }
            Claim::NonZeno => hence_symbolic::check_nonzeno(self.system, &options, &launcher),
            _ => return Ok(()),
        };
        entry.record(Side::Symbolic, timely(finding, budget), self)
    }
}

fn open<'a, 'b>(entries: &[&'a Entry<'b>]) -> Vec<&'a Entry<'b>> {
    entries.iter().copied().filter(|entry| entry.is_open()).collect()
}

pub(super) fn announce(entries: &[&Entry], budget: &Budget) {
    budget.progress().announce(entries.iter().map(|entry| &*entry.goal.name));
}

/// Whatever an engine was doing when its time ran out, that is the reason.
pub(super) fn timely(mut finding: Finding, budget: &Budget) -> Finding {
    if matches!(finding.outcome, Outcome::Unknown(_)) && budget.poll() == Err(Stop::Time) {
        finding.outcome = Outcome::Unknown(OUT_OF_TIME.into());
    }
    finding
}

fn refuse(entry: &Entry, side: Side, unfit: &Unfit) {
    match unfit {
        Unfit::Stop(Stop::Time) => entry.give_up(side, OUT_OF_TIME.into()),
        Unfit::Stop(stop) => entry.give_up(side, stop.to_string()),
        Unfit::Has(_) => entry.mark_unfit(unfit),
    }
}
