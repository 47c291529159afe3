//! Finds the range of each cell by interval analysis (Cousot and Cousot, POPL 1977), so that states
//! need fewer bits, constants fold, and run-time checks that cannot fail go.
//!
//! The analysis takes one process at a time (Miné, ESOP 2011): a scalar local has an interval at
//! each point of its seat, and any other cell has one for all time. Compiled code checks that what
//! it stores fits the bits, so too narrow a range is an internal error and not a lost state.

use std::collections::BTreeSet;

use hence_logic::{Interval, Term};
use hence_model::{Budget, Stop};

use super::bounds::{Bounds, Knowledge, join, reach};
use crate::network::{Check, Command, Network, Origin, Place, Point, PointId, Update};

/// How often an interval may grow exactly before it is widened.
const PATIENCE: u32 = 12;

struct Analysis {
    knowledge: Knowledge,
    declared: Vec<Interval>,
    /// By seat: the cells that have an interval at each point.
    scalars: Vec<Vec<usize>>,
    /// By point: the intervals of its seat's scalars, once it is reached.
    at: Vec<Option<Vec<Bounds>>>,
    /// By cell: the points to revisit when it grows.
    readers: Vec<Vec<PointId>>,
    /// By point: the points to revisit when it grows, because they send to it.
    senders: Vec<Vec<PointId>>,
    cell_growth: Vec<u32>,
    point_growth: Vec<u32>,
    pending: BTreeSet<PointId>,
}

pub fn narrow(network: &mut Network, budget: &Budget) -> Result<(), Stop> {
    let mut analysis = Analysis::new(network);
    let mut last = PointId::new(0);
    // Sweeping round, and not always from the lowest point, lets one visit serve many changes.
    while let Some(&point) = analysis.pending.range(last..).next().or(analysis.pending.first()) {
        budget.poll()?;
        analysis.pending.remove(&point);
        last = PointId::new(point.index() + 1);
        for index in 0..network.point(point).commands.len() {
            analysis.visit(network, point, index);
        }
    }
    // The values that are stored, given the fixpoint, are narrower than what was widened to.
    let mut stored: Vec<Bounds> =
        network.cells.iter().map(|cell| cell.initial.map(Interval::point)).collect();
    for point in (0..network.points.len()).map(PointId::new) {
        budget.poll()?;
        analysis.rewrite(network, point, &mut stored);
    }
    for (cell, bounds) in network.cells.iter_mut().zip(stored) {
        cell.range = bounds.unwrap_or(Interval::point(cell.range.low));
    }
    Ok(())
}

impl Analysis {
    fn new(network: &Network) -> Self {
        let cells = &network.cells;
        let mut scalars = vec![Vec::new(); network.seats.len()];
        for (index, cell) in cells.iter().enumerate() {
            let alone = |other: usize| {
                cells
                    .get(other)
                    .is_none_or(|other| (other.origin, other.seat) != (cell.origin, cell.seat))
            };
            if let (Some(seat), Origin::Variable(_)) = (cell.seat, cell.origin)
                && alone(index.wrapping_sub(1))
                && alone(index + 1)
            {
                scalars[seat.index()].push(index);
            }
        }
        let mut readers = vec![Vec::new(); cells.len()];
        let mut senders = vec![Vec::new(); network.points.len()];
        for (id, point) in
            network.points.iter().enumerate().map(|(index, point)| (PointId::new(index), point))
        {
            let updates = point.commands.iter().flat_map(|command| &command.updates);
            let shifts = updates.filter(|update| matches!(update, Update::Shift { .. }));
            let mut arrays: Vec<_> = shifts.filter_map(Update::target).collect();
            network.terms.visit_symbols(point.terms(), |read, _| arrays.extend(read.cells()));
            arrays
                .into_iter()
                .flat_map(|array| array.indices())
                .for_each(|cell| readers[cell].push(id));
            point
                .commands
                .iter()
                .filter_map(|command| command.partner)
                .for_each(|to| senders[to.index()].push(id));
        }
        let initial =
            cells.iter().map(|cell| cell.initial.map(Interval::point).or(constant(cell.range)));
        let mut analysis = Self {
            knowledge: Knowledge::new(initial.collect(), network.temporaries()),
            declared: cells.iter().map(|cell| cell.range).collect(),
            scalars,
            at: vec![None; network.points.len()],
            readers,
            senders,
            cell_growth: vec![0; cells.len()],
            point_growth: vec![0; network.points.len()],
            pending: BTreeSet::new(),
        };
        network.slots.iter().for_each(|slot| analysis.arrive(network, slot.initial, false));
        analysis
    }

