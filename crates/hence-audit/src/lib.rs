//! The auditor: checks a counterexample against the plain interpreter, and trusts no engine. This
//! page is about programs, [`system`] about transition systems, [`automata`] about timed automata,
//! and [`proof`] about written proofs.
//!
//! Internal to Hence: nothing here is a stable interface.
//!
//! # Obligations
//!
//! Every trace:
//! 1. It starts in the initial state, and each move is among the moves of the state before it.
//! 2. No move has a run-time error, except the last of a trace against `Assertions`.
//!
//! A trace against `Temporal`, `Automaton` or `Never`:
//!
//! 3. It ends in a settled state, and its loop, if it has one, starts in a settled state.
//! 4. The loop ends in the state where it starts, but for [tallies](hence_model::Tallies). It is
//!    empty only if the run has ended there.
//! 5. Under fairness, the loop starves no task. A trace without a loop owes nothing here, because
//!    every finite path is the start of some fair run.
//!
//! | requirement | loop | what the trace must show |
//! |---|---|---|
//! | `Assertions` | none | The last move fails an assertion or has a run-time error. |
//! | `NoDeadlock` | none | The last state is a deadlock. |
//! | `Temporal` | either | The formula is false on the settled states, whatever follows them. |
//! | `Automaton` | none | Every run of the automaton dies on the settled states. |
//! | `Automaton` | one | No run of the automaton on the settled states is accepting. |
//! | `Never` | none | The observer has a violation in some settled state, the last included. |
//! | `Never` | one | The same; or it can follow the loop for ever, through accepting places. |
//!
//! `replay` has 1 to 4, `fairness` has 5, and `safety`, `temporal` and `observer` have the table.
//! None of them stores the states of a trace, which may have millions of moves.

pub mod automata;
mod fairness;
mod observer;
pub mod outside;
pub mod proof;
mod refusal;
mod replay;
mod safety;
pub mod sequent;
pub mod system;
mod temporal;

use hence_logic::Span;
use hence_model::{Budget, Fairness, Fault, Program, Property, Requirement, Trace};

pub use fairness::Schedule;
pub use refusal::Refusal;
use replay::Replay;

/// What an accepted trace shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    /// The last move fails an assertion in this edge.
    Assertion(Span),
    /// The last move has a run-time error.
    Fault(Fault),
    Deadlock,
    /// The formula is false, or the automaton rejects the run.
    Formula,
    /// Here the observer fails an assertion, has a run-time error or reaches its end.
    Observer(Span),
    /// The observer or a process is at an accepting place again and again.
    AcceptingCycle,
}

/// A counterexample that has met every obligation. Only [`audit`] makes one.
#[derive(Clone, Debug)]
pub struct Audited {
    trace: Trace,
    fairness: Option<Fairness>,
    violation: Violation,
}

impl Audited {
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The fairness under which the trace was accepted.
    pub fn fairness(&self) -> Option<Fairness> {
        self.fairness
    }

    pub fn violation(&self) -> &Violation {
        &self.violation
    }
}

/// Accepts `trace` if it is a counterexample to `property`.
pub fn audit(
    program: &Program,
    property: &Property,
    fairness: Option<Fairness>,
    trace: Trace,
    budget: &Budget,
) -> Result<Audited, Refusal> {
    let replay = Replay::start(program, &trace, budget)?;
    let violation = match &property.requirement {
        Requirement::Assertions => safety::failure(replay)?,
        Requirement::NoDeadlock => safety::deadlock(replay)?,
        Requirement::Temporal(formula) => temporal::falsifies(replay, formula)?,
        Requirement::Automaton(automaton) => temporal::is_rejected(replay, automaton)?,
        Requirement::Never(template) => observer::matches(replay, *template)?,
    };
    if let Some(fairness) = fairness
        && let Some(task) = Schedule::of(program, &trace, budget)?.starved(fairness).next()
    {
        return Err(Refusal::Unfair(task));
    }
    Ok(Audited { trace, fairness, violation })
}
