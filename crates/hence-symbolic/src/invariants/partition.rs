//! Splits locations into cells, which makes a convex domain disjunctive.

use std::cmp::Ordering;

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Valuation};

use super::vocabulary::{Set, Vocabulary};
use crate::problem::Problem;

/// For one location.
const MOST_MODES: usize = 24;
const MOST_PHASES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Splitter {
    /// By the value of a condition, or of a term that has few.
    Value(Expr),
    /// Three ways, since the states on both sides of an equation are not convex together.
    Sign(Linear),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    splitters: Vec<Set<Splitter>>,
}

impl Partition {
    pub fn none(problem: &Problem) -> Self {
        Self { splitters: vec![Set::default(); problem.locations.len()] }
    }

    pub fn by_modes(words: &[Vocabulary]) -> Self {
        let of_location = |words: &Vocabulary| {
            words.modes.iter().copied().take(MOST_MODES).map(Splitter::Value).collect()
        };
        Self { splitters: words.iter().map(of_location).collect() }
    }

    /// Also by the first of these comparisons, for each location.
    #[must_use]
    pub fn by_phases<'a>(&self, exprs: &Exprs, atoms: impl Iterator<Item = &'a Set<Expr>>) -> Self {
        let mut finer = self.clone();
        for (splitters, atoms) in finer.splitters.iter_mut().zip(atoms) {
            let most = splitters.len() + MOST_PHASES;
            for &atom in atoms {
                let Some(Constraint { linear, relation }) = Constraint::of(exprs, atom) else {
                    continue;
                };
                let leaves = || linear.terms.keys();
                if splitters.len() < most
                    && !leaves().all(|&leaf| splitters.contains(&Splitter::Value(leaf)))
                {
                    let is_residue = leaves().all(|&leaf| *exprs.op(leaf) == Op::Modulo);
                    let has_sides = relation == Relation::Equal && !is_residue;
                    splitters.insert(if has_sides {
                        Splitter::Sign(linear)
                    } else {
                        Splitter::Value(atom)
                    });
                }
            }
        }
        finer
    }

    /// That a step from `location` to itself leaves its cell, if that is only split by values.
    pub fn is_left(
        &self,
        exprs: &Exprs,
        location: usize,
        mut after: impl FnMut(Expr) -> Expr,
    ) -> Expr {
        exprs.or(self.splitters[location].iter().filter_map(|splitter| match *splitter {
            Splitter::Value(term) => Some(exprs.not(exprs.equal(term, after(term)))),
            Splitter::Sign(_) => None,
        }))
    }

    /// The literals of the cell that a state is in.
    pub fn locate(
        &self,
        exprs: &Exprs,
        location: usize,
        state: &mut Valuation,
    ) -> Option<Vec<Expr>> {
        let literal = |splitter: &Splitter| match splitter {
            &Splitter::Value(term) => {
                Some(exprs.equal(term, exprs.literal(&state.value(term)?, exprs.sort(term))?))
            }
            Splitter::Sign(form) => {
                let constraint = match form.value(state)?.cmp(&RBig::ZERO) {
                    Ordering::Less => Constraint::new(form.clone(), Relation::Less),
                    Ordering::Equal => Constraint::new(form.clone(), Relation::Equal),
                    Ordering::Greater => Constraint::new(-form.clone(), Relation::Less),
                };
                Some(constraint.to_expr(exprs))
            }
        };
        self.splitters[location].iter().map(literal).collect()
    }
}
