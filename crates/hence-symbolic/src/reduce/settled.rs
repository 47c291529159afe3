//! Finds the parts of guards that are true in every reachable state.
//!
//! Encodings of synchronous programs state the equations of a step for the state before it as well
//! as the one after. The first copy holds anyway, and keeps every auxiliary variable alive. A guard
//! without it is weaker, so a proof needs no way back.

use hence_logic::fol::Expr;
use hence_solvers::smt::{Launcher, Trouble};
use indexmap::IndexSet;

use crate::attempt;
use crate::image::Image;
use crate::problem::Problem;
use crate::project::is_computable;

/// With fewer candidates than this, starting a solver does not pay.
const FEWEST: usize = 4;

const TICKS_PER_QUERY: u64 = 300_000;
const MOST_QUERIES: usize = 10;

/// Conjuncts of the guards of all loops of a problem with one location, which every edge makes true.
pub(crate) fn settled(problem: &Problem, launcher: &Launcher) -> Result<IndexSet<Expr>, Trouble> {
    let exprs = &*problem.exprs;
    let mut loops = problem.edges.iter().filter(|edge| edge.source.and(edge.target).is_some());
    let Some(first) = loops.next() else { return Ok(IndexSet::new()) };
    let choices: IndexSet<Expr> = first.choices.iter().copied().collect();
    let chosen = exprs.dependents([first.guard], |part| choices.contains(&part));
    let mut parts: IndexSet<Expr> = exprs.conjuncts(first.guard).into_iter().collect();
    parts.retain(|part| !chosen.contains(part));
    for edge in loops {
        if parts.len() < FEWEST {
            break;
        }
        let theirs: IndexSet<Expr> = exprs.conjuncts(edge.guard).into_iter().collect();
        parts.retain(|part| theirs.contains(part));
    }
    // Axioms stay, since no lemma may be able to take their place.
    let mut after = problem.preimage(first);
    parts.retain(|&part| after.apply(part) != part && is_computable(exprs, [part]));
    if parts.len() < FEWEST {
        return Ok(IndexSet::new());
    }
    Ok(attempt(established(problem, parts, launcher))?.unwrap_or_default())
}

fn established(
    problem: &Problem,
    mut parts: IndexSet<Expr>,
    launcher: &Launcher,
) -> Result<IndexSet<Expr>, Trouble> {
    let (exprs, here) = (&*problem.exprs, Some(0));
    let mut image = Image::new(problem, launcher, 0)?;
    let arrives = image.arrives(here);
    for _ in 0..MOST_QUERIES {
        let after: Vec<Expr> = parts.iter().map(|&part| image.after(here, part)).collect();
        let one_fails = exprs.not(exprs.and(after.iter().copied()));
        match image.solver.check_within(&[arrives, one_fails], TICKS_PER_QUERY)? {
            Some(false) => return Ok(parts),
            Some(true) => {
                let mut values = image.solver.values(&after)?.into_iter();
                parts.retain(|_| values.next() == Some(Some(true.into())));
            }
            None => break,
        }
    }
    Ok(IndexSet::new())
}
