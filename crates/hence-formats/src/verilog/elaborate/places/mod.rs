//! The part of a variable that a name with selections means.

mod access;

use std::rc::Rc;

use hence_logic::fol::{Expr, IBig};
use hence_logic::{Diagnostic, Span};

use super::cells::{Role, SignalId};
use super::scopes::{Meaning, ScopeId};
use super::types::{Array, Ends, Shape, Type};
use super::{Elaborator, Result, possible, refuse, unsupported};
use crate::spelling;
use crate::verilog::syntax::{Name, Slicing, Term, TermKind};
use crate::verilog::values::{Form, Value};

#[derive(Clone)]
pub struct Place {
    pub signal: SignalId,
    pub ty: Rc<Type>,
    /// Where it may be, as its indices have it. No two are meant at once.
    parts: Vec<Part>,
    /// One of them is always meant. Otherwise an index may be out of range.
    is_total: bool,
    key: Option<Expr>,
}

#[derive(Clone, Copy)]
struct Part {
    guard: Expr,
    /// The first, if the place has several.
    word: usize,
    offset: Expr,
    /// How many of the lowest and of the highest bits of the place lie outside the vector.
    cut: (i64, i64),
}

/// A number, and whether it is signed.
type Index = (Value, bool);

impl Elaborator<'_> {
    pub(super) fn whole(&self, signal: SignalId) -> Place {
        let (own, part) = (
            &self.signals[signal.index()],
            Part { guard: Expr::TRUE, word: 0, offset: self.exprs.int(0), cut: (0, 0) },
        );
        Place {
            signal,
            ty: own.ty.clone(),
            parts: vec![part],
            is_total: true,
            key: own.family.map(|it| it.index),
        }
    }

    pub(super) fn place(&mut self, term: &Term, scope: ScopeId) -> Result<Place> {
        match self.meaning(term, scope)? {
            Some(Meaning::Signal(signal)) => return Ok(self.whole(signal)),
            Some(Meaning::Argument(term, scope)) => return self.place(&term, scope),
            Some(Meaning::Genvar) => {
                return refuse(term.span, "a genvar has a value only in its loop");
            }
            Some(_) => return refuse(term.span, "expected a variable, a net or a parameter"),
            None => {}
        }
        let (TermKind::Field(owner, _) | TermKind::Index(owner, _) | TermKind::Slice(owner, ..)) =
            &*term.kind
        else {
            // A value that is selected from.
            let (value, is_signed) = self.value(term, scope)?;
            let cell = self.add_plain_cell(Role::Constant, value, term.span)?;
            let signal = self.signal_of(self.vector_type(value.width, is_signed), vec![cell], None);
            return Ok(self.whole(signal));
        };
        if let (TermKind::Field(_, name), Some(Meaning::Member(inner, key))) =
            (&*term.kind, self.container(owner, scope)?)
        {
            return self.of_member(inner, key, name);
        }
        let place = self.place(owner, scope)?;
        match &*term.kind {
            TermKind::Field(_, name) => self.field(place, name),
            TermKind::Index(_, index) => self
                .value(index, scope)
                .and_then(|index| self.select(place, index, None, term.span)),
            TermKind::Slice(_, slicing, a, b) => self.slice(place, *slicing, a, b, scope),
            _ => unreachable!("it has an owner"),
        }
    }

    fn of_member(&mut self, family: ScopeId, key: Expr, name: &Name) -> Result<Place> {
        let signal =
            if let Meaning::Signal(it) = self.member_of(family, name)? { Some(it) } else { None };
        let (signal, family) = possible(
            signal.and_then(|it| Some((it, self.signals[it.index()].family?))),
            name.span,
        )?;
        Ok(Place { key: Some(key), ..self.whole(signal) }
            .only_if(self, self.values.bounds.contains(family.range, key)))
    }

    fn field(&mut self, mut place: Place, name: &Name) -> Result<Place> {
        let Shape::Struct(fields) = &place.ty.shape else {
            return Err(unsupported(
                name.span,
                &format!("`.{}` of something that is no structure", name.text),
            ));
        };
        let Some((_, ty, offset)) = fields.iter().find(|it| it.0 == name.text).cloned() else {
            let error = Diagnostic::at(name.span, format!("there is no field `{}`", name.text));
            return Err(spelling::suggest(error, &name.text, fields.iter().map(|it| &*it.0)));
        };
        place.parts.iter_mut().for_each(|it| it.offset = self.values.bounds.sum(it.offset, offset));
        Ok(Place { ty, ..place })
    }

    pub(super) fn as_array(&self, ty: &Type) -> Array {
        match &ty.shape {
            Shape::Array(array) => array.clone(),
            _ => Array {
                element: self.bit_type(false),
                ends: self.ends_for(ty.width),
                is_packed: true,
            },
        }
    }

    fn index_of(&self, number: Expr) -> Index {
        (self.values.number(number, self.exprs.int(64)), true)
    }

    pub(super) fn element_at(&mut self, place: Place, index: Expr, span: Span) -> Result<Place> {
        self.select(place, self.index_of(index), None, span)
    }

    fn slice(
        &mut self,
        place: Place,
        slicing: Slicing,
        a: &Term,
        b: &Term,
        scope: ScopeId,
    ) -> Result<Place> {
        let (is_descending, second) =
            (self.as_array(&place.ty).ends.is_descending, self.bound(b, scope)?);
        let (index, count) = if slicing == Slicing::Ends {
            let (first, bounds) = (self.bound(a, scope)?, &self.values.bounds);
            let distance = if is_descending {
                bounds.difference(first, second)
            } else {
                bounds.difference(second, first)
            };
            (self.index_of(second), bounds.plus(distance, 1))
        } else {
            (self.value(a, scope)?, second)
        };
        self.require_plainly(
            self.exprs.int(1),
            count,
            a.span,
            "this selection is empty, or against the direction of the range",
        )?;
        let is_from_left =
            slicing == if is_descending { Slicing::Downwards } else { Slicing::Upwards };
        self.select(place, index, Some((count, is_from_left)), a.span)
    }

    /// An element; or with a count, that many, of which `index` names the rightmost unless it is from the left.
    fn select(
        &mut self,
        place: Place,
        index: Index,
        slice: Option<(Expr, bool)>,
        span: Span,
    ) -> Result<Place> {
        let (exprs, Array { element, ends, is_packed }) = (self.exprs, self.as_array(&place.ty));
        let (count, is_from_left) = slice.unwrap_or((exprs.int(1), false));
        let ty = match slice {
            Some(_) => self.array_type(element.clone(), self.ends_for(count), is_packed, span)?,
            None => element.clone(),
        };
        if place.parts.iter().any(|it| it.cut != (0, 0)) {
            return refuse(span, "nothing can be selected from a part that is out of range");
        }
        let (bounds, back) = (
            &self.values.bounds,
            if is_from_left { self.values.bounds.plus(count, -1) } else { exprs.int(0) },
        );
        let fixed = [ends.right, ends.size, count, back].map(|it| bounds.fixed(it));
        if let ([Some(right), Some(size), Some(count), Some(back)], Form::Bits) =
            (fixed, index.0.form)
        {
            let (candidates, is_total) =
                self.candidates(index, Ends { size: exprs.int(size), ..ends }, right, count, back);
            self.spend(candidates.len() * place.parts.len(), span)?;
            let mut parts = Vec::new();
            for (part, &(guard, distance)) in
                place.parts.iter().flat_map(|part| candidates.iter().map(move |it| (part, it)))
            {
                let (bounds, outside) =
                    (&self.values.bounds, ((-distance).max(0), (distance + count - size).max(0)));
                let mut part = Part { guard: exprs.and([part.guard, guard]), ..*part };
                if outside != (0, 0) {
                    let Some(width) = bounds.fixed(element.width).filter(|_| is_packed) else {
                        return Err(unsupported(
                            span,
                            "a slice of an array that may be out of range",
                        ));
                    };
                    part.cut = (outside.0 * width, outside.1 * width);
                }
                match is_packed {
                    true => {
                        part.offset = bounds.sum(
                            part.offset,
                            bounds.product(exprs.int(distance.max(0)), element.width),
                        )
                    }
                    false => part.word += distance as usize * element.words,
                }
                parts.push(part);
            }
            return Ok(Place { ty, parts, is_total: place.is_total && is_total, ..place });
        }
        let number = possible(self.values.integer(index.0, index.1), span)?;
        let (bounds, zero) = (&self.values.bounds, exprs.int(0));
        let distance = if ends.is_descending {
            bounds.difference(number, ends.right)
        } else {
            bounds.difference(ends.right, number)
        };
        let distance = bounds.difference(distance, back);
        let fits = exprs.and([
            bounds.at_most(zero, distance),
            bounds.at_most(bounds.sum(distance, count), ends.size),
        ]);
        possible((slice.is_none() || is_packed && fits == Expr::TRUE).then_some(()), span)?;
        let mut place = Place {
            key: if place.ty.is_keyed(&self.values) { Some(number) } else { place.key },
            ..place
        };
        if is_packed {
            place.parts.iter_mut().for_each(|it| {
                it.offset = bounds.sum(it.offset, bounds.product(distance, element.width))
            });
        } else if let Some(size) =
            bounds.fixed(ends.size).filter(|_| !place.ty.is_keyed(&self.values))
        {
            let at = |part: Part, at: i64| Part {
                guard: exprs.and([part.guard, bounds.equal(distance, exprs.int(at))]),
                word: part.word + at as usize * element.words,
                ..part
            };
            place.parts = place
                .parts
                .iter()
                .flat_map(|&part| (0..size).map(move |it| at(part, it)))
                .collect();
        }
        Ok(Place { ty, ..place }.only_if(self, fits))
    }

    /// The distances from the right end that `index` can give, each with its condition; and whether it gives no other.
    fn candidates(
        &self,
        (index, is_signed): Index,
        ends: Ends,
        right: i64,
        count: i64,
        back: i64,
    ) -> (Vec<(Expr, i64)>, bool) {
        let (bits, size) =
            (self.values.bits, self.values.bounds.fixed(ends.size).expect("it is fixed"));
        let (width, sign) = (bits.width(index.term), if ends.is_descending { 1 } else { -1 });
        let all = IBig::ONE << width as usize;
        let least = if is_signed { -(&all >> 1) } else { IBig::ZERO };
        if let Some(value) = bits.as_constant(index.term) {
            let value = if value >= &least + &all { value - all } else { value };
            let distance = i64::try_from((value - right) * sign - back)
                .ok()
                .filter(|it| (1 - count..size).contains(it));
            return (Vec::from_iter(distance.map(|it| (Expr::TRUE, it))), distance.is_some());
        }
        let values = (1 - count..size)
            .map(|distance| (IBig::from(right) + (distance + back) * sign, distance));
        let possible = values.filter(|it| least <= it.0 && it.0 < &least + &all);
        let found = Vec::from_iter(possible.map(|(value, distance)| {
            (bits.equal(index.term, bits.constant(value, width)), distance)
        }));
        let is_total = IBig::from(found.len()) == all;
        (found.into_iter().filter(|it| it.0 != Expr::FALSE).collect(), is_total)
    }
}

impl Place {
    fn only_if(mut self, elaborator: &Elaborator, condition: Expr) -> Self {
        self.parts.iter_mut().for_each(|it| it.guard = elaborator.exprs.and([it.guard, condition]));
        self.parts.retain(|it| it.guard != Expr::FALSE);
        Self { is_total: self.is_total && condition == Expr::TRUE, ..self }
    }
}
