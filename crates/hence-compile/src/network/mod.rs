//! A program with nothing dynamic left: guarded commands over a fixed set of integer cells.
//!
//! Channels are arrays here, a handshake is one command, and every term has a value in every
//! state: what would be a run-time error is spelt out as [`Check::Require`]. A term may read a
//! cleared cell or index past an array where its value cannot matter, and then gets any value.

mod access;
mod defined;

use std::ops::Range;

use hence_logic::{Interval, Sort, Symbol, Term, Terms, index_type};
use hence_model::{LocationId, Move, Side, TemplateId, Unit, VariableId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use defined::definedness;

index_type!(CellId);
index_type!(PointId);
index_type!(SeatId);

#[derive(Clone, Debug)]
pub struct Network {
    pub terms: Terms<Read>,
    pub cells: Vec<Cell>,
    pub points: Vec<Point>,
    pub seats: Vec<Seat>,
    /// One for each process number, then one for each [`Watcher`].
    pub slots: Vec<Slot>,
    /// How many conditions [`Watcher::Labeller`] evaluates.
    pub labels: usize,
}

/// A slot that looks at settled states and changes nothing that a process can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watcher {
    /// Has an enabled command unless all processes are properly at rest.
    Judge,
    /// Has one command, which evaluates the labels.
    Labeller,
    /// A never claim, or the automaton of a formula.
    Observer,
}

#[derive(Clone, Debug)]
pub struct Cell {
    /// Covers every value that is ever stored.
    pub range: Interval,
    /// `None` if it starts cleared.
    pub initial: Option<i64>,
    /// The cells of different seats in one slot are never in use together.
    pub seat: Option<SeatId>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// An element of this variable. Only a seat's own commands assign its variables.
    Variable(VariableId),
    /// Part of a channel that was created for this variable.
    Queue(VariableId),
    /// A count of processes or channels, or a priority.
    Bookkeeping,
}

/// Consecutive cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub first: CellId,
    pub length: usize,
}

impl Array {
    pub fn single(first: CellId) -> Self {
        Self { first, length: 1 }
    }

    pub fn indices(self) -> Range<usize> {
        self.first.index()..self.first.index() + self.length
    }

    pub fn part(self, start: usize, length: usize) -> Self {
        Self { first: CellId::new(self.first.index() + start), length }
    }
}

/// One cell of an array. A cell that is known is an array of one, whose index does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub array: Array,
    pub index: Term,
}

impl Place {
    pub fn new(terms: &mut Terms<Read>, array: Array, index: Term) -> Self {
        match terms.constant(index) {
            None if array.length > 1 => Self { array, index },
            known => {
                let index = known.unwrap_or(0).clamp(0, array.length as i64 - 1);
                Self::cell(array.part(index as usize, 1).first)
            }
        }
    }

    pub fn cell(cell: CellId) -> Self {
        Self { array: Array::single(cell), index: Term::FALSE }
    }

    pub fn as_cell(self) -> Option<CellId> {
        (self.array.length == 1).then_some(self.array.first)
    }

    pub fn read(self, terms: &mut Terms<Read>) -> Term {
        match self.as_cell() {
            Some(cell) => terms.apply(Read::Cell(cell), []),
            None => terms.apply(Read::Element(self.array), [self.index]),
        }
    }
}

/// The symbols of a network's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    Cell(CellId),
    /// Takes the index as its argument.
    Element(Array),
    /// Set by an earlier [`Update::Let`] of the same command.
    Temporary(usize),
    /// Whether a slot stands at one of these consecutive points of its own.
    At {
        first: PointId,
        count: usize,
    },
    /// Whether a command of this slot is enabled, minding [`Point::provided`] or not.
    Enabled {
        slot: usize,
        provided: bool,
    },
    Timeout,
    Halted,
}

impl Symbol for Read {
    const TOTAL: bool = true;

    fn sort(&self) -> Sort {
        match self {
            Self::Cell(_) | Self::Element(_) | Self::Temporary(_) => Sort::Int,
            _ => Sort::Bool,
        }
    }
}

/// A process number, or a watcher.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The first stands for a vacant slot.
    pub points: Range<usize>,
    pub initial: PointId,
}

#[derive(Clone, Debug)]
pub struct Seat {
    pub slot: usize,
    pub template: TemplateId,
    /// The point of its location 0. The others follow.
    pub first_point: PointId,
}

/// A location of one seat.
#[derive(Clone, Debug)]
pub struct Point {
    pub slot: usize,
    pub seat: Option<SeatId>,
    /// Being blocked here is a run-time error.
    pub indivisible: bool,
    pub provided: Term,
    /// No process of a higher priority can move.
    pub unrivalled: Term,
    /// In the order of their edges.
    pub commands: Vec<Command>,
}

