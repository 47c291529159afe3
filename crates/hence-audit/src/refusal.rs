//! Why the auditor does not accept a trace.

use hence_model::{FaultKind, Stop, Task};

/// Moves are counted from 1 here, as people count them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the model has no initial state: {0}")]
    NoInitialState(FaultKind),
    #[error("move {0} is not possible in the state before it")]
    NotEnabled(usize),
    #[error("move {0} cannot be taken: {1}")]
    Faulty(usize, FaultKind),
    #[error("a counterexample to this property has no loop")]
    NeedlessLoop,
    #[error("the trace ends inside a step")]
    EndsInsideStep,
    #[error("the loop starts after the end of the trace")]
    LoopOutside,
    #[error("the loop starts inside a step")]
    LoopInsideStep,
    #[error("the loop does not end in the state where it starts")]
    LoopOpen,
    #[error("the loop is empty, but the run has not ended")]
    NotHalted,
    #[error("the loop is not fair: it starves {}process {}",
        if .0.edge.is_some() { "a statement of " } else { "" }, .0.process)]
    Unfair(Task),
    #[error("the trace does not end in a failed assertion or a run-time error")]
    NothingFails,
    #[error("the last state is not a deadlock")]
    NoDeadlock,
    #[error("the property is true of this run")]
    Satisfied,
    #[error("the trace has no loop, and its states alone do not make the property false")]
    NoBadPrefix,
    #[error("this is not one of the runs that the property forbids")]
    NotForbidden,
    #[error("the property has no meaning on this run: {0}")]
    Meaningless(FaultKind),
    #[error("the audit did not finish: {0}")]
    Stopped(#[from] Stop),
}

impl Refusal {
    /// Whether the trace is shown to be wrong. If not, the auditor cannot tell.
    pub fn is_conclusive(&self) -> bool {
        !matches!(self, Self::Meaningless(_) | Self::Stopped(_))
    }
}
