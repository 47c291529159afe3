//! The two ways to describe good runs: by a formula, and by an automaton.

use hence_logic::{Buchi, Formula, Prefix, Term, Word};
use hence_model::{Program, Query};
use hence_temporal::{Abandoned, Streett};

#[derive(Clone, Copy)]
pub enum Specification<'a> {
    Formula(&'a Formula<Term>),
    Automaton(&'a Buchi<Term>),
}

impl Specification<'_> {
    /// In order, and each once.
    pub fn atoms(self) -> Vec<Term> {
        let atoms = match self {
            Self::Formula(formula) => formula.atoms(),
            Self::Automaton(automaton) => automaton.atoms(),
        };
        let mut atoms: Vec<Term> = atoms.into_iter().copied().collect();
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    pub fn asks(self, program: &Program, wanted: Query) -> bool {
        let mut found = false;
        program.terms.visit_symbols(self.atoms(), |query, _| found |= *query == wanted);
        found
    }

    /// The bad runs.
    pub fn negation(self, interrupted: &dyn Fn() -> bool) -> Result<Vec<Streett<Term>>, Abandoned> {
        match self {
            Self::Formula(formula) => hence_temporal::translate(
                &Formula::prefix(Prefix::Not, formula.clone()),
                interrupted,
            ),
            Self::Automaton(automaton) => hence_temporal::complement(automaton, interrupted),
        }
    }

    pub fn admits(self, word: Word, atom: &impl Fn(&Term, usize) -> bool) -> Option<bool> {
        match self {
            Self::Formula(formula) => word.satisfies(formula, atom),
            Self::Automaton(automaton) => word.accepts(automaton, atom),
        }
    }

    /// Whether it is sure not to notice steps that change none of the variables that it names.
    pub fn ignores_stuttering(self, program: &Program) -> bool {
        let Self::Formula(formula) = self else { return false };
        // Any step may be the one that makes these two true. That a run has halted stays true,
        // so it makes no difference to a formula that only speaks of what happens in the end.
        let is_limit = match formula {
            Formula::Prefix(outer, inner) => match (outer, &**inner) {
                (Prefix::Always, Formula::Prefix(Prefix::Eventually, atom))
                | (Prefix::Eventually, Formula::Prefix(Prefix::Always, atom)) => {
                    matches!(**atom, Formula::Atom(_))
                }
                _ => false,
            },
            _ => false,
        };
        hence_temporal::is_stutter_invariant(formula)
            && !self.asks(program, Query::Timeout)
            && (is_limit || !self.asks(program, Query::Halted))
    }
}
