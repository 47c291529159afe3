//! Vectors of a fixed width. One of a single bit is a Boolean term.
//!
//! Slices of concatenations are taken apart at once. That is what lets a loop which fills a vector bit
//! by bit end up with no trace of the old value.

use hence_logic::fol::{BitOp, Expr, Exprs, IBig, Op, Sort, deeper};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Bits<'a>(pub &'a Exprs);

pub fn sort_of(width: u32) -> Sort {
    if width == 1 { Sort::Bool } else { Sort::Bits(width) }
}

impl Bits<'_> {
    pub fn width(self, term: Expr) -> u32 {
        if let Sort::Bits(width) = self.0.sort(term) { width } else { 1 }
    }

    /// The low bits of `value`.
    pub fn constant(self, value: impl Into<IBig>, width: u32) -> Expr {
        let value = value.into() & ((IBig::ONE << width as usize) - 1u8);
        if width == 1 {
            self.0.bool(value.is_one())
        } else {
            self.0.number(value, Sort::Bits(width))
        }
    }

    pub fn as_constant(self, term: Expr) -> Option<IBig> {
        self.0
            .as_bool(term)
            .map(IBig::from)
            .or_else(|| Some(self.0.as_number(term)?.numerator().clone()))
    }

    /// As SMT-LIB has it, where a single bit is a vector too.
    pub fn vector(self, term: Expr) -> Expr {
        let (exprs, bit) = (self.0, |value: u8| self.0.number(value, Sort::Bits(1)));
        match (exprs.sort(term), exprs.op(term), exprs.operands(term)) {
            (Sort::Bool, Op::Equal, &[inner, one]) if one == bit(1) => inner,
            (Sort::Bool, ..) => exprs.ite(term, bit(1), bit(0)),
            _ => term,
        }
    }

    /// The other way round.
    pub fn plain(self, term: Expr) -> Expr {
        match self.0.sort(term) {
            Sort::Bits(1) => self.0.equal(term, self.0.number(1, Sort::Bits(1))),
            _ => term,
        }
    }

    pub fn apply(self, op: BitOp, operands: &[Expr]) -> Expr {
        let exprs = self.0;
        let is_bit = exprs.sort(operands[0]) == Sort::Bool;
        match (op, operands) {
            (BitOp::Not, &[a]) if is_bit => exprs.not(a),
            (BitOp::And | BitOp::Multiply, &[a, b]) if is_bit => exprs.and([a, b]),
            (BitOp::Or, &[a, b]) if is_bit => exprs.or([a, b]),
            (BitOp::Xor | BitOp::Add | BitOp::Subtract, &[a, b]) if is_bit => {
                exprs.equal(a, exprs.not(b))
            }
            (BitOp::ToInt, &[a]) if is_bit => exprs.ite(a, exprs.int(1), exprs.int(0)),
            _ => {
                self.plain(exprs.apply(
                    Op::Bits(op),
                    &Vec::from_iter(operands.iter().map(|&it| self.vector(it))),
                ))
            }
        }
    }

    pub fn slice(self, term: Expr, low: u32, width: u32) -> Expr {
        if width == self.width(term) {
            return self.plain(term);
        }
        match (self.0.op(term), self.0.operands(term)) {
            (&Op::Bits(BitOp::Extract { low: below, .. }), &[whole]) => {
                self.slice(whole, low + below, width)
            }
            (Op::Bits(BitOp::SignExtend(_)), &[inner]) if low + width <= self.width(inner) => {
                self.slice(inner, low, width)
            }
            (Op::Bits(BitOp::Concatenate), &[above, below]) => deeper(|| {
                self.across(above, below, low, width, &mut |part, low, width| {
                    self.slice(part, low, width)
                })
            }),
            _ => self.apply(BitOp::Extract { high: low + width - 1, low }, &[term]),
        }
    }

    fn across(
        self,
        above: Expr,
        below: Expr,
        low: u32,
        width: u32,
        slice: &mut dyn FnMut(Expr, u32, u32) -> Expr,
    ) -> Expr {
        match self.width(below) {
            seam if low >= seam => slice(above, low - seam, width),
            seam if low + width <= seam => slice(below, low, width),
            seam => self.join(slice(above, 0, low + width - seam), slice(below, low, seam - low)),
        }
    }

    /// A slice that goes on through choices and bitwise operators, and so mentions only the bits that it needs.
    pub fn pierce(
        self,
        term: Expr,
        low: u32,
        width: u32,
        done: &mut FxHashMap<(Expr, u32, u32), Expr>,
    ) -> Expr {
        if let Some(&known) = done.get(&(term, low, width)) {
            return known;
        }
        let mut inner = |part, low, width| deeper(|| self.pierce(part, low, width, done));
        let result = match (self.0.op(term), self.0.operands(term)) {
            _ if width == self.width(term) => self.plain(term),
            (Op::Ite, &[condition, a, b]) => {
                self.0.ite(condition, inner(a, low, width), inner(b, low, width))
            }
            (&Op::Bits(op @ (BitOp::Not | BitOp::And | BitOp::Or | BitOp::Xor)), operands) => {
                self.apply(op, &Vec::from_iter(operands.iter().map(|&it| inner(it, low, width))))
            }
            (Op::Bits(BitOp::Concatenate), &[above, below]) => {
                self.across(above, below, low, width, &mut inner)
            }
            _ => self.slice(term, low, width),
        };
        // A slice of a slice is one of the whole, which may be pierced further.
        let result = match (self.0.op(term), self.0.operands(term)) {
            (&Op::Bits(BitOp::Extract { low: below, .. }), &[whole]) => {
                inner(whole, low + below, width)
            }
            _ => result,
        };
        *done.entry((term, low, width)).or_insert(result)
    }

    pub fn join(self, above: Expr, below: Expr) -> Expr {
        let [above, below] = [above, below].map(|it| self.vector(it));
        match (self.0.op(above), self.0.op(below)) {
            (
                &Op::Bits(BitOp::Extract { high, low: seam }),
                &Op::Bits(BitOp::Extract { high: top, low }),
            ) if top + 1 == seam && self.0.operands(above) == self.0.operands(below) => {
                self.slice(self.0.operands(above)[0], low, high - low + 1)
            }
            _ => self.apply(BitOp::Concatenate, &[above, below]),
        }
    }

    /// The highest comes first. The tree is balanced, so that a slice is found quickly.
    pub fn join_all(self, parts: &[Expr]) -> Expr {
        match parts {
            &[only] => only,
            _ => self.join(
                self.join_all(&parts[..parts.len() / 2]),
                self.join_all(&parts[parts.len() / 2..]),
            ),
        }
    }

    /// `term` with `new` in the place of its bits from `low` on.
    pub fn splice(self, term: Expr, low: u32, new: Expr) -> Expr {
        let (top, whole) = (low + self.width(new), self.width(term));
        let lower = if low > 0 { self.join(new, self.slice(term, 0, low)) } else { new };
        if top < whole { self.join(self.slice(term, top, whole - top), lower) } else { lower }
    }

    pub fn resize(self, term: Expr, width: u32, is_signed: bool) -> Expr {
        match width.saturating_sub(self.width(term)) {
            0 => self.slice(term, 0, width),
            more if is_signed => self.apply(BitOp::SignExtend(more), &[term]),
            more => self.join(self.constant(0, more), term),
        }
    }

    pub fn equal(self, a: Expr, b: Expr) -> Expr {
        let (exprs, width) = (self.0, self.width(a));
        // Widening would otherwise hide a test of one bit.
        let padding = |term| match (exprs.op(term), exprs.operands(term)) {
            _ if exprs.is_literal(term) => width - 1,
            (Op::Bits(BitOp::Concatenate), &[above, _]) if exprs.is_literal(above) => {
                self.width(above)
            }
            _ => 0,
        };
        match padding(a).min(padding(b)) {
            0 => exprs.equal(a, b),
            top => exprs.and([(0, width - top), (width - top, top)].map(|(low, width)| {
                exprs.equal(self.slice(a, low, width), self.slice(b, low, width))
            })),
        }
    }

    /// A constant where widening has made it one, so that a loop up to a narrow signal ends.
    pub fn less(self, a: Expr, b: Expr, is_signed: bool) -> Expr {
        let range = |term| match (self.0.op(term), self.0.operands(term)) {
            (Op::Bits(BitOp::Concatenate), &[above, below])
                if self.as_constant(above) == Some(IBig::ZERO) =>
            {
                Some((IBig::ZERO, (IBig::ONE << self.width(below) as usize) - 1u8))
            }
            _ => self
                .as_constant(term)
                .filter(|it| !is_signed || it >> (self.width(term) as usize - 1) == IBig::ZERO)
                .map(|it| (it.clone(), it)),
        };
        match range(a).zip(range(b)) {
            Some((a, b)) if a.1 < b.0 || a.0 >= b.1 => self.0.bool(a.1 < b.0),
            _ => self.apply(if is_signed { BitOp::SignedLess } else { BitOp::Less }, &[a, b]),
        }
    }

    /// `op` is one of the three shifts, and `amount` has any width.
    pub fn shift(self, op: BitOp, term: Expr, amount: Expr) -> Expr {
        let (width, is_signed) = (self.width(term), op == BitOp::SignedShiftRight);
        let Some(amount) = self.as_constant(amount) else {
            let wide = width.max(self.width(amount));
            let operands = [self.resize(term, wide, is_signed), self.resize(amount, wide, false)];
            return self.slice(self.apply(op, &operands), 0, width);
        };
        match u32::try_from(amount).unwrap_or(width).min(width - u32::from(is_signed)) {
            0 => term,
            amount if amount == width => self.constant(0, width),
            amount if op == BitOp::ShiftLeft => {
                self.join(self.slice(term, 0, width - amount), self.constant(0, amount))
            }
            amount => self.resize(self.slice(term, amount, width - amount), width, is_signed),
        }
    }

    /// The lowest comes first.
    pub fn each(self, term: Expr) -> impl DoubleEndedIterator<Item = Expr> {
        (0..self.width(term)).map(move |at| self.slice(term, at, 1))
    }
}
