//! Recursive functions, written so that the reader can see that they end.

use hence_logic::fol::{Definition, Expr, Exprs, Op, Sort, SymbolId};

use crate::write::notation::{Level, Notation};

/// A call is written out wherever it is used, so a body may grow without bound.
const LONGEST: usize = 1 << 20;
const MOST_MEASURES: usize = 32;

/// The parts of a body that shrink a parameter for a call. The tests before the call keep them from
/// failing, and the reader must see their own operators.
fn descents(exprs: &Exprs, id: SymbolId, definition: &Definition) -> Vec<Expr> {
    let mut found = Vec::new();
    let parts = exprs.subexpressions([definition.body]).into_iter();
    for call in parts.filter(|&part| *exprs.op(part) == Op::Apply(id)) {
        for (&argument, &parameter) in exprs.operands(call).iter().zip(&definition.parameters) {
            let inner = |&part: &Expr| match (exprs.op(part), exprs.operands(part)) {
                (Op::Field(..) | Op::Slice | Op::Quotient, &[whole, ..]) => Some(whole),
                (Op::Modulo, &[_, divisor]) => Some(divisor),
                _ => None,
            };
            let chain = Vec::from_iter(std::iter::successors(Some(argument), inner));
            if chain.last() == Some(&parameter) {
                found.extend(chain);
            }
        }
    }
    found
}

/// No part that makes a call, or that is one of the `descents`, is worked out before its tests.
pub fn body(
    exprs: &Exprs,
    notation: &mut Notation,
    id: SymbolId,
    definition: &Definition,
) -> Option<String> {
    let (body, descents) = (definition.body, descents(exprs, id, definition));
    let is_descent = |part| descents.contains(&part) && !exprs.operands(part).is_empty();
    let delicate = exprs.dependents([body], |it| *exprs.op(it) == Op::Apply(id) || is_descent(it));
    let (texts, callees) = (notation.texts.clone(), notation.callees.clone());
    notation.callees.retain(|part, _| !descents.contains(part));
    let calling = exprs.dependents([body], |it| *exprs.op(it) == Op::Apply(id));
    for part in exprs.subexpressions([body]).into_iter().filter(|it| delicate.contains(it)) {
        let text = match exprs.op(part) {
            op @ (Op::And | Op::Or) => {
                let mut operands = exprs.operands(part).to_vec();
                operands.sort_by_key(|it| (calling.contains(it), delicate.contains(it)));
                let each = Vec::from_iter(operands.iter().map(|&it| notation.text(it, Level::Not)));
                format!("({})", each.join(if *op == Op::And { " && " } else { " || " }))
            }
            _ => notation.text(part, Level::Atom),
        };
        if text.len() > LONGEST {
            return None;
        }
        notation.texts.insert(part, text);
    }
    let text = notation.text(body, Level::Binder);
    (notation.texts, notation.callees) = (texts, callees);
    Some(text)
}

/// What may shrink if no parameter does: the gap in a comparison, or the sum of the parameters.
pub fn measures(exprs: &Exprs, id: SymbolId, definition: &Definition) -> Vec<Expr> {
    let is_integer = |&part: &Expr| exprs.sort(part) == Sort::Int;
    let calling = exprs.dependents([definition.body], |it| *exprs.op(it) == Op::Apply(id));
    let integers = definition.parameters.iter().copied().filter(is_integer);
    let mut found = Vec::from_iter(integers.reduce(|a, b| exprs.add(a, b)));
    for atom in exprs.atoms([definition.body]).into_iter().filter(|it| !calling.contains(it)) {
        if let &[a, b] = exprs.operands(atom)
            && [a, b].iter().all(is_integer)
        {
            found.extend([exprs.subtract(a, b), exprs.subtract(b, a)]);
        }
    }
    found.truncate(MOST_MEASURES);
    found
}
