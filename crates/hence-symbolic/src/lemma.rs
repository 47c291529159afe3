//! The forms in which engines state and guess lemmas.

use hence_logic::fol::{Constraint, Expr, Exprs, Relation};

/// The negation of a cube, in which no inequality is negated.
pub(crate) fn clause(exprs: &Exprs, cube: &[Expr]) -> Expr {
    exprs.or(cube.iter().map(|&literal| {
        match Constraint::of(exprs, literal).and_then(Constraint::negated) {
            Some(opposite) => opposite.to_expr(exprs),
            None => exprs.not(literal),
        }
    }))
}

/// The two inequalities of an equation of numbers, or else the condition itself.
pub(crate) fn halves(exprs: &Exprs, condition: Expr) -> Vec<Expr> {
    match Constraint::of(exprs, condition) {
        Some(Constraint { linear, relation: Relation::Equal }) => [-linear.clone(), linear]
            .map(|half| Constraint::new(half, Relation::AtMost).to_expr(exprs))
            .into(),
        _ => vec![condition],
    }
}
