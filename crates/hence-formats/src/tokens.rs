//! What the lexers of the Hence language, OCRA and SMV have in common.

use hence_logic::{Diagnostic, FileId, Span};
use logos::{Lexer, Logos};

#[derive(Clone, Copy)]
pub struct Token<'a, K> {
    pub kind: K,
    pub text: &'a str,
    pub span: Span,
}

/// Adds a token of the kind `end`. It has the place of the last, so that an error there shows some text.
pub fn closed<K>(mut tokens: Vec<Token<K>>, end: K, file: FileId) -> Vec<Token<K>> {
    let span = tokens.last().map_or(Span::new(file, 0..0), |last| last.span);
    tokens.push(Token { kind: end, text: "", span });
    tokens
}

/// Goes past `closer`. Comments do not nest.
pub fn skip_comment<'a, K: Logos<'a, Source = str>>(
    lexer: &mut Lexer<'a, K>,
    opener: Span,
    closer: &str,
) -> Result<(), Diagnostic> {
    let error = || Diagnostic::at(opener, "this comment is never closed");
    let length = lexer.remainder().find(closer).ok_or_else(error)?;
    lexer.bump(length + closer.len());
    Ok(())
}

/// The error for a character that starts no token. A mark among the `quotes` does so only with its partner.
pub fn stray(source: &str, file: FileId, start: usize, quotes: &[char]) -> Diagnostic {
    let first = source[start..].chars().next().unwrap_or(' ');
    let span = Span::new(file, start..start + first.len_utf8());
    match quotes.contains(&first) {
        true => Diagnostic::at(span, "this quotation is never closed"),
        false => Diagnostic::at(span, format!("unexpected character {first:?}")),
    }
}
