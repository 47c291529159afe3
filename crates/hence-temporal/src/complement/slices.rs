//! The complement of any automaton, by slices (Kähler and Wilke, ICALP 2008), with deterministic
//! decoration and merging of adjacent nodes (Tsai, Fogarty, Vardi and Tsay, CIAA 2010).
//!
//! The runs on a word form the *reduced split tree*. Each node is a set of vertices. Its left child
//! holds the accepting successors and its right child the others, and of each level, or *slice*,
//! only the leftmost occurrence of a vertex is kept. The word is accepted exactly if some branch
//! turns left infinitely often.
//!
//! The tree has finitely many infinite branches. So the word is rejected exactly if, from some
//! slice on, every left child has finitely many descendants. The complement guesses that slice, and
//! from there checks in batches that left children die out. A slice that ends a batch is accepting.

use rustc_hash::FxHashSet;

use super::explore::{Construction, Letter};
use crate::graph::Graph;

pub struct Slices<'g> {
    graph: &'g Graph,
}

/// The nodes from left to right. None is empty, and all or none are [`Decoration::Undecided`].
type Slice = Vec<(Decoration, Vec<usize>)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Decoration {
    /// Before the guess.
    Undecided,
    /// Its branch has not turned left since the guess, and so may go on for ever.
    Lasting,
    /// It must die out, and is in the current batch.
    Dying,
    /// It must die out, and waits for the next batch.
    Waiting,
}

use Decoration::*;

impl<'g> Slices<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self { graph }
    }

    /// The next slice, in which `decorate` gives the left and right children of each kind of node.
    fn step(
        &self,
        slice: &Slice,
        letter: &Letter,
        decorate: impl Fn(Decoration) -> [Decoration; 2],
    ) -> Slice {
        let (mut next, mut placed) = (Slice::new(), FxHashSet::default());
        for (decoration, vertices) in slice {
            let targets = letter.image(vertices).into_iter().filter(|&to| placed.insert(to));
            let (left, right): (Vec<_>, _) =
                targets.partition(|&target| self.graph.vertices[target].accepting);
            for (decoration, child) in decorate(*decoration).into_iter().zip([left, right]) {
                match next.last_mut() {
                    _ if child.is_empty() => {}
                    // Neighbours that must die out together need not be told apart.
                    Some((alike @ (Dying | Waiting), merged)) if *alike == decoration => {
                        merged.extend(child);
                        merged.sort_unstable();
                    }
                    _ => next.push((decoration, child)),
                }
            }
        }
        next
    }
}

impl Construction for Slices<'_> {
    type Macrostate = Slice;

    fn initial(&self) -> Slice {
        vec![(Undecided, vec![0])]
    }

    fn reached(&self, slice: &Slice) -> Vec<usize> {
        let mut reached: Vec<_> = slice.iter().flat_map(|(_, node)| node).copied().collect();
        reached.sort_unstable();
        reached
    }

    fn is_accepting(&self, slice: &Slice) -> bool {
        slice.iter().all(|(decoration, _)| matches!(decoration, Lasting | Waiting))
    }

    fn successors(&self, slice: &Slice, letter: &Letter) -> Vec<Slice> {
        if slice[0].0 == Undecided {
            let choices = [[Undecided; 2], [Dying, Lasting]];
            return choices.map(|children| self.step(slice, letter, |_| children)).into();
        }
        let doomed = if self.is_accepting(slice) { Dying } else { Waiting };
        vec![self.step(slice, letter, |decoration| match decoration {
            Lasting => [doomed, Lasting],
            Waiting => [doomed; 2],
            unchanged => [unchanged; 2],
        })]
    }
}
