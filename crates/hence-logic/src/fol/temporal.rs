//! Temporal formulas that come down to one expression.

use super::{Expr, Exprs};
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
        let parts: Vec<Expr> = parts.collect::<Option<_>>()?;
        Some(match self {
            Self::Constant(value) => exprs.bool(*value),
            Self::Atom(atom) => *atom,
            Self::And(_) => exprs.and(parts),
            Self::Or(_) => exprs.or(parts),
            Self::Prefix(Prefix::Not, _) => exprs.not(parts[0]),
            Self::Infix(Infix::Implies, _) => exprs.implies(parts[0], parts[1]),
            Self::Infix(Infix::Iff, _) => exprs.equal(parts[0], parts[1]),
            Self::Prefix(..) | Self::Infix(..) => return None,
        })
    }
}
