//! Finding where a general equation applies.

use hence_logic::fol::{Expr, Exprs, Op, Substitution};

/// With `terms` for its variables, the equation says that `from` is `to`.
pub(super) struct Instance {
    pub terms: Vec<Expr>,
    pub from: Expr,
    pub to: Expr,
}

/// At the first term of the other facts, from the inside, that has no bound variable.
pub(super) fn instance(
    exprs: &Exprs,
    facts: &[Expr],
    equation: usize,
    is_reversed: bool,
) -> Result<Instance, String> {
    let (mut variables, mut part) = (Vec::new(), facts[equation]);
    let (pattern, image) = loop {
        match (exprs.op(part), exprs.operands(part)) {
            (Op::Forall | Op::Or, &[.., last]) => {
                variables.extend(exprs.bound_by(part));
                part = last;
            }
            (Op::Equal, &[a, b]) => break if is_reversed { (b, a) } else { (a, b) },
            _ => return Err("the formula does not end in an equation".into()),
        }
    };
    let others = facts.iter().copied().filter(|&fact| fact != facts[equation]);
    let parts = exprs.ground_parts(&Vec::from_iter(others));
    let at = |from: Expr| {
        let terms = exprs.matching(pattern, &variables, from)?;
        let to = Substitution::zip(exprs, &variables, &terms).apply(image);
        (to != from).then_some(Instance { terms, from, to })
    };
    parts.into_iter().find_map(at).ok_or_else(|| "no term of the goal matches the equation".into())
}
