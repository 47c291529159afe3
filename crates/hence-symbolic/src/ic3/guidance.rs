//! Global guidance (Krishnan, Chen, Shoham and Gurfinkel, CAV 2020): when lemmas differ only in their
//! constants, guess the cube that they are heading for, and try to block that with a little fuel.

use dashu_base::Abs;
use hence_logic::fol::{Constraint, Expr, Exprs, Linear, RBig, Relation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::Frames;

/// How many obligations may be tried for one guess.
const FUEL: usize = 20;

#[derive(Default)]
pub(super) struct Guidance {
    /// The cubes of past lemmas by location and pattern, their literals in matching order.
    clusters: FxHashMap<(usize, Vec<Shape>), Vec<Vec<Expr>>>,
    /// For each guess, how many more obligations may be tried for it.
    fuel: Vec<usize>,
    guesses: FxHashMap<(usize, Vec<Expr>), usize>,
    refuted: FxHashSet<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Shape {
    Slope(usize),
    Other(Expr),
}

impl Guidance {
    /// Records a cube, and returns the earlier ones like it, with literals in the order of its own.
    pub fn siblings(
        &mut self,
        frames: &mut Frames,
        location: usize,
        cube: &[Expr],
    ) -> Vec<Vec<Expr>> {
        frames.index(cube);
        let shape = |&literal: &Expr| {
            frames.bound(literal).map_or(Shape::Other(literal), |bound| Shape::Slope(bound.slope))
        };
        let mut sorted = cube.to_vec();
        sorted.sort_by_key(shape);
        let cluster =
            self.clusters.entry((location, sorted.iter().map(shape).collect())).or_default();
        cluster.retain(|other| *other != sorted);
        let like = |other: &Vec<Expr>| {
            let partner =
                |literal| sorted.iter().position(|each| each == literal).map(|at| other[at]);
            cube.iter().filter_map(partner).collect()
        };
        let siblings = cluster.iter().map(like).collect();
        cluster.push(sorted);
        siblings
    }

    /// The number of a guess, with new fuel, unless it is known to be reachable.
    pub fn admit(&mut self, location: usize, cube: &[Expr]) -> Option<usize> {
        let mut key = cube.to_vec();
        key.sort();
        let next = self.guesses.len();
        let guess = *self.guesses.entry((location, key)).or_insert(next);
        self.fuel.resize(self.guesses.len(), 0);
        (!self.refuted.contains(&guess)).then(|| {
            self.fuel[guess] = FUEL;
            guess
        })
    }

    pub fn may_go_on(&mut self, guess: usize) -> bool {
        self.fuel[guess].checked_sub(1).map(|rest| self.fuel[guess] = rest).is_some()
    }

    pub fn give_up(&mut self, guess: usize) {
        self.fuel[guess] = 0;
        self.refuted.insert(guess);
    }
}

/// Cubes that are worth blocking, after `cube` blocked `obligation` as its `siblings` did others.
pub(super) fn guesses(
    exprs: &Exprs,
    cube: &[Expr],
    siblings: &[Vec<Expr>],
    obligation: &[Expr],
) -> Vec<Vec<Expr>> {
    let Some(last) = siblings.last() else { return Vec::new() };
    let inequality = |literal: Expr| Some(Constraint::of(exprs, literal)?.normalised(exprs));
    let (mut fixed, mut tightening, mut loosening) = (Vec::new(), Vec::new(), Vec::new());
    for (&new, &old) in cube.iter().zip(last) {
        match inequality(new).zip(inequality(old)) {
            Some((new, old)) if new.linear != old.linear => {
                let drift = &new.linear.constant - &old.linear.constant;
                let side = if drift > RBig::ZERO { &mut tightening } else { &mut loosening };
                side.push((new, drift));
            }
            _ => fixed.push(new),
        }
    }
    let mut guesses = Vec::new();
    if !loosening.is_empty() {
        // Subsume: the union of all cubes along the line through these two.
        let per_step = |(bound, drift): &(Constraint, RBig)| {
            bound.linear.clone() * &(RBig::ONE / drift.clone().abs())
        };
        let mut union = fixed;
        for (a, b) in tightening.iter().flat_map(|a| loosening.iter().map(move |b| (a, b))) {
            let sum = per_step(a) + &per_step(b);
            union.push(Constraint::new(sum, a.0.relation.max(b.0.relation)).to_expr(exprs));
        }
        union.retain(|&literal| literal != Expr::TRUE);
        let bounds = tightening.iter().map(|(bound, _)| bound.to_expr(exprs));
        guesses.push(union.iter().copied().chain(bounds).collect());
        guesses.push(union);
    } else {
        // Conjecture: these bounds recede for ever, so some other part of the obligation must do.
        let receding: Vec<Linear> = tightening.iter().map(|each| each.0.linear.slope()).collect();
        let stays = |&literal: &Expr| {
            inequality(literal).is_none_or(|each| {
                each.relation == Relation::Equal || !receding.contains(&each.linear.slope())
            })
        };
        guesses.push(obligation.iter().copied().filter(stays).collect());
    }
    guesses.retain(|guess: &Vec<Expr>| !guess.is_empty());
    guesses
}
