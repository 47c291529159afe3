//! The values of a design, and Verilog's operators on them. There are two states: `x` is a free variable.
//!
//! A vector of a fixed width is made of [`bits`]. One of an open width is one of [`numbers`], unless the width
//! is the length of a family, where it is one of [`rows`]. An operator answers `None` if it cannot work on that form.

pub mod bits;
mod bounds;
mod numbers;
mod rows;

use hence_logic::fol::{BitOp, Expr, Exprs, IBig, Linear, Op, Sort};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::words::WordFunctions;
use bits::Bits;
use bounds::Bounds;

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub term: Expr,
    pub width: Expr,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Bits,
    /// Of a fixed width too, if it depends on an open parameter.
    Number,
    Row,
}

pub struct Values<'a> {
    pub exprs: &'a Exprs,
    pub bits: Bits<'a>,
    pub bounds: Bounds<'a>,
    /// The variable that the term of a row has for the place of a bit.
    pub position: Expr,
    /// The open parameters that are the lengths of families or arrays.
    pub lengths: FxHashSet<Expr>,
    /// Terms that are known to be natural numbers below 2 to some width.
    pub widths: FxHashMap<Expr, Expr>,
    /// Of each open power of 2.
    pub exponents: IndexMap<Expr, Expr>,
    functions: WordFunctions,
}

impl<'a> Values<'a> {
    pub fn new(exprs: &'a Exprs) -> Self {
        let (lengths, widths, exponents, functions) = Default::default();
        let position = exprs.variable("position", Sort::Int);
        Self {
            exprs,
            bits: Bits(exprs),
            bounds: Bounds::new(exprs),
            position,
            lengths,
            widths,
            exponents,
            functions,
        }
    }

    pub fn form(&self, width: Expr) -> Form {
        if self.exprs.is_literal(width) {
            return Form::Bits;
        }
        let is_length = |leaf: &Expr| {
            self.lengths.contains(leaf)
                || self
                    .bounds
                    .maxima
                    .get(leaf)
                    .is_some_and(|pair| pair.iter().any(|&it| self.form(it) == Form::Row))
        };
        if Linear::of(self.exprs, width).terms.keys().any(is_length) {
            Form::Row
        } else {
            Form::Number
        }
    }

    fn count(&self, width: Expr) -> Option<u32> {
        self.bounds.fixed(width).and_then(|it| it.try_into().ok())
    }

    pub fn of_bits(&self, term: Expr) -> Value {
        Value { term, width: self.exprs.int(self.bits.width(term)), form: Form::Bits }
    }

    pub fn constant(&self, value: impl Into<IBig>, width: u32) -> Value {
        self.of_bits(self.bits.constant(value, width))
    }

    /// Each bit is `bit`.
    pub fn filled(&self, bit: Expr, width: Expr) -> Value {
        let (exprs, form) = (self.exprs, self.form(width));
        let term = match self.count(width) {
            Some(count) => {
                exprs.ite(bit, self.bits.constant(-1, count), self.bits.constant(0, count))
            }
            None if form == Form::Row => bit,
            None => exprs.ite(bit, exprs.int(-1), exprs.int(0)),
        };
        Value { term, width, form }
    }

    /// In the form that its width calls for, and reduced: what a variable would hold.
    pub fn settled(&mut self, value: Value) -> Option<Expr> {
        match (value.form, self.count(value.width)) {
            (Form::Number, Some(count)) => {
                Some(self.bits.apply(BitOp::FromInt(count), &[value.term]))
            }
            (Form::Number, None) => self.integer(value, false),
            _ => Some(value.term),
        }
    }

    pub fn resize(&mut self, value: Value, width: Expr, is_signed: bool) -> Option<Value> {
        let (is_cut, form) = (self.bounds.is_at_most(width, value.width), self.form(width));
        Some(match (value.form, self.count(width)) {
            _ if value.width == width => value,
            (Form::Bits, Some(count)) => {
                self.of_bits(self.bits.resize(value.term, count, is_signed))
            }
            _ if form == Form::Row || value.form == Form::Row => {
                let row = if is_cut { self.row(value) } else { self.extended(value, is_signed) };
                return self.of_row(row, width);
            }
            (Form::Number, _) if is_cut => self.number(value.term, width),
            _ => {
                let term = self.integer(value, is_signed)?;
                self.number(term, width)
            }
        })
    }

