//! The variables of a lowered system, in the program's names.

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::{Interval, Span};
use hence_model::system::{Command, Domain, Location, Process, System, VariableId};
use hence_model::{Notation, Program};
use rustc_hash::FxHashSet;

use super::numbers::{Calculator, Number};
use crate::network::{Cell, Network, Origin, PointId, SeatId, Update, Watcher};

/// Something that a state gives a value.
#[derive(Clone, Copy)]
pub struct Register {
    /// `None` for a constant.
    pub variable: Option<VariableId>,
    pub value: Number,
}

impl Register {
    pub fn constant(exprs: &Exprs, value: i64) -> Self {
        Self { variable: None, value: Calculator(exprs).constant(value) }
    }

    /// For a variable that is Boolean, or else within `range`.
    pub fn of(exprs: &Exprs, id: VariableId, symbol: Expr, range: Interval) -> Self {
        let value = match exprs.sort(symbol) {
            Sort::Bool => Calculator(exprs).bit(symbol),
            _ => Calculator(exprs).bounded(symbol, range),
        };
        Self { variable: Some(id), value }
    }

    /// What gives it `value`, unless it is a constant or has that already.
    pub fn assignment(self, system: &System, value: Number) -> Option<(VariableId, Expr)> {
        let id = self.variable.filter(|_| value.expr != self.value.expr)?;
        let is_bool = system.exprs.sort(system.variable(id).symbol) == Sort::Bool;
        Some((id, if is_bool { Calculator(&system.exprs).truth(value) } else { value.expr }))
    }
}

pub struct Variables {
    /// One for each cell, then the counter of each process, then `control`. That is 0 in a settled
    /// state, and else one more than the number of the process that is in the middle of a step.
    pub registers: Vec<Register>,
    cells: usize,
}

/// What a cell has while it is cleared.
pub fn cleared(cell: &Cell) -> i64 {
    0.clamp(cell.range.low, cell.range.high)
}

impl Variables {
    /// Gives `system` its variables, its processes and its start.
    pub fn declare(
        system: &mut System,
        program: &Program,
        network: &Network,
        has_cuts: bool,
    ) -> Self {
        system.starts.push(Command::guarded(Expr::TRUE));
        let mut this = Declarer::resume(system, program, network);
        this.add_cells(0);
        (0..network.processes()).for_each(|slot| this.add_process(slot));
        if has_cuts {
            let range = Interval::new(0, network.processes() as i64);
            this.add("control".into(), range, Notation::Number, 0, None);
        } else {
            this.add_constant(0);
        }
        Self { registers: this.registers, cells: network.cells.len() }
    }

    /// The variables of `network`, which is this one's with an observer, and the observer's counter.
    pub fn observed(
        &self,
        system: &mut System,
        program: &Program,
        network: &Network,
    ) -> (Self, VariableId) {
        let mut this = Declarer::resume(system, program, network);
        this.registers.extend(&self.registers[..self.cells]);
        this.add_cells(self.cells);
        this.registers.extend(&self.registers[self.cells..self.control()]);
        let slot = network.watcher(Watcher::Observer);
        (network.processes()..slot).for_each(|_| this.add_constant(0));
        this.add_process(slot);
        // It moves along with the processes, and is not one of them.
        let counter = this.system.processes.pop().expect("it was just added").counter;
        this.registers.push(self.registers[self.control()]);
        (Self { registers: this.registers, cells: network.cells.len() }, counter)
    }

    /// Declares the program's variables that were left out because they never change. Nothing reads
    /// them, but a formula about an imported model may.
    pub fn name_constants(&self, system: &mut System, program: &Program, network: &Network) {
        let mut this = Declarer::resume(system, program, network);
        for ((place, cell), register) in places(network).zip(&self.registers) {
            let exists = cell.seat.is_none() || cell.initial.is_some();
            if register.variable.is_none() && exists && matches!(cell.origin, Origin::Variable(_)) {
                let (name, notation, span) = this.describe(cell, place);
                let value = cell.initial.unwrap_or(cleared(cell));
                if notation != Notation::Channel {
                    this.add(name, Interval::point(value), notation, value, span);
                }
            }
        }
    }

