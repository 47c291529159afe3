//! The stages of the translation, in order.

use std::hash::Hash;

use hence_logic::Formula;

use crate::automaton::{Automaton, Edge, State, Streett};
use crate::budget::{Abandoned, Budget};
use crate::degeneralise::degeneralise;
use crate::fairness::{self, Fairness};
use crate::graph::{Graph, Transition};
use crate::guard::Guard;
use crate::nnf::Formulas;
use crate::normalise::normalise;
use crate::reduce::reduce;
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
        let mut graph = tableau(rest, &mut formulas, &mut sets)?;
        let guards = &mut formulas.guards;
        reduce(&mut graph, guards, &sets, &budget)?;
        graph = degeneralise(&graph, &sets, &budget)?;
        reduce(&mut graph, guards, &sets, &budget)?;
        if !graph.vertices[0].transitions.is_empty() {
            result.push(export(graph, fairness, |guard| guards.formula(guard, &atoms))?);
        }
    }
    Ok(result)
}

fn export<A>(
    graph: Graph,
    fairness: Fairness,
    mut write: impl FnMut(Guard) -> Result<Formula<A>, Abandoned>,
) -> Result<Streett<A>, Abandoned> {
    let mut states = Vec::with_capacity(graph.vertices.len());
    for (index, vertex) in graph.vertices.into_iter().enumerate() {
        let universal = vertex.accepting && vertex.transitions == [Transition::free(index)];
        let mut edges = Vec::with_capacity(vertex.transitions.len());
        for Transition { guard, target, .. } in vertex.transitions {
            edges.push(Edge { guard: write(guard)?, target });
        }
        states.push(State { accepting: vertex.accepting, universal, edges });
    }
    let justice = fairness.justice.into_iter().map(&mut write).collect::<Result<_, _>>()?;
    let compassion = fairness.compassion.into_iter().map(|[p, q]| Ok([write(p)?, write(q)?]));
    let compassion = compassion.collect::<Result<_, _>>()?;
    Ok(Streett { automaton: Automaton { states }, justice, compassion })
}
