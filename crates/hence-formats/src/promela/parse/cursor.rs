//! Moving through tokens, and saying what was expected.

use hence_logic::{Diagnostic, Span};

use super::Parser;
use super::declarations::TYPE_WORDS;
use crate::promela::syntax::{Name, Phrase};
use crate::promela::token::{self, Kind, Token};
use crate::promela::{Result, limits};
use crate::spelling;

/// More tokens than this never fit on the line that shows a phrase.
const MOST_SPELT: usize = 200;

pub struct Cursor {
    /// Closed by a [`Kind::End`], which is never passed.
    tokens: Vec<Token>,
    position: usize,
}

impl Cursor {
    pub fn new(tokens: Vec<Token>) -> Self {
        Self { tokens, position: 0 }
    }

    pub fn since(&self, start: usize) -> &[Token] {
        &self.tokens[start..self.position]
    }
}

fn is_embedded_c(word: &str) -> bool {
    matches!(word, "c_code" | "c_decl" | "c_expr" | "c_state" | "c_track")
}

#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    is_embedded_c(word) || matches!(word,
        "D_proctype" | "active" | "assert" | "atomic" | "bit" | "bool" | "break" | "byte" | "chan"
        | "d_step" | "do" | "else" | "empty" | "enabled" | "eval" | "false" | "fi" | "for" | "full"
        | "get_priority" | "goto" | "hidden" | "if" | "init" | "inline" | "int" | "len" | "local"
        | "ltl" | "mtype" | "nempty" | "never" | "nfull" | "notrace" | "np_" | "od" | "of"
        | "pc_value" | "pid" | "printf" | "printm" | "priority" | "proctype" | "provided" | "return"
        | "run" | "select" | "set_priority" | "short" | "show" | "skip" | "timeout" | "trace"
        | "true" | "typedef" | "unless" | "unsigned" | "xr" | "xs")
}

impl Parser<'_> {
    pub(super) fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, distance: usize) -> &Token {
        let Cursor { tokens, position } = &self.cursor;
        &tokens[(position + distance).min(tokens.len() - 1)]
    }

    pub(super) fn previous(&self) -> &Token {
        &self.cursor.tokens[self.cursor.position.saturating_sub(1)]
    }

    pub(super) fn position(&self) -> usize {
        self.cursor.position
    }

    pub(super) fn advance(&mut self) {
        self.cursor.position += usize::from(self.peek().kind != Kind::End);
    }

    pub(super) fn at(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    /// Like `at`, for a token that would start a new statement on a new line.
    pub(super) fn continues_with(&self, text: &str) -> bool {
        self.at(text) && !self.at_separating_line()
    }

    pub(super) fn at_separating_line(&self) -> bool {
        self.lines_separate && self.peek().starts_line()
    }

    pub(super) fn at_name(&self) -> bool {
        self.peek().kind == Kind::Word && !is_keyword(&self.peek().text)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes the next token, whatever it is, as a name.
    pub(super) fn word(&mut self) -> Name {
        let name = Name { text: self.peek().text.clone(), span: self.peek().span };
        self.advance();
        name
    }

    pub(super) fn name(&mut self, what: &str) -> Result<Name> {
        if self.at_name() {
            return Ok(self.word());
        }
        let error = self.expected(what);
        Err(match self.peek() {
            Token { kind: Kind::Word, text, .. } if error.help.is_none() => {
                error.with_help(format!("`{text}` is a keyword"))
            }
            _ => error,
        })
    }

    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let found = self.peek();
        let error = |message| Diagnostic::at(found.span, message);
        match (found.kind, &*found.text) {
            (_, word) if is_embedded_c(word) => {
                error(format!("embedded C (`{word}`) is not supported"))
                    .with_help("write this part of the model in Promela")
            }
            (Kind::Stray, "\"") => error("this string is not closed on its line".into()),
            (Kind::Stray, text) if !text.is_ascii() || text.contains(char::is_control) => {
                let code = text.chars().next().map_or(0, u32::from);
                error(format!("the character U+{code:04X} is not part of Promela"))
            }
            _ => error(format!("expected {what}, found {}", found.describe())),
        }
    }

    /// Suggests one of `words`, a type or an inline in place of `written`.
    pub(super) fn suggest_word(
        &self,
        error: Diagnostic,
        written: &str,
        words: &[&str],
    ) -> Diagnostic {
        if error.help.is_some() {
            return error;
        }
        let declared = self.typedefs.iter().chain(self.inlines.keys()).map(|name| &**name);
        spelling::suggest(error, written, words.iter().copied().chain(TYPE_WORDS).chain(declared))
    }

    /// Parses one level further down.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        limits::NESTING.check(self.depth, self.peek().span)?;
        let value = parse(self)?;
        self.depth -= 1;
        Ok(value)
    }

    /// Parses between brackets. Only between braces can a line break stand for `;`.
    pub(super) fn enclosed<T>(
        &mut self,
        open: &str,
        close: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.lines_separate, open == "{");
        self.expect(open)?;
        let value = parse(self)?;
        self.expect(close)?;
        self.lines_separate = outer;
        Ok(value)
    }

    /// One or more, with commas between them.
    pub(super) fn list<T>(
        &mut self,
        mut parse: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.eat(",") {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    /// None or more, in parentheses.
    pub(super) fn arguments<T>(
        &mut self,
        parse: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.enclosed(
            "(",
            ")",
            |parser| if parser.at(")") { Ok(Vec::new()) } else { parser.list(parse) },
        )
    }

    /// Passes over a pair of braces, and returns them with all that is between.
    pub(super) fn braced_tokens(&mut self) -> Result<Vec<Token>> {
        let (start, span) = (self.position(), self.peek().span);
        self.expect("{")?;
        let mut open = 1;
        while open > 0 {
            if self.peek().kind == Kind::End {
                return Err(Diagnostic::at(span, "this `{` is never closed"));
            }
            open += i32::from(self.at("{")) - i32::from(self.at("}"));
            self.advance();
        }
        Ok(self.cursor.since(start).to_vec())
    }

    /// Parses from other tokens, and then returns to where it was.
    pub(super) fn within<T>(
        &mut self,
        tokens: Vec<Token>,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.cursor, Cursor::new(tokens));
        let value = parse(self)?;
        self.cursor = outer;
        Ok(value)
    }

    /// The span of what was read since the position `start`.
    pub(super) fn span_since(&self, start: usize) -> Span {
        token::cover(self.sources, self.cursor.tokens[start].place, self.previous().place)
    }

    /// `value`, with the words that were read since the position `start`.
    pub(super) fn phrase_since<T>(&self, start: usize, value: T) -> Phrase<T> {
        let mut span = self.span_since(start);
        // The whole of a macro's replacement is known to the user by the call.
        let neighbours =
            [start.checked_sub(1).map(|at| &self.cursor.tokens[at]), Some(self.peek())];
        while let Some(expansion) = span.expansion
            && !neighbours
                .iter()
                .flatten()
                .any(|other| token::lies_in(self.sources, other.place, expansion))
        {
            span = self.sources.expansion(expansion).call;
        }
        let tokens = self.cursor.since(start);
        let text = match span.expansion {
            None => spelling::one_line(self.sources.text(span)),
            Some(_) => spelling::one_line(&token::spell(&tokens[..tokens.len().min(MOST_SPELT)])),
        };
        Phrase { value, text, span }
    }

    pub(super) fn phrase<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Phrase<T>> {
        let start = self.position();
        let value = parse(self)?;
        Ok(self.phrase_since(start, value))
    }
}
