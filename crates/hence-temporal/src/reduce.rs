//! Makes an automaton smaller without changing its language.
//!
//! A vertex is only ever replaced by one of the same or an earlier component, so components never
//! merge, as [`Graph`] requires.

use rustc_hash::FxHashMap;

use crate::budget::{Abandoned, Budget};
use crate::graph::{Graph, Transition, Vertex};
use crate::guard::Guards;
use crate::scc::Components;
use crate::set::{EMPTY, Sets};
use crate::simulation::Simulation;

pub fn reduce(
    graph: &mut Graph,
    guards: &mut Guards<'_>,
    sets: &Sets<'_>,
    budget: &Budget<'_>,
) -> Result<(), Abandoned> {
    loop {
        let size = graph.size();
        let components = Components::new(graph);
        trim(graph, &components, sets, budget)?;
        let representatives = twins(graph, &components, guards, budget)?;
        graph.quotient(&representatives, guards, budget)?;
        if let Some(simulation) = Simulation::new(graph, guards, sets, budget)? {
            simulation.reduce(graph, guards, sets, budget)?;
        }
        if graph.size() == size {
            return Ok(());
        }
    }
}

/// Cuts off vertices that reach no accepting cycle, and clears acceptance where it has no effect.
fn trim(
    graph: &mut Graph,
    components: &Components,
    sets: &Sets<'_>,
    budget: &Budget<'_>,
) -> Result<(), Abandoned> {
    let mut useful = Vec::new();
    for (component, members) in components.members.iter().enumerate() {
        budget.poll()?;
        let accepting = has_accepting_cycle(graph, components, component, sets);
        let mut targets = members.iter().flat_map(|&v| &graph.vertices[v].transitions);
        let leads_on = targets.any(|t| useful.get(components.of[t.target]) == Some(&true));
        useful.push(accepting || leads_on);
        for &member in members {
            let vertex = &mut graph.vertices[member];
            vertex.accepting &= accepting;
            vertex.transitions.retain(|transition| useful[components.of[transition.target]]);
            for transition in &mut vertex.transitions {
                if !accepting || components.of[transition.target] != component {
                    transition.promises = EMPTY;
                }
            }
            if vertex.accepting && vertex.transitions.contains(&Transition::free(member)) {
                vertex.transitions = vec![Transition::free(member)];
            }
        }
    }
    Ok(())
}

fn has_accepting_cycle(
    graph: &Graph,
    components: &Components,
    component: usize,
    sets: &Sets<'_>,
) -> bool {
    let internal = || components.internal(component, graph);
    let is_kept = |&promise| internal().any(|t| !sets.contains(t.promises, promise));
    components.members[component].iter().any(|&member| graph.vertices[member].accepting)
        && internal().next().is_some_and(|first| sets[first.promises].iter().all(is_kept))
}

/// For each vertex, the first with the same transitions. This takes one pass at any size.
fn twins(
    graph: &Graph,
    components: &Components,
    guards: &mut Guards<'_>,
    budget: &Budget<'_>,
) -> Result<Vec<usize>, Abandoned> {
    const ITSELF: usize = usize::MAX;
    let mut representative: Vec<_> = (0..graph.vertices.len()).collect();
    let mut first = FxHashMap::<Vertex, usize>::default();
    for (component, members) in components.members.iter().enumerate() {
        let transient = components.internal(component, graph).next().is_none();
        for &member in members {
            budget.poll()?;
            let mut literal = graph.vertices[member].clone();
            literal.redirect(|target| representative[target], guards);
            let mut variant = literal.clone();
            if transient {
                // No run comes here twice, so acceptance makes no difference.
                variant.accepting = true;
            } else {
                variant.redirect(|target| if target == member { ITSELF } else { target }, guards);
            }
            if let Some(&twin) = first.get(&literal).or_else(|| first.get(&variant)) {
                representative[member] = twin;
            } else {
                first.insert(literal, member);
                first.extend((!transient).then_some((variant, member)));
            }
        }
    }
    Ok(representative)
}
