//! Emits the guards and the updates of commands.

use std::mem::offset_of;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use hence_logic::Term;

use super::emitter::{Emitter, trusted};
use crate::network::{Array, Check, Command, Place, Update};
use crate::step::{Context, Events};

impl Emitter<'_> {
    /// Goes on if the command's own conditions hold, and to `otherwise` if not.
    pub fn guard(&mut self, command: &Command, otherwise: Block) {
        if let Some(partner) = command.partner {
            let present = self.stands_at(partner, 1);
            self.proceed_if(present, true, otherwise);
        }
        self.require(command.guard, true, otherwise);
    }

    /// Runs the updates on the record, and goes to `dropped` if the step is not taken.
    pub fn execute(&mut self, command: &Command, dropped: Block) {
        let layout = &self.machine.layout;
        self.cover(&self.machine.covered[command.number]);
        let mut excess = None;
        for &update in &command.updates {
            match update {
                Update::Let(number, term) => {
                    let value = self.term(term);
                    self.temporaries.insert(number, value);
                    self.known.terms.clear();
                }
                Update::Set(place, term) => {
                    let field = self.first(place.array);
                    let value = self.term(term);
                    let raw = self.builder.ins().iadd_imm_s(value, field.low.wrapping_neg());
                    let constant = self.machine.network.terms.constant(term);
                    if constant
                        .is_none_or(|value| value.wrapping_sub(field.low) as u64 > field.mask)
                    {
                        let outside = self.builder.ins().band_imm_s(raw, !field.mask as i64);
                        excess = Some(
                            excess
                                .map_or(outside, |before| self.builder.ins().bor(before, outside)),
                        );
                    }
                    self.store(place, raw);
                }
                Update::Clear(place) => {
                    let zero = self.int(0);
                    self.store(place, zero);
                }
                Update::Shift { array, start, count, up } => self.shift(array, start, count, up),
                Update::Jump(point) => {
                    let field = layout.counters[self.machine.network.point(point).slot];
                    let raw = self.int(point.index() as i64 - field.low);
                    self.set(field, raw);
                }
                Update::Label(bit, term) => {
                    let truth = self.term(term);
                    let value = self.builder.ins().uextend(I64, truth);
                    self.note(layout.labels.start, bit, value);
                }
                Update::Check(check, term) => {
                    let holds = self.term(term);
                    self.report_unless(
                        holds,
                        check.event(),
                        (check != Check::Assert).then_some(dropped),
                    );
                }
            }
        }
        if let Some(excess) = excess {
            let fits = self.builder.ins().icmp_imm_u(IntCC::Equal, excess, 0);
            self.report_unless(fits, Events::OVERFLOWED, Some(dropped));
        }
        if let Some(&task) = command.tasks.first() {
            let (starts, one) = (self.context_word(offset_of!(Context, starts)), self.int(1));
            self.note(layout.started.start, task, starts);
            command.tasks.iter().for_each(|&task| self.note(layout.taken.start, task, one));
        }
    }

    /// Most commands have run by the time that they are compiled, and need no code for this.
    fn cover(&mut self, flag: &AtomicU8) {
        if flag.load(Relaxed) == 0 {
            let (address, next) = (self.int(flag.as_ptr() as i64), self.builder.create_block());
            let is_set = self.builder.ins().atomic_load(I8, trusted(), address);
            self.proceed_if(is_set, false, next);
            let one = self.builder.ins().iconst(I8, 1);
            self.builder.ins().atomic_store(trusted(), one, address);
            self.goto(next);
            self.builder.switch_to_block(next);
        }
    }

    /// After reporting, goes to `then` if there is one.
    fn report_unless(&mut self, condition: Value, events: Events, then: Option<Block>) {
        let next = self.builder.create_block();
        self.proceed_if(condition, false, next);
        self.builder
            .set_cold_block(self.builder.current_block().expect("a block was just started"));
        self.report(events);
        self.goto(then.unwrap_or(next));
        self.builder.switch_to_block(next);
    }

    fn note(&mut self, first_word: usize, bit: usize, value: Value) {
        let index = first_word + bit / 64;
        let (word, shifted) =
            (self.word(index), self.builder.ins().ishl_imm_u(value, (bit % 64) as i64));
        let word = self.builder.ins().bor(word, shifted);
        self.set_word(index, word);
    }

    fn store(&mut self, place: Place, raw: Value) {
        if place.array.length == 1 {
            return self.set(self.first(place.array), raw);
        }
        if self.first(place.array).bits > 0 {
            let index = self.term(place.index);
            let field = self.locate(place.array, index);
            self.set_computed(&field, raw);
        }
    }

    fn shift(&mut self, array: Array, start: Term, count: Term, up: bool) {
        if self.first(array).bits == 0 {
            return;
        }
        let (start, count, length) =
            (self.term(start), self.term(count), self.int(array.length as i64));
        let (count, zero) = (self.builder.ins().smin(count, length), self.int(0));
        let (head, done) = (self.builder.create_block(), self.builder.create_block());
        let moved = self.builder.append_block_param(head, I64);
        self.forget(array);
        let known = self.known.clone();
        self.builder.ins().jump(head, &[zero.into()]);

        self.builder.switch_to_block(head);
        let more = self.builder.ins().icmp(IntCC::SignedLessThan, moved, count);
        self.proceed_if(more, true, done);
        let next = self.builder.ins().iadd_imm_u(moved, 1);
        let distance = if up { self.builder.ins().isub(count, next) } else { moved };
        let lower = self.builder.ins().iadd(start, distance);
        let upper = self.builder.ins().iadd_imm_u(lower, 1);
        let [from, to] =
            if up { [lower, upper] } else { [upper, lower] }.map(|index| self.locate(array, index));
        let raw = self.get_computed(&from);
        self.set_computed(&to, raw);
        self.builder.ins().jump(head, &[next.into()]);

        self.builder.switch_to_block(done);
        self.known = known;
    }
}
