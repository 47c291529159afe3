//! The text that a model came from, places in it, and messages about those places.

use std::ops::Range;

crate::index_type!(
    /// A file in [`Sources`].
    FileId
);
crate::index_type!(
    /// One use of a macro or of an inline definition.
    ExpansionId
);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    /// Set when the bytes lie in a definition that was expanded somewhere else.
    pub expansion: Option<ExpansionId>,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32, expansion: None }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug)]
pub struct Expansion {
    /// What was expanded, as a message would name it: "macro `N`".
    pub what: String,
    pub call: Span,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    pub included_at: Option<Span>,
    line_starts: Vec<u32>,
}

/// A place as people count it, from line 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub file: &'a str,
    pub line: usize,
}

/// Every piece of text that went into one model, command-line arguments included.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    expansions: Vec<Expansion>,
}

impl Sources {
    pub fn add_file(&mut self, name: String, text: String, included_at: Option<Span>) -> FileId {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.files.push(SourceFile { name, text, included_at, line_starts });
        FileId::new(self.files.len() - 1)
    }

    pub fn add_expansion(&mut self, what: String, call: Span) -> ExpansionId {
        self.expansions.push(Expansion { what, call });
        ExpansionId::new(self.expansions.len() - 1)
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    pub fn expansion(&self, id: ExpansionId) -> &Expansion {
        &self.expansions[id.index()]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.bytes()]
    }

    pub fn position(&self, span: Span) -> Position<'_> {
        let file = self.file(span.file);
        let line = file.line_starts.partition_point(|&start| start <= span.start);
        Position { file: &file.name, line }
    }
}

/// An error or a warning about the user's input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Some(span), help: None }
    }

    pub fn unlocated(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, help: None }
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