#[derive(Clone, Debug)]
pub struct Command {
    /// Which edge of its location it comes from.
    pub rank: usize,
    /// Disabled while a command with a rank below this is enabled.
    pub yields_to: usize,
    /// In a handshake, where the receiver must stand.
    pub partner: Option<PointId>,
    pub guard: Term,
    /// Done in order.
    pub updates: Vec<Update>,
    /// For each slot that moves, from where to where. The slot of the command comes first.
    pub jumps: SmallVec<[(PointId, PointId); 2]>,
    /// The point at which the step goes on, if it can.
    pub next: Option<PointId>,
    /// The way back: the moves of the program that this command makes.
    pub moves: SmallVec<[Crossing; 1]>,
    /// The fairness tasks that have a part in it, the one that starts it first.
    pub tasks: SmallVec<[usize; 2]>,
    pub role: Role,
    /// Its place among all commands, once the network is final.
    pub number: usize,
}

impl Command {
    /// One that stands for no edge of a program.
    pub fn new(guard: Term, updates: Vec<Update>) -> Self {
        Self {
            rank: 0,
            yields_to: 0,
            partner: None,
            guard,
            updates,
            jumps: SmallVec::new(),
            next: None,
            moves: SmallVec::new(),
            tasks: SmallVec::new(),
            role: Role::Plain,
            number: 0,
        }
    }
}

/// What a command is known to be, which makes it commute with more than its cells suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Appends to the channel that has this length, and does nothing else with any channel.
    Send {
        length: CellId,
        capacity: usize,
    },
    /// Likewise takes from the head.
    Receive {
        length: CellId,
    },
    /// Ends the process, from a point that has no other command.
    Exit,
}

/// A move, with each side as a point and one of its edges.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub actor: (PointId, usize),
    pub partner: Option<(PointId, usize)>,
}

impl Crossing {
    pub fn sides(self) -> impl Iterator<Item = (PointId, usize)> {
        std::iter::once(self.actor).chain(self.partner)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Let(usize, Term),
    Set(Place, Term),
    /// The value no longer matters. All cleared cells look alike, so that states can be equal.
    Clear(Place),
    /// Moves `count` elements by one place: those from `start` up, or those after `start` down.
    Shift {
        array: Array,
        start: Term,
        count: Term,
        up: bool,
    },
    /// Puts a slot at one of its points.
    Jump(PointId),
    /// Records a condition beside the state.
    Label(usize, Term),
    Check(Check, Term),
}

/// What it means when a checked condition is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// An assertion fails, and the step goes on.
    Assert,
    /// A run-time error: the step is not taken.
    Require,
    /// The population was guessed too small: the step cannot be taken in this network.
    Expect,
    /// The state has the failure of this number: see [`Duty::Alarm`](crate::Duty::Alarm).
    Alarm(u8),
}

impl Network {
    pub fn point(&self, id: PointId) -> &Point {
        &self.points[id.index()]
    }

    /// How many slots are for processes.
    pub fn processes(&self) -> usize {
        self.slots.len() - 3
    }

    pub fn watcher(&self, watcher: Watcher) -> usize {
        self.processes() + watcher as usize
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.points.iter().flat_map(|point| &point.commands)
    }

    /// The location that a point of a seat stands for.
    pub fn location(&self, id: PointId) -> Option<(TemplateId, LocationId)> {
        let seat = &self.seats[self.point(id).seat?.index()];
        Some((seat.template, LocationId::new(id.index() - seat.first_point.index())))
    }

    /// Fills in [`Command::tasks`], and returns how many tasks there are.
    pub fn number_tasks(&mut self, unit: Unit) -> usize {
        let slots: Vec<usize> = self.points.iter().map(|point| point.slot).collect();
        let processes = self.processes();
        let mut numbers = FxHashMap::default();
        for point in self.points.iter_mut().filter(|point| point.slot < processes) {
            for command in &mut point.commands {
                for (point, edge) in command.moves.iter().flat_map(|crossing| crossing.sides()) {
                    let task =
                        (slots[point.index()], (unit == Unit::Transition).then_some((point, edge)));
                    let fresh = numbers.len();
                    let number = *numbers.entry(task).or_insert(fresh);
                    if !command.tasks.contains(&number) {
                        command.tasks.push(number);
                    }
                }
            }
        }
        numbers.len()
    }

    pub fn as_move(&self, crossing: Crossing) -> Move {
        let side = |(point, edge)| Side { process: self.point(point).slot, edge };
        Move { actor: side(crossing.actor), partner: crossing.partner.map(side) }
    }
}
