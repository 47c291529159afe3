//! The way from a file to a report: loads a model, runs the engines, and audits what they find.
//! It also simulates a model, and makes graphs of it.
//!
//! Internal to Hence: nothing here is a stable interface. It never knows the terminal.

mod check;
mod choices;
mod error;
pub mod evidence;
pub mod graph;
mod limits;
mod model;
mod report;
mod simulation;
pub mod story;
mod worker;

pub use check::{CheckOptions, check};
pub use choices::{Engine, Format};
pub use error::Error;
pub use hence_explicit::Storage;
pub use limits::Limits;
pub use model::{GivenProperties, Model, ModelOptions};
pub use report::{Counterexample, Report, Verdict};
pub use simulation::{Simulation, simulate};
