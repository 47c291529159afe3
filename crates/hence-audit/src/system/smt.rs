//! Meets obligations with an SMT solver.

use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_solvers::smt::{Locator, Solver, Trouble};

use super::Refusal;
use super::obligations::{Case, Group, Obligations};

/// The solver is asked about all the lemmas at once, in two ways, and then about them one by one.
const TICKS_AT_FIRST: u64 = 1_000_000;
const TICKS_AFRESH: u64 = 30_000_000;

pub(crate) fn meet(
    system: &System,
    obligations: &Obligations,
    locator: &Locator,
    budget: &Budget,
) -> Result<(), Refusal> {
    let mut solver = new_solver(system, locator, budget)?;
    for Group { premises, cases } in &obligations.groups {
        solver.push();
        solver.assert(system.exprs.and(premises.iter().copied()));
        for Case { says, condition, conclusions } in cases {
            if conclusions.is_empty() {
                continue;
            }
            solver.push();
            solver.assert(*condition);
            if !follow(system, &mut solver, conclusions)? {
                return Err(Refusal::Unmet(says.clone()));
            }
            solver.pop();
        }
        solver.pop();
    }
    Ok(())
}

/// One that gives the same answer to everything would accept anything, so it is tried first.
pub(crate) fn new_solver(
    system: &System,
    locator: &Locator,
    budget: &Budget,
) -> Result<Solver, Refusal> {
    let mut solver = locator.launcher(budget)?.start(&system.exprs)?;
    if !solver.check(&[])? || solver.check(&[Expr::FALSE])? {
        return Err(Trouble::Failed("it gave a wrong answer to a trivial question".into()).into());
    }
    Ok(solver)
}

/// Whether each of `conclusions` follows from what the solver has been told.
pub(crate) fn follow(
    system: &System,
    solver: &mut Solver,
    conclusions: &[Expr],
) -> Result<bool, Trouble> {
    let exprs = &system.exprs;
    let one_fails = exprs.one_fails(conclusions);
    let lenient = |answer| if let Err(Trouble::Unknown(_)) = answer { Ok(None) } else { answer };
    let mut can_fail = lenient(solver.check_within(&[one_fails], TICKS_AT_FIRST))?;
    if can_fail.is_none() {
        can_fail = lenient(solver.check_afresh(one_fails, TICKS_AFRESH))?;
    }
    if let Some(can_fail) = can_fail {
        return Ok(!can_fail);
    }
    for &conclusion in conclusions {
        if solver.check(&[exprs.not(conclusion)])? {
            return Ok(false);
        }
    }
    Ok(true)
}
