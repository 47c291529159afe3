//! Constants, types, functions and axioms.

use std::sync::Arc;

use hence_logic::fol::{Compound, Expr, Linear};
use hence_logic::{Diagnostic, Span};
use hence_model::system::proof::Axiom;

use super::names::declared_twice;
use super::values::{Type, Value, require_values};
use super::{Elaborator, Meaning, Result, Scope, bounds, refuse};
use crate::language::syntax::{Constant, Declaration, Name, Role, Term, TypeKind};
use crate::one_line;

impl<'a> Elaborator<'a> {
    pub fn declaration(&mut self, declaration: &'a Declaration) -> Result<()> {
        let (name, ty) = match declaration {
            Declaration::Constant(constant) => return self.constant(constant, self.values),
            Declaration::Function(function) => return self.function(function),
            Declaration::Axiom(name, term) => return self.axiom(name.as_ref(), term),
            Declaration::Operation(name, parameters, fact) => {
                return self.operation(name, parameters, fact);
            }
            Declaration::Type(name, None) => {
                (name, Type::Opaque(self.exprs.compound_sort(Compound::Opaque(name.text.clone()))))
            }
            Declaration::Type(name, Some(written)) => match &*written.kind {
                TypeKind::Enum(members) => {
                    (name, self.enumeration(name.text.clone(), members, written.span)?)
                }
                _ => (name, self.constant_type(written)?),
            },
            Declaration::Data(data) => (&data.name, self.data_type(data)?),
            Declaration::Import { .. } | Declaration::System(_) | Declaration::Extension(..) => {
                return Ok(());
            }
        };
        self.types.insert(name.text.clone(), ty).map_or(Ok(()), |_| declared_twice(name))
    }

    fn axiom(&mut self, name: Option<&Name>, term: &'a Term) -> Result<()> {
        let read = |this: &mut Self| this.unprimed(|this| this.condition(term, &Scope::default()));
        if name.is_some_and(|name| self.without.contains(&name.text)) {
            return self.apart(read).map(drop);
        }
        let (condition, span) = (read(self)?, term.span);
        let name = name.map_or_else(|| one_line(self.sources.text(span)), |it| it.text.clone());
        Arc::make_mut(&mut self.system.book).axioms.push(Axiom { name, span, condition });
        self.constrain(condition, span, "this axiom is false")
    }

    pub fn constant(&mut self, constant: &'a Constant, values: &'a [(String, Term)]) -> Result<()> {
        let (name, scope) = (&constant.name, Scope::default());
        let ty = constant.ty.as_ref().map(|ty| self.constant_type(ty)).transpose()?;
        ty.iter().try_for_each(|ty| require_values(ty, name.span))?;
        let given = values.iter().rfind(|each| each.0 == name.text).map(|each| &each.1);
        let written = given.or(constant.value.as_ref());
        let value = match (ty, written) {
            (Some(ty), Some(term)) => Value::new(ty.clone(), self.first_value(term, &scope, &ty)?),
            (None, Some(term)) => self.untyped_constant(term, constant.value.as_ref())?,
            (Some(ty), None) => self.open_constant(name, ty)?,
            (None, None) => return refuse(name.span, "a constant needs a type or a value"),
        };
        self.define_constant(constant, value, written.is_some())
    }

    /// Takes its `where` for granted.
    pub fn define_constant(
        &mut self,
        constant: &'a Constant,
        value: Value,
        is_given: bool,
    ) -> Result<()> {
        let (name, scope) = (&constant.name, Scope::default());
        self.define(name, Meaning::Value(value))?;
        let Some(term) = &constant.condition else { return Ok(()) };
        let condition = self.unprimed(|this| this.condition(term, &scope))?;
        let which = if is_given { "this is false of the value of" } else { "no value will do for" };
        self.constrain(condition, term.span, &format!("{which} `{}`", name.text))
    }

    /// Its type is that of the value in the file, also where `-D` gives another.
    fn untyped_constant(&mut self, term: &'a Term, in_file: Option<&'a Term>) -> Result<Value> {
        let scope = Scope::default();
        let Some(usual) = in_file.filter(|usual| usual.span != term.span) else {
            return self.unprimed(|this| this.term(term, &scope, None));
        };
        let ty = self.apart(|this| this.term(usual, &scope, None))?.0.ty.widened();
        Ok(Value::new(ty.clone(), self.first_value(term, &scope, &ty)?))
    }

    pub fn open_constant(&mut self, name: &Name, ty: Type) -> Result<Value> {
        let variable = self.declare(name, &ty, Role::Own, None)?;
        let symbols = self.variables[variable].symbols.clone();
        for symbol in &symbols {
            self.system.variables[self.ids[symbol].index()].frozen = true;
        }
        let fits = self.fits(None, &ty, &symbols);
        self.constrain(fits, name.span, "its type has no value")?;
        Ok(Value::new(ty, symbols))
    }

    /// Takes a condition on constants for granted. What bounds one of them goes into its domain.
    pub fn constrain(&mut self, condition: Expr, span: Span, complaint: &str) -> Result<()> {
        // A condition must not excuse its own errors.
        self.require_no_fault()?;
        if self.cannot_happen(condition) {
            return Err(Diagnostic::at(span, complaint).into());
        }
        for part in self.exprs.conjuncts(condition) {
            if let Some((slope, stated)) = bounds::stated_bounds(self.exprs, part)
                && let Some(&symbol) =
                    slope.terms.keys().next().filter(|&&it| slope == Linear::leaf(it))
                && let Some(id) = self.ids.get(&symbol)
            {
                let domain = &mut self.system.variables[id.index()].domain;
                *domain = bounds::meet(domain.clone(), stated);
                self.bounds.declare(self.exprs.op(symbol).clone(), domain);
            }
        }
        let rest = self.bounds.trimmed(condition);
        self.system.constraints.extend((rest != Expr::TRUE).then_some(rest));
        Ok(())
    }
}
