//! Liveness to safety over an implicit abstraction, with well-founded relations (Daniel, Cimatti,
//! Griggio, Tonetta and Mover, CAV 2016).
//!
//! The safety engines look for a fair loop that closes in the abstraction and lowers no rank. If it has
//! a recurrent set, the claim is false. If it has a rank, that is added. Otherwise new predicates tell
//! its two ends apart.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, RBig, Sort, Substitution};
use hence_model::system::Outcome;
use hence_model::system::liveness::{Method, Ranking};
use hence_solvers::smt::{Launcher, Trouble};

use super::cycle::Cycle;
use super::recurrence::{self, Search};
use super::{Found, Task, farkas};
use crate::decide;
use crate::lemma::halves;

pub(super) fn run(task: &Task, launcher: &Launcher) -> Found {
    let (product, exprs) = (&task.product, &*task.system.exprs);
    let is_dense = exprs.sort(task.system.duration()) == Sort::Real;
    let pace = is_dense.then(|| exprs.number(1, Sort::Real));
    let mut ranking = Ranking { same: task.control(), ranks: Vec::new(), pace };
    let mut solver = launcher.start(&task.system.exprs)?;
    loop {
        let method = Method::Ranks(ranking.clone());
        let reduced = product.reduce(&method).map_err(Trouble::Unknown)?;
        let failures = std::slice::from_ref(&reduced.failure);
        let (engine, path) = match decide(&reduced.system, failures, &task.options(), launcher)? {
            (engine, Outcome::Violated { path, .. }) => (engine, path),
            (engine, Outcome::Proved(it)) => {
                return Ok((engine, task.proved(method, &reduced, it)));
            }
            other => return Ok(other),
        };
        let lasso = product.system.closed_lasso(&path);
        let lasso = lasso.ok_or_else(|| Trouble::Failed("its model has no loop".into()))?;
        let lost = || Trouble::Unknown("a fair loop cannot be followed again".into());
        let mut cycle = Cycle::of(product, &lasso, Expr::TRUE, &mut solver)?.ok_or_else(lost)?;
        let hints = match recurrence::find(task, &mut cycle)? {
            Search::Found(path) => {
                return Ok((engine, Outcome::Violated { path, shortest: false }));
            }
            Search::Failed { hints } => hints,
        };
        let before = ranking.clone();
        ranking.same.extend(hints.into_iter().filter(|it| !before.same.contains(it)));
        let ranks = synthesise(&mut cycle, &ranking)?;
        ranks.into_iter().for_each(|rank| add_rank(exprs, &mut ranking.ranks, rank));
        if ranking.ranks == before.ranks {
            let predicates = separators(&mut cycle, &before.same);
            ranking.same.extend(predicates.into_iter().filter(|it| !before.same.contains(it)));
        }
        if ranking == before {
            return Err(Trouble::Unknown(
                "a fair loop has neither a linear rank nor a recurrent set".into(),
            ));
        }
    }
}

/// Ranks of which one drops on the loop. What supports them is only a guess at an invariant, since the
/// safety engines will have to show that they drop.
pub(super) fn synthesise(cycle: &mut Cycle, ranking: &Ranking) -> Result<Vec<Linear>, Trouble> {
    let (exprs, system) = (cycle.exprs, &cycle.product.system);
    let mut primed = Substitution::zip(exprs, &cycle.before, &cycle.after);
    let mut facts = cycle.literals.clone();
    facts.extend(ranking.pace.map(|pace| exprs.at_most(pace, cycle.round.duration)));
    for predicate in ranking.same.iter().flat_map(|&it| [it, primed.apply(it)]) {
        facts.extend(
            cycle.model.truth(predicate).map(|truth| exprs.equal(predicate, exprs.bool(truth))),
        );
    }
    let Some(relation) = cycle.between_ends(exprs.and(facts)) else { return Ok(Vec::new()) };
    let numbers = system.variables.iter().filter(|it| exprs.sort(it.symbol).is_numeric());
    let numbers = Vec::from_iter(
        numbers.filter(|it| !ranking.same.contains(&it.symbol)).map(|it| (it.symbol, it.next)),
    );
    let signs = numbers.iter().flat_map(|&(number, _)| {
        let zero = exprs.number(0, exprs.sort(number));
        [(zero, number), (number, zero)].map(|(a, b)| [exprs.less(a, b), exprs.at_most(a, b)])
    });
    let signs: Vec<Expr> = signs.flatten().collect();
    let arrival = cycle.at_start(cycle.stem).unwrap_or_default();
    let arrival = arrival.into_iter().filter(|&it| Constraint::of(exprs, it).is_some());
    let arrival = arrival.flat_map(|it| halves(exprs, it));
    let mut tried = Vec::new();
    for candidates in [Vec::new(), signs.clone(), signs.into_iter().chain(arrival).collect()] {
        let support = kept(cycle, &relation, candidates)?;
        if !tried.contains(&support) {
            let rows = relation.iter().chain(&support).filter_map(|&it| Constraint::of(exprs, it));
            let rows = Vec::from_iter(rows.map(|row| row.normalised(exprs)));
            if let Some(ranks) = farkas::phases(exprs, &rows, &numbers, cycle.solver)? {
                return Ok(ranks);
            }
            tried.push(support);
        }
    }
    Ok(Vec::new())
}

