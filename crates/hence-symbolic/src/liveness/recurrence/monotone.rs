//! Runs on which each condition of the loop only gets truer (after Frohn and Giesl, FMCAD 2019).
//!
//! The choices are fixed first. The set then starts as the loop's own conditions, and where one is not
//! kept, it gains the condition that this one does not get worse. That covers polynomial and exponential
//! growth.

use hence_logic::fol::{Constraint, Expr, Linear, RBig, Relation, Sort, Substitution};
use hence_solvers::smt::Trouble;

use super::Guess;
use crate::liveness::cycle::Cycle;
use crate::project::definition;

/// The highest degree of a polynomial, roughly.
const MOST_DIFFERENCES: usize = 5;

pub(super) fn guess(cycle: &mut Cycle) -> Result<Option<Guess>, Trouble> {
    let (exprs, duration) = (cycle.exprs, cycle.round.duration);
    let Some(least_duration) = cycle.model.number(duration) else { return Ok(None) };
    let lasts = exprs.at_most(exprs.number(least_duration.clone(), exprs.sort(duration)), duration);
    let mut set = cycle.literals.clone();
    set.extend(crate::project::implicant(exprs, lasts, &mut cycle.model).unwrap_or_default());
    let choices = Vec::from_iter(cycle.loop_steps.iter().flat_map(|step| &step.1).copied());
    let unknowns = Vec::from_iter(cycle.after.iter().chain(choices.iter().rev()).copied());
    let mut terms = unknowns.clone();
    for &unknown in &unknowns {
        let Some(term) = fix(cycle, &set, unknown) else { return Ok(None) };
        let mut fixed = Substitution::new(exprs, [(unknown, term)]);
        (set, terms) = (fixed.all(&set), fixed.all(&terms));
    }
    let mut set =
        Vec::from_iter(exprs.conjuncts(exprs.and(set.into_iter().map(|literal| {
            Constraint::of(exprs, literal).map_or(literal, |it| it.to_expr(exprs))
        }))));
    let mut later = Substitution::zip(exprs, &cycle.before, &terms[..cycle.after.len()]);
    let mut unsettled = set.clone();
    for _ in 0..MOST_DIFFERENCES {
        let mut demands = Vec::new();
        for literal in unsettled {
            if !cycle.follows(&set, later.apply(literal))? {
                demands.push(match Constraint::of(exprs, literal) {
                    Some(Constraint { linear, relation }) => {
                        let sort =
                            if linear.has_integer_leaves(exprs) { Sort::Int } else { Sort::Real };
                        let change =
                            Linear::of(exprs, later.apply(linear.to_expr(exprs, sort))) - &linear;
                        Constraint::new(change, relation.min(Relation::AtMost)).to_expr(exprs)
                    }
                    None => later.apply(literal),
                });
            }
        }
        if demands.is_empty() {
            let choices = unknowns.into_iter().zip(terms).skip(cycle.after.len()).collect();
            return Ok(Some(Guess { set, choices, least_duration }));
        }
        set.extend(&demands);
        if !cycle.may_be(set.clone())? {
            break;
        }
        unsettled = demands;
    }
    Ok(None)
}

/// A term for `unknown`: one that it must equal, or that keeps its distance from a bound, or its value.
fn fix(cycle: &mut Cycle, literals: &[Expr], unknown: Expr) -> Option<Expr> {
    let (exprs, sort) = (cycle.exprs, cycle.exprs.sort(unknown));
    let defined = literals.iter().find_map(|&literal| definition(exprs, literal, unknown));
    let bounded = || {
        let slacks = literals.iter().filter_map(|&literal| {
            let linear = Constraint::of(exprs, literal)?.linear;
            let slack = -linear.value(&mut cycle.model)?;
            let is_relation = linear.terms.len() > 1 && linear.coefficient(unknown) != RBig::ZERO;
            let tight = Constraint::new(linear + &Linear::constant(slack.clone()), Relation::Equal);
            Some((slack, definition(exprs, is_relation.then(|| tight.to_expr(exprs))?, unknown)?))
        });
        slacks.min().map(|it| it.1)
    };
    defined.or_else(bounded).or_else(|| exprs.literal(&cycle.model.value(unknown)?, sort))
}
