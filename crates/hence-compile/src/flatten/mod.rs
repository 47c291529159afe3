//! Turns a program and a guess at its population into a [`Network`].
//!
//! It mirrors the plain interpreter, with terms in place of values.

mod cells;
mod channels;
mod edges;
mod handshake;
mod lifecycle;
mod query;
mod statements;

use std::ops::Range;

use hence_logic::{Term, Terms};
use hence_model::{Budget, Interpreter, LocationId, Mark, Program, TemplateId};
use smallvec::smallvec;

use crate::network::{
    Array, CellId, Check, Command, Network, Point, PointId, Read, SeatId, Slot, Update, Watcher,
};
use crate::{Error, Population, Watch};
use cells::{Queues, Storage};
use query::Frame;

const MOST_COMMANDS: usize = 2_000_000;

struct Flattener<'a> {
    program: &'a Program,
    network: Network,
    /// How many slots are for processes.
    processes: usize,
    /// By variable: no edge assigns it.
    fixed: Vec<bool>,
    globals: Storage,
    /// By seat.
    locals: Vec<Storage>,
    queues: Vec<Queues<'a>>,
    process_count: CellId,
    channel_count: CellId,
    priorities: Priorities,
}

#[derive(Clone, Copy)]
enum Priorities {
    Equal(i64),
    /// By slot.
    Stored(Array),
}

pub fn flatten(
    program: &Program,
    population: &Population,
    watch: Option<&Watch>,
    budget: &Budget,
) -> Result<Network, Error> {
    Ok(flatten_with(program, population, watch, &[], budget)?.0)
}

/// Also gives each atom of a formula as a term of the network, and then the condition under which it
/// has no run-time error.
pub fn flatten_with(
    program: &Program,
    population: &Population,
    watch: Option<&Watch>,
    atoms: &[Term],
    budget: &Budget,
) -> Result<(Network, Vec<[Term; 2]>), Error> {
    let mut flattener = Flattener::allocate(program, population)?;
    flattener.add_judge();
    let labeller = flattener.add_slot();
    flattener.add_slot();
    if let Some(watch) = watch {
        let observer = Interpreter::new(program)
            .observer(&population.initial, watch.observer)
            .map_err(Error::Observer)?;
        flattener.add_seat(watch.observer, None, Some((&observer, 0)))?;
        flattener.add_labels(labeller, watch);
    }

    let listeners = flattener.listeners();
    let mut commands = 0;
    for index in 0..flattener.network.points.len() {
        budget.poll()?;
        commands += flattener.add_commands(PointId::new(index), &listeners);
        if commands > MOST_COMMANDS {
            return Err(Error::TooLarge("more than two million ways to take a step"));
        }
    }
    let values = flattener.values(&Frame::default(), atoms);
    Ok((flattener.network, values.iter().map(|value| [value.term, value.defined]).collect()))
}

impl Flattener<'_> {
    fn terms(&mut self) -> &mut Terms<Read> {
        &mut self.network.terms
    }

    fn read(&mut self, read: Read) -> Term {
        self.terms().apply(read, [])
    }

    fn point_of(&self, seat: SeatId, location: LocationId) -> PointId {
        PointId::new(self.network.seats[seat.index()].first_point.index() + location.index())
    }

    fn vacancy(&self, slot: usize) -> PointId {
        PointId::new(self.network.slots[slot].points.start)
    }

    /// The seats of some slots, each with its slot and template.
    fn seats(&self, slots: Range<usize>) -> Vec<(SeatId, usize, TemplateId)> {
        let seats = &self.network.seats;
        let indices =
            [slots.start, slots.end].map(|slot| seats.partition_point(|seat| seat.slot < slot));
        (indices[0]..indices[1])
            .map(|index| (SeatId::new(index), seats[index].slot, seats[index].template))
            .collect()
    }

    /// Starts a slot, with its vacant point.
    fn add_slot(&mut self) -> PointId {
        let first = self.network.points.len();
        self.network.slots.push(Slot { points: first..first, initial: PointId::new(first) });
        self.add_point(None, false);
        PointId::new(first)
    }

    /// Adds a point to the last slot.
    fn add_point(&mut self, seat: Option<SeatId>, indivisible: bool) {
        let slot = self.network.slots.len() - 1;
        let (provided, unrivalled) = (Term::TRUE, Term::TRUE);
        self.network.points.push(Point {
            slot,
            seat,
            indivisible,
            provided,
            unrivalled,
            commands: Vec::new(),
        });
        self.network.slots[slot].points.end += 1;
    }

    /// Gives a watcher's point a command that stays there.
    fn add_watch(&mut self, point: PointId, guard: Term, updates: Vec<Update>) {
        let command = Command { jumps: smallvec![(point, point)], ..Command::new(guard, updates) };
        self.network.points[point.index()].commands.push(command);
    }

    fn add_judge(&mut self) {
        let point = self.add_slot();
        let mut conditions = Vec::new();
        for slot in 0..self.processes {
            let vacant = self.read(Read::At { first: self.vacancy(slot), count: 1 });
            let ended = self.marked(slot, Mark::End);
            conditions.push(self.terms().or([vacant, ended]));
        }
        let count = self.read(Read::Cell(self.process_count));
        let nobody = self.terms().is(count, 0);
        let extra = self.value(&Frame::default(), self.program.at_rest);
        let extra = self.terms().and([extra.defined, extra.term]);
        conditions.push(self.terms().or([nobody, extra]));
        let at_rest = self.terms().and(conditions);
        let guard = self.terms().not(at_rest);
        self.add_watch(point, guard, Vec::new());
    }

    fn add_labels(&mut self, point: PointId, watch: &Watch) {
        let mut updates = Vec::new();
        for &atom in &watch.atoms {
            let defined = self.value(&Frame::default(), atom).defined;
            updates
                .extend((defined != Term::TRUE).then_some(Update::Check(Check::Require, defined)));
        }
        let observer = self.network.watcher(Watcher::Observer);
        let accepting = [
            self.marked(observer, Mark::Accept),
            self.value(&Frame::default(), watch.accepting).term,
        ];
        updates.push(Update::Label(0, self.terms().or(accepting)));
        for (index, &label) in watch.labels.iter().enumerate() {
            updates.push(Update::Label(index + 1, self.value(&Frame::default(), label).term));
        }
        self.network.labels = watch.labels.len() + 1;
        self.add_watch(point, Term::TRUE, updates);
    }
}
