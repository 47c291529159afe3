//! Connectives. They make a term of terms, and a formula as soon as one operand is a formula.

use hence_logic::{Formula, Infix, Prefix, Sort, Span, Term};
use hence_model::automata::{Atom, Condition, Predicate, Statement};

use super::clocks::Clocks;
use super::{Builder, Value, size};
use crate::timed::syntax::{Expr, Junction};
use crate::timed::{Result, error};

impl Builder {
    /// What a query says of a state or of a run.
    pub fn formula(&mut self, expr: &Expr) -> Result<Predicate> {
        let (_, formula) = self.unit(|builder| builder.predicate(expr))?;
        for atom in formula.atoms() {
            if let Atom::Condition(condition) = atom {
                self.check_pure(&condition.prelude, condition.span)?;
            }
        }
        Ok(formula)
    }

    /// Emits nothing.
    pub(super) fn predicate(&mut self, expr: &Expr) -> Result<Predicate> {
        let part = self.capture(|builder| builder.operand(expr))?;
        self.as_predicate(part, expr.span)
    }

    fn as_predicate(&mut self, part: (Vec<Statement>, Value), span: Span) -> Result<Predicate> {
        match part {
            (code, Value::Formula(formula)) if code.is_empty() => Ok(formula),
            _ => self.as_condition(part, span).map(atom),
        }
    }

    fn as_condition(
        &mut self,
        (prelude, value): (Vec<Statement>, Value),
        span: Span,
    ) -> Result<Condition> {
        let term = self.as_term(value, span)?;
        Ok(Condition { prelude, ..Condition::of(self.terms().truth(term), span) })
    }

    pub(super) fn negation(&mut self, operand: &Expr) -> Result<Value> {
        Ok(match self.operand(operand)? {
            Value::Formula(formula) => Value::Formula(not(formula)),
            value => {
                let term = self.as_term(value, operand.span)?;
                let truth = self.terms().truth(term);
                Value::Term(self.terms().not(truth))
            }
        })
    }

    /// Joins `count` parts, and translates only those that constants leave in play.
    pub(super) fn junction(
        &mut self,
        junction: Junction,
        count: usize,
        span: Span,
        part: impl Fn(&mut Self, usize) -> Result<Value>,
    ) -> Result<Value> {
        let is_all = junction == Junction::All;
        let neutral = self.terms().bool(is_all);
        // `run` gathers the terms since the last formula.
        let (mut formulas, mut run) = (Vec::new(), Condition::of(neutral, span));
        let matters = |run: &Condition| run.test != neutral || !run.prelude.is_empty();
        for n in 0..count {
            match self.capture(|builder| part(builder, n))? {
                (code, Value::Formula(formula)) if code.is_empty() => {
                    let before = std::mem::replace(&mut run, Condition::of(neutral, span));
                    formulas.extend(matters(&before).then(|| atom(before)));
                    formulas.push(formula);
                }
                other => {
                    let next = self.as_condition(other, span)?;
                    let is_last = self.literal(next.test) == Some((!is_all).into());
                    self.join(junction, &mut run, next)?;
                    if is_last {
                        break;
                    }
                }
            }
        }
        if formulas.is_empty() {
            self.code.extend(run.prelude);
            return Ok(Value::Term(run.test));
        }
        formulas.extend(matters(&run).then(|| atom(run)));
        Ok(Value::Formula(if is_all { Formula::And(formulas) } else { Formula::Or(formulas) }))
    }

    /// Adds `next` to `first`, to be worked out only if the test of `first` leaves the result open.
    /// In a disjunction `first` must have no constraints.
    pub(super) fn join(
        &mut self,
        junction: Junction,
        first: &mut Condition,
        next: Condition,
    ) -> Result<()> {
        let (is_all, span) = (junction == Junction::All, next.span);
        let (code, is_open) = self.capture(|builder| {
            if !next.prelude.is_empty() {
                first.test = builder.settled(first.test, span);
            }
            let is_open = if is_all { first.test } else { builder.terms().not(first.test) };
            if !next.prelude.is_empty() {
                builder.branch(is_open, next.prelude, Vec::new(), span);
            }
            Ok(is_open)
        })?;
        first.prelude.extend(code);
        self.spend(next.constraints.len(), span)?;
        for mut constraint in next.constraints {
            if !is_all {
                constraint.when = self.terms().and([is_open, constraint.when]);
            }
            first.constraints.push(constraint);
        }
        let tests = [first.test, next.test];
        first.test = if next.test == self.terms().bool(!is_all) && !self.facts(first.test).can_fail
        {
            next.test
        } else if is_all {
            self.terms().and(tests)
        } else {
            self.terms().or(tests)
        };
        Ok(())
    }

