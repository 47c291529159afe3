//! Reading and writing a place.

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::{Expr, Substitution};

use super::{Part, Place};
use crate::verilog::elaborate::cells::{CellId, Extent, Role};
use crate::verilog::elaborate::scopes::ScopeId;
use crate::verilog::elaborate::types::Type;
use crate::verilog::elaborate::{Elaborator, Result, possible, refuse};
use crate::verilog::syntax::{Term, TermKind};
use crate::verilog::values::{Form, Value};

impl Elaborator<'_> {
    /// From the right.
    pub(in crate::verilog::elaborate) fn words_of(
        &mut self,
        value: Value,
        ty: &Type,
    ) -> Option<Vec<Value>> {
        let offsets = Vec::from_iter(
            (0..ty.words).map(|it| self.values.bounds.product(ty.width, self.exprs.int(it))),
        );
        offsets.into_iter().map(|it| self.values.slice(value, it, ty.width)).collect()
    }

    fn inner_width(&self, place: &Place, part: Part) -> Expr {
        self.values.bounds.plus(place.ty.width, -part.cut.0 - part.cut.1)
    }

    pub(in crate::verilog::elaborate) fn read(
        &mut self,
        place: &Place,
        span: Span,
    ) -> Result<Value> {
        let width = self.flat_width(&place.ty);
        self.require_width(width, span)?;
        possible((!place.ty.is_keyed(&self.values)).then_some(()), span)?;
        self.spend(place.parts.len() * place.ty.words, span)?;
        let mut later = if place.is_total && !place.parts.is_empty() {
            None
        } else {
            Some(self.unknown(width, span)?)
        };
        for &part in place.parts.iter().rev() {
            let mut pieces = Vec::new();
            pieces.extend(
                (part.cut.1 > 0)
                    .then(|| self.unknown(self.exprs.int(part.cut.1), span))
                    .transpose()?,
            );
            for word in (part.word..part.word + place.ty.words).rev() {
                let cell = self.signals[place.signal.index()].cells[word];
                let content = self.seen(cell);
                let whole = self.element(cell, content, place.key);
                let whole = self.with_fresh_unknowns(cell, whole)?;
                pieces.push(possible(
                    self.values.slice(whole, part.offset, self.inner_width(place, part)),
                    span,
                )?);
            }
            pieces.extend(
                (part.cut.0 > 0)
                    .then(|| self.unknown(self.exprs.int(part.cut.0), span))
                    .transpose()?,
            );
            let value = if let [only] = pieces[..] {
                only
            } else {
                possible(self.values.join(&pieces), span)?
            };
            later = Some(possible(
                later.map_or(Some(value), |later| self.values.choose(part.guard, value, later)),
                span,
            )?);
        }
        Ok(later.expect("there is a part, or an unknown"))
    }

    /// Two uses of a parameter that has an `x` need not agree.
    fn with_fresh_unknowns(&mut self, cell: CellId, value: Value) -> Result<Value> {
        if self.cells[cell].role != Role::Constant || self.exprs.is_literal(value.term) {
            return Ok(value);
        }
        let mut copies = Vec::new();
        for symbol in self.exprs.free_variables([value.term]) {
            if let Some(old) = self
                .cells
                .of(symbol)
                .filter(|it| matches!(it.role, Role::Unknown | Role::Floating) && it.keys.is_none())
            {
                let new = self.add_hidden("x", old.role, old.width, old.span)?;
                copies.push((symbol, self.hidden_value(new).term));
            }
        }
        Ok(Value { term: Substitution::new(self.exprs, copies).apply(value.term), ..value })
    }

    /// `lane` gives the cell that takes the value, for each one of the place.
    fn write(
        &mut self,
        place: &Place,
        value: Value,
        span: Span,
        mut lane: impl FnMut(&mut Self, CellId) -> Result<CellId>,
    ) -> Result<()> {
        possible((!place.ty.is_keyed(&self.values)).then_some(()), span)?;
        self.spend(place.parts.len() * place.ty.words, span)?;
        let words = possible(self.words_of(value, &place.ty), span)?;
        for (&part, (at, &new)) in
            place.parts.iter().flat_map(|part| words.iter().enumerate().map(move |it| (part, it)))
        {
            let own = self.signals[place.signal.index()].cells[part.word + at];
            match self.cells[own].role {
                Role::Constant => return refuse(span, "this cannot be assigned"),
                Role::Input => {
                    return refuse(span, "an input of the top module cannot be assigned");
                }
                _ => {}
            }
            let (cell, width) = (lane(self, own)?, self.inner_width(place, part));
            let content = self.current(cell);
            let whole = self.element(cell, content, place.key);
            let changed = (|| {
                let (new, old) = (
                    self.values.slice(new, self.exprs.int(part.cut.0), width)?,
                    self.values.slice(whole, part.offset, width)?,
                );
                let new = self.values.choose(part.guard, new, old)?;
                let new = self.values.splice(whole, part.offset, new)?;
                self.values.settled(new)
            })();
            let is_there =
                place.key.map_or(Expr::TRUE, |it| self.exprs.equal(self.values.position, it));
            self.set(cell, self.exprs.ite(is_there, possible(changed, span)?, content));
            self.note_write(own, cell, self.extent(own, place.key, part.offset, width));
        }
        Ok(())
    }

    fn extent(&self, cell: CellId, key: Option<Expr>, offset: Expr, width: Expr) -> Extent {
        let (bounds, form) = (&self.values.bounds, self.cells[cell].form);
        let keys = if form == Form::Row {
            Some(bounds.span(offset, width))
        } else {
            key.map(|it| bounds.span(it, self.exprs.int(1)))
        };
        let bits = bounds.fixed(offset).zip(bounds.fixed(width)).filter(|_| form == Form::Bits);
        Extent {
            keys: keys.filter(|it| bounds.is_constant(it.first)),
            bits: bits.map(|(low, width)| (low as u32, (low + width) as u32)),
        }
    }

    /// What the left side of an assignment names, from the left.
    pub(in crate::verilog::elaborate) fn targets(
        &mut self,
        term: &Term,
        scope: ScopeId,
    ) -> Result<Vec<Place>> {
        match &*term.kind {
            TermKind::Concatenation(parts) => Ok(parts
                .iter()
                .map(|it| self.targets(it, scope))
                .collect::<Result<Vec<_>>>()?
                .concat()),
            _ => Ok(vec![self.place(term, scope)?]),
        }
    }

    pub(in crate::verilog::elaborate) fn type_of_targets(&self, targets: &[Place]) -> Rc<Type> {
        match targets {
            [only] => only.ty.clone(),
            _ => self.vector_type(
                targets.iter().fold(self.exprs.int(0), |all, it| {
                    self.values.bounds.sum(all, self.flat_width(&it.ty))
                }),
                false,
            ),
        }
    }

    pub(in crate::verilog::elaborate) fn distribute(
        &mut self,
        targets: &[Place],
        value: Value,
        span: Span,
        mut lane: impl FnMut(&mut Self, CellId) -> Result<CellId>,
    ) -> Result<()> {
        let mut offset = self.exprs.int(0);
        for target in targets.iter().rev() {
            let width = self.flat_width(&target.ty);
            let share = possible(self.values.slice(value, offset, width), span)?;
            self.write(target, share, span, &mut lane)?;
            offset = self.values.bounds.sum(offset, width);
        }
        Ok(())
    }

    /// At once, as a blocking assignment does.
    pub(in crate::verilog::elaborate) fn store(
        &mut self,
        targets: &[Place],
        value: Value,
        span: Span,
    ) -> Result<()> {
        self.distribute(targets, value, span, |_, cell| Ok(cell))
    }

    pub(in crate::verilog::elaborate) fn assign_to(
        &mut self,
        targets: &[Place],
        source: &Term,
        scope: ScopeId,
    ) -> Result<()> {
        let value = self.assigned(source, &self.type_of_targets(targets), scope)?;
        self.store(targets, value, source.span)
    }

    pub(in crate::verilog::elaborate) fn assign(
        &mut self,
        target: &Term,
        target_scope: ScopeId,
        source: &Term,
        scope: ScopeId,
    ) -> Result<()> {
        let targets = self.targets(target, target_scope)?;
        self.assign_to(&targets, source, scope)
    }

    pub(in crate::verilog::elaborate) fn assign_from(
        &mut self,
        target: &Term,
        scope: ScopeId,
        source: &Place,
        span: Span,
    ) -> Result<()> {
        let (targets, value) = (self.targets(target, scope)?, self.read(source, span)?);
        let width = self.flat_width(&self.type_of_targets(&targets));
        let value = possible(self.values.resize(value, width, source.ty.is_signed), span)?;
        self.store(&targets, value, span)
    }
}
