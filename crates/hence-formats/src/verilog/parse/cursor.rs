//! Reading the tokens of one phrase.

use std::ops::Range;

use hence_logic::{Diagnostic, Span};

use super::Text;
use crate::verilog::lexer::Token;
use crate::verilog::syntax::Name;
use crate::verilog::{Result, limits, outermost};

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub text: &'a Text<'a>,
    pub at: usize,
    pub end: usize,
    pub depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a Text<'a>, tokens: Range<usize>) -> Self {
        Self { text, at: tokens.start, end: tokens.end, depth: 0 }
    }

    pub fn peek(&self, ahead: usize) -> Option<&'a Token> {
        self.text.tokens[..self.end].get(self.at + ahead)
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.peek(0).is_some_and(|it| it.is(text))
    }

    pub fn is_ahead(&self, ahead: usize, texts: &[&str]) -> bool {
        self.peek(ahead).is_some_and(|it| it.is_any(texts))
    }

    pub fn advance(&mut self) -> Result<&'a Token> {
        let token = self.peek(0).ok_or_else(|| self.expected("more"))?;
        self.at += 1;
        Ok(token)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.eat_any(&[text]).is_some()
    }

    pub fn eat_any(&mut self, texts: &[&str]) -> Option<&'a str> {
        let token = self.peek(0).filter(|it| it.is_any(texts))?;
        self.at += 1;
        Some(&token.text)
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The grammar has passed most of what a cursor reads, so this is more often something rare than a mistake.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let token = &self.text.tokens[self.at.min(self.text.tokens.len() - 1)];
        Diagnostic::at(
            token.span,
            format!("`{}` is not supported here: expected {what}", token.text),
        )
    }

    pub fn name(&mut self) -> Result<Name> {
        let token =
            self.peek(0).filter(|it| it.is_name()).ok_or_else(|| self.expected("a name"))?;
        self.at += 1;
        Ok(Name { text: token.text.clone(), span: token.span })
    }

    /// Of all that is left.
    pub fn span(&self) -> Span {
        Self { at: self.end, ..*self }.since(self.at)
    }

    /// From the token `start` to the last that was read, or else, across macros, the outer of those two.
    pub fn since(&self, start: usize) -> Span {
        let tokens = &self.text.tokens;
        let (mut first, mut last) =
            (tokens[start.min(tokens.len() - 1)].span, tokens[self.at.max(1) - 1].span);
        if first.expansion != last.expansion {
            [first, last] = [first, last].map(|it| outermost(self.text.sources, it));
        }
        if first.file == last.file { Span { end: last.end.max(first.end), ..first } } else { first }
    }

    /// Leaves nothing unread.
    pub fn all_of<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(&mut self)?;
        if self.at < self.end { Err(self.expected("the end")) } else { Ok(value) }
    }

    pub fn within<T>(
        &mut self,
        open: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
        close: &str,
    ) -> Result<T> {
        self.expect(open)?;
        let value = read(self)?;
        self.expect(close).map(|()| value)
    }

    /// One or more, with commas between them.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut all = vec![read(self)?];
        while self.eat(",") {
            all.push(read(self)?);
        }
        Ok(all)
    }

    /// What `read` finds after `text`, if that comes next.
    pub fn after<T>(
        &mut self,
        text: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(text).then(|| read(self)).transpose()
    }

    /// Passes the bracket that comes next, and all up to its partner.
    pub fn skip_brackets(&mut self) -> Result<()> {
        let mut depth = self.advance()?.bracket();
        while depth > 0 {
            depth += self.advance()?.bracket();
        }
        Ok(())
    }

    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        limits::NESTING.check(self.depth, self.since(self.at))
    }
}
