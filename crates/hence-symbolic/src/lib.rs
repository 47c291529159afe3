//! Model checking with solvers.
//!
//! Internal to Hence: nothing here is a stable interface.

pub mod problem;
