//! How processes start and end.

use hence_logic::{Arithmetic, Node};
use hence_model::{MAX_CHANNELS, MAX_PROCESSES, Spawn};

use super::edges::{Site, Way};
use super::query::{Frame, Value};
use super::statements::Body;
use super::{Flattener, Priorities};
use crate::network::{CellId, Check, Place, Read, Role, SeatId, Update};

impl<'a> Flattener<'a> {
    /// One way for each seat that the new process may get, and one for when it has none.
    pub(super) fn spawn(&mut self, site: Site<'a>, spawn: &Spawn) -> Vec<Way<'a>> {
        let own = self.network.point(site.point).slot;
        let count = self.read(Read::Cell(self.process_count));
        let arguments = self.values(&Frame::of(site.seat), &spawn.arguments);
        let mut ways = Vec::new();
        for (seat, slot, template) in self.seats(own + 1..self.processes) {
            if template == spawn.template {
                let mut way = Way::when(self.terms().is(count, slot as i64));
                let start = self.point_of(seat, self.program.template(template).start);
                way.body.require(self.all_defined(&arguments));
                let mut frame = self.bind_parameters(&mut way.body, seat, &arguments);
                way.body.updates.push(Update::Jump(start));
                self.set_constant(&mut way.body, self.process_count, slot as i64 + 1);
                if let Priorities::Stored(array) = self.priorities {
                    self.set_constant(&mut way.body, array.part(slot, 1).first, spawn.priority);
                }
                self.enter(&mut way.body, &mut frame, seat);
                self.cross(&mut way, site, Vec::new());
                way.jumps.push((self.vacancy(slot), start));
                ways.push(way);
            }
        }
        let seated = self.terms().or(ways.iter().map(|way| way.condition));
        let crowded = self.terms().is(count, MAX_PROCESSES as i64);
        let handled = self.terms().or([seated, crowded]);
        if self.processes == MAX_PROCESSES {
            ways.push(Way::failing(site, crowded, Check::Require));
        }
        ways.push(Way::failing(site, self.terms().not(handled), Check::Expect));
        ways
    }

    fn set_constant(&mut self, body: &mut Body, cell: CellId, value: i64) {
        body.set(Place::cell(cell), self.terms().int(value));
    }

    /// Gives the locals of a new process the values that they have before its setup.
    fn bind_parameters(&mut self, body: &mut Body, seat: SeatId, arguments: &[Value]) -> Frame {
        let program = self.program;
        let template = program.template(self.network.seats[seat.index()].template);
        let zero = self.terms().int(0);
        let mut frame = Frame::of(seat);
        let (scalars, arrays): (Vec<_>, Vec<_>) = template
            .locals
            .variables
            .iter()
            .partition(|&&id| program.variable(id).dimensions.is_empty());
        frame.unborn = Some(scalars.into_iter().map(|id| (id, zero)).collect());
        for id in arrays {
            if self.held_queues(&frame, id).is_none() {
                self.cells_of(&frame, id)
                    .indices()
                    .for_each(|cell| body.set(Place::cell(CellId::new(cell)), zero));
            }
        }
        for (parameter, argument) in template.parameters.iter().zip(arguments) {
            let value =
                self.terms().wrap(program.variable(parameter.variable).domain.range, argument.term);
            let element = self.terms().int(parameter.element as i64);
            self.store(body, &mut frame, parameter.variable, element, value);
        }
        frame
    }

    /// Creates the channels of a new process, runs its setup, and checks what was guessed of it.
    fn enter(&mut self, body: &mut Body, frame: &mut Frame, seat: SeatId) {
        let id = self.network.seats[seat.index()].template;
        let scope = &self.program.template(id).locals;
        if !scope.channels.is_empty() {
            let (count, created) =
                (self.read(Read::Cell(self.channel_count)), self.channels_in(Some(id)));
            let (after, most) =
                (self.terms().offset(count, created), self.terms().int(MAX_CHANNELS as i64));
            body.require(self.terms().at_most(after, most));
            let before = self.locals[seat.index()].channels_before;
            match *self.terms().node(before) {
                Node::Apply(Read::Cell(cell), _) => body.set(Place::cell(cell), count),
                _ => body.check(Check::Expect, self.terms().equal(count, before)),
            }
            body.set(Place::cell(self.channel_count), self.terms().offset(before, created));
        }
        for queues in self.queues.clone().into_iter().filter(|queues| queues.seat == Some(seat)) {
            queues.lengths.indices().for_each(|cell| self.set_constant(body, CellId::new(cell), 0));
            if self.held_queues(frame, queues.declared.holder).is_none() {
                for element in 0..queues.count {
                    let element = self.terms().int(element as i64);
                    let number = self.terms().arithmetic(Arithmetic::Add, queues.first, element);
                    self.store(body, frame, queues.declared.holder, element, number);
                }
            }
        }
        self.run(body, frame, &scope.setup);
        let scalars = frame.unborn.take().unwrap_or_default();
        for &variable in &scope.variables {
            if let Some(&value) =
                scalars.get(&variable).filter(|_| self.held_queues(frame, variable).is_none())
            {
                let cell = self.cells_of(frame, variable).first;
                match self.network.cells[cell.index()].range.as_point() {
                    Some(guess) => body.check(Check::Expect, self.terms().is(value, guess)),
                    None => body.set(Place::cell(cell), value),
                }
            }
        }
    }

    pub(super) fn exit(&mut self, site: Site<'a>) -> Way<'a> {
        let seat = &self.network.seats[site.seat.index()];
        let (slot, template) = (seat.slot, seat.template);
        let count = self.read(Read::Cell(self.process_count));
        let mut way = Way::when(self.terms().is(count, slot as i64 + 1));
        self.run(&mut way.body, &mut Frame::of(site.seat), &site.edge.body);
        self.set_constant(&mut way.body, self.process_count, slot as i64);
        if self.channels_in(Some(template)) > 0 {
            way.body.set(
                Place::cell(self.channel_count),
                self.locals[site.seat.index()].channels_before,
            );
        }
        let cells = &self.network.cells;
        let own = (self.locals[site.seat.index()].cells.first.index()..cells.len())
            .take_while(|&cell| cells[cell].seat == Some(site.seat));
        let priority = match self.priorities {
            Priorities::Stored(array) => Some(array.first.index() + slot),
            Priorities::Equal(_) => None,
        };
        way.body
            .updates
            .extend(own.chain(priority).map(|cell| Update::Clear(Place::cell(CellId::new(cell)))));
        way.body.updates.push(Update::Jump(self.vacancy(slot)));
        way.jumps.push((site.point, self.vacancy(slot)));
        way.role = self.role(site, (self.sites(site.point).len() == 1).then_some(Role::Exit));
        way
    }
}
