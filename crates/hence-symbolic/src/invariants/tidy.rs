//! Makes the invariants of a location fewer and shorter, and leaves their conjunction as it is.

use hence_logic::fol::{Constraint, Expr, Exprs, Op, Relation, Substitution};
use hence_solvers::smt::Trouble;
use rustc_hash::FxHashMap;

use super::steps::{Reply, Steps};
use crate::project::definition;

/// Drops what plainly follows from one other lemma or from constants. This takes no solver.
pub fn weed(exprs: &Exprs, mut lemmas: Vec<Expr>) -> Vec<Expr> {
    if lemmas.contains(&Expr::FALSE) {
        return vec![Expr::FALSE];
    }
    let constant = |lemma: Expr| {
        let &[variable] = &exprs.free_variables([lemma])[..] else { return None };
        let value = definition(exprs, lemma, variable).filter(|&value| exprs.is_literal(value))?;
        Some((variable, value))
    };
    let mut constants = Substitution::new(exprs, lemmas.iter().filter_map(|&it| constant(it)));
    lemmas.retain(|&lemma| constant(lemma).is_some() || constants.apply(lemma) != Expr::TRUE);

    let bound = |lemma| {
        let found = Constraint::of(exprs, lemma).filter(|it| it.relation != Relation::Equal)?;
        let Constraint { linear, relation } = found.normalised(exprs);
        Some((linear.slope(), (linear.constant, relation, lemma)))
    };
    let mut tightest = FxHashMap::default();
    for (slope, rank) in lemmas.iter().filter_map(|&lemma| bound(lemma)) {
        if tightest.get(&slope).is_none_or(|best| rank > *best) {
            tightest.insert(slope, rank);
        }
    }
    lemmas.retain(|&lemma| bound(lemma).is_none_or(|(slope, rank)| tightest[&slope] == rank));
    lemmas
}

/// Given `known`, the result is equivalent to `lemmas`. It has no clause with a needless literal,
/// and no lemma that follows from the others; of two that say the same, the smaller one stays.
pub fn tidy(steps: &mut Steps, known: &[Expr], lemmas: &[Expr]) -> Result<Vec<Expr>, Trouble> {
    let exprs = steps.exprs;
    let mut short = shortened(steps, known, lemmas)?;
    short.sort_by_cached_key(|&lemma| size(steps, lemma));
    // Forwards first: most lemmas follow from a few small ones, and those queries are small too.
    steps.assume(0, exprs.and(known.iter().copied()));
    let mut kept = Vec::new();
    for lemma in short {
        if !follows(steps, &kept, lemma)? {
            kept.push(lemma);
        }
    }
    for index in (0..kept.len().saturating_sub(1)).rev() {
        let lemma = kept.remove(index);
        if !follows(steps, &kept, lemma)? {
            kept.insert(index, lemma);
        }
    }
    Ok(kept)
}

/// An equation counts for less than the two inequalities that it stands for.
fn size(steps: &Steps, lemma: Expr) -> (usize, bool, usize) {
    let exprs = steps.exprs;
    let is_equation = *exprs.op(lemma) == Op::Equal;
    (exprs.atoms([lemma]).len(), !is_equation, exprs.subexpressions([lemma]).len())
}

fn follows(steps: &mut Steps, premises: &[Expr], lemma: Expr) -> Result<bool, Trouble> {
    let denial = steps.exprs.not(lemma);
    Ok(matches!(steps.ask(&[premises, &[denial]].concat())?, Reply::No))
}

/// Replaces each clause by a part of it that all the lemmas together imply.
pub fn shortened(steps: &mut Steps, known: &[Expr], lemmas: &[Expr]) -> Result<Vec<Expr>, Trouble> {
    let exprs = steps.exprs;
    if lemmas.contains(&Expr::FALSE) {
        return Ok(vec![Expr::FALSE]);
    }
    steps.assume(0, exprs.and(known.iter().chain(lemmas).copied()));
    let mut cubes: Vec<Vec<Expr>> = Vec::new();
    for &lemma in lemmas {
        let mut cube = exprs.conjuncts(exprs.not(lemma));
        if cubes.iter().any(|shorter| shorter.iter().all(|literal| cube.contains(literal))) {
            continue;
        }
        for literal in cube.clone() {
            let rest: Vec<Expr> = cube.iter().copied().filter(|&other| other != literal).collect();
            if (1..cube.len()).contains(&rest.len()) && matches!(steps.ask(&rest)?, Reply::No) {
                cube = steps.core()?;
            }
        }
        cubes.push(cube);
    }
    Ok(cubes.iter().map(|cube| crate::lemma::clause(exprs, cube)).collect())
}
