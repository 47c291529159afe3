//! S-expressions.

use std::ops::Range;

/// How deep lists may nest. Each `let` of a long chain counts.
const MOST_NESTED: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sexp<'a> {
    pub kind: SexpKind<'a>,
    /// Where it stands in the text.
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SexpKind<'a> {
    /// Without its bars, if it had any.
    Symbol(&'a str),
    /// With its colon.
    Keyword(&'a str),
    /// A numeral, a decimal, `#b..` or `#x..`, as written and not yet checked.
    Number(&'a str),
    /// Between its quotes, as written.
    Text(&'a str),
    List(Vec<Sexp<'a>>),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub bytes: Range<usize>,
}

impl SyntaxError {
    pub fn new(bytes: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), bytes }
    }
}

impl<'a> Sexp<'a> {
    pub fn parse_all(text: &'a str) -> Result<Vec<Self>, SyntaxError> {
        let mut open: Vec<(usize, Vec<Self>)> = Vec::new();
        let mut items = Vec::new();
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let (mut start, rest) = (at, &text[at..]);
            let error = |message: &str| SyntaxError::new(start..start + first.len_utf8(), message);
            at += first.len_utf8();
            let kind = match first {
                _ if first.is_whitespace() => continue,
                ';' => {
                    at = start + rest.find(['\n', '\r']).unwrap_or(rest.len());
                    continue;
                }
                '(' if open.len() == MOST_NESTED => {
                    return Err(error(&format!("lists nest more than {MOST_NESTED} deep")));
                }
                '(' => {
                    open.push((start, std::mem::take(&mut items)));
                    continue;
                }
                ')' => {
                    let outer;
                    (start, outer) = open.pop().ok_or_else(|| error("this `)` closes nothing"))?;
                    SexpKind::List(std::mem::replace(&mut items, outer))
                }
                '|' => {
                    at += rest[1..].find('|').ok_or_else(|| error("this `|` is never closed"))? + 1;
                    SexpKind::Symbol(&text[start + 1..at - 1])
                }
                '"' => loop {
                    at += text[at..].find('"').ok_or_else(|| error("this string never ends"))? + 1;
                    if !text[at..].starts_with('"') {
                        break SexpKind::Text(&text[start + 1..at - 1]);
                    }
                    at += 1;
                },
                _ => {
                    let ends = |c: char| c.is_whitespace() || "();|\"".contains(c);
                    at = start + rest.find(ends).unwrap_or(rest.len());
                    match first {
                        ':' => SexpKind::Keyword(&text[start..at]),
                        '0'..='9' | '#' => SexpKind::Number(&text[start..at]),
                        _ => SexpKind::Symbol(&text[start..at]),
                    }
                }
            };
            items.push(Self { kind, bytes: start..at });
        }
        match open.first() {
            Some(&(start, _)) => {
                Err(SyntaxError::new(start..start + 1, "this `(` is never closed"))
            }
            None => Ok(items),
        }
    }

    pub fn as_symbol(&self) -> Option<&'a str> {
        if let SexpKind::Symbol(name) = self.kind { Some(name) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let SexpKind::List(items) = &self.kind { Some(items) } else { None }
    }

    /// Whether this is the reserved `word`. Between bars it would be a name like any other.
    pub fn is_word(&self, word: &str) -> bool {
        self.as_symbol() == Some(word) && self.bytes.len() == word.len()
    }

    /// The name and the arguments of a command.
    pub fn as_command(&self) -> Result<(&'a str, &[Self]), SyntaxError> {
        let parts = self.as_list().and_then(<[_]>::split_first);
        parts
            .and_then(|(head, rest)| Some((head.as_symbol()?, rest)))
            .ok_or_else(|| self.error("expected a command, such as `(declare-fun ...)`"))
    }

    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.bytes.clone(), message)
    }
}
