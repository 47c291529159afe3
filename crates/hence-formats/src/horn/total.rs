//! Finds what SMT-LIB leaves open in a clause.
//!
//! Clauses are satisfiable if *some* result of a division by zero makes them so. A system is safe
//! if it is for *every* such result. The two agree only where nothing is open.

use hence_logic::fol::{Compound, Expr, Exprs, Op, Sort, Substitution};

/// What may be open in `guard`, or in `values` where the guard is true.
pub fn open_part(exprs: &Exprs, guard: Expr, values: &[Expr]) -> Option<&'static str> {
    let rules_out = |from, to| Substitution::new(exprs, [(from, to)]).apply(guard) == Expr::FALSE;
    let parts = exprs.subexpressions(values.iter().copied().chain([guard]));
    parts.into_iter().find_map(|part| match (exprs.op(part), exprs.operands(part)) {
        _ if is_opaque(exprs, exprs.sort(part), &mut Vec::new()) => Some("an uninterpreted sort"),
        (Op::Divide | Op::Quotient | Op::Modulo, &[_, divisor]) => {
            let zero = exprs.number(0, exprs.sort(divisor));
            let is_safe =
                if exprs.is_literal(divisor) { divisor != zero } else { rules_out(divisor, zero) };
            (!is_safe).then_some("a division whose divisor may be zero")
        }
        (&Op::Field(id, constructor, _), &[data]) if exprs.constructors(id).len() > 1 => {
            let test = exprs.apply(Op::Test(id, constructor), &[data]);
            let is_safe = test != Expr::FALSE && rules_out(test, Expr::FALSE);
            (!is_safe).then_some("a selector that may meet another constructor")
        }
        (Op::Nth, _) => Some("an index into a sequence"),
        _ => None,
    })
}

fn is_opaque(exprs: &Exprs, sort: Sort, seen: &mut Vec<Sort>) -> bool {
    let Sort::Compound(id) = sort else { return false };
    if seen.contains(&sort) {
        return false;
    }
    seen.push(sort);
    let mut has = |part| is_opaque(exprs, part, seen);
    match *exprs.compound(id) {
        Compound::Opaque(_) => true,
        Compound::Array { index, element } => has(index) || has(element),
        Compound::Sequence(element) => has(element),
        Compound::Data(_) => {
            exprs.constructors(id).iter().flat_map(|each| &each.fields).any(|field| has(field.1))
        }
    }
}
