//! Dead-variable reset and slicing, by one backward analysis.
//!
//! A cell is *live* at a point if the process there may read it before writing it. It is dead after
//! a command if it is live neither where the command's processes arrive nor at any point where
//! another slot can rest, so that globals die too (Bozga, Fernandez and Ghirvu, SAS 1999). To slice,
//! what is read only to compute a dead value does not count as read ("strong" liveness).

use std::ops::Range;

use fixedbitset::FixedBitSet;
use hence_logic::Term;
use hence_model::{Budget, Stop};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::network::{CellId, Command, Network, Origin, Place, PointId, Read, Update};

struct Liveness<'a> {
    network: &'a Network,
    slices: bool,
    /// By point. Temporaries follow the cells.
    live: Vec<FixedBitSet>,
    /// By slot: what is live at some point where it can rest.
    awaited: Vec<FixedBitSet>,
    /// By the slots of a command: what all others await.
    outside: FxHashMap<SmallVec<[usize; 2]>, FixedBitSet>,
    /// What each term reads.
    reads: FxHashMap<Term, Vec<Range<usize>>>,
}

/// With `is_entangled`, others may evaluate a process's guards even in the middle of its step.
pub fn clear_dead_cells(
    network: &mut Network,
    slices: bool,
    is_entangled: bool,
    budget: &Budget,
) -> Result<(), Stop> {
    let empty = FixedBitSet::with_capacity(network.cells.len() + network.temporaries());
    let (live, awaited) =
        (vec![empty.clone(); network.points.len()], vec![empty; network.slots.len()]);
    let mut analysis = Liveness {
        network,
        slices,
        live,
        awaited,
        outside: Default::default(),
        reads: Default::default(),
    };
    let resting = network.resting_points();
    loop {
        let before = analysis.size();
        for (index, point) in network.points.iter().enumerate().rev() {
            budget.poll()?;
            point.commands.iter().for_each(|command| analysis.flow(PointId::new(index), command));
            if resting[index] || is_entangled {
                analysis.awaited[point.slot].union_with(&analysis.live[index]);
            }
        }
        analysis.outside.clear();
        if before == analysis.size() {
            break;
        }
    }
    let updates: Vec<Vec<Update>> =
        network.commands().map(|command| analysis.rewrite(command)).collect();
    let mut used = FixedBitSet::with_capacity(network.cells.len());
    network.slots.iter().for_each(|slot| used.union_with(&analysis.live[slot.initial.index()]));

    for (command, updates) in
        network.points.iter_mut().flat_map(|point| &mut point.commands).zip(updates)
    {
        command.updates = updates;
    }
    for (index, cell) in network.cells.iter_mut().enumerate() {
        cell.initial = cell.initial.filter(|_| used[index]);
    }
    let stores = network.commands().flat_map(|command| &command.updates).filter_map(Update::stored);
    stores.for_each(|array| used.insert_range(array.indices()));
    for (_, cell) in network.cells.iter_mut().enumerate().filter(|&(index, _)| !used[index]) {
        cell.range.high = cell.range.low;
    }
    Ok(())
}

impl Liveness<'_> {
    fn size(&self) -> usize {
        self.live.iter().chain(&self.awaited).map(|set| set.count_ones(..)).sum()
    }

    fn read(&mut self, term: Term, live: &mut FixedBitSet) {
        let network = self.network;
        let reads = self.reads.entry(term).or_insert_with(|| {
            let mut reads = Vec::new();
            network.terms.visit_symbols([term], |&read, _| match read {
                Read::Temporary(number) => {
                    reads.push(network.cells.len() + number..network.cells.len() + number + 1)
                }
                _ => reads.extend(read.cells().map(|array| array.indices())),
            });
            reads
        });
        reads.iter().for_each(|range| live.insert_range(range.clone()));
    }

    /// What is live after a command for its own processes, and what is for the others.
    fn after(&mut self, command: &Command) -> (FixedBitSet, FixedBitSet) {
        let mut own = FixedBitSet::with_capacity(self.awaited[0].len());
        let slots: SmallVec<[usize; 2]> =
            command.jumps.iter().map(|&(from, _)| self.network.point(from).slot).collect();
        let outside = self.outside.entry(slots).or_insert_with_key(|slots| {
            let others = self.awaited.iter().enumerate().filter(|(slot, _)| !slots.contains(slot));
            others.fold(own.clone(), |all, (_, awaited)| &all | awaited)
        });
        command.jumps.iter().for_each(|&(_, to)| own.union_with(&self.live[to.index()]));
        (own, outside.clone())
    }

    /// Turns what is live after a command into what is before it, and returns the updates that matter.
    fn backwards(
        &mut self,
        command: &Command,
        live: &mut FixedBitSet,
        outside: &FixedBitSet,
    ) -> Vec<Update> {
        let mut kept = Vec::new();
        for &update in command.updates.iter().rev() {
            let target = match update {
                Update::Let(number, _) => {
                    Some(self.network.cells.len() + number).map(|index| index..index + 1)
                }
                Update::Clear(place) if place.as_cell().is_some() => None,
                _ => update.target().map(|array| array.indices()),
            };
            let matters = target.clone().is_none_or(|cells| {
                live.contains_any_in_range(cells.clone()) || outside.contains_any_in_range(cells)
            });
            match (update, target) {
                (Update::Shift { .. }, Some(cells)) if matters => live.insert_range(cells),
                (Update::Let(..) | Update::Set(..), Some(cells)) if cells.len() == 1 => {
                    live.remove(cells.start)
                }
                _ => {}
            }
            if matters || !self.slices {
                update.terms().into_iter().for_each(|term| self.read(term, live));
                kept.push(update);
            }
        }
        kept.reverse();
        kept
    }

    fn flow(&mut self, id: PointId, command: &Command) {
        let (mut live, outside) = self.after(command);
        self.backwards(command, &mut live, &outside);
        let point = self.network.point(id);
        [command.guard, point.provided, point.unrivalled]
            .into_iter()
            .for_each(|term| self.read(term, &mut live));
        // All else is the sender's to keep alive, since nothing happens until it gets here.
        if let Some(partner) = command.partner {
            let (cells, seat) = (&self.network.cells, self.network.point(partner).seat);
            let theirs = live.ones().filter(|&cell| {
                cells[cell].seat == seat && matches!(cells[cell].origin, Origin::Variable(_))
            });
            for cell in theirs.collect::<Vec<_>>() {
                self.live[partner.index()].insert(cell);
                live.remove(cell);
            }
        }
        self.live[id.index()].union_with(&live);
    }

    fn rewrite(&mut self, command: &Command) -> Vec<Update> {
        let (after, outside) = self.after(command);
        let mut updates = self.backwards(command, &mut after.clone(), &outside);
        let mut dying = FixedBitSet::with_capacity(after.len());
        command.jumps.iter().for_each(|&(from, _)| dying.union_with(&self.live[from.index()]));
        updates
            .iter()
            .filter_map(Update::stored)
            .for_each(|array| dying.insert_range(array.indices()));
        // The bits of a seat that is empty belong to another.
        let seats: SmallVec<[_; 3]> = command
            .jumps
            .iter()
            .map(|&(_, to)| self.network.point(to).seat)
            .chain([None])
            .collect();
        let is_dead = |&index: &usize| {
            let cell = &self.network.cells[index];
            !after[index]
                && !outside[index]
                && seats.contains(&cell.seat)
                && cell.range.as_point().is_none()
        };
        updates.extend(
            dying.ones().filter(is_dead).map(|cell| Update::Clear(Place::cell(CellId::new(cell)))),
        );
        updates
    }
}
