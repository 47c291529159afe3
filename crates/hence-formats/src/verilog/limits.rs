//! Bounds on the input. Each is far above real use, and turns a runaway into a quick refusal.

use crate::limit::Limit;

pub const EXPANSION_DEPTH: Limit = limit(200, "nested includes and macros");
pub const INCLUDES: Limit = limit(10_000, "included files");
pub const TOKENS: Limit = limit(1_000_000, "tokens, with macros expanded");
pub const TOKEN_BYTES: Limit = limit(1 << 17, "bytes in a token");
/// The grammar backtracks, and takes time in a power of this.
pub const BRACKETS: Limit = limit(100, "nested brackets and blocks");
pub const NESTING: Limit = limit(5_000, "levels of nesting");
pub const DEPTH: Limit = limit(500, "nested instances and calls");
pub const WIDTH: Limit = limit(1 << 16, "bits in a vector");
pub const WORDS: Limit = limit(1 << 16, "words in an array");
pub const CELLS: Limit = limit(2_000_000, "variables and words of arrays");
pub const SCOPES: Limit = limit(200_000, "instances, blocks and calls");
pub const WORK: Limit = limit(20_000_000, "operations, with loops and instances written out");
pub const ROUNDS: Limit = limit(200_000, "rounds of a loop");
pub const OPEN_ROUNDS: Limit = limit(1_024, "rounds of a loop whose end depends on signals");
pub const POSITIONS: Limit = limit(10_000, "states in the monitor of a sequence");
pub const FORMULA: Limit = limit(5_000, "operators in the formula of a liveness property");
pub const FOLLOWERS: Limit = limit(
    5_000_000,
    "operations of continuous assignments, counted again for each write that they follow",
);
pub const QUEUE: Limit = limit(256, "units of time in the delay of a non-blocking assignment");

const fn limit(most: usize, what: &'static str) -> Limit {
    Limit { whole: "design", most, what }
}
