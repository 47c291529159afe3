//! From promises on transitions to accepting states, one component at a time (Babiak, Badie,
//! Duret-Lutz, Křetínský and Strejček, SPIN 2013).
//!
//! The promises made within a component are put in a row. A vertex is paired with a *level*: how
//! many of them in turn have been absent from a transition. The top level is accepting.

use crate::FxIndexSet;
use crate::budget::{Abandoned, Budget};
use crate::graph::{Graph, Transition, Vertex};
use crate::guard::Guards;
use crate::nnf::Id;
use crate::reduce::reduce;
use crate::scc::Components;
use crate::set::{EMPTY, Set, Sets};

/// A reduced automaton without promises that has the language of `graph`.
pub fn state_based(
    mut graph: Graph,
    guards: &mut Guards<'_>,
    sets: &Sets<'_>,
    budget: &Budget<'_>,
) -> Result<Graph, Abandoned> {
    reduce(&mut graph, guards, sets, budget)?;
    graph = degeneralise(&graph, sets, budget)?;
    reduce(&mut graph, guards, sets, budget)?;
    Ok(graph)
}

fn degeneralise(graph: &Graph, sets: &Sets<'_>, budget: &Budget<'_>) -> Result<Graph, Abandoned> {
    let components = Components::new(graph);
    let climb = |row: &[Id], from: usize, promises: Set| {
        from + row[from..].iter().take_while(|&&id| !sets.contains(promises, id)).count()
    };
    let mut rows = Vec::new();
    // A run may enter a component at any level. One that is reached from inside adds no state.
    let mut entry = vec![0; graph.vertices.len()];
    for component in 0..components.members.len() {
        budget.poll()?;
        let internal = || components.internal(component, graph);
        let row: FxIndexSet<_> = internal().flat_map(|t| &sets[t.promises]).copied().collect();
        let row = Vec::from_iter(row);
        for transition in internal() {
            let level = &mut entry[transition.target];
            *level = climb(&row, 0, transition.promises).max(*level);
        }
        rows.push(row);
    }

    let mut states = FxIndexSet::from_iter([(0, entry[0])]);
    let mut vertices = Vec::new();
    while let Some(&(source, level)) = states.get_index(vertices.len()) {
        let (vertex, component) = (&graph.vertices[source], components.of[source]);
        budget.charge_entry::<(usize, usize, Vertex)>();
        budget.charge::<Transition>(vertex.transitions.len());
        budget.poll()?;
        let row = &rows[component];
        let at_top = level == row.len();
        let transitions =
            vertex.transitions.iter().map(|&Transition { target, promises, guard }| {
                let level = if components.of[target] == component {
                    climb(row, if at_top { 0 } else { level }, promises)
                } else {
                    entry[target]
                };
                Transition { target: states.insert_full((target, level)).0, promises: EMPTY, guard }
            });
        let transitions = transitions.collect();
        vertices.push(Vertex { accepting: vertex.accepting && at_top, transitions });
    }
    Ok(Graph { vertices })
}
