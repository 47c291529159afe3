//! Vectors as the integers that they spell.
//!
//! The term of such a value is right only modulo 2 to its width. It is reduced when it is looked at, and
//! then by a few comparisons if it is plainly near its range, so that the arithmetic stays linear.

use hence_logic::fol::{BitOp, Expr, IBig, Linear, Op, RBig};

use super::{Form, Value, Values};

/// A term that may be further from its range than this many times the range is divided.
const MOST_WRAPS: i64 = 4;

impl Values<'_> {
    /// A constant of a fixed width is bits again.
    pub fn number(&self, term: Expr, width: Expr) -> Value {
        match (self.exprs.as_number(term), self.bounds.fixed(width)) {
            (Some(value), Some(width)) => {
                self.of_bits(self.bits.constant(value.numerator().clone(), width as u32))
            }
            _ => Value { term, width, form: Form::Number },
        }
    }

    /// 2 to the power of `exponent`, which is not negative.
    pub fn power(&mut self, exponent: Expr) -> Expr {
        let (exprs, zero) = (self.exprs, self.exprs.int(0));
        if let Some(&[a, b]) = self.bounds.maxima.get(&exponent) {
            let (a, b) = (self.power(a), self.power(b));
            return exprs.ite(exprs.at_most(a, b), b, a);
        }
        let constant = i64::try_from(Linear::of(exprs, exponent).constant.numerator()).ok();
        let (shift, rest) = match constant
            .filter(|it| it.abs() <= 1 << 17)
            .map(|it| (it, self.bounds.plus(exponent, -it)))
        {
            Some((shift, rest))
                if self.bounds.is_at_most(zero, rest) && self.bounds.is_at_most(zero, exponent) =>
            {
                (shift, rest)
            }
            _ => (0, exponent),
        };
        let power = if rest == zero { exprs.int(1) } else { self.functions.power(exprs, rest) };
        self.exponents.extend((rest != zero).then_some((power, rest)));
        let factor = exprs.int(IBig::ONE << shift.unsigned_abs() as usize);
        if shift < 0 {
            exprs.apply(Op::Quotient, &[power, factor])
        } else {
            exprs.multiply(factor, power)
        }
    }

    /// What it spells. `None` for a row.
    pub fn integer(&mut self, value: Value, is_signed: bool) -> Option<Expr> {
        let (exprs, Value { term, width, form }) = (self.exprs, value);
        let natural = match form {
            Form::Row => return None,
            Form::Bits => self.bits.apply(BitOp::ToInt, &[term]),
            Form::Number if is_signed && self.fits_an_integer(term, width) => return Some(term),
            Form::Number => self.reduced(term, width),
        };
        if !exprs.is_literal(natural) {
            self.widths.entry(natural).or_insert(width);
        }
        if !is_signed {
            return Some(natural);
        }
        let power = self.power(width);
        Some(exprs.ite(
            exprs.less(exprs.scale(2, natural), power),
            natural,
            exprs.subtract(natural, power),
        ))
    }

    fn fits_an_integer(&self, term: Expr, width: Expr) -> bool {
        self.bounds.is_at_most(self.exprs.int(32), width) && self.bounds.is_modest(term)
    }

    fn is_below(&self, term: Expr, width: Expr) -> bool {
        self.widths.get(&term).is_some_and(|&own| self.bounds.is_at_most(own, width))
    }

    fn reduced(&mut self, term: Expr, width: Expr) -> Expr {
        let (exprs, power) = (self.exprs, self.power(width));
        if self.is_below(term, width) {
            return term;
        }
        if self.fits_an_integer(term, width) {
            return exprs.ite(
                self.bounds.at_most(exprs.int(0), term),
                term,
                exprs.add(term, power),
            );
        }
        if let (Op::Ite, &[condition, a, b]) = (exprs.op(term), exprs.operands(term)) {
            return exprs.ite(condition, self.reduced(a, width), self.reduced(b, width));
        }
        let mut linear = Linear::of(exprs, term);
        linear.terms.remove(&power);
        let term = linear.to_expr(exprs, hence_logic::fol::Sort::Int);
        let Some((least, most)) = self.wraps(&linear, width).filter(|it| it.1 - it.0 <= MOST_WRAPS)
        else {
            return exprs.apply(Op::Modulo, &[term, power]);
        };
        let less = |times: i64| exprs.subtract(term, exprs.scale(times, power));
        (least..most).rfold(less(most), |later, times| {
            exprs.ite(exprs.less(term, exprs.scale(times + 1, power)), less(times), later)
        })
    }

    /// The least and the greatest quotient of `linear` by 2 to the `width`.
    fn wraps(&self, linear: &Linear, width: Expr) -> Option<(i64, i64)> {
        let small = |it: &RBig| i32::try_from(it.numerator()).ok().map(i64::from);
        // Each end as so many times the power, and a rest.
        let [mut low, mut high] = [(0, small(&linear.constant)?); 2];
        for (&leaf, factor) in &linear.terms {
            let is_below = self.is_below(leaf, width);
            if !is_below && !self.bounds.is_at_most(*self.exponents.get(&leaf)?, width) {
                return None;
            }
            let factor = small(factor)?;
            let end = if factor > 0 { &mut high } else { &mut low };
            *end = (end.0 + factor, end.1 - factor * i64::from(is_below));
        }
        let smallest = 1i64 << u32::try_from(self.bounds.least(width)?).ok()?.min(32);
        let most = if high.1 < 0 { high.0 - 1 } else { high.0 + high.1 / smallest };
        Some((low.0 + low.1.min(0).div_euclid(smallest), most))
    }

    /// A term that is right modulo 2 to the width.
    pub(super) fn residue(&mut self, value: Value) -> Option<Expr> {
        if value.form == Form::Number { Some(value.term) } else { self.integer(value, false) }
    }

    /// Any operator on two vectors but a shift or a comparison. Nothing is said of a division by zero.
    pub(super) fn calculate(&mut self, op: BitOp, a: Value, b: Value) -> Option<Expr> {
        let (exprs, x, y) = (self.exprs, self.residue(a)?, self.residue(b)?);
        let is_signed = matches!(op, BitOp::SignedQuotient | BitOp::SignedRemainder);
        let (x, y) = match op {
            BitOp::Add => return Some(exprs.add(x, y)),
            BitOp::Subtract => return Some(exprs.subtract(x, y)),
            BitOp::Multiply => return Some(exprs.multiply(x, y)),
            _ => (self.integer(a, is_signed)?, self.integer(b, is_signed)?),
        };
        // SMT-LIB rounds so that the remainder is not negative, and Verilog towards zero.
        let truncated = |op: Op| match exprs.apply(op.clone(), &[x, y]) {
            plain if !is_signed => plain,
            plain => exprs.ite(
                self.bounds.at_most(exprs.int(0), x),
                plain,
                exprs.scale(-1, exprs.apply(op, &[exprs.scale(-1, x), y])),
            ),
        };
        Some(match op {
            BitOp::Quotient | BitOp::SignedQuotient => truncated(Op::Quotient),
            BitOp::Remainder | BitOp::SignedRemainder => truncated(Op::Modulo),
            BitOp::And => self.functions.common_bits(exprs, x, y),
            _ => {
                let twice = if op == BitOp::Xor { 2 } else { 1 };
                exprs.subtract(
                    exprs.add(x, y),
                    exprs.scale(twice, self.functions.common_bits(exprs, x, y)),
                )
            }
        })
    }

    /// What is left of `value` without its lowest bits.
    pub(super) fn shifted_down(
        &mut self,
        value: Value,
        amount: Expr,
        is_signed: bool,
    ) -> Option<Expr> {
        if self.bounds.fixed(amount) == Some(0) {
            return self.residue(value);
        }
        let (exprs, number) = (self.exprs, self.integer(value, is_signed)?);
        if !is_signed && self.bounds.plus(amount, 1) == value.width {
            let is_low = exprs.less(exprs.scale(2, number), self.power(value.width));
            return Some(exprs.ite(is_low, exprs.int(0), exprs.int(1)));
        }
        let quotient = exprs.apply(Op::Quotient, &[number, self.power(amount)]);
        if !is_signed && !exprs.is_literal(quotient) {
            self.widths.entry(quotient).or_insert(value.width);
        }
        Some(quotient)
    }
}
