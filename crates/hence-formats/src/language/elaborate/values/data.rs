//! Declaring enumerations and data.

use std::rc::Rc;
use std::sync::OnceLock;

use hence_logic::fol::{self, Compound, CompoundId, Definition, Expr, Op, Sort, SymbolId};
use hence_logic::{Diagnostic, Span};

use super::{Constructor, Data, INT, Recursion, Type};
use crate::language::elaborate::{
    Elaborator, Meaning, Result, Scope, distinct, refuse, refuse_with,
};
use crate::language::syntax::{self, Name, TypeKind};

impl<'a> Elaborator<'a> {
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
            return refuse_with(
                name.span,
                format!("`{}` has no finite value", name.text),
                "values of a `codata` may be infinitely deep",
            );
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
