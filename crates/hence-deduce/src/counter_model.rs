//! Values for which a sequent is false.

use hence_audit::sequent::Sequent;
use hence_logic::fol::{Compound, Expr, Exprs, Op, Valuation, Value};
use hence_model::system::System;
use hence_solvers::smt::{Launcher, Solver, Trouble};

use crate::explain::shrink;
use crate::{GLANCE, Tools};

/// So many calls of functions are shown, and so many values of an opaque type are told apart.
const MOST_TERMS: usize = 40;

pub struct CounterModel {
    /// For the free variables, and then for calls of the functions that have no definition.
    pub values: Vec<(Expr, Element)>,
    /// Evaluation confirms it. With quantifiers or opaque types it rests on the solver.
    pub is_audited: bool,
}

pub enum Element {
    Value(Value),
    /// Of the opaque type of this name. Different numbers are different values.
    Opaque(String, usize),
}

/// The facts of `goal` must be known to have a model, since the solver gets little time.
pub fn counter_model(
    system: &System,
    goal: &Sequent,
    tools: Tools,
) -> Result<CounterModel, String> {
    let launcher = tools.locator.launcher(tools.budget).map_err(|missing| missing.message)?;
    let launcher = Launcher { budget: tools.budget.within(10 * GLANCE), ..launcher };
    let found =
        launcher.start(&system.exprs).and_then(|it| search(&system.exprs, goal.facts(), it));
    found.map_err(|trouble| trouble.to_string())
}

fn search(exprs: &Exprs, facts: &[Expr], mut solver: Solver) -> Result<CounterModel, Trouble> {
    let (mut variables, mut calls) =
        (exprs.free_variables(facts.iter().copied()), calls(exprs, facts));
    variables.sort();
    calls.truncate(MOST_TERMS);
    facts.iter().for_each(|&fact| solver.assert(fact));
    if !solver.check(&[])? {
        return Err(Trouble::Failed("it contradicts itself".into()));
    }
    let terms = [variables, calls].concat();
    shrink(exprs, &mut solver, &terms)?;

    let (mut values, mut valuation) = (Vec::new(), Valuation::new(exprs, []));
    let mut distinct: Vec<Expr> = Vec::new();
    for (&term, value) in terms.iter().zip(solver.values(&terms)?) {
        if let Some(value) = value {
            valuation.set(term, value.clone());
            values.push((term, Element::Value(value)));
        } else if let Some(Compound::Opaque(name)) = exprs.as_compound(exprs.sort(term))
            && distinct.len() < MOST_TERMS
        {
            let peers = distinct.iter().filter(|&&it| exprs.sort(it) == exprs.sort(term));
            let same = solver.values(&Vec::from_iter(peers.map(|&it| exprs.equal(it, term))))?;
            let known = same.iter().position(|it| *it == Some(true.into()));
            distinct.extend(known.is_none().then_some(term));
            values.push((term, Element::Opaque(name.clone(), known.unwrap_or(same.len()) + 1)));
        }
    }
    let truths = Vec::from_iter(facts.iter().map(|&fact| valuation.truth(fact)));
    if truths.contains(&Some(false)) {
        return Err(Trouble::Failed("its counter-model is wrong".into()));
    }
    // Evaluation does not see to it that equal arguments give equal results.
    let has_calls = terms.iter().any(|&term| exprs.as_variable(term).is_none());
    Ok(CounterModel { values, is_audited: !has_calls && !truths.contains(&None) })
}

/// Those of functions without a definition, with no bound variable in them.
fn calls(exprs: &Exprs, facts: &[Expr]) -> Vec<Expr> {
    let mut parts = exprs.ground_parts(facts);
    parts.retain(|&part| match (exprs.op(part), exprs.operands(part)) {
        (&Op::Apply(id), [_, ..]) => exprs.symbol(id).definition.get().is_none(),
        _ => false,
    });
    parts
}
