//! Audits evidence about timed automata. It knows nothing of extrapolation, and has zones of its own.
//!
//! # Obligations
//!
//! A *cover* proves invariants, and that there is no run-time error. Of each zone, only the part
//! within the invariant of its discrete state counts.
//!
//! 1. Each initial state is in a zone.
//! 2. Each delay from a zone ends in zones of the same discrete state.
//! 3. Each move from a zone has no run-time error, and ends in zones of its target.
//! 4. No zone has a state in which an invariant is false.
//!
//! A *run* starts in an initial state, and each of its delays and moves is possible.
//!
//! | claim | end | what the run must show |
//! |---|---|---|
//! | `Invariant` | `Stop` | The predicate is false in the last state. |
//! | `Faultless` | `Stop` | The last state, or a move whose guard is true in it, has a run-time error. |
//! | `NonZeno` | `Timelock` | The zones meet 2 and 3, have the last state with the stopwatch at 0, and keep that below 1. |
//! | `Temporal` | `Loop` | The formula is false. The loop has a move, and ends in the discrete state and the region where it starts. If time must diverge, it takes a unit of time or more. |
//! | `Temporal` | `Rest` | The formula is false. Any time can pass in the last state, or else it is a deadlock and time need not diverge. |
//!
//! A region is a class of a bisimulation, so a loop can be repeated with the same letters. That also
//! holds with a clock that is started with each round, so each can take a unit of time.

mod cover;
mod run;
mod zone;

use std::sync::Arc;

use hence_model::Stop;
use hence_model::automata::{Cover, Fault, Illegal, Run};

pub use cover::audit_cover;
pub use run::audit_run;

/// Steps are counted from 1 here.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the run cannot start: {0}")]
    Start(Illegal),
    #[error("step {0} cannot be taken: {1}")]
    Step(usize, Illegal),
    #[error("this kind of evidence is not for such a query")]
    Mismatch,
    #[error("the run does not end in a state that decides the query")]
    NothingFails,
    #[error("the loop does not end in the state and the region where it starts")]
    LoopOpen,
    #[error("time need not diverge on this run")]
    Zeno,
    #[error("the run cannot end in its last state")]
    NotAtRest,
    #[error("the run does not decide the formula")]
    Satisfied,
    #[error("the zones leave out the state where they must start")]
    NotInitial,
    #[error("a delay leads out of the zones")]
    DelayEscapes,
    #[error("a move leads out of the zones")]
    MoveEscapes,
    #[error("the zones have a state that they must rule out")]
    Unsafe,
    #[error("{0}")]
    Fault(Fault),
    #[error("{0}")]
    Unsupported(String),
    #[error("the audit did not finish: {0}")]
    Stopped(#[from] Stop),
}

impl Refusal {
    /// Whether the evidence is shown to be wrong. If not, the auditor cannot tell.
    pub fn is_conclusive(&self) -> bool {
        match self {
            Self::Fault(fault)
            | Self::Start(Illegal::Fault(fault))
            | Self::Step(_, Illegal::Fault(fault)) => !fault.is_limit,
            _ => !matches!(self, Self::Unsupported(_) | Self::Stopped(_)),
        }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// A cover that has met every obligation. Only [`audit_cover`] makes one.
#[derive(Clone, Debug)]
pub struct AuditedCover(Arc<Cover>);

impl AuditedCover {
    pub fn cover(&self) -> &Cover {
        &self.0
    }
}

/// A run that has met every obligation. Only [`audit_run`] makes one.
#[derive(Clone, Debug)]
pub struct AuditedRun(Run);

impl AuditedRun {
    pub fn run(&self) -> &Run {
        &self.0
    }
}
