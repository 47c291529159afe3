//! What each point's steps read and write, in terms that make two steps commute if they share none.
//!
//! The *resources* are finer than cells:
//! - a channel has a head and a tail, so that a plain send and a plain receive do not conflict;
//! - an exit only reads the counts of processes and channels, and everything else that touches them
//!   writes them, since no two exits are ever enabled together;
//! - each `Read::At` is a resource, written by the commands that change its truth;
//! - each end of a handshake is a resource, which stands for the chance that a process gets there.
//!
//! The first two hold only where nothing depends on the command being *disabled*. Where something
//! does, because another command yields to it or a step would stop before it, it is *tested*.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use hence_logic::Term;
use hence_model::{Budget, Stop};
use rustc_hash::FxHashMap;

use crate::network::{
    Array, Command, Network, Origin, Point, PointId, Read, Role, Update, Watcher,
};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Footprint {
    pub reads: FixedBitSet,
    pub writes: FixedBitSet,
}

impl Footprint {
    /// Returns whether that added anything.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let grows = !other.reads.is_subset(&self.reads) || !other.writes.is_subset(&self.writes);
        if grows {
            self.reads.union_with(&other.reads);
            self.writes.union_with(&other.writes);
        }
        grows
    }

    pub fn conflicts(&self, other: &Self) -> bool {
        !(self.writes.is_disjoint(&other.writes)
            && self.writes.is_disjoint(&other.reads)
            && self.reads.is_disjoint(&other.writes))
    }
}

/// Each list but the last is by point.
pub struct Footprints {
    /// What decides whether anything is enabled here, with the ends that it could meet.
    pub blocked: Vec<Footprint>,
    /// Whole steps from here, where no channel that they start with is full or empty in their way.
    pub open: Vec<Footprint>,
    /// Whole steps from here.
    pub strict: Vec<Footprint>,
    /// All that this process, and those that it starts, can still do, with the ends that they reach.
    pub future: Vec<Footprint>,
    /// By slot: all that its own commands ever do, with the ends that it has.
    pub totals: Vec<Footprint>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Head(usize),
    /// Also the whole of a cell that is no part of a channel.
    Tail(usize),
    At(PointId, usize),
    End(PointId),
}

struct Builder<'a> {
    network: &'a Network,
    numbers: FxHashMap<Resource, usize>,
    /// By slot: the ranges of its points that something asks about.
    watched: Vec<Vec<(PointId, usize)>>,
}

