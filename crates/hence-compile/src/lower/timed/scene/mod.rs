//! Runs the terms and statements of automata on expressions, as their interpreter does on records.
//! After a run-time error the values mean nothing.

mod statements;

use std::collections::BTreeMap;

use hence_logic::fol::{Expr, Exprs, Sort};
use hence_logic::{Arithmetic, Interval, Node, Term};
use hence_model::automata::{Computed, Condition, Read, VariableId};
use hence_model::system::{self, System};
use rustc_hash::FxHashMap;

use super::{Frame, Result};
use crate::lower::numbers::{Calculator, Number};
use crate::lower::variables::Register;

/// A state, in terms of the one in which its move began.
#[derive(Clone)]
pub(super) struct Scene<'a> {
    frame: &'a Frame<'a>,
    /// Where control comes this way.
    path: Expr,
    values: BTreeMap<Slot, Number>,
    clocks: BTreeMap<i64, Expr>,
    /// Of the terms that were worked out since the last change: the value, and where there is none.
    known: FxHashMap<Term, (Number, Expr)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Counter(usize),
    Element(VariableId, usize),
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub test: Expr,
    pub clocks: Expr,
    pub error: Expr,
}

impl Reading {
    pub fn truth(self, exprs: &Exprs) -> Expr {
        exprs.and([exprs.not(self.error), self.test, self.clocks])
    }
}

impl<'a> Scene<'a> {
    pub fn new(frame: &'a Frame<'a>) -> Self {
        let (values, clocks, known) = Default::default();
        Self { frame, path: Expr::TRUE, values, clocks, known }
    }

    fn register(&self, slot: Slot) -> Register {
        match slot {
            Slot::Counter(process) => self.frame.counters[process],
            Slot::Element(variable, at) => self.frame.elements[variable.index()][at],
        }
    }

    fn get(&self, slot: Slot) -> Number {
        self.values.get(&slot).copied().unwrap_or(self.register(slot).value)
    }

    fn set(&mut self, slot: Slot, value: Number) {
        self.values.insert(slot, value);
        self.known.clear();
    }

    pub fn jump(&mut self, process: usize, location: usize) {
        self.set(Slot::Counter(process), Calculator(self.frame.exprs).constant(location as i64));
    }

    fn clock(&self, number: i64) -> Expr {
        let first = || match number {
            0 => self.frame.exprs.number(0, Sort::Real),
            _ => self.frame.clocks[number as usize - 1].1,
        };
        self.clocks.get(&number).copied().unwrap_or_else(first)
    }

    fn clocks_among(&self, number: Number) -> std::ops::RangeInclusive<i64> {
        number.bounds.low.max(0)..=number.bounds.high.min(self.frame.clocks.len() as i64)
    }

    fn clock_at(&self, number: Number) -> Expr {
        let (exprs, mut all) = (self.frame.exprs, self.clocks_among(number));
        let last = self.clock(all.next_back().unwrap_or(0));
        all.rfold(last, |rest, at| {
            exprs.ite(Calculator(exprs).is(number, at), self.clock(at), rest)
        })
    }

    /// This scene where `test` is true, and elsewhere the other.
    pub fn or_else(&self, test: Expr, other: &Self) -> Result<Self> {
        let (exprs, mut merged) = (self.frame.exprs, Self::new(self.frame));
        self.frame.spend(self.values.len() + other.values.len())?;
        for &slot in self.values.keys().chain(other.values.keys()) {
            merged
                .values
                .insert(slot, Calculator(exprs).ite(test, self.get(slot), other.get(slot)));
        }
        for &at in self.clocks.keys().chain(other.clocks.keys()) {
            merged.clocks.insert(at, exprs.ite(test, self.clock(at), other.clock(at)));
        }
        Ok(Self { path: exprs.or([self.path, other.path]), ..merged })
    }

    /// What leads to this state.
    pub fn assignments(&self, system: &System) -> Vec<(system::VariableId, Expr)> {
        let data = self
            .values
            .iter()
            .filter_map(|(&slot, &value)| self.register(slot).assignment(system, value));
        let clocks =
            self.clocks.iter().map(|(&at, &it)| (self.frame.clocks[at as usize - 1].0, it));
        data.chain(clocks).collect()
    }

    /// The number of an element, in row-major order, and where there is none.
    fn index(&mut self, indices: &[Term], dimensions: &[usize]) -> Result<(Number, Expr)> {
        let (exprs, calculator) = (self.frame.exprs, Calculator(self.frame.exprs));
        let (mut element, mut error) = (calculator.constant(0), Expr::FALSE);
        for (&index, &length) in indices.iter().zip(dimensions) {
            let (index, wrong) = self.value(index)?;
            let (index, strays) = calculator.confine(index, Interval::new(0, length as i64 - 1));
            let row =
                calculator.apply(Arithmetic::Multiply, element, calculator.constant(length as i64));
            element = calculator.apply(Arithmetic::Add, row, index);
            error = exprs.or([error, wrong, strays]);
        }
        self.frame.spend((element.bounds.high - element.bounds.low) as usize)?;
        Ok((element, error))
    }

