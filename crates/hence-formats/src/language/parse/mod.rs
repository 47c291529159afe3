//! Tokens to syntax, by recursive descent.

mod abstractions;
mod declarations;
mod fields;
mod parts;
mod proofs;
mod scripts;
mod statements;
mod terms;
mod types;

use hence_logic::{Diagnostic, FileId, Sources, Span};

use super::lexer::{self, Kind, Token};
use super::syntax::{Declaration, Member, Name, Term};
use super::{Result, limits};
use crate::spelling;
pub use abstractions::{item, step};
pub use fields::{Field, conjunct, field};
pub use proofs::ATTRIBUTES;
pub use scripts::{formula, script};
pub use terms::number;

pub fn file(sources: &Sources, file: FileId) -> Result<Vec<Declaration>> {
    Parser::new(sources, file)?.until_end(Parser::declaration)
}

pub fn members(sources: &Sources, file: FileId) -> Result<Vec<Member>> {
    Parser::new(sources, file)?.until_end(Parser::member)
}

/// A term from the command line. With `is_name`, temporal operators have their short spellings too,
/// but for the letters that are names of the model.
pub fn option(
    sources: &Sources,
    file: FileId,
    is_name: Option<&dyn Fn(&str) -> bool>,
) -> Result<Term> {
    Parser { is_name, ..Parser::new(sources, file)? }.last_term()
}

/// Its cursor serves the reader of OCRA too.
pub struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    /// Where the last token that was taken ends.
    end: u32,
    depth: usize,
    is_name: Option<&'a dyn Fn(&str) -> bool>,
}

impl<'a> Parser<'a> {
    fn new(sources: &'a Sources, file: FileId) -> Result<Self> {
        lexer::tokenize(&sources.file(file).text, file).map(Self::of)
    }

    pub fn of(tokens: Vec<Token<'a>>) -> Self {
        Self { tokens, position: 0, end: 0, depth: 0, is_name: None }
    }

    fn until_end<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.peek().kind != Kind::End {
            if !self.eat(";") {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn last_term(&mut self) -> Result<Term> {
        let term = self.term()?;
        self.eat(";");
        if self.peek().kind == Kind::End { Ok(term) } else { Err(self.expected("an operator")) }
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += 1;
        self.end = token.span.end;
        token
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            return Ok(());
        }
        let error = self.expected(&format!("`{text}`"));
        Err(if self.at("=") { error.with_help("`==` compares, and `:=` assigns") } else { error })
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end of the text".into(),
            _ => format!("`{}`", spelling::one_line(token.text)),
        };
        Diagnostic::at(token.span, format!("expected {what}, found {found}"))
    }

    /// As `expected`, where one of the `keywords` would do.
    pub fn expected_keyword(&self, what: &str, keywords: &str) -> Diagnostic {
        spelling::suggest(self.expected(what), self.peek().text, keywords.split(' '))
    }

    /// From `start` to the last token that was taken.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.end.max(start.end), ..start }
    }

    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        limits::NESTING.check(self.depth, self.peek().span)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = parse(self);
        self.depth = depth;
        result
    }

    pub fn is_word(&self, distance: usize) -> bool {
        matches!(self.ahead(distance).kind, Kind::Word | Kind::Quoted)
    }

    /// A name where even a reserved word can be nothing else.
    pub fn word(&mut self) -> Result<Name> {
        if !self.is_word(0) {
            return Err(self.expected("a name"));
        }
        let Token { kind, text, span } = self.advance();
        let text = match kind {
            Kind::Quoted => text[1..text.len() - 1].replace("``", "`"),
            _ => text.into(),
        };
        Ok(Name { text, span })
    }

    fn name(&mut self) -> Result<Name> {
        let word = self.peek().text;
        if lexer::is_reserved(word) {
            let help = format!("`{word}` is a keyword; between backticks it is a name");
            return Err(self.expected("a name").with_help(help));
        }
        self.word()
    }

    /// One or more items.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.at(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Items up to and including a `}`.
    fn until_brace<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat("}") {
            if self.peek().kind == Kind::End {
                return Err(self.expected("`}`"));
            } else if !self.eat(";") {
                items.push(self.nested(&item)?);
            }
        }
        Ok(items)
    }

    /// What follows `keyword`, if that comes next.
    pub fn after<T>(
        &mut self,
        keyword: &str,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(keyword).then(|| item(self)).transpose()
    }

    /// An item and then `close`.
    pub fn closed<T>(
        &mut self,
        close: &str,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let item = item(self)?;
        self.expect(close)?;
        Ok(item)
    }
}
