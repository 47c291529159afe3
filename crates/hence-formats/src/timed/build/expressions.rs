//! The values of expressions. Operands are worked out from left to right.

use hence_logic::{Arithmetic, Formula, Span, Term};
use hence_model::automata::{Atom, Predicate};

use super::clocks::Clocks;
use super::places::Place;
use super::{Builder, Meaning, Type, length};
use crate::timed::syntax::{Binder, Expr, Kind, Operator, Relation};
use crate::timed::{Result, error, limits, unsupported};

#[derive(Clone)]
pub enum Value {
    /// Of either sort.
    Term(Term),
    Place(Place),
    Clocks(Clocks),
    /// A condition that is no term, as it has clocks, `deadlock` or temporal operators. Its atoms
    /// hold the code that they need.
    Formula(Predicate),
    /// See [`Type::Real`].
    Real,
    Void,
}

impl Builder {
    /// Gives a place wherever the expression names one.
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        self.nested(expr.span, |builder| builder.translate(expr))
    }

    fn translate(&mut self, expr: &Expr) -> Result<Value> {
        let span = expr.span;
        match &expr.kind {
            &Kind::Number(value) => Ok(Value::Term(self.terms().int(value))),
            Kind::Real => Ok(Value::Real),
            Kind::Name(name) => named(self.resolve(name, span)?, span),
            Kind::Member(owner, name) => match self.meaning(expr)? {
                Some(meaning) => named(meaning, span),
                None => self.selected(owner, name),
            },
            Kind::Index(pair) => self.indexed(&pair[0], &pair[1]),
            Kind::Call(callee, arguments) => self.call(callee, arguments, span),
            Kind::Rate(_) => error(span, "a rate can only be set, as in `x' == 1`"),
            Kind::Not(operand) => self.negation(operand),
            Kind::Binary(op, pair) => self.binary(*op, pair, span),
            &Kind::Junction(junction, ref parts) => {
                self.junction(junction, parts.len(), span, |builder, n| builder.operand(&parts[n]))
            }
            Kind::Conditional(parts) => self.conditional(parts, span),
            Kind::Assign(op, pair) => self.assignment(*op, &pair[0], &pair[1], true, span),
            Kind::Step(op, target) => self.step(*op, target, span),
            Kind::Quantified(junction, binder, body) => {
                let range = self.domain(&binder.ty)?;
                limits::VALUES.check(length(range), binder.ty.span)?;
                let instance = |builder: &mut Self, n: usize| {
                    builder.instance(binder, range.low + n as i64, body)
                };
                match *junction {
                    Some(junction) => self.junction(junction, length(range), span, instance),
                    None => self.sum(length(range), body.span, instance),
                }
            }
            Kind::Prefix(op, operand) => {
                Ok(Value::Formula(Formula::prefix(*op, self.predicate(operand)?)))
            }
            Kind::Infix(op, pair) => self.infix(*op, pair),
        }
    }

    /// Gives a place only for an array, a record or a channel.
    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.value(expr)?;
        // Reading any other place checks its indices.
        if let Value::Place(place @ Place { ty: Type::Real, .. }) = &value {
            self.check_indices(place, expr.span);
        }
        Ok(self.load(value))
    }

    pub(super) fn load(&mut self, value: Value) -> Value {
        let Value::Place(place) = &value else { return value };
        match place.ty {
            Type::Integer { .. } | Type::Boolean => Value::Term(self.read(place)),
            Type::Clock => {
                let (plus, zero) = (self.read(place), self.terms().int(0));
                Value::Clocks(Clocks { plus, minus: zero, offset: zero })
            }
            Type::Real => Value::Real,
            _ => value,
        }
    }

    pub fn integer(&mut self, expr: &Expr) -> Result<Term> {
        let value = self.value(expr)?;
        self.as_integer(value, expr.span)
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Result<Term> {
        let value = self.value(expr)?;
        let term = self.as_term(value, expr.span)?;
        Ok(self.terms().truth(term))
    }

    pub(super) fn as_integer(&mut self, value: Value, span: Span) -> Result<Term> {
        let term = self.as_term(value, span)?;
        Ok(self.terms().number(term))
    }

    pub(super) fn as_term(&mut self, value: Value, span: Span) -> Result<Term> {
        match self.load(value) {
            Value::Term(term) => Ok(term),
            Value::Real => unsupported(span, "doubles and hybrid clocks that bear on behaviour"),
            Value::Clocks(_) => unsupported(span, "clocks that are used as numbers"),
            Value::Formula(_) => {
                unsupported(span, "conditions on clocks inside functions, updates and numbers")
            }
            Value::Void => error(span, "this has no value"),
            Value::Place(_) => {
                error(span, "expected a number, found an array, a structure or a channel")
            }
        }
    }

    /// The value as it is now, whatever is assigned later.
    pub(super) fn settle(&mut self, value: Value, span: Span) -> Result<Value> {
        Ok(match self.load(value) {
            Value::Term(term) => Value::Term(self.settled(term, span)),
            Value::Clocks(Clocks { plus, minus, offset }) => {
                let [plus, minus, offset] = [plus, minus, offset].map(|it| self.settled(it, span));
                Value::Clocks(Clocks { plus, minus, offset })
            }
            Value::Place(place) => {
                let copy = self.temporary(&place.ty, span)?;
                self.store(&copy, Value::Place(place), span)?;
                Value::Place(copy)
            }
            other => other,
        })
    }

    fn binary(&mut self, op: Operator, [left, right]: &[Expr; 2], span: Span) -> Result<Value> {
        for (rate, value) in [(left, right), (right, left)] {
            if let (Operator::Relation(Relation::Equal), Kind::Rate(clock)) = (op, &rate.kind) {
                return self.rate(clock, value, span);
            }
        }
        let start = self.code.len();
        let mut a = self.operand(left)?;
        if self.effects.has_any(right) {
            a = self.settle(a, left.span)?;
        }
        let b = self.operand(right)?;
        match (op, a, b) {
            (Operator::Relation(relation), a @ Value::Clocks(_), b)
            | (Operator::Relation(relation), a, b @ Value::Clocks(_)) => {
                let prelude = self.code.split_off(start);
                self.compare_clocks(relation, [a, b], prelude, span)
            }
            (
                Operator::Relation(relation @ (Relation::Equal | Relation::Unequal)),
                Value::Place(mut a),
                Value::Place(mut b),
            ) if a.ty.is_like(&b.ty) => {
                self.share_indices(&mut a, span);
                self.share_indices(&mut b, span);
                let is_same = self.same(&a, &b, span)?;
                let is_wanted = relation == Relation::Equal;
                Ok(Value::Term(if is_wanted { is_same } else { self.terms().not(is_same) }))
            }
            (_, a, b) => self.combine(op, [a, b], [left.span, right.span], span),
        }
    }

    /// For operands that are loaded, and are not compared if they are clocks.
    pub(super) fn combine(
        &mut self,
        op: Operator,
        operands: [Value; 2],
        spans: [Span; 2],
        span: Span,
    ) -> Result<Value> {
        match (op, operands) {
            (_, [Value::Real, _] | [_, Value::Real]) => Ok(Value::Real),
            (
                Operator::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Subtract)),
                operands @ ([Value::Clocks(_), _] | [_, Value::Clocks(_)]),
            ) => self.add_clocks(op, operands, span).map(Value::Clocks),
            (_, [a, b]) => {
                let (a, b) = (self.as_integer(a, spans[0])?, self.as_integer(b, spans[1])?);
                self.operate(op, a, b, span).map(Value::Term)
            }
        }
    }

    /// Whether two places of like types hold the same values.
    fn same(&mut self, a: &Place, b: &Place, span: Span) -> Result<Term> {
        let parts: Result<Vec<Term>> = self.nested(span, |builder| {
            Ok(match &a.ty {
                &Type::Array(_, range) => (0..length(range) as i64)
                    .map(|index| {
                        let index = builder.terms().int(index);
                        builder.same(&a.element(index), &b.element(index), span)
                    })
                    .collect(),
                Type::Record(fields) => (0..fields.len())
                    .map(|field| builder.same(&a.field(field), &b.field(field), span))
                    .collect(),
                _ => {
                    let a = builder.as_integer(Value::Place(a.clone()), span)?;
                    let b = builder.as_integer(Value::Place(b.clone()), span)?;
                    Ok(vec![builder.terms().equal(a, b)])
                }
            })
        })?;
        Ok(self.terms().and(parts?))
    }

    fn instance(&mut self, binder: &Binder, value: i64, body: &Expr) -> Result<Value> {
        self.within(self.here(), |builder| {
            let value = builder.terms().int(value);
            builder.bind(&binder.name, Meaning::Term(value))?;
            builder.operand(body)
        })
    }

    fn sum(
        &mut self,
        count: usize,
        span: Span,
        part: impl Fn(&mut Self, usize) -> Result<Value>,
    ) -> Result<Value> {
        let (start, mut total) = (self.code.len(), Value::Term(self.terms().int(0)));
        for n in 0..count {
            let operands = [total, part(self, n)?];
            let op = Operator::Arithmetic(Arithmetic::Add);
            total = self.combine(op, operands, [span; 2], span)?;
        }
        self.check_pure(&self.code[start..], span)?;
        Ok(total)
    }
}

fn named(meaning: Meaning, span: Span) -> Result<Value> {
    let what = match meaning {
        Meaning::Term(term) => return Ok(Value::Term(term)),
        Meaning::Place(place) => return Ok(Value::Place(place)),
        Meaning::Deadlock => return Ok(Value::Formula(Formula::Atom(Atom::Deadlock))),
        Meaning::Type { .. } => "a type",
        Meaning::Function(_) => "a function",
        Meaning::Processes { .. } => "a process",
    };
    error(span, format!("expected a value, found {what}"))
}
