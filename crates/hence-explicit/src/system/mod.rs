//! Transition systems on the explicit engine.
//!
//! ```text
//! System -> split into ways -+-> raise -> Program + Rules -> the usual searches
//!                            +-> plain search, for what cannot be compiled
//! ```
//!
//! Integers without bounds are searched inside a [window](window::Window), and of a choice with too
//! many values only some are tried. A search that reaches the edge of either goes on for a while to
//! find violations, and never says holds. One that does not is as good as any.

mod compiled;
mod flow;
mod plain;
mod raise;
mod split;
mod starts;
mod window;

use std::time::Instant;

use hence_cluster::Cluster;
use hence_compile::Events;
use hence_compile::ways::Obstacle;
pub use hence_compile::ways::Way;
use hence_logic::Diagnostic;
use hence_model::Budget;
use hence_model::system::{Claim, Finding, Goal, Outcome, System};

use crate::{Options, Tuning};
use compiled::{Compiled, Target};
pub use split::Split;

/// How far integers may stray at first: some times the largest constant, within these limits.
const LEAST_MARGIN: i64 = 1 << 10;
const MOST_MARGIN: i64 = 1 << 22;
/// After a search of fewer states than this has left its window, one with a wide margin follows.
const WIDE_EFFORT: u64 = 200_000;
const WIDE_MARGIN: i64 = 1 << 56;

#[derive(Clone, Copy)]
struct Settings<'a> {
    options: &'a Options,
    tuning: &'a Tuning,
    cluster: Option<&'a Cluster>,
}

/// How well a system suits explicit search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fit {
    /// Given time and memory, a search decides its goals.
    Finite,
    /// A search can find violations, and decides the goals if it happens to see all states.
    Unbounded,
    /// Why no search can start.
    Unfit(String),
}

pub fn fit(system: &System) -> Fit {
    let split = match Split::new(system) {
        Ok(split) => split,
        Err(reason) => return Fit::Unfit(reason),
    };
    let is_whole = |it: Compiled| it.window.is_whole;
    if !split.has_gaps() && Compiled::new(&split, &[], 0).is_ok_and(is_whole) {
        Fit::Finite
    } else {
        Fit::Unbounded
    }
}

/// One finding for each of `goals`, in order. Fairness is that of the system, not of `options`.
pub fn check_system(
    system: &System,
    goals: &[&Goal],
    options: &Options,
    budget: &Budget,
) -> Vec<Finding> {
    check_system_tuned(system, goals, options, &Tuning::default(), None, budget)
}

/// With a `cluster` it is collective.
pub fn check_system_tuned(
    system: &System,
    goals: &[&Goal],
    options: &Options,
    tuning: &Tuning,
    cluster: Option<&Cluster>,
    budget: &Budget,
) -> Vec<Finding> {
    let split = match Split::new(system) {
        Ok(split) => split,
        Err(reason) => return vec![refusal(&reason); goals.len()],
    };
    let failures: Vec<_> = goals.iter().map(|goal| split.failures(goal)).collect();
    let mut findings = Vec::new();
    // By batch, the places of its goals and their targets.
    let mut batches: Vec<(Vec<usize>, Vec<Target>)> = Vec::new();
    let mut shared = None;
    for (place, (goal, failures)) in goals.iter().zip(&failures).enumerate() {
        let failures = match failures {
            Ok(failures) => failures,
            Err(reason) => {
                findings.push((place, refusal(reason)));
                continue;
            }
        };
        // What it takes to watch steps makes states differ, which other goals should not pay for.
        let is_alone = watches_steps(system, goal);
        let has_room = |&at: &usize| !is_alone && batches[at].0.len() < Events::MOST_ALARMS;
        let at = shared.filter(has_room).unwrap_or(batches.len());
        batches.resize_with(batches.len().max(at + 1), Default::default);
        batches[at].0.push(place);
        batches[at].1.push(Target { goal, failures });
        shared = if is_alone { shared } else { Some(at) };
    }
    let settings = Settings { options, tuning, cluster };
    for (done, (places, targets)) in batches.iter().enumerate() {
        let found = search(&split, targets, settings, &budget.share(batches.len() - done));
        findings.extend(places.iter().copied().zip(found));
    }
    if split.starts.products.is_empty() {
        let warning = Diagnostic::unlocated("the model has no initial state");
        findings.iter_mut().for_each(|(_, finding)| finding.warnings = vec![warning.clone()]);
    }
    findings.sort_by_key(|&(place, _)| place);
    findings.into_iter().map(|(_, finding)| finding).collect()
}

