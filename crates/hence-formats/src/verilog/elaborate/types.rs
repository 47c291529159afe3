//! Types, with their dimensions worked out.

use std::rc::Rc;

use hence_logic::fol::{BitOp, Expr};
use hence_logic::{Diagnostic, Span};
use hence_model::system::Range;

use super::scopes::{Meaning, ScopeId};
use super::{Elaborator, Result, address, limits, possible, refuse, unsupported};
use crate::verilog::syntax::{Base, DataType, Declaration, Dimension, Name, Term, TermKind};
use crate::verilog::values::{Value, Values};

#[derive(Clone)]
pub struct Type {
    pub shape: Shape,
    /// Of one word.
    pub width: Expr,
    /// An unpacked array has several, unless its length is open.
    pub words: usize,
    pub is_signed: bool,
}

#[derive(Clone)]
pub enum Shape {
    Bit,
    Array(Array),
    /// Each field with its lowest bit. An unpacked structure is laid out as a packed one.
    Struct(Vec<(Rc<str>, Rc<Type>, Expr)>),
}

#[derive(Clone)]
pub struct Array {
    pub element: Rc<Type>,
    pub ends: Ends,
    pub is_packed: bool,
}

#[derive(Clone, Copy)]
pub struct Ends {
    pub left: Expr,
    pub right: Expr,
    pub is_descending: bool,
    pub size: Expr,
}

impl Ends {
    pub fn range(self) -> Range {
        let (first, last) =
            if self.is_descending { (self.right, self.left) } else { (self.left, self.right) };
        Range { first, last }
    }

    /// From the right, if they are fixed.
    pub fn indices(self, values: &Values) -> Option<impl DoubleEndedIterator<Item = i64> + use<>> {
        let (right, size) = (values.bounds.fixed(self.right)?, values.bounds.fixed(self.size)?);
        values.bounds.fixed(self.left)?;
        Some((0..size).map(move |it| if self.is_descending { right + it } else { right - it }))
    }
}

impl Type {
    pub fn unpacked(&self) -> Option<&Array> {
        if let Shape::Array(array @ Array { is_packed: false, .. }) = &self.shape {
            Some(array)
        } else {
            None
        }
    }

    /// Whether it is an unpacked array of an open length.
    pub fn is_keyed(&self, values: &Values) -> bool {
        self.unpacked().is_some_and(|it| it.ends.indices(values).is_none())
    }

    /// Those of its cells, in a `family`. `None` if it would need two kinds.
    pub fn keys(&self, values: &Values, family: Option<Range>) -> Option<Option<Range>> {
        match self.unpacked().filter(|_| self.is_keyed(values)) {
            Some(array) => family.is_none().then_some(Some(array.ends.range())),
            None => Some(family),
        }
    }

    /// What follows the name for each word, from the right.
    pub fn subscripts(&self, values: &Values) -> Vec<String> {
        let Some((array, indices)) =
            self.unpacked().and_then(|it| Some((it, it.ends.indices(values)?)))
        else {
            return vec![String::new()];
        };
        let inner = array.element.subscripts(values);
        indices.flat_map(|index| inner.iter().map(move |it| format!("[{index}]{it}"))).collect()
    }

