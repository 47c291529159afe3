//! Meets the obligations of a finite system as gates, with CaDiCaL.

use std::collections::HashMap;

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs};
use hence_logic::gates::{Aig, Blaster, Lit, Shape, Unfit};
use hence_solvers::portfolio::Pace;
use hence_solvers::sat::Sat;

use super::Refusal;
use super::obligations::{Group, Obligations};

/// There are many easy questions, and this would go through all clauses for each.
const OPTIONS: [(&str, i32); 1] = [("elim", 0)];

/// `None` if they cannot be made into gates.
pub(crate) fn meet(
    exprs: &Exprs,
    obligations: &Obligations,
    budget: &Budget,
) -> Option<Result<(), Refusal>> {
    match first_unmet(exprs, obligations, budget) {
        Ok(unmet) => Some(unmet.map_or(Ok(()), |says| Err(Refusal::Unmet(says.into())))),
        Err(Unfit::Stop(stop)) => Some(Err(stop.into())),
        Err(Unfit::Has(_)) => None,
    }
}

fn first_unmet<'o>(
    exprs: &Exprs,
    obligations: &'o Obligations,
    budget: &Budget,
) -> Result<Option<&'o str>, Unfit> {
    let mut blaster = Blaster::new(exprs, budget);
    let are_values = declare(exprs, &mut blaster, obligations)?;
    let (mut solver, mut told): (Option<Sat>, &[Expr]) = (None, &[]);
    for Group { premises, cases } in &obligations.groups {
        // Each step of a base case only adds to the premises of the last.
        if !premises.starts_with(told) {
            (solver, told) = (None, &[]);
        }
        let sat = solver.get_or_insert_with(|| {
            let mut sat = Sat::tuned(&Pace::alone(budget), &OPTIONS);
            are_values.iter().for_each(|&is_value| sat.assert(&blaster.aig, is_value));
            sat
        });
        let mut given = exprs.and(told.iter().copied());
        for &premise in &premises[told.len()..] {
            let gate = blaster.value(premise, &Shape::Bool, given)?[0];
            for part in blaster.aig.conjuncts(gate) {
                sat.add_clause(&blaster.aig, &as_clause(&blaster.aig, part));
            }
            given = exprs.and([given, premise]);
        }
        told = premises;
        for case in cases.iter().filter(|case| !case.conclusions.is_empty()) {
            let condition = blaster.value(case.condition, &Shape::Bool, given)?[0];
            let given = exprs.and([given, case.condition]);
            let all = exprs.and(case.conclusions.iter().copied());
            let conclusion = blaster.value(all, &Shape::Bool, given)?[0];
            if !follows(sat, &blaster.aig, condition, conclusion)? {
                return Ok(Some(&case.says));
            }
        }
    }
    Ok(None)
}

/// Gives each unknown its bits, and returns the conditions that they stand for values.
///
/// To assume those loses no case. An obligation says that an unknown is in its domain wherever its
/// value matters, and elsewhere any value will do, provided that there is one.
fn declare(
    exprs: &Exprs,
    blaster: &mut Blaster,
    obligations: &Obligations,
) -> Result<Vec<Lit>, Unfit> {
    let (mut shapes, mut are_values) = (HashMap::new(), Vec::new());
    for (unknown, domain) in &obligations.unknowns {
        let shape = match domain.shape(exprs, *unknown)? {
            Shape::Range(low, high) => Shape::Range(low.clone(), high.max(low)),
            shape => shape,
        };
        match shapes.insert(*unknown, shape.clone()) {
            None => are_values.push(blaster.declare(*unknown, &shape).1),
            Some(earlier) if earlier == shape => {}
            Some(_) => return Err(Unfit::Has("a choice with two domains")),
        }
    }
    Ok(are_values)
}

/// One small question for each part of `conclusion`, whose answer is a clause for the next.
fn follows(sat: &mut Sat, aig: &Aig, condition: Lit, conclusion: Lit) -> Result<bool, Unfit> {
    for part in aig.conjuncts(conclusion) {
        let mut clause = as_clause(aig, part);
        clause.insert(0, !condition);
        let denial: Vec<Lit> = clause.iter().map(|&lit| !lit).collect();
        if sat.check(aig, &denial)? {
            return Ok(false);
        }
        sat.add_clause(aig, &clause);
    }
    Ok(true)
}

fn as_clause(aig: &Aig, condition: Lit) -> Vec<Lit> {
    aig.conjuncts(!condition).into_iter().map(|part| !part).collect()
}
