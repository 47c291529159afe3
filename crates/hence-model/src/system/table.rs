//! A table of states, as a term.

use hence_logic::fol::{Expr, Exprs, Sort, Value};
use indexmap::IndexMap;

/// A decision tree that has the result of the row whose values `terms` have; equal subtrees are one
/// expression. If no row fits, a condition is false, and any other term has one of the results. `None`
/// if there is no row, or a value cannot be written down.
pub fn table(exprs: &Exprs, terms: &[Expr], rows: &[(&[Value], Expr)]) -> Option<Expr> {
    let first = rows.first()?.1;
    let is_condition = exprs.sort(first) == Sort::Bool;
    if terms.is_empty() || !is_condition && rows.iter().all(|row| row.1 == first) {
        return Some(first);
    }
    let mut groups = IndexMap::<&Value, Vec<(&[Value], Expr)>>::new();
    rows.iter().for_each(|&(values, result)| {
        groups.entry(&values[0]).or_default().push((&values[1..], result))
    });
    let mut cases = IndexMap::<Expr, Vec<Expr>>::new();
    for (value, group) in groups {
        let test = exprs.equal(terms[0], exprs.literal(value, exprs.sort(terms[0]))?);
        cases.entry(table(exprs, &terms[1..], &group)?).or_default().push(test);
    }
    let mut cases = cases.into_iter().map(|(result, tests)| (exprs.or(tests), result));
    if is_condition {
        return Some(exprs.or(cases.map(|(test, result)| exprs.and([test, result]))));
    }
    let last = cases.next_back()?.1;
    Some(cases.rfold(last, |rest, (test, result)| exprs.ite(test, result, rest)))
}
