//! From types as they are written to [`Type`].

use std::rc::Rc;
use std::sync::OnceLock;

use hence_logic::fol::{self, Compound, CompoundId, Definition, Expr, Op, Sort, SymbolId};
use hence_logic::{Diagnostic, Span};

use super::{Buffer, Channel, Constructor, Data, INT, Map, Recursion, Type};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, distinct, refuse};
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
            return Err(Diagnostic::at(span, message)
                .with_help("use keys such as `int`, or few keys")
                .into());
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
        let error = Diagnostic::at(written.span, format!("an open {what} must be at least 1"));
        Err(error.with_help("say so with `where`").into())
    }

    pub fn bits_type(&mut self, written: &'a Term, scope: &Scope<'a>) -> Result<Type> {
        let width = self.size(written, scope, "width")?;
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

    pub fn enumeration(&mut self, name: String, members: &'a [Name], span: Span) -> Result<Type> {
        if members.is_empty() {
            return refuse(span, "an enumeration needs a member");
        }
        let data = Data::enumeration(name, members.iter().map(|member| member.text.clone()));
        self.define_constructors(data, members.iter())
    }

    fn define_constructors(
        &mut self,
        data: Data,
        names: impl Iterator<Item = &'a Name>,
    ) -> Result<Type> {
        let data = Rc::new(data);
        for (tag, name) in names.enumerate() {
            self.define(name, Meaning::Constructor(data.clone(), tag))?;
        }
        Ok(Type::Data(data))
    }

    pub fn data_type(&mut self, written: &'a syntax::Data) -> Result<Type> {
        let (name, mut constructors) = (&written.name, Vec::new());
        distinct(
            written.constructors.iter().flat_map(|each| &each.1).flat_map(|binder| &binder.names),
        )?;
        for (constructor, binders) in &written.constructors {
            let fields = self.bound(binders, |this, ty| match &*ty.kind {
                TypeKind::Named(other) if other.text == name.text => Ok(None),
                _ => this.inner_type(ty, &Scope::default()).map(Some).map_err(|refusal| {
                    let is_itself = refusal
                        .diagnostic
                        .span
                        .is_some_and(|it| this.sources.text(it) == name.text);
                    let message = format!(
                        "`{}` inside another type is not supported in its own fields",
                        name.text
                    );
                    if is_itself { Diagnostic::at(ty.span, message).into() } else { refusal }
                }),
            })?;
            let fields = fields.into_iter().map(|(name, ty)| (name.text.clone(), ty)).collect();
            constructors.push(Constructor { name: constructor.text.clone(), fields });
        }
        let mut data = Data { name: name.text.clone(), constructors, recursion: None };
        let recurs = |each: &Constructor| each.fields.iter().any(|field| field.1.is_none());
        if !written.coinductive && data.constructors.iter().all(recurs) {
            let error = Diagnostic::at(name.span, format!("`{}` has no finite value", name.text));
            return Err(error.with_help("values of a `codata` may be infinitely deep").into());
        } else if data.constructors.iter().any(recurs) {
            let sort = self.data_sort(&data, written.coinductive);
            data.recursion =
                Some(Recursion { sort, coinductive: written.coinductive, validity: None });
            let validity = self.validity(&data, sort, written.coinductive);
            data.recursion.iter_mut().for_each(|recursion| recursion.validity = validity);
        }
        let ty = self.define_constructors(data, written.constructors.iter().map(|each| &each.0))?;
        self.require_moderate(&ty, name.span)?;
        Ok(ty)
    }

    fn data_sort(&mut self, data: &Data, coinductive: bool) -> CompoundId {
        let declared =
            fol::Data { name: data.name.clone(), coinductive, constructors: OnceLock::new() };
        let id = self.exprs.compound_sort(Compound::Data(declared));
        let mut constructors = Vec::new();
        for (tag, constructor) in data.constructors.iter().enumerate() {
            let mut fields = Vec::new();
            for (name, ty) in &constructor.fields {
                let Some(ty) = ty else {
                    fields.push((name.clone(), Sort::Compound(id)));
                    continue;
                };
                for cell in self.cells(ty) {
                    self.bounds.declare(Op::Field(id, tag, fields.len()), &cell.domain);
                    fields.push((format!("{name}{}", cell.suffix), cell.sort));
                }
            }
            constructors.push(fol::Constructor { name: constructor.name.clone(), fields });
        }
        if let Compound::Data(declared) = self.exprs.compound(id) {
            declared.constructors.get_or_init(|| constructors);
        }
        id
    }

    /// See [`Recursion::validity`].
    fn validity(&mut self, data: &Data, id: CompoundId, coinductive: bool) -> Option<SymbolId> {
        let exprs = self.exprs;
        let value = exprs.variable("value", Sort::Compound(id));
        let depth = if coinductive { self.unknown("depth", &INT).0 } else { Vec::new() };
        let parameters = [&[value][..], &depth].concat();
        let sorts = parameters.iter().map(|&each| exprs.sort(each)).collect();
        let symbol = exprs.declare(format!("is_{}", data.name), sorts, Sort::Bool);
        let less_deep: Vec<Expr> =
            depth.iter().map(|&depth| exprs.add(depth, exprs.int(-1))).collect();
        let (mut conditions, mut is_needed) = (Vec::new(), false);
        for (tag, constructor) in data.constructors.iter().enumerate() {
            for ((_, ty), place) in constructor.fields.iter().zip(data.places(tag)) {
                let cells: Vec<Expr> =
                    place.map(|at| exprs.apply(Op::Field(id, tag, at), &[value])).collect();
                let fits = match ty {
                    Some(ty) => self.fits(None, ty, &cells),
                    None => exprs.apply(Op::Apply(symbol), &[&cells[..], &less_deep].concat()),
                };
                is_needed |= ty.is_some() && fits != Expr::TRUE;
                conditions.push(exprs.implies(self.is_built_by(data, tag, &[value]), fits));
            }
        }
        let is_deep_enough = depth.iter().map(|&depth| exprs.at_most(depth, exprs.int(0)));
        let body = exprs.or(is_deep_enough.chain([exprs.and(conditions)]));
        exprs.symbol(symbol).definition.get_or_init(|| Definition { parameters, body });
        is_needed.then_some(symbol)
    }
}

pub fn require_values(ty: &Type, span: Span) -> Result<()> {
    if ty.has_channel() {
        let error = Diagnostic::at(span, "a channel cannot be used here");
        return Err(error
            .with_help("it is a variable, or in a map that is one, for `send`, `receive` and `len`")
            .into());
    }
    Ok(())
}
