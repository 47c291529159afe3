//! k-liveness (Claessen and Sörensson, FMCAD 2012) with IC3, for a bound that doubles until it works.
//!
//! A path with too many rounds often has a just loop in it, and that is a counterexample. Each bound
//! starts IC3 afresh, and the paper's stabilising constraints are not looked for.

use hence_logic::Stop;
use hence_logic::gates::Unfit;
use hence_model::system::liveness::{Method, Product};
use hence_model::system::{Attempt, Outcome, Path, Replayer, State};
use hence_solvers::portfolio::Pace;
use rustc_hash::FxHashMap;

use super::Task;
use crate::ic3;

/// What it takes to make a gate from a term, and to interpret one.
const TICKS_TO_ENCODE: u64 = 50;
const TICKS_TO_INTERPRET: u64 = 2;

pub(super) fn run(task: &Task, pace: &Pace) -> Result<Outcome, Unfit> {
    let mut most = 0;
    loop {
        let safety = task.reduce(Method::Rounds(most), pace)?;
        let size = safety.question.encoding.circuit.aig.size() as u64;
        pace.spend(size * TICKS_TO_ENCODE)?;
        let answer = ic3::run(&safety.question.prepared.circuit, ic3::Style::Thrifty, pace)?;
        let path = match safety.outcome(task.system, answer) {
            Outcome::Violated { path, .. } => path,
            other => return Ok(other),
        };
        let spend = || pace.spend(size * TICKS_TO_INTERPRET);
        if let Some((stem, end)) = just_loop(&task.product, &path, spend)? {
            let path = task.system.lasso(&path.start, &path.steps[..end], stem);
            return Ok(Outcome::Violated { path, shortest: false });
        }
        most = (2 * most).max(1);
    }
}

/// Two places of a path with the same state, and each justice condition true between them. Counting
/// rounds adds no choices, so the steps are also those of the product.
fn just_loop(
    Product { system, justice }: &Product,
    path: &Path,
    spend: impl Fn() -> Result<(), Stop>,
) -> Result<Option<(usize, usize)>, Stop> {
    let (mut replayer, mut state) = (Replayer::new(system), system.no_state());
    let mut first_visits = FxHashMap::<State, usize>::default();
    let mut last_true = vec![None; justice.len()];
    let steps = path.steps.iter().map(|step| (&system.transitions[step.command].command, step));
    let start = (&system.starts[path.start.command], &path.start);
    for (now, (command, step)) in [start].into_iter().chain(steps).enumerate() {
        spend()?;
        let Attempt::Taken(next) = replayer.attempt(&state, command, &step.choices) else { break };
        state = next;
        for (&condition, last) in justice.iter().zip(&mut last_true) {
            if replayer.truth(condition, &state, &state) == Some(true) {
                *last = Some(now);
            }
        }
        let first = *first_visits.entry(state.clone()).or_insert(now);
        if first < now && last_true.iter().all(|&last| last > Some(first)) {
            return Ok(Some((first, now)));
        }
    }
    Ok(None)
}
