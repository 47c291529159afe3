//! Systems with an open number of processes: bugs in small instances, and proofs for every size.
//!
//! An [`Instance`] fixes the size, so that any engine can search it. The [`Prover`] guesses lemmas
//! with quantifiers from instances, and then has the solver prove them in the open system, as with
//! invisible invariants (Pnueli, Ruah and Zuck, TACAS 2001). The guesses are driven by the goal, and
//! sampled states keep them honest, as in BRAB (Conchon, Goel, Krstić, Mebsout and Zaïdi, FMCAD 2013).
//!
//! | file | its job |
//! |---|---|
//! | `sizes`, `instance`, `expand` | make instances |
//! | `kinds`, `vocabulary` | choose the features that lemmas speak of |
//! | `walk`, `viewer`, `views` | sample features, and find a lemma that the samples meet |
//! | `induction`, `learn` | find where lemmas are lacking, and add or drop some |
//!
//! A temporal claim first becomes a bound on the number of [sweeps](Method::Sweeps).
//!
//! Limits: indices are integers in a range. A lemma has at most three of one range, and can add that
//! some index has one feature. It cannot count processes, or speak of the least ticket. A proof of
//! liveness needs a number of sweeps that does not grow with the size.

mod expand;
mod induction;
mod instance;
mod kinds;
mod learn;
mod sizes;
mod viewer;
mod views;
mod vocabulary;
mod walk;

use std::time::Instant;

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::liveness::{Method, Product};
use hence_model::system::{Certificate, Failure, Finding, Outcome, Range, Reduction, System};
use hence_solvers::smt::{Launcher, Trouble};

pub use instance::Instance;
use learn::{Learner, Lesson};
pub use sizes::Size;
use vocabulary::Shape;

/// In the order in which they are tried.
const SHAPES: [Shape; 3] = [
    Shape { indices: 2, has_witnesses: false },
    Shape { indices: 2, has_witnesses: true },
    Shape { indices: 3, has_witnesses: true },
];
const SWEEPS: [usize; 5] = [0, 1, 2, 3, 6];

const NO_LEMMAS: &str = "no invariant with up to three indices was found that proves it for every \
    size; `-D` fixes a constant";

/// Seeks a proof for every size. If its budget ends, it can be run again to go on.
pub struct Prover {
    /// To prove any of them is enough. The last is the present one.
    questions: Vec<Question>,
    learner: Option<Learner>,
    /// Where a walk has found a failure of the last question.
    failing: Option<Size>,
}

struct Question {
    system: System,
    failures: Vec<Failure>,
    reduction: Option<Reduction>,
    /// Those that are still to be tried, the first of them now.
    shapes: &'static [Shape],
}

impl Prover {
    /// That no state with one of `failures` can be reached. The system must be parameterized.
    pub fn of_invariance(system: &System, failures: &[Failure]) -> Self {
        Self::new(vec![Question {
            system: system.clone(),
            failures: failures.into(),
            reduction: None,
            shapes: &SHAPES,
        }])
    }

    /// That `claim` is true of every fair run. The system must be parameterized.
    pub fn of_temporal(system: &System, claim: &Formula<Expr>) -> Self {
        let question = |most: usize| {
            let method = Method::Sweeps { most, range: hull(system) };
            let reduced = Product::for_method(system, claim, &method).reduce(&method).ok()?;
            let reduction = Some(Reduction::new(system, method, &reduced));
            // Progress mostly comes from some process, so there must be one.
            let (failures, shapes) = (vec![reduced.failure], &SHAPES[1..]);
            Some(Question { system: reduced.system, failures, reduction, shapes })
        };
        Self::new(SWEEPS.into_iter().rev().filter_map(question).collect())
    }

    fn new(questions: Vec<Question>) -> Self {
        Self { questions, learner: None, failing: None }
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
        while let Some(Question { system, failures, reduction, shapes }) = self.questions.last_mut()
        {
            let [shape, others @ ..] = *shapes else {
                self.questions.pop();
                continue;
            };
            let learner =
                self.learner.get_or_insert_with(|| Learner::new(system, failures, *shape));
            match learner.run(system, failures, launcher)? {
                Lesson::Invariant(lemmas) => {
                    return Ok(Certificate {
                        reduction: reduction.clone(),
                        ..Certificate::new(lemmas, 1)
                    });
                }
                Lesson::Unsafe(size) => {
                    (*shapes, self.failing) = (&[], reduction.is_none().then_some(size))
                }
                Lesson::Nothing => *shapes = others,
            }
            self.learner = None;
        }
        Err(Trouble::Unknown(match &self.failing {
            Some(size) => format!("it seems to fail with {size}, which `-D` can set"),
            None => NO_LEMMAS.into(),
        }))
    }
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
