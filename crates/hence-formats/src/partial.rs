//! Operators whose result SMT-LIB leaves open for some operands, as for a division by zero.
//!
//! A system is safe if it is for *every* such result. Horn clauses are satisfiable if *some* result
//! makes them so. The two agree where no such result matters.

use hence_logic::fol::{Compound, CompoundId, Expr, Exprs, Op, Sort, Substitution};
use indexmap::IndexSet;

/// Each partial operator takes a pass over its command. Past this much work, all count as open.
const MOST_WORK: usize = 20_000_000;

/// The parts whose open results may matter to `guard`, or to `values` where the guard is true.
pub fn open_parts(exprs: &Exprs, guard: Expr, values: &[Expr]) -> Vec<Expr> {
    let roots = [&[guard], values].concat();
    let all = exprs.subexpressions(roots.iter().copied());
    let mut partial: Vec<Expr> = all.iter().copied().filter(|&it| is_partial(exprs, it)).collect();
    if partial.is_empty() || partial.len().saturating_mul(all.len()) > MOST_WORK {
        return partial;
    }
    // Each becomes a function of its own, which no simplification can confuse with another.
    let images = exprs.images(roots.iter().copied(), |part, operands| {
        is_partial(exprs, part).then(|| {
            let sorts = operands.iter().map(|&each| exprs.sort(each)).collect();
            exprs.apply(Op::Apply(exprs.declare("", sorts, exprs.sort(part))), operands)
        })
    });
    let roots: Vec<Expr> = roots.iter().map(|root| images[root]).collect();
    partial.retain(|part| {
        let image = images[part];
        let matters = |case: (Expr, Expr)| {
            // A test of the divisor may have been rearranged, and no longer contain it.
            let test = Some(exprs.equal(case.0, case.1))
                .filter(|&it| exprs.sort(case.0) != Sort::Bool && !exprs.is_literal(it));
            let facts = test.map(|it| (it, Expr::TRUE)).into_iter().chain([case]);
            let roots = Substitution::new(exprs, facts).all(&roots);
            roots[0] != Expr::FALSE
                && exprs.subexpressions(roots).iter().any(|&it| exprs.op(it) == exprs.op(image))
        };
        let cases = gaps(exprs, exprs.op(*part), exprs.operands(image));
        cases.into_iter().any(|(from, to)| match exprs.is_literal(from) {
            true => from == to && matters((to, to)),
            false => matters((from, to)),
        })
    });
    partial
}

/// Whether the result is open for some values of the variables.
pub fn is_partial(exprs: &Exprs, part: Expr) -> bool {
    let cases = gaps(exprs, exprs.op(part), exprs.operands(part));
    cases.into_iter().any(|(from, to)| from == to || !exprs.is_literal(from))
}

/// That `op` has a fixed result for these operands.
pub fn is_defined(exprs: &Exprs, op: &Op, operands: &[Expr]) -> Expr {
    let cases = gaps(exprs, op, operands).into_iter();
    exprs.and(cases.map(|(from, to)| exprs.not(exprs.equal(from, to))))
}

/// The result is open where the first of one of these pairs has the value of the second.
fn gaps(exprs: &Exprs, op: &Op, operands: &[Expr]) -> Vec<(Expr, Expr)> {
    match (op, operands) {
        (Op::Divide | Op::Quotient | Op::Modulo, &[_, divisor]) => {
            vec![(divisor, exprs.number(0, exprs.sort(divisor)))]
        }
        (&Op::Field(id, constructor, _), _) if exprs.constructors(id).len() > 1 => {
            vec![(exprs.apply(Op::Test(id, constructor), operands), Expr::FALSE)]
        }
        (Op::Nth, &[sequence, at]) => {
            let length = exprs.apply(Op::Length, &[sequence]);
            vec![
                (exprs.at_most(exprs.int(0), at), Expr::FALSE),
                (exprs.less(at, length), Expr::FALSE),
            ]
        }
        _ => Vec::new(),
    }
}

/// What keeps a clause with this constraint and these arguments from meaning what the same command
/// of a system does.
pub fn unfit_for_horn(exprs: &Exprs, guard: Expr, values: &[Expr]) -> Option<&'static str> {
    let all = exprs.subexpressions(values.iter().copied().chain([guard]));
    if has_opaque(exprs, all.into_iter().map(|part| exprs.sort(part))) {
        return Some("an uninterpreted sort");
    }
    Some(match exprs.op(*open_parts(exprs, guard, values).first()?) {
        Op::Field(..) => "a selector that may meet another constructor",
        Op::Nth => "an index that may lie outside its sequence",
        _ => "a division whose divisor may be zero",
    })
}

pub fn has_opaque(exprs: &Exprs, sorts: impl IntoIterator<Item = Sort>) -> bool {
    compounds(exprs, sorts).iter().any(|&id| matches!(exprs.compound(id), Compound::Opaque(_)))
}

/// The compound sorts among `sorts` and their parts.
pub fn compounds(exprs: &Exprs, sorts: impl IntoIterator<Item = Sort>) -> IndexSet<CompoundId> {
    let (mut found, mut pending) = (IndexSet::new(), Vec::from_iter(sorts));
    while let Some(sort) = pending.pop() {
        let Sort::Compound(id) = sort else { continue };
        match *exprs.compound(id) {
            _ if !found.insert(id) => {}
            Compound::Opaque(_) => {}
            Compound::Array { index, element } => pending.extend([index, element]),
            Compound::Sequence(element) => pending.push(element),
            Compound::Data(_) => pending
                .extend(exprs.constructors(id).iter().flat_map(|it| &it.fields).map(|it| it.1)),
        }
    }
    found
}