    fn of_row(&self, row: Expr, width: Expr) -> Option<Value> {
        match self.count(width) {
            Some(count) => {
                let bits =
                    Vec::from_iter((0..count).rev().map(|at| self.at(row, self.exprs.int(at))));
                Some(self.of_bits(self.bits.join_all(&bits)))
            }
            None => (self.form(width) == Form::Row).then_some(Value {
                term: row,
                width,
                form: Form::Row,
            }),
        }
    }

    /// The bits from `offset` on, which are all there.
    pub fn slice(&mut self, value: Value, offset: Expr, width: Expr) -> Option<Value> {
        match (value.form, self.count(offset).zip(self.count(width))) {
            _ if value.width == width => Some(value),
            (Form::Bits, Some((low, count))) => {
                Some(self.of_bits(self.bits.slice(value.term, low, count)))
            }
            _ if value.form == Form::Row || self.form(width) == Form::Row => {
                let row = self.row(value);
                match self.count(width) {
                    Some(1) => Some(self.of_bits(self.at(row, offset))),
                    _ => self.of_row(self.at(row, self.bounds.sum(self.position, offset)), width),
                }
            }
            _ => {
                let rest = self.shifted_down(value, offset, false)?;
                Some(match self.count(width) {
                    Some(1) => self.of_bits(self.exprs.equal(
                        self.exprs.apply(Op::Modulo, &[rest, self.exprs.int(2)]),
                        self.exprs.int(1),
                    )),
                    _ => self.number(rest, width),
                })
            }
        }
    }

    /// `value` with `new` in the place of its bits from `offset` on.
    pub fn splice(&mut self, value: Value, offset: Expr, new: Value) -> Option<Value> {
        Some(match (value.form, self.count(offset)) {
            _ if value.width == new.width => new,
            (Form::Row, _) => Value { term: self.overlaid(value.term, offset, new), ..value },
            (Form::Bits, Some(low)) if self.exprs.is_literal(new.width) => {
                let new = self.settled(new)?;
                self.of_bits(self.bits.splice(value.term, low, new))
            }
            _ => {
                let (exprs, old) = (self.exprs, self.slice(value, offset, new.width)?);
                let change = exprs.subtract(self.integer(new, false)?, self.integer(old, false)?);
                let term =
                    exprs.add(self.residue(value)?, exprs.multiply(change, self.power(offset)));
                self.number(term, value.width)
            }
        })
    }

    /// The highest comes first.
    pub fn join(&mut self, parts: &[Value]) -> Option<Value> {
        if parts.iter().all(|it| it.form == Form::Bits) {
            return Some(
                self.of_bits(self.bits.join_all(&Vec::from_iter(parts.iter().map(|it| it.term)))),
            );
        }
        let exprs = self.exprs;
        let width = parts.iter().fold(exprs.int(0), |all, it| self.bounds.sum(all, it.width));
        let (is_row, mut offset) = (self.form(width) == Form::Row, exprs.int(0));
        let mut term = if is_row { Expr::FALSE } else { exprs.int(0) };
        for &part in parts.iter().rev() {
            term = match is_row {
                true => self.overlaid(term, offset, part),
                false => {
                    exprs.add(term, exprs.multiply(self.integer(part, false)?, self.power(offset)))
                }
            };
            offset = self.bounds.sum(offset, part.width);
        }
        if is_row {
            return self.of_row(term, width);
        }
        self.widths.entry(term).or_insert(width);
        Some(self.number(term, width))
    }

    /// Here and below, both have the same width.
    pub fn choose(&mut self, condition: Expr, a: Value, b: Value) -> Option<Value> {
        if a.form == b.form {
            return Some(Value { term: self.either(condition, a.term, b.term), ..a });
        }
        let term = self.exprs.ite(condition, self.residue(a)?, self.residue(b)?);
        Some(self.number(term, a.width))
    }

