//! Bounds on the input. Each is far above real use, and turns a runaway into a quick refusal.

use crate::limit::Limit;

pub const TOKENS: Limit = limit(8_000_000, "tokens in a file");
pub const DIGITS: Limit = limit(20_000, "digits in a number");
pub const NESTING: Limit = limit(5_000, "levels of nesting");
pub const IMPORT_DEPTH: Limit = limit(200, "nested imports");
pub const TYPE_DEPTH: Limit = limit(100, "levels of types within types");
pub const CELLS: Limit = limit(200_000, "values in variables and channels");
pub const WIDTH: Limit = limit(1 << 16, "bits in a value");
pub const TRANSITIONS: Limit = limit(200_000, "transitions");
pub const PARTS: Limit = limit(10_000, "parts");
pub const PART_DEPTH: Limit = limit(500, "levels of parts within parts");
pub const CASES: Limit = limit(64, "ways for the `if`s of a system to go");
pub const NODES: Limit = limit(1_000, "nodes in a diagram");
pub const FORMULA: Limit =
    limit(100_000, "operators in a formula, with bounds and quantifiers expanded");
pub const WORK: Limit = limit(20_000_000, "terms, with functions and quantifiers expanded");
/// The most values of a type that are listed one by one, as keys or under a quantifier.
pub const LISTED: usize = 1_024;
/// The most rounds of a `while` in one step, and the most steps of a bound that are written out.
pub const ROUNDS: usize = 1_000;
/// The most occurrences of an event that are counted. Each takes a variable.
pub const OCCURRENCES: usize = 100;
/// The most values of a term that an abstraction observes.
pub const ABSTRACT_VALUES: usize = 1_024;

const fn limit(most: usize, what: &'static str) -> Limit {
    Limit { whole: "model", most, what }
}
