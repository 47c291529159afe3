//! What expressions stand for.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Compound, Expr, Exprs, Op, RBig, Sort};

/// A value, without its sort. Elements of opaque sorts and infinitely deep data have none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    /// An integer, a real, or the unsigned value of a bit vector.
    Number(RBig),
    Array(Arc<ArrayValue>),
    Sequence(Arc<[Value]>),
    /// A constructor, by its position, and its fields.
    Data(usize, Arc<[Value]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayValue {
    pub default: Value,
    /// None of them is `default`.
    pub exceptions: BTreeMap<Value, Value>,
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl Value {
    pub fn number(value: impl Into<RBig>) -> Self {
        Self::Number(value.into())
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn as_number(&self) -> Option<&RBig> {
        if let Self::Number(value) = self { Some(value) } else { None }
    }

    /// Whether the value has no other spelling. An array over a finite sort can have several.
    pub fn is_canonical(&self) -> bool {
        match self {
            Self::Bool(_) | Self::Number(_) => true,
            Self::Array(_) => false,
            Self::Sequence(parts) | Self::Data(_, parts) => parts.iter().all(Self::is_canonical),
        }
    }

    /// `None` if that depends on how large an index sort is.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        let all = |pairs: &mut dyn Iterator<Item = (&Self, &Self)>| {
            let answers: Vec<_> = pairs.map(|(a, b)| a.equals(b)).collect();
            if answers.contains(&Some(false)) {
                return Some(false);
            }
            (!answers.contains(&None)).then_some(true)
        };
        match (self, other) {
            _ if self == other => Some(true),
            (Self::Array(a), Self::Array(b)) => {
                let keys = a.exceptions.keys().chain(b.exceptions.keys());
                let listed = all(&mut keys.map(|key| (a.get(key), b.get(key))))?;
                (!listed || a.default == b.default).then_some(listed)
            }
            (Self::Sequence(a), Self::Sequence(b)) if a.len() == b.len() => {
                all(&mut a.iter().zip(b.iter()))
            }
            (Self::Data(c, a), Self::Data(d, b)) if c == d => all(&mut a.iter().zip(b.iter())),
            _ => Some(false),
        }
    }
}

impl ArrayValue {
    pub fn get(&self, index: &Value) -> &Value {
        self.exceptions.get(index).unwrap_or(&self.default)
    }

    pub fn set(&mut self, index: Value, element: Value) {
        if element == self.default {
            self.exceptions.remove(&index);
        } else {
            self.exceptions.insert(index, element);
        }
    }
}

impl Exprs {
    /// The expression that stands for `value`; `None` if that is not of this sort.
    pub fn literal(&self, value: &Value, sort: Sort) -> Option<Expr> {
        match (value, sort) {
            (Value::Bool(value), Sort::Bool) => Some(self.bool(*value)),
            (Value::Number(value), _) => sort.has(value).then(|| self.number(value.clone(), sort)),
            (_, Sort::Compound(id)) => match (value, self.compound(id)) {
                (Value::Array(array), &Compound::Array { index, element }) => {
                    let base =
                        self.apply(Op::Constant(sort), &[self.literal(&array.default, element)?]);
                    array.exceptions.iter().try_fold(base, |base, (at, value)| {
                        let (at, value) = (self.literal(at, index)?, self.literal(value, element)?);
                        Some(self.apply(Op::Store, &[base, at, value]))
                    })
                }
                (Value::Sequence(items), &Compound::Sequence(element)) => {
                    items.iter().try_fold(self.apply(Op::Empty(sort), &[]), |head, item| {
                        let last = self.apply(Op::Unit, &[self.literal(item, element)?]);
                        Some(self.apply(Op::Concatenate, &[head, last]))
                    })
                }
                (Value::Data(constructor, values), Compound::Data(_)) => {
                    let fields = &self.constructors(id).get(*constructor)?.fields;
                    let parts = values.iter().zip(fields);
                    let parts: Vec<Expr> = parts
                        .map(|(value, field)| self.literal(value, field.1))
                        .collect::<Option<_>>()?;
                    (values.len() == fields.len())
                        .then(|| self.apply(Op::Construct(id, *constructor), &parts))
                }
                _ => None,
            },
            _ => None,
        }
    }
}

impl Sort {
    /// Whether `number` is a value of this sort.
    pub fn has(self, number: &RBig) -> bool {
        use dashu_base::BitTest;
        match self {
            Self::Real => true,
            Self::Int => number.is_int(),
            Self::Bits(width) => {
                number.is_int()
                    && *number >= RBig::ZERO
                    && number.numerator().bit_len() <= width as usize
            }
            Self::Bool | Self::Compound(_) => false,
        }
    }
}
