//! The steps from one state of a transition system, for simulations and graphs.

use hence_explicit::{Split, Way};
use hence_logic::Diagnostic;
use hence_model::system::{Claim, Failure, FailureKind, State, Step, System};
use indexmap::IndexMap;

use crate::ticks;

const MOST_STARTS: usize = 1 << 14;

pub(crate) struct Moves<'a> {
    split: Split<'a>,
    /// The ways in which an assertion fails, a step has a run-time error, or nothing can move.
    failures: Vec<(&'a Failure, Way)>,
    coverage: Coverage,
}

/// What to do about a choice that has too many values to list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coverage {
    Refuse,
    Sample,
}

impl<'a> Moves<'a> {
    pub fn new(system: &'a System, coverage: Coverage) -> Result<Self, Diagnostic> {
        if coverage == Coverage::Refuse && system.timing.is_some() {
            return Err(refusal("a clocked system has a step for each real delay".into()));
        } else if system.without_approximation().is_some() {
            return Err(refusal("a flow whose rate varies is only bounded".into()));
        }
        let split = Split::new(system).map_err(refusal)?;
        let mut failures = Vec::new();
        for goal in &system.goals {
            let Claim::Safe(own) = &goal.claim else { continue };
            let is_built_in = |failure: &Failure| failure.kind != FailureKind::Condition;
            if own.iter().any(is_built_in) {
                let ways = split.failures(goal).map_err(refusal)?.into_iter();
                let ways = ways.map(|way| (&own[way.command], way));
                failures.extend(
                    ways.filter(|(failure, _)| is_built_in(failure) && system.is_exact(failure)),
                );
            }
        }
        Ok(Self { split, failures, coverage })
    }

    pub fn starts(&self) -> Result<Vec<(Step, State)>, Diagnostic> {
        let Split { system, starts, .. } = &self.split;
        self.take(&system.no_state(), starts.multiplied(&system.exprs, MOST_STARTS).iter())
    }

    /// The steps from `state`, other than idling.
    pub fn from(&self, state: &State) -> Result<Vec<(Step, State)>, Diagnostic> {
        let is_idling = |way: &Way| {
            let transition = &self.split.system.transitions[way.command];
            transition.command.is_idle() && transition.actors.is_empty()
        };
        let tick = self.split.system.timing.as_ref().map(|it| it.tick);
        let ways =
            self.split.steps.iter().filter(|way| !is_idling(way) && Some(way.command) != tick);
        let mut steps = self.take(state, ways)?;
        if let Some(tick) = tick {
            let ticks = ticks::sample(self.split.system, tick, state);
            steps.extend(ticks.ok_or_else(|| refusal("it takes a solver to find a delay".into()))?);
        }
        Ok(steps)
    }

    pub fn failure(&self, state: &State) -> Option<&'a Failure> {
        let mut values = self.split.system.valuation(state);
        let mut ways = self.failures.iter().filter(|(_, way)| !way.is_gap);
        ways.find(|(_, way)| values.truth(way.guard) == Some(true)).map(|&(failure, _)| failure)
    }

    /// One step for each command and result.
    fn take<'w>(
        &self,
        state: &State,
        ways: impl Iterator<Item = &'w Way>,
    ) -> Result<Vec<(Step, State)>, Diagnostic> {
        let system = self.split.system;
        let (mut values, mut taken, mut is_partial) =
            (system.valuation(state), IndexMap::new(), false);
        for way in ways {
            match values.truth(way.guard) {
                Some(false) => {}
                Some(true) if !way.is_gap => {
                    let (step, next) = way.take(system, state);
                    if next.contains(&None) {
                        is_partial = true;
                    } else {
                        taken.entry((way.command, next)).or_insert(step);
                    }
                }
                _ => is_partial = true,
            }
        }
        // A sample with nothing in it would pass for a state in which nothing can move.
        if is_partial && (self.coverage == Coverage::Refuse || taken.is_empty()) {
            return Err(refusal("a choice has too many values, or it takes a solver".into()));
        }
        Ok(taken.into_iter().map(|((_, next), step)| (step, next)).collect())
    }
}

fn refusal(cause: String) -> Diagnostic {
    Diagnostic::unlocated(format!("cannot list the steps of the model: {cause}"))
}
