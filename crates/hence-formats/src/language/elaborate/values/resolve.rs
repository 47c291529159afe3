//! From types as they are written to [`Type`].

use std::rc::Rc;

use hence_logic::fol::{self, Expr};
use hence_logic::{Diagnostic, Span};

use super::{Buffer, Channel, Data, Map, Type};
use crate::language::elaborate::{Elaborator, Result, Scope, distinct, refuse, refuse_with};
use crate::language::limits;
use crate::language::syntax::{self, Binder, Name, Term, TypeKind};
use crate::spelling;

impl<'a> Elaborator<'a> {
    /// A type whose bounds never change.
    pub fn constant_type(&mut self, written: &'a syntax::Type) -> Result<Type> {
        fn bounds(ty: &Type) -> Vec<Expr> {
            let own = match ty {
                Type::Int(low, high) => low.iter().chain(high).copied().collect(),
                _ => Vec::new(),
            };
            own.into_iter().chain(ty.parts().into_iter().flat_map(bounds)).collect()
        }
        let ty = self.resolve(written, &Scope::default())?;
        self.require_constant(&bounds(&ty), written.span)?;
        Ok(ty)
    }

    /// A type without channels.
    pub fn value_type(&mut self, written: &'a syntax::Type, scope: &Scope<'a>) -> Result<Type> {
        let ty = self.resolve(written, scope)?;
        require_values(&ty, written.span)?;
        Ok(ty)
    }

    /// A type that can be a key, or lie in a sequence or in data.
    pub fn inner_type(&mut self, written: &'a syntax::Type, scope: &Scope<'a>) -> Result<Type> {
        let ty = self.value_type(written, scope)?;
        self.require_storable(&ty, written.span)?;
        Ok(ty)
    }

    pub fn require_storable(&self, ty: &Type, span: Span) -> Result<()> {
        require_values(ty, span)?;
        if !ty.is_canonical() {
            let message = "a map over a large or open part of a type is not supported here";
            return refuse_with(span, message, "use keys such as `int`, or few keys");
        } else if ty.width() == 0 {
            return refuse(span, "a map without keys is not supported here");
        }
        Ok(())
    }

    fn resolve(&mut self, written: &'a syntax::Type, scope: &Scope<'a>) -> Result<Type> {
        let span = written.span;
        let ty = match &*written.kind {
            TypeKind::Named(name) => match self.types.get(&name.text) {
                Some(ty) => return Ok(ty.clone()),
                None => {
                    let error = Diagnostic::at(span, format!("there is no type `{}`", name.text));
                    return Err(spelling::suggest(
                        error,
                        &name.text,
                        self.types.keys().map(String::as_str),
                    )
                    .into());
                }
            },
            TypeKind::Range(low, high) => {
                Type::Int(Some(self.integer(low, scope)?), Some(self.integer(high, scope)?))
            }
            TypeKind::Enum(members) => {
                let name = spelling::one_line(self.sources.text(span));
                self.enumeration(name, members, span)?
            }
            TypeKind::Symbols(members) => {
                let members = Vec::from_iter(members.iter().map(|it| it.text.clone()));
                Type::Data(Rc::new(Data::enumeration(
                    format!("{{{}}}", members.join(", ")),
                    members.into_iter(),
                )))
            }
            TypeKind::Bits(width) => self.bits_type(width, scope)?,
            TypeKind::Map(key, element) => {
                let (key, element) = (self.inner_type(key, scope)?, self.resolve(element, scope)?);
                Type::Map(self.map_type(key, element, false))
            }
            TypeKind::Set(key) => {
                let key = self.inner_type(key, scope)?;
                Type::Map(self.map_type(key, Type::Bool, true))
            }
            TypeKind::Sequence(element) => {
                Type::Sequence(Rc::new(self.inner_type(element, scope)?))
            }
            TypeKind::Record(binders) if binders.is_empty() => {
                return refuse(span, "a record needs a field");
            }
            TypeKind::Record(binders) => {
                let fields = self.bound(binders, |this, ty| this.value_type(ty, scope))?;
                Type::Record(Rc::new(
                    fields.into_iter().map(|(name, ty)| (name.text.clone(), ty)).collect(),
                ))
            }
            TypeKind::Channel { message, capacity, lossy } => {
                let message = self.inner_type(message, scope)?;
                let buffer = match capacity {
                    Some(capacity) => self.buffer(capacity, scope)?,
                    None => Buffer::Sequence(None),
                };
                Type::Channel(Rc::new(Channel { message, buffer, lossy: *lossy }))
            }
        };
        self.require_moderate(&ty, span)?;
        Ok(ty)
    }

