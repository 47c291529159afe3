//! Verdicts, each with its evidence.

use hence_audit::{Audited, Schedule};
use hence_logic::Diagnostic;
use hence_model::Fairness;

/// What is known about one property.
#[derive(Debug)]
pub struct Report {
    pub property: String,
    pub verdict: Verdict,
    pub engine: &'static str,
    pub states: u64,
    pub seconds: f64,
    /// What the user should know before relying on the verdict.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub enum Verdict {
    /// By an exhaustive search, which leaves nothing to audit.
    Holds,
    Violated(Box<Counterexample>),
    /// Why, and what to try.
    Unknown(String),
}

impl Report {
    pub fn counterexample(&self) -> Option<&Counterexample> {
        match &self.verdict {
            Verdict::Violated(counterexample) => Some(counterexample),
            Verdict::Holds | Verdict::Unknown(_) => None,
        }
    }
}

/// A trace that the auditor has accepted.
#[derive(Debug)]
pub struct Counterexample {
    pub(crate) property: String,
    pub(crate) audited: Audited,
    /// The engine's word that no counterexample has fewer steps.
    pub(crate) shortest: bool,
    /// Missing if there was no time left to work it out.
    pub(crate) schedule: Option<Schedule>,
}

impl Counterexample {
    pub fn property(&self) -> &str {
        &self.property
    }

    /// The sense in which the run was found to be fair.
    pub fn fairness(&self) -> Option<Fairness> {
        self.audited.fairness()
    }

    /// Whether it is an infinite run, and not just the start of one.
    pub fn is_lasso(&self) -> bool {
        self.audited.trace().loop_start.is_some()
    }
}
