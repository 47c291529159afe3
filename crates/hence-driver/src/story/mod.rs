//! A counterexample or a simulation in the user's terms: who does what where, and what comes of it.
//!
//! This is data, for others to lay out. Its JSON form is the `trace` of `hence check --json`,
//! which is public: add fields, but do not change them.

mod actions;
mod automata;
mod ending;
mod families;
mod names;
mod narrator;
mod signal;
mod system;
mod tell;
mod values;

use hence_model::Fairness;
use serde::Serialize;

pub(crate) use automata::AutomataView;
pub(crate) use ending::{ending, full_snapshot, snapshot};
pub use names::{Place, ProcessName};
pub(crate) use narrator::Narrator;
pub use signal::Stretch;
pub(crate) use system::SystemView;
pub(crate) use tell::is_shown;
pub use values::{Binding, Contents, Value};

#[derive(Debug, Serialize)]
pub struct Story<'a> {
    pub steps: usize,
    /// Whether it is known that no counterexample has fewer steps.
    pub shortest: bool,
    /// How many steps come before the loop. If that is all of them, the run ends and stays.
    pub loop_start: Option<usize>,
    /// If the loop repeats with other values, what is true of the model each time that it ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recurrent_set: Option<Vec<String>>,
    /// In dense time, the same run by the clock. Unless the model is clocked, each step then ends a
    /// point or an open interval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signal: Vec<Stretch<'a>>,
    /// Of a clocked model, the time at the end. Times are exact, as `3` or `7/2`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// Whether moves are left out. The gaps show in [`Action::number`].
    pub folded: bool,
    /// Of a system: the values of its open constants, and of its variables at the start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<Binding<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub initial: Vec<Binding<'a>>,
    pub actions: Vec<Action<'a>>,
    #[serde(rename = "failure")]
    pub ending: Ending<'a>,
    /// Of a system: the inputs or parameters with which the last state fails.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failing_choices: Vec<Binding<'a>>,
    /// Where the trace ends, or before its last move if that has a run-time error.
    pub last_state: Snapshot<'a>,
    /// For a loop that has moves, unless there was no time left to work it out.
    pub scheduling: Option<Scheduling<'a>>,
    /// Every process of the run, in the order in which they start.
    #[serde(skip)]
    pub lives: Vec<Life<'a>>,
    /// Every message of the run, by [`Transfer::passage`].
    #[serde(skip)]
    pub passages: Vec<Passage>,
}

/// The numbers of the moves that start and end a process. 0 is the initial state.
#[derive(Clone, Copy, Debug)]
pub struct Life<'a> {
    pub process: ProcessName<'a>,
    pub start: usize,
    pub end: Option<usize>,
}

/// The numbers of the moves that send a message and take it away.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub sent: usize,
    pub received: Option<usize>,
}

/// The part of one process in one move. A handshake is two actions.
#[derive(Debug, Serialize)]
pub struct Action<'a> {
    /// Counted from 1. The moves of an atomic sequence share a step.
    pub step: usize,
    /// The move's number, counted from 1.
    #[serde(rename = "move")]
    pub number: usize,
    /// In a clocked model, the time after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// If it only lets time pass, how much.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay: Option<String>,
    #[serde(flatten)]
    pub statement: Statement<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Transfer<'a>>,
    /// Of a system: the inputs and parameters of the step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Binding<'a>>,
    /// The new values of globals and of this process's locals.
    pub changes: Vec<Binding<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started: Option<ProcessName<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ended: bool,
    /// What it prints.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
}

/// A process at a statement.
#[derive(Debug, Serialize)]
pub struct Statement<'a> {
    #[serde(flatten)]
    pub process: ProcessName<'a>,
    #[serde(flatten)]
    pub place: Place<'a>,
    #[serde(rename = "statement")]
    pub text: &'a str,
}

#[derive(Debug, Serialize)]
pub struct Transfer<'a> {
    pub direction: Direction,
    pub channel: String,
    pub values: Vec<Value<'a>>,
    /// How many messages were sent before this one, which tells it from its equals.
    #[serde(skip)]
    pub passage: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Sent,
    Received,
    /// Read, and left in the channel.
    Copied,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending<'a> {
    Assertion {
        at: Site<'a>,
    },
    RunTimeError {
        at: Option<Site<'a>>,
        message: String,
    },
    /// An invariant is false, or a query is met.
    Condition {
        at: Option<Site<'a>>,
        message: String,
    },
    Deadlock,
    /// Time cannot diverge from the last state.
    Timelock,
    Formula,
    /// A never claim fails an assertion, has a run-time error or reaches its end.
    Claim {
        at: Site<'a>,
    },
    /// The run is one of the infinite ones that the property forbids.
    Cycle,
    /// Nothing fails: the run satisfies a formula, or meets the assumptions.
    Witness,
    /// Of a simulation: no process can move, and that is no deadlock.
    AtRest,
    /// Of a simulation: it could go on.
    Unfinished,
}

impl Ending<'_> {
    pub fn is_failure(&self) -> bool {
        !matches!(self, Self::Witness | Self::AtRest | Self::Unfinished)
    }
}

/// A place, and the uses of macros and inline definitions that lead to it, innermost first.
#[derive(Debug, Serialize)]
pub struct Site<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub within: Vec<Use<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Use<'a> {
    pub what: &'a str,
    #[serde(flatten)]
    pub place: Place<'a>,
}

/// A state. Of a large array it has only the elements that are not 0.
#[derive(Debug, Serialize)]
pub struct Snapshot<'a> {
    pub globals: Vec<Binding<'a>>,
    /// Those that are not empty.
    pub channels: Vec<Contents<'a>>,
    pub processes: Vec<Standing<'a>>,
    /// Whether the model has any, now or at other times.
    #[serde(skip)]
    pub has_processes: bool,
}

/// Where a process stands.
#[derive(Debug, Serialize)]
pub struct Standing<'a> {
    #[serde(flatten)]
    pub process: ProcessName<'a>,
    #[serde(flatten)]
    pub place: Place<'a>,
    /// In a transition system, the name of the location.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<&'a str>,
    /// The statements that may come next, whether they are enabled or not.
    pub next: Vec<&'a str>,
    /// Whether staying here for ever is no deadlock.
    pub valid_end: bool,
    pub locals: Vec<Binding<'a>>,
    /// Whether people know the location by its name, rather than by what comes next.
    #[serde(skip)]
    pub is_named: bool,
    /// Among the locations of its template.
    #[serde(skip)]
    pub node: usize,
}

/// How a loop treats the processes.
#[derive(Debug, Serialize)]
pub struct Scheduling<'a> {
    /// Each kind of fairness that rules the loop out, the most usual first.
    pub unfair: Vec<Starvation<'a>>,
    /// Processes that are not at a valid end, never move in the loop, and never could by themselves.
    pub blocked: Vec<Statement<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Starvation<'a> {
    pub fairness: Fairness,
    /// Statements that are never taken. For fairness to processes, one for each process.
    pub starved: Vec<Statement<'a>>,
}
