//! What an engine reports about a claim. Nothing here has been audited yet.

use std::sync::Arc;

use hence_logic::Diagnostic;
use hence_logic::fol::RBig;

use super::{Difference, Side};

/// In a matrix of a [`Cover`], no bound.
pub const UNBOUNDED: i32 = (1 << 30) - 1;

#[derive(Clone, Debug)]
pub struct Run {
    /// For each process, its initial location.
    pub start: Vec<usize>,
    pub steps: Vec<Step>,
    pub end: End,
}

/// A delay, which may be 0, and then a move. With no sides it is only the delay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub delay: RBig,
    pub sides: Vec<Side>,
}

#[derive(Clone, Debug)]
pub enum End {
    /// The last state is the one that matters.
    Stop,
    /// The moves after the first so many steps can be repeated for ever, perhaps with other delays.
    Loop(usize),
    /// All the time passes that can, and nothing else happens.
    Rest,
    /// Less than one more unit of time can pass. These zones have the last state, and all that can
    /// follow it, with the stopwatch started there.
    Timelock(Arc<Cover>),
}

/// Zones of some discrete states.
#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// The packed states, one after another.
    pub states: Vec<u64>,
    /// By state: the clocks that its zones restrict, starting with clock 0.
    pub clocks: Vec<Arc<[u32]>>,
    /// By state: where its zones end.
    pub ends: Vec<u32>,
    /// Difference-bound matrices, row by row. The entry `(i, j)` bounds the `i`-th clock less the
    /// `j`-th: `< c` is `2c`, and `<= c` is `2c + 1`.
    pub zones: Vec<Arc<[i32]>>,
}

impl Cover {
    /// The number of discrete states.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn state(&self, index: usize, words: usize) -> &[u64] {
        &self.states[index * words..][..words]
    }

    #[inline]
    pub fn zones_of(&self, index: usize) -> &[Arc<[i32]>] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.zones[start as usize..self.ends[index] as usize]
    }

    /// What a matrix says of these clocks.
    pub fn differences(clocks: &[u32], zone: &[i32]) -> impl Iterator<Item = Difference> {
        let pairs = clocks.iter().flat_map(|&left| clocks.iter().map(move |&right| (left, right)));
        pairs.zip(zone).filter(|it| *it.1 != UNBOUNDED).map(|((left, right), &entry)| Difference {
            left,
            right,
            bound: i64::from(entry >> 1),
            is_strict: entry & 1 == 0,
        })
    }
}

/// The supremum or the infimum of a measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// No reachable state counts.
    Nothing,
    Finite {
        value: i64,
        is_attained: bool,
    },
    Infinite,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// The zones have every reachable state, and none that violates the claim.
    Proved(Arc<Cover>),
    /// A complete search has found no violation; and what to know before relying on that.
    Exhausted(Option<Diagnostic>),
    Violated(Run),
    /// One for each measure.
    Measured(Vec<Limit>),
    /// Why, and what to try; and a place in the model that is to blame.
    Unknown(String, Option<Diagnostic>),
}
