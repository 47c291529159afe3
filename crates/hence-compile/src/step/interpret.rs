//! Runs commands on packed records by walking their terms.

use std::cell::Cell;
use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;

use hence_logic::{Environment, Term};
use smallvec::SmallVec;

use super::Events;
use super::routine::{Context, Status};
use crate::Machine;
use crate::layout::Field;
use crate::network::{Array, Check, Command, Place, PointId, Read, Update};

/// A record as terms see it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    machine: &'a Machine,
    record: &'a [u64],
    temporaries: &'a [i64],
    context: &'a Context,
    /// How many questions about enabledness are open.
    nesting: usize,
    circular: &'a Cell<bool>,
}

impl<'a> View<'a> {
    /// Lends a view to `look`, and records in the context if it met a circle.
    #[inline]
    pub fn with<T>(
        machine: &Machine,
        record: &[u64],
        temporaries: &[i64],
        context: &mut Context,
        look: impl FnOnce(View) -> T,
    ) -> T {
        let circular = &Cell::new(false);
        let result = look(View { machine, record, temporaries, context, nesting: 0, circular });
        if circular.get() {
            context.events |= Events::CIRCULAR;
        }
        result
    }

    #[inline]
    fn value(&self, term: Term) -> i64 {
        let Ok(value) = self.machine.network.terms.evaluate(term, self);
        value
    }

    #[inline]
    fn test(&self, term: Term) -> bool {
        term == Term::TRUE || self.value(term) != 0
    }

    fn stands_at(&self, first: PointId, count: usize) -> bool {
        let here = self.machine.layout.point(self.machine.network.point(first).slot, self.record);
        here.index().wrapping_sub(first.index()) < count
    }

    fn allows(&self, command: &Command) -> bool {
        command.partner.is_none_or(|point| self.stands_at(point, 1)) && self.test(command.guard)
    }

    fn field(&self, place: Place) -> Field {
        let index = if place.array.length > 1 { self.value(place.index) } else { 0 };
        element(self.machine, place.array, index)
    }

    pub fn is_enabled(&self, slot: usize, provided: bool) -> bool {
        if self.nesting > self.machine.network.slots.len() {
            self.circular.set(true);
        }
        let point = self.machine.network.point(self.machine.layout.point(slot, self.record));
        let inner = View { nesting: self.nesting + 1, ..*self };
        !self.circular.get()
            && (!provided || inner.test(point.provided))
            && point.commands.iter().any(|command| inner.allows(command))
    }

    pub fn enabled(&self, point: PointId) -> SmallVec<[usize; 8]> {
        let point = self.machine.network.point(point);
        let mut enabled = SmallVec::<[usize; 8]>::new();
        if self.test(point.provided) && self.test(point.unrivalled) {
            for (index, command) in point.commands.iter().enumerate() {
                let yields = enabled
                    .first()
                    .is_some_and(|&first| point.commands[first].rank < command.yields_to);
                if !yields && self.allows(command) {
                    enabled.push(index);
                }
            }
        }
        enabled
    }
}

fn element(machine: &Machine, array: Array, index: i64) -> Field {
    machine.layout.cells[array.first.index() + (index as usize).min(array.length - 1)]
}

impl Environment<Read> for View<'_> {
    type Error = Infallible;

    #[inline]
    fn apply(&self, read: &Read, arguments: &[Term]) -> Result<i64, Infallible> {
        Ok(match *read {
            Read::Cell(cell) => self.machine.layout.cells[cell.index()].get(self.record),
            Read::Element(array) => {
                self.field(Place { array, index: arguments[0] }).get(self.record)
            }
            Read::Temporary(number) => self.temporaries[number],
            Read::At { first, count } => self.stands_at(first, count).into(),
            Read::Enabled { slot, provided } => self.is_enabled(slot, provided).into(),
            Read::Timeout => self.context.timeout as i64,
            Read::Halted => self.context.halted as i64,
        })
    }

    fn divide_by_zero(&self) -> Result<i64, Infallible> {
        Ok(0)
    }
}

