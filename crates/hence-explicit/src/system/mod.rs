//! Transition systems on the explicit engine.

use hence_model::Budget;
use hence_model::system::{Finding, Goal, Outcome, System};

use crate::Options;

/// How well a system suits explicit search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fit {
    /// Given time and memory, a search decides its goals.
    Finite,
    /// A search can find violations, and decides the goals if it happens to see all states.
    Unbounded,
    /// Why no search can start.
    Unfit(String),
}

pub fn fit(_system: &System) -> Fit {
    Fit::Unfit("systems cannot be searched yet".into())
}

/// One finding for each of `goals`, in order. Fairness is that of the system, not of `options`.
pub fn check_system(
    _system: &System,
    goals: &[&Goal],
    _options: &Options,
    _budget: &Budget,
) -> Vec<Finding> {
    let outcome = Outcome::Unknown("systems cannot be searched yet".into());
    let finding =
        Finding { outcome, engine: "explicit", states: None, seconds: 0.0, warnings: Vec::new() };
    vec![finding; goals.len()]
}
