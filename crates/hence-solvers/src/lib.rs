//! Thin interfaces to solvers. They know terms, and no models.
//!
//! Internal to Hence: nothing here is a stable interface.

pub mod portfolio;
pub mod sat;
pub mod smt;
