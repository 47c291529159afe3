//! The operators that only formulas have.

use hence_logic::{Infix, Prefix};

use super::expressions::{Operator, Precedence, Upcoming};
use super::{Mode, Parser};
use crate::promela::Result;
use crate::promela::syntax::{Expression, Phrase};
use crate::promela::token::{Kind, Token};

impl Parser<'_> {
    /// The formula that all of `tokens` spell.
    pub(super) fn formula_in(&mut self, tokens: Vec<Token>) -> Result<Phrase<Expression>> {
        self.mode = Mode::Formula;
        self.within(tokens, |parser| {
            let formula = parser.phrase(Self::expression)?;
            while parser.eat(";") {}
            match parser.peek().kind {
                Kind::End => Ok(formula),
                _ => Err(parser.expected("an operator")),
            }
        })
    }

    /// Whether the next word is a name of the model, which it may be unless SPIN reserves it.
    fn at_declared_name(&self) -> bool {
        let word = &self.peek().text;
        self.global_names.contains(word) || self.proctypes.contains_key(word)
    }

    pub(super) fn eat_temporal_prefix(&mut self) -> Option<Prefix> {
        if self.mode != Mode::Formula {
            return None;
        }
        let (operator, tokens) = match (&*self.peek().text, &*self.ahead(1).text) {
            ("[", "]") => (Prefix::Always, 2),
            ("<", ">") => (Prefix::Eventually, 2),
            ("always", _) => (Prefix::Always, 1),
            ("eventually", _) => (Prefix::Eventually, 1),
            _ if self.at_declared_name() => return None,
            ("G", _) => (Prefix::Always, 1),
            ("F", _) => (Prefix::Eventually, 1),
            ("X" | "next", _) => (Prefix::Next, 1),
            ("Y" | "previously", _) => (Prefix::Previously, 1),
            ("Z", _) => (Prefix::WeakPreviously, 1),
            ("H" | "historically", _) => (Prefix::Historically, 1),
            ("O" | "once", _) => (Prefix::Once, 1),
            _ => return None,
        };
        (0..tokens).for_each(|_| self.advance());
        Some(operator)
    }

    pub(super) fn formula_operator(&self) -> Option<Upcoming> {
        if self.mode != Mode::Formula {
            return None;
        }
        let implication = |operator| (Operator::Infix(operator), Precedence::Implication);
        let temporal = |operator| (Operator::Infix(operator), Precedence::Until);
        let ((operator, precedence), tokens) = match (&*self.peek().text, &*self.ahead(1).text) {
            ("/", "\\") => ((Operator::And, Precedence::And), 2),
            ("\\", "/") => ((Operator::Or, Precedence::Or), 2),
            ("<", "->") => (implication(Infix::Iff), 2),
            ("equivalent", _) => (implication(Infix::Iff), 1),
            ("->" | "implies", _) => (implication(Infix::Implies), 1),
            ("U" | "until" | "stronguntil", _) => (temporal(Infix::Until), 1),
            ("W" | "weakuntil", _) => (temporal(Infix::WeakUntil), 1),
            ("V" | "release", _) => (temporal(Infix::Release), 1),
            _ if self.at_declared_name() => return None,
            ("R", _) => (temporal(Infix::Release), 1),
            ("S" | "since", _) => (temporal(Infix::Since), 1),
            ("backto", _) => (temporal(Infix::BackTo), 1),
            ("T", _) => (temporal(Infix::Trigger), 1),
            _ => return None,
        };
        Some(Upcoming { operator, precedence, tokens })
    }
}
