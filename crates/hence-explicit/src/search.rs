//! What every search is given, and what it hands back.

use hence_compile::{Events, Machine};
use hence_model::{Budget, LocationId, Move, Stop, TemplateId, Trace};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Storage;
use crate::cycles::Acceptance;

/// Events after which a search cannot go on.
pub const FATAL: Events = Events::OUTGROWN.union(Events::CIRCULAR).union(Events::OVERFLOWED);

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub machine: &'a Machine,
    /// Each goal is met by any of its events. The search ends when all are met.
    pub goals: &'a [Events],
    /// With this, an accepting cycle meets the first goal too.
    pub acceptance: Option<&'a Acceptance>,
    pub threads: usize,
    /// Give up past this many states.
    pub effort: u64,
    pub storage: Storage,
    /// The program stands for a transition system: see [`Rules`](crate::plan::Rules).
    pub is_raised: bool,
    pub budget: &'a Budget,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witness {
    pub trace: Trace,
    /// None of this machine's has fewer steps.
    pub shortest: bool,
}

/// What a search has found, whether or not it got to the end.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// By goal.
    pub witnesses: Vec<Option<Witness>>,
    /// A way to a run-time error.
    pub fault: Option<Vec<Move>>,
    /// All that happened anywhere.
    pub events: Events,
    /// A run may stay inside a step for ever, and such a run might be a witness.
    pub may_stall: bool,
    pub states: u64,
    /// After a complete search of the program alone, the edges that it can take.
    pub taken: Option<FxHashSet<(TemplateId, LocationId, usize)>>,
    /// After one that was cut short, see [`Machine::variety`].
    pub variety: Vec<(String, usize)>,
    pub hunt: Option<Hunt>,
}

/// How far some lossy searches got.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hunt {
    pub searches: usize,
    pub most_states: u64,
    /// The best estimate for those that got to their end.
    pub coverage: Option<f64>,
}

impl Hunt {
    pub fn add(&mut self, other: &Self) {
        self.searches += other.searches;
        self.most_states = self.most_states.max(other.most_states);
        self.add_coverage(other.coverage);
    }

    pub fn add_coverage(&mut self, coverage: Option<f64>) {
        self.coverage = self.coverage.into_iter().chain(coverage).reduce(f64::max);
    }
}

impl Report {
    pub fn new(goals: usize) -> Self {
        Self { witnesses: vec![None; goals], ..Self::default() }
    }

    /// Takes the `witnesses` of another search for the goals that have none.
    pub fn adopt(&mut self, witnesses: Vec<Option<Witness>>) {
        for (own, other) in self.witnesses.iter_mut().zip(witnesses) {
            *own = own.take().or(other);
        }
    }

    pub fn is_complete(&self) -> bool {
        self.witnesses.iter().all(Option::is_some)
    }
}

/// Why a search ended before it had met its goals or seen every state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Halt {
    Stop(#[serde(with = "SentStop")] Stop),
    Effort,
    /// It may have taken a new state for an old one.
    Lossy,
    /// These moves start a process that has no seat.
    Outgrown(Vec<Move>),
    /// The reason for an unknown verdict.
    Refused(String),
    Internal(String),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Stop")]
enum SentStop {
    Interrupted,
    Time,
    Memory,
}

impl Halt {
    pub fn internal(message: &str) -> Self {
        Self::Internal(message.into())
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<hence_compile::Error> for Halt {
    fn from(error: hence_compile::Error) -> Self {
        match error {
            hence_compile::Error::Stop(stop) => Self::Stop(stop),
            other => Self::Refused(other.to_string()),
        }
    }
}
