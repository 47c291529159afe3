//! The value of an expression, given values for its variables.

use std::sync::Arc;

use dashu_base::{DivEuclid, RemEuclid};
use rustc_hash::FxHashMap;

use super::{ArrayValue, Expr, Exprs, Node, Op, RBig, Sort, Value};

/// Calls of recursive functions that one evaluation may make, and so how deep they go.
const MOST_CALLS: usize = 20_000;

/// The most words in the factors of a product, and parts in a sequence or in data. Each can
/// double at every step, and no deadline reaches into an evaluation.
const MOST_WORDS: usize = 1 << 12;
const MOST_PARTS: usize = 1 << 12;

/// Values for some variables, and what follows from them. An expression has no value here if it
/// depends on another variable, an uninterpreted function, a quantifier or a result that SMT-LIB
/// leaves open, or if it is huge.
#[derive(Clone)]
pub struct Valuation<'a> {
    exprs: &'a Exprs,
    known: FxHashMap<Expr, Option<Value>>,
    calls: usize,
}

impl<'a> Valuation<'a> {
    pub fn new(exprs: &'a Exprs, values: impl IntoIterator<Item = (Expr, Value)>) -> Self {
        let known = values.into_iter().map(|(expr, value)| (expr, Some(value))).collect();
        Self { exprs, known, calls: 0 }
    }

    /// Gives a value to an expression on which nothing that was evaluated so far depends.
    pub fn set(&mut self, expr: Expr, value: Value) {
        self.known.insert(expr, Some(value));
    }

    pub fn truth(&mut self, expr: Expr) -> Option<bool> {
        self.value(expr)?.as_bool()
    }

    pub fn number(&mut self, expr: Expr) -> Option<RBig> {
        if let Value::Number(value) = self.value(expr)? { Some(value) } else { None }
    }

    pub fn value(&mut self, expr: Expr) -> Option<Value> {
        if let Some(known) = self.known.get(&expr) {
            return known.clone();
        }
        let value = super::walk::deeper(|| self.compute(self.exprs.node(expr)));
        self.known.insert(expr, value.clone());
        value
    }

    fn compute(&mut self, node: &Node) -> Option<Value> {
        match node.op {
            Op::And | Op::Or => {
                let decisive = node.op == Op::Or;
                let mut is_open = false;
                for &part in &node.operands {
                    match self.truth(part) {
                        Some(value) if value == decisive => return Some(decisive.into()),
                        Some(_) => {}
                        None => is_open = true,
                    }
                }
                (!is_open).then_some((!decisive).into())
            }
            Op::Ite => {
                let branch = if self.truth(node.operands[0])? { 1 } else { 2 };
                self.value(node.operands[branch])
            }
            Op::Forall | Op::Exists => None,
            Op::Apply(symbol) => {
                let definition = self.exprs.symbol(symbol).definition.get()?;
                let arguments = self.values(&node.operands)?;
                let mut call =
                    Self::new(self.exprs, definition.parameters.iter().copied().zip(arguments));
                call.calls = Some(self.calls + 1).filter(|&calls| calls <= MOST_CALLS)?;
                let value = call.value(definition.body);
                self.calls = call.calls;
                value
            }
            _ => {
                let values = self.values(&node.operands).filter(|it| !is_huge(&node.op, it))?;
                let last = node.operands.last().map(|&last| self.exprs.sort(last));
                apply(&node.op, &values, last, node.sort)
            }
        }
    }

    fn values(&mut self, exprs: &[Expr]) -> Option<Vec<Value>> {
        exprs.iter().map(|&expr| self.value(expr)).collect()
    }
}

pub(super) fn is_huge(op: &Op, operands: &[Value]) -> bool {
    use Value::Number;
    let words =
        |it: &RBig| it.numerator().as_sign_words().1.len() + it.denominator().as_words().len();
    match (op, operands) {
        (Op::Multiply | Op::Divide, [Number(a), Number(b)]) => words(a) + words(b) > MOST_WORDS,
        (Op::Concatenate | Op::Construct(..), _) => room_after(operands, MOST_PARTS).is_none(),
        _ => false,
    }
}