    pub(super) fn infix(&mut self, op: Infix, [left, right]: &[Expr; 2]) -> Result<Value> {
        let a = self.capture(|builder| match builder.operand(left)? {
            value if builder.effects.has_any(right) => builder.settle(value, left.span),
            value => Ok(value),
        })?;
        let b = self.capture(|builder| builder.operand(right))?;
        if let (Infix::Iff, &Value::Term(p), &Value::Term(q)) = (op, &a.1, &b.1) {
            self.code.extend(a.0.into_iter().chain(b.0));
            let terms = self.terms();
            let [p, q] = [p, q].map(|term| {
                let truth = terms.truth(term);
                terms.number(truth)
            });
            return Ok(Value::Term(terms.equal(p, q)));
        }
        let (a, b) = (self.as_predicate(a, left.span)?, self.as_predicate(b, right.span)?);
        Ok(Value::Formula(Formula::infix(op, a, b)))
    }

    pub(super) fn conditional(&mut self, parts: &[Expr; 3], span: Span) -> Result<Value> {
        let test = self.capture(|builder| builder.operand(&parts[0]))?;
        if let Value::Term(term) = test.1
            && let Some(value) = self.literal(term)
            && test.0.is_empty()
        {
            return self.value(&parts[if value != 0 { 1 } else { 2 }]);
        }
        let mut then = self.capture(|builder| builder.operand(&parts[1]))?;
        let mut otherwise = self.capture(|builder| builder.operand(&parts[2]))?;
        if [&test, &then, &otherwise].iter().any(|part| matches!(part.1, Value::Formula(_))) {
            let test = self.as_predicate(test, parts[0].span)?;
            self.spend(weight(&test), span)?;
            let then = vec![not(test.clone()), self.as_predicate(then, parts[1].span)?];
            let otherwise = vec![test, self.as_predicate(otherwise, parts[2].span)?];
            let both = vec![Formula::Or(then), Formula::Or(otherwise)];
            return Ok(Value::Formula(Formula::And(both)));
        }
        if let Value::Place(place) = &then.1 {
            let mut copy = self.temporary(&place.ty, span)?;
            for (code, value) in [&mut then, &mut otherwise] {
                code.extend(self.capture(|builder| builder.store(&copy, value.clone(), span))?.0);
            }
            copy.is_constant = true;
            then.1 = Value::Place(copy);
        }
        let Condition { prelude, mut test, .. } = self.as_condition(test, parts[0].span)?;
        self.code.extend(prelude);
        if !then.0.is_empty() || !otherwise.0.is_empty() {
            test = self.settled(test, span);
            self.branch(test, then.0, otherwise.0, span);
        }
        self.choose(test, then.1, otherwise.1, span)
    }

    fn choose(&mut self, test: Term, then: Value, otherwise: Value, span: Span) -> Result<Value> {
        Ok(match (then, otherwise) {
            (copy @ Value::Place(_), _) => copy,
            (Value::Void, _) | (_, Value::Void) => Value::Void,
            (Value::Real, _) | (_, Value::Real) => Value::Real,
            (Value::Term(a), Value::Term(b)) => {
                let terms = self.terms();
                let is_boolean = (terms.sort(a), terms.sort(b)) == (Sort::Bool, Sort::Bool);
                let [a, b] = [a, b].map(|term| if is_boolean { term } else { terms.number(term) });
                Value::Term(terms.ite(test, a, b))
            }
            (Value::Clocks(a), Value::Clocks(b)) => {
                let mut pick = |a, b| if a == b { a } else { self.terms().ite(test, a, b) };
                let (plus, minus) = (pick(a.plus, b.plus), pick(a.minus, b.minus));
                Value::Clocks(Clocks { plus, minus, offset: pick(a.offset, b.offset) })
            }
            _ => return error(span, "the two branches have different types"),
        })
    }
}

fn atom(condition: Condition) -> Predicate {
    Formula::Atom(Atom::Condition(condition))
}

fn not(formula: Predicate) -> Predicate {
    match formula {
        Formula::Prefix(Prefix::Not, inner) => *inner,
        _ => Formula::prefix(Prefix::Not, formula),
    }
}

/// The work of copying a formula.
fn weight(formula: &Predicate) -> usize {
    let code = |atom: &&Atom| if let Atom::Condition(it) = atom { size(&it.prelude) } else { 0 };
    8 * (formula.size() + formula.atoms().iter().map(code).sum::<usize>())
}
