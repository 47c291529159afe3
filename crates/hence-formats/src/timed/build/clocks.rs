//! Expressions with clocks.

use hence_logic::{Arithmetic, Formula, Span, Term};
use hence_model::automata::{Atom, Condition, Constraint, Measure, Statement};

use super::places::Place;
use super::{Builder, Value};
use crate::timed::syntax::{Expr, Relation};
use crate::timed::{Result, error, unsupported};

/// `plus - minus + offset`. The first two are numbers of clocks, and 0 stands for none.
#[derive(Clone, Copy)]
pub struct Clocks {
    pub plus: Term,
    pub minus: Term,
    pub offset: Term,
}

impl Builder {
    pub(super) fn as_clocks(&mut self, value: Value, span: Span) -> Result<Clocks> {
        if let Value::Clocks(clocks) = value {
            return Ok(clocks);
        }
        let zero = self.terms().int(0);
        Ok(Clocks { plus: zero, minus: zero, offset: self.as_integer(value, span)? })
    }

    /// The clock that is there, of two that are to be added.
    fn either(&self, a: Term, b: Term, span: Span) -> Result<Term> {
        match (self.literal(a), self.literal(b)) {
            (Some(0), _) => Ok(b),
            (_, Some(0)) => Ok(a),
            _ => unsupported(span, "sums of clocks"),
        }
    }

    pub(super) fn add_clocks(
        &mut self,
        op: Arithmetic,
        [a, b]: [Value; 2],
        span: Span,
    ) -> Result<Clocks> {
        let (a, b) = (self.as_clocks(a, span)?, self.as_clocks(b, span)?);
        let (plus, minus) =
            if op == Arithmetic::Add { (b.plus, b.minus) } else { (b.minus, b.plus) };
        Ok(Clocks {
            plus: self.either(a.plus, plus, span)?,
            minus: self.either(a.minus, minus, span)?,
            offset: self.arithmetic(op, a.offset, b.offset, span),
        })
    }

    pub(super) fn compare_clocks(
        &mut self,
        relation: Relation,
        [a, b]: [Value; 2],
        prelude: Vec<Statement>,
        span: Span,
    ) -> Result<Value> {
        let (a, b) = (self.as_clocks(a, span)?, self.as_clocks(b, span)?);
        let mut below = |a: Clocks, b: Clocks, is_strict| -> Result<_> {
            let left = self.either(a.plus, b.minus, span)?;
            let right = self.either(a.minus, b.plus, span)?;
            let bound = self.terms().arithmetic(Arithmetic::Subtract, b.offset, a.offset);
            let constraints = vec![Constraint { when: Term::TRUE, left, right, is_strict, bound }];
            let condition =
                Condition { prelude: prelude.clone(), test: Term::TRUE, constraints, span };
            Ok(Formula::Atom(Atom::Condition(condition)))
        };
        Ok(Value::Formula(match relation {
            Relation::Less => below(a, b, true)?,
            Relation::AtMost => below(a, b, false)?,
            Relation::AtLeast => below(b, a, false)?,
            Relation::Greater => below(b, a, true)?,
            Relation::Equal => Formula::And(vec![below(a, b, false)?, below(b, a, false)?]),
            Relation::Unequal => Formula::Or(vec![below(a, b, true)?, below(b, a, true)?]),
        }))
    }

    /// `clock' == value`, which says nothing if the rate is 1 or the clock is a hybrid one.
    pub(super) fn rate(&mut self, clock: &Expr, value: &Expr, span: Span) -> Result<Value> {
        match self.operand(clock)? {
            Value::Real => {}
            Value::Clocks(_) => match self.operand(value)? {
                Value::Term(rate) if self.literal(rate) == Some(1) => {}
                _ => return unsupported(span, "stopwatches and other rates of clocks"),
            },
            _ => return error(clock.span, "only a clock has a rate"),
        }
        Ok(Value::Term(Term::TRUE))
    }

    pub(super) fn reset(&mut self, clock: &Place, value: Value, span: Span) -> Result<()> {
        let Clocks { plus: from, minus, offset: value } = self.as_clocks(value, span)?;
        let is_back = self.literal(from) != Some(0) && self.facts(value).range.high < 0;
        if self.literal(minus) != Some(0) || is_back {
            return unsupported(span, "assignments that subtract a clock, or from a clock,");
        }
        let clock = self.read(clock);
        self.code.push(Statement::Reset { clock, from, value, span });
        Ok(())
    }

    /// What `sup` or `inf` asks about.
    pub fn measure(&mut self, expr: &Expr) -> Result<Measure> {
        let (code, value) = self.unit(|builder| builder.operand(expr))?;
        let Value::Clocks(Clocks { plus, minus, offset }) = value else {
            return self.computed(expr, Self::integer).map(Measure::Integer);
        };
        match [plus, minus, offset].map(|term| self.literal(term)) {
            [Some(clock), Some(0), Some(0)] if code.is_empty() => {
                Ok(Measure::Clock(clock as usize))
            }
            _ => unsupported(expr.span, "bounds on expressions with clocks"),
        }
    }
}
