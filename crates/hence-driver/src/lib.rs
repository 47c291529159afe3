//! The way from a file to a report: loads a model, runs the engines, and audits what they find.
//! Start with `model` and `check`; `plan` chooses the engines for a system. Most other modules serve
//! one command each, or make the data that `hence-render` lays out.
//!
//! Internal to Hence: nothing here is a stable interface. It never knows the terminal.

pub mod abstraction;
mod bridges;
mod check;
mod choices;
pub mod composition;
mod conflict;
mod convert;
pub mod deduction;
mod delays;
pub mod document;
pub mod editing;
mod error;
pub mod evidence;
mod export;
pub mod faults;
pub mod film;
pub mod graph;
mod invariants;
mod limits;
mod lowering;
mod model;
mod moves;
mod plan;
pub mod prover;
mod report;
mod setup;
mod simulation;
pub mod story;
mod synthesis;
mod ticks;
mod worker;

pub use check::{CheckOptions, check, check_on, satisfy};
pub use choices::{Engine, Format};
pub use conflict::Conflict;
pub use convert::convert;
pub use delays::{Delay, delays};
pub use error::Error;
pub use export::{Export, exports};
pub use hence_explicit::Storage;
pub use hence_formats::language::{Addition, Steering};
pub use hence_formats::verilog::{DesignOptions, Scheduling};
pub use invariants::invariants;
pub use limits::{Limits, default_memory};
pub use model::{GivenProperties, Model, ModelOptions, Property};
pub use report::{Bound, Counterexample, Evidence, Proof, Report, Verdict, Zones};
pub use setup::{Setup, setup};
pub use simulation::{Choice, MOST_SIMULATED_MOVES, Simulation, simulate};
pub use synthesis::{Region, synthesize};