    /// Looks one level into the branches, where a `return` or a second test has left the same condition.
    pub fn either(&self, condition: Expr, a: Expr, b: Expr) -> Expr {
        let (exprs, opposite) = (self.exprs, self.exprs.not(condition));
        let under =
            |term: Expr, (holds, fails): (Expr, Expr)| match (exprs.op(term), exprs.operands(term))
            {
                _ if term == holds || term == fails => exprs.bool(term == holds),
                (Op::Ite, &[test, then, _]) if test == holds => then,
                (Op::Ite, &[test, _, otherwise]) if test == fails => otherwise,
                _ => term,
            };
        exprs.ite(condition, under(a, (condition, opposite)), under(b, (opposite, condition)))
    }

    pub fn invert(&self, value: Value) -> Value {
        let term = match value.form {
            Form::Bits | Form::Row => self.bits.apply(BitOp::Not, &[value.term]),
            Form::Number => self.exprs.subtract(self.exprs.int(-1), value.term),
        };
        Value { term, ..value }
    }

    pub fn apply(&mut self, op: BitOp, a: Value, b: Value) -> Option<Value> {
        let is_bitwise = matches!(op, BitOp::And | BitOp::Or | BitOp::Xor);
        let term = match (a.form, b.form) {
            (Form::Bits, Form::Bits) => self.bits.apply(op, &[a.term, b.term]),
            _ if is_bitwise && self.form(a.width) != Form::Number => {
                self.bits.apply(op, &[self.settled(a)?, self.settled(b)?])
            }
            _ => return self.calculate(op, a, b).map(|it| self.number(it, a.width)),
        };
        Some(Value { term, width: a.width, form: self.form(a.width) })
    }

    pub fn shift(&mut self, op: BitOp, value: Value, amount: Value) -> Option<Value> {
        if (value.form, amount.form) == (Form::Bits, Form::Bits) {
            return Some(self.of_bits(self.bits.shift(op, value.term, amount.term)));
        }
        let (exprs, amount, is_signed) =
            (self.exprs, self.integer(amount, false)?, op == BitOp::SignedShiftRight);
        let term = match (value.form, op) {
            (Form::Row, BitOp::ShiftLeft) => self.overlaid(Expr::FALSE, amount, value),
            (Form::Row, _) => {
                let row = self.extended(value, is_signed);
                self.at(row, exprs.add(self.position, amount))
            }
            (_, BitOp::ShiftLeft) => exprs.multiply(self.residue(value)?, self.power(amount)),
            _ => self.shifted_down(value, amount, is_signed)?,
        };
        Some(if value.form == Form::Row {
            Value { term, ..value }
        } else {
            self.number(term, value.width)
        })
    }

    pub fn equal(&mut self, a: Value, b: Value) -> Option<Expr> {
        Some(match (a.form, b.form) {
            (Form::Bits, Form::Bits) => self.bits.equal(a.term, b.term),
            (Form::Row, Form::Row) => self.everywhere(a.width, self.exprs.equal(a.term, b.term)),
            _ => {
                let (a, b) = (self.integer(a, false)?, self.integer(b, false)?);
                self.bounds.equal(a, b)
            }
        })
    }

    pub fn less(&mut self, a: Value, b: Value, is_signed: bool) -> Option<Expr> {
        if (a.form, b.form) == (Form::Bits, Form::Bits) {
            return Some(self.bits.less(a.term, b.term, is_signed));
        }
        let (a, b) = (self.integer(a, is_signed)?, self.integer(b, is_signed)?);
        Some(self.bounds.less(a, b))
    }

    /// Whether some bit is set.
    pub fn truth(&mut self, value: Value) -> Expr {
        let is_zero = self.equal(value, self.filled(Expr::FALSE, value.width));
        self.exprs.not(is_zero.expect("zero has the form of the width"))
    }

    /// Whether more than one bit is set.
    pub fn is_crowded(&mut self, value: Value) -> Expr {
        let exprs = self.exprs;
        if value.form != Form::Bits {
            let row = self.row(value);
            return self.has_two(row, value.width);
        }
        let step = |(one, two), bit| (exprs.or([one, bit]), exprs.or([two, exprs.and([one, bit])]));
        self.bits.each(value.term).fold((Expr::FALSE, Expr::FALSE), step).1
    }

    /// The lowest comes first. `None` if the width is open.
    pub fn each_bit(&mut self, value: Value) -> Option<Vec<Expr>> {
        self.count(value.width)?;
        Some(self.bits.each(self.settled(value)?).collect())
    }
}
