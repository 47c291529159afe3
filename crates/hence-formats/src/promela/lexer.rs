//! Text to tokens, for the preprocessor and the parser alike.

use hence_logic::{Diagnostic, FileId, Span};
use logos::Logos;

use super::token::{Gap, Kind, Token};
use super::{Result, limits};

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(subpattern splice = r"\\[ \t]*(\r\n|\n|\r)")]
enum Lexeme {
    #[regex(r"[[\s\x00\x1a\u{feff}]--[\r\n]]+")]
    #[regex(r"//([^\r\n]|(?&splice))*", allow_greedy = true)]
    Space,
    #[regex(r"[\r\n]")]
    Break,
    #[regex("(?&splice)")]
    Splice,
    #[token("/*")]
    CommentStart,
    #[regex("[A-Za-z_]((?&splice)*[A-Za-z0-9_])*")]
    Word,
    #[regex("[0-9]((?&splice)*[A-Za-z0-9_])*")]
    Number,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n]|(?&splice))*""#)]
    String,
    #[regex(r"'([^\\\r\n]|\\[^\r\n])'")]
    Character,
    #[regex(r"::|->|--|\+\+|<<|>>|<=|>=|==|!=|!!|\?\?|&&|\|\||\.\.\.?|##")]
    #[regex(r"[-+*/%&|^~!?<>=:;,.@#(){}\[\]\\]")]
    Punctuation,
    /// SPIN reads it as `->`.
    #[token("-->")]
    LongArrow,
    #[regex(r"[\s\S]", priority = 0)]
    Stray,
}

pub fn tokenize(text: &str, file: FileId) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut lexer = Lexeme::lexer(text);
    let mut gap = Gap::Break;
    while let Some(lexeme) = lexer.next() {
        let span = Span::new(file, lexer.span());
        let kind = match lexeme.unwrap_or(Lexeme::Stray) {
            Lexeme::Word => Kind::Word,
            Lexeme::Number => Kind::Number,
            Lexeme::String => Kind::String,
            Lexeme::Character => Kind::Character,
            Lexeme::Punctuation | Lexeme::LongArrow => Kind::Punctuation,
            Lexeme::Stray => Kind::Stray,
            blank => {
                gap = gap.max(match blank {
                    Lexeme::Break => Gap::Break,
                    Lexeme::Splice if gap == Gap::None => Gap::None,
                    Lexeme::Splice => Gap::HiddenBreak,
                    Lexeme::CommentStart => skip_comment(&mut lexer, span)?,
                    _ => Gap::Space,
                });
                continue;
            }
        };
        let text = if lexeme == Ok(Lexeme::LongArrow) { "->" } else { lexer.slice() };
        let mut token = Token::new(kind, text, gap, span);
        if matches!(kind, Kind::Word | Kind::Number) && token.text.contains('\\') {
            token.text = token.text.replace(|c: char| c == '\\' || c.is_whitespace(), "").into();
        }
        tokens.push(token);
        limits::TOKENS.check(tokens.len(), span)?;
        gap = Gap::None;
    }
    Ok(tokens)
}

fn skip_comment(lexer: &mut logos::Lexer<Lexeme>, start: Span) -> Result<Gap> {
    let Some((comment, _)) = lexer.remainder().split_once("*/") else {
        return Err(Diagnostic::at(start, "this comment is never closed"));
    };
    lexer.bump(comment.len() + "*/".len());
    Ok(if comment.contains('\n') { Gap::HiddenBreak } else { Gap::Space })
}

/// The value of a [`Kind::Character`] token.
pub fn character_value(text: &str) -> i64 {
    let mut characters = text.chars().skip(1);
    let character = match (characters.next(), characters.next()) {
        (Some('\\'), Some('n')) => '\n',
        (Some('\\'), Some('r')) => '\r',
        (Some('\\'), Some('t')) => '\t',
        (Some('\\'), Some('f')) => '\x0c',
        (Some('\\'), other) | (other, _) => other.unwrap_or_default(),
    };
    u32::from(character).into()
}
