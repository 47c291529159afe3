//! The complement of a weak automaton (Miyano and Hayashi, 1984).
//!
//! In each component of a *weak* automaton either every cycle is accepting or none is. So a word is
//! rejected if every run leaves the good components again and again. The runs that *owe* such a
//! visit are followed until none is left, which is a *breakpoint*, and then all runs owe one again.
//! The result is deterministic. If all components are good it is the subset construction.

use super::explore::{Construction, Letter};
use crate::graph::Graph;
use crate::scc::Components;

pub struct Breakpoint {
    /// For each vertex, whether every cycle of its component is accepting.
    good: Vec<bool>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Macrostate {
    reached: Vec<usize>,
    owing: Vec<usize>,
}

impl Breakpoint {
    /// `None` if `graph` is not weak.
    pub fn new(graph: &Graph) -> Option<Self> {
        let components = Components::new(graph);
        let on_rejecting_cycle = rejecting_cycles(graph, &components);
        let mut good = vec![false; graph.vertices.len()];
        for members in &components.members {
            if !members.iter().any(|&member| on_rejecting_cycle[member]) {
                members.iter().for_each(|&member| good[member] = true);
            } else if members.iter().any(|&member| graph.vertices[member].accepting) {
                return None;
            }
        }
        Some(Self { good })
    }

    fn only_good(&self, mut vertices: Vec<usize>) -> Vec<usize> {
        vertices.retain(|&vertex| self.good[vertex]);
        vertices
    }
}

/// For each vertex, whether a cycle of its component leads to it, with no accepting vertex on the
/// cycle or on the way. The others are peeled off, as in a topological sort.
fn rejecting_cycles(graph: &Graph, components: &Components) -> Vec<bool> {
    let all = 0..graph.vertices.len();
    let successors = |source: usize| {
        let vertex = &graph.vertices[source];
        let targets = vertex.transitions.iter().map(|transition| transition.target);
        targets.filter(move |&to| !vertex.accepting && components.of[to] == components.of[source])
    };
    let mut entries = vec![0_usize; all.len()];
    all.clone().flat_map(successors).for_each(|target| entries[target] += 1);
    let mut peeled: Vec<_> = all.filter(|&vertex| entries[vertex] == 0).collect();
    while let Some(vertex) = peeled.pop() {
        for target in successors(vertex) {
            entries[target] -= 1;
            peeled.extend((entries[target] == 0).then_some(target));
        }
    }
    entries.into_iter().map(|count| count > 0).collect()
}

impl Construction for Breakpoint {
    type Macrostate = Macrostate;

    fn initial(&self) -> Macrostate {
        Macrostate { reached: vec![0], owing: self.only_good(vec![0]) }
    }

    fn reached(&self, macrostate: &Macrostate) -> Vec<usize> {
        macrostate.reached.clone()
    }

    fn is_accepting(&self, macrostate: &Macrostate) -> bool {
        macrostate.owing.is_empty()
    }

    fn successors(&self, macrostate: &Macrostate, letter: &Letter) -> Vec<Macrostate> {
        let Macrostate { reached, owing } = macrostate;
        let owing = letter.image(if owing.is_empty() { reached } else { owing });
        vec![Macrostate { reached: letter.image(reached), owing: self.only_good(owing) }]
    }
}
