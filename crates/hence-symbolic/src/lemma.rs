//! Lemmas as people would write them.

use hence_logic::fol::{Constraint, Expr, Exprs};

/// The negation of a cube, in which no inequality is negated.
pub(crate) fn clause(exprs: &Exprs, cube: &[Expr]) -> Expr {
    exprs.or(cube.iter().map(|&literal| {
        match Constraint::of(exprs, literal).and_then(Constraint::negated) {
            Some(opposite) => opposite.to_expr(exprs),
            None => exprs.not(literal),
        }
    }))
}
