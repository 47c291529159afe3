//! Terms that look at other moments of a run: `time`, `at_next`, `at_last` and their kin.

use hence_logic::Span;
use hence_logic::fol::{Expr, Op, Sort, Tense, Timed};
use hence_model::system::extended::{Metric, Time};

use super::builtins::require_arguments;
use crate::language::elaborate::values::{INT, Type, Value, require_values};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, unsupported};
use crate::language::limits;
use crate::language::syntax::{Name, Term};

pub const NAMES: [&str; 5] = ["at_last", "at_next", "der", "time_since", "time_until"];

impl<'a> Elaborator<'a> {
    pub fn metric(&self, tense: Tense) -> Metric<'a> {
        Metric { exprs: self.exprs, time: self.system.extension.time, tense, ceiling: None }
    }

    pub fn time_type(&self) -> Type {
        if self.system.extension.time.sort() == Sort::Int { INT } else { Type::Real }
    }

    pub(super) fn time(&mut self, name: &Name) -> Result<Value> {
        if !self.in_formula
            && let Some(clock) = self.master_clock()
        {
            return Ok(Value::scalar(Type::Real, clock));
        }
        self.require_formula(name)?;
        Ok(Value::scalar(self.time_type(), self.metric(Tense::Future).now()))
    }

    pub fn require_formula(&self, name: &Name) -> Result<()> {
        if self.in_formula {
            return Ok(());
        }
        unsupported(name.span, format!("only a `property` or an `assume` can use `{}`", name.text))
    }

    pub(super) fn event_term(
        &mut self,
        name: &Name,
        arguments: &'a [Term],
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Value> {
        self.require_formula(name)?;
        let (tense, needed) = match &*name.text {
            "der" => {
                require_arguments(name, 1, arguments.len(), span)?;
                return self.derivative(&arguments[0], scope);
            }
            "at_next" => (Tense::Future, 2),
            "at_last" => (Tense::Past, 2),
            "time_until" => (Tense::Future, 1),
            _ => (Tense::Past, 1),
        };
        let times = match arguments.get(needed..) {
            Some([times]) => self.times(times, scope)?,
            _ => require_arguments(name, needed, arguments.len(), span).map(|()| 1)?,
        };
        let event = self.embedded(&arguments[needed - 1], scope)?;
        if needed == 1 {
            return Ok(Value::scalar(self.time_type(), self.metric(tense).time_to(event, times)));
        }
        let exprs = self.exprs;
        let (mut value, events) = self.apart(|this| this.term(&arguments[0], scope, None))?;
        require_values(&value.ty, arguments[0].span)?;
        let fault = exprs.or(events.iter().map(|it| it.condition));
        // In dense time the value may be read at the edge of the event, where that is false.
        let is_read = if self.system.extension.time == Time::Discrete { event } else { Expr::TRUE };
        let is_harmless = self.cannot_happen(exprs.and([is_read, fault]));
        let mut fault = if is_harmless { Expr::FALSE } else { fault };
        for _ in 0..times {
            value.cells = self.frozen(tense, &value, event);
            if fault != Expr::FALSE {
                let occurs = exprs.until(tense, true, Expr::TRUE, event);
                fault = exprs.and([occurs, exprs.timed(Timed::Freeze(tense), &[fault, event])]);
            }
        }
        let message = format!("the value that `{}` takes has a run-time error", name.text);
        self.fault_unless(exprs.not(fault), message, span);
        Ok(value)
    }

    fn derivative(&mut self, variable: &'a Term, scope: &Scope<'a>) -> Result<Value> {
        match self.term(variable, scope, None)?.cells[..] {
            [symbol] if self.system.extension.continuous.contains(&symbol) => {
                Ok(Value::scalar(Type::Real, self.exprs.timed(Timed::Derivative, &[symbol])))
            }
            _ => refuse(variable.span, "only a `continuous` variable has a derivative"),
        }
    }

    /// How many occurrences are counted.
    pub fn times(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<usize> {
        let number = self.apart(|this| this.integer(term, scope))?.0;
        match self.count(number, term.span)? {
            times @ 1..=limits::OCCURRENCES => Ok(times),
            _ => refuse(term.span, format!("expected a count from 1 to {}", limits::OCCURRENCES)),
        }
    }

    /// The cells of `value` at the event. The default, too, is a value of its type.
    fn frozen(&mut self, tense: Tense, value: &Value, event: Expr) -> Vec<Expr> {
        let (exprs, mut cells, mut given) = (self.exprs, Vec::new(), Vec::new());
        for (&cell, layout) in value.cells.iter().zip(self.cells(&value.ty)) {
            let ends = layout.domain.low.clone().zip(layout.domain.high.clone());
            let ends = ends.filter(|_| layout.sort == Sort::Int);
            let ends = ends.into_iter().flat_map(|(low, high)| [exprs.int(low), exprs.int(high)]);
            let operands = Vec::from_iter([cell, event].into_iter().chain(ends));
            let frozen = exprs.apply(Op::Timed(Timed::Freeze(tense)), &operands);
            if operands.len() > 2 {
                given.extend(exprs.conjuncts(layout.domain.contains(exprs, frozen)));
            }
            cells.push(frozen);
        }
        let mut doubtful = exprs.conjuncts(self.fits(None, &value.ty, &cells));
        doubtful.retain(|part| !given.contains(part));
        let usual = self.usual(&value.ty);
        self.either(exprs.and(doubtful), &cells, &usual)
    }
}
