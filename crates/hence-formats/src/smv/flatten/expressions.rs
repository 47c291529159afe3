//! The value of an expression.

use hence_logic::fol::{Expr, IBig, Sort};
use hence_logic::{Diagnostic, Span};

use super::faults::Cause;
use super::sets::Set;
use super::values::Value;
use super::{Flattener, Scope};
use crate::smv::syntax::{Kind, Node};
use crate::smv::{Result, limits};

impl<'a> Flattener<'a> {
    pub(super) fn value(&mut self, node: &'a Node, scope: Scope) -> Result<Value> {
        self.spend(1, node.span)?;
        self.depth += 1;
        let value = self.evaluate(node, scope);
        self.depth -= 1;
        value
    }

    pub(super) fn values(&mut self, nodes: &'a [Node], scope: Scope) -> Result<Vec<Value>> {
        nodes.iter().map(|node| self.value(node, scope)).collect()
    }

    pub(super) fn condition(&mut self, node: &'a Node, scope: Scope) -> Result<Expr> {
        let value = self.value(node, scope)?;
        self.truth(&value, node.span)
    }

    /// A word stands for its value.
    pub(super) fn integer(&mut self, node: &'a Node, scope: Scope) -> Result<Expr> {
        let value = self.value(node, scope)?;
        self.as_integer(&value, node.span)
    }

    pub(super) fn constant(&mut self, node: &'a Node, scope: Scope) -> Result<IBig> {
        let integer = self.whole(|it| it.integer(node, scope))?.0;
        let value = self.exprs.as_number(integer).map(|it| it.numerator().clone());
        value.ok_or_else(|| Diagnostic::at(node.span, "expected a constant"))
    }

    /// A constant that counts bits.
    pub(super) fn bit_count(&mut self, node: &'a Node, scope: Scope) -> Result<u32> {
        let count = self.constant(node, scope)?;
        if count < IBig::ZERO {
            return Err(Diagnostic::at(node.span, "a number of bits cannot be negative"));
        }
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        limits::WIDTH.check(count, node.span).map(|()| count as u32)
    }

    pub(super) fn width(&mut self, node: &'a Node, scope: Scope) -> Result<u32> {
        let width = Some(self.bit_count(node, scope)?).filter(|&width| width > 0);
        width.ok_or_else(|| Diagnostic::at(node.span, "a word has at least one bit"))
    }

    fn evaluate(&mut self, node: &'a Node, scope: Scope) -> Result<Value> {
        let (exprs, span) = (self.exprs, node.span);
        match &node.kind {
            Kind::Bool(value) => Ok(Value::Bool(exprs.bool(*value))),
            Kind::Integer(value) => Ok(Value::Number(exprs.int(value.clone()))),
            Kind::Real(value) => Ok(Value::Number(exprs.number(value.clone(), Sort::Real))),
            Kind::Word { value, width, is_signed } => {
                Ok(Value::Word(exprs.number(value.clone(), Sort::Bits(*width)), *is_signed))
            }
            Kind::Name(_) | Kind::Member(..) => self.named(node, scope),
            Kind::Index(pair) => self.indexed(node, pair, scope),
            Kind::Operator("case", parts) => self.case(parts, scope, span),
            Kind::Operator(operator @ ("&" | "|" | "->"), parts) => {
                self.junction(operator, parts, scope, span)
            }
            Kind::Operator(operator, parts) => self.operation(operator, parts, scope, span),
            Kind::Call(function, arguments) => self.call(function, arguments, scope, span),
            Kind::Apply(parts) => self.application(&parts[0], &parts[1..], scope, span),
            Kind::Replicated(junction, name, pair) => {
                let all = self.replicate(name, pair, scope, Self::condition)?;
                Ok(Value::Bool(if *junction == "&" { exprs.and(all) } else { exprs.or(all) }))
            }
            Kind::ConstantArray(parts) => self.constant_memory(&parts.0, &parts.1, scope),
            Kind::Temporal(..) | Kind::Windowed(..) | Kind::Match { .. } => {
                Err(Diagnostic::at(span, "a temporal operator cannot stand here"))
            }
        }
    }

    fn operation(
        &mut self,
        operator: &str,
        parts: &'a [Node],
        scope: Scope,
        span: Span,
    ) -> Result<Value> {
        match (operator, parts) {
            ("..", [low, high]) => {
                let (low, high) = (self.constant(low, scope)?, self.constant(high, scope)?);
                if low > high {
                    return Err(Diagnostic::at(span, format!("the range {low}..{high} is empty")));
                }
                Ok(Set::range(self.exprs, low, high))
            }
            ("[:]", [word, high, low]) => {
                let (high, low) = (self.bit_count(high, scope)?, self.bit_count(low, scope)?);
                let word = self.value(word, scope)?;
                self.select_bits(&word, high, low, span)
            }
            ("{}" | "union", _) => Set::union(&self.values(parts, scope)?, span),
            ("[]", _) => Ok(Value::Array(0, self.values(parts, scope)?.into())),
            _ => match &self.values(parts, scope)?[..] {
                [a, b] => self.binary(operator, a, b, span),
                operands => self.unary(operator, &operands[0], span),
            },
        }
    }

    /// An operand has no faults where those before it settle the result.
    fn junction(
        &mut self,
        operator: &str,
        parts: &'a [Node],
        scope: Scope,
        span: Span,
    ) -> Result<Value> {
        let exprs = self.exprs;
        let first = self.value(&parts[0], scope)?;
        if let Value::Word(..) = first {
            return parts[1..].iter().try_fold(first, |left, part| {
                let right = self.value(part, scope)?;
                self.binary(operator, &left, &right, span)
            });
        }
        let first = self.truth(&first, parts[0].span)?;
        let mut all = vec![if operator == "->" { exprs.not(first) } else { first }];
        for part in &parts[1..] {
            let (mark, condition) = (self.effects.faults.len(), self.condition(part, scope)?);
            self.guard_faults(mark, || match operator {
                "&" => exprs.and(all.iter().copied()),
                _ => exprs.not(exprs.or(all.iter().copied())),
            });
            all.push(condition);
        }
        Ok(Value::Bool(if operator == "&" { exprs.and(all) } else { exprs.or(all) }))
    }

    fn case(&mut self, parts: &'a [Node], scope: Scope, span: Span) -> Result<Value> {
        let (exprs, mut branches, mut is_open) = (self.exprs, Vec::new(), Expr::TRUE);
        for pair in parts.chunks(2) {
            let (start, test) = (self.effects.faults.len(), self.condition(&pair[0], scope)?);
            let (middle, value) = (self.effects.faults.len(), self.value(&pair[1], scope)?);
            self.guard_faults(middle, || test);
            self.guard_faults(start, || is_open);
            is_open = exprs.and([is_open, exprs.not(test)]);
            branches.push((test, value, pair[1].span));
        }
        self.fault(is_open, Cause::Case, span);
        let (_, last, _) = branches.pop().expect("a `case` has a branch");
        let mut earlier = branches.into_iter().rev();
        earlier.try_fold(last, |rest, (test, value, span)| self.choose(test, &value, &rest, span))
    }
}
