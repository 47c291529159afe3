//! Bits of an open width, which are the integers that they spell.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr, IBig, Linear, Op, RBig, Sort};

use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse};
use crate::language::limits;
use crate::language::syntax::{Binary, Term};

/// The power of a sum with more parts, or with a larger number, is not taken apart.
const MOST_FACTORS: usize = 8;
const MOST_DOUBLINGS: usize = 1 << 12;

impl<'a> Elaborator<'a> {
    pub(super) fn wrapped(&mut self, number: Expr, width: Expr) -> Expr {
        self.exprs.apply(Op::Modulo, &[number, self.power(width)])
    }

    /// The same for a sum or a difference of two words. It is off by one carry at most, so the
    /// arithmetic stays linear.
    pub(super) fn carried(&mut self, number: Expr, width: Expr) -> Expr {
        let (exprs, power) = (self.exprs, self.power(width));
        let lowered = exprs.ite(exprs.less(number, power), number, exprs.subtract(number, power));
        exprs.ite(exprs.less(number, exprs.int(0)), exprs.add(number, power), lowered)
    }

    /// `high ++ low`, of which one at least has an open width.
    pub(super) fn joined(&mut self, high: &Value, low: &Value, span: Span) -> Result<Value> {
        let exprs = self.exprs;
        let [(high, above), (low, below)] = [high, low].map(|value| match value.ty {
            Type::Bits(width) => {
                (exprs.apply(Op::Bits(BitOp::ToInt), &value.cells), exprs.int(width))
            }
            Type::Word(width) => (value.cells[0], width),
            _ => unreachable!("both are bits"),
        });
        let number = exprs.add(exprs.multiply(high, self.power(below)), low);
        let width = self.normal_width(exprs.add(above, below));
        if exprs.is_literal(width) {
            return self.of_fixed_width(number, width, span);
        }
        Ok(Value::scalar(Type::Word(width), number))
    }

    /// For a `width` in which the open parts have cancelled out.
    fn of_fixed_width(&mut self, number: Expr, width: Expr, span: Span) -> Result<Value> {
        let width = self.count(width, span)?;
        limits::WIDTH.check(width, span)?;
        Ok(self.bits(BitOp::FromInt(width as u32), &[number]))
    }

    /// `extract(word, high, low)`, where `ends` may be open too.
    pub(super) fn extracted(
        &mut self,
        (word, width): (Expr, Expr),
        ends: &'a [Term],
        scope: &Scope<'a>,
    ) -> Result<Value> {
        let (exprs, high, low) =
            (self.exprs, self.integer(&ends[0], scope)?, self.integer(&ends[1], scope)?);
        self.require_constant(&[high, low], ends[0].span)?;
        let order =
            [exprs.at_most(exprs.int(0), low), exprs.at_most(low, high), exprs.less(high, width)];
        if !order.into_iter().all(|it| self.cannot_happen(exprs.not(it))) {
            return refuse(
                ends[0].span,
                "expected a high and then a low bit, plainly below the width",
            );
        }
        let shifted = exprs.apply(Op::Quotient, &[word, self.power(low)]);
        let kept = self.normal_width(exprs.add(exprs.subtract(high, low), exprs.int(1)));
        if !exprs.is_literal(kept) {
            return Ok(Value::scalar(Type::Word(kept), self.wrapped(shifted, kept)));
        }
        self.of_fixed_width(shifted, kept, ends[0].span)
    }

    /// So that `bits[m + n]` and `bits[n + m]` are one type.
    pub fn normal_width(&self, width: Expr) -> Expr {
        Linear::of(self.exprs, width).to_expr(self.exprs, Sort::Int)
    }

    /// One of the operators that only bits have.
    pub(super) fn bitwise(&mut self, operator: Binary, x: Expr, y: Expr, width: Expr) -> Expr {
        let exprs = self.exprs;
        let shifted = match operator {
            Binary::ShiftLeft => {
                let product = exprs.multiply(x, self.power(y));
                self.wrapped(product, width)
            }
            Binary::ShiftRight => exprs.apply(Op::Quotient, &[x, self.power(y)]),
            Binary::BitAnd => return self.words.common_bits(exprs, x, y),
            _ => {
                let twice = if operator == Binary::BitXor { 2 } else { 1 };
                return exprs.subtract(
                    exprs.add(x, y),
                    exprs.scale(twice, self.words.common_bits(exprs, x, y)),
                );
            }
        };
        exprs.ite(exprs.less(y, width), shifted, exprs.int(0))
    }

    /// In two's complement.
    pub(super) fn signed_word(&mut self, x: Expr, width: Expr) -> Expr {
        let (exprs, power) = (self.exprs, self.power(width));
        exprs.ite(exprs.less(exprs.scale(2, x), power), x, exprs.subtract(x, power))
    }

    /// 2 to the power of `exponent`. That of a sum of naturals is a product, which a solver would
    /// need induction to find out.
    pub fn power(&mut self, exponent: Expr) -> Expr {
        let (exprs, Linear { terms, constant }) = (self.exprs, Linear::of(self.exprs, exponent));
        let small =
            |number: &RBig, most| usize::try_from(number.numerator()).ok().filter(|&it| it <= most);
        let mut copies = |(&leaf, times)| {
            let is_natural = self.bounds.of(leaf).low >= Some(IBig::ZERO);
            small(times, MOST_FACTORS).filter(|_| is_natural).map(|times| vec![leaf; times])
        };
        let leaves =
            terms.iter().map(&mut copies).collect::<Option<Vec<_>>>().map(|it| it.concat());
        match (leaves, small(&constant, MOST_DOUBLINGS)) {
            (Some(leaves), Some(doublings)) if leaves.len() <= MOST_FACTORS => {
                let start = exprs.int(IBig::ONE << doublings);
                leaves
                    .into_iter()
                    .fold(start, |all, leaf| exprs.multiply(all, self.words.power(exprs, leaf)))
            }
            _ => self.words.power(exprs, exponent),
        }
    }
}
