//! The value of an operand in its context.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr};

use super::{Context, Node, Operand};
use crate::verilog::elaborate::{Elaborator, Result, possible};
use crate::verilog::syntax::Binary;
use crate::verilog::values::Value;

impl Elaborator<'_> {
    /// Has the wanted width. Where the low bits of a result depend only on those of the operands, no others are worked out.
    pub(super) fn finish_operand(
        &mut self,
        Operand { node, span, .. }: &Operand,
        context: Context,
    ) -> Result<Value> {
        let (span, Context { width, is_signed, wanted }) = (*span, context);
        let whole = Context { wanted: width, ..context };
        let value = match &**node {
            &Node::Leaf(value) => Some(value),
            &Node::Padded(value, _) if self.values.bounds.is_at_most(wanted, value.width) => {
                Some(value)
            }
            &Node::Padded(value, role) => {
                let width = self.values.bounds.max(wanted, value.width);
                let padding =
                    self.add_hidden("x", role, width, span).map(|it| self.hidden_value(it))?;
                self.values.splice(padding, self.exprs.int(0), value)
            }
            &Node::Fill(bit) => Some(self.values.filled(bit, wanted)),
            Node::Invert(inner) => {
                Some(self.finish_operand(inner, context).map(|it| self.values.invert(it))?)
            }
            &Node::Choice(condition, ref a, ref b) => match self.exprs.as_bool(condition) {
                Some(is_met) => Some(self.finish_operand(if is_met { a } else { b }, context)?),
                None => {
                    let (a, b) =
                        (self.finish_operand(a, context)?, self.finish_operand(b, context)?);
                    self.values.choose(condition, a, b)
                }
            },
            Node::Binary(operator @ (Binary::Divide | Binary::Remainder), a, b) => {
                let (a, b) = (self.finish_operand(a, whole)?, self.finish_operand(b, whole)?);
                let ops = [
                    [BitOp::Quotient, BitOp::SignedQuotient],
                    [BitOp::Remainder, BitOp::SignedRemainder],
                ];
                let plain = self.values.apply(
                    ops[usize::from(*operator == Binary::Remainder)][usize::from(is_signed)],
                    a,
                    b,
                );
                let is_defined = self.values.truth(b);
                Some(self.unknown_unless(is_defined, possible(plain, span)?, span)?)
            }
            Node::Binary(operator, a, b) => {
                let (a, b) = (self.finish_operand(a, context)?, self.finish_operand(b, context)?);
                let op = match operator {
                    Binary::Add => BitOp::Add,
                    Binary::Subtract => BitOp::Subtract,
                    Binary::Multiply => BitOp::Multiply,
                    Binary::BitAnd => BitOp::And,
                    Binary::BitOr => BitOp::Or,
                    _ => BitOp::Xor,
                };
                self.values.apply(op, a, b)
            }
            &Node::Scaled(Binary::Power, ref base, exponent) => {
                let base = self.finish_operand(base, whole)?;
                Some(self.power((base, is_signed), exponent, span)?)
            }
            &Node::Scaled(operator, ref inner, (amount, _)) => {
                let (op, context) = match operator {
                    Binary::ShiftLeft => (BitOp::ShiftLeft, context),
                    Binary::SignedShiftRight if is_signed => (BitOp::SignedShiftRight, whole),
                    _ => (BitOp::ShiftRight, whole),
                };
                self.finish_operand(inner, context).map(|it| self.values.shift(op, it, amount))?
            }
        };
        possible(value.and_then(|it| self.values.resize(it, wanted, is_signed)), span)
    }

    fn unknown_unless(&mut self, condition: Expr, value: Value, span: Span) -> Result<Value> {
        if condition == Expr::TRUE {
            return Ok(value);
        }
        let unknown = self.unknown(value.width, span)?;
        possible(self.values.choose(condition, value, unknown), span)
    }

    /// IEEE 1800, table 11-4.
    fn power(
        &mut self,
        (base, is_signed): (Value, bool),
        exponent: (Value, bool),
        span: Span,
    ) -> Result<Value> {
        let (exprs, zero) = (self.exprs, self.values.filled(Expr::FALSE, exponent.0.width));
        let is_negative = possible(self.values.less(exponent.0, zero, exponent.1), span)?;
        let number =
            self.values.integer(base, is_signed).and_then(|it| self.values.bounds.fixed(it));
        self.spend(
            self.values
                .bounds
                .fixed(exponent.0.width)
                .zip(self.values.bounds.fixed(base.width))
                .map_or(0, |it| (it.0 * it.1) as usize / 16),
            span,
        )?;
        let values = &mut self.values;
        let mut calculate = || {
            let one = values.resize(values.constant(1, 1), base.width, false)?;
            let mut result = one;
            if number == Some(2) {
                result = values.shift(BitOp::ShiftLeft, one, exponent.0)?;
            } else {
                let (mut bits, mut square) = (values.each_bit(exponent.0)?, base);
                bits.truncate(
                    bits.iter().rposition(|&it| it != Expr::FALSE).map_or(0, |it| it + 1),
                );
                for bit in bits {
                    let product = values.apply(BitOp::Multiply, result, square)?;
                    (result, square) = (
                        values.choose(bit, product, result)?,
                        values.apply(BitOp::Multiply, square, square)?,
                    );
                }
            }
            // The powers of 1 and -1 depend only on the parity, which the unsigned exponent has too.
            let is_minus_one = values.equal(base, values.filled(Expr::TRUE, base.width))?;
            let is_unit = exprs
                .or([values.equal(base, one)?, exprs.and([exprs.bool(is_signed), is_minus_one])]);
            values.choose(
                exprs.and([is_negative, exprs.not(is_unit)]),
                values.filled(Expr::FALSE, base.width),
                result,
            )
        };
        let result = possible(calculate(), span)?;
        let is_defined = exprs.implies(is_negative, self.values.truth(base));
        self.unknown_unless(is_defined, result, span)
    }
}
