//! The frames, as the cubes that each is the last to rule out.

use fixedbitset::FixedBitSet;
use hence_logic::gates::Lit;

use crate::core::{Core, FOREVER};

/// Sorted, with a summary that makes most tests of inclusion quick.
#[derive(Clone, Default)]
pub(super) struct Cube {
    pub literals: Vec<Lit>,
    summary: u128,
}

impl Cube {
    pub fn new(mut literals: Vec<Lit>) -> Self {
        literals.sort_unstable();
        let bit = |lit: &Lit| 1 << ((lit.index() as u32).wrapping_mul(0x9e37_79b1) >> 25);
        Self { summary: literals.iter().fold(0, |summary, lit| summary | bit(lit)), literals }
    }

    /// Whether it has all the states of `other`.
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        self.summary & !other.summary == 0 && {
            let mut theirs = other.literals.iter();
            self.literals.iter().all(|own| theirs.find(|&it| it >= own) == Some(own))
        }
    }
}

pub(super) struct Lemma {
    pub cube: Cube,
    /// Its number in the solver, which grows with the time of its making.
    pub number: usize,
    pub obstacle: Option<Obstacle>,
}

/// A state from which a step breaks a lemma. While it is in the frame, the lemma cannot rise.
pub(super) struct Obstacle {
    /// The literals that are false in it.
    pub false_literals: FixedBitSet,
    /// No lemma below this number rules it out.
    pub since: usize,
}

#[derive(Default)]
pub(super) struct Frames {
    /// By level, oldest first. Level 0 is the reset, and has none.
    pub levels: Vec<Vec<Lemma>>,
    pub invariants: Vec<Lemma>,
    /// One more than the number of the newest lemma.
    pub clock: usize,
    /// No frame below this one has changed since its lemmas were last tried a level higher.
    pub lowest_changed: usize,
}

impl Frames {
    pub fn top(&self) -> usize {
        self.levels.len() - 1
    }

    /// Each level from `lowest` on, with its lemmas.
    pub fn from(&self, lowest: usize) -> impl Iterator<Item = (usize, &[Lemma])> {
        let bounded = self.levels.iter().enumerate().skip(lowest);
        bounded.chain([(FOREVER, &self.invariants)]).map(|(level, lemmas)| (level, &lemmas[..]))
    }

    /// A level from `lowest` on at which one lemma rules out all of `cube`.
    pub fn blocking_level(&self, cube: &Cube, lowest: usize) -> Option<usize> {
        let blocks = |(_, lemmas): &(usize, &[Lemma])| lemmas.iter().any(|it| it.cube.covers(cube));
        self.from(lowest).find(blocks).map(|(level, _)| level)
    }

    /// Also removes the lemmas that it makes needless.
    pub fn add(&mut self, cube: Cube, level: usize, core: &mut Core) {
        if self.blocking_level(&cube, level).is_some() {
            return;
        }
        let has_it = |lemmas: &Vec<Lemma>| lemmas.iter().any(|it| it.cube.covers(&cube));
        let known = self.levels[..level.min(self.levels.len())].iter().rposition(has_it);
        self.lowest_changed = self.lowest_changed.min(known.unwrap_or(0) + 1);
        let clause: Vec<Lit> = cube.literals.iter().map(|&lit| !lit).collect();
        let number = core.add_lemma(&clause, level);
        self.clock = number + 1;
        for lemmas in
            self.levels.iter_mut().chain([&mut self.invariants]).take(level.saturating_add(1))
        {
            core.ticks += lemmas.len() as u64 / 4;
            lemmas
                .extract_if(.., |old| cube.covers(&old.cube))
                .for_each(|old| core.remove_lemma(old.number));
        }
        let lemmas = self.levels.get_mut(level).unwrap_or(&mut self.invariants);
        lemmas.push(Lemma { cube, number, obstacle: None });
    }

    /// Whether its obstacle, if it has one, is still in the frame.
    pub fn is_stuck(&mut self, level: usize, index: usize) -> bool {
        let Some(Obstacle { false_literals, since }) = &self.levels[level][index].obstacle else {
            return false;
        };
        let is_gone = self.from(level).any(|(_, lemmas)| {
            let mut newer = lemmas.iter().rev().take_while(|lemma| lemma.number >= *since);
            newer.any(|lemma| lemma.cube.literals.iter().all(|lit| !false_literals[lit.index()]))
        });
        if let Some(obstacle) = &mut self.levels[level][index].obstacle {
            obstacle.since = self.clock;
        }
        !is_gone
    }
}
