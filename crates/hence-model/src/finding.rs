//! What an engine reports about a property. Nothing here has been audited yet.

use hence_logic::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::Move;

/// A path from the initial state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// For `assertions` the last one fails, and may lie inside a step. Otherwise they end in a
    /// settled state.
    pub moves: Vec<Move>,
    /// For an infinite run, how many moves come before the loop, which leads from a settled state
    /// back to it. If that is all of them, the run has ended and repeats its last state.
    pub loop_start: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// The search was complete and lossless, and found no violation.
    Exhausted,
    Violated {
        trace: Trace,
        /// No counterexample has fewer steps.
        shortest: bool,
    },
    /// Why, and what to try.
    Unknown(String),
    /// The engine caught itself in a contradiction.
    Internal(String),
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub outcome: Outcome,
    /// The states stored by the search that ended with this outcome.
    pub states: u64,
    pub seconds: f64,
    /// What the user should know before relying on the outcome.
    pub warnings: Vec<Diagnostic>,
}
