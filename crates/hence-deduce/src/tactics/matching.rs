//! Finding where a general equation applies.

use hence_logic::fol::{Expr, Exprs, Op, Substitution};
use rustc_hash::{FxHashMap, FxHashSet};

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
    let mut parts = exprs.subexpressions(others);
    let bound = FxHashSet::from_iter(parts.iter().flat_map(|&it| exprs.bound_by(it)).copied());
    let open = exprs.dependents(parts.iter().copied(), |part| bound.contains(&part));
    parts.retain(|part| !open.contains(part));
    let at = |from: Expr| {
        let mut values = FxHashMap::default();
        matches(exprs, pattern, from, &variables, &mut values).then_some(())?;
        let terms =
            variables.iter().map(|it| values.get(it).copied()).collect::<Option<Vec<_>>>()?;
        let to = Substitution::zip(exprs, &variables, &terms).apply(image);
        (to != from).then_some(Instance { terms, from, to })
    };
    parts.into_iter().find_map(at).ok_or_else(|| "no term of the goal matches the equation".into())
}

fn matches(
    exprs: &Exprs,
    pattern: Expr,
    term: Expr,
    variables: &[Expr],
    values: &mut FxHashMap<Expr, Expr>,
) -> bool {
    let (wanted, given) = (exprs.node(pattern), exprs.node(term));
    if wanted.sort != given.sort {
        return false;
    } else if let Some(&known) = values.get(&pattern) {
        return known == term;
    }
    values.insert(pattern, term);
    variables.contains(&pattern)
        || (&wanted.op, wanted.operands.len()) == (&given.op, given.operands.len())
            && (wanted.operands.iter().zip(&given.operands))
                .all(|(&pattern, &term)| matches(exprs, pattern, term, variables, values))
}
