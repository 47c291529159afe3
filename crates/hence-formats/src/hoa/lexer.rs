//! Text to tokens.

use hence_logic::{Diagnostic, FileId, Span};
use logos::{Lexer, Logos};

use super::Result;

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[\s\x1a\u{feff}]+")]
// Version 1 has no dots in names, but Spot writes them in headers that may be ignored.
#[logos(subpattern name = r"[A-Za-z_][A-Za-z0-9_.-]*")]
pub enum Kind {
    #[regex("(?&name)")]
    Identifier,
    #[regex("(?&name):")]
    HeaderName,
    #[regex("@[A-Za-z0-9_-]+")]
    Alias,
    #[regex("[0-9]+")]
    Integer,
    #[regex(r#""([^"\\]|\\[\s\S])*""#)]
    String,
    #[regex(r"[!&|(){}\[\]]")]
    Punctuation,
    #[token("--BODY--")]
    Body,
    #[token("--END--")]
    End,
    #[token("--ABORT--")]
    Abort,
    #[token("/*")]
    CommentStart,
    /// No part of the format. The parser says what it expected there.
    Stray,
    EndOfFile,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// The tokens of `text`, closed by a [`Kind::EndOfFile`].
pub fn tokenize(text: &str, file: FileId) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut lexer = Kind::lexer(text);
    while let Some(kind) = lexer.next() {
        let span = Span::new(file, lexer.span());
        match kind {
            Ok(Kind::CommentStart) => skip_comment(&mut lexer, span)?,
            Err(()) if lexer.slice().starts_with('"') => {
                let quote = Span { end: span.start + 1, ..span };
                return Err(Diagnostic::at(quote, "this string is never closed"));
            }
            _ => tokens.push(Token { kind: kind.unwrap_or(Kind::Stray), span }),
        }
    }
    let end = tokens.last().map_or(0, |last| last.span.bytes().end);
    tokens.push(Token { kind: Kind::EndOfFile, span: Span::new(file, end..end) });
    Ok(tokens)
}

/// Comments nest.
fn skip_comment(lexer: &mut Lexer<Kind>, start: Span) -> Result<()> {
    let (rest, mut at, mut depth) = (lexer.remainder().as_bytes(), 0, 1);
    while depth > 0 {
        (at, depth) = match rest[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            [_, ..] => (at + 1, depth),
            [] => return Err(Diagnostic::at(start, "this comment is never closed")),
        };
    }
    lexer.bump(at);
    Ok(())
}
