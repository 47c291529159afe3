//! The operators of LTL that have a window of steps, which is written out.

use hence_logic::{Diagnostic, Formula, Infix, Prefix, Span};

use super::formulas::Linear;
use super::{Flattener, Scope};
use crate::smv::syntax::{Bounds, Node};
use crate::smv::{Result, limits};

impl<'a> Flattener<'a> {
    pub(super) fn windowed(
        &mut self,
        operator: &str,
        ends: &'a [Node],
        parts: &'a [Node],
        scope: Scope,
        span: Span,
    ) -> Result<Linear> {
        let (first, last) =
            (self.steps(&ends[0], scope)?, self.steps(&ends[ends.len() - 1], scope)?);
        if first > last {
            return Err(Diagnostic::at(
                Span { end: ends[1].span.end, ..ends[0].span },
                "this range is empty",
            ));
        }
        let mut parts =
            parts.iter().map(|it| self.linear(it, scope)).collect::<Result<Vec<_>>>()?;
        let (mut operand, lasting) = (parts.pop().expect("it has an operand"), parts.pop());
        // With no last step, the plain operator takes over at the first.
        if ends.len() == 1 {
            operand = match (operator, &lasting) {
                ("U", Some(left)) => Formula::infix(Infix::Until, self.copy(left, span)?, operand),
                (_, Some(left)) => Formula::infix(Infix::Since, self.copy(left, span)?, operand),
                ("G", _) => Formula::prefix(Prefix::Always, operand),
                ("F", _) => Formula::prefix(Prefix::Eventually, operand),
                ("H", _) => Formula::prefix(Prefix::Historically, operand),
                _ => Formula::prefix(Prefix::Once, operand),
            };
        }
        self.bounded(operator, Bounds { first, last }, lasting.as_ref(), &operand, span)
    }

    fn steps(&mut self, node: &'a Node, scope: Scope) -> Result<u64> {
        let steps = self.constant(node, scope)?;
        steps.try_into().map_err(|_| Diagnostic::at(node.span, "expected a number of steps"))
    }

    /// `lasting` is the left operand of `U` and `S`.
    pub(super) fn bounded(
        &mut self,
        operator: &str,
        bounds: Bounds,
        lasting: Option<&Linear>,
        operand: &Linear,
        span: Span,
    ) -> Result<Linear> {
        limits::ROUNDS.check(bounds.last.try_into().unwrap_or(usize::MAX), span)?;
        let step = match operator {
            "H" => Prefix::WeakPreviously,
            "O" | "S" => Prefix::Previously,
            _ => Prefix::Next,
        };
        let join = if matches!(operator, "G" | "H") { Formula::And } else { Formula::Or };
        self.grow(2 * bounds.last as usize, span)?;
        let mut formula = operand.clone();
        for position in (0..bounds.last).rev() {
            formula = Formula::prefix(step, formula);
            if let Some(lasting) = lasting {
                formula = Formula::And(vec![self.copy(lasting, span)?, formula]);
            }
            if position >= bounds.first {
                formula = join(vec![self.copy(operand, span)?, formula]);
            }
        }
        Ok(formula)
    }
}
