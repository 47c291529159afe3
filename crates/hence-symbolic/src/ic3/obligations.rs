//! Proof obligations: cubes from which the exit can be reached, and which are to be blocked.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hence_logic::fol::Expr;

#[derive(Clone)]
pub(super) struct Obligation {
    /// `None` for the exit.
    pub location: Option<usize>,
    pub cube: Vec<Expr>,
    /// The one that a step from this one leads into.
    pub next: Option<usize>,
    /// If this leads not to the exit but to a cube that was only guessed, the number of that guess.
    pub guess: Option<usize>,
    /// How many steps lead from this one to the exit or the guess.
    pub distance: usize,
}

#[derive(Default)]
pub(super) struct Obligations {
    pub all: Vec<Obligation>,
    /// By level; the newest of the lowest comes first.
    queue: BinaryHeap<(Reverse<usize>, usize)>,
}

impl Obligations {
    pub fn add(&mut self, obligation: Obligation, level: usize) {
        self.all.push(obligation);
        self.retry(self.all.len() - 1, level);
    }

    pub fn retry(&mut self, index: usize, level: usize) {
        self.queue.push((Reverse(level), index));
    }

    /// The next one and its level, unless that is above `top`.
    pub fn pop(&mut self, top: usize) -> Option<(usize, usize)> {
        let &(Reverse(level), index) = self.queue.peek().filter(|next| next.0.0 <= top)?;
        self.queue.pop();
        Some((index, level))
    }

    /// The cubes from this one up to the exit.
    pub fn path(&self, first: usize) -> impl Iterator<Item = (usize, &[Expr])> {
        let chain = std::iter::successors(Some(first), |&index| self.all[index].next);
        chain.filter_map(|index| Some((self.all[index].location?, &self.all[index].cube[..])))
    }
}
