//! Bounds on the input. Each is far above real use, and turns a runaway into a quick refusal.

use hence_logic::{Diagnostic, Span};

use super::Result;

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

pub const FILE_BYTES: Limit = Limit { most: 32 << 20, what: "bytes of text" };
pub const INCLUDE_DEPTH: Limit = Limit { most: 200, what: "nested includes" };
pub const INCLUDES: Limit = Limit { most: 10_000, what: "included files" };
pub const TOKENS: Limit =
    Limit { most: 4_000_000, what: "tokens, with macros and inlines expanded" };
pub const TOKEN_BYTES: Limit = Limit { most: 1 << 16, what: "bytes in a token that a macro makes" };
pub const NESTING: Limit = Limit { most: 5_000, what: "levels of nesting" };
pub const VALUES: Limit = Limit { most: 1 << 20, what: "values in variables and channels" };
pub const VARIABLES: Limit = Limit { most: 100_000, what: "variables and fields" };
/// The most messages in one channel.
pub const CAPACITY: usize = 32_767;
pub const FIELDS: Limit = Limit { most: 4_096, what: "values in a message or parameter list" };
pub const MTYPES: Limit = Limit { most: 255, what: "names in an mtype" };
pub const PROCESSES: Limit = Limit { most: hence_model::MAX_PROCESSES, what: "processes" };
pub const CHANNELS: Limit = Limit { most: hence_model::MAX_CHANNELS, what: "channels" };
pub const EDGES: Limit = Limit { most: 1_000_000, what: "transitions in a process" };

impl Limit {
    pub fn check(self, count: usize, span: Span) -> Result<()> {
        if count <= self.most { Ok(()) } else { Err(Diagnostic::at(span, self.exceeded())) }
    }

    pub fn exceeded(self) -> String {
        format!("the model is too large: the limit is {} {}", self.most, self.what)
    }
}