pub(super) struct Interpreter<'a> {
    machine: &'a Machine,
    temporaries: Vec<i64>,
}

impl<'a> Interpreter<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self { machine, temporaries: vec![0; machine.temporaries] }
    }

    fn look<T>(&self, record: &[u64], context: &mut Context, look: impl FnOnce(View) -> T) -> T {
        View::with(self.machine, record, &self.temporaries, context, look)
    }

    pub fn enabled(
        &self,
        point: PointId,
        record: &[u64],
        context: &mut Context,
    ) -> SmallVec<[usize; 8]> {
        self.look(record, context, |view| view.enabled(point))
    }

    pub fn branch(
        &mut self,
        point: PointId,
        source: &[u64],
        out: &mut [u64],
        statuses: &mut [u64],
        context: &mut Context,
    ) -> usize {
        let mut count = 0;
        for index in self.enabled(point, source, context) {
            context.events |= Events::ENABLED;
            let record = &mut out[count * source.len()..][..source.len()];
            record.copy_from_slice(source);
            let status =
                self.execute(&self.machine.network.point(point).commands[index], record, context);
            if status != Status::Dropped {
                if status != Status::Settled {
                    context.events |= Events::UNFINISHED;
                }
                statuses[count] = status.encode();
                count += 1;
            }
        }
        count
    }

    pub fn advance(&mut self, point: PointId, record: &mut [u64], context: &mut Context) -> Status {
        match self.enabled(point, record, context)[..] {
            [only] => {
                self.execute(&self.machine.network.point(point).commands[only], record, context)
            }
            _ => Status::Branch(point),
        }
    }

    pub fn execute(
        &mut self,
        command: &Command,
        record: &mut [u64],
        context: &mut Context,
    ) -> Status {
        let (machine, layout) = (self.machine, &self.machine.layout);
        let note = |record: &mut [u64], first_word: usize, bit: usize, value: u64| {
            record[first_word + bit / 64] |= value << (bit % 64)
        };
        if machine.covered[command.number].load(Relaxed) == 0 {
            machine.covered[command.number].store(1, Relaxed);
        }
        for &update in &command.updates {
            match update {
                Update::Let(number, term) => {
                    self.temporaries[number] = self.look(record, context, |view| view.value(term))
                }
                Update::Set(place, term) => {
                    let (field, value) =
                        self.look(record, context, |view| (view.field(place), view.value(term)));
                    if !field.set(record, value) {
                        context.events |= Events::OVERFLOWED;
                    }
                }
                Update::Clear(place) => {
                    let field = self.look(record, context, |view| view.field(place));
                    field.set(record, field.low);
                }
                Update::Shift { array, start, count, up } => {
                    let (start, count) =
                        self.look(record, context, |view| (view.value(start), view.value(count)));
                    for done in 0..count.min(array.length as i64) {
                        let lower = start + if up { count - 1 - done } else { done };
                        let (from, to) = if up { (lower, lower + 1) } else { (lower + 1, lower) };
                        element(machine, array, to)
                            .set(record, element(machine, array, from).get(record));
                    }
                }
                Update::Jump(point) => {
                    _ = layout.counters[machine.network.point(point).slot]
                        .set(record, point.index() as i64)
                }
                Update::Label(bit, term) => {
                    let value = self.look(record, context, |view| view.value(term));
                    note(record, layout.labels.start, bit, value as u64);
                }
                Update::Check(check, term) => {
                    if !self.look(record, context, |view| view.test(term)) {
                        context.events |= check.event();
                        if check != Check::Assert {
                            return Status::Dropped;
                        }
                    }
                }
            }
        }
        if let Some(&task) = command.tasks.first() {
            note(record, layout.started.start, task, context.starts);
        }
        command.tasks.iter().for_each(|&task| note(record, layout.taken.start, task, 1));
        Status::after(command.next)
    }
}
