//! The views that lemmas must allow, and the search for a small cube that has none of them.
//!
//! A *view* has the values of all features, in one state and for one choice of the indices. A cube
//! rules out a view if it has, for each sample, a feature on which the two differ: it is a hitting set.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A set of features, with a bit for each.
pub(super) type Features = u128;

pub(super) const MOST_FEATURES: usize = Features::BITS as usize;
pub(super) const MOST_VALUES: usize = 1 << PLANES;
const PLANES: usize = 6;
/// How many differences are looked at, to find a smaller cube than the first.
const EFFORT: usize = 300_000;

/// Features, each with a set of values.
pub(super) type Cube = Vec<(usize, u64)>;

/// Each bit of the values has a word of its own, so that all features are compared at once.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct View([Features; PLANES]);

#[derive(Default)]
pub(super) struct Samples(IndexSet<View, FxBuildHasher>);

impl View {
    pub fn set(&mut self, feature: usize, mut value: usize) {
        while value != 0 {
            self.0[value.trailing_zeros() as usize] |= 1 << feature;
            value &= value - 1;
        }
    }

    pub fn get(&self, feature: usize) -> usize {
        self.0.iter().rev().fold(0, |value, plane| 2 * value + (plane >> feature & 1) as usize)
    }

    pub fn is_in(&self, cube: &[(usize, u64)]) -> bool {
        cube.iter().all(|&(feature, values)| values >> self.get(feature) & 1 == 1)
    }

    fn difference(&self, other: &Self) -> Features {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (self.0, other.0);
        (a ^ g) | (b ^ h) | (c ^ i) | (d ^ j) | (e ^ k) | (f ^ l)
    }
}

impl Samples {
    /// Returns one of them that is new.
    pub fn add(&mut self, views: &[View]) -> Option<View> {
        let earlier = self.len();
        self.0.extend(views);
        self.0.get_index(earlier).copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether one of the samples after the first so many is in `cube`.
    pub fn meet(&self, earlier: usize, cube: &Cube) -> bool {
        self.0[earlier..].iter().any(|view| view.is_in(cube))
    }

    /// A cube with few features and many values, which has one of `views` and no sample. Each view
    /// comes with the features that may be used, and `counts` says how many values each has.
    pub fn separate(&self, views: &[(View, Features)], counts: &[usize]) -> Option<Cube> {
        let mut best: Option<(&View, Features)> = None;
        for (view, usable) in views.iter().filter(|it| !self.0.contains(&it.0)) {
            let differences = Vec::from_iter(self.0.iter().map(|it| it.difference(view) & usable));
            let mut search = HittingSet { best: best.map(|it| it.1), effort: EFFORT };
            search.extend(0, &differences);
            best = search
                .best
                .filter(|&it| Some(it) != best.map(|it| it.1))
                .map(|it| (view, it))
                .or(best);
        }
        let (view, features) = best?;
        let features = (0..counts.len()).filter(|feature| features >> feature & 1 == 1);
        Some(self.widened(features.map(|it| (it, 1 << view.get(it))).collect(), counts))
    }

    /// Drops each feature that it can, the least likely first, and then adds each value that it can.
    fn widened(&self, mut cube: Cube, counts: &[usize]) -> Cube {
        for at in (0..cube.len()).rev() {
            if self.values_beside(&cube, at) == 0 {
                cube.remove(at);
            }
        }
        for at in 0..cube.len() {
            cube[at].1 = !self.values_beside(&cube, at) & u64::MAX >> (64 - counts[cube[at].0]);
        }
        cube
    }

    /// The values that one feature of `cube` has, in the samples that are in the rest of it.
    fn values_beside(&self, cube: &Cube, at: usize) -> u64 {
        let rest = [&cube[..at], &cube[at + 1..]].concat();
        let samples = self.0.iter().filter(|view| view.is_in(&rest));
        samples.fold(0, |values, view| values | 1 << view.get(cube[at].0))
    }
}

/// Branch and bound.
struct HittingSet {
    best: Option<Features>,
    effort: usize,
}

impl HittingSet {
    /// `sets` are those that `chosen` does not hit.
    fn extend(&mut self, chosen: Features, sets: &[Features]) {
        let Some(mut options) = sets.iter().copied().min_by_key(|set| set.count_ones()) else {
            self.best = Some(chosen);
            return;
        };
        let mut tried = 0;
        while options != 0
            && self
                .best
                .is_none_or(|best| self.effort > 0 && chosen.count_ones() + 1 < best.count_ones())
        {
            let feature = 1 << options.trailing_zeros();
            self.effort = self.effort.saturating_sub(sets.len());
            let left = sets.iter().filter(|&set| set & feature == 0).map(|set| set & !tried);
            self.extend(chosen | feature, &Vec::from_iter(left));
            (options, tried) = (options & !feature, tried | feature);
        }
    }
}
