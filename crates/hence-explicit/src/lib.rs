//! Explicit-state search.
//!
//! Internal to Hence: nothing here is a stable interface.

use hence_model::{Budget, Fairness, Finding, Outcome, Program, Property};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub threads: usize,
    /// Whether state-space reductions may be used.
    pub reduce: bool,
    pub fairness: Option<Fairness>,
}

/// One finding for each of `properties`, in order. The program must have an initial state.
pub fn check(_: &Program, properties: &[&Property], _: &Options, _: &Budget) -> Vec<Finding> {
    let outcome = Outcome::Unknown("no search is built yet".into());
    let finding = Finding { outcome, states: 0, seconds: 0.0, warnings: Vec::new() };
    vec![finding; properties.len()]
}
