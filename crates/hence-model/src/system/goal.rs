//! What can be asked of a system.

use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Branching, Extreme, Formula, Span};

use super::Command;

/// A property of a system.
#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    /// One line for people: the formula as written, or what a built-in property means.
    pub description: String,
    pub span: Option<Span>,
    pub claim: Claim,
}

#[derive(Clone, Debug)]
pub enum Claim {
    /// No reachable state has one of these failures. This is about finite paths: it minds neither
    /// fairness, nor assumptions, nor whether the path can go on.
    Safe(Vec<Failure>),
    /// True of every fair run that satisfies the assumptions.
    Temporal(Formula<Expr>),
    /// The same for a formula with [`Timed`](hence_logic::fol::Timed) operators, and under the
    /// assumptions of the extension too. Only [`plain`](super::System::plain) can do anything with it.
    Extended(Expr),
    /// True in every initial state from which there is a fair run that satisfies the assumptions.
    /// If it has an operator of the mu-calculus, true in every initial state.
    Branching(Branching<Expr>),
    /// In a clocked system, time can diverge from every reachable state. Like `Safe`, it minds neither
    /// fairness nor assumptions.
    NonZeno,
    /// Why the property cannot be stated here.
    Unsupported(String),
}

/// Asks for a number and has no verdict: the least or the greatest number of steps that a fair run
/// takes from a reachable state where `from` is true to the first where `to` is. SMV's `COMPUTE`.
#[derive(Clone, Debug)]
pub struct Delay {
    pub name: String,
    /// As it was written, on one line.
    pub description: String,
    pub span: Option<Span>,
    pub extreme: Extreme,
    pub from: Branching<Expr>,
    pub to: Branching<Expr>,
}

/// A state has the failure if the guard is true in it for some choices.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Has no assignments.
    pub command: Command,
    pub kind: FailureKind,
    /// What went wrong, as a sentence without its full stop.
    pub message: String,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// An invariant is false, or a query is met.
    Condition,
    /// A step fails an assertion. It is taken all the same.
    Assertion,
    /// A step has a run-time error, and is not taken.
    Fault,
    Deadlock,
}

impl Failure {
    /// The failure of the invariant `condition`.
    pub fn unless(exprs: &Exprs, condition: Expr, span: Option<Span>) -> Self {
        let command = Command::guarded(exprs.not(condition));
        Self {
            command,
            kind: FailureKind::Condition,
            message: "the invariant is false".into(),
            span,
        }
    }
}
