//! Emits reads and writes of the fields of a record.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I8X16, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;
use hence_logic::Term;
use rustc_hash::FxHashMap;

use crate::Machine;
use crate::layout::Field;
use crate::network::Array;
use crate::step::{Context, Events};

/// Longer records are copied by `memcpy`.
const MOST_WORDS_INLINE: usize = 24;

/// Values that code on every path to here has already computed.
#[derive(Clone, Default)]
pub struct Known {
    /// The words of the record. Writes go to memory at once as well.
    pub words: FxHashMap<usize, Value>,
    pub terms: FxHashMap<Term, Value>,
}

/// A field whose place is computed.
pub struct Computed {
    /// The word, if it is always the same.
    word: Result<usize, Value>,
    shift: Value,
    array: Array,
}

pub struct Emitter<'a> {
    pub machine: &'a Machine,
    pub builder: FunctionBuilder<'a>,
    pub target: TargetFrontendConfig,
    pub machine_pointer: Value,
    pub context: Value,
    /// The record that terms read and updates write.
    pub record: Value,
    pub known: Known,
    pub temporaries: FxHashMap<usize, Value>,
    /// About how many instructions a term takes.
    pub costs: FxHashMap<Term, usize>,
}

/// Aligned to a word, and not to be moved past the checks before it.
pub fn trusted() -> MemFlagsData {
    MemFlagsData::trusted()
}

impl Emitter<'_> {
    pub fn int(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
    }

    pub fn goto(&mut self, block: Block) {
        self.builder.ins().jump(block, &[]);
    }

    /// Goes on in a new block if `condition` is as `wanted`, and to `otherwise` if not.
    pub fn proceed_if(&mut self, condition: Value, wanted: bool, otherwise: Block) {
        let next = self.builder.create_block();
        let (yes, no) = if wanted { (next, otherwise) } else { (otherwise, next) };
        self.builder.ins().brif(condition, yes, &[], no, &[]);
        self.builder.switch_to_block(next);
    }

    pub fn context_word(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, trusted(), self.context, offset as i32)
    }

    pub fn report(&mut self, events: Events) {
        let old = self.context_word(offset_of!(Context, events));
        let new = self.builder.ins().bor_imm_u(old, events.bits() as i64);
        self.builder.ins().store(trusted(), new, self.context, offset_of!(Context, events) as i32);
    }

    pub fn word(&mut self, index: usize) -> Value {
        let (builder, record) = (&mut self.builder, self.record);
        *self
            .known
            .words
            .entry(index)
            .or_insert_with(|| builder.ins().load(I64, trusted(), record, 8 * index as i32))
    }

    pub fn set_word(&mut self, index: usize, value: Value) {
        self.builder.ins().store(trusted(), value, self.record, 8 * index as i32);
        self.known.words.insert(index, value);
        self.known.terms.clear();
    }

    /// Copies the record to `destination`, and makes that the record.
    pub fn move_to(&mut self, destination: Value) {
        let words = self.machine.layout.stride;
        if words > MOST_WORDS_INLINE {
            let bytes = self.int(8 * words as i64);
            self.builder.call_memcpy(self.target, destination, self.record, bytes);
        } else if words <= 4 {
            for index in 0..words {
                let word = self.word(index);
                self.builder.ins().store(trusted(), word, destination, 8 * index as i32);
            }
        } else {
            let unaligned = MemFlagsData::new().with_notrap();
            for index in (0..words).step_by(2) {
                let kind = if index + 1 < words { I8X16 } else { I64 };
                let part = self.builder.ins().load(kind, unaligned, self.record, 8 * index as i32);
                self.builder.ins().store(unaligned, part, destination, 8 * index as i32);
            }
        }
        self.record = destination;
    }

    /// The bits of a field, without its low end.
    pub fn get(&mut self, field: Field) -> Value {
        if field.bits == 0 {
            return self.int(0);
        }
        let word = self.word(field.word());
        let shifted = self.builder.ins().ushr_imm_u(word, i64::from(field.shift()));
        self.builder.ins().band_imm_s(shifted, field.mask as i64)
    }

    pub fn set(&mut self, field: Field, raw: Value) {
        if field.bits > 0 {
            let word = self.word(field.word());
            let rest = self.builder.ins().band_imm_s(word, !(field.mask << field.shift()) as i64);
            let shifted = self.builder.ins().ishl_imm_u(raw, i64::from(field.shift()));
            let word = self.builder.ins().bor(rest, shifted);
            self.set_word(field.word(), word);
        }
    }

    /// The first field of an array. The others are like it.
    pub fn first(&self, array: Array) -> Field {
        self.machine.layout.cells[array.first.index()]
    }

    fn words_of(&self, array: Array) -> std::ops::RangeInclusive<usize> {
        self.first(array).word()..=self.machine.layout.cells[array.indices().end - 1].word()
    }

    pub fn locate(&mut self, array: Array, index: Value) -> Computed {
        let (first, last) = (self.first(array), self.int(array.length as i64 - 1));
        let index = self.builder.ins().umin(index, last);
        let distance = self.builder.ins().imul_imm_u(index, i64::from(first.bits));
        // Cranelift takes shift counts modulo 64.
        let shift = self.builder.ins().iadd_imm_u(distance, first.offset as i64);
        if self.words_of(array).count() == 1 {
            return Computed { word: Ok(first.word()), shift, array };
        }
        let word = self.builder.ins().ushr_imm_u(shift, 6);
        let bytes = self.builder.ins().ishl_imm_u(word, 3);
        Computed { word: Err(self.builder.ins().iadd(self.record, bytes)), shift, array }
    }

    fn computed_word(&mut self, field: &Computed) -> Value {
        match field.word {
            Ok(index) => self.word(index),
            Err(address) => self.builder.ins().load(I64, trusted(), address, 0),
        }
    }

    pub fn get_computed(&mut self, field: &Computed) -> Value {
        let (word, mask) = (self.computed_word(field), self.first(field.array).mask);
        let shifted = self.builder.ins().ushr(word, field.shift);
        self.builder.ins().band_imm_s(shifted, mask as i64)
    }

    pub fn set_computed(&mut self, field: &Computed, raw: Value) {
        let (word, mask) =
            (self.computed_word(field), self.int(self.first(field.array).mask as i64));
        let mask = self.builder.ins().ishl(mask, field.shift);
        let rest = self.builder.ins().band_not(word, mask);
        let shifted = self.builder.ins().ishl(raw, field.shift);
        let word = self.builder.ins().bor(rest, shifted);
        match field.word {
            Ok(index) => self.set_word(index, word),
            Err(address) => {
                self.builder.ins().store(trusted(), word, address, 0);
                self.forget(field.array);
            }
        }
    }

    /// The array was written in a way that `known` cannot follow.
    pub fn forget(&mut self, array: Array) {
        let words = self.words_of(array);
        self.known.words.retain(|index, _| !words.contains(index));
        self.known.terms.clear();
    }
}