    fn value(&mut self, term: Term) -> Result<(Number, Expr)> {
        if let Some(&known) = self.known.get(&term) {
            return Ok(known);
        }
        self.frame.spend(1)?;
        let Frame { automata, exprs, .. } = *self.frame;
        let calculator = Calculator(exprs);
        let result = match automata.terms.node(term) {
            Node::Apply(Read::Variable(id), indices) => {
                let (at, error) = self.index(indices, &automata.variable(*id).dimensions)?;
                let element = |at| self.get(Slot::Element(*id, at as usize));
                (calculator.select(at, at.bounds, element), error)
            }
            Node::Apply(Read::Index(length), index) => self.index(index, &[*length])?,
            &Node::Apply(Read::At { process, location }, _) => {
                let is_there = calculator.is(self.get(Slot::Counter(process)), location as i64);
                (calculator.bit(is_there), Expr::FALSE)
            }
            node => {
                let parts = node.operands().iter().map(|&it| self.value(it));
                combine(calculator, node, &parts.collect::<Result<Vec<_>>>()?)
            }
        };
        self.known.insert(term, result);
        Ok(result)
    }

    pub fn compute(mut self, computed: &Computed) -> Result<(Number, Expr)> {
        let earlier = self.execute(&computed.prelude)?;
        let (value, error) = self.value(computed.value)?;
        Ok((value, self.frame.exprs.or([earlier, error])))
    }

    pub fn condition(mut self, condition: &Condition) -> Result<Reading> {
        let (exprs, calculator) = (self.frame.exprs, Calculator(self.frame.exprs));
        let earlier = self.execute(&condition.prelude)?;
        let (test, error) = self.value(condition.test)?;
        let (test, mut errors, mut clocks) = (calculator.truth(test), vec![earlier, error], vec![]);
        for it in &condition.constraints {
            let [when, left, right, bound] =
                [it.when, it.left, it.right, it.bound].map(|it| self.value(it));
            let (when, left, right, bound) = (when?, left?, right?, bound?);
            let applies = calculator.truth(when.0);
            let later = exprs.and([applies, exprs.or([left.1, right.1, bound.1])]);
            errors.push(exprs.and([test, exprs.or([when.1, later])]));
            let compare = if it.is_strict { Exprs::less } else { Exprs::at_most };
            let (left, right, bound) =
                (self.clock_at(left.0), self.clock_at(right.0), exprs.real(bound.0.expr));
            let is_met = match exprs.is_literal(left) {
                true => compare(exprs, exprs.subtract(left, bound), right),
                false => compare(exprs, exprs.subtract(left, right), bound),
            };
            clocks.push(exprs.implies(applies, is_met));
        }
        Ok(Reading { test, clocks: exprs.and(clocks), error: exprs.or(errors) })
    }
}

/// An operator on values, each with where it has none. Only what would be worked out can fail.
fn combine(calculator: Calculator, node: &Node<Read>, parts: &[(Number, Expr)]) -> (Number, Expr) {
    let (exprs, truth) = (calculator.0, |part: &(Number, Expr)| calculator.truth(part.0));
    let any = || exprs.or(parts.iter().map(|it| it.1));
    match (node, parts) {
        (&Node::Bool(value), _) => (calculator.constant(value.into()), Expr::FALSE),
        (&Node::Int(value), _) => (calculator.constant(value), Expr::FALSE),
        (Node::Not(_), [inner]) => (calculator.bit(exprs.not(truth(inner))), inner.1),
        (Node::And(_) | Node::Or(_), _) => {
            let (is_all, truths) = (matches!(node, Node::And(_)), parts.iter().map(truth));
            let error = parts.iter().rfold(Expr::FALSE, |later, it| {
                exprs.or([it.1, exprs.and([exprs.signed(truth(it), is_all), later])])
            });
            (calculator.bit(if is_all { exprs.and(truths) } else { exprs.or(truths) }), error)
        }
        (Node::Ite(_), [test, a, b]) => (
            calculator.ite(truth(test), a.0, b.0),
            exprs.or([test.1, exprs.ite(truth(test), a.1, b.1)]),
        ),
        (&Node::Compare(op, _), [a, b]) => {
            (calculator.bit(calculator.compare(op, a.0, b.0)), any())
        }
        (&Node::Arithmetic(op, _), [a, b]) => {
            let by_zero = op.divides().then(|| calculator.is(b.0, 0));
            (calculator.apply(op, a.0, b.0), exprs.or(by_zero.into_iter().chain([any()])))
        }
        (&Node::Wrap(range, _), [inner]) => (calculator.wrap(range, inner.0), inner.1),
        _ => unreachable!("an operator has its operands"),
    }
}
