//! Bound variables: keeping them apart from all others, and opening their quantifiers.

use hence_logic::fol::{Expr, Exprs, Op, Substitution, deeper};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a quantifier says as part of a fact, with the negations around it counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Force {
    Universal,
    Existential,
}

/// The same expression with new variables for its quantifiers. A [`Substitution`] knows nothing of
/// scopes, and after this it need not.
pub(super) fn refreshed(exprs: &Exprs, expr: Expr) -> Expr {
    type Images = FxHashMap<Expr, Expr>;
    fn visit(exprs: &Exprs, expr: Expr, scope: &Images, known: &mut Images) -> Expr {
        if let Some(&image) = scope.get(&expr).or(known.get(&expr)) {
            return image;
        }
        let each = |scope: &Images, known: &mut Images| -> Vec<Expr> {
            let operands = exprs.operands(expr).iter();
            operands.map(|&operand| deeper(|| visit(exprs, operand, scope, known))).collect()
        };
        let operands = match exprs.bound_by(expr) {
            [] => each(scope, known),
            variables => {
                let mut inner = scope.clone();
                inner.extend(variables.iter().map(|&it| (it, exprs.copy(it))));
                each(&inner, &mut Images::default())
            }
        };
        *known.entry(expr).or_insert(exprs.rebuild(expr, &operands))
    }
    visit(exprs, expr, &Images::default(), &mut Images::default())
}

/// The variable that instantiating or skolemising `fact` would replace.
pub fn first_bound(exprs: &Exprs, fact: Expr, force: Force) -> Option<Expr> {
    let path = path_to(exprs, fact, force, &mut FxHashSet::default())?;
    let quantifier = path.iter().rfold(fact, |part, &at| exprs.operands(part)[at]);
    Some(exprs.bound_by(quantifier)[0])
}

/// `fact` with `term` for its [`first_bound`] variable, at that one place.
pub(super) fn opened(exprs: &Exprs, fact: Expr, force: Force, term: Expr) -> Option<Expr> {
    fn replace(exprs: &Exprs, part: Expr, path: &[usize], term: Expr) -> Expr {
        let mut operands = exprs.operands(part).to_vec();
        let Some((&at, further)) = path.split_last() else {
            let variable = operands.remove(0);
            let body = operands.last_mut().expect("a quantifier has a body");
            *body = Substitution::new(exprs, [(variable, term)]).apply(*body);
            return exprs.rebuild(part, &operands);
        };
        operands[at] = deeper(|| replace(exprs, operands[at], further, term));
        exprs.rebuild(part, &operands)
    }
    let path = path_to(exprs, fact, force, &mut FxHashSet::default())?;
    Some(replace(exprs, fact, &path, term))
}

/// The operands that lead to the first quantifier of this force, from the innermost.
fn path_to(
    exprs: &Exprs,
    part: Expr,
    force: Force,
    seen: &mut FxHashSet<(Expr, Force)>,
) -> Option<Vec<usize>> {
    let inside = match (exprs.op(part), force) {
        _ if !seen.insert((part, force)) => return None,
        (Op::Forall, Force::Universal) | (Op::Exists, Force::Existential) => {
            return Some(Vec::new());
        }
        (Op::And | Op::Or, _) => force,
        (Op::Not, Force::Universal) => Force::Existential,
        (Op::Not, Force::Existential) => Force::Universal,
        _ => return None,
    };
    exprs.operands(part).iter().enumerate().find_map(|(at, &operand)| {
        let mut path = deeper(|| path_to(exprs, operand, inside, seen))?;
        path.push(at);
        Some(path)
    })
}

/// The subexpressions of `roots`, and of the definitions of all functions that they lead to.
pub(super) fn with_definitions(exprs: &Exprs, roots: &[Expr]) -> Vec<Expr> {
    let mut roots = roots.to_vec();
    loop {
        let (parts, known) = (exprs.subexpressions(roots.iter().copied()), roots.len());
        for &part in &parts {
            if let Op::Apply(id) = *exprs.op(part)
                && let Some(definition) = exprs.symbol(id).definition.get()
                && !roots.contains(&definition.body)
            {
                roots.push(definition.body);
            }
        }
        if roots.len() == known {
            return parts;
        }
    }
}
