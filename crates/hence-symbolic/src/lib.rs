//! Model checking with solvers.
//!
//! A safety question becomes a [`problem::Problem`], which is reduced and handed to one engine or to
//! a portfolio. The answer is mapped back to the system, where it is still to be audited. A temporal
//! claim becomes such questions (`liveness`), and so does the claim that time can diverge (`divergence`).
//! `portfolio/engines.rs` lists the engines, and [`parameterized`] is for an open number of processes.
//!
//! Internal to Hence: nothing here is a stable interface.

pub mod abstraction;
mod accelerate;
mod bmc;
mod divergence;
mod generalise;
mod ic3;
mod image;
mod implicit;
mod induction;
mod interpolant;
mod interpolation;
pub mod invariants;
mod lemma;
mod liveness;
mod minimise;
pub mod parameterized;
mod portfolio;
pub mod problem;
mod project;
mod reduce;
pub mod synthesis;
mod unroll;

use std::time::Instant;

use hence_logic::fol::Expr;
use hence_model::system::{Certificate, End, Failure, Finding, Outcome, Path, Step, System};
use hence_solvers::smt::{Launcher, Trouble};

pub use divergence::check_nonzeno;
pub use liveness::check_temporal;
pub use portfolio::Engine;
use problem::{Answer, Move, Problem};
use reduce::Graph;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub engine: Engine,
    pub threads: usize,
}

/// Whether a state with one of `failures` can be reached.
pub fn check(
    system: &System,
    failures: &[Failure],
    options: &Options,
    launcher: &Launcher,
) -> Finding {
    let start = Instant::now();
    let (engine, outcome) = decide(system, failures, options, launcher)
        .unwrap_or_else(|trouble| (options.engine, Outcome::Unknown(trouble.to_string())));
    Finding::since(start, engine.name(), outcome)
}

fn decide(
    system: &System,
    failures: &[Failure],
    options: &Options,
    launcher: &Launcher,
) -> Result<(Engine, Outcome), Trouble> {
    let problem = Problem::of(system, failures);
    Ok(match portfolio::solve(&problem, &counters(system), options, launcher)? {
        (engine, Answer::Safe { lemmas, depth }) => {
            (engine, Outcome::Proved(Certificate::new(lemmas.concat(), depth)))
        }
        (engine, Answer::Unsafe(moves)) => (engine, violation(system, moves)),
    })
}

/// Conditions that hold in all reachable states, and are inductive together.
pub fn invariants(system: &System, launcher: &Launcher) -> Result<Vec<Expr>, Trouble> {
    let original = Problem::of(system, &[]);
    let steps = Graph::of(&original, launcher)?;
    let reduced =
        steps.split(&counters(system), &launcher.budget)?.unwrap_or(steps).finish(&original);
    invariants::generate(&reduced.problem, launcher)?;
    reduced.lemmas(&original, &reduced.problem.facts(reduced.bounds.len()), launcher)
}

/// `None` for work that the solver or an engine has given up. Any other trouble ends the search.
fn attempt<T>(outcome: Result<T, Trouble>) -> Result<Option<T>, Trouble> {
    match outcome {
        Err(Trouble::Unknown(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn counters(system: &System) -> Vec<Expr> {
    system.processes.iter().map(|process| system.variable(process.counter).symbol).collect()
}

/// `moves` are those of [`Problem::of`].
pub fn violation(system: &System, moves: Vec<Move>) -> Outcome {
    let step = |taken: &Move, first: usize| {
        Some(Step { command: taken.edge.checked_sub(first)?, choices: taken.choices.clone() })
    };
    let path = || {
        let [start, middle @ .., last] = &moves[..] else { return None };
        let steps =
            middle.iter().map(|each| step(each, system.starts.len())).collect::<Option<_>>()?;
        let end = End::Failure(step(last, system.starts.len() + system.transitions.len())?);
        Some(Path { start: step(start, 0)?, steps, end })
    };
    match path() {
        Some(path) => Outcome::Violated { path, shortest: false },
        None => Outcome::Internal("an engine gave a path that is not from entry to exit".into()),
    }
}
