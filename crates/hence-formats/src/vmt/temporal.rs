//! Temporal operators, which a script applies like functions.

use hence_logic::fol::{Expr, Exprs, Op, Sort, SymbolId};
use hence_logic::smtlib::Scope;
use hence_logic::{Diagnostic, Formula, Infix, Prefix, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use crate::limit::Limit;

/// A formula is a tree, in which nothing is shared.
const PARTS: Limit = Limit { whole: "formula", most: 5_000, what: "operators" };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Prefix(Prefix),
    Infix(Infix),
}

impl Operator {
    pub fn parameters(self) -> Vec<Sort> {
        vec![Sort::Bool; if let Self::Prefix(_) = self { 1 } else { 2 }]
    }
}

pub const NAMES: [(&str, Operator); 11] = [
    ("ltl.X", Operator::Prefix(Prefix::Next)),
    ("ltl.G", Operator::Prefix(Prefix::Always)),
    ("ltl.F", Operator::Prefix(Prefix::Eventually)),
    ("ltl.Y", Operator::Prefix(Prefix::Previously)),
    ("ltl.Z", Operator::Prefix(Prefix::WeakPreviously)),
    ("ltl.H", Operator::Prefix(Prefix::Historically)),
    ("ltl.O", Operator::Prefix(Prefix::Once)),
    ("ltl.U", Operator::Infix(Infix::Until)),
    ("ltl.R", Operator::Infix(Infix::Release)),
    ("ltl.S", Operator::Infix(Infix::Since)),
    ("ltl.T", Operator::Infix(Infix::Trigger)),
];

pub struct Operators(FxHashMap<SymbolId, Operator>);

impl Operators {
    pub fn declare(scope: &mut Scope) -> Self {
        let declare = |(name, operator): (&str, Operator)| {
            (scope.presume(name, operator.parameters(), Sort::Bool), operator)
        };
        Self(NAMES.into_iter().map(declare).collect())
    }

    fn of(&self, op: &Op) -> Option<Operator> {
        if let Op::Apply(id) = op { self.0.get(id).copied() } else { None }
    }

    /// The parts of `roots` that have a temporal operator.
    pub fn temporal_parts(&self, exprs: &Exprs, roots: Vec<Expr>) -> FxHashSet<Expr> {
        exprs.dependents(roots, |part| self.of(exprs.op(part)).is_some())
    }

    /// Each largest part without a temporal operator is one atom.
    pub fn formula(&self, exprs: &Exprs, term: Expr, span: Span) -> Result<Formula<Expr>> {
        let temporal = self.temporal_parts(exprs, vec![term]);
        Conversion { operators: self, exprs, temporal, span, parts: 0 }.formula(term)
    }
}

struct Conversion<'a> {
    operators: &'a Operators,
    exprs: &'a Exprs,
    temporal: FxHashSet<Expr>,
    span: Span,
    parts: usize,
}

impl Conversion<'_> {
    fn formula(&mut self, term: Expr) -> Result<Formula<Expr>> {
        let exprs = self.exprs;
        if !self.temporal.contains(&term) {
            return Ok(exprs.as_bool(term).map_or(Formula::Atom(term), Formula::Constant));
        }
        self.parts += 1;
        PARTS.check(self.parts, self.span)?;
        let (op, operands) = (exprs.op(term), exprs.operands(term));
        Ok(match (self.operators.of(op), op, operands) {
            (Some(Operator::Prefix(op)), _, &[a]) => Formula::prefix(op, self.formula(a)?),
            (Some(Operator::Infix(op)), _, &[a, b]) => {
                Formula::infix(op, self.formula(a)?, self.formula(b)?)
            }
            (_, Op::Not, &[a]) => Formula::prefix(Prefix::Not, self.formula(a)?),
            (_, Op::And | Op::Or, _) => {
                let (mut parts, plain): (Vec<Expr>, Vec<Expr>) =
                    operands.iter().partition(|part| self.temporal.contains(part));
                if !plain.is_empty() {
                    parts.insert(0, exprs.apply(op.clone(), &plain));
                }
                let parts = parts.into_iter().map(|part| self.formula(part));
                let parts = parts.collect::<Result<_>>()?;
                if *op == Op::And { Formula::And(parts) } else { Formula::Or(parts) }
            }
            (_, Op::Equal, &[a, b]) if exprs.is_connective(term) => {
                Formula::infix(Infix::Iff, self.formula(a)?, self.formula(b)?)
            }
            (_, Op::Ite, &[condition, a, b]) => Formula::And(vec![
                Formula::infix(Infix::Implies, self.formula(condition)?, self.formula(a)?),
                Formula::Or(vec![self.formula(condition)?, self.formula(b)?]),
            ]),
            _ => {
                let message =
                    "a temporal operator inside a function or a quantifier is not supported";
                return Err(Diagnostic::at(self.span, message));
            }
        })
    }
}
