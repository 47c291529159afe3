//! What all constructions share: the search through macrostates, by classes of letters.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::FxIndexSet;
use crate::budget::{Abandoned, Budget};
use crate::graph::{Graph, Transition, Vertex};
use crate::guard::{Guard, Guards};

/// A way to complement one graph. It is never asked about a letter on which every run dies.
pub trait Construction {
    type Macrostate: Clone + Eq + Hash;

    fn initial(&self) -> Self::Macrostate;

    /// The vertices in which there are runs, in order.
    fn reached(&self, macrostate: &Self::Macrostate) -> Vec<usize>;

    fn is_accepting(&self, macrostate: &Self::Macrostate) -> bool;

    fn successors(&self, macrostate: &Self::Macrostate, letter: &Letter) -> Vec<Self::Macrostate>;
}

/// A class of letters that the reached vertices cannot tell apart.
#[derive(Clone)]
pub struct Letter {
    guard: Guard,
    /// The source and the target of each transition that it allows, in order.
    steps: Vec<(usize, usize)>,
}

impl Letter {
    /// Where the runs in `sources` go, in order.
    pub fn image(&self, sources: &[usize]) -> Vec<usize> {
        let steps = sources.iter().flat_map(|&source| {
            let first = self.steps.partition_point(|step| step.0 < source);
            self.steps[first..].iter().take_while(move |step| step.0 == source)
        });
        let mut targets: Vec<_> = steps.map(|&(_, target)| target).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}

pub fn explore<C: Construction>(
    construction: &C,
    graph: &Graph,
    guards: &mut Guards<'_>,
    budget: &Budget<'_>,
) -> Result<Graph, Abandoned> {
    let mut alphabets = FxHashMap::default();
    // `None` is the sink, where every run has died.
    let mut macrostates = FxIndexSet::from_iter([Some(construction.initial())]);
    let mut vertices = Vec::new();
    while let Some(next) = macrostates.get_index(vertices.len()).cloned() {
        let Some(macrostate) = next else {
            let transitions = vec![Transition::free(vertices.len())];
            vertices.push(Vertex { accepting: true, transitions });
            continue;
        };
        let reached = construction.reached(&macrostate);
        budget.charge_entry::<(C::Macrostate, Vertex)>();
        budget.charge::<Vec<usize>>(2 * reached.len());
        let letters = match alphabets.entry(reached) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let letters = alphabet(unknown.key(), graph, guards, budget)?;
                unknown.insert(letters)
            }
        };
        let mut transitions = Vec::new();
        for letter in letters {
            budget.charge::<Transition>(2);
            budget.charge_steps(letter.steps.len());
            budget.poll()?;
            let successors = match letter.steps[..] {
                [] => vec![None],
                _ => construction.successors(&macrostate, letter).into_iter().map(Some).collect(),
            };
            for successor in successors {
                let target = macrostates.insert_full(successor).0;
                transitions.push(Transition { guard: letter.guard, ..Transition::free(target) });
            }
        }
        let mut vertex = Vertex { accepting: construction.is_accepting(&macrostate), transitions };
        vertex.redirect(|target| target, guards);
        vertices.push(vertex);
    }
    Ok(Graph { vertices })
}

/// Splits the letters by the guards that leave `sources`. Those that lead to a universal vertex
/// are left out, since no word is rejected after them.
fn alphabet(
    sources: &[usize],
    graph: &Graph,
    guards: &mut Guards<'_>,
    budget: &Budget<'_>,
) -> Result<Vec<Letter>, Abandoned> {
    let transitions = sources.iter().flat_map(|&source| {
        graph.vertices[source].transitions.iter().map(move |t| (t.guard, source, t.target))
    });
    let (settled, mut open): (Vec<_>, Vec<_>) =
        transitions.partition(|&(_, _, target)| graph.is_universal(target));
    let guard = !guards.any(settled.iter().map(|&(guard, ..)| guard));
    let mut letters =
        Vec::from_iter((guard != Guard::FALSE).then_some(Letter { guard, steps: Vec::new() }));
    open.sort_unstable();
    for alike in open.chunk_by(|a, b| a.0 == b.0) {
        let guard = alike[0].0;
        for at in 0..letters.len() {
            budget.charge_steps(1);
            budget.poll()?;
            let class = letters[at].guard;
            if guards.implies(class, !guard) {
                continue;
            }
            if !guards.implies(class, guard) {
                budget.charge::<Letter>(1);
                budget.charge::<(usize, usize)>(letters[at].steps.len());
                letters.push(Letter { guard: guards.and(class, !guard), ..letters[at].clone() });
                letters[at].guard = guards.and(class, guard);
            }
            budget.charge::<(usize, usize)>(alike.len());
            letters[at].steps.extend(alike.iter().map(|&(_, source, target)| (source, target)));
        }
    }
    letters.iter_mut().for_each(|letter| letter.steps.sort_unstable());
    Ok(letters)
}
