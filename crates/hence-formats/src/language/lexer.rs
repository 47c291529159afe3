//! Text to tokens.

use std::borrow::Cow;

use hence_logic::{FileId, Span};
use logos::Logos;

use super::{Result, limits};
use crate::tokens::{closed, skip_comment, stray};

/// The words that are no names. Any other keyword is one only where it starts its construct.
const RESERVED: &str = "always assert await backto bits else eventually exists false forall \
    historically if in let next once previously releases since strictly then true unless until";

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    #[regex(r"[\s\x00\x1a\u{feff}]+")]
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    Space,
    #[token("/*")]
    CommentStart,
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex("`([^`]|``)*`")]
    Quoted,
    #[regex(r"[0-9][A-Za-z0-9_]*(\.[0-9][A-Za-z0-9_]*)?")]
    Number,
    #[regex(r#""[^"\r\n]*""#)]
    String,
    #[regex(r"::|:=|->|<->|~>|\+\+|<<|>>|<=|>=|==|!=|&&|\|\||\.\.|<>")]
    #[regex(r"[-+*/%&|^~!<>=:;,.@'(){}\[\]]")]
    Punctuation,
    #[regex(r"[\s\S]", priority = 0)]
    Stray,
    End,
}

pub type Token<'a> = crate::tokens::Token<'a, Kind>;

/// The list is closed by a [`Kind::End`].
pub fn tokenize(text: &str, file: FileId) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut lexer = Kind::lexer(text);
    while let Some(kind) = lexer.next() {
        let span = Span::new(file, lexer.span());
        match kind.unwrap_or(Kind::Stray) {
            Kind::Space => {}
            Kind::CommentStart => skip_comment(&mut lexer, span, "*/")?,
            Kind::Stray => return Err(stray(text, file, lexer.span().start, &['`', '"'])),
            kind => tokens.push(Token { kind, text: lexer.slice(), span }),
        }
        limits::TOKENS.check(tokens.len(), span)?;
    }
    Ok(closed(tokens, Kind::End, file))
}

pub fn is_reserved(word: &str) -> bool {
    static WORDS: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| RESERVED.split(' ').collect());
    WORDS.contains(&word)
}

/// `name` as a file must spell it, which may be between backticks.
pub fn quote(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_reserved(name);
    if is_plain { name.into() } else { format!("`{}`", name.replace('`', "``")).into() }
}
