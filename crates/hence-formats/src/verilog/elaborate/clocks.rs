//! Clocks, sampled values, and the registers that monitors are made of.
//!
//! With one clock, each state is a tick, and shows the values that it samples. Otherwise a tick is a settled
//! state in which the clock has risen since the settled state before, and it samples the values of that one.

use hence_logic::Span;
use hence_logic::fol::Expr;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::cells::{CellId, Extent, Role};
use super::execute::Moment;
use super::scopes::ScopeId;
use super::{Elaborator, Result, possible, refuse};
use crate::verilog::Scheduling;
use crate::verilog::syntax::{Event, TermKind};
use crate::verilog::values::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clock {
    /// It ticks at each step.
    Global,
    /// It ticks when this becomes true.
    Rising(Expr),
}

#[derive(Default)]
pub struct Clocks {
    /// The signals that are marked `gclk`.
    pub global: Vec<Expr>,
    /// Those that the user has named, each with the first place.
    pub used: IndexMap<Clock, Span>,
    /// Symbols that stand for conditions on the next state.
    pub afterwards: FxHashMap<Expr, Expr>,
    /// The cells of clocked processes, each with its process, and whether an assignment to it is blocking.
    pub written: Vec<(CellId, usize, bool)>,
    registers: FxHashMap<Recipe, Value>,
}

/// All that makes a register what it is: its next value, when it takes that, its first, and its family.
type Recipe = (Expr, Expr, Option<Expr>, Option<Expr>);

