//! Tokens to a formula. Tools disagree on how some operators group, so those need parentheses.
//!
//! ```text
//! formula  = temporal arrow temporal | temporal ("&" temporal)* ("|" temporal ("&" temporal)*)*
//! temporal = unary [("U" | "R" | "W" | "M" | "S" | "T") unary]
//! unary    = prefix unary | "(" formula ")" | constant | atom
//! ```

use hence_logic::{Diagnostic, FileId, Formula, Infix, Span};
use indexmap::IndexMap;
use logos::{Lexer, Logos};

use super::lexer::Token;
use super::{Result, build};
use crate::limit::Limit;
use crate::spelling::one_line;

const NESTING: Limit = Limit { whole: "formula", most: 10_000, what: "levels of nesting" };
const TOKENS: Limit = Limit { whole: "formula", most: 4_000_000, what: "tokens" };

pub struct Parsed<'a> {
    /// Its atoms are places in `atoms`.
    pub formula: Formula<usize>,
    /// Each with its first mention.
    pub atoms: IndexMap<&'a str, Span>,
    pub span: Span,
}

pub fn formula(text: &str, file: FileId) -> Result<Parsed<'_>> {
    let (lexer, span) = (Token::lexer(text), Span::new(file, 0..0));
    let (atoms, depth, tokens) = Default::default();
    let mut parser = Parser { lexer, token: Token::End, span, atoms, depth, tokens };
    parser.advance()?;
    let start = parser.span.start;
    let formula = parser.formula()?;
    if parser.token != Token::End {
        return Err(parser.expected("an operator or the end of the formula"));
    }
    Ok(Parsed { formula, atoms: parser.atoms, span: Span { start, ..parser.span } })
}

struct Parser<'a> {
    lexer: Lexer<'a, Token>,
    token: Token,
    /// Of the token. The end has the place just after the last one.
    span: Span,
    atoms: IndexMap<&'a str, Span>,
    depth: usize,
    tokens: usize,
}

impl Parser<'_> {
    fn advance(&mut self) -> Result<()> {
        (self.token, self.span) = match self.lexer.next() {
            Some(it) => (it.unwrap_or(Token::Stray), Span::new(self.span.file, self.lexer.span())),
            None => (Token::End, Span { start: self.span.end, ..self.span }),
        };
        self.tokens += 1;
        TOKENS.check(self.tokens, self.span)
    }

    fn eat(&mut self, token: Token) -> Result<bool> {
        if self.token == token { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn formula(&mut self) -> Result<Formula<usize>> {
        let mut formula = self.temporal()?;
        if let Token::Arrow(op) = self.token {
            self.advance()?;
            formula = build::infix(op, formula, self.temporal()?);
        } else {
            formula = self.conjunction(formula)?;
            while self.eat(Token::Or)? {
                let first = self.temporal()?;
                formula = build::or(formula, self.conjunction(first)?);
            }
        }
        match self.token {
            Token::Arrow(_) | Token::And | Token::Or => Err(self.ambiguous()),
            _ => Ok(formula),
        }
    }

    fn conjunction(&mut self, mut formula: Formula<usize>) -> Result<Formula<usize>> {
        while self.eat(Token::And)? {
            formula = build::and(formula, self.temporal()?);
        }
        Ok(formula)
    }

    fn temporal(&mut self) -> Result<Formula<usize>> {
        let is_infix = |token| matches!(token, Token::Temporal(_) | Token::StrongRelease);
        let (left, token) = (self.unary()?, self.token);
        if !is_infix(token) {
            return Ok(left);
        }
        self.advance()?;
        let right = self.unary()?;
        match token {
            _ if is_infix(self.token) => Err(self.ambiguous()),
            Token::Temporal(op) => Ok(build::infix(op, left, right)),
            _ => {
                Ok(build::not(build::infix(Infix::WeakUntil, build::not(left), build::not(right))))
            }
        }
    }

    fn unary(&mut self) -> Result<Formula<usize>> {
        let (token, span) = (self.token, self.span);
        NESTING.check(self.depth, span)?;
        self.depth += 1;
        let formula = match token {
            Token::Prefix(op) => {
                self.advance()?;
                build::prefix(op, self.unary()?)
            }
            Token::Open => {
                self.advance()?;
                let inner = self.formula()?;
                match self.token {
                    Token::Close => self.advance()?,
                    Token::End => return Err(Diagnostic::at(span, "this `(` is never closed")),
                    _ => return Err(self.expected("an operator or `)`")),
                }
                inner
            }
            Token::Constant(value) => self.advance().map(|()| Formula::Constant(value))?,
            Token::Atom => {
                let entry = self.atoms.entry(self.lexer.slice());
                let place = entry.index();
                entry.or_insert(span);
                self.advance().map(|()| Formula::Atom(place))?
            }
            _ => return Err(self.expected("a formula")),
        };
        self.depth -= 1;
        Ok(formula)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token {
            Token::End => "the end of the file".into(),
            _ => format!("`{}`", one_line(self.lexer.slice())),
        };
        let error = Diagnostic::at(self.span, format!("expected {what}, found {found}"));
        match self.token {
            Token::Atom | Token::Open | Token::Prefix(_) => {
                error.with_help("an operator is one letter that stands alone: `G F p`, not `GF p`")
            }
            _ => error,
        }
    }

    fn ambiguous(&self) -> Diagnostic {
        let message = format!("this `{}` needs parentheses", self.lexer.slice());
        Diagnostic::at(self.span, message)
            .with_help("tools disagree on how it groups with the operator before it")
    }
}