/// Whether some atom speaks of the next state.
fn watches_steps(system: &System, goal: &Goal) -> bool {
    let Claim::Temporal(formula) = &goal.claim else { return false };
    let atoms = system.assumptions.iter().chain([formula]).flat_map(|it| it.atoms());
    let free = system.exprs.free_variables(atoms.copied());
    system.variables.iter().any(|variable| free.contains(&variable.next))
}

fn search(split: &Split, targets: &[Target], settings: Settings, budget: &Budget) -> Vec<Finding> {
    let fixed = settings.tuning.margin;
    let margin = fixed.unwrap_or_else(|| margin(split, targets));
    let mut results = match Compiled::new(split, targets, margin) {
        Ok(compiled) if compiled.window.is_whole || fixed.is_some() => {
            compiled.check(targets, u64::MAX, settings, budget)
        }
        Ok(compiled) => {
            let mut results = compiled.check(targets, u64::MAX, settings, budget);
            widen(split, targets, &mut results, settings, budget);
            results
        }
        Err(obstacle) => vec![Err(obstacle); targets.len()],
    };

    let is_left =
        |&at: &usize| results[at].is_err() && matches!(targets[at].goal.claim, Claim::Safe(_));
    let left: Vec<usize> = (0..targets.len()).filter(is_left).collect();
    if !left.is_empty() {
        settings.cluster.inspect(|it| it.tell("this model cannot be compiled, so each rank searches all of it, with no checkpoints"));
        let (start, goals) =
            (Instant::now(), Vec::from_iter(left.iter().map(|&at| targets[at].failures)));
        let (outcomes, states) = plain::search(split, &goals, budget);
        for (at, outcome) in left.into_iter().zip(outcomes) {
            results[at] = Ok(finding(outcome, Some(states), start.elapsed().as_secs_f64()));
        }
    }
    let refuse = |obstacle: Obstacle| {
        refusal(&format!("it checks only safety where there are {}", obstacle.describe()))
    };
    results.into_iter().map(|result| result.unwrap_or_else(refuse)).collect()
}

/// Where numbers grow fast, a search leaves its window with few states, and can afford a wider one.
fn widen(
    split: &Split,
    targets: &[Target],
    results: &mut [Result<Finding, Obstacle>],
    settings: Settings,
    budget: &Budget,
) {
    let is_open =
        |it: &Finding| matches!(it.outcome, Outcome::Unknown(_)) && it.states < Some(WIDE_EFFORT);
    let open =
        targets.iter().zip(results).filter_map(|(&it, result)| Some((it, result.as_mut().ok()?)));
    let (targets, findings): (Vec<_>, Vec<_>) = open.filter(|(_, it)| is_open(it)).unzip();
    if !targets.is_empty()
        && settings.cluster.map_or(budget.poll().is_ok(), |it| !it.crew.any(budget.poll().is_err()))
        && let Ok(compiled) = Compiled::new(split, &targets, WIDE_MARGIN)
    {
        let wider = compiled.check(&targets, WIDE_EFFORT, settings, budget);
        for (finding, wider) in findings.into_iter().zip(wider) {
            if let Ok(wider) = wider {
                *finding = Finding { seconds: finding.seconds + wider.seconds, ..wider };
            }
        }
    }
}

fn margin(split: &Split, targets: &[Target]) -> i64 {
    let exprs = &split.system.exprs;
    let ways = split.steps.iter().chain(targets.iter().flat_map(|target| target.failures));
    let values = split.steps.iter().flat_map(|way| &way.assignments).map(|&(_, value)| value);
    let formulas = targets.iter().filter_map(|target| match &target.goal.claim {
        Claim::Temporal(formula) => Some(formula.atoms()),
        _ => None,
    });
    let roots = ways.map(|way| way.guard).chain(values).chain(formulas.flatten().copied());
    let size =
        |part| Some(i64::try_from(exprs.as_number(part)?.numerator()).ok()?.saturating_abs());
    let largest = exprs.subexpressions(roots).into_iter().filter_map(size).max().unwrap_or(0);
    largest.saturating_mul(4).clamp(LEAST_MARGIN, MOST_MARGIN)
}

fn finding(outcome: Outcome, states: Option<u64>, seconds: f64) -> Finding {
    Finding { outcome, engine: "explicit", states, seconds, warnings: Vec::new() }
}

fn refusal(reason: &str) -> Finding {
    finding(Outcome::Unknown(format!("explicit search cannot check this: {reason}")), None, 0.0)
}
