//! A place among the tokens of one automaton, and the smallest pieces of the grammar.

use hence_logic::{Diagnostic, Span};

use super::lexer::{Kind, Token};
use super::{Quoted, Result};

/// The most characters that a message shows of a token.
const MOST_SHOWN: usize = 40;

#[derive(Clone, Copy)]
pub struct Number {
    pub value: usize,
    pub span: Span,
}

impl Number {
    /// Checks this number of a `what` against the `count` that `header` declares.
    pub fn below(self, count: usize, what: &str, header: &str) -> Result<usize> {
        let Self { value, span } = self;
        if value < count {
            return Ok(value);
        }
        Err(Diagnostic::at(span, format!("there is no {what} {value}"))
            .with_help(format!("`{header}` declares {count}, and they are numbered from 0")))
    }
}

pub struct Cursor<'a> {
    text: &'a str,
    /// The last is never passed.
    rest: &'a [Token],
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        Self { text, rest: tokens }
    }

    pub fn peek(&self) -> Token {
        self.rest[0]
    }

    /// The text of the next token.
    pub fn word(&self) -> &'a str {
        &self.text[self.peek().span.bytes()]
    }

    pub fn advance(&mut self) -> Span {
        let span = self.peek().span;
        if self.rest.len() > 1 {
            self.rest = &self.rest[1..];
        }
        span
    }

    pub fn eat(&mut self, word: &str) -> Option<Span> {
        (self.word() == word).then(|| self.advance())
    }

    pub fn expect(&mut self, word: &str) -> Result<Span> {
        self.eat(word).ok_or_else(|| self.expected(&format!("`{word}`")))
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let shown = self.word().chars().take_while(|&c| c != '\n').take(MOST_SHOWN);
        let found = match self.peek().kind {
            Kind::EndOfFile => "the end of the file".into(),
            _ => format!("`{}`", String::from_iter(shown)),
        };
        Diagnostic::at(self.peek().span, format!("expected {what}, found {found}"))
    }

    pub fn number(&mut self, what: &str) -> Result<Number> {
        if self.peek().kind != Kind::Integer {
            return Err(self.expected(what));
        }
        let (digits, span) = (self.word(), self.advance());
        // By the format's grammar `01` is two numbers, which its writer is unlikely to mean.
        if digits.len() > 1 && digits.starts_with('0') {
            return Err(Diagnostic::at(span, "a number cannot start with 0"));
        }
        let value: u32 =
            digits.parse().map_err(|_| Diagnostic::at(span, "this number is too large"))?;
        Ok(Number { value: value as usize, span })
    }

    /// The state in which a run starts, or to which an edge leads.
    pub fn destination(&mut self) -> Result<Number> {
        let state = self.number("the number of a state")?;
        match self.eat("&") {
            None => Ok(state),
            Some(span) => Err(Diagnostic::at(span, "alternating automata are not supported")
                .with_help("for a choice of states, write one edge or `Start:` for each")),
        }
    }

    pub fn string(&mut self) -> Option<Quoted> {
        if self.peek().kind != Kind::String {
            return None;
        }
        let outer = self.advance();
        let span = Span { start: outer.start + 1, end: outer.end - 1, ..outer };
        let mut written = self.text[span.bytes()].chars();
        let unescape =
            || written.next().and_then(|c| if c == '\\' { written.next() } else { Some(c) });
        Some(Quoted { text: std::iter::from_fn(unescape).collect(), span })
    }
}
