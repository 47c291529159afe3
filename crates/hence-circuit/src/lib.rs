//! Model checking of finite systems with SAT solvers.
//!
//! A safety question becomes a circuit (`encode`), which is made smaller (`prepare`) and handed to one
//! engine or to all. The answer is mapped back to the system, where it is still to be audited. A
//! temporal claim becomes such questions (`liveness`). IC3 has a solver of its own (`core`), and the
//! engines that unroll use CaDiCaL.
//!
//! Internal to Hence: nothing here is a stable interface.

mod bmc;
mod circuit;
mod core;
mod encode;
mod ic3;
mod induction;
mod liveness;
mod localise;
mod prepare;
mod unroll;

use std::time::Instant;

use hence_logic::gates::Unfit;
use hence_logic::{Budget, Stop};
use hence_model::system::{Certificate, Failure, Finding, Outcome, System};
use hence_solvers::portfolio::{Pace, race};

use circuit::{Answer, Circuit};
use encode::Encoding;
use ic3::Style;
pub use liveness::check_temporal;
use prepare::Prepared;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// All of the others, taking turns.
    Auto,
    Bmc,
    KInduction,
    Ic3,
    /// This and the next three can be asked for alone only so that they can be tested.
    ZealousIc3,
    LocalisedIc3,
    LeapingBmc,
    /// For a temporal claim. For any other it is `Bmc`.
    Walk,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub engine: Engine,
    pub threads: usize,
    pub reduce: bool,
}

struct Entry {
    name: &'static str,
    /// Its share of the time.
    weight: u32,
    run: fn(&Circuit, &Pace) -> Result<Answer, Stop>,
}

const IC3: Entry =
    Entry { name: "ic3", weight: 14, run: |it, pace| ic3::run(it, Style::Thrifty, pace) };
const ZEALOUS_IC3: Entry =
    Entry { name: "ic3", weight: 3, run: |it, pace| ic3::run(it, Style::Zealous, pace) };
const LOCALISED_IC3: Entry = Entry { name: "ic3", weight: 4, run: localise::run };
const BMC: Entry = Entry { name: "bmc", weight: 2, run: bmc::run };
const LEAPING_BMC: Entry = Entry { name: "bmc", weight: 4, run: bmc::in_leaps };
const INDUCTION: Entry = Entry { name: "kind", weight: 1, run: induction::run };

impl Engine {
    /// The first ones get the first turns.
    fn entries(self) -> &'static [Entry] {
        match self {
            Self::Auto => &[IC3, BMC, INDUCTION, LEAPING_BMC, LOCALISED_IC3, ZEALOUS_IC3],
            Self::Bmc | Self::Walk => &[BMC],
            Self::KInduction => &[INDUCTION, Entry { name: "kind", ..BMC }],
            Self::Ic3 => &[IC3],
            Self::ZealousIc3 => &[ZEALOUS_IC3],
            Self::LocalisedIc3 => &[LOCALISED_IC3],
            Self::LeapingBmc => &[LEAPING_BMC],
        }
    }
}

/// Whether a state with one of `failures` can be reached. An error is why the system is no circuit.
pub fn check(
    system: &System,
    failures: &[Failure],
    options: &Options,
    budget: &Budget,
) -> Result<Finding, Unfit> {
    let start = Instant::now();
    let entries = options.engine.entries();
    let (engine, outcome) = match decide(system, failures, options, budget) {
        Ok((winner, outcome)) => (entries[winner].name, outcome),
        Err(Unfit::Stop(stop)) => (entries[0].name, Outcome::Unknown(stop.to_string())),
        Err(unfit) => return Err(unfit),
    };
    Ok(Finding::since(start, engine, outcome))
}

fn decide(
    system: &System,
    failures: &[Failure],
    options: &Options,
    budget: &Budget,
) -> Result<(usize, Outcome), Unfit> {
    let question = Question::of(system, failures, options, &Pace::alone(budget))?;
    let entries = options.engine.entries();
    let weights: Vec<u32> = entries.iter().map(|entry| entry.weight).collect();
    let search = |index: usize, pace| (entries[index].run)(&question.prepared.circuit, &pace);
    let (winner, answer) = race(&weights, options.threads, budget, search).map_err(|all| all[0])?;
    Ok((winner, question.outcome(system, answer, options.engine == Engine::Bmc)))
}

/// A safety question as the engines get it, with the way back.
struct Question {
    encoding: Encoding,
    prepared: Prepared,
}

impl Question {
    fn of(
        system: &System,
        failures: &[Failure],
        options: &Options,
        pace: &Pace,
    ) -> Result<Self, Unfit> {
        let encoding = Encoding::of(system, failures, &pace.budget)?;
        let prepared = match options.reduce {
            true => Prepared::of(&encoding.circuit, pace)?,
            false => Prepared::untouched(&encoding.circuit),
        };
        Ok(Self { encoding, prepared })
    }

    fn outcome(&self, system: &System, answer: Answer, shortest: bool) -> Outcome {
        match self.prepared.answer(answer) {
            Answer::Safe { cubes, depth } => Outcome::Proved(Certificate {
                leans_on_goal: depth.is_some(),
                ..Certificate::new(self.encoding.lemmas(&system.exprs, &cubes), depth.unwrap_or(1))
            }),
            Answer::Unsafe(moments) => match self.encoding.path(&moments) {
                Some(path) => Outcome::Violated { path, shortest },
                None => Outcome::Internal("an engine gave a path to no bad state".into()),
            },
        }
    }
}
