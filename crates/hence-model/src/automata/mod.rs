//! Networks of timed automata (Alur and Dill) with bounded integer data, on which zones work.
//!
//! A *discrete state* has a location for each process and a value for each variable. A *state* adds
//! a real for each clock, and meets the invariants of its locations. Clocks start at 0. From a state,
//! time may pass while the invariants stay true, or some processes may take one edge each: a *move*.
//! The meaning of all this is in `interpret`.

mod claim;
mod code;
mod evidence;
mod interpret;
mod letters;
mod replay;
mod shape;

use hence_logic::{Span, Term, Terms};

pub use claim::{Atom, Claim, Measure, Predicate, Query, Runs};
pub use code::{Computed, Condition, Constraint, Read, Role, Statement, Variable, VariableId};
pub use evidence::{Cover, End, Limit, Outcome, Run, Step, UNBOUNDED};
pub use interpret::{Fault, Interpreter, Move, Moves, Plain, Rules, Shortcut, Side, Unrivalled};
pub use letters::{Letter, Letters};
pub use replay::{Illegal, Moment, Region, Replay, Valuation};
pub use shape::{Convex, Difference, Reset, Shape};

#[derive(Clone, Debug, Default)]
pub struct Automata {
    pub terms: Terms<Read>,
    pub variables: Vec<Variable>,
    /// Their names. Clocks are numbered from 1, and number 0 is a clock that is always 0.
    pub clocks: Vec<String>,
    pub channels: Vec<Channel>,
    pub vectors: Vec<Vector>,
    pub processes: Vec<Process>,
    /// The [priority](Channel::priority) of the moves that use no channel.
    pub default_priority: u32,
    pub queries: Vec<Query>,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    pub locations: Vec<Location>,
    /// It starts in any of these. There is at least one.
    pub initial: Vec<usize>,
    /// Among moves whose channels have one priority, that of a move is the highest of its processes.
    pub priority: u32,
}

#[derive(Clone, Debug)]
pub struct Location {
    /// The user's name, or else a made-up one.
    pub name: String,
    pub span: Span,
    pub pace: Pace,
    pub invariant: Condition,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    Free,
    /// No time passes while a process is here.
    Urgent,
    /// The same, and each move must take some process out of a committed location.
    Committed,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub span: Span,
    /// Its selections, guard, synchronisation and update as a trace shows them, on one line.
    pub text: String,
    pub guard: Condition,
    pub sync: Sync,
    /// Runs once the guards of the whole move have been found true.
    pub body: Vec<Statement>,
    pub target: usize,
}

#[derive(Clone, Debug)]
pub enum Sync {
    /// A move by itself.
    Alone,
    /// Gives an index into [`Automata::channels`]. It is worked out after the guard, if the test of
    /// that is true. The sender's body runs first, and then those of the receivers in process order.
    Send(Computed),
    Receive(Computed),
    /// Taken only as a part of a [`Vector`] that names this process and this event.
    Event(usize),
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub name: String,
    /// Every other process that has an enabled receiving edge takes one, and there may be none.
    /// Otherwise a sender needs exactly one receiver.
    pub is_broadcast: bool,
    /// No time passes while the guards allow a move on it. Those guards have no clocks.
    pub is_urgent: bool,
    /// A move cannot be taken from a state in which one of a higher priority can.
    pub priority: u32,
}

/// Processes that move together, and in this order. At least one does, and none is named twice.
#[derive(Clone, Debug)]
pub struct Vector {
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub process: usize,
    pub event: usize,
    /// The others go without it if its location has no edge with the event. Such edges have no guard.
    pub is_weak: bool,
}

impl Automata {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn declare(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId::new(self.variables.len() - 1)
    }

    /// The number of one more clock, which the model neither tests nor resets.
    pub fn stopwatch(&self) -> u32 {
        self.clocks.len() as u32 + 1
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.processes.iter().flat_map(|it| &it.locations).flat_map(|it| &it.edges)
    }

    /// That a process stands at a location.
    pub fn at(&mut self, process: usize, location: usize) -> Term {
        self.terms.apply(Read::At { process, location }, [])
    }
}