    pub fn ends_of_word(&self, values: &Values) -> Option<(i64, i64)> {
        match &self.shape {
            Shape::Array(array) if !array.is_packed => array.element.ends_of_word(values),
            Shape::Array(Array { element, ends, .. }) if matches!(element.shape, Shape::Bit) => {
                values.bounds.fixed(ends.left).zip(values.bounds.fixed(ends.right))
            }
            _ => None,
        }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn bit_type(&self, is_signed: bool) -> Rc<Type> {
        Rc::new(Type { shape: Shape::Bit, width: self.exprs.int(1), words: 1, is_signed })
    }

    /// `[size - 1 : 0]`.
    pub(super) fn ends_for(&self, size: Expr) -> Ends {
        Ends {
            left: self.values.bounds.plus(size, -1),
            right: self.exprs.int(0),
            is_descending: true,
            size,
        }
    }

    pub(super) fn vector_type(&self, width: Expr, is_signed: bool) -> Rc<Type> {
        let array =
            Array { element: self.bit_type(false), ends: self.ends_for(width), is_packed: true };
        Rc::new(Type { shape: Shape::Array(array), width, words: 1, is_signed })
    }

    pub(super) fn array_type(
        &mut self,
        element: Rc<Type>,
        ends: Ends,
        is_packed: bool,
        span: Span,
    ) -> Result<Rc<Type>> {
        let (mut width, mut words) = (element.width, element.words);
        possible((!element.is_keyed(&self.values)).then_some(()), span)?;
        if is_packed {
            width = self.values.bounds.product(self.flat_width(&element), ends.size);
            words = 1;
            self.require_width(width, span)?;
        } else if ends.indices(&self.values).is_some() {
            words = words.saturating_mul(
                self.values.bounds.fixed(ends.size).expect("its ends are fixed") as usize,
            );
            limits::WORDS.check(words, span)?;
        } else {
            possible((words == 1).then_some(()), span)?;
            self.note_length(ends.range())?;
        }
        Ok(Rc::new(Type {
            shape: Shape::Array(Array { element, ends, is_packed }),
            width,
            words,
            is_signed: false,
        }))
    }

    /// Of all its words together.
    pub(super) fn flat_width(&self, ty: &Type) -> Expr {
        if ty.words == 1 {
            ty.width
        } else {
            self.values.bounds.product(ty.width, self.exprs.int(ty.words))
        }
    }

    pub(super) fn require_width(&self, width: Expr, span: Span) -> Result<()> {
        match self.exprs.as_number(width) {
            Some(width) => {
                limits::WIDTH.check(usize::try_from(width.numerator()).unwrap_or(usize::MAX), span)
            }
            None => possible(
                self.exprs
                    .free_variables([width])
                    .iter()
                    .all(|it| !self.values.bounds.ranges.contains_key(it))
                    .then_some(()),
                span,
            ),
        }
    }

    pub(super) fn ends(
        &mut self,
        Dimension { left, right }: &Dimension,
        scope: ScopeId,
    ) -> Result<Ends> {
        let (span, first) = (left.span, self.bound(left, scope)?);
        match right {
            Some(right) => {
                self.bound(right, scope).and_then(|right| self.between(first, right, span))
            }
            None => {
                self.require_plainly(self.exprs.int(1), first, span, "a size must be positive")?;
                let last = self.values.bounds.plus(first, -1);
                Ok(Ends { left: self.exprs.int(0), right: last, is_descending: false, size: first })
            }
        }
    }

    fn between(&mut self, left: Expr, right: Expr, span: Span) -> Result<Ends> {
        let is_descending = self.values.bounds.is_at_most(right, left);
        let (low, high) = if is_descending { (right, left) } else { (left, right) };
        self.require_plainly(
            low,
            high,
            span,
            "the direction of this range depends on an open parameter",
        )?;
        Ok(Ends {
            left,
            right,
            is_descending,
            size: self.values.bounds.plus(self.values.bounds.difference(high, low), 1),
        })
    }

    pub(super) fn require_plainly(
        &self,
        low: Expr,
        high: Expr,
        span: Span,
        complaint: &str,
    ) -> Result<()> {
        let is_open = !self.exprs.is_literal(low) || !self.exprs.is_literal(high);
        let help = is_open.then(|| "a higher least value may settle that, as in `-P N=2..`".into());
        if self.values.bounds.is_at_most(low, high) {
            Ok(())
        } else {
            Err(Diagnostic { help, ..Diagnostic::at(span, complaint) })
        }
    }

    pub(super) fn declared_type(
        &mut self,
        declaration: &Declaration,
        scope: ScopeId,
    ) -> Result<Rc<Type>> {
        let element = self.data_type(&declaration.ty, scope)?;
        self.with_dimensions(element, &declaration.dimensions, false, scope)
    }

    fn with_dimensions(
        &mut self,
        element: Rc<Type>,
        all: &[Dimension],
        is_packed: bool,
        scope: ScopeId,
    ) -> Result<Rc<Type>> {
        all.iter().try_rfold(element, |element, it| {
            let ends = self.ends(it, scope)?;
            self.array_type(element, ends, is_packed, it.left.span)
        })
    }

    /// Once for each scope, since an enumeration declares its members.
    pub(super) fn data_type(&mut self, syntax: &DataType, scope: ScopeId) -> Result<Rc<Type>> {
        if let Some(known) = self.types.get(&(scope, address(syntax))) {
            return Ok(known.clone());
        }
        let base = match &syntax.base {
            Base::Implicit | Base::Bit => self.bit_type(false),
            &Base::Integer(width, is_signed) => self.vector_type(self.exprs.int(width), is_signed),
            Base::Named(name) => match self.as_type(name, scope)? {
                Some(ty) => ty,
                None => return refuse(name.span, "expected a type"),
            },
            Base::Enum(base, members) => self.enumeration(base, members, scope)?,
            Base::Struct { fields, is_union } => self.structure(fields, *is_union, scope)?,
            Base::Interface => return refuse(syntax.span, "only a port can have an interface"),
            Base::Refused(what) => return Err(unsupported(syntax.span, what)),
        };
        let mut ty = self.with_dimensions(base, &syntax.dimensions, true, scope)?;
        syntax.is_signed.into_iter().for_each(|it| Rc::make_mut(&mut ty).is_signed = it);
        self.types.insert((scope, address(syntax)), ty.clone());
        Ok(ty)
    }

    /// If `term` is one.
    pub(super) fn as_type(&mut self, term: &Term, scope: ScopeId) -> Result<Option<Rc<Type>>> {
        if let TermKind::Type(syntax) = &*term.kind {
            return self.data_type(syntax, scope).map(Some);
        }
        match self.meaning(term, scope)? {
            Some(Meaning::Type(ty)) => Ok(Some(ty)),
            Some(Meaning::Argument(term, scope)) => self.as_type(&term, scope),
            _ => Ok(None),
        }
    }

    fn enumeration(
        &mut self,
        base: &DataType,
        members: &[(Name, Option<Term>)],
        scope: ScopeId,
    ) -> Result<Rc<Type>> {
        let ty = match base.base {
            Base::Implicit => self.vector_type(self.exprs.int(32), true),
            _ => self.data_type(base, scope)?,
        };
        let (mut last, one) =
            (None::<Value>, self.values.resize(self.values.constant(1, 1), ty.width, false));
        for (name, given) in members {
            let value = match (given, last) {
                (Some(term), _) => self.constant(term, Some(&ty), scope)?.0,
                (None, Some(last)) => possible(
                    one.and_then(|one| self.values.apply(BitOp::Add, last, one)),
                    name.span,
                )?,
                (None, None) => self.values.filled(Expr::FALSE, ty.width),
            };
            let meaning = self.add_constant(value, ty.clone(), name.span)?;
            self.settle(scope, name, meaning);
            last = Some(value);
        }
        Ok(ty)
    }

    fn structure(
        &mut self,
        declared: &[Declaration],
        is_union: bool,
        scope: ScopeId,
    ) -> Result<Rc<Type>> {
        let (mut fields, mut width) = (Vec::new(), self.exprs.int(0));
        for field in declared.iter().rev() {
            let (element, span) = (self.data_type(&field.ty, scope)?, field.name.span);
            let ty = self.with_dimensions(element, &field.dimensions, true, scope)?;
            if field.value.is_some() || ty.unpacked().is_some() {
                return Err(unsupported(
                    span,
                    "a field with a default, or of the type of an unpacked array",
                ));
            }
            if is_union && !fields.is_empty() && width != ty.width {
                return Err(unsupported(span, "a union of different widths"));
            }
            let offset = if is_union { self.exprs.int(0) } else { width };
            width = self.values.bounds.sum(offset, ty.width);
            self.require_width(width, span)?;
            fields.push((field.name.text.clone(), ty, offset));
        }
        fields.reverse();
        Ok(Rc::new(Type { shape: Shape::Struct(fields), width, words: 1, is_signed: false }))
    }
}