/// What is left of `room` if each part of `values` takes one. Shared parts count each time.
fn room_after(values: &[Value], room: usize) -> Option<usize> {
    values.iter().try_fold(room.checked_sub(values.len())?, |room, value| match value {
        Value::Sequence(parts) | Value::Data(_, parts) => room_after(parts, room),
        _ => Some(room),
    })
}

/// An operator that needs all its operands, the last of which has the sort `last`.
pub(super) fn apply(op: &Op, values: &[Value], last: Option<Sort>, sort: Sort) -> Option<Value> {
    use Value::{Array, Bool, Data, Number, Sequence};
    let index = |number: &RBig| usize::try_from(number.numerator()).ok();
    Some(match (op, values) {
        (Op::Bool(value), []) => Bool(*value),
        (Op::Number(value), []) => Number(value.clone()),
        (Op::Not, [Bool(a)]) => Bool(!a),
        (Op::Equal, [a, b]) => Bool(a.equals(b)?),
        (Op::Less, [Number(a), Number(b)]) => Bool(a < b),
        (Op::AtMost, [Number(a), Number(b)]) => Bool(a <= b),
        (Op::Add, _) => {
            Number(values.iter().try_fold(RBig::ZERO, |sum, part| Some(sum + part.as_number()?))?)
        }
        (Op::Multiply, [Number(a), Number(b)]) => Number(a * b),
        (Op::Divide | Op::Quotient | Op::Modulo, [_, Number(b)]) if b.is_zero() => return None,
        (Op::Divide, [Number(a), Number(b)]) => Number(a / b),
        (Op::Quotient, [Number(a), Number(b)]) => {
            Value::number(a.numerator().div_euclid(b.numerator()))
        }
        (Op::Modulo, [Number(a), Number(b)]) => {
            Value::number(a.numerator().rem_euclid(b.numerator()))
        }
        (Op::ToReal, [a]) => a.clone(),
        (Op::Floor, [Number(a)]) => Value::number(a.floor()),
        (Op::Bits(op), _) => {
            let numbers = values.iter().map(|value| Some(value.as_number()?.numerator()));
            let width = if let Some(Sort::Bits(width)) = last { width as usize } else { 0 };
            op.apply(&numbers.collect::<Option<Vec<_>>>()?, width, sort)
        }
        (Op::Constant(_), [default]) => {
            Array(Arc::new(ArrayValue { default: default.clone(), exceptions: Default::default() }))
        }
        (Op::Select, [Array(array), at]) if at.is_canonical() => array.get(at).clone(),
        (Op::Store, [Array(array), at, element]) if at.is_canonical() => {
            let mut array = ArrayValue::clone(array);
            array.set(at.clone(), element.clone());
            Array(Arc::new(array))
        }
        (Op::Empty(_) | Op::Unit, _) => Sequence(values.into()),
        (Op::Concatenate, [Sequence(a), Sequence(b)]) => Sequence([&a[..], &b[..]].concat().into()),
        (Op::Length, [Sequence(items)]) => Value::number(items.len()),
        (Op::Nth, [Sequence(items), Number(at)]) => items.get(index(at)?)?.clone(),
        (Op::Slice, [Sequence(items), Number(start), Number(length)]) => {
            let rest = index(start).and_then(|start| items.get(start..)).unwrap_or_default();
            let length = if *length < RBig::ZERO { 0 } else { index(length).unwrap_or(usize::MAX) };
            Sequence(rest[..length.min(rest.len())].into())
        }
        (Op::Construct(_, constructor), _) => Data(*constructor, values.into()),
        (Op::Test(_, wanted), [Data(constructor, _)]) => Bool(constructor == wanted),
        (Op::Field(_, wanted, field), [Data(constructor, fields)]) if constructor == wanted => {
            fields[*field].clone()
        }
        _ => return None,
    })
}
