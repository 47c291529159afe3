//! What an engine reports about a goal. Nothing here has been audited yet.

use std::time::Instant;

use hence_logic::Diagnostic;
use hence_logic::fol::{Expr, Value};

use super::liveness::{Method, Recurrence, Reduced};
use super::timing::{Escapes, Timelock};
use super::{Count, System};

/// One command, taken with these choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// An index into the starts, the transitions or the failures, as its place in a path says.
    pub command: usize,
    /// `None` for a value that cannot be written down, such as one of an opaque sort.
    pub choices: Vec<Option<Value>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub start: Step,
    pub steps: Vec<Step>,
    pub end: End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// The last state has this failure of a safety claim.
    Failure(Step),
    /// The steps after the first so many, of which there is at least one, repeat for ever.
    Loop(usize),
    /// Its last steps can be taken again and again, with other values.
    Recurrence(Box<Recurrence>),
    /// Time cannot diverge from the last state.
    Timelock(Box<Timelock>),
    /// The temporal claim is false however the path goes on.
    Open,
}

impl End {
    /// For an infinite run, how many steps come before those that repeat.
    pub fn stem(&self) -> Option<usize> {
        match self {
            &Self::Loop(stem) => Some(stem),
            Self::Recurrence(recurrence) => Some(recurrence.stem),
            Self::Failure(_) | Self::Timelock(_) | Self::Open => None,
        }
    }
}

/// Shows that no reachable state has a failure. The conjunction of the lemmas, which are conditions
/// on the variables, is true in the first `depth` states of every path and after any `depth` states
/// in a row in which it is true; and it rules the failures out.
#[derive(Clone, Debug)]
pub struct Certificate {
    pub lemmas: Vec<Expr>,
    /// 1 for an inductive invariant.
    pub depth: usize,
    /// Whether "there is no failure" is one more lemma, as in plain k-induction.
    pub leans_on_goal: bool,
    /// For a temporal claim, the system that all this is about, if it is not the claim's own.
    pub reduction: Option<Reduction>,
    /// What is added to the system after that: see [`System::census`].
    pub counts: Vec<Count>,
    /// For [`Claim::NonZeno`](super::Claim::NonZeno). The failure is then that none can be taken.
    pub escapes: Option<Escapes>,
}

/// The product of a system and a temporal claim, reduced to safety.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub method: Method,
    /// What the lemmas call the variables that this adds, in their order.
    pub added: Vec<Expr>,
}

impl Certificate {
    /// One whose lemmas are about the system itself, and need no help from the goal.
    pub fn new(lemmas: Vec<Expr>, depth: usize) -> Self {
        let (leans_on_goal, reduction, counts, escapes) = Default::default();
        Self { lemmas, depth, leans_on_goal, reduction, counts, escapes }
    }
}

impl Reduction {
    /// For lemmas about `reduced`, which `method` has made of `system`.
    pub fn new(system: &System, method: Method, reduced: &Reduced) -> Self {
        Self { method, added: reduced.system.symbols().split_off(system.variables.len()) }
    }
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Proved(Certificate),
    /// A search of all reachable states was complete and lossless, and found no violation.
    Exhausted,
    Violated {
        path: Path,
        /// No counterexample has fewer steps.
        shortest: bool,
    },
    /// A claim of branching time is false, and no path is known that shows it.
    Refuted,
    /// Why, and what to try.
    Unknown(String),
    /// The engine caught itself in a contradiction.
    Internal(String),
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub outcome: Outcome,
    /// As `--engine` names it.
    pub engine: &'static str,
    /// From an explicit search, the states that it stored.
    pub states: Option<u64>,
    pub seconds: f64,
    /// What the user should know before relying on the outcome.
    pub warnings: Vec<Diagnostic>,
}

impl Finding {
    /// Of an engine that stores no states, and began at `start`.
    pub fn since(start: Instant, engine: &'static str, outcome: Outcome) -> Self {
        let seconds = start.elapsed().as_secs_f64();
        Self { outcome, engine, states: None, seconds, warnings: Vec::new() }
    }
}