impl Footprints {
    pub fn new(network: &Network, budget: &Budget) -> Result<Self, Stop> {
        let count = network.points.len();
        let mut continues = vec![false; count];
        network
            .commands()
            .filter_map(|command| command.next)
            .for_each(|next| continues[next.index()] = true);
        let yields_to = |point: &Point| point.commands.iter().map(|it| it.yields_to).max();
        let yields_to: Vec<_> = network.points.iter().map(yields_to).collect();
        let is_tested = |index: usize, command: &Command| {
            continues[index] || yields_to[index] > Some(command.rank)
        };
        let mut builder = Builder::new(network, &is_tested);

        let empty = vec![Footprint::default(); count];
        let mut this = Self {
            blocked: empty.clone(),
            open: empty.clone(),
            strict: empty.clone(),
            future: empty,
            totals: vec![Footprint::default(); network.slots.len()],
        };
        // By point: the points whose steps go on there, and those whose future includes its own.
        let (mut entered_from, mut reached_from) =
            (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (index, point) in network.points.iter().enumerate() {
            budget.poll()?;
            for command in &point.commands {
                let conditions = [command.guard, point.provided];
                builder.read(&mut this.blocked[index], conditions, Role::Plain);
                let strict = builder.command(command, conditions, Role::Plain);
                let relaxed = builder.command(command, conditions, command.role);
                this.strict[index].absorb(&strict);
                this.open[index].absorb(&relaxed);
                this.future[index].absorb(if is_tested(index, command) {
                    &strict
                } else {
                    &relaxed
                });
                if let Some(partner) = command.partner {
                    if is_tested(index, command) {
                        builder.add(&mut this.future[index].reads, Resource::At(partner, 1));
                    }
                    for (own, other) in
                        [(PointId::new(index), partner), (partner, PointId::new(index))]
                    {
                        builder.add(&mut this.future[own.index()].writes, Resource::End(own));
                        for now in [&mut this.blocked, &mut this.open, &mut this.strict] {
                            builder.add(&mut now[own.index()].reads, Resource::End(other));
                        }
                    }
                }
                command.next.inspect(|next| entered_from[next.index()].push(index));
                for &(from, to) in &command.jumps {
                    // The future of a new process is part of its parent's, and a vacancy has none.
                    let is_new = network.point(from).seat.is_none();
                    reached_from[to.index()].push(if is_new { index } else { from.index() });
                }
            }
        }
        for (point, own) in network.points.iter().zip(&this.future) {
            this.totals[point.slot].absorb(own);
        }
        spread(&mut this.strict, &entered_from, budget)?;
        spread(&mut this.future, &reached_from, budget)?;
        for (next, sources) in entered_from.iter().enumerate() {
            sources.iter().for_each(|&source| _ = this.open[source].absorb(&this.strict[next]));
        }
        Ok(this)
    }
}

/// Adds each footprint to those of its `heirs`, and so on.
fn spread(footprints: &mut [Footprint], heirs: &[Vec<usize>], budget: &Budget) -> Result<(), Stop> {
    let mut pending: BTreeSet<usize> = (0..footprints.len()).collect();
    while let Some(index) = pending.pop_last() {
        budget.poll()?;
        let own = footprints[index].clone();
        pending.extend(heirs[index].iter().filter(|&&heir| footprints[heir].absorb(&own)));
    }
    Ok(())
}

impl<'a> Builder<'a> {
    fn new(network: &'a Network, is_tested: &impl Fn(usize, &Command) -> bool) -> Self {
        let mut ranges = Vec::new();
        // The judge looks only where nothing can move, and every reduction keeps those states.
        let judge = network.watcher(Watcher::Judge);
        for (index, point) in
            network.points.iter().enumerate().filter(|(_, point)| point.slot != judge)
        {
            network.terms.visit_symbols(point.terms(), |&read, _| {
                ranges.extend(if let Read::At { first, count } = read {
                    Some((first, count))
                } else {
                    None
                });
            });
            let tested = point.commands.iter().filter(|command| is_tested(index, command));
            ranges.extend(tested.filter_map(|command| Some((command.partner?, 1))));
        }
        ranges.sort_unstable();
        ranges.dedup();
        let mut watched = vec![Vec::new(); network.slots.len()];
        ranges.into_iter().for_each(|range| watched[network.point(range.0).slot].push(range));
        Self { network, numbers: FxHashMap::default(), watched }
    }

    fn add(&mut self, set: &mut FixedBitSet, resource: Resource) {
        let fresh = self.numbers.len();
        set.grow_and_insert(*self.numbers.entry(resource).or_insert(fresh));
    }

    fn touch(&mut self, footprint: &mut Footprint, array: Array, writes: bool, role: Role) {
        for index in array.indices() {
            let cell = &self.network.cells[index];
            let (head, tail, writes) = match (cell.origin, role) {
                _ if cell.range.as_point().is_some() => continue,
                (Origin::Queue(_), Role::Send { .. }) => (false, true, true),
                (Origin::Queue(_), Role::Receive { .. }) => (true, false, true),
                (Origin::Queue(_), _) => (true, true, writes),
                (Origin::Bookkeeping, _) if cell.seat.is_none() => {
                    (false, true, role != Role::Exit)
                }
                _ => (false, true, writes),
            };
            let set = if writes { &mut footprint.writes } else { &mut footprint.reads };
            head.then(|| self.add(set, Resource::Head(index)));
            tail.then(|| self.add(set, Resource::Tail(index)));
        }
    }

    fn read(
        &mut self,
        footprint: &mut Footprint,
        terms: impl IntoIterator<Item = Term>,
        role: Role,
    ) {
        self.network.terms.visit_symbols(terms, |&read, _| match read {
            Read::At { first, count } => self.add(&mut footprint.reads, Resource::At(first, count)),
            _ => {
                read.cells().into_iter().for_each(|array| self.touch(footprint, array, false, role))
            }
        });
    }

    fn command(&mut self, command: &Command, conditions: [Term; 2], role: Role) -> Footprint {
        let mut footprint = Footprint::default();
        self.read(&mut footprint, conditions.into_iter().chain(command.update_terms()), role);
        for array in command.updates.iter().filter_map(Update::stored) {
            self.touch(&mut footprint, array, true, role);
        }
        for &(from, to) in &command.jumps {
            for (first, count) in self.watched[self.network.point(from).slot].clone() {
                let inside = |point: PointId| point.index().wrapping_sub(first.index()) < count;
                if inside(from) != inside(to) {
                    self.add(&mut footprint.writes, Resource::At(first, count));
                }
            }
        }
        footprint
    }
}
