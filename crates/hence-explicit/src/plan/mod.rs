//! Decides which searches run, in which order, and what their results mean.
//!
//! Every property first gets a glance, so that a hard one does not hold up the easy ones. Those that
//! are left then share the time.

mod job;
mod outcome;
mod portfolio;
mod question;
mod refutation;
mod replay;
mod rules;
mod specification;
mod warnings;

use std::time::{Duration, Instant};

use hence_cluster::Cluster;
use hence_compile::{COMPILE_AFTER, Population, Reductions};
use hence_model::{Budget, Finding, Interpreter, Program, Property, Requirement};

use crate::{Options, Storage};
use job::Job;
use portfolio::{Portfolio, Stage};
use replay::Replay;
pub use rules::Rules;

/// Choices that change no verdict. Tests vary them, so that small models take the paths that large
/// ones do.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// How many states a glance may store.
    pub glance: u64,
    /// How often a point is interpreted before it is compiled.
    pub compile_after: u32,
    /// Use nested depth-first search alone.
    pub depth_first: bool,
    /// The only reductions that may be used.
    pub reductions: Reductions,
    /// How far the unbounded integers of a system may stray, if the search is not to choose. This
    /// alone may make a verdict unknown.
    pub margin: Option<i64>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            glance: 20_000,
            compile_after: COMPILE_AFTER,
            depth_first: false,
            reductions: Reductions::all(),
            margin: None,
        }
    }
}

/// One finding for each of `properties`, in order. The program must have an initial state.
/// With a `cluster` it is collective, and all ranks find the same.
pub fn check_tuned(
    program: &Program,
    properties: &[&Property],
    options: &Options,
    tuning: &Tuning,
    cluster: Option<&Cluster>,
    budget: &Budget,
) -> Vec<Finding> {
    check_under(None, program, properties, options, tuning, cluster, budget)
}

pub fn check_under(
    rules: Option<&Rules>,
    program: &Program,
    properties: &[&Property],
    options: &Options,
    tuning: &Tuning,
    cluster: Option<&Cluster>,
    budget: &Budget,
) -> Vec<Finding> {
    let initial = Interpreter::new(program).initial().expect("the program has an initial state");
    let replay = Replay::new(program, &initial);
    let population = Population::guess(program, initial.clone());
    let mut portfolio = Portfolio { program, replay, options, tuning, rules, population, cluster };

    let is_safety = |(_, property): &(_, &Property)| {
        matches!(property.requirement, Requirement::Assertions | Requirement::NoDeadlock)
    };
    let (safety, others): (Vec<_>, Vec<_>) =
        properties.iter().copied().enumerate().partition(is_safety);
    let mut jobs = vec![Job::new(safety)];
    jobs.extend(others.into_iter().map(|property| Job::new([property])));

    // Whoever names a kind of storage, or asks for ranks or checkpoints, wants to see it at work.
    if tuning.glance > 0 && options.storage == Storage::Auto && cluster.is_none() {
        round(&mut jobs, &mut portfolio, Stage::Glance, budget);
    }
    let mut too_short = round(&mut jobs, &mut portfolio, Stage::Full, budget);
    // Jobs that finished early left time. It helps only if a job now gets more than it had.
    loop {
        let share =
            budget.share(open(&jobs)).remaining().filter(|&it| open(&jobs) > 0 && it > too_short);
        // Each rank has a clock of its own.
        let is_vetoed = cluster.is_some_and(|it| it.crew.any(share.is_none()));
        let Some(share) = share.filter(|_| !is_vetoed) else { break };
        too_short = round(&mut jobs, &mut portfolio, Stage::Full, budget).max(share);
    }
    jobs.iter_mut().for_each(|job| job.check_premises(&mut portfolio, budget));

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
