//! The lines of a BTOR2 file, word by word.

use std::str::FromStr;

use hence_logic::{Diagnostic, FileId, Span};

use super::Result;

pub struct Line<'a> {
    /// Without its comment.
    pub span: Span,
    rest: &'a str,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// Those that have more than a comment.
pub fn all(file: FileId, text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut start = 0;
    text.split(['\n', '\r']).filter_map(move |whole| {
        let rest = whole.split_once(';').map_or(whole, |parts| parts.0).trim_ascii_end();
        let span = Span::new(file, start..start + rest.len());
        start += whole.len() + 1;
        (!rest.is_empty()).then_some(Line { span, rest })
    })
}

impl<'a> Line<'a> {
    fn next_word(&mut self) -> Option<Word<'a>> {
        let rest = self.rest.trim_ascii_start();
        let (text, start) =
            (rest.split_ascii_whitespace().next()?, self.span.end as usize - rest.len());
        self.rest = &rest[text.len()..];
        Some(Word { text, span: Span::new(self.span.file, start..start + text.len()) })
    }

    pub fn word(&mut self, what: &str) -> Result<Word<'a>> {
        self.next_word().ok_or_else(|| self.error(format!("expected {what}, but the line ends")))
    }

    pub fn number<N: FromStr>(&mut self, what: &str) -> Result<(N, Word<'a>)> {
        let word = self.word(what)?;
        Ok((word.text.parse().map_err(|_| word.error(format!("expected {what}")))?, word))
    }

    /// The symbol with which any line may end.
    pub fn label(&mut self) -> Result<Option<String>> {
        match (self.next_word(), self.next_word()) {
            (_, Some(extra)) => Err(extra.error("expected the end of the line")),
            (label, None) => Ok(label.map(|word| word.text.into())),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.span, message)
    }
}

impl Word<'_> {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.span, message)
    }
}
