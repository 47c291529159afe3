//! Assignments, of single values and of whole arrays and records.

use hence_logic::{Arithmetic, Interval, Span, Term};
use hence_model::automata::{Role, Statement};

use super::places::{Layout, Place, Store};
use super::{Builder, Type, Value, length};
use crate::timed::syntax::{Expr, Initialiser, Kind, Operator};
use crate::timed::{Result, error, unsupported};

impl Builder {
    /// Translates an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &Expr) -> Result<()> {
        let span = expr.span;
        match &expr.kind {
            Kind::Assign(op, pair) => drop(self.assignment(*op, &pair[0], &pair[1], false, span)?),
            Kind::Step(op, target) => {
                self.assignment(Some(*op), target, &Expr::number(1, span), false, span)?;
            }
            _ => match self.operand(expr)? {
                Value::Term(term) => self.discard(term, span),
                Value::Formula(_) => {
                    return error(span, "expected an assignment, found a condition");
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn target(&mut self, expr: &Expr) -> Result<Place> {
        match self.value(expr)? {
            Value::Place(place) if !place.is_constant => Ok(place),
            _ => error(expr.span, "this cannot be assigned, as it is not a variable"),
        }
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<Arithmetic>,
        target: &Expr,
        source: &Expr,
        is_used: bool,
        span: Span,
    ) -> Result<Value> {
        if let Kind::Conditional(parts) = &target.kind {
            let to = |n: usize| Expr {
                kind: Kind::Assign(op, [parts[n].clone(), source.clone()].into()),
                span,
            };
            return self.conditional(&[parts[0].clone(), to(1), to(2)], span);
        }
        let mut place = self.target(target)?;
        let is_whole = matches!(place.ty, Type::Array(..) | Type::Record(_));
        if is_used || is_whole || self.effects.has_any(source) {
            self.settle_indices(&mut place, target.span);
        }
        let mut value = self.operand(source)?;
        if let Some(op) = op {
            let operands = [self.load(Value::Place(place.clone())), value];
            value =
                self.combine(Operator::Arithmetic(op), operands, [target.span, source.span], span)?;
        }
        self.store(&place, value, span)?;
        Ok(Value::Place(place))
    }

    /// `target++` or `target--`, where the old value is used.
    pub(super) fn step(&mut self, op: Arithmetic, target: &Expr, span: Span) -> Result<Value> {
        let place = self.target(target)?;
        let old = self.as_integer(Value::Place(place.clone()), target.span)?;
        let (old, one) = (self.settled(old, span), self.terms().int(1));
        let new = self.arithmetic(op, old, one, span);
        self.store(&place, Value::Term(new), span)?;
        Ok(Value::Term(old))
    }

    pub(super) fn temporary(&mut self, ty: &Type, span: Span) -> Result<Place> {
        self.allocate("a copy", ty, Layout { role: Role::Scratch, admits_zero: true, span })
    }

    /// The number that stands for `value` in an integer or a boolean.
    pub(super) fn converted(&mut self, ty: &Type, value: Value, span: Span) -> Result<Term> {
        let term = self.as_term(value, span)?;
        let is_bit = Interval::BIT.includes(self.facts(term).range);
        let term = if *ty == Type::Boolean && !is_bit { self.terms().truth(term) } else { term };
        Ok(self.terms().number(term))
    }

    pub(super) fn store(&mut self, place: &Place, value: Value, span: Span) -> Result<()> {
        match (&place.ty, &place.store, self.load(value)) {
            (Type::Real, _, _) => {
                self.check_indices(place, span);
                Ok(())
            }
            (Type::Clock, _, value) => self.reset(place, value, span),
            (Type::Channel { .. }, _, _) => error(span, "a channel cannot be assigned"),
            (ty, &Store::Variable(variable), value) if let Some(range) = ty.range() => {
                let mut value = self.converted(ty, value, span)?;
                // Its range was widened for the 0 that it starts with.
                if self.automata.variable(variable).range != range {
                    value = self.confined(value, range, "the assigned value", span);
                }
                let indices = place.indices.clone();
                self.code.push(Statement::Assign { variable, indices, value, span });
                Ok(())
            }
            (ty, _, Value::Place(mut source)) if ty.is_like(&source.ty) => {
                self.settle_indices(&mut source, span);
                self.leaves(place, &source, span, &|builder, to, from| {
                    builder.store(to, Value::Place(from.clone()), span)
                })
            }
            _ => error(span, "the value does not have the type of this array or structure"),
        }
    }

    /// Emits `act` for each leaf of `place`, with the same leaf of `other`.
    fn leaves(
        &mut self,
        place: &Place,
        other: &Place,
        span: Span,
        act: &dyn Fn(&mut Self, &Place, &Place) -> Result<()>,
    ) -> Result<()> {
        self.nested(span, |builder| match &place.ty {
            &Type::Array(_, range) => {
                let indices = Interval::new(0, length(range) as i64 - 1);
                let body = |builder: &mut Self, index| {
                    builder.leaves(&place.element(index), &other.element(index), span, act)?;
                    Ok(true)
                };
                builder.each(indices, span, &body).map(drop)
            }
            Type::Record(fields) => (0..fields.len())
                .try_for_each(|n| builder.leaves(&place.field(n), &other.field(n), span, act)),
            _ => act(builder, place, other),
        })
    }

    /// Sets each integer in `place` to 0.
    pub(super) fn clear(&mut self, place: &Place, span: Span) -> Result<()> {
        self.leaves(place, place, span, &|builder, leaf, _| {
            if let Store::Variable(variable) = leaf.store {
                let (indices, value) = (leaf.indices.clone(), builder.terms().int(0));
                builder.code.push(Statement::Assign { variable, indices, value, span });
            }
            Ok(())
        })
    }

    pub(super) fn initialise(&mut self, place: &Place, initial: &Initialiser) -> Result<()> {
        let (parts, span) = match initial {
            Initialiser::List(parts, span) => (parts, *span),
            Initialiser::Expr(expr) => {
                let value = self.operand(expr)?;
                return match (&place.ty, value) {
                    (Type::Clock, Value::Term(term)) if self.literal(term) == Some(0) => Ok(()),
                    (Type::Clock, _) => unsupported(expr.span, "clocks that do not start at 0"),
                    (_, value) => self.store(place, value, expr.span),
                };
            }
        };
        match &place.ty {
            &Type::Array(_, range) if parts.len() <= length(range) => (0..length(range))
                .try_for_each(|n| {
                    let element = place.element(self.terms().int(n as i64));
                    match parts.get(n) {
                        Some(part) => self.initialise(&element, part),
                        None => self.clear(&element, span),
                    }
                }),
            Type::Record(fields) if parts.len() == fields.len() => (parts.iter().enumerate())
                .try_for_each(|(n, part)| self.initialise(&place.field(n), part)),
            Type::Array(..) => error(span, "there are more values than the array has elements"),
            Type::Record(_) => error(span, "expected one value for each field"),
            _ => error(span, "only an array or a structure takes a list of values"),
        }
    }
}
