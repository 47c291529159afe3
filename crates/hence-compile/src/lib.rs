//! Packs the states of a program into words, and compiles its steps.
//!
//! ```text
//! Program + Population -> flatten -> Network -> optimise -> reduce -> Layout -> Machine -> Stepper
//!                                       +---> lower -> System
//! ```
//!
//! A [`Stepper`] interprets the commands of the network at first, and has Cranelift compile those
//! points that it visits often enough to repay it. The edges of timed automata go the same way, as
//! [`EdgeCode`]. A system is split into [`ways`] to become code, and a clocked one is
//! [raised](raise) to timed automata so. This crate knows no search.
//!
//! Internal to Hence: nothing here is a stable interface.

mod automata;
mod duties;
mod flatten;
mod layout;
mod lower;
mod machine;
mod native;
mod network;
mod optimise;
mod population;
mod raise;
mod reduce;
mod step;
mod survey;
pub mod ways;

use hence_logic::Term;
use hence_model::{Fault, Stop, TemplateId, Unit};

pub use automata::{EdgeCode, EdgeRunner};
pub use duties::{Duties, Duty};
pub use layout::{Layout, OBSERVER_SHIFT};
pub use lower::{Focus, Lowered, LoweredAutomata, lower, lower_automata};
pub use machine::Machine;
pub use population::Population;
pub use raise::{Course, Raised, raise};
pub use reduce::Reductions;
pub use step::{Events, Goal, Records, Stepper};

/// What a search wants to know of each settled state.
#[derive(Clone, Debug)]
pub struct Watch {
    pub observer: TemplateId,
    /// The first label is that this holds or the observer is at `Mark::Accept`.
    pub accepting: Term,
    /// The other conditions that [`Stepper::label`] evaluates.
    pub labels: Vec<Term>,
    /// Terms in which [`Stepper::label`] reports a run-time error.
    pub atoms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub watch: Option<Watch>,
    /// Note with each step which tasks have a part in it.
    pub tasks: Option<Unit>,
    /// For a program that stands for a transition system, instead of `tasks`.
    pub duties: Option<Duties>,
    /// Spend time on making states small and steps quick.
    pub optimise: bool,
    pub reductions: Reductions,
    /// How often a point is interpreted before it is compiled.
    pub compile_after: u32,
}

/// Compiling a point takes about as long as interpreting it this often.
pub const COMPILE_AFTER: u32 = 1500;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Stop(#[from] Stop),
    #[error("the model is too large for explicit search: it has {0}")]
    TooLarge(&'static str),
    #[error("the claim cannot start: {}", .0.kind)]
    Observer(Fault),
}
