//! The simulation of a transition system. Of a choice with many values it offers only some.

use hence_logic::Diagnostic;
use hence_model::system::{Failure, State, Step};

use super::{Choice, MOST_SIMULATED_MOVES, Simulation, pick};
use crate::Property;
use crate::film::Film;
use crate::moves::{Coverage, Moves};
use crate::story::{Action, Ending, Snapshot, Story, SystemView};

pub(super) struct Run<'a> {
    view: SystemView<'a>,
    moves: Moves<'a>,
    start: Step,
    steps: Vec<Step>,
    /// One more than the steps.
    states: Vec<State>,
    failure: Option<&'a Failure>,
    enabled: Vec<(Step, State)>,
}

impl<'a> Run<'a> {
    pub fn new(view: SystemView<'a>, seed: u64) -> Result<Self, Diagnostic> {
        let moves = Moves::new(view.system, Coverage::Sample)?;
        let mut starts = moves.starts()?;
        if starts.is_empty() {
            return Err(Diagnostic::unlocated("the model has no initial state"));
        }
        let chosen = pick(&mut fastrand::Rng::with_seed(seed), starts.len());
        let (start, state) = starts.swap_remove(chosen);
        let (steps, failure, enabled) = Default::default();
        let mut run = Self { view, moves, start, steps, states: vec![state], failure, enabled };
        run.look_around()?;
        Ok(run)
    }

    fn state(&self) -> &State {
        &self.states[self.steps.len()]
    }

    fn look_around(&mut self) -> Result<(), Diagnostic> {
        self.failure = self.moves.failure(self.state());
        self.enabled = match self.failure {
            Some(_) => Vec::new(),
            None => self.moves.from(self.state())?,
        };
        Ok(())
    }

    fn advance(&mut self, choice: usize) -> Result<(), Diagnostic> {
        let (step, state) = self.enabled.swap_remove(choice);
        self.steps.push(step);
        self.states.push(state);
        self.look_around()
    }

    fn action(&self, (step, next): &(Step, State)) -> Action<'a> {
        self.view.action(self.steps.len() + 1, step, self.state(), next)
    }
}

impl<'a> Simulation<'a> for Run<'a> {
    fn choices(&self) -> Vec<Choice<'a>> {
        let choice = |way: &(Step, State)| {
            let Action { statement, mut choices, changes, .. } = self.action(way);
            if !way.0.choices.is_empty() {
                choices.extend(changes);
            }
            Choice { statements: vec![statement], values: choices }
        };
        self.enabled.iter().map(choice).collect()
    }

    fn take(&mut self, choice: usize) -> Result<Option<Vec<Action<'a>>>, Diagnostic> {
        let Some(way) = self.enabled.get(choice) else { return Ok(None) };
        let action = self.action(way);
        self.advance(choice)?;
        Ok(Some(vec![action]))
    }

    fn undo(&mut self) -> Result<bool, Diagnostic> {
        let undone = self.steps.pop().is_some();
        self.states.truncate(self.steps.len() + 1);
        self.look_around()?;
        Ok(undone)
    }

    fn wander(&mut self, seed: u64, steps: usize) -> Result<(), Diagnostic> {
        let mut random = fastrand::Rng::with_seed(seed);
        while self.moves() < steps.min(MOST_SIMULATED_MOVES) && !self.enabled.is_empty() {
            self.advance(pick(&mut random, self.enabled.len()))?;
        }
        Ok(())
    }

    fn moves(&self) -> usize {
        self.steps.len()
    }

    fn snapshot(&self) -> Snapshot<'a> {
        self.view.snapshot(self.state())
    }

    fn ending(&self) -> Ending<'a> {
        match self.failure {
            Some(failure) => self.view.ending(failure),
            None if self.enabled.is_empty() && self.view.system.timing.is_some() => {
                Ending::Timelock
            }
            None if self.enabled.is_empty() => Ending::AtRest,
            None => Ending::Unfinished,
        }
    }

    fn film(&self, property: Option<&Property>) -> Film<'a> {
        self.view.film(self.states.iter().cloned(), &self.steps, [None; 2], property)
    }

    fn story(&self, most_moves: usize) -> Story<'a> {
        let (story, _) = self.view.replay(&self.start, &self.steps, None, most_moves, |_, _| None);
        Story { ending: self.ending(), ..story }
    }
}
