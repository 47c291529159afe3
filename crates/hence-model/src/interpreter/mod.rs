//! The plain interpreter: the meaning of a [`Program`].
//!
//! It is written to be read, and copies a whole state for each move. Every faster way of running a
//! program is tested against it, and every counterexample is replayed in it.
//!
//! A move with a run-time error counts as enabled, so it is no deadlock and shuts out `else` and
//! `timeout`, but it is not taken, and neither is the step that it is part of.

mod enabled;
mod execute;
mod print;
mod query;
mod state;
mod steps;

use hence_logic::Span;

use crate::{Edge, Location, Mark, Program, Task, Unit};
pub use state::{Message, Move, Process, Queue, Side, State};
pub use steps::{Observed, Step};

/// A run-time error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FaultKind {
    #[error("index {index} is outside `{name}`, which has {length} elements")]
    Index { name: String, index: i64, length: usize },
    #[error("{value} is outside the range of `{name}`")]
    Range { name: String, value: i64 },
    #[error("division by zero")]
    DivisionByZero,
    #[error("the channel is not initialised, or no longer exists")]
    NoChannel,
    #[error("the channel carries {expected} fields, not {given}")]
    Fields { expected: usize, given: usize },
    #[error("a rendezvous channel cannot be polled")]
    PolledRendezvous,
    #[error("an indivisible step cannot send on a rendezvous channel")]
    IndivisibleRendezvous,
    #[error("an indivisible step blocks after this statement")]
    Blocked,
    #[error("more than {} processes", crate::MAX_PROCESSES)]
    TooManyProcesses,
    #[error("more than {} channels", crate::MAX_CHANNELS)]
    TooManyChannels,
    #[error("priority {0} is not between 1 and 255")]
    Priority(i64),
    #[error("whether a process is enabled depends on itself")]
    Circular,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The edge that was tried; for the initial state, the template or the global variable.
    pub span: Option<Span>,
}

/// What one move did.
#[derive(Clone, Debug)]
pub struct Effect {
    pub state: State,
    /// The edge in which an assertion failed, if one did.
    pub failed: Option<Span>,
    /// What was sent or received.
    pub message: Option<Message>,
    /// What was printed.
    pub output: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Interpreter<'a> {
    pub program: &'a Program,
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program }
    }

    pub fn location(&self, process: &Process) -> &'a Location {
        self.program.template(process.template).location(process.location)
    }

    /// The edge that one side of a move from `state` takes.
    pub fn edge(&self, state: &State, side: Side) -> &'a Edge {
        &self.location(&state.processes[side.process]).edges[side.edge]
    }

    /// The task that one side of a move from `state` belongs to.
    pub fn task(&self, state: &State, side: Side, unit: Unit) -> Task {
        let process = &state.processes[side.process];
        let edge = (process.template, process.location, side.edge);
        Task { process: side.process, edge: (unit == Unit::Transition).then_some(edge) }
    }

    pub fn is_marked(&self, state: &State, mark: Mark) -> bool {
        state.processes.iter().any(|process| self.location(process).marks.contains(&mark))
    }

    pub fn is_deadlock(&self, state: &State) -> bool {
        let ended = |process| self.location(process).marks.contains(&Mark::End);
        let at_rest = state.processes.is_empty()
            || state.processes.iter().all(ended)
                && self.frame(state).test(self.program.at_rest) == Ok(true);
        !at_rest && self.moves(state).is_empty()
    }
}
