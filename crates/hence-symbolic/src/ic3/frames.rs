//! The frames: for each location and level, lemmas that hold after at most that many edges.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, RBig, Relation};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::lemma::clause;

/// The level of a lemma that is an invariant.
pub(super) const FOREVER: usize = usize::MAX;

/// The negation of a cube. It is in the frames up to its level.
pub(super) struct Lemma {
    pub location: usize,
    pub cube: Vec<Expr>,
    pub clause: Expr,
    pub level: usize,
    /// A later lemma says at least as much.
    pub is_subsumed: bool,
    /// How long the log was when it last failed to go up a level.
    pub stuck_at: Option<usize>,
}

pub(super) struct Frames<'a> {
    exprs: &'a Exprs,
    pub lemmas: Vec<Lemma>,
    /// Each time that a lemma was added or raised, with its new level.
    pub log: Vec<(usize, usize)>,
    slopes: IndexSet<Linear>,
    bounds: FxHashMap<Expr, Option<Bound>>,
}

/// An inequality, in a form in which those with one slope are quickly compared.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Bound {
    pub slope: usize,
    /// Larger is stronger.
    pub strength: (RBig, Relation),
}

impl<'a> Frames<'a> {
    /// No location is reached by no edges.
    pub fn new(exprs: &'a Exprs, locations: usize) -> Self {
        let (lemmas, log, slopes, bounds) = Default::default();
        let mut frames = Self { exprs, lemmas, log, slopes, bounds };
        (0..locations).for_each(|location| frames.add(location, Vec::new(), 0));
        frames
    }

    pub fn add(&mut self, location: usize, cube: Vec<Expr>, level: usize) {
        self.index(&cube);
        if !self.blocks(location, &cube, level) {
            let clause = clause(self.exprs, &cube);
            let (is_subsumed, stuck_at) = (false, None);
            self.lemmas.push(Lemma { location, cube, clause, level, is_subsumed, stuck_at });
            self.raise(self.lemmas.len() - 1, level);
        }
    }

    pub fn raise(&mut self, index: usize, level: usize) {
        (self.lemmas[index].level, self.lemmas[index].stuck_at) = (level, None);
        self.log.push((index, level));
        for other in (0..self.lemmas.len()).filter(|&other| other != index) {
            let (new, old) = (&self.lemmas[index], &self.lemmas[other]);
            if old.location == new.location && old.level <= level && !old.is_subsumed {
                self.lemmas[other].is_subsumed = self.covers(&new.cube, &old.cube);
            }
        }
    }

    /// Whether one lemma plainly keeps `cube` out of this frame.
    pub fn blocks(&mut self, location: usize, cube: &[Expr], level: usize) -> bool {
        self.index(cube);
        self.active().any(|each| {
            each.location == location && each.level >= level && self.covers(&each.cube, cube)
        })
    }

    pub fn active(&self) -> impl Iterator<Item = &Lemma> {
        self.lemmas.iter().filter(|lemma| !lemma.is_subsumed)
    }

    /// For a literal of a cube that has been added or looked up.
    pub fn bound(&self, literal: Expr) -> Option<&Bound> {
        self.bounds[&literal].as_ref()
    }

    pub fn index(&mut self, cube: &[Expr]) {
        for &literal in cube {
            self.bounds.entry(literal).or_insert_with(|| {
                let Constraint { linear, relation } =
                    Constraint::of(self.exprs, literal)?.normalised(self.exprs);
                (relation != Relation::Equal).then(|| Bound {
                    slope: self.slopes.insert_full(linear.slope()).0,
                    strength: (linear.constant, relation),
                })
            });
        }
    }

    fn covers(&self, wide: &[Expr], narrow: &[Expr]) -> bool {
        wide.iter().all(|&weak| {
            narrow.contains(&weak)
                || self.bound(weak).is_some_and(|weak| {
                    let mut bounds = narrow.iter().filter_map(|&strong| self.bound(strong));
                    bounds.any(|strong| {
                        strong.slope == weak.slope && strong.strength >= weak.strength
                    })
                })
        })
    }
}
