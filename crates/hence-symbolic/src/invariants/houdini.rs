//! Houdini (Flanagan and Leino 2001): drops the candidates that some step falsifies, until the rest
//! are inductive together. Whatever the domains propose has to pass here.

use std::collections::BTreeSet;

use hence_logic::fol::Expr;
use hence_solvers::smt::Trouble;

use super::steps::{Reply, Steps};

/// The largest subset of each location's candidates that is inductive together with what is known,
/// less those that are too hard for the solver. No candidate may have a quantifier.
pub fn prune(steps: &mut Steps, mut candidates: Vec<Vec<Expr>>) -> Result<Vec<Vec<Expr>>, Trouble> {
    let edges = &steps.problem.edges;
    let mut pending: BTreeSet<usize> = (0..edges.len()).collect();
    let mut last = 0;
    // In turn, so that an edge sees the losses of all the others before it is asked again.
    while let Some(&edge) = pending.range(last..).next().or(pending.first()) {
        if let Some(target) = edges[edge].target {
            let count = candidates[target].len();
            prune_along(steps, edge, target, &mut candidates)?;
            if candidates[target].len() < count {
                pending.extend((0..edges.len()).filter(|&next| edges[next].source == Some(target)));
            }
        }
        pending.remove(&edge);
        last = edge;
    }
    Ok(candidates)
}

/// Afterwards the edge keeps the candidates of its target, given those of its source.
fn prune_along(
    steps: &mut Steps,
    edge: usize,
    target: usize,
    candidates: &mut [Vec<Expr>],
) -> Result<(), Trouble> {
    let (exprs, source) = (steps.exprs, steps.problem.edges[edge].source);
    loop {
        let premise = exprs.and(source.iter().flat_map(|&source| candidates[source].clone()));
        let lost = losses(steps, edge, target, premise, &candidates[target])?;
        if lost.is_empty() {
            return Ok(());
        }
        candidates[target].retain(|candidate| !lost.contains(candidate));
    }
}

/// Some of `claims` to drop; none only if the edge establishes them all.
fn losses(
    steps: &mut Steps,
    edge: usize,
    target: usize,
    premise: Expr,
    claims: &[Expr],
) -> Result<BTreeSet<Expr>, Trouble> {
    match steps.escapes(edge, premise, steps.exprs.and(claims.iter().copied()))? {
        Reply::No => return Ok(BTreeSet::new()),
        Reply::Yes => {
            let mut state = steps.arrival(steps.problem.variables(Some(target)))?;
            let mut truths: Vec<_> = claims.iter().map(|&claim| state.truth(claim)).collect();
            if !truths.contains(&Some(false)) {
                // Only the solver knows the contents of arrays, and uninterpreted functions.
                let mut state = steps.arrival(claims)?;
                truths = claims.iter().map(|&claim| state.truth(claim)).collect();
            }
            if truths.contains(&Some(false)) {
                let pairs = claims.iter().zip(truths).filter(|pair| pair.1 == Some(false));
                return Ok(pairs.map(|pair| *pair.0).collect());
            }
        }
        Reply::Hard => {}
    }
    if let [only] = claims {
        return Ok([*only].into());
    }
    let (first, second) = claims.split_at(claims.len() / 2);
    let mut lost = losses(steps, edge, target, premise, first)?;
    lost.extend(losses(steps, edge, target, premise, second)?);
    Ok(lost)
}
