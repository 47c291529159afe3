//! The complement of a deterministic automaton (Kurshan, 1987).
//!
//! It follows the only run, guesses that this has seen its last accepting vertex, and checks that.

use super::explore::{Construction, Letter};
use crate::budget::{Abandoned, Budget};
use crate::graph::Graph;
use crate::guard::Guards;

pub struct Kurshan<'g> {
    graph: &'g Graph,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Macrostate {
    vertex: usize,
    guessed: bool,
}

impl<'g> Kurshan<'g> {
    /// `None` unless `graph` is plainly deterministic.
    pub fn new(
        graph: &'g Graph,
        guards: &mut Guards<'_>,
        budget: &Budget<'_>,
    ) -> Result<Option<Self>, Abandoned> {
        for vertex in &graph.vertices {
            for (at, transition) in vertex.transitions.iter().enumerate() {
                budget.charge_steps(at);
                budget.poll()?;
                let earlier = &vertex.transitions[..at];
                if !earlier.iter().all(|other| guards.implies(transition.guard, !other.guard)) {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Self { graph }))
    }
}

impl Construction for Kurshan<'_> {
    type Macrostate = Macrostate;

    fn initial(&self) -> Macrostate {
        Macrostate { vertex: 0, guessed: false }
    }

    fn reached(&self, macrostate: &Macrostate) -> Vec<usize> {
        vec![macrostate.vertex]
    }

    fn is_accepting(&self, macrostate: &Macrostate) -> bool {
        macrostate.guessed
    }

    fn successors(&self, macrostate: &Macrostate, letter: &Letter) -> Vec<Macrostate> {
        let vertex = letter.image(&[macrostate.vertex])[0];
        let waiting = (!macrostate.guessed).then_some(false);
        let checking = (!self.graph.vertices[vertex].accepting).then_some(true);
        waiting.into_iter().chain(checking).map(|guessed| Macrostate { vertex, guessed }).collect()
    }
}