    /// Learns what holds when a command is tried. Returns false if it never is.
    fn attempt(
        &mut self,
        network: &Network,
        id: PointId,
        command: &Command,
        earlier: &[Command],
    ) -> bool {
        self.knowledge.restore(0);
        for point in std::iter::once(id).chain(command.partner) {
            let Some(values) = &self.at[point.index()] else { return false };
            let cells =
                network.point(point).seat.map_or(&[][..], |seat| &self.scalars[seat.index()]);
            cells.iter().zip(values).for_each(|(&cell, &bounds)| self.knowledge.set(cell, bounds));
        }
        let preferred = earlier.iter().take_while(|other| other.rank < command.yields_to);
        preferred
            .filter(|other| other.partner.is_none())
            .all(|other| self.knowledge.assume(&network.terms, other.guard, false))
    }

    fn visit(&mut self, network: &Network, id: PointId, index: usize) {
        let commands = &network.point(id).commands;
        let command = &commands[index];
        if !self.attempt(network, id, command, &commands[..index])
            || !self.knowledge.assume(&network.terms, command.guard, true)
        {
            return;
        }
        let mut stores = Vec::new();
        let completes = command.updates.iter().all(|&update| {
            self.execute(network, update, &mut |cell, bounds| stores.push((cell, bounds)))
        });
        if completes {
            // The order of points is that of the text, so every loop has a jump that does not go up.
            command.jumps.iter().for_each(|&(from, to)| self.arrive(network, to, to <= from));
        }
        for (cell, bounds) in stores {
            let old = self.knowledge.anywhere[cell];
            if join(old, bounds) != old {
                self.cell_growth[cell] += 1;
                self.knowledge.anywhere[cell] =
                    self.grow(cell, old, bounds, self.cell_growth[cell]);
                self.pending.extend(&self.readers[cell]);
            }
        }
    }

    /// Follows an update, and tells `store` what it stores. Returns false if the step ends here.
    fn execute(
        &mut self,
        network: &Network,
        update: Update,
        store: &mut impl FnMut(usize, Bounds),
    ) -> bool {
        let (terms, knowledge) = (&network.terms, &mut self.knowledge);
        let (array, value) = match update {
            Update::Set(Place { array, index }, value) => {
                (reach(array, knowledge.bounds(terms, index)).0, knowledge.bounds(terms, value))
            }
            Update::Shift { array, .. } => (array, knowledge.hull(array)),
            Update::Let(number, value) => {
                knowledge.set(knowledge.temporary(number), knowledge.bounds(terms, value));
                return true;
            }
            Update::Check(Check::Require | Check::Expect | Check::Alarm(_), condition) => {
                return knowledge.assume(terms, condition, true);
            }
            Update::Check(Check::Assert, _)
            | Update::Clear(_)
            | Update::Jump(_)
            | Update::Label(..) => return true,
        };
        for cell in array.indices() {
            let value = value.and_then(|value| value.meet(self.declared[cell]));
            knowledge.set(
                cell,
                if array.length == 1 { value } else { join(knowledge.get(cell), value) },
            );
            store(cell, value);
        }
        true
    }

