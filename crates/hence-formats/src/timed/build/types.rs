//! Types, with their bounds worked out.

use std::rc::Rc;

use hence_logic::{Interval, Span};
use rustc_hash::FxHashSet;

use super::{Builder, Meaning};
use crate::timed::syntax::{Base, Declaration, Dimension, Expr, Kind, TypeName};
use crate::timed::{Result, error, limits};

pub const INT32: Interval = Interval::signed(32);

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    /// `is_bounded`: its range was written, so that its values may be enumerated.
    Integer {
        range: Interval,
        is_bounded: bool,
    },
    Boolean,
    Clock,
    Channel {
        is_urgent: bool,
        is_broadcast: bool,
    },
    /// What symbolic verification leaves out: it may be assigned, but nothing may depend on it.
    Real,
    Void,
    /// With the range of its indices.
    Array(Rc<Type>, Interval),
    Record(Rc<[(Rc<str>, Type)]>),
}

pub fn length(range: Interval) -> usize {
    (range.high - range.low) as usize + 1
}

impl Type {
    /// The values of an integer or a boolean.
    pub fn range(&self) -> Option<Interval> {
        match *self {
            Self::Integer { range, .. } => Some(range),
            Self::Boolean => Some(Interval::BIT),
            _ => None,
        }
    }

    /// Whether the two differ at most in ranges of values and in kinds of channels.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(a, these), Self::Array(b, those)) => these == those && a.is_like(b),
            (Self::Record(these), Self::Record(those)) => {
                these.len() == those.len()
                    && these.iter().zip(&**those).all(|(a, b)| a.0 == b.0 && a.1.is_like(&b.1))
            }
            (Self::Channel { .. }, Self::Channel { .. }) => true,
            _ => self.range().and(other.range()).is_some() || self == other,
        }
    }

    /// The type inside all its arrays.
    pub fn element(&self) -> &Self {
        if let Self::Array(element, _) = self { element.element() } else { self }
    }
}

impl Builder {
    /// The type, and whether it is constant.
    pub fn type_of(&mut self, written: &TypeName) -> Result<(Type, bool)> {
        let &TypeName { ref base, mut is_constant, is_urgent, is_broadcast, span } = written;
        let mut ty = match base {
            Base::Int(None) => {
                let range = if is_constant { INT32 } else { Interval::signed(16) };
                Type::Integer { range, is_bounded: false }
            }
            Base::Int(Some([low, high])) => {
                let (low, high) = (self.constant(low)?, self.constant(high)?);
                if low > high {
                    return error(span, format!("the range from {low} to {high} is empty"));
                }
                Type::Integer { range: Interval::new(low, high), is_bounded: true }
            }
            Base::Scalar(size) => Type::Integer { range: self.indices(size)?, is_bounded: true },
            Base::Bool => Type::Boolean,
            Base::Clock => Type::Clock,
            Base::Channel => Type::Channel { is_urgent, is_broadcast },
            Base::Real => Type::Real,
            Base::Void => Type::Void,
            Base::Named(name) => match self.resolve(&name.text, name.span)? {
                Meaning::Type { ty, is_constant: is_declared_constant } => {
                    is_constant |= is_declared_constant;
                    ty
                }
                _ => return error(name.span, format!("`{}` is not a type", name.text)),
            },
            Base::Record(fields) => self.record(fields)?,
        };
        if let Type::Channel { is_urgent: urgent, is_broadcast: broadcast } = &mut ty {
            (*urgent, *broadcast) = (*urgent || is_urgent, *broadcast || is_broadcast);
        } else if is_urgent || is_broadcast {
            return error(span, "only a channel can be `urgent` or `broadcast`");
        }
        Ok((ty, is_constant))
    }

    fn record(&mut self, declarations: &[Declaration]) -> Result<Type> {
        let (mut fields, mut seen) = (Vec::new(), FxHashSet::default());
        for declaration in declarations {
            let (base, _) = self.type_of(&declaration.ty)?;
            for field in &declaration.declarators {
                let name = &field.name;
                self.spend(1, name.span)?;
                if declaration.is_typedef || field.initial.is_some() {
                    return error(name.span, "a field has only a type and a name");
                }
                if !seen.insert(&name.text) {
                    return error(name.span, format!("`{}` is declared twice", name.text));
                }
                fields.push((name.text.clone(), self.array_of(base.clone(), &field.dimensions)?));
            }
        }
        Ok(Type::Record(fields.into()))
    }

    pub fn array_of(&mut self, element: Type, dimensions: &[Dimension]) -> Result<Type> {
        dimensions.iter().rev().try_fold(element, |element, dimension| {
            let (range, span) = match dimension {
                Dimension::Type(written) => (self.domain(written)?, written.span),
                Dimension::Expr(size) => match &size.kind {
                    Kind::Name(name) if let Some(Meaning::Type { ty, .. }) = self.lookup(name) => {
                        (enumerable(ty, size.span)?, size.span)
                    }
                    _ => (self.indices(size)?, size.span),
                },
            };
            limits::ELEMENTS.check(length(range), span)?;
            Ok(Type::Array(element.into(), range))
        })
    }

    fn indices(&mut self, size: &Expr) -> Result<Interval> {
        match self.constant(size)? {
            value @ ..=0 => {
                error(size.span, format!("a size must be positive, but this is {value}"))
            }
            value => Ok(Interval::new(0, value - 1)),
        }
    }

    /// The values of a type that something ranges over.
    pub fn domain(&mut self, written: &TypeName) -> Result<Interval> {
        enumerable(&self.type_of(written)?.0, written.span)
    }
}

fn enumerable(ty: &Type, span: Span) -> Result<Interval> {
    match *ty {
        Type::Integer { range, is_bounded: true } => Ok(range),
        Type::Boolean => Ok(Interval::BIT),
        _ => error(span, "expected a type with a range, such as `int[0, 3]`, or a scalar set"),
    }
}
