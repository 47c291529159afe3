//! Which parts of expressions to write once, under a name.

use hence_logic::fol::{Expr, Exprs};
use rustc_hash::FxHashMap;

/// A part with no more operators and leaves than this is easier to read where it is used.
const MOST_REPEATED: usize = 12;
/// No text nests deeper, so that any reader can take it.
const MOST_NESTED: usize = 60;

/// The parts to name, each before its users, so that the text is linear in the size of the graph.
/// None lies inside a quantifier or inside a part that `is_named` already.
pub fn shared(
    exprs: &Exprs,
    roots: &[Expr],
    is_named: impl Fn(Expr) -> bool,
    may_name: impl Fn(Expr) -> bool,
) -> Vec<Expr> {
    let (mut uses, mut order) = (FxHashMap::<Expr, usize>::default(), Vec::new());
    let mut pending: Vec<(Expr, bool)> = roots.iter().rev().map(|&root| (root, false)).collect();
    while let Some((expr, is_done)) = pending.pop() {
        if is_done {
            order.push(expr);
        } else if !is_named(expr) && *uses.entry(expr).and_modify(|n| *n += 1).or_insert(1) == 1 {
            pending.push((expr, true));
            if exprs.bound_by(expr).is_empty() {
                pending.extend(exprs.operands(expr).iter().rev().map(|&part| (part, false)));
            }
        }
    }
    let mut measures = FxHashMap::<Expr, (usize, usize)>::default();
    order.retain(|&expr| {
        let (mut size, mut depth) =
            (if exprs.bound_by(expr).is_empty() { 1 } else { usize::MAX }, 0);
        for operand in exprs.operands(expr) {
            let below = measures.get(operand).copied().unwrap_or((1, 0));
            (size, depth) = (size.saturating_add(below.0), depth.max(below.1 + 1));
        }
        let is_worthy = uses[&expr] > 1 && size > MOST_REPEATED || depth >= MOST_NESTED;
        let gets_name = is_worthy && may_name(expr);
        if !gets_name {
            measures.insert(expr, (size, depth));
        }
        gets_name
    });
    order
}
