//! What a model is and what it means, in three forms: a [`Program`], a transition [`system`] and
//! timed [`automata`]. Each has its properties, a plain interpreter, and the evidence that an engine
//! hands back.
//!
//! Internal to Hence: nothing here is a stable interface.

pub mod automata;
mod field;
mod finding;
mod interpreter;
mod program;
mod property;
pub mod system;
mod tallies;

pub use field::Field;
pub use finding::{Finding, Outcome, Trace};
pub use hence_logic::{Budget, Progress, Reservation, Stop};
pub use interpreter::{
    Effect, Fault, FaultKind, Interpreter, Message, Move, Observed, Process, Queue, Side, State,
    Step,
};
pub use program::*;
pub use property::{Fairness, Premise, Property, Requirement, Strength, Task, Unit};
pub use tallies::Tallies;
