//! Temporal claims, by the engines for safety on the reductions of [`hence_model::system::liveness`].
//!
//! - On liveness to safety, a path to the failure is a lasso. So `bmc` there is bounded model checking
//!   for lassos, and `ic3` decides the claim either way, at the price of twice the latches.
//! - k-liveness (`rounds`) adds few latches, and is often the first to find a proof.
//! - A `walk` finds very long lassos, where there is little to choose.
//!
//! A lasso must close in all variables, also in those that have no bearing on the claim. It is short in
//! the product with the tableau, and need not be a shortest one of the system.

mod rounds;
mod walk;

use std::time::Instant;

use hence_logic::fol::Expr;
use hence_logic::gates::Unfit;
use hence_logic::{Budget, Formula, Stop};
use hence_model::system::liveness::{Method, Product, Reduced};
use hence_model::system::{Certificate, Finding, Outcome, Reduction, System};
use hence_solvers::portfolio::{Pace, race};

use crate::circuit::Answer;
use crate::{BMC, Engine, Entry, IC3, LEAPING_BMC, Options, Question, bmc};

/// Only its name and its weight are used.
const WALK: Entry = Entry { weight: 3, ..BMC };

/// Most lassos are very short. On a large product this finds them before the others are even set up.
const GLANCE: Entry =
    Entry { weight: 200, run: |it, pace| bmc::up_to(it, 5, pace)?.ok_or(Stop::Interrupted), ..BMC };

enum Search {
    Rounds,
    Walk,
    Loops(Entry),
}

impl Search {
    fn entry(&self) -> &Entry {
        match self {
            Self::Rounds => &IC3,
            Self::Walk => &WALK,
            Self::Loops(entry) => entry,
        }
    }
}

/// The first ones get the first turns. Those that can give up are never the last.
fn searches(engine: Engine) -> Vec<Search> {
    let loops = |entry: &Entry, weight| Search::Loops(Entry { weight, ..*entry });
    match engine {
        Engine::Auto => {
            vec![
                Search::Loops(GLANCE),
                loops(&BMC, 2),
                Search::Rounds,
                Search::Walk,
                loops(&LEAPING_BMC, 8),
                loops(&IC3, 4),
            ]
        }
        Engine::Ic3 => vec![Search::Rounds, loops(&IC3, 6)],
        Engine::Walk => vec![Search::Walk],
        _ => engine.entries().iter().map(|entry| loops(entry, entry.weight)).collect(),
    }
}

/// Whether `claim` is true of every fair run that satisfies the assumptions. An error is why the
/// system is no circuit.
pub fn check_temporal(
    system: &System,
    claim: &Formula<Expr>,
    options: &Options,
    budget: &Budget,
) -> Result<Finding, Unfit> {
    let start = Instant::now();
    let (engine, outcome) = match decide(system, claim, options, budget) {
        Err(Unfit::Stop(stop)) => {
            (options.engine.entries()[0].name, Outcome::Unknown(stop.to_string()))
        }
        other => other?,
    };
    Ok(Finding::since(start, engine, outcome))
}

fn decide(
    system: &System,
    claim: &Formula<Expr>,
    options: &Options,
    budget: &Budget,
) -> Result<(&'static str, Outcome), Unfit> {
    for variable in &system.variables {
        variable.domain.shape(&system.exprs, variable.symbol)?;
    }
    let task = Task { system, product: Product::of(system, claim), options };
    let loops = task.reduce(Method::Loops, &Pace::alone(budget))?;
    let searches = searches(options.engine);
    let weights: Vec<u32> = searches.iter().map(|search| search.entry().weight).collect();
    let search = |index: usize, pace: Pace| -> Result<_, Unfit> {
        let outcome = match &searches[index] {
            Search::Rounds => rounds::run(&task, &pace)?,
            Search::Walk => walk::run(&task, &pace)?,
            Search::Loops(entry) => {
                close(system, &loops, (entry.run)(&loops.question.prepared.circuit, &pace)?)
            }
        };
        Ok((searches[index].entry().name, outcome))
    };
    match race(&weights, options.threads, budget, search) {
        Ok((_, answer)) => Ok(answer),
        Err(mut all) => Err(all.pop().expect("each search has failed")),
    }
}

/// What an answer about liveness to safety says of `system`.
fn close(system: &System, loops: &Safety, answer: Answer) -> Outcome {
    match loops.question.outcome(&loops.reduced.system, answer, false) {
        Outcome::Proved(certificate) => {
            let reduction = Some(Reduction::new(system, Method::Loops, &loops.reduced));
            Outcome::Proved(Certificate { reduction, ..certificate })
        }
        Outcome::Violated { path, shortest } => match system.closed_lasso(&path) {
            Some(path) => Outcome::Violated { path, shortest },
            None => Outcome::Internal("an engine closed a loop that it never opened".into()),
        },
        other => other,
    }
}

struct Task<'a> {
    system: &'a System,
    product: Product,
    options: &'a Options,
}

/// One reduction of a task, as a circuit.
struct Safety {
    reduced: Reduced,
    question: Question,
}

impl Task<'_> {
    fn reduce(&self, method: Method, pace: &Pace) -> Result<Safety, Unfit> {
        let reduced = self.product.reduce(&method).map_err(|_| Unfit::Has("too many states"))?;
        let failures = std::slice::from_ref(&reduced.failure);
        let question = Question::of(&reduced.system, failures, self.options, pace)?;
        Ok(Safety { reduced, question })
    }
}