    /// Names for types and values let a short text describe a huge one.
    pub fn require_moderate(&mut self, ty: &Type, span: Span) -> Result<()> {
        fn measure(ty: &Type) -> (usize, usize) {
            let parts = ty.parts().into_iter().map(measure);
            parts.fold((1, 1), |(size, depth), part| (size + part.0, depth.max(part.1 + 1)))
        }
        let (size, depth) = measure(ty);
        limits::TYPE_DEPTH.check(depth, span)?;
        limits::CELLS.check(size.max(ty.width()), span)?;
        self.spend(size, span)
    }

    /// Each name with its type.
    pub fn bound<T: Clone>(
        &mut self,
        binders: &'a [Binder],
        mut resolve: impl FnMut(&mut Self, &'a syntax::Type) -> Result<T>,
    ) -> Result<Vec<(&'a Name, T)>> {
        distinct(binders.iter().flat_map(|binder| &binder.names))?;
        let mut all = Vec::new();
        for binder in binders {
            let ty = resolve(self, &binder.ty)?;
            all.extend(binder.names.iter().map(|name| (name, ty.clone())));
        }
        Ok(all)
    }

    pub fn map_type(&mut self, key: Type, element: Type, is_set: bool) -> Rc<Map> {
        let keys = self.candidates(&key).and_then(|candidates| {
            let mut keys = Vec::new();
            self.work += candidates.len();
            for cells in candidates {
                if self.exprs.as_bool(self.fits(None, &key, &cells))? {
                    keys.push(cells);
                }
            }
            Some(Rc::new(keys))
        });
        let is_total = self.unknown("key", &key).1 == Expr::TRUE;
        Rc::new(Map { key, element, keys, is_total, is_set })
    }

    /// A size, which may be open if it is surely positive.
    fn size(&mut self, written: &'a Term, scope: &Scope<'a>, what: &str) -> Result<Expr> {
        let size = self.integer(written, scope)?;
        self.require_constant(&[size], written.span)?;
        if self.exprs.is_literal(size) || self.bounds.of(size).low >= Some(1.into()) {
            return Ok(size);
        }
        refuse_with(
            written.span,
            format!("an open {what} must be at least 1"),
            "say so with `where`",
        )
    }

    pub fn bits_type(&mut self, written: &'a Term, scope: &Scope<'a>) -> Result<Type> {
        let width = self.size(written, scope, "width")?;
        let width = self.normal_width(width);
        if !self.exprs.is_literal(width) {
            return Ok(Type::Word(width));
        }
        match self.count(width, written.span)? {
            0 => refuse(written.span, "a width must be at least 1"),
            width => {
                Ok(limits::WIDTH.check(width, written.span).map(|()| Type::Bits(width as u32))?)
            }
        }
    }

    fn buffer(&mut self, written: &'a Term, scope: &Scope<'a>) -> Result<Buffer> {
        let capacity = self.size(written, scope, "capacity")?;
        Ok(
            match self
                .exprs
                .is_literal(capacity)
                .then(|| self.count(capacity, written.span))
                .transpose()?
            {
                Some(0) => Buffer::Rendezvous,
                Some(count @ ..=limits::LISTED) => Buffer::Slots(count),
                _ => Buffer::Sequence(Some(capacity)),
            },
        )
    }

    /// The value of an integer that must be known and not negative. A huge one is `u32::MAX`.
    pub fn count(&self, number: Expr, span: Span) -> Result<usize> {
        match self.exprs.as_number(number).map(fol::RBig::numerator) {
            Some(number) if *number < 0.into() => refuse(span, "this cannot be negative"),
            Some(number) => Ok(u32::try_from(number).unwrap_or(u32::MAX) as usize),
            None => refuse(span, "this must be a fixed number"),
        }
    }
}

pub fn require_values(ty: &Type, span: Span) -> Result<()> {
    if ty.has_channel() {
        return refuse_with(
            span,
            "a channel cannot be used here",
            "it is a variable, or in a map that is one, for `send`, `receive` and `len`",
        );
    }
    Ok(())
}
