//! Exact delays for a cycle of zones. No delays may repeat exactly, so the cycle is unrolled until it
//! starts twice in one region.

use hence_logic::fol::RBig;
use hence_model::automata::{End, Predicate, Replay, Run, Runs};
use rustc_hash::FxHashMap;

use super::Product;
use super::cycles::Lasso;
use crate::graph::Graph;
use crate::timing::steps;
use crate::{Flow, Halt, Job};

const MOST_LEGS: usize = 1 << 18;

pub fn time(
    job: Job,
    product: &mut Product,
    lasso: &Lasso,
    predicates: &[Predicate],
    runs: Runs,
) -> Flow<Run> {
    let stem = product.follow(&lasso.stem)?.legs.len();
    let mut course = product.follow(&[&lasso.stem[..], &lasso.cycle].concat())?;
    let cycle = course.legs[stem..].to_vec();
    if cycle.iter().all(|leg| leg.sides.is_empty()) {
        let mut run = course.run(job.rules, End::Rest, job.budget)?;
        // The rest includes the last delay, unless it is what leads into a deadlock.
        run.steps.pop_if(|step| step.sides.is_empty() && runs == Runs::Divergent);
        return Ok(run);
    }
    // Rounds are counted from just after a move, so that each is a whole number of steps.
    let first = stem + 1 + cycle.iter().position(|leg| !leg.sides.is_empty()).unwrap_or(0);
    for rounds in (1..).map(|it| 1 << it).take_while(|it| *it <= 4 || it * cycle.len() <= MOST_LEGS)
    {
        let missing = stem + (rounds + 1) * cycle.len() - course.legs.len();
        course.legs.extend(cycle.iter().cycle().take(missing).cloned());
        let moves = |legs: &[_]| steps(legs, &vec![RBig::ZERO; legs.len()]).len();
        let (first, period) = (moves(&course.legs[..first]), moves(&cycle));
        let mut run = course.run(job.rules, End::Stop, job.budget)?;
        if let Some((start, end)) = repetition(job, &run, first, period, predicates, runs)? {
            run.steps.truncate(end);
            return Ok(Run { end: End::Loop(start), ..run });
        }
    }
    Err(Halt::Unknown("the zones have a cycle that violates it, but no short run repeats".into()))
}

/// Two numbers of steps, each `first` plus whole periods, between which the run can be repeated.
fn repetition(
    job: Job,
    run: &Run,
    first: usize,
    period: usize,
    predicates: &[Predicate],
    runs: Runs,
) -> Flow<Option<(usize, usize)>> {
    let mut replay = Replay::start(job.rules, &run.start).map_err(|_| Halt::Spurious)?;
    let mut knots = Vec::new();
    for (count, step) in (1..).zip(&run.steps).filter(|(_, step)| !step.sides.is_empty()) {
        job.budget.poll()?;
        for predicate in predicates {
            let shape = replay.interpreter.shape(predicate)?;
            replay.note(&shape);
        }
        replay.step(step).map_err(|_| Halt::Spurious)?;
        if count == first {
            replay.forget_notes();
        }
        if count >= first && (count - first).is_multiple_of(period) {
            knots.push((count, replay.clocks.clone()));
        }
    }
    let mut earliest = FxHashMap::default();
    Ok(knots.iter().find_map(|(end, clocks)| {
        let (start, then) = *earliest.entry(replay.region(clocks)).or_insert((*end, &clocks.now));
        let advances = runs == Runs::Maximal || &clocks.now - then >= RBig::ONE;
        (start < *end && advances).then_some((start, *end))
    }))
}
