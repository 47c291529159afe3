//! Preconditions and postconditions of edges, without quantifiers.

use hence_logic::fol::{Constraint, Expr, Exprs, Substitution};
use hence_solvers::smt::{Solver, Trouble};
use rustc_hash::FxHashSet;

use crate::problem::{Edge, Problem};
use crate::project::{observables, project};

const MOST_CASES: usize = 64;

/// The states from which `edge` can lead into `condition`.
pub(super) fn before(
    problem: &Problem,
    edge: &Edge,
    condition: Expr,
    solver: &mut Solver,
) -> Result<Expr, Trouble> {
    let exprs = &*problem.exprs;
    let whole = exprs.and([edge.guard, problem.preimage(edge).apply(condition)]);
    for_some(exprs, whole, problem.variables(edge.source), solver)
}

/// The states to which `edge` can lead from `condition`.
pub(super) fn after(
    problem: &Problem,
    edge: &Edge,
    condition: Expr,
    solver: &mut Solver,
) -> Result<Expr, Trouble> {
    let (exprs, variables) = (&*problem.exprs, problem.variables(edge.target));
    let copies = Vec::from_iter(variables.iter().map(|&it| exprs.copy(it)));
    let arrives = copies.iter().zip(&edge.values).map(|(&copy, &value)| exprs.equal(copy, value));
    let whole = exprs.and(arrives.chain([condition, edge.guard]));
    Ok(Substitution::zip(exprs, &copies, variables).apply(for_some(exprs, whole, &copies, solver)?))
}

/// That the variables outside `kept` have values which make `formula` true.
fn for_some(
    exprs: &Exprs,
    formula: Expr,
    kept: &[Expr],
    solver: &mut Solver,
) -> Result<Expr, Trouble> {
    // Substitution leaves comparisons such as `y < y + 1`.
    let tidy = |atom| Some((atom, Constraint::of(exprs, atom)?.to_expr(exprs)));
    let formula =
        Substitution::new(exprs, exprs.outer_atoms([formula]).into_iter().filter_map(tidy))
            .apply(formula);
    let kept = FxHashSet::from_iter(kept.iter().copied());
    let is_plain = |it: &Expr| exprs.free_variables([*it]).iter().all(|it| kept.contains(it));
    let (plain, rest): (Vec<Expr>, Vec<Expr>) =
        exprs.conjuncts(formula).into_iter().partition(is_plain);
    if rest.is_empty() {
        return Ok(formula);
    }
    let (rest, mut cases) = (exprs.and(rest), Vec::new());
    let wanted = observables(exprs, [rest]);
    solver.declare(&wanted);
    while solver.check(&[formula, exprs.not(exprs.or(cases.iter().copied()))])? {
        let case = project(exprs, rest, &kept, &mut solver.model(exprs, &wanted)?);
        let case = case.filter(|_| cases.len() < MOST_CASES);
        let why = || Trouble::Unknown("a step has no short precondition or postcondition".into());
        cases.push(exprs.and(case.ok_or_else(why)?));
    }
    Ok(exprs.and(plain.into_iter().chain([exprs.or(cases)])))
}
