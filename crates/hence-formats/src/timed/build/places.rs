//! Variables, clocks and channels, and their elements and fields.

use std::ops::Range;
use std::rc::Rc;

use hence_logic::{Arithmetic, Diagnostic, Interval, Span, Term};
use hence_model::automata::{Channel, Read, Role, Variable, VariableId};

use super::{Builder, Type, Value, length};
use crate::spelling::suggest;
use crate::timed::syntax::{Expr, Kind, Name};
use crate::timed::{Dialect, Result, error, limits};

#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub(super) store: Store,
    /// For the arrays that it lies in, outermost first and counted from 0.
    pub(super) indices: Vec<Term>,
    pub is_constant: bool,
}

/// An array of records is kept as a record of arrays.
#[derive(Clone)]
pub(super) enum Store {
    Variable(VariableId),
    /// Consecutive clocks or channels.
    Numbered {
        first: usize,
        dimensions: Rc<[usize]>,
    },
    Fields(Rc<[Store]>),
    /// A double, of which only the dimensions are known.
    Nothing(Rc<[usize]>),
}

/// How the leaves of a new place are made.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub role: Role,
    /// It has no initialiser, so it starts at 0 even if that is outside its range.
    pub admits_zero: bool,
    pub span: Span,
}

impl Place {
    /// The element at an index that counts from 0.
    pub(super) fn element(&self, index: Term) -> Self {
        let Type::Array(element, _) = &self.ty else { unreachable!("only arrays have elements") };
        let indices = self.indices.iter().copied().chain([index]).collect();
        Self { ty: Type::clone(element), store: self.store.clone(), indices, ..*self }
    }

    pub(super) fn field(&self, position: usize) -> Self {
        let (Type::Record(fields), Store::Fields(stores)) = (&self.ty, &self.store) else {
            unreachable!("only records have fields")
        };
        let (ty, store) = (fields[position].1.clone(), stores[position].clone());
        Self { ty, store, indices: self.indices.clone(), ..*self }
    }
}

impl Builder {
    pub(super) fn allocate(&mut self, name: &str, ty: &Type, layout: Layout) -> Result<Place> {
        let store = self.store_for(name, ty, &[], layout)?;
        Ok(Place { ty: ty.clone(), store, indices: Vec::new(), is_constant: false })
    }

    fn store_for(
        &mut self,
        name: &str,
        ty: &Type,
        outer: &[Interval],
        layout: Layout,
    ) -> Result<Store> {
        let Layout { role, admits_zero, span } = layout;
        let dimensions: Vec<usize> = outer.iter().copied().map(length).collect();
        let size = dimensions.iter().fold(1, |size: usize, &length| size.saturating_mul(length));
        limits::ELEMENTS.check(size, span)?;
        self.spend(outer.len() + name.len() / 16, span)?;
        self.nested(span, |builder| match *ty {
            Type::Array(ref element, range) => {
                let outer = [outer, &[range]].concat();
                builder.store_for(&format!("{name}[]"), element, &outer, layout)
            }
            Type::Record(ref fields) => {
                let store = |(field, ty): &(Rc<str>, Type)| {
                    builder.store_for(&format!("{name}.{field}"), ty, outer, layout)
                };
                Ok(Store::Fields(fields.iter().map(store).collect::<Result<_>>()?))
            }
            Type::Real => Ok(Store::Nothing(dimensions.into())),
            Type::Void => error(span, "only a function can be `void`"),
            Type::Clock | Type::Channel { .. } if role != Role::State => {
                error(span, "a clock or a channel cannot be constant, or local to a function")
            }
            Type::Clock => {
                let first = builder.automata.clocks.len() + 1;
                limits::CLOCKS.check(first - 1 + size, span)?;
                builder.automata.clocks.extend(element_names(name, outer));
                Ok(Store::Numbered { first, dimensions: dimensions.into() })
            }
            Type::Channel { is_urgent, is_broadcast } => {
                let first = builder.automata.channels.len();
                limits::CHANNELS.check(first + size, span)?;
                builder.spend(size * (name.len() / 16), span)?;
                let channel = |name| Channel { name, is_broadcast, is_urgent, priority: 0 };
                builder.automata.channels.extend(element_names(name, outer).map(channel));
                Ok(Store::Numbered { first, dimensions: dimensions.into() })
            }
            Type::Integer { .. } | Type::Boolean => {
                let range = ty.range().unwrap_or(Interval::BIT);
                let range = if admits_zero { range.join(Interval::point(0)) } else { range };
                let before = builder.automata.variables.len();
                let variable = if role == Role::Scratch {
                    builder.scratch(name, dimensions, range)
                } else {
                    let initial = vec![0.clamp(range.low, range.high); size];
                    let (name, is_boolean) = (name.into(), *ty == Type::Boolean);
                    let variable = Variable { name, dimensions, range, is_boolean, role, initial };
                    builder.automata.declare(variable)
                };
                builder.cells += size * (builder.automata.variables.len() - before);
                limits::CELLS.check(builder.cells, span)?;
                Ok(Store::Variable(variable))
            }
        })
    }

    pub(super) fn indexed(&mut self, array: &Expr, index: &Expr) -> Result<Value> {
        let mut place = match self.value(array)? {
            Value::Place(place) => place,
            _ => return error(array.span, "this is not an array"),
        };
        if self.effects.has_any(index) {
            self.settle_indices(&mut place, array.span);
        }
        let position = self.integer(index)?;
        if let Type::Array(_, range) = place.ty {
            let position = self.terms().offset(position, -range.low);
            return Ok(Value::Place(place.element(position)));
        }
        if self.dialect != Dialect::TChecker || !matches!(array.kind, Kind::Name(_)) {
            return error(array.span, "this is not an array");
        }
        // In TChecker each variable is an array, if only of one element.
        let is_first = self.terms().is(position, 0);
        self.require(is_first, "the index is out of bounds".into(), index.span);
        Ok(Value::Place(place))
    }

