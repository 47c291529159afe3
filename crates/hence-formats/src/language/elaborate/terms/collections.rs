//! Expressions that build or use records, maps, sets and sequences.

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::Expr;

use crate::language::elaborate::values::{Map, Type, Value, require_values};
use crate::language::elaborate::{Elaborator, Result, Scope, distinct, refuse, refuse_with};
use crate::language::syntax::{self, Name, Term, TermKind};
use crate::spelling;

impl<'a> Elaborator<'a> {
    pub fn key(&mut self, ty: &Type, key: &'a Term, scope: &Scope<'a>) -> Result<Vec<Expr>> {
        let value = self.term(key, scope, Some(ty))?;
        self.coerce_as("index", &value, ty, key.span)
    }

    pub fn position(&mut self, sequence: &[Expr], at: &'a Term, scope: &Scope<'a>) -> Result<Expr> {
        let position = self.integer(at, scope)?;
        let message = "the index is outside the sequence".into();
        self.fault_unless(self.is_position(sequence, position), message, at.span);
        Ok(position)
    }

    pub(super) fn index(
        &mut self,
        container: &'a Term,
        key: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Value> {
        let value = self.term(container, scope, None)?;
        match &value.ty {
            Type::Map(map) if !map.is_set => {
                let key = self.key(&map.key, key, scope)?;
                Ok(Value::new(map.element.clone(), self.select(map, &value.cells, &key)))
            }
            Type::Sequence(element) => {
                let at = self.position(&value.cells, key, scope)?;
                Ok(Value::new(Type::clone(element), self.nth(&value.cells, at)))
            }
            _ => Err(self.mismatch("a map or a sequence", &value, container.span).into()),
        }
    }

    pub(super) fn update(
        &mut self,
        container: &'a Term,
        key: &'a Term,
        element: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<Value> {
        let value = self.term(container, scope, hint)?;
        require_values(&value.ty, container.span)?;
        match &value.ty {
            Type::Map(map) if !map.is_set => {
                let (key, element) =
                    (self.key(&map.key, key, scope)?, self.typed(element, scope, &map.element)?);
                Ok(Value::new(value.ty.clone(), self.store(map, &value.cells, &key, &element)))
            }
            _ => Err(self.mismatch("a map", &value, container.span).into()),
        }
    }

    pub(super) fn list(
        &mut self,
        items: &'a [Term],
        scope: &Scope<'a>,
        hint: Option<&Type>,
        span: Span,
    ) -> Result<Value> {
        let (element, rows) = match hint {
            Some(Type::Map(map)) if let Some(keys) = map.keys.as_ref().filter(|_| !map.is_set) => {
                if keys.len() != items.len() {
                    let message = format!(
                        "expected {}, one for each key",
                        spelling::count(keys.len(), "value")
                    );
                    return refuse(span, message);
                }
                return Ok(Value::new(
                    Type::Map(map.clone()),
                    self.all_typed(items, scope, &map.element)?.concat(),
                ));
            }
            Some(Type::Sequence(element)) => {
                (Type::clone(element), self.all_typed(items, scope, element)?)
            }
            _ => self.of_one_type(items, scope, span)?,
        };
        let ty = Type::Sequence(Rc::new(element));
        self.require_moderate(&ty, span)?;
        let empty = self.default(&ty);
        Ok(Value::new(ty, rows.iter().fold(empty, |sequence, row| self.append(&sequence, row))))
    }

    fn all_typed(
        &mut self,
        items: &'a [Term],
        scope: &Scope<'a>,
        ty: &Type,
    ) -> Result<Vec<Vec<Expr>>> {
        items.iter().map(|item| self.typed(item, scope, ty)).collect()
    }

    fn of_one_type(
        &mut self,
        items: &'a [Term],
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<(Type, Vec<Vec<Expr>>)> {
        let Some((first, others)) = items.split_first() else {
            return refuse(span, "nothing here says what this is a collection of");
        };
        let value = self.term(first, scope, None)?;
        let ty = value.ty.widened();
        self.require_storable(&ty, first.span)?;
        let rows = [value.cells].into_iter().chain(self.all_typed(others, scope, &ty)?).collect();
        Ok((ty, rows))
    }

    pub(super) fn set(
        &mut self,
        items: &'a [Term],
        scope: &Scope<'a>,
        hint: Option<&Type>,
        span: Span,
    ) -> Result<Value> {
        let (map, members) = match hint {
            Some(Type::Map(map)) if map.is_set => {
                (map.clone(), self.all_typed(items, scope, &map.key)?)
            }
            _ => {
                let (key, members) = self.of_one_type(items, scope, span)?;
                (self.map_type(key, Type::Bool, true), members)
            }
        };
        let empty = self.filled(&map, &[Expr::FALSE]);
        let cells =
            members.iter().fold(empty, |set, member| self.store(&map, &set, member, &[Expr::TRUE]));
        Ok(Value::new(Type::Map(map), cells))
    }

    /// `set + {items}` or `set - {items}`.
    pub(super) fn with_members(
        &mut self,
        set: Value,
        items: &'a [Term],
        is_added: bool,
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Value> {
        let Some(map) = set.ty.as_set() else {
            return Err(self.mismatch("a set", &set, span).into());
        };
        let mut keys = Vec::new();
        for item in items {
            keys.push(match is_added {
                true => self.typed(item, scope, &map.key)?,
                false => self.maybe_key(map, item, scope)?.0,
            });
        }
        let (exprs, truth) = (self.exprs, self.exprs.bool(is_added));
        if set.class_of.is_some() {
            return self.class(map, |this, key| {
                let is_listed = exprs.or(keys.iter().map(|each| this.same_cells(key, each)));
                Ok(exprs.ite(is_listed, truth, this.has_member(map, &set, key)))
            });
        }
        let cells =
            keys.iter().fold(set.cells, |cells, key| self.store(map, &cells, key, &[truth]));
        Ok(Value::new(set.ty, cells))
    }

    /// The cells of `term`, and the condition under which it is a key.
    fn maybe_key(
        &mut self,
        map: &Map,
        term: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<(Vec<Expr>, Expr)> {
        let value = self.term(term, scope, Some(&map.key.widened()))?;
        self.try_as(&value, &map.key, term.span)
    }

    pub(super) fn membership(
        &mut self,
        member: &'a Term,
        set: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Expr> {
        if let TermKind::Set(items) = &*set.kind {
            let (value, mut cases) = (self.term(member, scope, None)?, Vec::new());
            require_values(&value.ty, member.span)?;
            for item in items {
                let other = self.term(item, scope, Some(&value.ty.widened()))?;
                let (ty, a, b) = self.unify(&value, &other, item.span)?;
                cases.push(self.equal(&ty, &a, &b));
            }
            return Ok(self.exprs.or(cases));
        }
        let value = self.term_or_class(set, scope, None)?;
        let Some(map) = value.ty.as_set() else {
            return Err(self.mismatch("a set or a range", &value, set.span).into());
        };
        let (key, is_key) = self.maybe_key(map, member, scope)?;
        Ok(self.exprs.and([is_key, self.has_member(map, &value, &key)]))
    }

    pub(super) fn record(
        &mut self,
        fields: &'a [(Name, Term)],
        scope: &Scope<'a>,
        hint: Option<&Type>,
        span: Span,
    ) -> Result<Value> {
        distinct(fields.iter().map(|field| &field.0))?;
        let (mut types, mut cells) = (Vec::new(), Vec::new());
        if let Some(ty @ Type::Record(wanted)) = hint {
            if let Some((stray, _)) =
                fields.iter().find(|it| wanted.iter().all(|field| field.0 != it.0.text))
            {
                return Err(self.no_field(ty, stray).into());
            }
            for (name, ty) in wanted.iter() {
                let Some((_, term)) = fields.iter().find(|field| field.0.text == *name) else {
                    return refuse(span, format!("the field `{name}` needs a value"));
                };
                cells.extend(self.typed(term, scope, ty)?);
            }
            return Ok(Value::new(ty.clone(), cells));
        }
        for (name, term) in fields {
            let value = self.term(term, scope, None)?;
            require_values(&value.ty, term.span)?;
            types.push((name.text.clone(), value.ty));
            cells.extend(value.cells);
        }
        let ty = Type::Record(Rc::new(types));
        self.require_moderate(&ty, span)?;
        Ok(Value::new(ty, cells))
    }

    pub(super) fn comprehension(
        &mut self,
        is_set: bool,
        (name, written): (&'a Name, &'a syntax::Type),
        body: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<Value> {
        let key = self.inner_type(written, scope)?;
        let at = |cells: &[Expr]| scope.with_value(name, Value::new(key.clone(), cells.into()));
        let (unknown, _) = self.unknown(&name.text, &key);
        let element = match hint {
            _ if is_set => Type::Bool,
            Some(Type::Map(map)) => map.element.clone(),
            _ => self.apart(|this| this.term(body, &at(&unknown), None))?.0.ty.widened(),
        };
        require_values(&element, body.span)?;
        let map = self.map_type(key.clone(), element, is_set);
        self.require_moderate(&Type::Map(map.clone()), written.span)?;
        let mut cells = Vec::new();
        if let Some(keys) = &map.keys {
            for key in keys.iter() {
                cells.extend(self.typed(body, &at(key), &map.element)?);
            }
            return Ok(Value::new(Type::Map(map), cells));
        } else if is_set {
            return self.class_where(&map, name, body, scope);
        }
        let mark = self.step.events.len();
        let element = self.typed(body, &at(&unknown), &map.element)?;
        let conditions = self.step.events[mark..].iter().map(|event| event.condition);
        let used = self.exprs.free_variables(element.iter().copied().chain(conditions));
        if unknown.iter().any(|cell| used.contains(cell)) {
            let message =
                format!("with this many keys, the value cannot depend on `{}`", name.text);
            return refuse_with(body.span, message, "describe the map with `forall`");
        }
        let cells = self.filled(&map, &element);
        Ok(Value::new(Type::Map(map), cells))
    }
}
