//! The zone engine: checks timed automata by searching sets of clock valuations.
//!
//! A *zone* is a conjunction of bounds on clocks and their differences (Dill, 1989), and a node is a
//! discrete state with a zone. `graph` makes the successors of a node, and widens them so that there
//! are finitely many. `search` keeps only the largest zones of each discrete state, on all cores.
//!
//! | claim | module | method |
//! |---|---|---|
//! | invariants, run-time errors | `safety`, `walk`, `shorten` | the search, in turns with random runs |
//! | temporal formulas | `liveness` | the search of a product with an automaton, then its cycles |
//! | `nonzeno` | `timelock` | a backward fixpoint within the zones found |
//! | suprema and infima | `extremes` | the search, with larger and larger bounds |
//!
//! Widening only ever adds valuations, so it cannot hide a violation. `timing` finds exact delays for
//! a path. If there are none, the path is spurious, and the work is done again with finer zones.
//!
//! # Limits
//!
//! - Bounds have 32 bits: a constant may be 2^27 divided by two more than the number of clocks.
//! - At most 1,000 clocks may matter in one discrete state.
//! - With both diagonal constraints and copies of clocks the problem is undecidable, and a spurious
//!   path may remain.
//! - There is no symmetry or partial-order reduction, and the search for cycles uses one thread.
//!
//! Internal to Hence: nothing here is a stable interface.

mod extremes;
mod graph;
mod liveness;
mod safety;
mod search;
mod shorten;
mod timelock;
mod timing;
mod walk;

use hence_compile::{EdgeCode, EdgeRunner};
use hence_logic::{Budget, Diagnostic, Stop};
use hence_model::automata::{Claim, Difference, Fault, Interpreter, Outcome, Predicate, Rules};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub threads: usize,
    /// Whether random runs help to look for violations.
    pub walks: bool,
    /// How often an edge is interpreted before it is compiled.
    pub compile_after: u32,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub outcome: Outcome,
    /// The discrete states that the search has met.
    pub states: u64,
}

/// What the checks of one model share.
pub struct Engine<'a> {
    rules: &'a Rules<'a>,
    code: EdgeCode,
    options: Options,
}

/// One check.
#[derive(Clone, Copy)]
struct Job<'a> {
    rules: &'a Rules<'a>,
    code: &'a EdgeCode,
    options: Options,
    budget: &'a Budget,
}

impl<'a> Job<'a> {
    fn interpreter(self) -> Interpreter<'a, EdgeRunner<'a>> {
        Interpreter::with(self.rules, self.code.runner()).within(self.budget)
    }

    /// What was worked out after the budget had ended may rest on work that was cut short.
    fn in_time<T>(self, result: Flow<T>) -> Flow<T> {
        self.budget.poll()?;
        result
    }
}

/// Why work ends before it is complete.
#[derive(Clone, Debug)]
enum Halt {
    /// What was looked for is found.
    Found,
    Stop(Stop),
    /// A constraint has turned up for which the zones are too coarse.
    Learn(Difference),
    /// A path of the zone graph is none of the automata.
    Spurious,
    Fault(Box<Fault>),
    Unknown(String),
}

type Flow<T = ()> = Result<T, Halt>;

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault.into())
    }
}

impl Halt {
    /// Why there is no verdict, and what to try.
    fn reason(self) -> String {
        match self {
            Self::Fault(fault) => fault.to_string(),
            Self::Stop(Stop::Time) => "out of time; try a longer --timeout".into(),
            Self::Stop(Stop::Memory) => "out of memory; try a larger --memory".into(),
            Self::Stop(stop) => stop.to_string(),
            Self::Spurious => "the zones have a violation that no run could be found for".into(),
            Self::Unknown(why) => why,
            Self::Found | Self::Learn(_) => unreachable!("whoever asks for these handles them"),
        }
    }
}

impl From<Halt> for Outcome {
    fn from(halt: Halt) -> Self {
        let place = match &halt {
            Halt::Fault(fault) => {
                let help = "if this is in the model, `--property assertions` shows a run to it";
                let help = (!fault.is_limit).then(|| help.into());
                Some(Diagnostic { help, ..Diagnostic::at(fault.span, &*fault.message) })
            }
            _ => None,
        };
        Self::Unknown(halt.reason(), place)
    }
}

/// Whether `claim` can share a search with others of which this is true. One that speaks of clocks
/// needs finer zones, which would slow the others down.
pub fn is_discrete(claim: &Claim) -> bool {
    let is_untimed = |it: &Predicate| !it.atoms().iter().any(|atom| atom.is_timed());
    matches!(claim, Claim::Faultless) || matches!(claim, Claim::Invariant(it) if is_untimed(it))
}

impl<'a> Engine<'a> {
    pub fn new(rules: &'a Rules<'a>, options: Options) -> Self {
        Self { rules, code: EdgeCode::new(rules, options.compile_after), options }
    }

    /// Checks one claim, or several that [are discrete](is_discrete).
    pub fn check(&self, claims: &[&Claim], budget: &Budget) -> Vec<Finding> {
        let job = Job { rules: self.rules, code: &self.code, options: self.options, budget };
        let mut states = 0;
        let outcome = match claims {
            [Claim::Temporal(formula, runs)] => liveness::check(job, formula, *runs, &mut states),
            [Claim::NonZeno] => timelock::check(job, &mut states),
            [Claim::Bounds { extreme, within, measures }] => {
                extremes::measure(job, *extreme, within, measures, &mut states)
            }
            [Claim::Unsupported(why)] => Err(Halt::Unknown(why.clone())),
            _ => return safety::check(job, claims),
        };
        let outcome = job.in_time(outcome);
        vec![Finding { outcome: outcome.unwrap_or_else(Outcome::from), states }]
    }
}
