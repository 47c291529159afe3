//! The operators of bit vectors, as SMT-LIB defines them.

use dashu_base::{BitTest, RemEuclid};

use super::{IBig, Sort, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitOp {
    Not,
    And,
    Or,
    Xor,
    Negate,
    Add,
    Subtract,
    Multiply,
    Quotient,
    Remainder,
    SignedQuotient,
    /// Has the sign of the dividend.
    SignedRemainder,
    /// Has the sign of the divisor.
    SignedModulo,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Less,
    SignedLess,
    /// The first operand becomes the high bits.
    Concatenate,
    Extract {
        high: u32,
        low: u32,
    },
    /// By this many bits.
    ZeroExtend(u32),
    SignExtend(u32),
    /// The unsigned value.
    ToInt,
    /// The low bits of an integer, this many.
    FromInt(u32),
}

impl BitOp {
    /// The sort of the result; `None` if the operands do not fit.
    pub(super) fn sort(self, operands: &[Sort]) -> Option<Sort> {
        use BitOp::*;
        Some(match (self, operands) {
            (FromInt(width @ 1..), [Sort::Int]) => Sort::Bits(width),
            (ToInt, [Sort::Bits(_)]) => Sort::Int,
            (Not | Negate, &[sort @ Sort::Bits(_)]) => sort,
            (Extract { high, low }, &[Sort::Bits(width)]) if low <= high && high < width => {
                Sort::Bits(high - low + 1)
            }
            (ZeroExtend(more) | SignExtend(more), [Sort::Bits(width)]) => {
                Sort::Bits(width.checked_add(more)?)
            }
            (Concatenate, &[Sort::Bits(high), Sort::Bits(low)]) => {
                Sort::Bits(high.checked_add(low)?)
            }
            (
                FromInt(_) | ToInt | Not | Negate | Extract { .. } | ZeroExtend(_) | SignExtend(_),
                _,
            ) => {
                return None;
            }
            (Less | SignedLess, [Sort::Bits(a), Sort::Bits(b)]) if a == b => Sort::Bool,
            (_, &[Sort::Bits(a), Sort::Bits(b)]) if a == b => Sort::Bits(a),
            _ => return None,
        })
    }

    /// `width` is that of the last operand, and `sort` that of the result.
    pub(super) fn apply(self, operands: &[&IBig], width: usize, sort: Sort) -> Value {
        use BitOp::*;
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let signed = |x: &IBig| if x.bit(width - 1) { x - (IBig::ONE << width) } else { x.clone() };
        let distance = || usize::try_from(b).unwrap_or(width).min(width);
        let result = match self {
            Less => return (a < b).into(),
            SignedLess => return (signed(a) < signed(b)).into(),
            Not => !a,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Negate => -a,
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            SignedQuotient if b.is_zero() && a.bit(width - 1) => IBig::ONE,
            Quotient | SignedQuotient if b.is_zero() => IBig::NEG_ONE,
            Remainder | SignedRemainder | SignedModulo if b.is_zero() => a.clone(),
            Quotient => a / b,
            Remainder => a % b,
            SignedQuotient => signed(a) / signed(b),
            SignedRemainder => signed(a) % signed(b),
            SignedModulo => (signed(a) % signed(b) + signed(b)) % signed(b),
            ShiftLeft => a << distance(),
            ShiftRight => a >> distance(),
            SignedShiftRight => signed(a) >> distance(),
            Concatenate => (a << width) + b,
            Extract { low, .. } => a >> low as usize,
            SignExtend(_) => signed(a),
            ZeroExtend(_) | ToInt | FromInt(_) => a.clone(),
        };
        match sort {
            Sort::Bits(width) => Value::number(result.rem_euclid(IBig::ONE << width as usize)),
            _ => Value::number(result),
        }
    }
}