    /// The register of a process, and its value at this point.
    pub fn counter(&self, network: &Network, point: PointId) -> (usize, i64) {
        let slot = network.point(point).slot;
        (self.cells + slot, (point.index() - network.slots[slot].points.start) as i64)
    }

    pub fn control(&self) -> usize {
        self.registers.len() - 1
    }
}

struct Declarer<'a> {
    system: &'a mut System,
    program: &'a Program,
    network: &'a Network,
    /// The names of the variables so far.
    taken: FxHashSet<String>,
    registers: Vec<Register>,
}

/// A name like `name` that is not `taken`, and then is.
pub fn unique(taken: &mut FxHashSet<String>, mut name: String) -> String {
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

/// A name like `wanted` that no variable has.
pub fn unused_name(system: &System, wanted: &str) -> String {
    unique(&mut names(system), wanted.into())
}

fn names(system: &System) -> FxHashSet<String> {
    system.variables.iter().map(|it| system.exprs.name(it.symbol).into()).collect()
}

/// Each cell, with the number of those before it that have the same origin and seat.
fn places(network: &Network) -> impl Iterator<Item = (usize, &Cell)> {
    let groups = network.cells.chunk_by(|a, b| (a.origin, a.seat) == (b.origin, b.seat));
    groups.flat_map(|group| group.iter().enumerate())
}

impl<'a> Declarer<'a> {
    fn resume(system: &'a mut System, program: &'a Program, network: &'a Network) -> Self {
        Self { taken: names(system), system, program, network, registers: Vec::new() }
    }

    fn add_constant(&mut self, value: i64) {
        self.registers.push(Register::constant(&self.system.exprs, value));
    }

    fn add(
        &mut self,
        name: String,
        range: Interval,
        notation: Notation,
        initial: i64,
        span: Option<Span>,
    ) -> VariableId {
        let (name, exprs) = (unique(&mut self.taken, name), self.system.exprs.clone());
        let is_bool = notation == Notation::Boolean && Interval::BIT.includes(range);
        let mut domain = Domain::between(range.low, range.high);
        if let Notation::Enumeration(index) = notation {
            domain.members = self.program.enumerations[index].members.as_slice().into();
        }
        let (sort, domain, initial) = match is_bool {
            true => (Sort::Bool, Domain::default(), exprs.bool(initial != 0)),
            false => (Sort::Int, domain, exprs.int(initial)),
        };
        let id = self.system.declare(&name, sort, domain, span);
        self.system.starts[0].assignments.push((id, initial));
        self.registers.push(Register::of(&exprs, id, self.system.variable(id).symbol, range));
        id
    }

    fn add_cells(&mut self, first: usize) {
        let (network, program) = (self.network, self.program);
        let updates = network.commands().flat_map(|command| &command.updates);
        let arrays: FxHashSet<_> = updates.filter_map(Update::target).collect();
        let changed: FxHashSet<usize> = arrays.into_iter().flat_map(|it| it.indices()).collect();
        // Where two names clash, the user's variable keeps its own.
        let globals = program.globals.variables.iter().map(|&id| program.variable(id).name.clone());
        self.taken.extend(globals);
        for (index, (place, cell)) in places(network).enumerate().skip(first) {
            let initial = cell.initial.unwrap_or(cleared(cell));
            let (name, notation, span) = self.describe(cell, place);
            // A formula about an imported model may mention these, even if they never change.
            let is_named = matches!(cell.origin, Origin::Variable(id)
                if cell.seat.is_none() && program.variable(id).dimensions.is_empty());
            if is_named {
                self.taken.remove(&name);
            }
            if is_named && notation != Notation::Channel || changed.contains(&index) {
                self.add(name, cell.range, notation, initial, span);
            } else {
                self.add_constant(initial);
            }
        }
    }

    fn describe(&self, cell: &Cell, place: usize) -> (String, Notation, Option<Span>) {
        let program = self.program;
        let (name, notation, span) = match cell.origin {
            Origin::Variable(id) => {
                let variable = program.variable(id);
                (variable.element_name(place), variable.domain.notation, Some(variable.span))
            }
            Origin::Queue(id) => {
                let holder = program.variable(id);
                let mut declarations = program.scope(holder.owner).channels.iter();
                let declared = declarations.find(|it| it.holder == id).expect("it holds channels");
                let (count, capacity) = (holder.size(), declared.capacity);
                let (channel, part, notation) = match place.checked_sub(count) {
                    None => (place, "length".into(), Notation::Number),
                    Some(at) => {
                        let field = at / capacity / count;
                        let part = format!("message[{}].field{field}", at % capacity);
                        (at / capacity % count, part, declared.fields[field].notation)
                    }
                };
                (format!("{}.{part}", holder.element_name(channel)), notation, Some(holder.span))
            }
            Origin::Bookkeeping => {
                let name = match (cell.seat, place) {
                    (Some(_), _) => "earlier_channels".into(),
                    (None, 0) => "processes".into(),
                    (None, 1) => "channels".into(),
                    (None, _) => format!("priority[{}]", place - 2),
                };
                (name, Notation::Number, None)
            }
        };
        let owner = cell.seat.map_or(String::new(), |seat| self.seat_name(seat) + ".");
        (owner + &name, notation, span)
    }

    /// The name of its template, with the number of the process unless that is the only one.
    fn seat_name(&self, id: SeatId) -> String {
        let seat = &self.network.seats[id.index()];
        let name = &self.program.template(seat.template).name;
        let copies = self.network.seats.iter().filter(|other| other.template == seat.template);
        if copies.count() == 1 { name.clone() } else { format!("{name}[{}]", seat.slot) }
    }

    fn add_process(&mut self, slot: usize) {
        let (network, program) = (self.network, self.program);
        let (points, initial) = (network.slots[slot].points.clone(), network.slots[slot].initial);
        let seats = (0..network.seats.len()).filter(|&seat| network.seats[seat].slot == slot);
        let only = match Vec::from_iter(seats)[..] {
            [seat] => Some(self.seat_name(SeatId::new(seat))),
            _ => None,
        };
        let describe = |point: usize| {
            let Some((template, at)) = network.location(PointId::new(point)) else {
                return ("absent".to_string(), Vec::new(), None, None);
            };
            let (template, label) = (program.template(template), format!("l{}", at.index()));
            let location = template.location(at);
            let label = location.labels.first().unwrap_or(&label);
            let name =
                if only.is_some() { label.clone() } else { format!("{}_{label}", template.name) };
            let template = only.is_none().then(|| template.name.clone());
            (name, location.labels.clone(), template, Some(location.span))
        };
        let described: Vec<_> = points.clone().map(describe).collect();
        let mut labels =
            described.iter().filter(|it| !it.1.is_empty()).map(|it| it.0.clone()).collect();
        let mut names = FxHashSet::default();
        let location = |(name, own, template, span): (_, Vec<_>, _, _)| {
            let name = if own.is_empty() { unique(&mut labels, name) } else { name };
            Location { name: unique(&mut names, name), labels: own, template, span }
        };
        let locations = described.into_iter().map(location).collect();
        let name = only.unwrap_or_else(|| format!("process[{slot}]"));
        let (range, start) =
            (Interval::new(0, points.len() as i64 - 1), initial.index() - points.start);
        let counter = self.add(format!("{name}.pc"), range, Notation::Number, start as i64, None);
        self.system.processes.push(Process { name, counter, locations });
    }
}