    fn arrive(&mut self, network: &Network, point: PointId, closes_loop: bool) {
        let cells = network.point(point).seat.map_or(&[][..], |seat| &self.scalars[seat.index()]);
        let old = self.at[point.index()].as_ref();
        let growth = if closes_loop { self.point_growth[point.index()] } else { 0 };
        let grown = |(index, &cell): (usize, &usize)| {
            self.grow(cell, old.and_then(|old| old[index]), self.knowledge.get(cell), growth)
        };
        let new: Vec<Bounds> = cells.iter().enumerate().map(grown).collect();
        if old != Some(&new) {
            self.at[point.index()] = Some(new);
            self.point_growth[point.index()] += 1;
            self.pending.insert(point);
            self.pending.extend(&self.senders[point.index()]);
        }
    }

    /// The join, with the ends that moved rounded out to whole bits once patience has run out.
    fn grow(&self, cell: usize, old: Bounds, new: Bounds, growth: u32) -> Bounds {
        let joined = join(old, new)?;
        let Some(old) = old.filter(|_| growth > PATIENCE) else { return Some(joined) };
        let spare_bits = (growth - PATIENCE) / 4;
        let round = |value: i64| match (u64::BITS - value.max(0).leading_zeros()) + spare_bits {
            bits @ ..63 => (1 << bits) - 1,
            _ => i64::MAX,
        };
        let low = if joined.low < old.low { !round(!joined.low) } else { old.low };
        let high = if joined.high > old.high { round(joined.high) } else { old.high };
        Interval::new(low, high).meet(self.declared[cell].join(joined))
    }

    fn rewrite(&mut self, network: &mut Network, id: PointId, stored: &mut [Bounds]) {
        self.knowledge.restore(0);
        let Point { provided, unrivalled, .. } = *network.point(id);
        let conditions =
            [provided, unrivalled].map(|term| self.knowledge.simplify(&mut network.terms, term).0);
        let old = std::mem::take(&mut network.points[id.index()].commands);
        let mut commands = Vec::new();
        for (index, command) in old.iter().enumerate() {
            if self.attempt(network, id, command, &old[..index]) {
                commands.extend(self.rewrite_command(network, command, stored));
            }
        }
        let point = &mut network.points[id.index()];
        ([point.provided, point.unrivalled], point.commands) = (conditions, commands);
    }

    fn rewrite_command(
        &mut self,
        network: &mut Network,
        old: &Command,
        stored: &mut [Bounds],
    ) -> Option<Command> {
        let guard = self.knowledge.simplify(&mut network.terms, old.guard).0;
        if guard == Term::FALSE || !self.knowledge.assume(&network.terms, old.guard, true) {
            return None;
        }
        let mut command = Command { guard, updates: Vec::new(), ..old.clone() };
        for &update in &old.updates {
            let (knowledge, terms) = (&mut self.knowledge, &mut network.terms);
            let mut simple = |term| knowledge.simplify(terms, term).0;
            let simple = match update {
                Update::Let(number, value) => Update::Let(number, simple(value)),
                Update::Label(number, value) => Update::Label(number, simple(value)),
                Update::Check(check, condition) => Update::Check(check, simple(condition)),
                Update::Shift { array, start, count, up } => {
                    Update::Shift { array, start: simple(start), count: simple(count), up }
                }
                Update::Set(place, value) => {
                    let value = simple(value);
                    Update::Set(knowledge.simplify_place(terms, place), value)
                }
                Update::Clear(place) => Update::Clear(knowledge.simplify_place(terms, place)),
                Update::Jump(_) => update,
            };
            let completes = self.execute(network, update, &mut |cell, bounds| {
                stored[cell] = join(stored[cell], bounds)
            });
            if let (false, Update::Check(check, _)) = (completes, update) {
                command.updates.push(Update::Check(check, Term::FALSE));
                command.jumps.iter_mut().for_each(|jump| jump.1 = jump.0);
                command.next = None;
                break;
            }
            if !matches!(simple, Update::Check(_, Term::TRUE)) {
                command.updates.push(simple);
            }
        }
        Some(command)
    }
}

/// A cell that can have only one value has it, stored or not.
fn constant(range: Interval) -> Bounds {
    range.as_point().map(Interval::point)
}
