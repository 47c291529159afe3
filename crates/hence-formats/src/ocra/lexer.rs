//! Text to tokens, of the kinds that our own language has.

use hence_logic::{Diagnostic, FileId, Span};
use logos::Logos;

use super::Result;
use crate::language::lexer::{Kind, Token};
use crate::language::limits;
use crate::tokens::{closed, skip_comment};

#[derive(Logos)]
enum Lexeme {
    #[regex(r"[\s\x00\x1a\u{feff}]+")]
    #[regex(r"--[^\r\n]*", allow_greedy = true)]
    Space,
    #[token("/--")]
    CommentStart,
    #[regex("[A-Za-z_][A-Za-z0-9_$#]*")]
    #[regex("@[a-z]+")]
    Word,
    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number,
    #[regex(r":=|->|<->|<=|>=|!=|\.\.")]
    #[regex(r"[-+*/&|!<>=?:;,.(){}\[\]]")]
    Punctuation,
    #[regex(r"[\s\S]", priority = 0)]
    Stray,
}

/// The list is closed by a [`Kind::End`].
pub fn tokenize(text: &str, file: FileId) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut lexer) = (Vec::new(), Lexeme::lexer(text));
    while let Some(lexeme) = lexer.next() {
        let (span, text) = (Span::new(file, lexer.span()), lexer.slice());
        let kind = match lexeme {
            Ok(Lexeme::Space) => continue,
            Ok(Lexeme::CommentStart) => {
                skip_comment(&mut lexer, span, "--/")?;
                continue;
            }
            Ok(Lexeme::Word) => Kind::Word,
            Ok(Lexeme::Number) => Kind::Number,
            Ok(Lexeme::Punctuation) => Kind::Punctuation,
            Ok(Lexeme::Stray) | Err(()) => {
                return Err(Diagnostic::at(span, format!("unexpected {text:?}")));
            }
        };
        tokens.push(Token { kind, text, span });
        limits::TOKENS.check(tokens.len(), span)?;
    }
    Ok(closed(tokens, Kind::End, file))
}
