//! One run of a model in the plain interpreter, with moves that chance or the user chooses.

use hence_audit::Violation;
use hence_model::{Interpreter, Move, Trace};

use crate::story::{self, Action, Ending, Narrator, Snapshot, Statement, Story};
use crate::{Error, Model, worker};

/// Hands `work` a simulation in the initial state, on a stack that is deep enough for it.
pub fn simulate<T: Send>(
    model: &Model,
    work: impl FnOnce(&mut Simulation) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    worker::run(|| {
        work(&mut Simulation { narrator: Narrator::new(model), trace: Trace::default() })
    })
}

pub struct Simulation<'a> {
    narrator: Narrator<'a>,
    trace: Trace,
}

impl<'a> Simulation<'a> {
    /// A random run stops here even inside a step, since an atomic sequence may never end.
    pub const MOST_MOVES: usize = 1_000_000;

    /// The enabled moves, each as its statement, or the two of a handshake. None after a failure.
    pub fn choices(&self) -> Vec<Vec<Statement<'a>>> {
        let Narrator { model, state, .. } = &self.narrator;
        let statements = |taken: Move| taken.sides().map(|side| Statement::of(model, state, side));
        self.enabled().into_iter().map(|taken| statements(taken).collect()).collect()
    }

    /// Takes one of the [`choices`](Self::choices), if there is one of this index.
    pub fn take(&mut self, choice: usize) -> Option<Vec<Action<'a>>> {
        let taken = *self.enabled().get(choice)?;
        self.trace.moves.push(taken);
        Some(self.narrator.play(taken, true))
    }

    /// Takes back the latest move, if there is one.
    pub fn undo(&mut self) -> bool {
        let undone = self.trace.moves.pop().is_some();
        self.narrator = Narrator::new(self.narrator.model);
        for &taken in &self.trace.moves {
            self.narrator.play(taken, false);
        }
        undone
    }

    /// Takes up to `steps` steps, with each enabled move as likely as any other.
    pub fn wander(&mut self, seed: u64, steps: usize) {
        let mut random = fastrand::Rng::with_seed(seed);
        while (self.narrator.steps < steps || self.narrator.state.control.is_some())
            && self.moves() < Self::MOST_MOVES
        {
            let enabled = self.enabled();
            if enabled.is_empty() {
                break;
            }
            // Drawn as `u64`, so that a seed means the same on every platform.
            let taken = enabled[random.u64(..enabled.len() as u64) as usize];
            self.trace.moves.push(taken);
            self.narrator.play(taken, false);
        }
    }

    pub fn moves(&self) -> usize {
        self.trace.moves.len()
    }

    pub fn snapshot(&self) -> Snapshot<'a> {
        story::snapshot(self.narrator.model, &self.narrator.state)
    }

    pub fn ending(&self) -> Ending<'a> {
        let Narrator { model, state, failure, .. } = &self.narrator;
        let deadlock = || self.interpreter().is_deadlock(state).then_some(Violation::Deadlock);
        match failure.clone().or_else(deadlock) {
            Some(violation) => story::ending(model.sources(), &violation),
            None if self.enabled().is_empty() => Ending::AtRest,
            None => Ending::Unfinished,
        }
    }

    /// The run so far, folded as by [`Story::tell`].
    pub fn story(&self, most_moves: usize) -> Story<'a> {
        Story::replay(self.narrator.model, &self.trace, self.ending(), most_moves).0
    }

    fn enabled(&self) -> Vec<Move> {
        match self.narrator.failure {
            Some(_) => Vec::new(),
            None => self.interpreter().moves(&self.narrator.state),
        }
    }

    fn interpreter(&self) -> Interpreter<'a> {
        Interpreter::new(&self.narrator.model.program)
    }
}
