//! Gives every variable, channel and location its cells and points.

use hence_logic::{Interval, Term, Terms};
use hence_model::{Action, Channels, Edge, MAX_CHANNELS, Process, Program, Statement, TemplateId};

use super::{Flattener, Priorities};
use crate::network::{Array, Cell, CellId, Network, Origin, PointId, Read, Seat, SeatId};
use crate::population::Tenant;
use crate::{Error, Population};

const MOST_CELLS: usize = 1 << 22;

/// Where the variables of a scope are.
#[derive(Clone)]
pub(super) struct Storage {
    /// By offset. One whose range is a single value is known, or guessed, to be constant.
    pub cells: Array,
    /// How many channels exist before those of this scope: a constant or a cell.
    pub channels_before: Term,
}

/// The channels of one declaration in one scope.
#[derive(Clone)]
pub(super) struct Queues<'a> {
    pub declared: &'a Channels,
    pub seat: Option<SeatId>,
    /// The number of the first.
    pub first: Term,
    pub count: usize,
    /// Empty for a rendezvous, like `fields`.
    pub lengths: Array,
    /// For each field, `capacity` cells for each channel.
    pub fields: Vec<Array>,
}

impl<'a> Flattener<'a> {
    pub(super) fn allocate(program: &'a Program, population: &Population) -> Result<Self, Error> {
        let (initial, processes) = (&population.initial, population.slots.len());
        let terms = Terms::default();
        let network = Network {
            terms,
            cells: vec![],
            points: vec![],
            seats: vec![],
            slots: vec![],
            labels: 0,
        };
        let nowhere = Array { first: CellId::new(0), length: 0 };
        let mut this = Self {
            program,
            network,
            processes,
            fixed: unassigned(program),
            globals: Storage { cells: nowhere, channels_before: Term::FALSE },
            locals: Vec::new(),
            queues: Vec::new(),
            process_count: nowhere.first,
            channel_count: nowhere.first,
            priorities: Priorities::Equal(1),
        };
        let counter = |this: &mut Self, most: usize, initial: usize| {
            let range = Interval::new(0, most as i64);
            this.add_cells(1, range, None, Origin::Bookkeeping, |_| Some(initial as i64))
                .map(|array| array.first)
        };
        this.process_count = counter(&mut this, processes, initial.processes.len())?;
        this.channel_count = counter(&mut this, MAX_CHANNELS, initial.channels.len())?;
        this.priorities = match common_priority(program) {
            Some(priority) => Priorities::Equal(priority),
            None => {
                let priority =
                    |slot: usize| initial.processes.get(slot).map(|process| process.priority);
                let range = Interval::unsigned(8);
                Priorities::Stored(this.add_cells(
                    processes.max(1),
                    range,
                    None,
                    Origin::Bookkeeping,
                    priority,
                )?)
            }
        };
        let values = initial.globals.iter().copied().map(Some).collect();
        let tenant = Tenant { locals: values, channels_before: Some(0) };
        this.globals = this.add_scope(None, Some(&tenant), Some((&initial.globals, 0)))?;

        let mut channels = this.channels_in(None);
        for (slot, tenants) in population.slots.iter().enumerate() {
            this.add_slot();
            for (&template, tenant) in tenants {
                let first =
                    initial.processes.get(slot).filter(|process| process.template == template);
                this.add_seat(template, Some(tenant), first.map(|process| (process, channels)))?;
                channels += first.map_or(0, |_| this.channels_in(Some(template)));
            }
        }
        Ok(this)
    }

    /// How many channels a scope creates.
    pub(super) fn channels_in(&self, owner: Option<TemplateId>) -> i64 {
        let declarations = self.program.scope(owner).channels.iter();
        declarations.map(|channels| self.program.variable(channels.holder).size() as i64).sum()
    }

    /// Adds a seat to the last slot. `first` is the process that has it at the start, if one has,
    /// with the number of channels before its own.
    pub(super) fn add_seat(
        &mut self,
        template: TemplateId,
        tenant: Option<&Tenant>,
        first: Option<(&Process, i64)>,
    ) -> Result<(), Error> {
        let (id, slot) = (SeatId::new(self.network.seats.len()), self.network.slots.len() - 1);
        self.network.seats.push(Seat {
            slot,
            template,
            first_point: PointId::new(self.network.points.len()),
        });
        for location in &self.program.template(template).locations {
            self.add_point(Some(id), location.indivisible);
        }
        if let Some((process, _)) = first {
            self.network.slots[slot].initial = self.point_of(id, process.location);
        }
        let storage = self.add_scope(
            Some(id),
            tenant,
            first.map(|(process, channels)| (&*process.locals, channels)),
        )?;
        self.locals.push(storage);
        Ok(())
    }

