//! The simulation of a program.

use hence_audit::Violation;
use hence_logic::Diagnostic;
use hence_model::{Interpreter, Move, Trace};

use super::{Choice, MOST_SIMULATED_MOVES, Simulation, pick};
use crate::Property;
use crate::film::Film;
use crate::model::ProgramView;
use crate::story::{self, Action, Ending, Narrator, Snapshot, Statement, Story};

pub(super) struct Run<'a> {
    narrator: Narrator<'a>,
    trace: Trace,
}

impl<'a> Run<'a> {
    pub fn new(model: ProgramView<'a>) -> Self {
        Self { narrator: Narrator::new(model), trace: Trace::default() }
    }

    fn enabled(&self) -> Vec<Move> {
        match self.narrator.failure {
            Some(_) => Vec::new(),
            None => self.interpreter().moves(&self.narrator.state),
        }
    }

    fn interpreter(&self) -> Interpreter<'a> {
        Interpreter::new(self.narrator.model.program)
    }
}

impl<'a> Simulation<'a> for Run<'a> {
    fn choices(&self) -> Vec<Choice<'a>> {
        let Narrator { model, state, .. } = &self.narrator;
        let choice = |taken: Move| Choice {
            statements: taken.sides().map(|side| Statement::of(*model, state, side)).collect(),
            values: Vec::new(),
        };
        self.enabled().into_iter().map(choice).collect()
    }

    fn take(&mut self, choice: usize) -> Result<Option<Vec<Action<'a>>>, Diagnostic> {
        Ok(self.enabled().get(choice).map(|&taken| {
            self.trace.moves.push(taken);
            self.narrator.play(taken, true)
        }))
    }

    fn undo(&mut self) -> Result<bool, Diagnostic> {
        let undone = self.trace.moves.pop().is_some();
        self.narrator = Narrator::new(self.narrator.model);
        for &taken in &self.trace.moves {
            self.narrator.play(taken, false);
        }
        Ok(undone)
    }

    fn wander(&mut self, seed: u64, steps: usize) -> Result<(), Diagnostic> {
        let mut random = fastrand::Rng::with_seed(seed);
        while (self.narrator.steps < steps || self.narrator.state.control.is_some())
            && self.moves() < MOST_SIMULATED_MOVES
        {
            let enabled = self.enabled();
            if enabled.is_empty() {
                break;
            }
            let taken = enabled[pick(&mut random, enabled.len())];
            self.trace.moves.push(taken);
            self.narrator.play(taken, false);
        }
        Ok(())
    }

    fn moves(&self) -> usize {
        self.trace.moves.len()
    }

    fn snapshot(&self) -> Snapshot<'a> {
        story::snapshot(self.narrator.model, &self.narrator.state)
    }

    fn ending(&self) -> Ending<'a> {
        let Narrator { model, state, failure, .. } = &self.narrator;
        let deadlock = || self.interpreter().is_deadlock(state).then_some(Violation::Deadlock);
        match failure.clone().or_else(deadlock) {
            Some(violation) => story::ending(model.sources, &violation),
            None if self.enabled().is_empty() => Ending::AtRest,
            None => Ending::Unfinished,
        }
    }

    fn film(&self, property: Option<&Property>) -> Film<'a> {
        self.narrator.model.film(&self.trace, property)
    }

    fn story(&self, most_moves: usize) -> Story<'a> {
        Story::replay(self.narrator.model, &self.trace, self.ending(), most_moves).0
    }
}
