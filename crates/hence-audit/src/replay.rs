//! That a trace is a path of the program, and its loop a loop: obligations 1 to 4.

use hence_logic::Term;
use hence_model::{Budget, Effect, Fault, Interpreter, Move, Program, State, Tallies, Trace};

use crate::Refusal;

/// A place in a trace. Every move before it has been checked.
#[derive(Clone)]
pub(crate) struct Replay<'a> {
    pub interpreter: Interpreter<'a>,
    pub trace: &'a Trace,
    pub state: State,
    /// What the property reads, if it is not part of the program.
    pub watched: Vec<Term>,
    budget: &'a Budget,
    taken: usize,
}

impl<'a> Replay<'a> {
    pub fn start(
        program: &'a Program,
        trace: &'a Trace,
        budget: &'a Budget,
    ) -> Result<Self, Refusal> {
        let interpreter = Interpreter::new(program);
        let state = interpreter.initial().map_err(|fault| Refusal::NoInitialState(fault.kind))?;
        Ok(Self { interpreter, trace, state, watched: Vec::new(), budget, taken: 0 })
    }

    /// What the next move does, if the state allows it.
    pub fn next_effect(&self) -> Result<Result<Effect, Fault>, Refusal> {
        self.budget.poll()?;
        let next = self.trace.moves[self.taken];
        if !self.interpreter.moves(&self.state).contains(&next) {
            return Err(Refusal::NotEnabled(self.taken + 1));
        }
        Ok(self.interpreter.apply(&self.state, next))
    }

    /// Goes on until `end` moves are taken, and shows `visit` each with the state before it.
    pub fn advance(
        &mut self,
        end: usize,
        mut visit: impl FnMut(&State, Move) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        while self.taken < end {
            let effect =
                self.next_effect()?.map_err(|fault| Refusal::Faulty(self.taken + 1, fault.kind))?;
            visit(&self.state, self.trace.moves[self.taken])?;
            self.state = effect.state;
            self.taken += 1;
        }
        Ok(())
    }

    /// Visits the settled states before the loop, or all of them if there is no loop.
    pub fn stem(mut self, mut visit: impl Visitor) -> Result<Option<Loop<'a>>, Refusal> {
        let length = self.trace.moves.len();
        let end = self.trace.loop_start.unwrap_or(length);
        if end > length {
            return Err(Refusal::LoopOutside);
        }
        self.advance(end, |state, _| visit_settled(state, &mut visit))?;
        let has_loop = self.trace.loop_start.is_some();
        if self.state.control.is_some() {
            return Err(if has_loop { Refusal::LoopInsideStep } else { Refusal::EndsInsideStep });
        }
        if !has_loop {
            visit(&self.state, self.interpreter.is_halted(&self.state))?;
            return Ok(None);
        }
        if end == length && !self.interpreter.is_halted(&self.state) {
            return Err(Refusal::NotHalted);
        }
        Ok(Some(Loop { start: self }))
    }
}

/// Is given a settled state, and whether the run has ended there.
pub(crate) trait Visitor: FnMut(&State, bool) -> Result<(), Refusal> {}
impl<F: FnMut(&State, bool) -> Result<(), Refusal>> Visitor for F {}

/// The trace goes on from `state` to another settled state, so the run has not ended.
fn visit_settled(state: &State, visit: &mut impl Visitor) -> Result<(), Refusal> {
    if state.control.is_none() { visit(state, false) } else { Ok(()) }
}

/// The loop of a trace. That it closes is checked at the end of each round.
pub(crate) struct Loop<'a> {
    start: Replay<'a>,
}

impl Loop<'_> {
    /// Goes round once, and shows `visit` each move with the state before it.
    pub fn moves(
        &self,
        visit: impl FnMut(&State, Move) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let mut replay = self.start.clone();
        replay.budget.poll()?;
        replay.advance(replay.trace.moves.len(), visit)?;
        let tallies = Tallies::new(replay.interpreter.program, replay.watched);
        let closes = tallies.forget(&replay.state) == tallies.forget(&self.start.state);
        if closes { Ok(()) } else { Err(Refusal::LoopOpen) }
    }

    /// Goes round once, and visits the settled states. A run that has ended repeats its last.
    pub fn states(&self, mut visit: impl Visitor) -> Result<(), Refusal> {
        if self.start.taken == self.start.trace.moves.len() {
            visit(&self.start.state, true)?;
        }
        self.moves(|state, _| visit_settled(state, &mut visit))
    }
}
