//! Why the auditor does not accept a path or a certificate.

use hence_logic::{Diagnostic, Stop};
use hence_solvers::smt::Trouble;

/// Steps are counted from 1 here, and 0 is the start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{} is not in the model, or has the wrong choices", step(*.0))]
    Malformed(usize),
    #[error("{} is not possible", step(*.0))]
    NotEnabled(usize),
    #[error("this kind of evidence says nothing about this kind of property")]
    WrongKind,
    #[error("the last state does not have the failure that is named")]
    NothingFails,
    #[error("the loop has no step")]
    EmptyLoop,
    #[error("the loop does not end in the state where it starts")]
    LoopOpen,
    #[error("the loop is not fair: it starves `{0}`")]
    Unfair(String),
    #[error("the run breaks an assumption")]
    Unassumed,
    #[error("the property is true of this run")]
    Satisfied,
    #[error("the path has no loop, and its states alone do not make the property false")]
    NoBadPrefix,
    #[error("the path has no loop, and in this model a path need not go on to a run that counts")]
    MayNotGoOn,
    #[error("no one meaning of the model's functions makes the whole path a counterexample")]
    NoInterpretation,
    #[error("a lemma is not a condition on the state variables")]
    StrayLemma,
    #[error("the recurrent set or its strategy does not fit the model")]
    BadRecurrence,
    #[error("the depth must be from 1 to {0}")]
    BadDepth(usize),
    #[error("the reduction to safety does not apply: {0}")]
    BadReduction(String),
    #[error("it is not true that {0}")]
    Unmet(String),
    #[error("the audit did not finish: {0}")]
    Stopped(#[from] Stop),
    #[error("{0}")]
    Undecided(String),
}

fn step(number: usize) -> String {
    if number == 0 { "the start".into() } else { format!("step {number}") }
}

impl Refusal {
    /// Whether the evidence is shown to be wrong. If not, the auditor cannot tell.
    pub fn is_conclusive(&self) -> bool {
        !matches!(self, Self::Stopped(_) | Self::Undecided(_))
    }
}

impl From<Trouble> for Refusal {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Stop(stop) => Self::Stopped(stop),
            other => Self::Undecided(format!("in the audit {other}")),
        }
    }
}

/// For a solver that cannot be found.
impl From<Diagnostic> for Refusal {
    fn from(Diagnostic { message, help, .. }: Diagnostic) -> Self {
        let help = help.map(|help| format!("; {help}")).unwrap_or_default();
        Self::Undecided(format!("the audit needs a solver: {message}{help}"))
    }
}
