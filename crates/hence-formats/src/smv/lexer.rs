//! Text to tokens.

use hence_logic::{Diagnostic, FileId, Span};
use logos::Logos;

use super::{Result, limits};
use crate::tokens::{closed, skip_comment, stray};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    #[regex(r"[\s\x00\x1a\u{feff}]+")]
    #[regex(r"--[^\r\n]*", allow_greedy = true)]
    Space,
    #[token("/--")]
    CommentStart,
    /// The quotation marks of a quoted name are part of it.
    #[regex("[A-Za-z_][A-Za-z0-9_$#-]*")]
    #[regex(r#""[^"\r\n]*""#)]
    Name,
    #[regex("[0-9]+")]
    Integer,
    #[regex(r"[0-9]+\.[0-9]+")]
    #[regex(r"[0-9]+(\.[0-9]+)?[eE][+-]?[0-9]+")]
    #[regex("[fF]'[0-9]+/[0-9]+")]
    Real,
    #[regex("0[us]?[bBoOdDhH][0-9]*_[0-9a-zA-Z_]*")]
    Word,
    #[regex(r"::|:=|->|<->|<<|>>|<=|>=|==|!=|&&|\|\||\.\.|\|->|\|=>")]
    #[regex(r"[-+*/&|^!<>=?:;,.(){}\[\]]")]
    Punctuation,
    #[regex(r"[\s\S]", priority = 0)]
    Stray,
    End,
}

pub type Token<'a> = crate::tokens::Token<'a, Kind>;

/// The list is closed by a [`Kind::End`].
pub fn tokenize(source: &str, file: FileId) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut lexer = Kind::lexer(source);
    let token = |kind, start: usize, end: usize| Token {
        kind,
        text: &source[start..end],
        span: Span::new(file, start..end),
    };
    while let Some(kind) = lexer.next() {
        let (start, end) = (lexer.span().start, lexer.span().end);
        let span = Span::new(file, start..end);
        match kind.unwrap_or(Kind::Stray) {
            Kind::Space => {}
            Kind::CommentStart => skip_comment(&mut lexer, span, "--/")?,
            Kind::Stray if lexer.slice() == "#" && starts_line(source, start) => {
                lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len()));
            }
            Kind::Stray if lexer.slice() == "@" => {
                return Err(Diagnostic::at(span, "the timed models of nuXmv are not supported"));
            }
            Kind::Stray => return Err(stray(source, file, start, &['"'])),
            // A name may end in `-`, but `a->b` is meant as an implication.
            Kind::Name if lexer.slice().ends_with('-') && lexer.remainder().starts_with('>') => {
                lexer.bump(1);
                tokens.push(token(Kind::Name, start, end - 1));
                tokens.push(token(Kind::Punctuation, end - 1, end + 1));
            }
            kind @ (Kind::Integer | Kind::Real | Kind::Word) => {
                limits::DIGITS.check(end - start, span)?;
                tokens.push(token(kind, start, end));
            }
            kind => tokens.push(token(kind, start, end)),
        }
        limits::TOKENS.check(tokens.len(), span)?;
    }
    Ok(closed(tokens, Kind::End, file))
}

fn starts_line(source: &str, at: usize) -> bool {
    at == 0 || source[..at].ends_with('\n')
}

/// A line that starts with `#` is a comment, as it is to NuSMV. Says so if one is a directive.
pub fn directive(source: &str, file: FileId) -> Option<Diagnostic> {
    let is_directive = |at: usize| {
        let word = source[at + 1..].trim_start_matches(' ');
        starts_line(source, at) && ["define", "if", "include"].iter().any(|it| word.starts_with(it))
    };
    let (at, _) = source.match_indices('#').find(|it| is_directive(it.0))?;
    let message = "a line that starts with `#` is a comment, since there is no preprocessor";
    let warning = Diagnostic::at(Span::new(file, at..at + 1), message);
    Some(warning.with_help("run the file through `cpp` first"))
}
