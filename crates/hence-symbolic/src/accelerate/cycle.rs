//! The case of an edge that a model takes, and cycles of such cases.

use dashu_base::Abs;
use hence_logic::fol::{
    Constraint, Expr, Exprs, Op, RBig, Relation, Sort, Substitution, Valuation,
};
use rustc_hash::FxHashMap;

use crate::problem::{Edge, Problem};
use crate::project::implicant;

/// An edge without its case distinctions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Leg {
    pub edge: usize,
    /// A conjunction of literals that implies the guard of the edge, and that it has these values.
    pub guard: Expr,
    pub values: Vec<Expr>,
}

impl Leg {
    /// `model` has the variables before `edge`, and its choices.
    pub fn of(exprs: &Exprs, index: usize, edge: &Edge, model: &mut Valuation) -> Option<Self> {
        let mut literals = implicant(exprs, edge.guard, model)?;
        let mut values = Vec::new();
        for &value in &edge.values {
            values.push(match model.truth(value) {
                Some(truth) if exprs.as_variable(value).is_none() => {
                    literals.extend(implicant(exprs, exprs.signed(value, truth), model)?);
                    exprs.bool(truth)
                }
                _ => {
                    let mut conditions = Vec::new();
                    let value = resolve(exprs, value, model, &mut conditions, &mut <_>::default());
                    literals.extend(implicant(exprs, exprs.and(conditions), model)?);
                    value
                }
            });
        }
        literals.sort_unstable();
        Some(Self { edge: index, guard: exprs.and(literals), values })
    }
}

/// `term` with each conditional replaced by the case that `model` takes, under `conditions`.
fn resolve(
    exprs: &Exprs,
    term: Expr,
    model: &mut Valuation,
    conditions: &mut Vec<Expr>,
    known: &mut FxHashMap<Expr, Expr>,
) -> Expr {
    let image = match (exprs.op(term), exprs.operands(term)) {
        _ if let Some(&image) = known.get(&term) => return image,
        (Op::Ite, &[condition, a, b]) if let Some(case) = model.truth(condition) => {
            conditions.push(exprs.signed(condition, case));
            resolve(exprs, if case { a } else { b }, model, conditions, known)
        }
        (Op::Forall | Op::Exists, _) => term,
        (_, parts) => {
            let parts = parts.iter().map(|&part| resolve(exprs, part, model, conditions, known));
            exprs.rebuild(term, &parts.collect::<Vec<_>>())
        }
    };
    known.insert(term, image);
    image
}

/// Legs that lead from a location back to it, as one step without remainders.
pub(super) struct Cycle {
    pub location: usize,
    /// The edges, each with how many of `choices` are its own.
    pub edges: Vec<(usize, usize)>,
    pub choices: Vec<Expr>,
    pub guard: Expr,
    pub values: Vec<Expr>,
}

impl Cycle {
    /// `None` if it plainly cannot be taken twice in a row.
    pub fn compose(problem: &Problem, edges: &[Edge], legs: &[&Leg]) -> Option<Self> {
        let exprs = &*problem.exprs;
        let location = edges[legs.first()?.edge].source?;
        let variables = problem.variables(Some(location));
        let (mut values, mut guards) = (variables.to_vec(), Vec::new());
        let (mut choices, mut taken) = (Vec::new(), Vec::new());
        for leg in legs {
            let edge = &edges[leg.edge];
            let copies: Vec<Expr> = edge.choices.iter().map(|&each| exprs.copy(each)).collect();
            let from = [problem.variables(edge.source), &edge.choices].concat();
            let mut instance = Substitution::zip(exprs, &from, &[&values[..], &copies].concat());
            guards.push(instance.apply(leg.guard));
            values = instance.all(&leg.values);
            taken.push((leg.edge, copies.len()));
            choices.extend(copies);
        }
        let guard = exprs.and(guards);
        let copies = choices.iter().map(|&choice| (choice, exprs.copy(choice)));
        let next = variables.iter().copied().zip(values.iter().copied()).chain(copies);
        if exprs.and([guard, Substitution::new(exprs, next).apply(guard)]) == Expr::FALSE {
            return None;
        }
        let literals = exprs.conjuncts(guard).into_iter();
        values.push(exprs.and(literals.map(|it| without_quotient(exprs, it).unwrap_or(it))));
        let mut values = without_remainders(exprs, &values);
        Some(Self { location, edges: taken, choices, guard: values.pop()?, values })
    }
}

/// The dividend and the divisor of `expr`, if it is `op` by a constant other than 0.
pub(super) fn division<'a>(exprs: &'a Exprs, expr: Expr, op: &Op) -> Option<(Expr, &'a RBig)> {
    let &[dividend, divisor] = exprs.operands(expr) else { return None };
    let divisor = exprs.as_number(divisor).filter(|divisor| !divisor.is_zero())?;
    (exprs.op(expr) == op).then_some((dividend, divisor))
}

/// A bound on a quotient as one on its dividend, which need not move by multiples of the divisor.
fn without_quotient(exprs: &Exprs, literal: Expr) -> Option<Expr> {
    let Constraint { mut linear, relation } = Constraint::of(exprs, literal)?.normalised(exprs);
    let (quotient, (dividend, divisor)) = linear
        .terms
        .keys()
        .find_map(|&leaf| Some((leaf, division(exprs, leaf, &Op::Quotient)?)))?;
    let is_whole = linear.has_integer_leaves(exprs) && *divisor > RBig::ZERO;
    let sign = linear.terms.remove(&quotient).filter(|it| is_whole && it.clone().abs().is_one())?;
    let bound = (linear * &-sign.clone()).to_expr(exprs, Sort::Int);
    let least = exprs.scale(divisor.clone(), bound);
    let at_least = exprs.at_most(least, dividend);
    let at_most = exprs.less(dividend, exprs.add(least, exprs.number(divisor.clone(), Sort::Int)));
    Some(match relation {
        Relation::Equal => exprs.and([at_least, at_most]),
        _ if sign.is_one() => at_most,
        _ => at_least,
    })
}

fn without_remainders(exprs: &Exprs, roots: &[Expr]) -> Vec<Expr> {
    let images = exprs.images(roots.iter().copied(), |expr, operands| {
        let (_, divisor) = division(exprs, expr, &Op::Modulo)?;
        let quotient = exprs.apply(Op::Quotient, operands);
        Some(exprs.subtract(operands[0], exprs.scale(divisor.clone(), quotient)))
    });
    roots.iter().map(|root| images[root]).collect()
}
