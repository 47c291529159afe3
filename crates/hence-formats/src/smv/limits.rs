//! Bounds on the input. Each is far above real use, and turns a runaway into a quick refusal.

use crate::limit::Limit;

pub const TOKENS: Limit = limit(8_000_000, "tokens in a file");
pub const DIGITS: Limit = limit(70_000, "digits in a number");
pub const NESTING: Limit = limit(5_000, "levels of nesting");
pub const DEPTH: Limit = limit(100_000, "levels of nesting, with definitions expanded");
pub const INSTANCE_DEPTH: Limit = limit(200, "levels of modules and arrays within each other");
pub const NAMES: Limit = limit(500_000, "variables, definitions and instances");
pub const ELEMENTS: Limit = limit(200_000, "elements in an array or a set");
pub const WIDTH: Limit = limit(1 << 16, "bits in a word");
pub const PROCESSES: Limit = limit(2_000, "processes");
pub const ROUNDS: Limit = limit(1_000, "steps or values in the range of an operator");
pub const FORMULA: Limit = limit(100_000, "operators in a formula, with bounds expanded");
pub const WORK: Limit = limit(20_000_000, "terms, with modules and arrays expanded");

const fn limit(most: usize, what: &'static str) -> Limit {
    Limit { whole: "model", most, what }
}
