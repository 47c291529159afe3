//! What the readers of TChecker and UPPAAL share. TChecker's expressions and statements are nearly
//! a subset of UPPAAL's, so both become one syntax tree, and one builder makes automata of it.

pub mod build;
pub mod limits;
pub mod parse;
pub mod queries;
pub mod syntax;

use hence_logic::{Diagnostic, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    TChecker,
    Uppaal,
}

pub enum Refusal {
    Error(Diagnostic),
    /// A construct that is well formed but cannot be honoured, named in the plural.
    Unsupported(Span, &'static str),
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

impl From<Refusal> for Diagnostic {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Error(error) => error,
            Refusal::Unsupported(span, what) => Self::at(span, format!("{what} are not supported")),
        }
    }
}

pub fn error<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::at(span, message).into())
}

pub fn unsupported<T>(span: Span, what: &'static str) -> Result<T> {
    Err(Refusal::Unsupported(span, what))
}
