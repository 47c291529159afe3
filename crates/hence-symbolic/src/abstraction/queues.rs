//! Sequences as mere names with a length.
//!
//! A solver takes ten times as long for a model of its own sequences. Where a query knows queues through
//! functions of which nothing is known, as with the operations of an abstract type, and looks only at
//! the heads that they have had before the step, their contents do not matter. So each operator becomes such
//! a function too. That can only allow for more.

use hence_logic::fol::{Compound, Expr, Exprs, Op, Sort, SymbolId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Queues {
    twins: FxHashMap<(Op, Vec<Sort>), SymbolId>,
}

impl Queues {
    /// `context` and `terms` with no operator on sequences, or as they are if contents may matter.
    pub fn blurred(&mut self, exprs: &Exprs, context: Expr, terms: &[Expr]) -> (Expr, Vec<Expr>) {
        let parts = exprs.subexpressions(terms.iter().copied().chain([context]));
        if !are_contents_idle(exprs, &parts, terms) {
            return (context, terms.into());
        }
        let lengths =
            parts.iter().filter(|&&it| is_sequence(exprs, it)).map(|&it| length(exprs, it));
        let context = exprs.and(lengths.chain([context]));
        let images = exprs.images(terms.iter().copied().chain([context]), |part, operands| {
            (is_made(exprs, part) || matches!(exprs.op(part), Op::Length | Op::Nth)).then(|| {
                let sorts = Vec::from_iter(operands.iter().map(|&it| exprs.sort(it)));
                let twin = self.twins.entry((exprs.op(part).clone(), sorts.clone()));
                let twin = twin.or_insert_with(|| exprs.declare("queue", sorts, exprs.sort(part)));
                exprs.apply(Op::Apply(*twin), operands)
            })
        });
        (images[&context], terms.iter().map(|it| images[it]).collect())
    }
}

fn is_sequence(exprs: &Exprs, term: Expr) -> bool {
    matches!(exprs.as_compound(exprs.sort(term)), Some(Compound::Sequence(_)))
}

fn is_made(exprs: &Exprs, term: Expr) -> bool {
    matches!(exprs.op(term), Op::Unit | Op::Concatenate | Op::Slice)
}

fn are_contents_idle(exprs: &Exprs, parts: &[Expr], terms: &[Expr]) -> bool {
    let is_about_one = |part: Expr| exprs.operands(part).iter().any(|&it| is_sequence(exprs, it));
    let is_equation = |part: Expr| *exprs.op(part) == Op::Equal && is_about_one(part);
    let is_old = |queue: Expr| {
        !exprs.subexpressions([queue]).into_iter().any(|it| is_made(exprs, it))
            && !parts.iter().any(|&it| is_equation(it) && exprs.operands(it).contains(&queue))
    };
    let is_harmless = |&part: &Expr| match (exprs.op(part), exprs.operands(part)) {
        (Op::Nth, &[queue, index]) => index == exprs.int(0) && is_old(queue),
        (Op::Slice, &[queue, ..]) => is_old(queue),
        (Op::Apply(function), _) => exprs.symbol(*function).definition.get().is_none(),
        _ => exprs.bound_by(part).is_empty(),
    };
    parts.iter().any(|&it| matches!(exprs.op(it), Op::Apply(_)) && is_about_one(it))
        && parts.iter().all(is_harmless)
        && !exprs.subexpressions(terms.iter().copied()).into_iter().any(is_equation)
}

/// What is true of the length of `queue`, for the way in which it is made.
fn length(exprs: &Exprs, queue: Expr) -> Expr {
    let of = |&queue: &Expr| exprs.apply(Op::Length, &[queue]);
    let (own, zero) = (of(&queue), exprs.int(0));
    let fact = match (exprs.op(queue), exprs.operands(queue)) {
        (Op::Empty(_), _) => exprs.equal(own, zero),
        (Op::Unit, _) => exprs.equal(own, exprs.int(1)),
        (Op::Concatenate, parts) => {
            exprs.equal(own, parts.iter().map(of).fold(zero, |a, b| exprs.add(a, b)))
        }
        (Op::Slice, &[whole, start, count]) => {
            let ends = [(zero, start), (zero, count), (exprs.add(start, count), of(&whole))];
            let fits = exprs.and(ends.map(|(low, high)| exprs.at_most(low, high)));
            exprs.implies(fits, exprs.equal(own, count))
        }
        _ => Expr::TRUE,
    };
    exprs.and([exprs.at_most(zero, own), fact])
}
