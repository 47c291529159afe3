//! A bound on the input.

use hence_logic::{Diagnostic, Span};

#[derive(Clone, Copy)]
pub struct Limit {
    /// What is too large if the bound is passed.
    pub whole: &'static str,
    pub most: usize,
    pub what: &'static str,
}

impl Limit {
    pub fn check(self, count: usize, span: Span) -> Result<(), Diagnostic> {
        if count <= self.most { Ok(()) } else { Err(Diagnostic::at(span, self.exceeded())) }
    }

    pub fn exceeded(self) -> String {
        format!("the {} is too large: the limit is {} {}", self.whole, self.most, self.what)
    }
}
