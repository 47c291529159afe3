//! Plain graph searches, for the reference checkers.

use std::collections::HashMap;
use std::hash::Hash;

/// Each node's edges, with their targets.
pub type Graph<E> = Vec<Vec<(usize, E)>>;

/// `None` if there are more than `most` nodes.
pub fn explore<N: Clone + Eq + Hash, E>(
    start: N,
    most: usize,
    mut next: impl FnMut(&N) -> Vec<(N, E)>,
) -> Option<(Vec<N>, Graph<E>)> {
    let (mut nodes, mut numbers, mut graph) =
        (vec![start.clone()], HashMap::from([(start, 0)]), Vec::new());
    while graph.len() < nodes.len() && nodes.len() <= most {
        let edges = next(&nodes[graph.len()]).into_iter().map(|(target, label)| {
            let number = *numbers.entry(target.clone()).or_insert(nodes.len());
            nodes.extend((number == nodes.len()).then_some(target));
            (number, label)
        });
        graph.push(edges.collect());
    }
    (nodes.len() <= most).then_some((nodes, graph))
}

type EdgeTest<'a, E> = dyn Fn(usize, &E) -> bool + 'a;

/// A cycle through a node that asks must have an edge that supplies.
pub struct Demand<'a, E> {
    asks: Box<dyn Fn(usize) -> bool + 'a>,
    supplies: Box<EdgeTest<'a, E>>,
}

impl<'a, E> Demand<'a, E> {
    pub fn new(
        asks: impl Fn(usize) -> bool + 'a,
        supplies: impl Fn(usize, &E) -> bool + 'a,
    ) -> Self {
        Self { asks: Box::new(asks), supplies: Box::new(supplies) }
    }

    /// Justice if `weak`, and else compassion.
    pub fn fair(
        weak: bool,
        enabled: impl Fn(usize) -> bool + Copy + 'a,
        taken: impl Fn(usize, &E) -> bool + 'a,
    ) -> Self {
        Self::new(
            move |node| weak || enabled(node),
            move |node, edge| taken(node, edge) || weak && !enabled(node),
        )
    }
}

/// The greatest set of nodes in which each that asks for something can reach an edge that supplies it
/// is empty unless a cycle meets the demands. One of them must ask everywhere.
pub fn has_cycle<E>(graph: &Graph<E>, demands: &[Demand<E>]) -> bool {
    let mut sources = vec![Vec::new(); graph.len()];
    for (node, edges) in graph.iter().enumerate() {
        edges.iter().for_each(|&(target, _)| sources[target].push(node));
    }
    let mut alive = vec![true; graph.len()];
    loop {
        let before = alive.clone();
        for Demand { asks, supplies } in demands {
            let has_edge = |&node: &usize| {
                graph[node].iter().any(|(target, edge)| alive[*target] && supplies(node, edge))
            };
            let mut pending: Vec<usize> = (0..graph.len()).filter(has_edge).collect();
            let mut reaches = vec![false; graph.len()];
            while let Some(node) = pending.pop() {
                if alive[node] && !std::mem::replace(&mut reaches[node], true) {
                    pending.extend(&sources[node]);
                }
            }
            (0..graph.len()).for_each(|node| alive[node] &= reaches[node] || !asks(node));
        }
        if alive == before {
            return alive.contains(&true);
        }
    }
}
