//! Generate constructs. A loop with an open bound becomes one scope, a family.

use std::collections::BTreeMap;
use std::rc::Rc;

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Diagnostic, Span};
use hence_model::system::Range;

use crate::verilog::elaborate::scopes::{Family, Meaning, Scope, ScopeId};
use crate::verilog::elaborate::{Elaborator, Result, limits, possible, refuse};
use crate::verilog::syntax::{Binary, GenerateLoop, Generated, Term, TermKind, Unary};

impl<'a> Elaborator<'a> {
    pub(super) fn generate_choice(
        &mut self,
        arms: &'a [(Option<Term>, Generated)],
        scope: ScopeId,
    ) -> Result<()> {
        for (condition, Generated { name, items }) in arms {
            if !condition.as_ref().map_or(Ok(true), |it| self.decided(it, scope))? {
                continue;
            }
            let Some(name) = name else { return self.populate(scope, items) };
            let inner = self.add_scope(self.inner_scope(scope, &name.text));
            self.define(scope, name, Meaning::Scope(inner))?;
            return self.nested(name.span, |this| this.populate(inner, items));
        }
        Ok(())
    }

    fn decided(&mut self, condition: &Term, scope: ScopeId) -> Result<bool> {
        let value = self.constant(condition, None, scope)?.0;
        self.exprs.as_bool(self.values.truth(value)).ok_or_else(|| {
            Diagnostic::at(condition.span, "what is generated here depends on an open parameter, or on an `x`")
                .with_help("in an open loop `?:` can choose, and the first or last member can stand outside it")
        })
    }

    pub(super) fn generate_loop(&mut self, syntax: &'a GenerateLoop, scope: ScopeId) -> Result<()> {
        let GenerateLoop { counter, first, test, next, body } = syntax;
        let name = body.name.as_ref().expect("the body of a loop is a scope");
        let mut index = self.apart(scope, |this| this.bound(first, scope))?;
        if let Some(range) = self.apart(scope, |this| this.open_range(syntax, index, scope))? {
            let family = Some(self.family(range, scope, counter.span)?);
            let inner = self.with_counter(
                syntax,
                Scope { family, ..self.inner_scope(scope, &name.text) },
                None,
            )?;
            self.define(scope, name, Meaning::Family(inner))?;
            return self.populate(inner, &body.items);
        }
        let mut members = BTreeMap::new();
        loop {
            let number = possible(self.values.bounds.fixed(index), next.span)?;
            let inner = self.with_counter(
                syntax,
                self.inner_scope(scope, &format!("{}[{number}]", name.text)),
                Some(index),
            )?;
            if !self.decided(test, inner)? {
                break;
            }
            if members.insert(number, inner).is_some() {
                return refuse(next.span, "this loop never ends");
            }
            limits::ROUNDS.check(members.len(), test.span)?;
            index = self.bound(next, inner)?;
        }
        self.define(scope, name, Meaning::Scopes(Rc::new(members.clone())))?;
        members
            .into_values()
            .try_for_each(|inner| self.nested(name.span, |this| this.populate(inner, &body.items)))
    }

    /// With no `index`, it is that of the family.
    fn with_counter(
        &mut self,
        syntax: &GenerateLoop,
        scope: Scope<'a>,
        index: Option<Expr>,
    ) -> Result<ScopeId> {
        let index = index.or(scope.family.map(|it| it.index)).expect("it is a family");
        let (meaning, inner) = (self.add_index(index, syntax.counter.span)?, self.add_scope(scope));
        self.define(inner, &syntax.counter, meaning).map(|()| inner)
    }

    /// `None` if neither the first index nor the limit is open.
    fn open_range(
        &mut self,
        syntax: &GenerateLoop,
        first: Expr,
        scope: ScopeId,
    ) -> Result<Option<Range>> {
        let is_counter =
            |term: &Term| term.as_name().is_some_and(|it| it.text == syntax.counter.text);
        let (comparison, is_strict) = match &*syntax.test.kind {
            TermKind::Unary(Unary::Not, inner) => (inner, false),
            _ => (&syntax.test, true),
        };
        let (limit, is_rising) = match &*comparison.kind {
            TermKind::Binary(Binary::Less, a, b) if is_counter(a) => (b, is_strict),
            TermKind::Binary(Binary::Less, a, b) if is_counter(b) => (a, !is_strict),
            _ => return Ok(None),
        };
        let inner = self.with_counter(syntax, self.inner_scope(scope, ""), Some(first))?;
        let end = self.bound(limit, inner)?;
        if self.exprs.is_literal(first) && self.exprs.is_literal(end) {
            return Ok(None);
        }
        let (any, step) = (self.exprs.variable("i", Sort::Int), if is_rising { 1 } else { -1 });
        let last = self.values.bounds.plus(end, if is_strict { -step } else { 0 });
        let up_to = |last| {
            if is_rising { Range { first, last } } else { Range { first: last, last: first } }
        };
        self.values.bounds.ranges.insert(any, up_to(self.values.bounds.plus(last, step)));
        let inner = self.with_counter(syntax, self.inner_scope(scope, ""), Some(any))?;
        if self.bound(limit, inner)? != end {
            return refuse(limit.span, "an open bound cannot depend on the counter of its loop");
        }
        if self.bound(&syntax.next, inner)? != self.values.bounds.plus(any, step) {
            return refuse(
                syntax.next.span,
                "a loop with an open bound must count towards it in steps of one",
            );
        }
        Ok(Some(up_to(last)))
    }

    pub(super) fn family(&mut self, range: Range, scope: ScopeId, span: Span) -> Result<Family> {
        possible(self.scope(scope).family.is_none().then_some(()), span)?;
        self.note_length(range)?;
        let index = self.exprs.variable("i", Sort::Int);
        self.values.bounds.ranges.insert(index, range);
        Ok(Family { index, range })
    }

    /// A vector as long as this range has a bit for each of its members, which changes its form.
    pub(in crate::verilog::elaborate) fn note_length(
        &mut self,
        Range { first, last }: Range,
    ) -> Result<()> {
        let mut new = self.exprs.free_variables([first, last]);
        new.retain(|&it| !self.reading.lengths.contains(self.exprs.name(it)));
        let names = Vec::from_iter(new.into_iter().map(|it| self.exprs.name(it).to_owned()));
        if names.is_empty() { Ok(()) } else { self.revise(|it| it.lengths.extend(names)) }
    }
}
