//! Symbolic model checking of finite systems with binary decision diagrams (McMillan, 1993).
//!
//! A system and its goals become gates (`encode`), and those a partitioned transition relation
//! (`machine`) over the diagrams of `diagram`. One forward search serves all goals. Safety is decided on
//! the way; CTL, the mu-calculus and LTL by fixpoints among the states that it found (`check`).
//!
//! It takes as many images as the system is deep, and some functions, such as the product of two wide
//! words, have no small diagram under any order.
//!
//! Internal to Hence: nothing here is a stable interface.

mod check;
mod diagram;
mod eliminate;
mod encode;
mod machine;

use std::fmt;
use std::time::Instant;

use hence_logic::Budget;
use hence_logic::gates::Unfit;
use hence_model::system::{Claim, Finding, Goal, Outcome, System};

use check::{Answer, Arena, Evaluator, Plan};
use diagram::Halt;
pub use eliminate::eliminate;
use encode::{Assumptions, Design, Question};
use machine::Machine;

/// Of variables and choices together. Operations recurse once for each.
const MOST_BITS: usize = 250_000;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether to keep to the cone of influence. If not, the reachable states are counted.
    pub reduce: bool,
    /// Whether to give the reachable states as a certificate of safety, where their diagram is small.
    pub certify: bool,
    /// How long the forward search runs before the goals get their first turn, if not as usual.
    pub first_effort: Option<u64>,
}

/// The answer to a [`Delay`](hence_model::system::Delay).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steps {
    Finite(u64),
    Infinite,
    /// The greatest delay, where no fair state is at one of its two ends.
    Undefined,
}

/// A finding for each goal. An error is why the system has no diagrams. The thread needs
/// [`hence_logic::STACK_BYTES`] of stack.
pub fn check(
    system: &System,
    goals: &[Goal],
    options: &Options,
    budget: &Budget,
) -> Result<Vec<Finding>, Unfit> {
    let start = Instant::now();
    let claims: Vec<&Claim> = goals.iter().map(|goal| &goal.claim).collect();
    let mut answers: Vec<Answer> = goals.iter().map(|_| Answer::default()).collect();
    let mut states = None;
    let mut result = answer(system, &claims, options, budget, &mut answers, &mut states);

    let again: Vec<usize> = (0..goals.len()).filter(|&at| answers[at].needs_whole).collect();
    if result.is_ok() && !again.is_empty() {
        let claims: Vec<&Claim> = again.iter().map(|&at| claims[at]).collect();
        let mut better: Vec<Answer> = again.iter().map(|_| Answer::default()).collect();
        let options = Options { reduce: false, ..options.clone() };
        result = answer(system, &claims, &options, budget, &mut better, &mut None);
        for (at, better) in again.into_iter().zip(better).filter(|it| it.1.outcome.is_some()) {
            answers[at] = better;
        }
    }
    let unanswered = match result {
        Ok(()) => Outcome::Internal("the search ended with a goal left over".into()),
        Err(Unfit::Stop(stop)) => Outcome::Unknown(stop.to_string()),
        Err(unfit) => return Err(unfit),
    };
    let finding = |answer: Answer| Finding {
        outcome: answer.outcome.unwrap_or_else(|| unanswered.clone()),
        engine: "bdd",
        states,
        seconds: (answer.time.unwrap_or_else(Instant::now) - start).as_secs_f64(),
        warnings: Vec::new(),
    };
    Ok(answers.into_iter().map(finding).collect())
}

/// The answer to each of [`System::delays`].
pub fn measure(system: &System, budget: &Budget) -> Result<Vec<Steps>, Unfit> {
    let (assumptions, system) = Assumptions::of(system);
    assumptions.require_fairness()?;
    let formulas: Vec<_> = system.delays.iter().flat_map(|it| [&it.from, &it.to]).collect();
    let design = Design::new(&system, &assumptions, &[], &formulas, budget)?;
    with_machine(&design, true, budget, |machine| {
        let arena = Arena::reachable(machine)?;
        system.delays.iter().map(|delay| Evaluator::new(machine, &arena).delay(delay)).collect()
    })
}

fn answer(
    system: &System,
    claims: &[&Claim],
    options: &Options,
    budget: &Budget,
    answers: &mut [Answer],
    states: &mut Option<u64>,
) -> Result<(), Unfit> {
    let (assumptions, system) = Assumptions::of(system);
    let design = Design::new(&system, &assumptions, claims, &[], budget)?;
    for (answer, question) in answers.iter_mut().zip(&design.questions) {
        if let Question::Refused(why) = question {
            answer.outcome = Some(Outcome::Unknown(why.clone()));
        }
    }
    with_machine(&design, options.reduce, budget, |machine| {
        Plan::new(machine, options, budget, answers)?.run(states)
    })
}

fn with_machine<T>(
    design: &Design,
    reduce: bool,
    budget: &Budget,
    job: impl FnOnce(&Machine) -> Result<T, Halt>,
) -> Result<T, Unfit> {
    let aig = &design.bits.aig;
    if (0..aig.size()).filter(|&node| aig.operands(node).is_none()).count() > MOST_BITS {
        return Err(Unfit::Has("too many bits for decision diagrams"));
    }
    Machine::new(design, reduce, budget).and_then(|machine| job(&machine)).map_err(Halt::unfit)
}

impl fmt::Display for Steps {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finite(steps) => write!(out, "{steps}"),
            Self::Infinite => out.write_str("infinity"),
            Self::Undefined => out.write_str("undefined"),
        }
    }
}
