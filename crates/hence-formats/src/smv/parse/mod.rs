//! Tokens to modules, by recursive descent.

mod declarations;
mod expressions;
mod literals;
mod psl;
mod sequences;

use hence_logic::{Diagnostic, FileId, Sources, Span};

use super::lexer::{Kind, Token, tokenize};
use super::syntax::Name;
use super::{Result, limits};
use crate::spelling;

const SECTIONS: &str = "MODULE VAR IVAR FROZENVAR DEFINE MDEFINE CONSTANTS ISA ASSIGN INIT INVAR \
    TRANS FAIRNESS JUSTICE COMPASSION SPEC CTLSPEC LTLSPEC PSLSPEC INVARSPEC COMPUTE FUN";

/// Functions are not among these, since old models have variables such as `count` and `max`.
const KEYWORDS: &str = "TRUE FALSE case esac mod xor xnor in union IN process array of boolean \
    A E U BU S V T X F G Y Z H O AX AF AG EX EF EG ABF ABG EBF EBG";

pub struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    is_psl: bool,
    /// Is no operator here: `U` directly within `A [ .. ]`, and `*` between the types of a `FUN`.
    terminator: &'static str,
    /// Set with an error that spoils only one property.
    is_unsupported: bool,
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

pub fn is_section(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase()) && is_among(word, SECTIONS)
}

pub fn is_reserved(word: &str) -> bool {
    is_section(word) || word.len() <= "boolean".len() && is_among(word, KEYWORDS)
}

impl<'a> Parser<'a> {
    pub fn new(sources: &'a Sources, file: FileId) -> Result<Self> {
        let tokens = tokenize(&sources.file(file).text, file)?;
        let (is_psl, terminator, is_unsupported) = (false, "", false);
        Ok(Self { tokens, at: 0, depth: 0, is_psl, terminator, is_unsupported })
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn sees(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn sees_section(&self) -> bool {
        self.peek().kind == Kind::End || is_section(self.peek().text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_here = self.sees(text);
        self.at += usize::from(is_here);
        is_here
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end of the text".into(),
            Kind::Name if is_reserved(token.text) => format!("the keyword `{}`", token.text),
            _ => format!("`{}`", spelling::one_line(token.text)),
        };
        Diagnostic::at(token.span, format!("expected {what}, found {found}"))
    }

    fn name(&mut self) -> Result<Name<'a>> {
        let Token { kind, text, span } = self.peek();
        if kind != Kind::Name || is_reserved(text) {
            return Err(self.expected("a name"));
        }
        self.advance();
        Ok(Name { text, span })
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.at.saturating_sub(1)].span.end.max(start.end), ..start }
    }

    /// The tokens that were taken since number `first`, without comments.
    fn text_since(&self, first: usize) -> String {
        let (mut text, mut end) = (String::new(), 0);
        for token in &self.tokens[first..self.at] {
            text.push_str(if token.span.start == end { "" } else { " " });
            text.push_str(token.text);
            end = token.span.end;
        }
        spelling::one_line(&text)
    }

    /// What is separated by commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// The same between parentheses, which may be empty or missing.
    fn arguments<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat("(") && !self.eat(")") { self.list(")", item) } else { Ok(Vec::new()) }
    }

    /// The token after the bracket that closes the one at this distance.
    fn after_brackets(&self, distance: usize, [left, right]: [&str; 2]) -> &'a str {
        let mut open = 0;
        let length = self.tokens[self.at + distance..].iter().position(|token| {
            open += i32::from(token.text == left) - i32::from(token.text == right);
            open == 0
        });
        length.map_or("", |length| self.ahead(distance + length + 1).text)
    }

    fn up_to<T>(&mut self, terminator: &'static str, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.terminator, terminator);
        let result = parse(self);
        self.terminator = outer;
        result
    }

    /// Counts one more level of the tree, until the enclosing [`Self::nested`] ends.
    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        limits::NESTING.check(self.depth, self.peek().span)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        result
    }
}
