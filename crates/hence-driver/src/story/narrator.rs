//! Follows a run move by move, and keeps track of its steps, processes and messages.

use std::cmp::Ordering;

use hence_audit::Violation;
use hence_model::{Interpreter, Message, Move, State};

use super::actions::Played;
use super::{Action, Life, Passage, ProcessName};
use crate::model::ProgramView;

pub(crate) struct Narrator<'a> {
    pub model: ProgramView<'a>,
    /// A move that has a run-time error leaves it as it was.
    pub state: State,
    pub steps: usize,
    moves: usize,
    /// What went wrong in the latest move.
    pub failure: Option<Violation>,
    pub lives: Vec<Life<'a>>,
    pub passages: Vec<Passage>,
    /// For each channel, the passages of the messages in it.
    waiting: Vec<Vec<usize>>,
}

impl<'a> Narrator<'a> {
    pub fn new(model: ProgramView<'a>) -> Self {
        let program = model.program;
        let state = Interpreter::new(program).initial().expect("a model has an initial state");
        let life =
            |pid| Life { process: ProcessName::of(program, &state, pid), start: 0, end: None };
        Self {
            model,
            steps: 0,
            moves: 0,
            failure: None,
            lives: (0..state.processes.len()).map(life).collect(),
            passages: Vec::new(),
            waiting: vec![Vec::new(); state.channels.len()],
            state,
        }
    }

    /// Takes an enabled move. Its actions cost more than the move, so they come only if `told`.
    pub fn play(&mut self, taken: Move, told: bool) -> Vec<Action<'a>> {
        self.steps += usize::from(self.state.control.is_none());
        self.moves += 1;
        let result = Interpreter::new(self.model.program).apply(&self.state, taken);
        let effect = result.as_ref().ok();
        let passage = effect.and_then(|effect| {
            Some(self.follow_message(effect.message.as_ref()?, &effect.state, taken))
        });
        let (model, step, number, before) = (self.model, self.steps, self.moves, &self.state);
        let played = Played { model, step, number, taken, before, effect, passage };
        let actions = if told { played.actions().collect() } else { Vec::new() };
        match result {
            Ok(effect) => {
                self.failure = effect.failed.map(Violation::Assertion);
                self.follow_processes(&effect.state);
                // Channels come and go with the youngest process, so at the end of the list.
                self.waiting.resize(effect.state.channels.len(), Vec::new());
                self.state = effect.state;
            }
            Err(fault) => self.failure = Some(Violation::Fault(fault)),
        }
        actions
    }

    /// Returns the message's passage.
    fn follow_message(&mut self, message: &Message, after: &State, taken: Move) -> usize {
        let (now, fresh) = (self.moves, self.passages.len());
        if taken.partner.is_some() {
            self.passages.push(Passage { sent: now, received: Some(now) });
            return fresh;
        }
        let waiting = &mut self.waiting[message.channel];
        match after.channels[message.channel].messages.len().cmp(&waiting.len()) {
            Ordering::Greater => {
                self.passages.push(Passage { sent: now, received: None });
                waiting.insert(message.position, fresh);
                fresh
            }
            Ordering::Less => {
                let passage = waiting.remove(message.position);
                self.passages[passage].received = Some(now);
                passage
            }
            Ordering::Equal => waiting[message.position],
        }
    }

    fn follow_processes(&mut self, after: &State) {
        let count = self.state.processes.len();
        if after.processes.len() > count {
            let process = ProcessName::of(self.model.program, after, count);
            self.lives.push(Life { process, start: self.moves, end: None });
        } else if after.processes.len() < count
            && let Some(youngest) = self.lives.iter_mut().rfind(|life| life.end.is_none())
        {
            youngest.end = Some(self.moves);
        }
    }
}
