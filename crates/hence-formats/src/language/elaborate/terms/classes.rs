//! Union, intersection, difference and comprehension for large or open sets.
//!
//! SMT-LIB has no such operators on arrays. So the result is a *class*: a condition on a key. It can
//! be compared, combined and asked for its members, which takes quantifiers at worst, but not stored.

use std::rc::Rc;

use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Diagnostic, Span};

use crate::language::elaborate::steps::EventKind;
use crate::language::elaborate::values::{Map, Type, Value};
use crate::language::elaborate::{Cause, Elaborator, Refusal, Result, Scope};
use crate::language::syntax::{Binary, Name, Term};

impl<'a> Elaborator<'a> {
    /// Whether `key` is in a set or a class, if it is of the type of the keys.
    pub(super) fn has_member(&mut self, map: &Map, set: &Value, key: &[Expr]) -> Expr {
        let Some(variables) = &set.class_of else { return self.select(map, &set.cells, key)[0] };
        let (exprs, parts) = (self.exprs, self.exprs.subexpressions([set.cells[0]]));
        self.work += parts.len();
        // The key may have the same quantifiers in it.
        let bound = parts.iter().flat_map(|&it| exprs.bound_by(it)).map(|&it| (it, exprs.copy(it)));
        let pairs = variables.iter().copied().zip(key.iter().copied()).chain(bound);
        Substitution::new(exprs, pairs).apply(set.cells[0])
    }

    pub(super) fn class(
        &mut self,
        map: &Map,
        has: impl FnOnce(&mut Self, &[Expr]) -> Result<Expr>,
    ) -> Result<Value> {
        let key = self.unknown("key", &map.key).0;
        let value = Value::scalar(Type::Map(Rc::new(map.clone())), has(self, &key)?);
        Ok(Value { class_of: Some(key.into()), ..value })
    }

    /// `{name: T :: body}`.
    pub(super) fn class_where(
        &mut self,
        map: &Map,
        name: &'a Name,
        body: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Value> {
        self.class(map, |this, key| {
            let (exprs, mark) = (this.exprs, this.step.events.len());
            let scope = scope.with_value(name, Value::new(map.key.clone(), key.into()));
            let fits = this.fits(None, &map.key, key);
            let truth = this.only_if(fits, |this| this.condition(body, &scope))?;
            this.tidy_since(mark);
            let bound = Vec::from_iter(key.iter().map(|&it| exprs.copy(it)));
            for event in &mut this.step.events[mark..] {
                if !matches!(event.kind, EventKind::Recursion(_)) {
                    let condition = Substitution::zip(exprs, key, &bound).apply(event.condition);
                    event.condition = exprs.exists(&bound, condition);
                }
            }
            Ok(truth)
        })
    }

    /// `None` if the operator needs no class for these operands. `span` is that of `b`.
    pub(super) fn on_classes(
        &mut self,
        operator: Binary,
        a: &Value,
        b: &Value,
        span: Span,
    ) -> Result<Option<Value>> {
        use Binary::*;
        let (exprs, is_class) = (self.exprs, a.class_of.is_some() || b.class_of.is_some());
        let combines = matches!(operator, Add | Subtract | Multiply);
        let map = match a.ty.as_set().filter(|map| map.keys.is_none()) {
            Some(map) if a.ty == b.ty && (is_class || combines) => map,
            _ if is_class || combines && a.ty.as_set().is_some_and(|it| it.keys.is_none()) => {
                return Err(self.mismatch(&format!("`{}`", self.describe(&a.ty)), b, span).into());
            }
            _ => return Ok(None),
        };
        let both = |this: &mut Self, key: &[Expr]| [a, b].map(|set| this.has_member(map, set, key));
        if combines {
            let class = self.class(map, |this, key| {
                let [a, b] = both(this, key);
                Ok(match operator {
                    Add => exprs.or([a, b]),
                    Subtract => exprs.and([a, exprs.not(b)]),
                    _ => exprs.and([a, b]),
                })
            });
            return class.map(Some);
        }
        let mut everywhere = |relation: &dyn Fn(Expr, Expr) -> Expr| {
            self.for_each_key(map, |this, key| {
                let [a, b] = both(this, key);
                relation(a, b)
            })
        };
        let inclusion = match operator {
            Equal | Unequal => Expr::TRUE,
            Less | AtMost => everywhere(&|a, b| exprs.implies(a, b)),
            Greater | AtLeast => everywhere(&|a, b| exprs.implies(b, a)),
            _ => return Err(self.mismatch("a number", b, span).into()),
        };
        Ok(Some(Value::truth(match operator {
            AtMost | AtLeast => inclusion,
            Equal => everywhere(&|a, b| exprs.equal(a, b)),
            _ => exprs.and([inclusion, exprs.not(everywhere(&|a, b| exprs.equal(a, b)))]),
        })))
    }
}

pub(super) fn require_storable(value: Value, span: Span) -> Result<Value> {
    if value.class_of.is_none() {
        return Ok(value);
    }
    let message = "a large or open set that is made like this can only be compared, combined, \
                   or asked for a member";
    let diagnostic = Diagnostic::at(span, message)
        .with_help("to store it, write an action such as `action a changes s: s' == s + t;`");
    Err(Refusal { diagnostic, cause: Cause::Unsupported })
}
