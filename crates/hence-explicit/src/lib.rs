//! Explicit-state search: visits the reachable states of a program one by one, compiled, packed and
//! on all cores.
//!
//! | module | its job |
//! |---|---|
//! | `plan` | turns properties into searches, chooses among them, and maps witnesses back |
//! | `walker` | the graph that all searches walk: states, paired with the places of an observer |
//! | `course` | when a breadth-first search looks for cycles, probes, and gives up |
//! | `breadth` | the parallel breadth-first search that proves properties |
//! | `cycles` | fair accepting cycles in the graph that `breadth` leaves |
//! | `depth` | nested depth-first search, for deep bugs and for lossy or minimised storage |
//! | `partition` | the breadth-first search whose states are spread over ranks, and which has checkpoints |
//! | `store` | the sets of visited states |
//! | `system` | raises a transition system to a program, for these searches |
//!
//! It needs finitely many reachable states, few enough for the memory. It leaves no certificate for
//! a property that holds.
//!
//! Internal to Hence: nothing here is a stable interface.

mod blank;
mod breadth;
mod course;
mod cycles;
mod depth;
mod partition;
mod plan;
mod search;
mod store;
mod system;
mod walker;

pub use hence_compile::Reductions;
use hence_model::Fairness;
pub use plan::{Tuning, check_tuned};
pub use system::{Fit, Split, Way, check_system, check_system_tuned, fit};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub threads: usize,
    /// Whether state-space reductions may be used.
    pub reduce: bool,
    pub fairness: Option<Fairness>,
    pub storage: Storage,
}

/// How visited states are remembered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    /// `Whole` for small states and `Tree` for large ones; `Bitstate` once memory has run out.
    #[default]
    Auto,
    /// Each state as it is packed.
    Whole,
    /// Tree compression.
    Tree,
    /// A minimised automaton: slow, and small for regular sets of states.
    Automaton,
    /// A few bits for each state. Lossy, so it never shows that a property holds.
    Bitstate,
    /// A hash for each state. Lossy as well.
    HashCompaction,
}
