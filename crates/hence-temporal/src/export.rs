//! From a reduced graph to what an engine is given.

use hence_logic::Formula;

use crate::automaton::{Automaton, Edge, State, Streett};
use crate::budget::Abandoned;
use crate::fairness::Fairness;
use crate::graph::{Graph, Transition};
use crate::guard::Guard;

/// `None` if `graph` accepts nothing.
pub fn export<A>(
    graph: Graph,
    fairness: Fairness,
    mut write: impl FnMut(Guard) -> Result<Formula<A>, Abandoned>,
) -> Result<Option<Streett<A>>, Abandoned> {
    if graph.vertices[0].transitions.is_empty() {
        return Ok(None);
    }
    let mut states = Vec::with_capacity(graph.vertices.len());
    for (index, vertex) in graph.vertices.iter().enumerate() {
        let mut edges = Vec::with_capacity(vertex.transitions.len());
        for &Transition { guard, target, .. } in &vertex.transitions {
            edges.push(Edge { guard: write(guard)?, target });
        }
        let universal = graph.is_universal(index);
        states.push(State { accepting: vertex.accepting, universal, edges });
    }
    let justice = fairness.justice.into_iter().map(&mut write).collect::<Result<_, _>>()?;
    let compassion = fairness.compassion.into_iter().map(|[p, q]| Ok([write(p)?, write(q)?]));
    let compassion = compassion.collect::<Result<_, _>>()?;
    Ok(Some(Streett { automaton: Automaton { states }, justice, compassion }))
}
