//! Vectors with a bit for each member of a family: a condition on the [position](Values::position).

use hence_logic::fol::{Expr, Op, Sort, Substitution};
use hence_model::system::Range;

use super::{Form, Value, Values};

impl Values<'_> {
    pub fn at(&self, row: Expr, position: Expr) -> Expr {
        Substitution::new(self.exprs, [(self.position, position)]).apply(row)
    }

    /// That `condition` on `variable` is true all over `range`.
    pub fn for_all(&self, variable: Expr, range: Range, condition: Expr) -> Expr {
        let (exprs, bound) = (self.exprs, self.exprs.variable("i", Sort::Int));
        let body = Substitution::new(exprs, [(variable, bound)]).apply(condition);
        exprs.forall(&[bound], exprs.implies(range.contains(exprs, bound), body))
    }

    pub(super) fn everywhere(&self, width: Expr, row: Expr) -> Expr {
        self.for_all(self.position, self.bounds.span(self.exprs.int(0), width), row)
    }

    /// The bit of `value` at a position below its width.
    pub(super) fn row(&mut self, value: Value) -> Expr {
        let exprs = self.exprs;
        match value.form {
            Form::Row => value.term,
            Form::Bits if value.width == exprs.int(1) => value.term,
            Form::Bits => {
                let bits = self.bits.each(value.term).enumerate();
                exprs.or(bits
                    .map(|(at, bit)| exprs.and([exprs.equal(self.position, exprs.int(at)), bit])))
            }
            Form::Number => {
                let shifted = exprs.apply(Op::Quotient, &[value.term, self.power(self.position)]);
                exprs.equal(exprs.apply(Op::Modulo, &[shifted, exprs.int(2)]), exprs.int(1))
            }
        }
    }

    /// `inner` from `offset` on, as far as it goes, and `outer` elsewhere.
    pub(super) fn overlaid(&mut self, outer: Expr, offset: Expr, inner: Value) -> Expr {
        let row = self.row(inner);
        let is_inside = self.bounds.contains(self.bounds.span(offset, inner.width), self.position);
        self.exprs.ite(
            is_inside,
            self.at(row, self.bounds.difference(self.position, offset)),
            outer,
        )
    }

    /// The bit at any position that is not negative.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool) -> Expr {
        let row = self.row(value);
        let beyond =
            if is_signed { self.at(row, self.bounds.plus(value.width, -1)) } else { Expr::FALSE };
        self.exprs.ite(self.exprs.less(self.position, value.width), row, beyond)
    }

    /// Whether two of its bits are set.
    pub(super) fn has_two(&self, row: Expr, width: Expr) -> Expr {
        let (exprs, other) = (self.exprs, self.exprs.variable("j", Sort::Int));
        let is_alone =
            exprs.not(exprs.and([row, self.at(row, other), exprs.less(other, self.position)]));
        let all = self.bounds.span(exprs.int(0), width);
        exprs.not(self.everywhere(width, self.for_all(other, all, is_alone)))
    }
}
