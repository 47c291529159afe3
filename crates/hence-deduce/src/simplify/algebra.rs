//! The rewritings that need no solver.

use dashu_base::Abs;
use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Sort, Substitution};

/// A sum or a comparison, with like terms collected.
pub(super) fn collected(exprs: &Exprs, expr: Expr) -> Option<Expr> {
    match exprs.op(expr) {
        Op::Add | Op::Multiply => Some(Linear::of(exprs, expr).to_expr(exprs, exprs.sort(expr))),
        _ => Constraint::of(exprs, expr).map(|constraint| constraint.to_expr(exprs)),
    }
}

/// Comparisons of which one may say the same as `a && b`.
pub(super) fn mergers(exprs: &Exprs, a: Expr, b: Expr) -> Vec<Expr> {
    let read = |part: Expr| Constraint::of(exprs, part).or(Constraint::of(exprs, exprs.not(part)));
    let (Some(a), Some(b)) = (read(a), read(b)) else { return Vec::new() };
    if !a.linear.terms.keys().eq(b.linear.terms.keys()) {
        return Vec::new();
    }
    let bounds = [a, b].into_iter().filter(|it| it.relation != Relation::Equal);
    let tight = bounds.map(|bound| bound.normalised(exprs).linear);
    let either = |linear: Linear| {
        [Relation::Equal, Relation::Less]
            .map(|it| Constraint::new(linear.clone(), it).to_expr(exprs))
    };
    tight.flat_map(either).collect()
}

/// The conjunction of `clauses`, with the case that most of them have taken out of those.
pub(super) fn factored(exprs: &Exprs, clauses: &[Expr]) -> Option<Vec<Expr>> {
    let denials = Vec::from_iter(clauses.iter().map(|&it| exprs.conjuncts(exprs.not(it))));
    let having = |denial: Expr| {
        Vec::from_iter((0..clauses.len()).filter(|&at| denials[at].contains(&denial)))
    };
    let common = denials.iter().flatten().rev().copied().max_by_key(|&it| having(it).len())?;
    let group = Some(having(common)).filter(|group| group.len() > 1)?;
    let rest = |&at: &usize| {
        exprs.or(denials[at].iter().filter(|&&it| it != common).map(|&it| exprs.not(it)))
    };
    // The order is kept, since an earlier case may guard against an error in a later one.
    let mut cases = [exprs.not(common), exprs.and(group.iter().map(rest))];
    if group.iter().any(|&at| denials[at][0] != common) {
        cases.reverse();
    }
    let mut clauses = clauses.to_vec();
    group.iter().for_each(|&at| clauses[at] = Expr::TRUE);
    clauses[group[0]] = exprs.or(cases);
    Some(clauses)
}

/// `exists variable :: body` without its quantifier, if an equation gives the value, or if the
/// method of Fourier and Motzkin is exact.
pub(super) fn eliminated(exprs: &Exprs, variable: Expr, body: Expr) -> Option<Expr> {
    let conjuncts = exprs.conjuncts(body);
    let dependent = exprs.dependents(conjuncts.iter().copied(), |part| part == variable);
    let (about, mut others): (Vec<Expr>, Vec<Expr>) =
        conjuncts.into_iter().partition(|part| dependent.contains(part));
    // Each as `variable + rest` or `-variable + rest` against 0.
    let solved = |part: Expr| {
        let Constraint { linear, relation } = Constraint::of(exprs, part)?.normalised(exprs);
        let factor = linear.coefficient(variable);
        let is_exact = exprs.sort(variable) == Sort::Real
            || factor.clone().abs().is_one() && linear.has_integer_leaves(exprs);
        let is_alone = linear.terms.keys().all(|it| *it == variable || !dependent.contains(it));
        (!factor.is_zero() && is_exact && is_alone)
            .then(|| Constraint::new(linear * &(RBig::ONE / factor.abs()), relation))
    };
    let value = |&part: &Expr| match (exprs.op(part), exprs.operands(part)) {
        _ if part == variable => Some(Expr::TRUE),
        (Op::Not, &[inner]) if inner == variable => Some(Expr::FALSE),
        (Op::Equal, &[a, b]) if a == variable && !dependent.contains(&b) => Some(b),
        (Op::Equal, &[a, b]) if b == variable && !dependent.contains(&a) => Some(a),
        _ => {
            let linear = solved(part).filter(|it| it.relation == Relation::Equal)?.linear;
            let difference = linear.clone() * &linear.coefficient(variable);
            Some((Linear::leaf(variable) - &difference).to_expr(exprs, exprs.sort(variable)))
        }
    };
    if let Some(value) = about.iter().filter_map(value).find(|&value| !exprs.has_quantifier(value))
    {
        return Some(Substitution::new(exprs, [(variable, value)]).apply(body));
    }
    let bound = |&part: &Expr| solved(part).filter(|it| it.relation != Relation::Equal);
    let bounds: Vec<Constraint> = about.iter().map(bound).collect::<Option<_>>()?;
    let (above, below): (Vec<_>, Vec<_>) =
        bounds.iter().partition(|it| it.linear.coefficient(variable).is_one());
    for (high, low) in above.iter().flat_map(|high| below.iter().map(move |low| (high, low))) {
        let (gap, relation) = (high.linear.clone() + &low.linear, high.relation.max(low.relation));
        others.push(Constraint::new(gap, relation).to_expr(exprs));
    }
    Some(exprs.and(others))
}
