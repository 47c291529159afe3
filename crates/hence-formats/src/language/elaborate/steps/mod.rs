//! Steps, built by running their statements on symbols.
//!
//! A [`Step`] has the values that were written so far, in terms of the state before it and of its
//! choices, and a list of [`Event`]s that may stop it on the way. `commands` turns the list into a
//! guard and the failures of `assertions`.

mod actions;
mod channels;
mod commands;
mod composition;
mod control;
mod deadlock;
mod environment;
mod moves;
mod places;
mod processes;
mod scheduling;
mod statements;
mod syncs;
mod time;

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::Choice;
use rustc_hash::FxHashMap;

use super::{Elaborator, Result};
pub use actions::{Index, Instance};
pub use commands::fault_where;
pub use composition::{Piece, Takers};
pub use environment::Environment;
pub use moves::Move;
pub use places::Access;
pub use processes::Process;

#[derive(Default)]
pub struct Step {
    pub choices: Vec<Choice>,
    /// In the order in which they would happen.
    pub events: Vec<Event>,
    pub written: FxHashMap<Expr, Expr>,
}

#[derive(Clone)]
pub struct Event {
    /// It happens where this is true, unless an earlier one has stopped the step.
    pub condition: Expr,
    pub kind: EventKind,
}

#[derive(Clone, PartialEq, Eq)]
pub enum EventKind {
    /// The step is not enabled.
    Block,
    Fault(Rc<str>, Span),
    /// An assertion fails, which does not stop the step.
    Assertion(Span),
    /// The function that is being defined calls itself with these arguments.
    Recursion(Vec<Expr>),
}

impl Elaborator<'_> {
    fn note(&mut self, condition: Expr, kind: EventKind) {
        if condition != Expr::FALSE {
            self.step.events.push(Event { condition, kind });
        }
    }

    pub fn wait_for(&mut self, condition: Expr) {
        self.note(self.exprs.not(condition), EventKind::Block);
    }

    pub fn fault_unless(&mut self, condition: Expr, message: String, span: Span) {
        let doubtful = self.bounds.trimmed(condition);
        self.note(self.exprs.not(doubtful), EventKind::Fault(message.into(), span));
    }

    /// If this says no, it may still be impossible.
    pub fn cannot_happen(&mut self, condition: Expr) -> bool {
        // With them all, reading many axioms would take quadratic time.
        let constraints = self.system.constraints.chunks(500).next().unwrap_or_default();
        let in_a_state = || self.exprs.and(constraints.iter().copied().chain([condition]));
        self.bounds.is_impossible(condition)
            || !constraints.is_empty() && self.bounds.is_impossible(in_a_state())
    }

    /// Builds something whose events happen only under a `condition`.
    pub fn only_if<T>(
        &mut self,
        condition: Expr,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mark = self.step.events.len();
        let result = build(self)?;
        self.guard_since(mark, condition);
        Ok(result)
    }

    pub fn guard_since(&mut self, mark: usize, condition: Expr) {
        self.work += self.step.events.len() - mark;
        for event in self.step.events.split_off(mark) {
            self.note(self.exprs.and([condition, event.condition]), event.kind);
        }
    }

    /// Drops the events that plainly never happen.
    pub fn tidy_since(&mut self, mark: usize) {
        for event in self.step.events.split_off(mark) {
            if matches!(event.kind, EventKind::Recursion(_)) || !self.cannot_happen(event.condition)
            {
                self.step.events.push(event);
            }
        }
    }

    /// Substitutes in `cells` too.
    pub fn substitute_since(
        &mut self,
        mark: usize,
        cells: &mut [Expr],
        substitution: &mut Substitution,
    ) {
        cells.iter_mut().for_each(|cell| *cell = substitution.apply(*cell));
        for Event { condition, kind } in self.step.events.split_off(mark) {
            let kind = match kind {
                EventKind::Recursion(arguments) => {
                    EventKind::Recursion(substitution.all(&arguments))
                }
                other => other,
            };
            self.note(substitution.apply(condition), kind);
        }
    }

    /// Builds a step of its own, and then goes back to the current one.
    pub fn new_step<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Step)> {
        let outer = std::mem::take(&mut self.step);
        let result = build(self);
        let step = std::mem::replace(&mut self.step, outer);
        Ok((result?, step))
    }

    /// Works something out in a state, outside the current step.
    pub fn apart<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Event>)> {
        let (result, step) = self.new_step(|this| build(this).inspect(|_| this.tidy_since(0)))?;
        Ok((result, step.events))
    }

    /// Runs something only under a `condition`.
    fn run_if(&mut self, condition: Expr, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.branch(condition, run, |_| Ok(()))
    }

    fn branch(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> Result<()>,
        otherwise: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let before = self.step.written.clone();
        self.only_if(condition, then)?;
        let written = std::mem::replace(&mut self.step.written, before);
        self.only_if(self.exprs.not(condition), otherwise)?;
        self.merge(condition, &written);
        Ok(())
    }

    /// Where `condition` is true, the variables have the values of `then` instead.
    fn merge(&mut self, condition: Expr, then: &FxHashMap<Expr, Expr>) {
        let otherwise = std::mem::take(&mut self.step.written);
        self.work += then.len() + otherwise.len();
        for symbol in then.keys().chain(otherwise.keys()) {
            let [a, b] = [then, &otherwise].map(|written| *written.get(symbol).unwrap_or(symbol));
            self.step.written.insert(*symbol, self.exprs.ite(condition, a, b));
        }
    }
}
