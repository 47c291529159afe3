//! Bounds on an automaton. Each turns a runaway into a quick refusal.

use crate::limit::Limit;

pub const STATES: Limit = limit(50_000, "states");
pub const EDGES: Limit = limit(250_000, "edges");
pub const PROPOSITIONS: Limit = limit(1_000, "atomic propositions");
pub const SETS: Limit = limit(64, "acceptance sets");
pub const SYMBOLS: Limit = limit(2_000_000, "symbols in labels, with aliases expanded");
pub const NESTING: Limit = limit(200, "levels of nesting");

const fn limit(most: usize, what: &'static str) -> Limit {
    Limit { whole: "automaton", most, what }
}
