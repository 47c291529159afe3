//! What can be asked of a program.
//!
//! A *step* is a sequence of moves from one settled state to the next: more than one when a process
//! keeps control. A *run* is an infinite sequence of settled states; one that ends repeats its last
//! state for ever.

use hence_logic::{Buchi, Formula, Span, Term};
use serde::{Deserialize, Serialize};

use crate::{LocationId, TemplateId};

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    /// One line for people: the formula as written, or what a built-in property means.
    pub description: String,
    pub span: Option<Span>,
    pub requirement: Requirement,
    pub premises: Vec<Premise>,
}

/// Some fair run should satisfy `formula` from its start, or else the property is true for an empty
/// reason.
#[derive(Clone, Debug)]
pub struct Premise {
    pub formula: Formula<Term>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Requirement {
    /// No move fails an assertion or has a run-time error.
    Assertions,
    /// Wherever no process can move, all are properly at rest.
    NoDeadlock,
    /// True of every fair run. If a run-time error in an atom leaves the formula without a meaning,
    /// the verdict is unknown.
    Temporal(Formula<Term>),
    /// Every fair run is accepted. An edge reads the current state, starting with the initial one.
    /// Atoms are treated as those of a formula.
    Automaton(Buchi<Term>),
    /// The observer describes the bad runs. It takes one step in each state of a run, starting with
    /// the first, and a run on which it cannot is of no interest. It is violated if the observer
    /// fails an assertion, has a run-time error or reaches `Mark::End`; or if, on a fair run, it or
    /// a process is at `Mark::Accept` again and again. The observer has no parameters or channels,
    /// only internal edges, and assigns only its own locals.
    Never(TemplateId),
}

/// Restricts the runs that liveness speaks of. A run that ends is always fair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fairness {
    pub strength: Strength,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// Justice: a task that is enabled from some point on is taken again and again.
    Weak,
    /// Compassion: a task that is enabled again and again is taken again and again.
    Strong,
}

/// What is treated fairly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Process,
    Transition,
}

/// A process, or one edge of a process. It is *enabled* where it starts a step that can be
/// completed, so a rendezvous receive never is. It is *taken* by each step in which it has a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Task {
    pub process: usize,
    pub edge: Option<(TemplateId, LocationId, usize)>,
}
