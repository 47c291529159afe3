//! Strongly connected components (Tarjan, 1972), without recursion.
//!
//! The order of the members decides how an automaton is numbered, and so which checkpoints fit it.

use crate::graph::{Graph, Transition};

const NONE: usize = usize::MAX;

/// The components of the vertices that vertex 0 reaches.
pub struct Components {
    /// Each component comes after all others that it reaches.
    pub members: Vec<Vec<usize>>,
    /// The component of each vertex.
    pub of: Vec<usize>,
}

impl Components {
    pub fn new(graph: &Graph) -> Self {
        let mut components = Self { members: Vec::new(), of: vec![NONE; graph.vertices.len()] };
        // Vertices are numbered by their place in `open`, which is enough to compare them.
        let mut open = vec![0];
        let mut low = vec![NONE; graph.vertices.len()];
        low[0] = 0;
        let mut path = vec![(0, 0, graph.vertices[0].transitions.iter().peekable())];
        while let Some(&mut (vertex, place, ref mut transitions)) = path.last_mut() {
            match transitions.peek().map(|transition| transition.target) {
                Some(target) if low[target] == NONE => {
                    low[target] = open.len();
                    let transitions = graph.vertices[target].transitions.iter().peekable();
                    path.push((target, open.len(), transitions));
                    open.push(target);
                }
                Some(target) => {
                    transitions.next();
                    if components.of[target] == NONE {
                        low[vertex] = low[vertex].min(low[target]);
                    }
                }
                None => {
                    path.pop();
                    if low[vertex] == place {
                        components.add(open.split_off(place));
                    }
                }
            }
        }
        components
    }

    fn add(&mut self, members: Vec<usize>) {
        for &member in &members {
            self.of[member] = self.members.len();
        }
        self.members.push(members);
    }

    /// The transitions that stay within `component`.
    pub fn internal<'g>(
        &'g self,
        component: usize,
        graph: &'g Graph,
    ) -> impl Iterator<Item = &'g Transition> {
        let all = self.members[component].iter().flat_map(|&v| &graph.vertices[v].transitions);
        all.filter(move |transition| self.of[transition.target] == component)
    }
}
