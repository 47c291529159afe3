//! Terms: each becomes a total term, and a condition under which it has no run-time error.

use hence_logic::{Arithmetic, Interval, Node, Term};
use hence_model::{Location, LocationId, Mark, Query, Variable, VariableId};
use rustc_hash::FxHashMap;

use super::{Flattener, Priorities};
use crate::network::{Array, Place, Read, SeatId, definedness};

/// Who evaluates a term.
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub seat: Option<SeatId>,
    pub message: Vec<Term>,
    /// While a process is being set up, the values of its scalars, which are not yet in cells.
    pub unborn: Option<FxHashMap<VariableId, Term>>,
}

impl Frame {
    pub fn of(seat: SeatId) -> Self {
        Self { seat: Some(seat), ..Self::default() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub term: Term,
    pub defined: Term,
    /// Covers the value wherever it is defined. Rough: it only narrows the choice of channels.
    pub bounds: Interval,
}

impl<'a> Flattener<'a> {
    pub(super) fn value(&mut self, frame: &Frame, term: Term) -> Value {
        let node = self.program.terms.node(term);
        let operands: Vec<Value> =
            node.operands().iter().map(|&operand| self.value(frame, operand)).collect();
        let mut value = match node {
            Node::Apply(query, _) => self.query(frame, query, &operands),
            _ => {
                let terms: Vec<Term> = operands.iter().map(|operand| operand.term).collect();
                let term = self.terms().rebuild(node, &terms);
                let parts = Vec::from_iter(operands.iter().map(|it| (it.term, it.defined)));
                let defined = definedness(self.terms(), node, &parts);
                Value { term, defined, bounds: Interval::ALL }
            }
        };
        if let Some(constant) = self.terms().constant(value.term) {
            value.bounds = Interval::point(constant);
        }
        value
    }

    pub(super) fn values(&mut self, frame: &Frame, terms: &[Term]) -> Vec<Value> {
        terms.iter().map(|&term| self.value(frame, term)).collect()
    }

    pub(super) fn all_defined<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Term {
        self.terms().and(values.into_iter().map(|value| value.defined))
    }

    fn query(&mut self, frame: &Frame, query: &Query, arguments: &[Value]) -> Value {
        let (no, zero) = (Term::FALSE, self.terms().int(0));
        let process = || arguments[0].term;
        let mut bounds = Interval::ALL;
        let mut defined = Term::TRUE;
        let term = match *query {
            Query::Read(id) => {
                let element;
                (element, defined) = self.element(self.program.variable(id), arguments);
                let term;
                (term, bounds) = self.load(frame, id, element);
                term
            }
            Query::Remote(id) => {
                let variable = self.program.variable(id);
                let element;
                (element, defined) = self.element(variable, &arguments[1..]);
                let mut term = zero;
                for (seat, slot, template) in self.seats(0..self.processes) {
                    if Some(template) == variable.owner {
                        let owner = if frame.seat == Some(seat) { frame } else { &Frame::of(seat) };
                        let conditions =
                            [self.terms().is(process(), slot as i64), self.occupied(frame, seat)];
                        let (chosen, value) =
                            (self.terms().and(conditions), self.load(owner, id, element).0);
                        term = self.terms().ite(chosen, value, term);
                    }
                }
                term
            }
            Query::Field(field) => frame.message.get(field).copied().unwrap_or(zero),
            Query::Length | Query::Full | Query::Poll { .. } => {
                let term;
                (term, defined) = self.channel_query(frame, query, arguments);
                term
            }
            Query::Pid => {
                let pid = self.pid(frame).map_or(-1, |pid| pid as i64);
                self.terms().int(pid)
            }
            Query::Processes => self.read(Read::Cell(self.process_count)),
            Query::FirstOf(wanted) => {
                let seats = self
                    .seats(0..self.processes)
                    .into_iter()
                    .filter(|&(.., template)| template == wanted);
                seats.rfold(self.terms().int(-1), |later, (seat, slot, _)| {
                    let (here, pid) = (self.occupied(frame, seat), self.terms().int(slot as i64));
                    self.terms().ite(here, pid, later)
                })
            }
            Query::At(wanted, location) => self.by_slot(process(), no, |this, slot| {
                let seat = this
                    .seats(slot..slot + 1)
                    .into_iter()
                    .find(|&(.., template)| template == wanted);
                seat.map_or(no, |(seat, ..)| this.at(seat, location))
            }),
            Query::LocationNumber => self.by_slot(process(), zero, |this, slot| {
                this.locations_of(slot).into_iter().fold(zero, |other, (seat, id, location)| {
                    let (here, number) = (this.at(seat, id), this.terms().int(location.number));
                    this.terms().ite(here, number, other)
                })
            }),
            Query::Marked(mark) => {
                let slots: Vec<Term> =
                    (0..self.processes).map(|slot| self.marked(slot, mark)).collect();
                self.terms().or(slots)
            }
            Query::Enabled => {
                let own = self.pid(frame);
                let itself = own.map_or(no, |pid| self.terms().is(process(), pid as i64));
                defined = self.terms().not(itself);
                self.by_slot(process(), no, |this, slot| {
                    if own == Some(slot) {
                        no
                    } else {
                        this.read(Read::Enabled { slot, provided: false })
                    }
                })
            }
            Query::Priority => {
                let (exists, priority) = (self.exists(process()), self.priority(process()));
                self.terms().ite(exists, priority, zero)
            }
            Query::Timeout => self.read(Read::Timeout),
            Query::Halted => self.read(Read::Halted),
        };
        // A poll evaluates its pattern only if a message waits, and has accounted for that.
        let strict = if matches!(query, Query::Poll { .. }) { &arguments[..1] } else { arguments };
        let strict = self.all_defined(strict);
        Value { term, defined: self.terms().and([strict, defined]), bounds }
    }

    fn pid(&self, frame: &Frame) -> Option<usize> {
        frame
            .seat
            .map(|seat| self.network.seats[seat.index()].slot)
            .filter(|&slot| slot < self.processes)
    }

    fn by_slot(
        &mut self,
        process: Term,
        otherwise: Term,
        of: impl Fn(&mut Self, usize) -> Term,
    ) -> Term {
        (0..self.processes).fold(otherwise, |other, slot| {
            match self.terms().is(process, slot as i64) {
                Term::FALSE => other,
                chosen => {
                    let value = of(self, slot);
                    self.terms().ite(chosen, value, other)
                }
            }
        })
    }

    fn at(&mut self, seat: SeatId, location: LocationId) -> Term {
        self.read(Read::At { first: self.point_of(seat, location), count: 1 })
    }

    pub(super) fn marked(&mut self, slot: usize, mark: Mark) -> Term {
        let marked = self
            .locations_of(slot)
            .into_iter()
            .filter(|(.., location)| location.marks.contains(&mark));
        let places: Vec<Term> = marked.map(|(seat, id, _)| self.at(seat, id)).collect();
        self.terms().or(places)
    }

    /// Whether a process has this seat.
    pub(super) fn occupied(&mut self, frame: &Frame, id: SeatId) -> Term {
        let seat = &self.network.seats[id.index()];
        let (first, count) =
            (seat.first_point, self.program.template(seat.template).locations.len());
        if frame.seat == Some(id) { Term::TRUE } else { self.read(Read::At { first, count }) }
    }

    pub(super) fn exists(&mut self, process: Term) -> Term {
        let (zero, count) = (self.terms().int(0), self.read(Read::Cell(self.process_count)));
        let bounds = [self.terms().at_most(zero, process), self.terms().less(process, count)];
        self.terms().and(bounds)
    }

    pub(super) fn priority(&mut self, process: Term) -> Term {
        match self.priorities {
            Priorities::Equal(priority) => self.terms().int(priority),
            Priorities::Stored(array) => {
                Place::new(self.terms(), array, process).read(self.terms())
            }
        }
    }

    /// Which element the indices name, in row-major order, and whether all are in range.
    pub(super) fn element(&mut self, variable: &Variable, indices: &[Value]) -> (Term, Term) {
        let terms = self.terms();
        let mut element = terms.int(0);
        let mut checks = Vec::new();
        for (&length, index) in variable.dimensions.iter().zip(indices) {
            checks.push(terms.within(index.term, Interval::new(0, length as i64 - 1)));
            let length = terms.int(length as i64);
            let row = terms.arithmetic(Arithmetic::Multiply, element, length);
            element = terms.arithmetic(Arithmetic::Add, row, index.term);
        }
        (element, terms.and(checks))
    }

    pub(super) fn cells_of(&self, frame: &Frame, id: VariableId) -> Array {
        let variable = self.program.variable(id);
        let seat = frame.seat.filter(|_| variable.owner.is_some());
        let storage = seat.map_or(&self.globals, |seat| &self.locals[seat.index()]);
        storage.cells.part(variable.offset, variable.size())
    }

    /// The channels that a variable names for as long as it exists, if it does.
    pub(super) fn held_queues(&self, frame: &Frame, id: VariableId) -> Option<usize> {
        let owner = self.program.variable(id).owner;
        let seat = frame.seat.filter(|_| owner.is_some());
        let found = self
            .queues
            .iter()
            .position(|queues| (queues.seat, queues.declared.holder) == (seat, id))?;
        let reassigned = self
            .program
            .scope(owner)
            .setup
            .iter()
            .any(|statement| statement.targets().contains(&id));
        (self.fixed[id.index()] && !reassigned).then_some(found)
    }

    fn load(&mut self, frame: &Frame, id: VariableId, element: Term) -> (Term, Interval) {
        let variable = self.program.variable(id);
        if let Some(index) = self.held_queues(frame, id) {
            let (first, count) = (self.queues[index].first, self.queues[index].count as i64);
            let bounds = self
                .terms()
                .constant(first)
                .map_or(Interval::ALL, |n| Interval::new(n, n + count - 1));
            return (self.terms().arithmetic(Arithmetic::Add, first, element), bounds);
        }
        if let Some(&value) = frame.unborn.as_ref().and_then(|scalars| scalars.get(&id)) {
            return (value, variable.domain.range);
        }
        let array = self.cells_of(frame, id);
        let place = Place::new(self.terms(), array, element);
        let ranges = self.network.cells[place.array.indices()].iter().map(|cell| cell.range);
        let bounds = ranges.reduce(Interval::join).unwrap_or(Interval::ALL);
        match bounds.as_point() {
            Some(value) => (self.terms().int(value), bounds),
            None => (place.read(self.terms()), bounds),
        }
    }

    fn locations_of(&self, slot: usize) -> Vec<(SeatId, LocationId, &'a Location)> {
        let seats = self.seats(slot..slot + 1).into_iter();
        let locations = |(seat, _, template)| {
            let locations = self.program.template(template).locations.iter().enumerate();
            locations.map(move |(index, location)| (seat, LocationId::new(index), location))
        };
        seats.flat_map(locations).collect()
    }
}
