//! Terms for the variables that a projection would eliminate: Skolem functions, for the case in which a
//! given model lies.

use hence_logic::fol::{
    Constraint, Expr, Exprs, Linear, RBig, Relation, Sort, Substitution, Valuation,
};

use super::{definition, implicant};

/// For each of `unknowns` a term without any, so that `formula` stays true in `model`. `None` if a
/// real occurs where linear arithmetic does not reach it, or a value cannot be written down.
pub fn witnesses(
    exprs: &Exprs,
    formula: Expr,
    unknowns: &[Expr],
    model: &mut Valuation,
) -> Option<Vec<Expr>> {
    let mut literals = implicant(exprs, formula, model)?;
    let (mut terms, mut open) = (unknowns.to_vec(), unknowns.to_vec());
    while let Some(&last) = open.last() {
        let defined = open.iter().find_map(|&unknown| {
            literals.iter().find_map(|&it| Some((unknown, definition(exprs, it, unknown)?)))
        });
        let (unknown, term) = match (defined, exprs.sort(last)) {
            (Some(defined), _) => defined,
            (_, Sort::Real) => (last, between_bounds(exprs, &literals, last, model)?),
            (_, Sort::Compound(_)) => return None,
            (_, sort) => {
                let bound = between_bounds(exprs, &literals, last, model);
                (last, bound.or_else(|| exprs.literal(&model.value(last)?, sort))?)
            }
        };
        let mut chosen = Substitution::new(exprs, [(unknown, term)]);
        (literals, terms) = (chosen.all(&literals), chosen.all(&terms));
        open.retain(|&it| it != unknown);
    }
    Some(terms)
}

/// A bound on a number, with its value in the model.
struct Bound {
    root: Linear,
    value: RBig,
    is_strict: bool,
}

/// The nearest bound of `number` that it may equal, or else a point between the two nearest.
fn between_bounds(
    exprs: &Exprs,
    literals: &[Expr],
    number: Expr,
    model: &mut Valuation,
) -> Option<Expr> {
    let (sort, mut lower, mut upper) = (exprs.sort(number), Vec::new(), Vec::new());
    for &literal in literals.iter().filter(|&&it| exprs.subexpressions([it]).contains(&number)) {
        let Constraint { mut linear, relation } = Constraint::of(exprs, literal)?.normalised(exprs);
        let factor = linear.terms.remove(&number);
        if exprs.subexpressions(linear.terms.keys().copied()).contains(&number) {
            return None;
        }
        let Some(factor) = factor else { continue };
        let is_whole = linear.has_integer_leaves(exprs) && (&factor * &factor).is_one();
        if relation == Relation::Equal || sort == Sort::Int && !is_whole {
            return None;
        }
        let root = linear * &(RBig::NEG_ONE / &factor);
        let bound =
            Bound { value: root.value(model)?, root, is_strict: relation == Relation::Less };
        if factor < RBig::ZERO { lower.push(bound) } else { upper.push(bound) }
    }
    let low = lower.into_iter().max_by_key(|it| (it.value.clone(), it.is_strict));
    let high = upper.into_iter().min_by_key(|it| (it.value.clone(), !it.is_strict));
    let point = match (low, high) {
        (Some(bound), _) | (_, Some(bound)) if !bound.is_strict => bound.root,
        (Some(low), Some(high)) => (low.root + &high.root) * &(RBig::ONE / RBig::from(2)),
        (Some(low), None) => low.root + &Linear::constant(1),
        (None, Some(high)) => high.root - &Linear::constant(1),
        (None, None) => sort.is_numeric().then(Linear::default)?,
    };
    Some(point.to_expr(exprs, sort))
}
