//! Concatenations, replications and assignment patterns.

use std::rc::Rc;

use hence_logic::Span;

use crate::verilog::elaborate::scopes::ScopeId;
use crate::verilog::elaborate::types::{Shape, Type};
use crate::verilog::elaborate::{Elaborator, Result, limits, possible, refuse};
use crate::verilog::syntax::{Term, TermKind};
use crate::verilog::values::Value;

type Element = (Option<Term>, Term);

impl Elaborator<'_> {
    pub(super) fn aggregate(
        &mut self,
        term: &Term,
        expected: Option<&Rc<Type>>,
        scope: ScopeId,
    ) -> Result<Value> {
        let (elements, times) = match &*term.kind {
            TermKind::Pattern(elements) => (elements.clone(), 1),
            TermKind::Replication(count, inner)
                if let TermKind::Pattern(elements) = &*inner.kind =>
            {
                (elements.clone(), self.fixed(count, scope)?)
            }
            TermKind::Concatenation(parts)
                if expected.is_some_and(|it| it.unpacked().is_some()) =>
            {
                (parts.iter().map(|it| (None, it.clone())).collect(), 1)
            }
            _ => {
                return self
                    .joined(term, scope)?
                    .map_or_else(|| refuse(term.span, "this has no bits"), Ok);
            }
        };
        let Some(ty) = expected else {
            return refuse(
                term.span,
                "the type of this pattern is not known; write it as `T'{..}`",
            );
        };
        limits::WORDS.check(elements.len().saturating_mul(times as usize), term.span)?;
        self.pattern(
            &Vec::from_iter(elements.iter().cycle().take(elements.len() * times as usize).cloned()),
            ty,
            scope,
            term.span,
        )
    }

    /// `None` for no copies.
    fn joined(&mut self, term: &Term, scope: ScopeId) -> Result<Option<Value>> {
        let parts = match &*term.kind {
            TermKind::Concatenation(parts) => parts
                .iter()
                .filter_map(|it| self.joined(it, scope).transpose())
                .collect::<Result<_>>()?,
            TermKind::Replication(count, inner) => {
                let (times, zero) = (self.bound(count, scope)?, self.exprs.int(0));
                self.require_plainly(zero, times, count.span, "a count must not be negative")?;
                let Some(part) = self.joined(inner, scope)?.filter(|_| times != zero) else {
                    return Ok(None);
                };
                self.require_width(self.values.bounds.product(times, part.width), term.span)?;
                if part.width == self.exprs.int(1) {
                    let bit = self.values.truth(part);
                    return Ok(Some(self.values.filled(bit, times)));
                }
                vec![part; possible(self.values.bounds.fixed(times), count.span)? as usize]
            }
            _ => return Ok(Some(self.value(term, scope)?.0)),
        };
        (!parts.is_empty()).then(|| self.join(&parts, term.span)).transpose()
    }

    fn join(&mut self, parts: &[Value], span: Span) -> Result<Value> {
        self.spend(parts.len(), span)?;
        self.require_width(
            parts.iter().fold(self.exprs.int(0), |all, it| self.values.bounds.sum(all, it.width)),
            span,
        )?;
        possible(self.values.join(parts), span)
    }

    fn pattern(
        &mut self,
        elements: &[Element],
        ty: &Rc<Type>,
        scope: ScopeId,
        span: Span,
    ) -> Result<Value> {
        let slots: Vec<(String, Rc<Type>)> = match &ty.shape {
            Shape::Struct(fields) => {
                fields.iter().map(|it| (it.0.to_string(), it.1.clone())).collect()
            }
            _ => {
                let array = self.as_array(ty);
                possible(array.ends.indices(&self.values), span)?
                    .rev()
                    .map(|it| (it.to_string(), array.element.clone()))
                    .collect()
            }
        };
        let (mut given, mut default) = (rustc_hash::FxHashMap::default(), None);
        for (at, element @ (key, value)) in elements.iter().enumerate() {
            let slot = match (key, key.as_ref().and_then(Term::as_name), &ty.shape) {
                (_, Some(name), _) if &*name.text == "default" => {
                    default = Some(element);
                    continue;
                }
                (None, ..) => slots.get(at).map(|it| it.0.clone()).unwrap_or_default(),
                (_, Some(name), Shape::Struct(_)) => name.text.to_string(),
                (Some(key), ..) => self.fixed(key, scope)?.to_string(),
            };
            given.insert(slot, value);
        }
        let mut parts = Vec::new();
        for (name, ty) in &slots {
            let is_compound = ty.unpacked().is_some() || matches!(ty.shape, Shape::Struct(_));
            parts.push(match (given.remove(name), default) {
                (Some(value), _) => self.assigned(value, ty, scope)?,
                // A default goes down to the simple parts, unless it is itself of this type.
                (None, Some(element))
                    if is_compound
                        && !matches!(*element.1.kind, TermKind::Pattern(_))
                        && self.width_of(&element.1, scope)? != self.flat_width(ty) =>
                {
                    self.pattern(std::slice::from_ref(element), ty, scope, span)?
                }
                (None, Some((_, value))) => self.assigned(value, ty, scope)?,
                (None, None) => {
                    return refuse(span, format!("this pattern has no value for `{name}`"));
                }
            });
        }
        match given.values().map(|it| it.span).min_by_key(|it| it.start) {
            Some(span) => refuse(span, "the type has no place for this"),
            None => self.join(&parts, span),
        }
    }
}
