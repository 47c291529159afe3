//! Text to tokens.

use std::ops::Range;

use hence_logic::Span;
use logos::Logos;

use crate::timed::{Dialect, Result, error, limits};

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    #[regex(r"[[\s\x00\x1a\u{feff}]--[\r\n]]+")]
    #[regex(r"\\[ \t]*(\r\n?|\n)")]
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    Space,
    #[regex("[\r\n]")]
    LineBreak,
    #[token("/*")]
    CommentStart,
    #[regex("[A-Za-z_$][A-Za-z0-9_$#]*")]
    Name,
    #[regex("[0-9]+")]
    Integer,
    #[regex(r"[0-9]+\.[0-9]+")]
    #[regex(r"[0-9]+(\.[0-9]+)?[eE][+-]?[0-9]+")]
    #[regex(r#""[^"\r\n]*""#)]
    Real,
    #[regex(r"[-+*/%&|^:<>=!]=|<<=?|>>=?|=<|=>|<\?|>\?|\*\*|&&|\|\||\+\+|--")]
    #[regex("->|-u->|-->|<->|~>|<>")]
    Operator,
    #[regex(r"[\s\S]", priority = 0)]
    Single,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub span: Span,
    pub follows_space: bool,
    pub starts_line: bool,
}

/// `locate` gives the place in the file of some bytes of `text`.
pub fn tokenize(
    text: &str,
    dialect: Dialect,
    locate: impl Fn(Range<usize>) -> Span,
) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut lexer = Class::lexer(text);
    let (mut follows_space, mut starts_line) = (false, true);
    while let Some(class) = lexer.next() {
        let class = class.unwrap_or(Class::Single);
        match class {
            Class::Space => {}
            Class::LineBreak => starts_line = true,
            Class::CommentStart => match lexer.remainder().find("*/") {
                Some(length) => lexer.bump(length + 2),
                None => return error(locate(lexer.span()), "this comment is never closed"),
            },
            _ => {
                let mut copies = 1;
                if dialect == Dialect::TChecker {
                    // Its names may have dots, and `a--1` is a difference.
                    if class == Class::Name {
                        let is_part = |c: &u8| c.is_ascii_alphanumeric() || b"_.".contains(c);
                        lexer.bump(lexer.remainder().bytes().take_while(is_part).count());
                    }
                    copies += usize::from(matches!(lexer.slice(), "--" | "++"));
                }
                let text = &lexer.slice()[copies - 1..];
                let token =
                    Token { class, text, span: locate(lexer.span()), follows_space, starts_line };
                limits::TOKENS.check(tokens.len(), token.span)?;
                tokens.extend(std::iter::repeat_n(token, copies));
                (follows_space, starts_line) = (false, false);
                continue;
            }
        }
        follows_space = true;
    }
    Ok(tokens)
}

/// The tokens on one line, without their comments.
pub fn spell(tokens: &[Token]) -> String {
    let pieces = tokens.iter().flat_map(|it| [if it.follows_space { " " } else { "" }, it.text]);
    crate::one_line(&String::from_iter(pieces))
}
