//! What the formats that are SMT-LIB scripts have in common.

use std::ops::Range;

use hence_logic::smtlib::{Scope, Sexp, SyntaxError};
use hence_logic::{Diagnostic, FileId, Span};

use crate::{ReadOptions, spelling};

/// One text: a file, or an argument of the command line.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub file: FileId,
    pub text: &'a str,
}

impl<'a> Script<'a> {
    pub fn parse(self) -> Result<Vec<Sexp<'a>>, Diagnostic> {
        Sexp::parse_all(self.text).map_err(|error| self.error(error.bytes, error.message))
    }

    pub fn span(self, bytes: Range<usize>) -> Span {
        Span::new(self.file, bytes)
    }

    pub fn error(self, bytes: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.span(bytes), message)
    }

    /// Adds help if the error is at a name that `scope` does not know.
    pub fn explain(self, error: SyntaxError, scope: &Scope) -> Diagnostic {
        let word = self.text[error.bytes.clone()].trim_matches('|');
        let diagnostic = self.error(error.bytes, error.message);
        if scope.knows(word) || word.starts_with('(') {
            return diagnostic;
        }
        spelling::suggest(diagnostic, word, scope.names())
    }
}

/// Says so if options were given that mean nothing to `format`, which need not be a script.
pub fn mind_options(options: &ReadOptions, format: &str) -> Result<Vec<Diagnostic>, Diagnostic> {
    if options.automaton.is_some() {
        return Err(Diagnostic::unlocated(format!("`--automaton` is not supported for {format}")));
    }
    let given = [("-D", !options.defines.is_empty()), ("--top", options.top.is_some())];
    let idle = given.into_iter().filter(|flag| flag.1);
    Ok(idle
        .map(|flag| Diagnostic::unlocated(format!("`{}` has no effect on {format}", flag.0)))
        .collect())
}
