//! Breadth-first search on the values of the plain interpreter, for what cannot be compiled:
//! sequences, maps, data, reals and large numbers.
//!
//! Limits: safety only, one thread, and some hundreds of thousands of states.

use std::sync::atomic::Ordering::Relaxed;

use hence_compile::ways::Way;
use hence_logic::fol::Value;
use hence_model::system::{End, Outcome, Path, State};
use hence_model::{Budget, Stop};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::split::{Split, steps};

/// Most such systems are infinite, so the search ends when its states take this many bytes.
const MOST_BYTES: usize = 128 << 20;
const MOST_STARTS: usize = 1 << 16;

struct Plain<'a> {
    split: &'a Split<'a>,
    /// In the order in which they were found, each with its parent and the way from there.
    states: IndexMap<State, (Option<usize>, &'a Way), FxBuildHasher>,
    bytes: usize,
    /// Some step was left out.
    is_partial: bool,
}

/// For each list of failures its outcome, and how many states were stored.
pub fn search(split: &Split, goals: &[&[Way]], budget: &Budget) -> (Vec<Outcome>, u64) {
    let starts = split.starts.multiplied(&split.system.exprs, MOST_STARTS);
    let mut plain = Plain { split, states: IndexMap::default(), bytes: 0, is_partial: false };
    let mut outcomes = vec![Outcome::Exhausted; goals.len()];
    let doubt = match plain.run(&starts, goals, &mut outcomes, budget) {
        Err(stop) => Some(stop.to_string()),
        Ok(false) => Some(format!(
            "explicit search found no violation in {} states, and there may be infinitely many",
            plain.states.len()
        )),
        Ok(true) => plain.is_partial.then(|| split.shortfall(false)),
    };
    if let Some(doubt) = doubt {
        let open = outcomes.iter_mut().filter(|outcome| matches!(outcome, Outcome::Exhausted));
        open.for_each(|outcome| *outcome = Outcome::Unknown(doubt.clone()));
    }
    (outcomes, plain.states.len() as u64)
}

impl<'a> Plain<'a> {
    /// Returns whether it has seen all states, or need not.
    fn run(
        &mut self,
        starts: &'a [Way],
        goals: &[&[Way]],
        outcomes: &mut [Outcome],
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (system, mut memory) = (self.split.system, budget.reservation());
        self.expand(None, &system.no_state(), starts);
        let mut at = 0;
        while let Some((state, _)) = self.states.get_index(at) {
            budget.poll()?;
            memory.resize(self.bytes)?;
            budget.progress().states.store(self.states.len() as u64, Relaxed);
            let state = state.clone();
            for (failures, outcome) in goals.iter().zip(&mut *outcomes) {
                if matches!(outcome, Outcome::Exhausted)
                    && let Some(failure) = self.enabled(&state, failures).first()
                {
                    let (path, shortest) = (self.path(at, failure), !self.is_partial);
                    *outcome = Outcome::Violated { path, shortest };
                }
            }
            if outcomes.iter().all(|outcome| matches!(outcome, Outcome::Violated { .. })) {
                break;
            }
            if self.bytes <= MOST_BYTES {
                self.expand(Some(at), &state, &self.split.steps);
            }
            at += 1;
        }
        Ok(self.bytes <= MOST_BYTES)
    }

    fn enabled<'w>(&mut self, state: &State, ways: &'w [Way]) -> Vec<&'w Way> {
        let mut valuation = self.split.system.valuation(state);
        let is_enabled = |way: &&Way| match valuation.truth(way.guard) {
            Some(truth) if !truth || !way.is_gap => truth,
            _ => {
                self.is_partial = true;
                false
            }
        };
        ways.iter().filter(is_enabled).collect()
    }

    fn expand(&mut self, parent: Option<usize>, state: &State, ways: &'a [Way]) {
        for way in self.enabled(state, ways) {
            let (_, next) = way.take(self.split.system, state);
            if next.contains(&None) {
                self.is_partial = true;
            } else if !self.states.contains_key(&next) {
                self.bytes += 80 + next.iter().flatten().map(bytes).sum::<usize>();
                self.states.insert(next, (parent, way));
            }
        }
    }

    fn path(&self, last: usize, failure: &Way) -> Path {
        let ancestors = std::iter::successors(Some(last), |&at| self.states[at].0);
        let ways: Vec<&Way> = ancestors.map(|at| self.states[at].1).collect();
        let mut steps = steps(self.split.system, ways.into_iter().rev().chain([failure]));
        let end = End::Failure(steps.pop().expect("the failure is the last step"));
        Path { start: steps.remove(0), steps, end }
    }
}

/// About what it costs to store a value, or to compare it.
fn bytes(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Bool(_) => 0,
            Value::Number(number) => {
                8 * (number.numerator().as_sign_words().1.len()
                    + number.denominator().as_words().len())
            }
            Value::Array(array) => {
                let entries = array.exceptions.iter().map(|(at, value)| bytes(at) + bytes(value));
                bytes(&array.default) + entries.sum::<usize>()
            }
            Value::Sequence(parts) | Value::Data(_, parts) => parts.iter().map(bytes).sum(),
        }
}
