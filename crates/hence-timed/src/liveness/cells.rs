//! The constraints of some predicates cut the space of the clocks into convex *cells*, in each of
//! which every predicate keeps its truth.

use hence_model::automata::{Difference, Shape};

use crate::graph::{Dbm, Profile, upright};

/// The part of a zone that lies in one cell.
pub struct Cell {
    pub zone: Dbm,
    pub borders: Vec<Difference>,
    /// By predicate.
    pub truths: Vec<bool>,
}

pub fn cells(profile: &Profile, zone: &Dbm, shapes: &[Shape]) -> Vec<Cell> {
    let mut all = Vec::new();
    shapes.iter().for_each(|shape| shape.visit(&mut |it| all.push(upright(it))));
    all.sort();
    all.dedup();
    let cell = |(zone, sides): (Dbm, Vec<Difference>)| {
        let truth = |it: Difference| sides.contains(&it);
        // `deadlock` brings diagonals that even exact zones are true to only where they matter.
        let mut borders = Vec::from_iter(sides.iter().copied().filter(|it| !it.is_diagonal()));
        for shape in shapes {
            reasons(shape, &truth, &mut |it| borders.extend(it.is_diagonal().then_some(it)));
        }
        Cell { zone, borders, truths: shapes.iter().map(|shape| shape.holds(&truth)).collect() }
    };
    profile.split(zone, &all).into_iter().map(cell).collect()
}

/// Hands `found` the first differences that are true, and together give `shape` the truth that it has.
fn reasons(shape: &Shape, truth: &impl Fn(Difference) -> bool, found: &mut impl FnMut(Difference)) {
    match shape {
        &Shape::Is(it) => found(if truth(it) { it } else { it.negated() }),
        Shape::All(parts) | Shape::Any(parts) => {
            let settles = matches!(shape, Shape::Any(_));
            let decisive = parts.iter().position(|part| part.holds(truth) == settles);
            let needed = decisive.map_or(&parts[..], |at| &parts[at..=at]);
            needed.iter().for_each(|part| reasons(part, truth, found));
        }
    }
}
