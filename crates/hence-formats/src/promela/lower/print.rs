//! The formats of `printf` and `printm`.
//!
//! A search prints nothing, so no format is an error: a conversion that is unknown, or has no
//! argument, is printed as it is written.

use hence_logic::{Node, Term};
use hence_model::{Notation, Piece, Print, Query, Spelling};

use super::Lowerer;
use crate::promela::Result;
use crate::promela::syntax::{Expression, Operation};

const WIDEST_FIELD: usize = 100;

impl Lowerer<'_> {
    pub(super) fn print(&mut self, format: &str, arguments: &[Expression]) -> Result<Print> {
        let format = unescaped(format);
        let mut values = Vec::new();
        for argument in arguments {
            let terms = self.values(std::slice::from_ref(argument))?;
            values.extend(terms.into_iter().map(|term| (term, self.as_mtype(argument, term))));
        }
        let mut values = values.into_iter();
        let (mut pieces, mut rest) = (Vec::new(), format.as_str());
        while let Some((text, conversion)) = rest.split_once('%') {
            pieces.push(Piece::Text(text.into()));
            let letters = conversion.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &conversion[..conversion.len() - letters.len()];
            if let Some(letter @ ('d' | 'i' | 'u' | 'o' | 'x' | 'c' | 'e')) = letters.chars().next()
                && let Some((term, as_mtype)) = values.next()
            {
                let spelling = match letter {
                    'u' => Spelling::Unsigned,
                    'o' => Spelling::Octal,
                    'x' => Spelling::Hexadecimal,
                    'c' => Spelling::Character,
                    'e' => as_mtype,
                    _ => Spelling::Signed,
                };
                let width = digits.parse().unwrap_or(0).min(WIDEST_FIELD);
                pieces.push(Piece::Value { term, spelling, width });
                rest = &letters[1..];
            } else {
                pieces.push(Piece::Text("%".into()));
                rest = conversion.strip_prefix('%').unwrap_or(conversion);
            }
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Print { after: 0, pieces })
    }

    /// By the mtype of the variable or constant, and for anything else by the unnamed one.
    fn as_mtype(&self, argument: &Expression, term: Term) -> Spelling {
        let own = match self.program.terms.node(term) {
            Node::Apply(Query::Read(id), _) => match self.program.variable(*id).domain.notation {
                Notation::Enumeration(index) => Some(index),
                _ => None,
            },
            _ => self.program.enumerations.iter().position(|mtype| {
                mtype.members.iter().any(|(_, name)| bare_name(argument) == Some(name))
            }),
        };
        own.or(self.mtypes.get(&None).copied()).map_or(Spelling::Signed, Spelling::Member)
    }
}

fn bare_name(expression: &Expression) -> Option<&str> {
    if let Operation::Reference(reference) = &*expression.kind { reference.bare() } else { None }
}

fn unescaped(written: &str) -> String {
    let mut text = String::new();
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('r') => text.push('\r'),
            // The string goes on in the next line.
            Some('\r') => _ = characters.next_if_eq(&'\n'),
            Some('\n') | None => {}
            Some(other) => text.push(other),
        }
    }
    text
}
