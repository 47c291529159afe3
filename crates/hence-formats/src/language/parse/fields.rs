//! Single pieces of a proof, as the workbench has them typed in.

use hence_logic::{Diagnostic, FileId};
use hence_model::system::proof::Method;

use super::Parser;
use crate::language::Result;
use crate::language::lexer::{Kind, tokenize};
use crate::language::syntax::{Binary, TermKind};

#[derive(Clone, Copy)]
pub enum Field {
    Term,
    Step,
    Rank,
    Count,
    Binders,
    Method,
    Property,
    Item(Method),
    Member,
}

/// `text` from its first token to its last, if it is such a piece and no more. An error has no span.
pub fn field(kind: Field, text: &str) -> Result<String> {
    let read = || {
        let mut parser = Parser::of(tokenize(text, FileId::new(0))?);
        let start = parser.peek().span;
        match kind {
            Field::Term => drop(parser.term()?),
            Field::Step => drop(parser.target()?),
            Field::Rank => drop(parser.rank()?),
            Field::Count => _ = parser.count()?,
            Field::Binders => drop(parser.separated(",", Parser::binder)?),
            Field::Method => drop(parser.method()?),
            Field::Property => drop(parser.property_name()?),
            Field::Item(method) => drop(parser.proof_item(method)?),
            Field::Member => drop(parser.member()?),
        }
        let bytes = parser.since(start).bytes();
        let (piece, around) = (&text[bytes.clone()], [&text[..bytes.start], &text[bytes.end..]]);
        while parser.eat(";") {}
        let is_over = parser.peek().kind == Kind::End;
        let piece = piece
            .strip_suffix("\n;")
            .filter(|it| !it.contains("//"))
            .map_or(piece.into(), |it| it.trim_end().to_owned() + ";");
        if is_over && around.iter().any(|it| it.contains('/')) {
            return Err(Diagnostic::unlocated(
                "a comment at the start or the end can be added only in the source",
            ));
        }
        if is_over { Ok(piece) } else { Err(parser.expected("no more")) }
    };
    read().map_err(|error| Diagnostic { span: None, ..error })
}

/// A term, with parentheses unless it can stand beside `&&` as it is.
pub fn conjunct(term: &str) -> String {
    use TermKind::{And, At, Bool, Call, Field, Index, Name};
    let tokens = tokenize(term, FileId::new(0)).unwrap_or_default();
    // The body of one of these reaches as far as it can.
    let (mut depth, mut is_open) = (0, tokens.is_empty());
    for token in &tokens {
        depth += i32::from(["(", "[", "{"].contains(&token.text));
        depth -= i32::from([")", "]", "}"].contains(&token.text));
        is_open |= depth == 0 && ["::", "if", "let"].contains(&token.text);
    }
    let is_tight = !is_open
        && Parser::of(tokens).term().is_ok_and(|it| match *it.kind {
            TermKind::Binary(operator, ..) => ![Binary::Implies, Binary::Iff].contains(&operator),
            ref kind => matches!(
                kind,
                And(_)
                    | At(..)
                    | Bool(_)
                    | Call(..)
                    | Field(..)
                    | Index(..)
                    | Name(_)
                    | TermKind::Not(_)
            ),
        });
    if is_tight { term.into() } else { format!("({term})") }
}
