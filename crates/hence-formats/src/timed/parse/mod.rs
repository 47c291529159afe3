//! A place among tokens, and the smallest pieces of the grammar.

mod expressions;
mod lexer;
mod types;

use hence_logic::Span;
pub use lexer::{Class, Token, spell, tokenize};

use super::syntax::Name;
use super::{Dialect, Result, error, limits};

/// The operators that an expression may have beyond those of the model's own language.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Logic {
    Model,
    /// `->` and `<->`.
    State,
    Temporal,
}

pub struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    /// Where the tokens stand, for when there are none.
    whole: Span,
    dialect: Dialect,
    logic: Logic,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token<'a>], whole: Span, dialect: Dialect, logic: Logic) -> Self {
        Self { tokens, at: 0, whole, dialect, logic, depth: 0 }
    }

    pub fn rest(&self) -> &'a [Token<'a>] {
        &self.tokens[self.at..]
    }

    pub fn is_done(&self) -> bool {
        self.rest().is_empty()
    }

    /// The text of the token so far ahead. It is empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.rest().get(ahead).map_or("", |token| token.text)
    }

    pub fn is(&self, ahead: usize, class: Class) -> bool {
        self.rest().get(ahead).is_some_and(|token| token.class == class)
    }

    pub fn span(&self) -> Span {
        self.rest().first().or(self.tokens.last()).map_or(self.whole, |token| token.span)
    }

    /// From `start` to the last token that was passed.
    pub fn since(&self, start: Span) -> Span {
        let end = self.tokens[..self.at].last().map_or(0, |token| token.span.end);
        Span { end: end.max(start.end), ..start }
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.at = self.tokens.len().min(self.at + 1);
        span
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.eat_all(&[word])
    }

    pub fn eat_all(&mut self, words: &[&str]) -> bool {
        let is_here = words.iter().enumerate().all(|(ahead, &word)| self.peek(ahead) == word);
        self.at += if is_here { words.len() } else { 0 };
        is_here
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.peek(0) {
            "" => "the end of the text".into(),
            word => format!("`{}`", crate::one_line(word).escape_debug()),
        };
        error(self.span(), format!("expected {what}, found {found}"))
    }

    pub fn finish(&self) -> Result<()> {
        if self.is_done() { Ok(()) } else { self.expected("nothing more") }
    }

    pub fn name(&mut self) -> Result<Name> {
        if !self.is(0, Class::Name) {
            return self.expected("a name");
        }
        Ok(Name { text: self.peek(0).into(), span: self.advance() })
    }

    /// One or more, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn between<T>(
        &mut self,
        [open, close]: [&str; 2],
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let result = self.nested(inside)?;
        self.expect(close)?;
        Ok(result)
    }

    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = inside(self);
        self.depth = depth;
        result
    }

    /// Counts a level until the innermost [`Self::nested`] ends.
    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        Ok(limits::NESTING.check(self.depth, self.span())?)
    }
}
