//! Well-founded induction on the parameters of a goal.
//!
//! Take a run and values of the parameters that violate the goal. If the measure is not negative for some
//! such values, take those with the least. The hypothesis is true of that run, so the premises cannot all be
//! met. The measure must not change along the run, and the rule must speak of one value at a time.

use hence_logic::Formula;
use hence_logic::fol::{Expr, Sort, Substitution};
use hence_model::system::System;
use hence_model::system::proof::{Method, Statement};

use super::Misfit;
use super::context::is_rigid;

/// `goal` for those other values of its parameters that have a lower `measure`.
pub(super) fn hypothesis(
    system: &System,
    goal: Option<&Statement>,
    measure: Expr,
    method: Method,
) -> Result<Statement, Misfit> {
    let exprs = &*system.exprs;
    let Some(goal) = goal.filter(|it| !it.parameters.is_empty()) else {
        return Err("`decreases` is for a `property` that starts with `forall`".into());
    };
    if matches!(method, Method::Invariance | Method::Abstraction) {
        return Err(format!("`{}` takes no `decreases`", method.name()));
    } else if exprs.sort(measure) != Sort::Int || !is_rigid(system, &goal.parameters, measure) {
        return Err("what `decreases` must be an integer that no step changes".into());
    }
    let parameters: Vec<Expr> = goal.parameters.iter().map(|&it| exprs.copy(it)).collect();
    let there = |term| Substitution::zip(exprs, &goal.parameters, &parameters).apply(term);
    let is_lower =
        [exprs.at_most(exprs.int(0), there(measure)), exprs.less(there(measure), measure)];
    let guard = exprs.and(is_lower.into_iter().chain([there(goal.guard)]));
    let formula = goal.formula.substitute(&|&atom| Formula::Atom(there(atom)));
    Ok(Statement { parameters, guard, formula })
}