impl Elaborator<'_> {
    /// `None` if `event` is no edge.
    pub(super) fn as_clock(&mut self, event: &Event, scope: ScopeId) -> Result<Option<Clock>> {
        if matches!(&*event.signal.kind, TermKind::System(name, _) if &*name.text == "$global_clock")
        {
            return Ok(Some(Clock::Global));
        }
        let Some(is_rising) = event.edge else { return Ok(None) };
        let value = self.apart(scope, |this| this.value(&event.signal, scope))?.0;
        let bit = self.lowest_bit(value, event.signal.span)?;
        Ok(Some(if self.clocks.global.contains(&bit) {
            Clock::Global
        } else {
            Clock::Rising(self.exprs.equal(bit, self.exprs.bool(is_rising)))
        }))
    }

    pub(super) fn clock_of(&mut self, events: &[Event], scope: ScopeId) -> Result<Clock> {
        let span = events[0].signal.span;
        match self.as_clock(&events[0], scope)?.filter(|_| events.len() == 1) {
            Some(clock) => Ok(self.use_clock(clock, span)),
            None => refuse(span, "a clock must be one edge of one signal"),
        }
    }

    pub(super) fn use_clock(&mut self, clock: Clock, span: Span) -> Clock {
        self.clocks.used.entry(clock).or_insert(span);
        clock
    }

    /// That of the process or the property, or the default, or else every step.
    pub(super) fn present_clock(&mut self, scope: ScopeId) -> Result<Clock> {
        let default = self.enclosing(scope).find_map(|it| it.clock);
        let clock = match (self.run.clock, default) {
            (Some(clock), _) => clock,
            (None, Some((events, home))) => self.clock_of(events, home)?,
            (None, None) => Clock::Global,
        };
        Ok(*self.run.clock.insert(clock))
    }

    pub(super) fn tick(&mut self, clock: Clock, span: Span) -> Result<Expr> {
        let (exprs, settled) = (self.exprs, self.settled(span)?);
        match clock {
            Clock::Rising(level) if self.reading.scheduling != Scheduling::Cycles => {
                // A process can make an edge before the first settled state.
                let first = if self.is_simulated() { exprs.not(level) } else { Expr::FALSE };
                let was_low = self.delayed(exprs.not(level), Expr::TRUE, Some(first), span)?;
                Ok(exprs.and([settled, was_low, level]))
            }
            _ => Ok(settled),
        }
    }

    fn sampled_value(&mut self, value: Value, clock: Clock, span: Span) -> Result<Value> {
        match clock == Clock::Global
            || self.reading.scheduling == Scheduling::Cycles
            || self.exprs.is_literal(value.term)
        {
            true => Ok(value),
            false => {
                let first = self.is_simulated().then_some(value.term);
                self.register("sampled", value, Expr::TRUE, first, span)
            }
        }
    }

    /// What a tick of `clock` sees of `condition`.
    pub(super) fn sampled(&mut self, condition: Expr, clock: Clock, span: Span) -> Result<Expr> {
        let exprs = self.exprs;
        match (exprs.op(condition), exprs.operands(condition)) {
            (hence_logic::fol::Op::Not, &[inner]) => {
                self.sampled(inner, clock, span).map(|it| exprs.not(it))
            }
            _ => self.sampled_value(self.values.of_bits(condition), clock, span).map(|it| it.term),
        }
    }

    /// Before the first tick it has any value.
    pub(super) fn past(
        &mut self,
        value: Value,
        gate: Expr,
        scope: ScopeId,
        span: Span,
    ) -> Result<Value> {
        if self.run.moment == Moment::Picked
            && self.run.clock.is_none()
            && self.enclosing(scope).all(|it| it.clock.is_none())
        {
            return refuse(
                span,
                "with `events` scheduling, a past value in a process needs a plain clock, and no wait or call after it",
            );
        }
        let (outer, clock) = (self.run.clock, self.present_clock(scope)?);
        self.run.clock = outer;
        let takes = self.exprs.and([self.tick(clock, span)?, self.sampled(gate, clock, span)?]);
        let value = self.sampled_value(value, clock, span)?;
        self.register("past", value, takes, None, span)
    }

    pub(super) fn is_first_state(&mut self, span: Span) -> Result<Expr> {
        self.delayed(Expr::FALSE, Expr::TRUE, Some(Expr::TRUE), span)
    }

    /// Whether `clock` has not ticked before this state.
    pub(super) fn is_before(&mut self, clock: Clock, span: Span) -> Result<Expr> {
        let tick = self.tick(clock, span)?;
        self.delayed(Expr::FALSE, tick, Some(Expr::TRUE), span)
    }

    pub(super) fn delayed(
        &mut self,
        condition: Expr,
        takes: Expr,
        first: Option<Expr>,
        span: Span,
    ) -> Result<Expr> {
        self.register("before", self.values.of_bits(condition), takes, first, span)
            .map(|it| it.term)
    }

    /// What `value` was in the last settled state in which `takes` was true. Equal ones are shared.
    fn register(
        &mut self,
        what: &str,
        value: Value,
        takes: Expr,
        first: Option<Expr>,
        span: Span,
    ) -> Result<Value> {
        let next = possible(self.values.settled(value), span)?;
        let recipe = (next, takes, first, self.run.family.map(|it| it.index));
        if let Some(&known) =
            self.clocks.registers.get(&recipe).filter(|it| it.width == value.width)
        {
            return Ok(known);
        }
        let (cell, own) = self.add_monitor(what, value.width, first, span)?;
        self.drive_monitor(cell, self.exprs.ite(takes, next, own.term))?;
        self.clocks.registers.insert(recipe, own);
        Ok(own)
    }

    pub(super) fn add_monitor(
        &mut self,
        what: &str,
        width: Expr,
        first: Option<Expr>,
        span: Span,
    ) -> Result<(CellId, Value)> {
        let cell = self.add_hidden(what, Role::Monitor, width, span)?;
        self.cells[cell].first = first;
        Ok((cell, self.hidden_value(cell)))
    }

    pub(super) fn drive_monitor(&mut self, cell: CellId, next: Expr) -> Result<()> {
        let (family, stored) = (self.run.family, self.content(cell, self.cells[cell].stored));
        let extent = Extent {
            keys: family.map(|it| self.values.bounds.span(it.index, self.exprs.int(1))),
            bits: None,
        };
        let owner = self.cells.new_owner();
        self.add_driver(
            cell,
            super::cells::Driver {
                extent,
                shown: stored,
                next,
                owner,
                span: self.cells[cell].span,
            },
            family,
        )
    }
}
