//! Temporal claims about systems with any number of states.
//!
//! The product with the tableau has a just run exactly if the claim is false. Three searches take turns:
//! - `lassos` looks for a just run that repeats a state;
//! - `rounds` bounds the number of fair rounds;
//! - `ranks` refines an abstraction until each of its fair loops lowers a rank, or one has a `recurrence`.
//!
//! Limits: ranks are linear, and each round of a counterexample takes the same transitions. So a run
//! whose rounds must grow ever longer is not found.

mod cycle;
mod farkas;
mod lassos;
mod ranks;
mod recurrence;
mod rounds;

use std::time::Instant;

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::liveness::{Method, Product, Reduced};
use hence_model::system::{Certificate, Finding, Outcome, Reduction, System};
use hence_solvers::smt::{Launcher, Trouble};

use crate::portfolio::race;
use crate::{Engine, Options};

struct Task<'a> {
    system: &'a System,
    product: Product,
    /// For the safety questions.
    engine: Engine,
}

/// With the engine that has found it.
type Found = Result<(Engine, Outcome), Trouble>;

struct Search {
    /// Its share of the time.
    weight: u32,
    run: fn(&Task, &Launcher) -> Found,
}

const LASSOS: Search = Search { weight: 2, run: lassos::run };
const ROUNDS: Search = Search { weight: 4, run: rounds::run };
const RANKS: Search = Search { weight: 6, run: ranks::run };

/// Whether `claim` is true of every fair run that satisfies the assumptions.
pub fn check_temporal(
    system: &System,
    claim: &Formula<Expr>,
    &Options { engine, threads }: &Options,
    launcher: &Launcher,
) -> Finding {
    let start = Instant::now();
    let task = Task { system, product: Product::of(system, claim), engine };
    let searches: &[Search] = match engine {
        Engine::Auto => &[LASSOS, RANKS, ROUNDS],
        Engine::Bmc => &[LASSOS, RANKS],
        Engine::Ic3 | Engine::Ic3ia => &[ROUNDS, RANKS],
        _ => &[RANKS],
    };
    let weights: Vec<u32> = searches.iter().map(|search| search.weight).collect();
    match race(&weights, threads, launcher, |index, own| (searches[index].run)(&task, own)) {
        Ok((_, (engine, outcome))) => Finding::since(start, engine.name(), outcome),
        Err(trouble) => Finding::since(start, engine.name(), Outcome::Unknown(trouble.to_string())),
    }
}

impl Task<'_> {
    fn options(&self) -> Options {
        Options { engine: self.engine, threads: 1 }
    }

    fn proved(&self, method: Method, reduced: &Reduced, certificate: Certificate) -> Outcome {
        let reduction = Some(Reduction::new(self.system, method, reduced));
        Outcome::Proved(Certificate { reduction, ..certificate })
    }
}