    fn add_scope(
        &mut self,
        seat: Option<SeatId>,
        tenant: Option<&Tenant>,
        initial: Option<(&[i64], i64)>,
    ) -> Result<Storage, Error> {
        let program = self.program;
        let scope = program.scope(seat.map(|seat| self.network.seats[seat.index()].template));
        let cells = Array { first: CellId::new(self.network.cells.len()), length: scope.size };
        for &id in &scope.variables {
            let variable = program.variable(id);
            // Local arrays are filled in their cells when the process starts, so they stay there.
            let constant =
                self.fixed[id.index()] && (seat.is_none() || variable.dimensions.is_empty());
            for offset in variable.offset..variable.offset + variable.size() {
                let known = tenant.filter(|_| constant).and_then(|tenant| tenant.locals[offset]);
                let range = known.map_or(variable.domain.range, Interval::point);
                self.add_cells(1, range, seat, Origin::Variable(id), |_| {
                    initial.map(|(values, _)| values[offset])
                })?;
            }
        }
        let channels_before = match tenant.and_then(|tenant| tenant.channels_before) {
            None if !scope.channels.is_empty() => {
                let before = |_| initial.map(|(_, channels)| channels);
                let cell =
                    self.add_cells(1, Interval::unsigned(8), seat, Origin::Bookkeeping, before)?;
                self.read(Read::Cell(cell.first))
            }
            count => self.terms().int(count.unwrap_or(0)),
        };
        let mut created = 0;
        for declared in &scope.channels {
            let (count, capacity) = (program.variable(declared.holder).size(), declared.capacity);
            let origin = Origin::Queue(declared.holder);
            let (buffers, range) = (count * capacity.min(1), Interval::new(0, capacity as i64));
            let lengths = self.add_cells(buffers, range, seat, origin, |_| initial.map(|_| 0))?;
            let fields = declared
                .fields
                .iter()
                .map(|field| self.add_cells(count * capacity, field.range, seat, origin, |_| None));
            let fields = fields.collect::<Result<_, _>>()?;
            let first = self.terms().offset(channels_before, created + 1);
            self.queues.push(Queues { declared, seat, first, count, lengths, fields });
            created += count as i64;
        }
        Ok(Storage { cells, channels_before })
    }

    fn add_cells(
        &mut self,
        length: usize,
        range: Interval,
        seat: Option<SeatId>,
        origin: Origin,
        initial: impl Fn(usize) -> Option<i64>,
    ) -> Result<Array, Error> {
        let first = CellId::new(self.network.cells.len());
        if first.index() + length > MOST_CELLS {
            return Err(Error::TooLarge("more than four million values in a state"));
        }
        self.network.cells.extend((0..length).map(|index| Cell {
            range,
            initial: initial(index),
            seat,
            origin,
        }));
        Ok(Array { first, length })
    }
}

fn edges(program: &Program) -> impl Iterator<Item = &Edge> {
    program.templates.iter().flat_map(|template| &template.locations).flat_map(|it| &it.edges)
}

/// The statements that can run after a scope is set up, and all setups that touch globals.
fn later_statements(program: &Program) -> impl Iterator<Item = &Statement> {
    let scopes =
        program.templates.iter().map(|template| &template.locals).chain([&program.globals]);
    let hooks = scopes
        .flat_map(|scope| &scope.channels)
        .flat_map(|c| c.on_send.iter().chain(&c.on_receive));
    let setups = program.templates.iter().flat_map(|template| &template.locals.setup);
    let global = |statement: &&Statement| {
        let targets = statement.targets();
        targets.is_empty() || targets.iter().any(|&id| program.variable(id).owner.is_none())
    };
    edges(program).flat_map(|edge| &edge.body).chain(hooks).chain(setups.filter(global))
}

fn unassigned(program: &Program) -> Vec<bool> {
    let mut fixed = vec![true; program.variables.len()];
    let assigned = later_statements(program).flat_map(Statement::targets);
    assigned.chain(program.inputs.iter().copied()).for_each(|id| fixed[id.index()] = false);
    fixed
}

/// The priority of all processes, if they always have the same.
fn common_priority(program: &Program) -> Option<i64> {
    let spawns = edges(program).filter_map(|edge| match &edge.action {
        Action::Spawn(spawn) => Some(spawn),
        _ => None,
    });
    let mut priorities = spawns.chain(&program.initial).map(|spawn| spawn.priority);
    let first = priorities.next().unwrap_or(1);
    let changes = later_statements(program)
        .any(|statement| matches!(statement, Statement::SetPriority { .. }));
    (!changes && priorities.all(|priority| priority == first)).then_some(first)
}