/// Those of `candidates` that are true at the start of the loop, and that it keeps together (Houdini).
fn kept(
    cycle: &mut Cycle,
    relation: &[Expr],
    mut candidates: Vec<Expr>,
) -> Result<Vec<Expr>, Trouble> {
    let exprs = cycle.exprs;
    let mut primed = Substitution::zip(exprs, &cycle.before, &cycle.after);
    candidates.retain(|&it| cycle.model.truth(it) == Some(true));
    while !candidates.is_empty() {
        let later = primed.all(&candidates);
        let breaks = exprs.not(exprs.and(later.iter().copied()));
        if !cycle.may_be(relation.iter().chain(&candidates).copied().chain([breaks]))? {
            break;
        }
        let (count, mut values) = (candidates.len(), cycle.solver.values(&later)?.into_iter());
        candidates.retain(|_| values.next() == Some(Some(true.into())));
        if candidates.len() == count {
            return Ok(Vec::new());
        }
    }
    Ok(candidates)
}

/// A rank that is there with a smaller constant makes way, and the constant at least doubles.
pub(super) fn add_rank(exprs: &Exprs, ranks: &mut Vec<Expr>, mut rank: Linear) {
    let sort = if rank.has_integer_leaves(exprs) { Sort::Int } else { Sort::Real };
    rank.constant = RBig::from(rank.constant.ceil()).max(RBig::ZERO);
    if let Some(at) = ranks.iter().position(|&old| Linear::of(exprs, old).slope() == rank.slope()) {
        let old = Linear::of(exprs, ranks[at]).constant;
        if old >= rank.constant {
            return;
        }
        rank.constant = rank.constant.max(old * RBig::from(2));
        ranks.remove(at);
    }
    ranks.push(rank.to_expr(exprs, sort));
}

/// What has different values at the two ends of the loop: if possible, conditions that it needs or sets.
pub(super) fn separators(cycle: &mut Cycle, known: &[Expr]) -> Vec<Expr> {
    let (exprs, whole) = (cycle.exprs, cycle.exprs.and(cycle.literals.iter().copied()));
    let mut primed = Substitution::zip(exprs, &cycle.before, &cycle.after);
    let ending = Substitution::zip(exprs, &cycle.after, &cycle.before)
        .all(&cycle.at_end(whole).unwrap_or_default());
    let pins = cycle.product.system.changing_variables().filter_map(|variable| {
        let (symbol, sort) = (variable.symbol, exprs.sort(variable.symbol));
        let values = [cycle.model.value(symbol)?, cycle.model.value(variable.next)?];
        let least = exprs.literal(values.iter().min()?, sort)?;
        Some(match sort {
            _ if variable.domain.shape(exprs, symbol).is_ok() => symbol,
            Sort::Int | Sort::Real => exprs.at_most(symbol, least),
            _ => exprs.equal(symbol, least),
        })
    });
    let pins: Vec<Expr> = pins.collect();
    for mut candidates in [cycle.at_start(whole).unwrap_or_default(), ending, pins] {
        candidates.retain(|&it| {
            !known.contains(&it) && cycle.model.value(it) != cycle.model.value(primed.apply(it))
        });
        if !candidates.is_empty() {
            return candidates;
        }
    }
    Vec::new()
}