    pub(super) fn selected(&mut self, record: &Expr, name: &Name) -> Result<Value> {
        let value = self.value(record)?;
        let Value::Place(place @ Place { ty: Type::Record(fields), .. }) = &value else {
            return error(record.span, "this is not a structure");
        };
        let names = || fields.iter().map(|(name, _)| &**name);
        let Some(position) = names().position(|field| field == &*name.text) else {
            let error = Diagnostic::at(name.span, format!("there is no field `{}`", name.text));
            return Err(suggest(error, &name.text, names()).into());
        };
        Ok(Value::Place(place.field(position)))
    }

    pub(super) fn settle_indices(&mut self, place: &mut Place, span: Span) {
        for index in &mut place.indices {
            *index = self.settled(*index, span);
        }
    }

    /// For a place that is read many times.
    pub(super) fn share_indices(&mut self, place: &mut Place, span: Span) {
        for index in &mut place.indices {
            *index = self.shared(*index, span);
        }
    }

    /// For a place that may never be read, but whose indices must be in bounds all the same.
    pub(super) fn check_indices(&mut self, place: &Place, span: Span) {
        for (&index, length) in place.indices.iter().zip(self.lengths(&place.store)) {
            let checked = self.terms().apply(Read::Index(length), [index]);
            self.discard(checked, span);
        }
    }

    /// The dimensions of a leaf, which start with those of the arrays around it.
    fn lengths(&self, store: &Store) -> Vec<usize> {
        match store {
            &Store::Variable(id) => self.automata.variable(id).dimensions.clone(),
            Store::Numbered { dimensions, .. } | Store::Nothing(dimensions) => dimensions.to_vec(),
            Store::Fields(fields) => {
                fields.iter().map(|it| self.lengths(it)).max_by_key(Vec::len).unwrap_or_default()
            }
        }
    }

    /// The value of an integer or a boolean, or the number of a clock or a channel.
    pub(super) fn read(&mut self, place: &Place) -> Term {
        match &place.store {
            &Store::Variable(id) => {
                let variable = self.automata.variable(id);
                match self.position(&place.indices, &variable.dimensions) {
                    Some(element) if variable.role == Role::Constant => {
                        let value = variable.initial[element];
                        self.terms().int(value)
                    }
                    _ => self.terms().apply(Read::Variable(id), &place.indices[..]),
                }
            }
            Store::Numbered { first, dimensions } => {
                let mut number = self.terms().int(0);
                for (&index, &length) in place.indices.iter().zip(&**dimensions) {
                    let is_inside = self.position(&[index], &[length]).is_some();
                    let terms = self.terms();
                    let index =
                        if is_inside { index } else { terms.apply(Read::Index(length), [index]) };
                    let length = terms.int(length as i64);
                    let row = terms.arithmetic(Arithmetic::Multiply, number, length);
                    number = terms.arithmetic(Arithmetic::Add, row, index);
                }
                self.terms().offset(number, *first as i64)
            }
            Store::Fields(_) | Store::Nothing(_) => unreachable!("only leaves are read"),
        }
    }

    /// In row-major order, if all the indices are literals within bounds.
    fn position(&self, indices: &[Term], dimensions: &[usize]) -> Option<usize> {
        indices.iter().zip(dimensions).try_fold(0, |position, (&index, &length)| {
            let index = usize::try_from(self.literal(index)?).ok()?;
            (index < length).then(|| position * length + index)
        })
    }

    /// The number of a channel, and whether it may be an urgent one.
    pub fn channel(&mut self, expr: &Expr) -> Result<(Term, bool)> {
        if let Kind::Conditional(parts) = &expr.kind {
            let test = self.condition(&parts[0])?;
            let (then, (a, is_urgent)) = self.capture(|builder| builder.channel(&parts[1]))?;
            let (otherwise, b) = self.capture(|builder| builder.channel(&parts[2]))?;
            self.branch(test, then, otherwise, expr.span);
            return Ok((self.terms().ite(test, a, b.0), is_urgent || b.1));
        }
        match self.value(expr)? {
            Value::Place(place @ Place { ty: Type::Channel { is_urgent, .. }, .. }) => {
                Ok((self.read(&place), is_urgent))
            }
            _ => error(expr.span, "expected a channel"),
        }
    }

    /// The numbers of a fixed channel, or of an array of them.
    pub fn channels(&mut self, expr: &Expr) -> Result<Range<usize>> {
        if let (_, Value::Place(place)) = self.unit(|builder| builder.value(expr))?
            && let (Type::Channel { .. }, Store::Numbered { first, dimensions }) =
                (place.ty.element(), &place.store)
            && let Some(row) = self.position(&place.indices, dimensions)
        {
            let size: usize = dimensions[place.indices.len()..].iter().product();
            return Ok(first + row * size..first + (row + 1) * size);
        }
        error(expr.span, "expected a channel or an array of them, with constant indices in bounds")
    }
}

fn element_names(pattern: &str, dimensions: &[Interval]) -> impl Iterator<Item = String> {
    let mut names = vec![pattern.to_owned()];
    for range in dimensions {
        let fill = |name: String| {
            (range.low..=range.high).map(move |index| name.replacen("[]", &format!("[{index}]"), 1))
        };
        names = names.into_iter().flat_map(fill).collect();
    }
    names.into_iter()
}
