//! Recurrent sets (Gupta, Henzinger, Majumdar, Rybalchenko and Xu, POPL 2008): states from which a loop
//! can be taken again and again, though no state need repeat.
//!
//! A set comes with a term for each choice of the loop, so that checking it takes no quantifier. Two
//! methods guess them: `progression` for values that grow at a steady rate, and `monotone` for faster ones.

mod monotone;
mod progression;

use hence_logic::fol::{Expr, RBig, Substitution};
use hence_model::system::liveness::{Recurrence, Round};
use hence_model::system::{Path, Step};
use hence_solvers::smt::Trouble;

use super::Task;
use super::cycle::{Cycle, OpenStep};

/// How often the loop may be taken before its set is reached.
const MOST_ROUNDS: usize = 4;
/// A set with more conditions is shown as it was found.
const MOST_TRIMMED: usize = 80;

pub(super) enum Search {
    Found(Path),
    /// With the conditions of a recurrent set that this path does not reach.
    Failed {
        hints: Vec<Expr>,
    },
}

struct Guess {
    set: Vec<Expr>,
    /// For each choice of the loop, a term about the state where it starts.
    choices: Vec<(Expr, Expr)>,
    least_duration: RBig,
}

pub(super) fn find(task: &Task, cycle: &mut Cycle) -> Result<Search, Trouble> {
    let exprs = cycle.exprs;
    let stays =
        cycle.before.iter().zip(&cycle.after).map(|(&before, &after)| exprs.equal(before, after));
    let closes = Vec::from_iter(stays.chain(cycle.literals.iter().copied()).chain([cycle.stem]));
    if cycle.may_be(closes)? {
        let (start, steps) = concrete(cycle, &cycle.loop_steps.clone())?;
        return Ok(Search::Found(task.system.lasso(&start, &steps, cycle.stem_steps.len() - 1)));
    }
    let mut hints = Vec::new();
    for method in [progression::guess, monotone::guess] {
        let Some(Guess { mut set, choices, least_duration }) = method(cycle)? else { continue };
        let mut chosen = Substitution::new(exprs, choices);
        let strategy = Vec::from_iter(
            cycle.loop_steps.iter().map(|(command, own)| (*command, chosen.all(own))),
        );
        let Round { mut conditions, result, duration } =
            cycle.product.round(strategy.iter().map(|(command, terms)| (*command, &terms[..])));
        conditions.push(
            exprs.at_most(exprs.number(least_duration.clone(), exprs.sort(duration)), duration),
        );
        let round = exprs.and(conditions);
        if !is_closed(cycle, &set, round, &result)? {
            continue;
        }
        for at in (0..set.len()).rev().take_while(|&at| at < MOST_TRIMMED) {
            let wider = [&set[..at], &set[at + 1..]].concat();
            if is_closed(cycle, &wider, round, &result)? {
                set = wider;
            }
        }
        let Some(looping) = arrive(cycle, &set, round, &result, &strategy)? else {
            hints = set;
            continue;
        };
        let (start, steps) = concrete(cycle, &looping)?;
        let (stem, strategy) =
            (steps.len() - strategy.len(), strategy.into_iter().map(|it| it.1).collect());
        let (guesses, added) = Default::default();
        let recurrence = Recurrence { stem, guesses, added, set, strategy, least_duration };
        return Ok(Search::Found(cycle.product.recurrent_path(
            task.system,
            &start,
            &steps,
            recurrence,
        )));
    }
    Ok(Search::Failed { hints })
}

fn is_closed(
    cycle: &mut Cycle,
    set: &[Expr],
    round: Expr,
    result: &[Expr],
) -> Result<bool, Trouble> {
    let exprs = cycle.exprs;
    let returns = Substitution::zip(exprs, &cycle.before, result).all(set);
    let premises = [set, &[cycle.product.system.is_state()]].concat();
    cycle.follows(&premises, exprs.and(returns.into_iter().chain([round])))
}

/// The steps of some rounds after the stem, of which the last starts in the set. The solver has a model.
fn arrive(
    cycle: &mut Cycle,
    set: &[Expr],
    round: Expr,
    result: &[Expr],
    strategy: &[OpenStep],
) -> Result<Option<Vec<OpenStep>>, Trouble> {
    let (exprs, mut state) = (cycle.exprs, cycle.before.clone());
    let (mut so_far, mut steps) = (vec![cycle.stem], Vec::new());
    for _ in 0..MOST_ROUNDS {
        let mut here = Substitution::zip(exprs, &cycle.before, &state);
        steps.extend(strategy.iter().map(|(command, terms)| (*command, here.all(terms))));
        so_far.push(here.apply(round));
        if cycle.may_be(so_far.iter().copied().chain(here.all(set)))? {
            return Ok(Some(steps));
        }
        state = here.all(result);
    }
    Ok(None)
}

/// The stem and then `looping`, with the values in the solver's model.
fn concrete(cycle: &mut Cycle, looping: &[OpenStep]) -> Result<(Step, Vec<Step>), Trouble> {
    let all = || cycle.stem_steps.iter().chain(looping);
    let terms = Vec::from_iter(all().flat_map(|step| &step.1).copied());
    let mut values = cycle.solver.values(&terms)?.into_iter();
    let mut steps = all().map(|(command, terms)| Step {
        command: *command,
        choices: values.by_ref().take(terms.len()).collect(),
    });
    Ok((steps.next().expect("a path has a start"), steps.collect()))
}
