//! Verification conditions.

use std::collections::{HashMap, HashSet};

use hence_logic::fol::{Expr, Exprs};

/// The hypotheses imply each conclusion, whatever the values of their free variables.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Its premise, its node and its step, with spaces between. No two of a proof have the same.
    pub name: String,
    /// What it asks, as a clause.
    pub says: String,
    pub premise: Premise,
    pub node: Option<usize>,
    pub transition: Option<usize>,
    pub hypotheses: Vec<Expr>,
    pub conclusions: Vec<Expr>,
    /// The values of the variables in the state that it is about, and after its step if it has one.
    pub states: Vec<Vec<Expr>>,
    pub clues: Vec<Clue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Premise {
    Initiation,
    Cover,
    Implication,
    Consecution,
    Helpful,
    Enabled,
    Bound,
    Acceptance,
    Labelling,
    Escape,
    Totality,
    Existence,
    Operation,
}

/// A part of a conclusion, which helps to explain a failure where it is false. It means nothing.
#[derive(Clone, Debug)]
pub struct Clue {
    pub term: Expr,
    /// Whose conjunct it is, or else what it means that it is false.
    pub about: String,
    /// The conjunct as a condition on one state.
    pub conjunct: Option<Expr>,
}

impl Premise {
    pub fn name(self) -> &'static str {
        match self {
            Self::Initiation => "initiation",
            Self::Cover => "cover",
            Self::Implication => "implication",
            Self::Consecution => "consecution",
            Self::Helpful => "helpful",
            Self::Enabled => "enabled",
            Self::Bound => "bound",
            Self::Acceptance => "acceptance",
            Self::Labelling => "labelling",
            Self::Escape => "escape",
            Self::Totality => "totality",
            Self::Existence => "existence",
            Self::Operation => "operation",
        }
    }
}

impl Condition {
    /// The conclusions that are not plainly among the hypotheses.
    pub fn open_conclusions(&self, exprs: &Exprs) -> Vec<Expr> {
        let all = exprs.and(self.hypotheses.iter().copied());
        let known: HashSet<Expr> = exprs.conjuncts(all).into_iter().chain([Expr::TRUE]).collect();
        let is_open = |it: &Expr| all != Expr::FALSE && !known.contains(it);
        self.conclusions.iter().copied().filter(is_open).collect()
    }
}

/// The cases of one statement share a name, so the later ones get a number.
pub(super) fn named_apart(mut conditions: Vec<Condition>) -> Vec<Condition> {
    let mut uses = HashMap::<String, usize>::new();
    for condition in &mut conditions {
        let count = uses.entry(condition.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            condition.name += &format!(" #{count}");
        }
    }
    conditions
}
