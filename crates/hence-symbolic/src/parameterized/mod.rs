//! Systems with an open number of processes: bugs in small instances, and proofs for every size.
//!
//! An [`Instance`] fixes the size, so that any engine can search it. The [`Prover`] guesses lemmas
//! with quantifiers from instances, and then has the solver prove them in the open system, as with
//! invisible invariants (Pnueli, Ruah and Zuck, TACAS 2001). The guesses are driven by the goal, and
//! sampled states keep them honest, as in BRAB (Conchon, Goel, Krstić, Mebsout and Zaïdi, FMCAD 2013).
//!
//! | file | its job |
//! |---|---|
//! | `sizes`, `instance`, `builder`, `expand` | make instances |
//! | `kinds`, `counters`, `features`, `vocabulary` | choose the features that lemmas speak of |
//! | `walk`, `viewer`, `views` | sample features, and find a lemma that the samples meet |
//! | `induction`, `learn` | find where lemmas are lacking, and add or drop some |
//!
//! A temporal claim first becomes a bound on the number of [sweeps](Method::Sweeps).
//!
//! Limits: indices are integers in a range. A lemma has at most three of one range, and can add that
//! some index has one or two features. It counts processes only as a variable of the model seems to, and cannot
//! speak of the least ticket. A proof of liveness needs a number of sweeps that does not grow with N.

mod builder;
mod counters;
mod expand;
mod features;
mod induction;
mod instance;
mod kinds;
mod learn;
mod sizes;
mod viewer;
mod views;
mod vocabulary;
mod walk;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::liveness::{Method, Product};
use hence_model::system::{
    Certificate, Count, Failure, Finding, Outcome, Range, Reduction, System,
};
use hence_solvers::smt::{Launcher, Trouble};

pub use instance::Instance;
use learn::{Learner, Lesson};
pub use sizes::Size;
use vocabulary::Shape;

const PAIRS: Shape = Shape { indices: 2, traits: 0 };
const WITNESSES: Shape = Shape { indices: 2, traits: 1 };
const CLOSER_WITNESSES: Shape = Shape { indices: 2, traits: 2 };
const TRIPLES: Shape = Shape { indices: 3, traits: 1 };
/// So many attempts take turns.
const RIVALS: usize = 3;
const SWEEPS: [usize; 5] = [0, 1, 2, 3, 6];

const NO_LEMMAS: &str = "no invariant with up to three indices was found that proves it for every \
    size; `-D` fixes a constant";

/// Seeks a proof for every size. If its budget ends, it can be run again to go on.
pub struct Prover {
    /// The first is the present one.
    attempts: VecDeque<Attempt>,
    /// Where a walk has found that an invariance fails.
    failing: Option<Size>,
}

/// An invariant that rules out these failures proves the claim.
struct Question {
    system: System,
    failures: Vec<Failure>,
    reduction: Option<Reduction>,
    counts: Vec<Count>,
}

struct Attempt {
    question: Arc<Question>,
    shape: Shape,
    learner: Option<Learner>,
}

impl Question {
    fn method(&self) -> Option<&Method> {
        self.reduction.as_ref().map(|reduction| &reduction.method)
    }
}

impl Prover {
    /// That no state with one of `failures` can be reached. The system must be parameterized.
    pub fn of_invariance(system: &System, failures: &[Failure]) -> Self {
        let attempts = attempts(system.clone(), failures.into(), None, &[PAIRS, WITNESSES]);
        Self { attempts: attempts.into(), failing: None }
    }

    /// That `claim` is true of every fair run. The system must be parameterized.
    pub fn of_temporal(system: &System, claim: &Formula<Expr>) -> Self {
        let with_bound = |most: usize| {
            let method = Method::Sweeps { most, range: hull(system) };
            let reduced = Product::for_method(system, claim, &method).reduce(&method).ok()?;
            let reduction = Some(Reduction::new(system, method, &reduced));
            // Progress mostly comes from some process, so lemmas must say that there is one.
            Some(attempts(reduced.system, vec![reduced.failure], reduction, &[WITNESSES]))
        };
        Self {
            attempts: SWEEPS.into_iter().filter_map(with_bound).flatten().collect(),
            failing: None,
        }
    }

    /// It never refutes.
    pub fn run(&mut self, launcher: &Launcher) -> Finding {
        let start = Instant::now();
        let outcome = self
            .prove(launcher)
            .map_or_else(|it| Outcome::Unknown(it.to_string()), Outcome::Proved);
        Finding::since(start, "parameterized", outcome)
    }

    fn prove(&mut self, launcher: &Launcher) -> Result<Certificate, Trouble> {
        while let Some(Attempt { question, shape, learner }) = self.attempts.front_mut() {
            let question = question.clone();
            let Question { system, failures, reduction, counts } = &*question;
            let learner = learner.get_or_insert_with(|| Learner::new(system, failures, *shape));
            match learner.run(system, failures, launcher)? {
                Lesson::Invariant(lemmas) => {
                    let (reduction, counts) = (reduction.clone(), counts.clone());
                    return Ok(Certificate { reduction, counts, ..Certificate::new(lemmas, 1) });
                }
                Lesson::Unsafe(size) => {
                    self.failing = reduction.is_none().then_some(size);
                    self.attempts.retain(|it| it.question.method() != question.method());
                }
                Lesson::Nothing => drop(self.attempts.pop_front()),
                Lesson::Pause => {
                    let rivals = RIVALS.min(self.attempts.len());
                    self.attempts.make_contiguous()[..rivals].rotate_left(1);
                }
            }
        }
        Err(Trouble::Unknown(match &self.failing {
            Some(size) => format!("it seems to fail with {size}, which `-D` can set"),
            None => NO_LEMMAS.into(),
        }))
    }
}

/// With each of `shapes`, then with counts, and then with richer shapes.
fn attempts(
    system: System,
    failures: Vec<Failure>,
    reduction: Option<Reduction>,
    shapes: &[Shape],
) -> Vec<Attempt> {
    let ask = |(system, counts)| {
        Arc::new(Question {
            system,
            failures: failures.clone(),
            reduction: reduction.clone(),
            counts,
        })
    };
    let counted = counters::census(&system).map(ask);
    let plain = Some(ask((system, Vec::new())));
    let richest = counted.clone().or(plain.clone());
    let richer = [(counted, WITNESSES), (plain.clone(), CLOSER_WITNESSES), (richest, TRIPLES)];
    let all = shapes.iter().map(|&shape| (plain.clone(), shape)).chain(richer);
    all.filter_map(|(question, shape)| Some(Attempt { question: question?, shape, learner: None }))
        .collect()
}

/// From the least key of any map to the greatest.
fn hull(system: &System) -> Range {
    let exprs = &system.exprs;
    let both = |a: Range, b: Range| Range {
        first: exprs.ite(exprs.at_most(a.first, b.first), a.first, b.first),
        last: exprs.ite(exprs.at_most(a.last, b.last), b.last, a.last),
    };
    sizes::ranges(system).into_iter().reduce(both).expect("the system is parameterized")
}
