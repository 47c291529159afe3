//! The values of finite sorts as rows of bits.

use std::sync::Arc;

use dashu_base::BitTest;

use super::{Unfit, integer};
use crate::fol::{ArrayValue, BitOp, Compound, Expr, Exprs, IBig, Op, Sort, UBig, Value};

const MOST_ARRAY_BITS: usize = 1 << 16;

/// How the values of a variable are written in bits, the least significant first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Bool,
    Bits(u32),
    /// As the distance from the first bound. Codes past the second stand for nothing.
    Range(IBig, IBig),
    /// The elements in the order of their indices, which are bit vectors of this width.
    Array(u32, Box<Self>),
}

impl Shape {
    /// `bounds` matter only for an integer.
    pub fn of(exprs: &Exprs, sort: Sort, bounds: Option<(IBig, IBig)>) -> Result<Self, Unfit> {
        match (sort, exprs.as_compound(sort), bounds) {
            (Sort::Bool, ..) => Ok(Self::Bool),
            (Sort::Bits(width), ..) => Ok(Self::Bits(width)),
            (Sort::Int, _, Some((low, high))) => Ok(Self::Range(low, high)),
            (Sort::Int, ..) => Err(Unfit::Has("integers without bounds")),
            (Sort::Real, ..) => Err(Unfit::Has("real numbers")),
            (_, Some(&Compound::Array { index: Sort::Bits(index), element }), _) => {
                let element = Self::of(exprs, element, None)?;
                let is_small = index <= 16 && element.width() << index <= MOST_ARRAY_BITS;
                is_small
                    .then(|| Self::Array(index, element.into()))
                    .ok_or(Unfit::Has("large arrays"))
            }
            _ => Err(Unfit::Has("values that are not made of bits")),
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Bits(width) => *width as usize,
            Self::Range(low, high) => integer::width(low, high),
            Self::Array(index, element) => element.width() << index,
        }
    }

    pub fn value(&self, bits: &[bool]) -> Value {
        let number = || {
            let mut number = UBig::ZERO;
            (0..bits.len()).filter(|&at| bits[at]).for_each(|at| number.set_bit(at));
            IBig::from(number)
        };
        match self {
            Self::Bool => bits[0].into(),
            Self::Bits(_) => Value::number(number()),
            Self::Range(low, _) => Value::number(low + number()),
            Self::Array(_, element) => {
                let default = element.value(&vec![false; element.width()]);
                let mut array = ArrayValue { default, exceptions: Default::default() };
                for (index, bits) in bits.chunks(element.width()).enumerate() {
                    array.set(Value::number(index), element.value(bits));
                }
                Value::Array(Arc::new(array))
            }
        }
    }

    /// The inverse of [`Self::value`]; `None` for a value of another shape.
    pub fn bits(&self, value: &Value) -> Option<Vec<bool>> {
        let digits = |number: IBig| Some((0..self.width()).map(|at| number.bit(at)).collect());
        match (self, value) {
            (Self::Bool, &Value::Bool(value)) => Some(vec![value]),
            (Self::Bits(_), Value::Number(number)) => digits(number.numerator().clone()),
            (Self::Range(low, _), Value::Number(number)) => digits(number.numerator() - low),
            (Self::Array(index, element), Value::Array(array)) => {
                let all =
                    (0..1usize << index).map(|at| element.bits(array.get(&Value::number(at))));
                Some(all.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }

    /// The condition that this bit of `term` is set.
    pub fn bit(&self, exprs: &Exprs, term: Expr, index: usize) -> Expr {
        match self {
            Self::Bool => term,
            Self::Bits(_) => {
                let (high, low) = (index as u32, index as u32);
                let bit = match self.width() {
                    1 => term,
                    _ => exprs.apply(Op::Bits(BitOp::Extract { high, low }), &[term]),
                };
                exprs.equal(bit, exprs.number(1, Sort::Bits(1)))
            }
            Self::Range(low, _) => {
                let weight = IBig::ONE << index;
                if index + 1 == self.width() {
                    return exprs.at_most(exprs.int(low + weight), term);
                }
                let code = exprs.add(term, exprs.int(-low));
                let rest = exprs.apply(Op::Modulo, &[code, exprs.int(&weight << 1)]);
                exprs.at_most(exprs.int(weight), rest)
            }
            Self::Array(width, element) => {
                let at = exprs.number(index / element.width(), Sort::Bits(*width));
                element.bit(exprs, exprs.apply(Op::Select, &[term, at]), index % element.width())
            }
        }
    }
}
