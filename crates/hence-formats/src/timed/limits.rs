//! Bounds on the input. Each is far above real use, and turns a runaway into a quick refusal.

use crate::limit::Limit;

pub const TOKENS: Limit = limit(5_000_000, "tokens in one text");
pub const NESTING: Limit = limit(5_000, "levels of nesting");
pub const DEPTH: Limit = limit(20_000, "levels of nesting, with functions expanded");
pub const PROCESSES: Limit = limit(20_000, "processes");
pub const EDGES: Limit = limit(1_000_000, "edges, with selections expanded");
pub const CLOCKS: Limit = limit(20_000, "clocks");
pub const CHANNELS: Limit = limit(1_000_000, "channels");
pub const ELEMENTS: Limit = limit(1_000_000, "elements in an array");
pub const CELLS: Limit = limit(4_000_000, "integers in all variables");
pub const VALUES: Limit = limit(100_000, "values in the range of a quantifier");
pub const CASES: Limit = limit(1_000, "convex cases in a guard");
pub const WORK: Limit =
    limit(20_000_000, "operations, with templates, functions and quantifiers expanded");

const fn limit(most: usize, what: &'static str) -> Limit {
    Limit { whole: "model", most, what }
}
