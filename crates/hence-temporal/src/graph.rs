//! Automata while they are being built and reduced.

use crate::FxIndexSet;
use crate::budget::{Abandoned, Budget};
use crate::guard::{Guard, Guards};
use crate::set::{EMPTY, Set};

/// A run from vertex 0 is accepted if it visits accepting vertices infinitely often and makes no
/// promise at every step from some point on.
///
/// One type so serves twice. Before degeneralisation the vertices of a strongly connected
/// component are all accepting or all not; after it there are no promises.
pub struct Graph {
    pub vertices: Vec<Vertex>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Vertex {
    pub accepting: bool,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition {
    pub target: usize,
    pub promises: Set,
    pub guard: Guard,
}

impl Transition {
    /// The transition that any letter may take for free.
    pub fn free(target: usize) -> Self {
        Self { target, promises: EMPTY, guard: Guard::TRUE }
    }
}

impl Vertex {
    /// Sends each transition to the image of its target, and joins those that become parallel.
    pub fn redirect(&mut self, mut image: impl FnMut(usize) -> usize, guards: &mut Guards<'_>) {
        self.transitions.retain(|transition| transition.guard != Guard::FALSE);
        for transition in &mut self.transitions {
            transition.target = image(transition.target);
        }
        self.transitions.sort_unstable();
        self.transitions = self
            .transitions
            .chunk_by(|a, b| (a.target, a.promises) == (b.target, b.promises))
            .map(|alike| Transition {
                guard: guards.any(alike.iter().map(|t| t.guard)),
                ..alike[0]
            })
            .collect();
    }
}

impl Graph {
    /// The numbers of vertices and of transitions.
    pub fn size(&self) -> (usize, usize) {
        (self.vertices.len(), self.vertices.iter().map(|vertex| vertex.transitions.len()).sum())
    }

    /// Whether `vertex` plainly accepts every word.
    pub fn is_universal(&self, vertex: usize) -> bool {
        let Vertex { accepting, transitions } = &self.vertices[vertex];
        *accepting && *transitions == [Transition::free(vertex)]
    }

    /// Replaces each vertex by its `representative`, and keeps what is then reachable, numbered
    /// breadth first.
    pub fn quotient(
        &mut self,
        representative: &[usize],
        guards: &mut Guards<'_>,
        budget: &Budget<'_>,
    ) -> Result<(), Abandoned> {
        let mut reached = FxIndexSet::from_iter([representative[0]]);
        let mut vertices = Vec::new();
        while let Some(&old) = reached.get_index(vertices.len()) {
            budget.poll()?;
            let transitions = std::mem::take(&mut self.vertices[old].transitions);
            let mut vertex = Vertex { accepting: self.vertices[old].accepting, transitions };
            vertex.redirect(|target| reached.insert_full(representative[target]).0, guards);
            vertices.push(vertex);
        }
        self.vertices = vertices;
        Ok(())
    }
}
