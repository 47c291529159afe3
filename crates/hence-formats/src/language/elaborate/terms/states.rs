//! Which state a term speaks of: abbreviations, next values and constants.

use hence_logic::Span;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::extended::Time;

use crate::language::elaborate::parts::Connections;
use crate::language::elaborate::steps::Event;
use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{Name, Term};

/// What is known of a `let` of the system.
pub enum Abbreviation {
    BeingRead,
    /// In terms of the state before the step.
    Known {
        value: Value,
        events: Vec<Event>,
        primed: Option<Span>,
        connections: Connections,
    },
}

impl<'a> Elaborator<'a> {
    /// Each is read once, however often it is used.
    pub fn abbreviation(&mut self, term: &'a Term, name: &Name) -> Result<Value> {
        let (key, scope) = ((self.module, term.span), &Scope::default());
        if !self.abbreviations.contains_key(&key) {
            self.abbreviations.insert(key, Abbreviation::BeingRead);
            let outer = self.primed.take();
            let result = self.tracking(|it| it.apart(|this| this.term_or_class(term, scope, None)));
            let primed = std::mem::replace(&mut self.primed, outer);
            self.abbreviations.remove(&key);
            let ((value, events), connections) = result?;
            self.abbreviations
                .insert(key, Abbreviation::Known { value, events, primed, connections });
        }
        let Abbreviation::Known { value, events, primed, connections } = &self.abbreviations[&key]
        else {
            return refuse(name.span, format!("`{}` is defined by itself", name.text));
        };
        // What a step has written so far does not show through a wire.
        if !self.step.written.is_empty() && !self.wiring.wires.is_empty() {
            return self.term_or_class(term, scope, None);
        }
        self.wiring.read.extend(connections);
        self.primed = primed.or(self.primed);
        let (mut value, mark) = (value.clone(), self.step.events.len());
        self.work += events.len();
        self.step.events.extend_from_slice(events);
        if !self.step.written.is_empty() {
            let pairs: Vec<_> =
                self.step.written.iter().map(|(&symbol, &value)| (symbol, value)).collect();
            self.substitute_since(
                mark,
                &mut value.cells,
                &mut Substitution::new(self.exprs, pairs),
            );
        }
        Ok(value)
    }

    pub(super) fn next_value(
        &mut self,
        operand: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
        span: Span,
    ) -> Result<Value> {
        if self.system.extension.time == Time::Dense {
            return refuse_with(
                span,
                "in dense time there is no next value",
                "`super_dense` time has steps, too",
            );
        }
        let mark = self.step.events.len();
        let mut value = self.tracking_primed(|this| this.term(operand, scope, hint))?;
        let conditions = self.step.events[mark..].iter().map(|event| event.condition);
        let parts = Vec::from_iter(value.cells.iter().copied().chain(conditions));
        if self.exprs.is_timed(parts.iter().copied()) {
            return refuse_with(
                span,
                "a prime cannot follow a term that looks at other moments",
                "`at_next(e, true)` is the next value of `e`",
            );
        }
        let mut pairs = Vec::new();
        for symbol in self.exprs.free_variables(parts) {
            let Some(variable) = self.ids.get(&symbol).map(|&id| self.system.variable(id)) else {
                continue;
            };
            if symbol == variable.next {
                return refuse(span, "this has a prime already");
            }
            pairs.extend((!variable.frozen).then_some((symbol, variable.next)));
        }
        self.substitute_since(mark, &mut value.cells, &mut Substitution::new(self.exprs, pairs));
        self.primed = Some(span);
        Ok(value)
    }

    /// Builds something that speaks of one state.
    pub fn unprimed<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.primed.take();
        let result = build(self)?;
        let Some(span) = std::mem::replace(&mut self.primed, outer) else { return Ok(result) };
        refuse_with(
            span,
            "a next value cannot be used here",
            "it belongs in `rely`, `assume`, `property` or an action with `changes`",
        )
    }

    pub fn require_constant(&self, cells: &[Expr], span: Span) -> Result<()> {
        self.require_unchanging(cells, false, span)
    }

    /// The same in a formula, where it may also depend on what a quantifier binds.
    pub fn require_rigid(&self, cells: &[Expr], span: Span) -> Result<()> {
        self.require_unchanging(cells, true, span)
    }

    fn require_unchanging(&self, cells: &[Expr], may_be_bound: bool, span: Span) -> Result<()> {
        if self.exprs.is_timed(cells.iter().copied()) {
            return refuse(span, "this must be constant, but depends on the moment");
        }
        let is_frozen = |symbol: &Expr| {
            self.ids.get(symbol).map_or(may_be_bound, |&id| self.system.variable(id).frozen)
        };
        match self.exprs.free_variables(cells.iter().copied()).into_iter().find(|it| !is_frozen(it))
        {
            Some(symbol) => refuse(
                span,
                format!("this must be constant, but depends on `{}`", self.exprs.name(symbol)),
            ),
            None => Ok(()),
        }
    }
}
