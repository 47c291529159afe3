//! Parameters, fixed and open.

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::{Expr, Sort};
use hence_model::system::hierarchy::joined;

use crate::verilog::Scheduling;
use crate::verilog::elaborate::cells::Role;
use crate::verilog::elaborate::scopes::{Meaning, ScopeId};
use crate::verilog::elaborate::types::Type;
use crate::verilog::elaborate::{Elaborator, Result, Setting, possible, refuse};
use crate::verilog::syntax::{Base, Declaration, Term, TermKind};
use crate::verilog::values::Value;

/// Of an open parameter, unless the user says otherwise.
pub const LEAST: i64 = 1;

impl<'a> Elaborator<'a> {
    pub(super) fn parameter(
        &mut self,
        declaration: &Declaration,
        is_local: bool,
        scope: ScopeId,
    ) -> Result<Meaning<'a>> {
        let Declaration { name, ty: syntax, dimensions, .. } = declaration;
        let is_typed = !matches!(syntax.base, Base::Implicit)
            || !syntax.dimensions.is_empty()
            || !dimensions.is_empty();
        let wanted = is_typed.then(|| self.declared_type(declaration, scope)).transpose()?;
        let is_top = self.declared.top == Some(scope) && !is_local;
        let setting = self
            .request
            .parameters
            .iter()
            .rfind(|it| is_top && it.0.text == name.text)
            .map(|it| &it.1);
        let (value, is_signed) = match (setting, self.given(declaration, is_local, scope)) {
            (Some(Setting::Fixed(term)), _) => self.constant(term, wanted.as_ref(), scope)?,
            (Some(&Setting::Open(least)), _) => {
                self.open_parameter(declaration, least, wanted.as_deref())?
            }
            (None, Some((term, scope))) => self.constant(&term, wanted.as_ref(), scope)?,
            (None, None) if is_top => self.open_parameter(declaration, LEAST, wanted.as_deref())?,
            (None, None) => {
                return refuse(
                    name.span,
                    format!("`{}` has no value", joined(&self.scope(scope).path, &name.text)),
                );
            }
        };
        let ty = wanted.unwrap_or_else(|| {
            self.vector_type(value.width, syntax.is_signed.unwrap_or(is_signed))
        });
        self.add_constant(value, ty, name.span)
    }

    pub(super) fn type_parameter(
        &mut self,
        declaration: &Declaration,
        is_local: bool,
        scope: ScopeId,
    ) -> Result<Meaning<'a>> {
        let ty = match self.given(declaration, is_local, scope) {
            Some((term, scope)) => self.as_type(&term, scope)?,
            None if is_local => Some(self.declared_type(declaration, scope)?),
            None => None,
        };
        ty.map_or_else(
            || refuse(declaration.name.span, "this needs a type as its value"),
            |it| Ok(Meaning::Type(it)),
        )
    }

    /// The value from outside, or else its own.
    fn given(
        &mut self,
        declaration: &Declaration,
        is_local: bool,
        scope: ScopeId,
    ) -> Option<(Term, ScopeId)> {
        let path = joined(&self.scope(scope).path, &declaration.name.text);
        let outer = if is_local { None } else { self.declared.overrides.remove(&path) };
        outer.or_else(|| Some((declaration.value.clone()?, scope)))
    }

    fn open_parameter(
        &mut self,
        Declaration { name, .. }: &Declaration,
        least: i64,
        ty: Option<&Type>,
    ) -> Result<(Value, bool)> {
        let width = ty.map_or(self.exprs.int(32), |it| it.width);
        if self.values.bounds.fixed(width).is_none_or(|it| it < 32)
            || ty.is_some_and(|it| it.words > 1)
        {
            return refuse(name.span, "only a parameter that is an integer can be open");
        }
        if self.reading.scheduling != Scheduling::Cycles {
            return refuse(name.span, "a parameter can be open only with `cycles` scheduling");
        }
        let symbol = self.open_constant(&name.text, least, name.span)?;
        self.values.lengths.extend(self.reading.lengths.contains(&*name.text).then_some(symbol));
        Ok((self.values.number(symbol, width), true))
    }

    pub(in crate::verilog::elaborate) fn open_constant(
        &mut self,
        name: &str,
        least: i64,
        span: Span,
    ) -> Result<Expr> {
        let symbol = self.exprs.variable(name, Sort::Int);
        let cell = self.add_plain_cell(
            Role::Parameter,
            self.values.number(symbol, self.exprs.int(32)),
            span,
        )?;
        self.cells[cell].name = name.into();
        self.cells.by_symbol.insert(symbol, cell);
        self.values.bounds.lows.insert(symbol, least);
        Ok(symbol)
    }

    pub(in crate::verilog::elaborate) fn add_constant(
        &mut self,
        value: Value,
        ty: Rc<Type>,
        span: Span,
    ) -> Result<Meaning<'a>> {
        let words = possible(self.words_of(value, &ty), span)?;
        let cells = words
            .into_iter()
            .map(|it| self.add_plain_cell(Role::Constant, it, span))
            .collect::<Result<_>>()?;
        Ok(Meaning::Signal(self.signal_of(ty, cells, None)))
    }

    /// The value of a genvar.
    pub(super) fn add_index(&mut self, index: Expr, span: Span) -> Result<Meaning<'a>> {
        let width = self.exprs.int(32);
        self.add_constant(self.values.number(index, width), self.vector_type(width, true), span)
    }

    pub(super) fn defparam(&mut self, target: &Term, value: &Term, scope: ScopeId) -> Result<()> {
        let path = self.path_of(target, scope)?;
        let from_top =
            path.strip_prefix(&*self.request.top.name.text).and_then(|it| it.strip_prefix('.'));
        let path = from_top.map_or_else(|| joined(&self.scope(scope).path, &path), Into::into);
        match self.declared.overrides.insert(path, (value.clone(), scope)) {
            Some((_, other)) if other != scope => {
                refuse(target.span, "this parameter is also set from another scope")
            }
            _ => Ok(()),
        }
    }

    fn path_of(&mut self, term: &Term, scope: ScopeId) -> Result<String> {
        Ok(match &*term.kind {
            TermKind::Name(name) => name.text.to_string(),
            TermKind::Field(owner, name) => {
                format!("{}.{}", self.path_of(owner, scope)?, name.text)
            }
            TermKind::Index(owner, index) => {
                format!("{}[{}]", self.path_of(owner, scope)?, self.fixed(index, scope)?)
            }
            _ => return refuse(term.span, "expected the path of a parameter"),
        })
    }
}
