//! A terse notation for the formulas of tests.
//!
//! Operators are capital letters or one of `! & | > =`, where `>` is "implies". Binary operators
//! all bind alike and to the right. An atom is a small letter and perhaps a number.

use std::iter::Peekable;
use std::str::Chars;

use hence_logic::{Formula, Infix, Prefix};

use crate::lasso::Atom;

pub fn parse(text: &str) -> Formula<Atom> {
    binary(&mut text.replace(' ', "").chars().peekable())
}

/// Also consumes the closing bracket that ends the formula.
fn binary(text: &mut Peekable<Chars<'_>>) -> Formula<Atom> {
    let left = unary(text);
    let op = match text.next() {
        None | Some(')') => return left,
        Some('&') => return Formula::And(vec![left, binary(text)]),
        Some('|') => return Formula::Or(vec![left, binary(text)]),
        Some('>') => Infix::Implies,
        Some('=') => Infix::Iff,
        Some('U') => Infix::Until,
        Some('W') => Infix::WeakUntil,
        Some('R') => Infix::Release,
        Some('S') => Infix::Since,
        Some(other) => panic!("unexpected {other}"),
    };
    Formula::infix(op, left, binary(text))
}

fn unary(text: &mut Peekable<Chars<'_>>) -> Formula<Atom> {
    let op = match text.next() {
        Some('(') => return binary(text),
        Some('!') => Prefix::Not,
        Some('X') => Prefix::Next,
        Some('G') => Prefix::Always,
        Some('F') => Prefix::Eventually,
        Some('Y') => Prefix::Previously,
        Some('H') => Prefix::Historically,
        Some('O') => Prefix::Once,
        Some(letter @ 'a'..='z') => {
            let digits: String =
                std::iter::from_fn(|| text.next_if(char::is_ascii_digit)).collect();
            return Formula::Atom(26 * digits.parse().unwrap_or(0) + letter as u32 - 'a' as u32);
        }
        other => panic!("unexpected {other:?}"),
    };
    Formula::prefix(op, unary(text))
}
