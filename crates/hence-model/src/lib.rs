//! What a model is and what it means: [`Program`], its [`Property`]s, the plain [`Interpreter`],
//! and what an engine is given and hands back.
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
