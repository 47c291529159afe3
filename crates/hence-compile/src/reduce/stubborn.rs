//! Partial-order reduction by stubborn sets (Valmari, 1988), made of whole processes (Overman's
//! algorithm, in Godefroid's thesis, 1996).
//!
//! A set of processes is stubborn if nothing that the others can still do, from where they stand,
//! conflicts with what its members can do now; or, for a member that is blocked, could unblock it.
//! Only the members' steps are then explored. If an observer can see one of those, all steps are.
//!
//! The choice depends on the program's state alone, never on the observer's. Together with a proviso
//! of the same kind this gives one reduced graph of the program, and a search of its product with an
//! automaton is sound; choosing inside the product is not (Siegel, CAV 2019).
//!
//! Limits: at most 64 processes; an index that is computed stands for all that it might be.

use std::sync::OnceLock;

use hence_model::{Budget, Stop};

use super::footprint::{Footprint, Footprints};
use crate::Layout;
use crate::network::{CellId, Network, Point, PointId, Role, Watcher};

/// What one process does in a state.
#[derive(Clone, Copy)]
pub struct Offer {
    pub point: PointId,
    pub is_enabled: bool,
    pub successors: usize,
}

pub struct Stubborn {
    footprints: Footprints,
    /// By point.
    facts: Vec<Facts>,
}

struct Facts {
    is_visible: bool,
    /// Whether a set that starts from here can ever leave a process out.
    is_promising: bool,
    /// The lengths at which a channel would be in the way of a step from here.
    obstacles: Vec<(CellId, i64)>,
    /// By point of another process: for each of the three footprints here, a bit that says whether
    /// it conflicts with the future there. Most points are never reached, so rows are made on demand.
    conflicts: OnceLock<Box<[u8]>>,
}

const BLOCKED: u8 = 1;
const OPEN: u8 = 2;
const STRICT: u8 = 4;

impl Stubborn {
    /// `None` where it could not help.
    pub fn new(network: &Network, budget: &Budget) -> Result<Option<Self>, Stop> {
        if !(2..=64).contains(&network.processes()) {
            return Ok(None);
        }
        let footprints = Footprints::new(network, budget)?;
        let mut watched = Footprint::default();
        for watcher in [Watcher::Labeller, Watcher::Observer] {
            watched.absorb(&footprints.totals[network.watcher(watcher)]);
        }
        let resting = network.resting_points();
        let mut facts = Vec::new();
        for (index, point) in network.points.iter().enumerate() {
            budget.poll()?;
            let is_visible = footprints.open[index].conflicts(&watched);
            // Leaving out a process that has nothing to do gains nothing.
            let is_spared = |(other, rival): (usize, &Point)| {
                let competes = rival.slot != point.slot && rival.slot < network.processes();
                competes
                    && resting[other]
                    && !rival.commands.is_empty()
                    && !footprints.open[index].conflicts(&footprints.future[other])
            };
            let is_candidate = resting[index] && !is_visible && !point.commands.is_empty();
            let obstacle = |role| match role {
                Role::Send { length, capacity } => Some((length, capacity as i64)),
                Role::Receive { length } => Some((length, 0)),
                Role::Plain | Role::Exit => None,
            };
            facts.push(Facts {
                is_visible,
                is_promising: is_candidate && network.points.iter().enumerate().any(is_spared),
                obstacles: point
                    .commands
                    .iter()
                    .filter_map(|command| obstacle(command.role))
                    .collect(),
                conflicts: OnceLock::new(),
            });
        }
        Ok(facts.iter().any(|facts| facts.is_promising).then_some(Self { footprints, facts }))
    }

    fn conflicts(&self, point: PointId) -> &[u8] {
        let (index, footprints) = (point.index(), &self.footprints);
        self.facts[index].conflicts.get_or_init(|| {
            let modes = [
                (&footprints.blocked, BLOCKED),
                (&footprints.open, OPEN),
                (&footprints.strict, STRICT),
            ];
            let bits = |future| {
                modes
                    .iter()
                    .filter(|(now, _)| now[index].conflicts(future))
                    .map(|(_, bit)| bit)
                    .sum()
            };
            footprints.future.iter().map(bits).collect()
        })
    }

    /// The processes that must be in a set with this one, as bits.
    #[inline]
    fn needs(&self, slot: usize, offers: &[Offer], layout: &Layout, state: &[u64]) -> u64 {
        let Offer { point, is_enabled, .. } = offers[slot];
        let in_the_way =
            |&(cell, length): &(CellId, i64)| layout.cells[cell.index()].get(state) == length;
        let mode = match is_enabled {
            false => BLOCKED,
            true if self.facts[point.index()].obstacles.iter().any(in_the_way) => STRICT,
            true => OPEN,
        };
        let conflicts = self.conflicts(point);
        offers.iter().rfold(0, |needs, other| {
            needs << 1 | u64::from(conflicts[other.point.index()] & mode != 0)
        })
    }

    /// The stubborn set with the fewest successors, as bits, if one has some but not all.
    #[inline]
    pub fn choose(&self, offers: &[Offer], layout: &Layout, state: &[u64]) -> Option<u64> {
        let mut fewest: usize = offers.iter().map(|offer| offer.successors).sum();
        let mut best = None;
        // A set that holds one of these is no better than the best so far.
        let mut hopeless = 0_u64;
        for (slot, offer) in offers.iter().enumerate() {
            let facts = &self.facts[offer.point.index()];
            hopeless |= u64::from(
                (offer.successors > 0) & !facts.is_promising | offer.is_enabled & facts.is_visible,
            ) << slot;
        }
        for (seed, offer) in offers.iter().enumerate() {
            if offer.successors == 0 || hopeless >> seed & 1 == 1 {
                continue;
            }
            let (mut members, mut closed, mut successors) = (1 << seed, 0_u64, 0);
            while members != closed && members & hopeless == 0 && successors < fewest {
                let slot = (members & !closed).trailing_zeros() as usize;
                closed |= 1 << slot;
                successors += offers[slot].successors;
                members |= self.needs(slot, offers, layout, state);
            }
            if members == closed && successors < fewest {
                (fewest, best) = (successors, Some(members));
                if fewest == 1 {
                    break;
                }
            }
            hopeless |= 1 << seed;
        }
        best
    }
}
