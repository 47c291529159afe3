//! The outer syntax: one declaration a line, as fields between colons and attributes in braces.

use hence_logic::{FileId, Span};

use crate::timed::{Result, error};

/// A piece of the file, without the space around it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Line<'a> {
    /// The first is the keyword.
    pub fields: Vec<Field<'a>>,
    /// Keys with their values.
    pub attributes: Vec<[Field<'a>; 2]>,
    pub span: Span,
}

pub struct Lines<'a> {
    rest: Field<'a>,
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a')
}

impl<'a> Field<'a> {
    fn slice(self, start: usize, end: usize) -> Self {
        let at = self.span.start as usize;
        Self { text: &self.text[start..end], span: Span::new(self.span.file, at + start..at + end) }
    }

    fn trimmed(self) -> Self {
        let start = self.text.len() - self.text.trim_start_matches(is_space).len();
        self.slice(start, start + self.text.trim_matches(is_space).len())
    }

    pub fn split(self, separator: char) -> Vec<Self> {
        let mut start = 0;
        let piece = |text: &str| {
            start += text.len() + 1;
            self.slice(start - text.len() - 1, start - 1).trimmed()
        };
        self.text.split(separator).map(piece).collect()
    }

    pub fn name(self) -> Result<&'a str> {
        let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
        let starts_well = self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if starts_well && self.text.chars().all(is_part) {
            return Ok(self.text);
        }
        error(self.span, "expected a name")
    }

    pub fn integer(self) -> Result<i64> {
        match self.text.parse::<i32>() {
            Ok(value) => Ok(value.into()),
            Err(_) => error(self.span, "expected an integer of at most 32 bits"),
        }
    }
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, file: FileId) -> Self {
        Self { rest: Field { text, span: Span::new(file, 0..text.len()) } }
    }

    /// Passes the text before the first of `ends`.
    fn take_until(&mut self, ends: &[char]) -> Field<'a> {
        let (rest, length) = (self.rest, self.rest.text.len());
        let end = rest.text.find(ends).unwrap_or(length);
        self.rest = rest.slice(end, length);
        rest.slice(0, end).trimmed()
    }

    fn eat(&mut self, mark: char) -> bool {
        let is_here = self.rest.text.starts_with(mark);
        self.rest = self.rest.slice(is_here.into(), self.rest.text.len());
        is_here
    }

    pub fn next(&mut self) -> Result<Option<Line<'a>>> {
        while !self.rest.text.is_empty() {
            let head = self.take_until(&['\r', '\n', '#', '{']);
            let attributes = if self.eat('{') { Some(self.attributes(head.span)?) } else { None };
            let tail = self.take_until(&['\r', '\n', '#']);
            if !tail.text.is_empty() {
                return error(tail.span, "expected the end of the line");
            }
            self.take_until(&['\r', '\n']);
            self.eat('\r');
            self.eat('\n');
            if !head.text.is_empty() || attributes.is_some() {
                let attributes = attributes.unwrap_or_default();
                return Ok(Some(Line { fields: head.split(':'), attributes, span: head.span }));
            }
        }
        Ok(None)
    }

    fn attributes(&mut self, owner: Span) -> Result<Vec<[Field<'a>; 2]>> {
        let inside = self.take_until(&['{', '}']);
        if !self.eat('}') {
            return error(owner, "the attributes of this declaration are never closed");
        }
        if inside.text.is_empty() {
            return Ok(Vec::new());
        }
        let fields = inside.split(':');
        match fields.as_chunks() {
            (pairs, []) => pairs.iter().map(|pair| pair[0].name().map(|_| *pair)).collect(),
            (_, [odd, ..]) => error(odd.span, "expected an attribute of the form `key: value`"),
        }
    }
}
