//! The kernel of the sequent prover, after Gentzen. Whatever a script or a user does ends up here.
//!
//! A sequent is kept one-sided: as *facts*, of which it claims that they cannot all be true. A
//! conclusion is a negated fact. So each rule is there once, and serves both sides. A rule is
//! sound if, whenever the facts of its goal have a model, so have those of one of its premises.
//!
//! | rule | from the facts Γ and | to these premises |
//! |---|---|---|
//! | split | `a ∨ b` | Γ, `a` and Γ, `b`; likewise for `if` and `<->` |
//! | instantiate | `F[∀x. p]` | Γ, `F[∀x. p]`, `F[p(t)]` |
//! | skolemise | `F[∃x. p]` | Γ, `F[p(k)]` for a new `k` |
//! | cut | | Γ, `¬p` and Γ, `p` |
//! | induct | `C(x)`, with no `x` in Γ | Γ, `C(x)`, `x ≤ 0` and Γ, `0 ≤ x`, `¬C(x)`, `C(x + 1)`; for data and sequences, one for each constructor |
//! | rewrite | `a = b` | Γ with `b` for `a`, `a = b` |
//! | expand | | Γ with the definition of a function for its calls |
//! | hide | `p` | Γ |
//! | rename | | Γ with a new variable for an old one |
//!
//! `F[..]` is a place under nothing but `∧`, `∨` and `¬`, where an odd number of negations turns one
//! quantifier into the other. Conjunctions are taken apart without being asked.

mod binders;
mod rules;

use hence_logic::fol::{Expr, Exprs, SymbolId};

pub use binders::{Force, first_bound};

/// No variable that its facts bind occurs free in them, or is bound again further in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequent {
    facts: Vec<Expr>,
}

/// A number is an index into [`Sequent::facts`].
#[derive(Clone, Debug)]
pub enum Rule {
    Split(usize),
    /// One term for each variable, from the outermost.
    Instantiate(usize, Vec<Expr>),
    /// The outermost variable, by a new one of this name.
    Skolemise(usize, String),
    Cut(Expr),
    /// On a free variable.
    Induct(Expr),
    /// A fact that is no equation is rewritten to `true`.
    Rewrite {
        fact: usize,
        is_reversed: bool,
    },
    Expand(SymbolId),
    Hide(usize),
    /// A free variable, to one that does not occur.
    Rename(Expr, Expr),
}

/// Why a rule does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misuse {
    #[error("no goal is left")]
    NoGoal,
    #[error("there is no such formula")]
    NoFact,
    #[error("the formula has no cases")]
    NoCases,
    #[error("the formula has no variable left to instantiate")]
    NoUniversal,
    #[error("the formula has no variable left to skolemise")]
    NoExistential,
    #[error("a term is not of the type that is needed")]
    WrongSort,
    #[error("a variable would be confused with one of the goal")]
    Capture,
    #[error("that is no free variable of the goal")]
    NoVariable,
    #[error("induction needs an integer, a sequence or `data`")]
    NotInductive,
    #[error("a `codata` may be infinitely deep, so there is no induction on it")]
    Coinductive,
    #[error("it changes nothing")]
    NoChange,
}

impl Sequent {
    pub fn new(exprs: &Exprs, facts: impl IntoIterator<Item = Expr>) -> Self {
        let mut sequent = Self { facts: Vec::new() };
        facts.into_iter().for_each(|fact| sequent.assume(exprs, binders::refreshed(exprs, fact)));
        sequent
    }

    pub fn facts(&self) -> &[Expr] {
        &self.facts
    }

    fn assume(&mut self, exprs: &Exprs, fact: Expr) {
        for part in exprs.conjuncts(fact) {
            if !self.facts.contains(&part) {
                self.facts.push(part);
            }
        }
    }

    /// Gentzen's axiom: a formula is on both sides.
    fn is_axiom(&self, exprs: &Exprs) -> bool {
        exprs.and(self.facts.iter().copied()) == Expr::FALSE
    }
}

/// A proof under way. Its sequent is valid if the goals that are still open are.
#[derive(Clone, Debug)]
pub struct Derivation {
    open: Vec<Sequent>,
}

impl Derivation {
    pub fn new(exprs: &Exprs, sequent: Sequent) -> Self {
        Self { open: Vec::from_iter((!sequent.is_axiom(exprs)).then_some(sequent)) }
    }

    pub fn open(&self) -> &[Sequent] {
        &self.open
    }

    /// Replaces the first goal by those of the rule's premises that are no axioms, and counts them.
    pub fn apply(&mut self, exprs: &Exprs, rule: &Rule) -> Result<usize, Misuse> {
        let mut premises = self.open.first().ok_or(Misuse::NoGoal)?.premises(exprs, rule)?;
        premises.retain(|premise| !premise.is_axiom(exprs));
        let count = premises.len();
        self.open.splice(..1, premises);
        Ok(count)
    }

    /// Closes the first goal if `prove`, which is trusted, has no objection to it.
    pub fn decide<E>(&mut self, prove: impl FnOnce(&Sequent) -> Result<(), E>) -> Result<(), E> {
        if let Some(goal) = self.open.first() {
            prove(goal)?;
            self.open.remove(0);
        }
        Ok(())
    }
}
