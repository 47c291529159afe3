//! Reduction by direct simulation (Somenzi and Bloem, CAV 2000).

use crate::budget::{Abandoned, Budget};
use crate::graph::{Graph, Transition};
use crate::guard::{Guard, Guards};
use crate::scc::Components;
use crate::set::Sets;

/// The relation is computed only for automata this small, and given up after this many comparisons
/// of transitions.
const MAX_VERTICES: usize = 256;
const MAX_TRANSITIONS: usize = 2048;
const MAX_COMPARISONS: usize = 1 << 21;

pub struct Simulation {
    /// With `simulates[a][b]`, `a` can match each step of `b` and accept whenever `b` does.
    simulates: Vec<Vec<bool>>,
    /// The vertices, successors first.
    order: Vec<usize>,
}

impl Simulation {
    /// The greatest simulation, or `None` if it takes too much effort.
    pub fn new(
        graph: &Graph,
        guards: &mut Guards<'_>,
        sets: &Sets<'_>,
        budget: &Budget<'_>,
    ) -> Result<Option<Self>, Abandoned> {
        let vertices = &graph.vertices;
        if vertices.len() > MAX_VERTICES || graph.size().1 > MAX_TRANSITIONS {
            return Ok(None);
        }
        let row = |accepting: bool| vertices.iter().map(|b| accepting || !b.accepting).collect();
        let simulates = vertices.iter().map(|a| row(a.accepting)).collect();
        let order = Components::new(graph).members.concat();
        let mut simulation = Self { simulates, order };
        let (mut changed, mut comparisons) = (true, 0);
        while std::mem::take(&mut changed) {
            for &a in &simulation.order {
                for &b in &simulation.order {
                    if a == b || !simulation.simulates[a][b] {
                        continue;
                    }
                    budget.poll()?;
                    let replies = &vertices[a].transitions;
                    if !vertices[b].transitions.iter().all(|step| {
                        comparisons += replies.len();
                        simulation.unmatched(step, replies.iter(), guards, sets) == Guard::FALSE
                    }) {
                        simulation.simulates[a][b] = false;
                        changed = true;
                    }
                    if comparisons > MAX_COMPARISONS {
                        return Ok(None);
                    }
                }
            }
        }
        Ok(Some(simulation))
    }

    /// Merges vertices that simulate each other, and takes from each transition the letters that
    /// a better one allows.
    pub fn reduce(
        &self,
        graph: &mut Graph,
        guards: &mut Guards<'_>,
        sets: &Sets<'_>,
        budget: &Budget<'_>,
    ) -> Result<(), Abandoned> {
        let equivalent = |a: usize, b: usize| self.simulates[a][b] && self.simulates[b][a];
        let representative: Vec<_> = (0..graph.vertices.len())
            .map(|a| self.order.iter().copied().find(|&b| equivalent(a, b)).unwrap_or(a))
            .collect();
        for vertex in &mut graph.vertices {
            vertex.redirect(|target| representative[target], guards);
            let transitions = &mut vertex.transitions;
            for at in 0..transitions.len() {
                budget.poll()?;
                let others = transitions[..at].iter().chain(&transitions[at + 1..]);
                transitions[at].guard = self.unmatched(&transitions[at], others, guards, sets);
            }
        }
        graph.quotient(&representative, guards, budget)
    }

    /// The letters of `step` for which no reply is as good, and perhaps more of its letters.
    fn unmatched<'g>(
        &self,
        step: &Transition,
        replies: impl Iterator<Item = &'g Transition>,
        guards: &mut Guards<'_>,
        sets: &Sets<'_>,
    ) -> Guard {
        replies
            .filter(|reply| self.simulates[reply.target][step.target])
            .filter(|reply| sets.is_subset(reply.promises, step.promises))
            .fold(step.guard, |rest, reply| guards.narrow(rest, reply.guard))
    }
}
