//! Decides which searches run, in which order, and what their results mean.
//!
//! Every property first gets a glance, so that a hard one does not hold up the easy ones. Those that
//! are left then share the time.

mod job;
mod portfolio;
mod question;
mod replay;

use std::time::{Duration, Instant};

use hence_compile::{Population, Settings};
use hence_model::{Budget, Finding, Interpreter, Program, Property, Requirement};

use crate::Options;
use job::Job;
use portfolio::{Portfolio, Stage};
use replay::Replay;

/// Choices that change no verdict. Tests vary them, so that small models take the paths that large
/// ones do.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// How many states a glance may store.
    pub glance: u64,
    /// See [`Settings::compile_after`].
    pub compile_after: u32,
    /// Use nested depth-first search alone.
    pub depth_first: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            glance: 20_000,
            compile_after: Settings::default().compile_after,
            depth_first: false,
        }
    }
}

/// One finding for each of `properties`, in order. The program must have an initial state.
pub fn check(
    program: &Program,
    properties: &[&Property],
    options: &Options,
    budget: &Budget,
) -> Vec<Finding> {
    check_tuned(program, properties, options, &Tuning::default(), budget)
}

pub fn check_tuned(
    program: &Program,
    properties: &[&Property],
    options: &Options,
    tuning: &Tuning,
    budget: &Budget,
) -> Vec<Finding> {
    let initial = Interpreter::new(program).initial().expect("the program has an initial state");
    let replay = Replay::new(program, &initial);
    let mut portfolio =
        Portfolio { options, tuning, population: Population::guess(program, initial.clone()) };

    let is_safety = |(_, property): &(_, &Property)| {
        matches!(property.requirement, Requirement::Assertions | Requirement::NoDeadlock)
    };
    let (safety, others): (Vec<_>, Vec<_>) =
        properties.iter().copied().enumerate().partition(is_safety);
    let mut jobs = vec![Job::new(program, &replay, safety)];
    jobs.extend(others.into_iter().map(|property| Job::new(program, &replay, [property])));

    if tuning.glance > 0 {
        round(&mut jobs, &mut portfolio, Stage::Glance, budget);
    }
    let mut too_short = round(&mut jobs, &mut portfolio, Stage::Full, budget);
    // Jobs that finished early left time. It helps only if a job now gets more than it had.
    while let Some(share) =
        budget.share(open(&jobs)).remaining().filter(|&share| open(&jobs) > 0 && share > too_short)
    {
        too_short = round(&mut jobs, &mut portfolio, Stage::Full, budget).max(share);
    }

    let mut entries: Vec<_> = jobs.into_iter().flat_map(|job| job.entries).collect();
    entries.sort_by_key(|entry| entry.place);
    entries.into_iter().map(|entry| entry.finding).collect()
}

fn open(jobs: &[Job]) -> usize {
    jobs.iter().filter(|job| job.is_open()).count()
}

/// Runs the open jobs, and returns the shortest time that one of them had and found too short.
fn round(jobs: &mut [Job], portfolio: &mut Portfolio, stage: Stage, budget: &Budget) -> Duration {
    let mut shortest = Duration::MAX;
    for index in 0..jobs.len() {
        if jobs[index].is_open() {
            let (start, share) = (Instant::now(), budget.share(open(&jobs[index..])));
            jobs[index].run(portfolio, stage, &share);
            if jobs[index].is_open() {
                shortest = shortest.min(start.elapsed());
            }
        }
    }
    shortest
}
