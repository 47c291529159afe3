//! Temporal claims about systems with any number of states.
//!
//! The product with the tableau has a just run exactly if the claim is false. Four searches take turns:
//! - `graph` builds a small abstraction, and looks at its strongly connected components;
//! - `lassos` looks for a just run that repeats a state;
//! - `rounds` bounds the number of fair rounds;
//! - `ranks` refines an abstraction until each of its fair loops lowers a rank, or one has a `recurrence`.
//!
//! Limits: ranks are linear, and each round of a counterexample takes the same transitions. So a run
//! whose rounds must grow ever longer is not found.

mod cycle;
mod examine;
mod farkas;
mod graph;
mod lassos;
mod ranks;
mod recurrence;
mod rounds;

use std::time::Instant;

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::liveness::{Method, Product, Reduced};
use hence_model::system::{Certificate, Finding, Outcome, Reduction, System, Variable};
use hence_solvers::smt::{Launcher, Trouble};

use crate::portfolio::race;
use crate::{Engine, Options};
pub(crate) use examine::{Lesson, examine};

/// A variable with more values is more likely a counter than control.
const MOST_CONTROL_VALUES: usize = 256;

struct Task<'a> {
    system: &'a System,
    claim: &'a Formula<Expr>,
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

const GRAPH: Search = Search { weight: 3, run: graph::run };
const LASSOS: Search = Search { weight: 1, run: lassos::run };
const ONWARDS: Search = Search { weight: 9, run: lassos::after_a_failure };
const ROUNDS: Search = Search { weight: 6, run: rounds::run };
const RANKS: Search = Search { weight: 6, run: ranks::run };

/// Whether `claim` is true of every fair run that satisfies the assumptions.
pub fn check_temporal(
    system: &System,
    claim: &Formula<Expr>,
    &Options { engine, threads }: &Options,
    launcher: &Launcher,
) -> Finding {
    let start = Instant::now();
    let task = Task { system, claim, product: Product::of(system, claim), engine };
    let searches: &[Search] = match engine {
        // A loop that lets time pass has many steps.
        Engine::Auto if system.timing.is_some() => &[
            ONWARDS,
            Search { weight: 4, ..LASSOS },
            Search { weight: 10, ..ROUNDS },
            Search { weight: 4, ..RANKS },
        ],
        // A deadline is met within few rounds, and its many monitors make poor abstract states.
        Engine::Auto if system.time_scale.is_some() => {
            &[LASSOS, Search { weight: 12, ..ROUNDS }, Search { weight: 4, ..RANKS }]
        }
        Engine::Auto => &[LASSOS, RANKS, GRAPH, ROUNDS],
        Engine::Bmc => &[LASSOS, RANKS],
        Engine::Ic3 | Engine::Ic3ia => &[ROUNDS, RANKS],
        Engine::Abstraction => &[RANKS, GRAPH],
        _ => &[RANKS],
    };
    let weights: Vec<u32> = searches.iter().map(|search| search.weight).collect();
    match race(&weights, threads, launcher, |index, own| (searches[index].run)(&task, own)) {
        Ok((_, (engine, outcome))) => Finding::since(start, engine.name(), outcome),
        Err(trouble) => Finding::since(start, engine.name(), Outcome::Unknown(trouble.to_string())),
    }
}

impl Task<'_> {
    /// The variables of the product that change, and have few values.
    fn control(&self) -> Vec<Expr> {
        let is_small = |it: &&Variable| {
            it.domain.values(self.system.exprs.sort(it.symbol), MOST_CONTROL_VALUES).is_some()
        };
        self.product.system.changing_variables().filter(is_small).map(|it| it.symbol).collect()
    }

    fn options(&self) -> Options {
        Options { engine: self.engine, threads: 1 }
    }

    fn proved(&self, method: Method, reduced: &Reduced, certificate: Certificate) -> Outcome {
        let reduction = Some(Reduction::new(self.system, method, reduced));
        Outcome::Proved(Certificate { reduction, ..certificate })
    }
}
