//! The stages of the translation, in order.

use std::hash::Hash;

use hence_logic::Formula;

use crate::automaton::Streett;
use crate::budget::{Abandoned, Budget};
use crate::degeneralise::state_based;
use crate::export::export;
use crate::fairness;
use crate::nnf::Formulas;
use crate::normalise::normalise;
use crate::set::Sets;
use crate::tableau::tableau;

/// Automata such that a word satisfies `formula` exactly if one of them accepts it and it meets
/// the fairness conditions of that one.
///
/// There is normally one. There is none if `formula` is plainly unsatisfiable, and there are
/// several if it has disjuncts with many and different fairness conditions. The same formula
/// always gives the same result.
pub fn translate<A: Clone + Eq + Hash>(
    formula: &Formula<A>,
    interrupted: &dyn Fn() -> bool,
) -> Result<Vec<Streett<A>>, Abandoned> {
    let budget = Budget::new(interrupted);
    let (mut formulas, mut sets) = (Formulas::new(&budget), Sets::new(&budget));
    let (formula, atoms) = normalise(formula, &mut formulas)?;
    let mut result = Vec::new();
    for (fairness, rest) in fairness::cases(formula, &mut formulas)? {
        let graph = tableau(rest, &mut formulas, &mut sets)?;
        let guards = &mut formulas.guards;
        let graph = state_based(graph, guards, &sets, &budget)?;
        result.extend(export(graph, fairness, |guard| guards.formula(guard, &atoms))?);
    }
    Ok(result)
}
