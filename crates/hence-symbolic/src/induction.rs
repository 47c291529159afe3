//! k-induction (Sheeran, Singh and Stålmarck, FMCAD 2000): the exit is out of reach if it is so from
//! the first k states of every path, and from the state after any k states from which it is so.
//!
//! The facts that other engines publish are assumed of all those states, as they arrive. Paths are
//! not required to be simple, so that the answer can be checked by plain induction. The price is that
//! a loop among unreachable states can defeat every k, even in a finite system.

use hence_logic::fol::{Expr, Substitution};
use hence_solvers::smt::{Launcher, Solver, Trouble};

use crate::problem::{Answer, Edge, Problem};
use crate::project::{observables, project};
use crate::unroll::{Frame, Unrolling};

/// With more cases than this, a guard's choices are quantified and not eliminated.
const MOST_CASES: usize = 200;

pub(crate) fn run(problem: &Problem, launcher: &Launcher) -> Result<Answer, Trouble> {
    let exprs = &*problem.exprs;
    let anywhere = Frame::anywhere(problem, 0..problem.locations.len());
    let mut base = Unrolling::new(problem, launcher, Frame::entry())?;
    let mut step = Unrolling::new(problem, launcher, anywhere)?;
    let hypothesis = safety(problem, &mut base.solver)?;
    for depth in 0.. {
        launcher.budget.poll()?;
        // This round of the base case is about the state after `depth` edges from the entry.
        base.learn();
        if let Some(exit) = base.exit()? {
            return Ok(Answer::Unsafe(base.moves(&exit)?));
        }
        base.solver.assert(base.last().meets(exprs, &hypothesis));
        base.extend();

        step.learn();
        if step.exit()?.is_none() && depth > 0 {
            return Ok(problem.safe(hypothesis, depth));
        }
        step.solver.assert(step.last().meets(exprs, &hypothesis));
        step.extend();
    }
    unreachable!("the budget ends first")
}

/// Conditions, each on a location, which together say just that no exit can be taken.
pub(crate) fn safety(
    problem: &Problem,
    solver: &mut Solver,
) -> Result<Vec<(usize, Expr)>, Trouble> {
    let exprs = &*problem.exprs;
    let mut conditions = Vec::new();
    for (_, edge) in problem.exits() {
        let Some(location) = edge.source else { continue };
        let mut choices = exprs.free_variables([edge.guard]);
        choices.retain(|variable| edge.choices.contains(variable));
        let mut enabled = Some(edge.guard);
        if !choices.is_empty() {
            solver.push();
            let cases = cases(problem, edge, solver);
            solver.pop();
            enabled = cases?;
        }
        let blocked = enabled.map(|enabled| exprs.not(enabled)).unwrap_or_else(|| {
            let bound: Vec<Expr> = choices.iter().map(|&choice| exprs.copy(choice)).collect();
            let guard = Substitution::zip(exprs, &choices, &bound).apply(edge.guard);
            exprs.forall(&bound, exprs.not(guard))
        });
        conditions.extend(exprs.conjuncts(blocked).into_iter().map(|part| (location, part)));
    }
    Ok(conditions)
}

/// Where `edge` can be taken, without its choices.
fn cases(problem: &Problem, edge: &Edge, solver: &mut Solver) -> Result<Option<Expr>, Trouble> {
    let exprs = &*problem.exprs;
    let keep = problem.variables(edge.source).iter().copied().collect();
    let wanted = observables(exprs, [edge.guard]);
    let mut cases = Vec::new();
    solver.assert(edge.guard);
    while solver.check(&[])? {
        let cube = project(exprs, edge.guard, &keep, &mut solver.model(exprs, &wanted)?);
        let Some(cube) = cube.filter(|_| cases.len() < MOST_CASES) else { return Ok(None) };
        let case = exprs.and(cube);
        solver.assert(exprs.not(case));
        cases.push(case);
    }
    Ok(Some(exprs.or(cases)))
}
