//! Scripts for the sequent prover. A script only says what to try, so nothing here is trusted.

use std::fmt;

use hence_logic::Span;
use hence_logic::fol::Expr;

/// Each step works on the first goal that is open.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub tactic: Tactic,
    /// As it was written, on one line.
    pub text: String,
    pub span: Span,
}

/// The script for a condition of a proof.
#[derive(Clone, Debug)]
pub struct Show {
    /// `None` for all that have no other.
    pub condition: Option<String>,
    pub script: Script,
    pub span: Span,
}

/// Where a [`Place`] is optional, the default is the first formula that will do.
///
/// A script is read before its goals exist. So a variable of a term that is not the system's stands
/// for the one of the same name in the goal.
#[derive(Clone, Debug)]
pub enum Tactic<Term = Expr> {
    Split(Option<Place>),
    Instantiate(Option<Place>, Vec<Term>),
    /// With names for the new variables. With none, all that can be is skolemised.
    Skolemise(Option<Place>, Vec<String>),
    Cut(Term),
    /// On the variable of this name.
    Induct(String),
    Rewrite {
        equation: Place,
        is_reversed: bool,
    },
    /// The recursive function of this name.
    Expand(String),
    Hide(Vec<Place>),
    /// `all` goes on with the other open goals. With no prover it is the usual solver.
    Decide {
        all: bool,
        prover: Option<Prover>,
    },
}

/// A formula of a sequent, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Hypothesis(usize),
    Conclusion(usize),
}

/// A program whose word is taken on trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prover {
    Cvc5,
    E,
    Mona,
}

/// What `hence prove` or `hence simplify` asks beside a model.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub formulas: Vec<LoneFormula>,
    pub script: Script,
}

/// A formula about one state.
#[derive(Clone, Debug)]
pub struct LoneFormula {
    pub truth: Expr,
    /// Where working it out is a run-time error, and which.
    pub faults: Vec<(Expr, String)>,
    /// The variables that nothing declares.
    pub undeclared: Vec<Expr>,
    pub quotations: Vec<Quotation>,
    pub span: Span,
}

/// A variable that stands for a part of a formula, so that the user's own words can be shown for
/// what is encoded or written out.
#[derive(Clone, Debug)]
pub struct Quotation {
    pub variable: Expr,
    pub meaning: Expr,
    pub text: String,
    /// In words and signs.
    pub length: usize,
}

impl Prover {
    pub const ALL: [Self; 3] = [Self::Cvc5, Self::E, Self::Mona];

    /// That of its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cvc5 => "cvc5",
            Self::E => "eprover",
            Self::Mona => "mona",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|prover| prover.name() == name)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hypothesis(number) => write!(f, "h{number}"),
            Self::Conclusion(number) => write!(f, "c{number}"),
        }
    }
}
