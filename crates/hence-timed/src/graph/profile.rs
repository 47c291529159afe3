//! The clocks that matter in one discrete state, and zones over just those (Daws and Yovine, 1996).

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use hence_logic::Budget;
use hence_model::automata::{Convex, Difference, Interpreter, Shape, Shortcut};

use super::Abstraction;
use super::dbm::{Dbm, NONE};
use crate::Flow;

pub struct Profile {
    /// In order, starting with clock 0.
    pub clocks: Vec<u32>,
    /// For each of those, the largest constants that may yet bound it from below and from above.
    pub lower: Vec<i32>,
    pub upper: Vec<i32>,
    /// By the number of a clock that matters: its place among them.
    places: Vec<u32>,
    /// Room for the work, by the number of a clock.
    ceilings: Vec<[i32; 2]>,
    active: FixedBitSet,
}

impl Profile {
    pub fn new(abstraction: &Abstraction) -> Self {
        let (count, (clocks, lower, upper)) = (abstraction.clocks, Default::default());
        let (places, ceilings) = (vec![0; count], vec![[NONE; 2]; count]);
        Self { clocks, lower, upper, places, ceilings, active: FixedBitSet::with_capacity(count) }
    }

    #[inline]
    pub fn load<S: Shortcut>(&mut self, abstraction: &Abstraction, state: &Interpreter<S>) {
        let local = abstraction.local.iter().map(|(process, all)| &all[state.position(*process)]);
        for ceilings in local.chain([&abstraction.global]) {
            for ceiling in ceilings {
                let [lower, upper] = &mut self.ceilings[ceiling.clock as usize];
                (*lower, *upper) = (ceiling.lower.max(*lower), ceiling.upper.max(*upper));
                self.active.insert(ceiling.clock as usize);
            }
        }
        self.clocks.clear();
        self.lower.clear();
        self.upper.clear();
        for clock in self.active.ones() {
            let [lower, upper] = std::mem::replace(&mut self.ceilings[clock], [NONE; 2]);
            self.places[clock] = self.clocks.len() as u32;
            self.clocks.push(clock as u32);
            self.lower.push(lower);
            self.upper.push(upper);
        }
        self.active.clear();
    }

    pub fn size(&self) -> usize {
        self.clocks.len()
    }

    #[inline]
    pub fn has(&self, clock: u32) -> bool {
        self.clocks.get(self.places[clock as usize] as usize) == Some(&clock)
    }

    #[inline]
    pub fn place(&self, clock: u32) -> usize {
        assert!(self.has(clock), "clock {clock} is read where it does not matter");
        self.places[clock as usize] as usize
    }

    /// A difference as an entry of a matrix, and its place there.
    #[inline]
    pub fn entry(&self, it: Difference) -> (usize, usize, i32) {
        (self.place(it.left), self.place(it.right), 2 * it.bound as i32 + i32::from(!it.is_strict))
    }

    /// Returns false if nothing of the zone is left.
    #[inline]
    pub fn constrain(&self, zone: &mut Dbm, differences: &[Difference]) -> bool {
        differences.iter().all(|&it| {
            let (left, right, bound) = self.entry(it);
            zone.constrain(left, right, bound)
        })
    }

    pub fn implies(&self, zone: &Dbm, difference: Difference) -> bool {
        let (left, right, bound) = self.entry(difference);
        zone.get(left, right) <= bound
    }

    /// See [`Shape::pieces`].
    pub fn pieces(
        &self,
        zone: &Dbm,
        shape: &Shape,
        budget: &Budget,
        mut found: impl FnMut(Dbm, &[Difference]) -> Flow,
    ) -> Flow {
        let search = shape.pieces(Zone { profile: self, dbm: zone.clone() }, &mut |piece| {
            let result = match piece {
                Some((zone, cuts)) => found(zone.dbm, cuts),
                None => budget.poll().map_err(Into::into),
            };
            result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        search.break_value().map_or(Ok(()), Err)
    }

    /// Differences that are true somewhere in the zone, and make `shape` true.
    pub fn meeting(
        &self,
        zone: &Dbm,
        shape: &Shape,
        budget: &Budget,
    ) -> Flow<Option<Vec<Difference>>> {
        if let Some(truth) = shape.as_constant() {
            return Ok(truth.then(Vec::new));
        }
        let mut first = None;
        let search = self.pieces(zone, shape, budget, |_, cuts| {
            first = Some(cuts.to_vec());
            Err(crate::Halt::Found)
        });
        if first.is_some() { Ok(first) } else { search.map(|()| None) }
    }

    /// Cuts the zone so that each of `borders` is true or false throughout each piece. A piece comes
    /// with each border, or its negation.
    pub fn split(&self, zone: &Dbm, borders: &[Difference]) -> Vec<(Dbm, Vec<Difference>)> {
        let mut pieces = vec![(zone.clone(), Vec::new())];
        for &border in borders {
            for at in 0..pieces.len() {
                let side = if self.implies(&pieces[at].0, border.negated()) {
                    border.negated()
                } else {
                    border
                };
                if !self.implies(&pieces[at].0, side) {
                    let mut other = pieces[at].clone();
                    self.constrain(&mut other.0, &[side.negated()]);
                    other.1.push(side.negated());
                    pieces.push(other);
                    self.constrain(&mut pieces[at].0, &[side]);
                }
                pieces[at].1.push(side);
            }
        }
        pieces
    }
}

#[derive(Clone)]
struct Zone<'a> {
    profile: &'a Profile,
    dbm: Dbm,
}

impl Convex for Zone<'_> {
    fn constrain(&mut self, difference: Difference) -> bool {
        self.profile.constrain(&mut self.dbm, &[difference])
    }

    fn implies(&self, difference: Difference) -> bool {
        self.profile.implies(&self.dbm, difference)
    }
}
