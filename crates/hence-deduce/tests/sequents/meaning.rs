//! What the random formulas mean, by brute force.
//!
//! Every value is an integer. A list or a sequence of truth values is its items as bits, the first
//! lowest, below a 1.

use std::ops::RangeInclusive;

use hence_logic::fol::{Expr, Exprs, Op, Sort};

/// Later values hide earlier ones.
pub type Values = Vec<(Expr, i64)>;

/// The values that a free variable is tried with. Integers go as far as `reach`.
pub fn domain(sort: Sort, reach: i64) -> RangeInclusive<i64> {
    match sort {
        Sort::Bool => 0..=1,
        Sort::Int => -reach..=reach,
        _ => 1..=7,
    }
}

pub fn is_true(exprs: &Exprs, formula: Expr, values: &mut Values) -> bool {
    value(exprs, formula, values) == 1
}

/// Whether some values of `unknowns` make all of `facts` true.
pub fn has_model(exprs: &Exprs, facts: &[Expr], unknowns: &[Expr], values: &mut Values) -> bool {
    let Some((&first, rest)) = unknowns.split_first() else {
        return facts.iter().all(|&fact| is_true(exprs, fact, values));
    };
    domain(exprs.sort(first), 5)
        .any(|it| with(values, first, it, |all| has_model(exprs, facts, rest, all)))
}

fn with<T>(
    values: &mut Values,
    variable: Expr,
    value: i64,
    work: impl FnOnce(&mut Values) -> T,
) -> T {
    values.push((variable, value));
    let result = work(values);
    values.pop();
    result
}

fn value(exprs: &Exprs, expr: Expr, values: &mut Values) -> i64 {
    let operands = exprs.operands(expr);
    let mut of = |at: usize| value(exprs, operands[at], values);
    match exprs.op(expr) {
        &Op::Bool(truth) => truth.into(),
        Op::Number(number) => number.numerator().try_into().unwrap(),
        &Op::Apply(id) => match exprs.symbol(id).definition.get() {
            // The recursive function is `odd`. Its quantifier would take too long.
            Some(_) => (of(0).max(0) % 2 == 1).into(),
            None => values.iter().rfind(|it| it.0 == expr).expect("the variable has escaped").1,
        },
        Op::Not => 1 - of(0),
        Op::And => (0..operands.len()).all(|at| of(at) == 1).into(),
        Op::Or => (0..operands.len()).any(|at| of(at) == 1).into(),
        Op::Ite if of(0) == 1 => of(1),
        Op::Ite => of(2),
        Op::Equal => (of(0) == of(1)).into(),
        Op::Less => (of(0) < of(1)).into(),
        Op::AtMost => (of(0) <= of(1)).into(),
        Op::Add => (0..operands.len()).map(of).sum(),
        Op::Multiply => of(0) * of(1),
        Op::Empty(_) | Op::Construct(_, 0) => 1,
        Op::Construct(..) => of(0) + 2 * of(1),
        Op::Test(_, tag) => (usize::from(of(0) > 1) == *tag).into(),
        Op::Field(.., 1) => (of(0) / 2).max(1),
        Op::Unit => 2 + of(0),
        Op::Length => of(0).ilog2().into(),
        Op::Concatenate => {
            let (front, back) = (of(0), of(1));
            front + ((back - 1) << front.ilog2())
        }
        op @ (Op::Forall | Op::Exists) => {
            let &[variable, body] = operands else { unreachable!("each binds one variable") };
            // No term gets this large.
            let mut range = if exprs.sort(variable) == Sort::Bool { 0..=1 } else { -16..=16 };
            let holds = |it| with(values, variable, it, |values| is_true(exprs, body, values));
            if *op == Op::Forall { range.all(holds) } else { range.any(holds) }.into()
        }
        other => unreachable!("no random formula has {other:?}"),
    }
}
