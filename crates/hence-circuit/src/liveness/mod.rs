//! Temporal claims, by the engines for safety on the reductions of [`hence_model::system::liveness`].
//!
//! - On liveness to safety, a path to the failure is a lasso. So `bmc` there is bounded model checking
//!   for lassos, and `ic3` decides the claim either way, at the price of twice the latches.
//! - k-liveness (`rounds`) adds few latches, and is often the first to find a proof.
//!
//! A lasso must close in all variables, also in those that have no bearing on the claim. It is short in
//! the product with the tableau, and need not be a shortest one of the system.

mod rounds;

use std::time::Instant;

use hence_logic::fol::Expr;
use hence_logic::gates::Unfit;
use hence_logic::{Budget, Formula};
use hence_model::system::liveness::{Method, Product, Reduced};
use hence_model::system::{Certificate, Finding, Outcome, Reduction, System};
use hence_solvers::portfolio::{Pace, race};

use crate::{Engine, IC3, Options, Question};

/// The share of the time that k-liveness gets, beside the engines on liveness to safety.
const WEIGHT_OF_ROUNDS: u32 = 14;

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
    let seconds = start.elapsed().as_secs_f64();
    Ok(Finding { outcome, engine, states: None, seconds, warnings: Vec::new() })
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
    let mut entries: Vec<_> = options.engine.entries().iter().map(Some).collect();
    if options.engine == Engine::Auto {
        // Induction seldom gets past the saved state, and its share is better spent on lassos.
        entries.retain(|entry| entry.is_some_and(|it| it.name != crate::INDUCTION.name));
    }
    if matches!(options.engine, Engine::Auto | Engine::Ic3) {
        entries.insert(0, None);
    }
    let weights: Vec<u32> =
        entries.iter().map(|entry| entry.map_or(WEIGHT_OF_ROUNDS, |it| it.weight)).collect();
    let search = |index: usize, pace: Pace| -> Result<_, Unfit> {
        let Some(entry) = entries[index] else {
            return Ok((IC3.name, rounds::run(&task, &pace)?));
        };
        let answer = (entry.run)(&loops.question.prepared.circuit, &pace)?;
        let outcome = match loops.outcome(system, answer) {
            Outcome::Violated { path, .. } => match system.closed_lasso(&path) {
                Some(path) => Outcome::Violated { path, shortest: false },
                None => Outcome::Internal("an engine closed a loop that it never opened".into()),
            },
            other => other,
        };
        Ok((entry.name, outcome))
    };
    match race(&weights, options.threads, budget, search) {
        Ok((_, answer)) => Ok(answer),
        Err(mut all) => Err(all.pop().expect("each search has failed")),
    }
}

struct Task<'a> {
    system: &'a System,
    product: Product,
    options: &'a Options,
}

/// One reduction of a task, as a circuit.
struct Safety {
    method: Method,
    reduced: Reduced,
    question: Question,
}

impl Task<'_> {
    fn reduce(&self, method: Method, pace: &Pace) -> Result<Safety, Unfit> {
        let reduced = self.product.reduce(method).map_err(|_| Unfit::Has("too many states"))?;
        let failures = std::slice::from_ref(&reduced.failure);
        let question = Question::of(&reduced.system, failures, self.options, pace)?;
        Ok(Safety { method, reduced, question })
    }
}

impl Safety {
    /// A proof is of the claim about `system`. A path is still one of the reduced system.
    fn outcome(&self, system: &System, answer: crate::Answer) -> Outcome {
        match self.question.outcome(&self.reduced.system, answer, false) {
            Outcome::Proved(certificate) => {
                let reduction = Some(Reduction::new(system, self.method, &self.reduced));
                Outcome::Proved(Certificate { reduction, ..certificate })
            }
            other => other,
        }
    }
}
