//! Bounds on the input. Each is far above real use, and turns a runaway into a quick refusal.

use crate::limit::Limit;

pub const INCLUDE_DEPTH: Limit = limit(200, "nested includes");
pub const INCLUDES: Limit = limit(10_000, "included files");
pub const TOKENS: Limit = limit(4_000_000, "tokens, with macros and inlines expanded");
pub const TOKEN_BYTES: Limit = limit(1 << 16, "bytes in a token that a macro makes");
pub const NESTING: Limit = limit(5_000, "levels of nesting");
pub const VALUES: Limit = limit(1 << 20, "values in variables and channels");
pub const VARIABLES: Limit = limit(100_000, "variables and fields");
/// The most messages in one channel.
pub const CAPACITY: usize = 32_767;
pub const FIELDS: Limit = limit(4_096, "values in a message or parameter list");
pub const MTYPES: Limit = limit(255, "names in an mtype");
pub const PROCESSES: Limit = limit(hence_model::MAX_PROCESSES, "processes");
pub const CHANNELS: Limit = limit(hence_model::MAX_CHANNELS, "channels");
pub const EDGES: Limit = limit(1_000_000, "transitions in a process");

const fn limit(most: usize, what: &'static str) -> Limit {
    Limit { whole: "model", most, what }
}
