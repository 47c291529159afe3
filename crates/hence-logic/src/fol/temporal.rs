//! Temporal formulas that come down to one expression.

use super::{Expr, Exprs, Tense};
use crate::{Formula, Infix, Prefix};

impl Formula<Expr> {
    /// The `p` of a formula that means `always p`.
    pub fn as_invariant(&self, exprs: &Exprs) -> Option<Expr> {
        match self {
            Self::Constant(value) => Some(exprs.bool(*value)),
            Self::Prefix(Prefix::Always, inner) => {
                inner.as_condition(exprs).or_else(|| inner.as_invariant(exprs))
            }
            Self::Prefix(Prefix::Not, inner) => match &**inner {
                Self::Prefix(Prefix::Eventually, bad) => Some(exprs.not(bad.as_condition(exprs)?)),
                _ => None,
            },
            Self::And(parts) => {
                let parts = parts.iter().map(|part| part.as_invariant(exprs));
                Some(exprs.and(parts.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }

    /// A formula without temporal operators, as one condition.
    pub fn as_condition(&self, exprs: &Exprs) -> Option<Expr> {
        let parts = self.operands().iter().map(|part| part.as_condition(exprs));
        self.connect(exprs, &parts.collect::<Option<Vec<_>>>()?)
    }

    /// Any formula, with [`Timed`](super::Timed) operators.
    pub fn as_term(&self, exprs: &Exprs) -> Expr {
        use {Infix::*, Prefix::*};
        let parts = Vec::from_iter(self.operands().iter().map(|part| part.as_term(exprs)));
        if let Some(condition) = self.connect(exprs, &parts) {
            return condition;
        }
        let tense = if self.is_past() { Tense::Past } else { Tense::Future };
        let (a, b) = (parts[0], parts[parts.len() - 1]);
        let until = |keep, goal| exprs.until(tense, false, keep, goal);
        match self {
            Self::Prefix(Next | Previously, _) => exprs.adjacent(tense, a),
            Self::Prefix(WeakPreviously, _) => exprs.not(exprs.adjacent(tense, exprs.not(a))),
            Self::Prefix(Eventually | Once, _) => until(Expr::TRUE, a),
            Self::Prefix(..) => exprs.always(tense, a),
            Self::Infix(Until | Since, _) => until(a, b),
            Self::Infix(Release | Trigger, _) => exprs.not(until(exprs.not(a), exprs.not(b))),
            // Not `b releases (a || b)`: in dense time, `b` may have no first moment.
            _ => exprs.or([until(a, b), exprs.always(tense, a)]),
        }
    }

    /// The outermost operator on `parts`, unless it is temporal.
    fn connect(&self, exprs: &Exprs, parts: &[Expr]) -> Option<Expr> {
        Some(match self {
            Self::Constant(value) => exprs.bool(*value),
            Self::Atom(atom) => *atom,
            Self::And(_) => exprs.and(parts.iter().copied()),
            Self::Or(_) => exprs.or(parts.iter().copied()),
            Self::Prefix(Prefix::Not, _) => exprs.not(parts[0]),
            Self::Infix(Infix::Implies, _) => exprs.implies(parts[0], parts[1]),
            Self::Infix(Infix::Iff, _) => exprs.equal(parts[0], parts[1]),
            Self::Prefix(..) | Self::Infix(..) => return None,
        })
    }
}
