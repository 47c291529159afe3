//! Operators with `strictly` or with bounds, written out in `next` and `previously`.

use hence_logic::{Formula, Infix, Prefix, Span};

use super::{Draft, not};
use crate::language::elaborate::{Elaborator, Result, Scope, unsupported};
use crate::language::limits;
use crate::language::syntax::{Bound, Window};

/// The nearest and the farthest position, counted from the present. It may be empty.
#[derive(Clone, Copy)]
struct Reach {
    from: isize,
    to: Option<isize>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn prefix(
        &mut self,
        operator: Prefix,
        window: &'a Window,
        operand: Draft,
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Draft> {
        if window.from.is_none() && window.to.is_none() {
            let is_past = matches!(operator, Prefix::Once | Prefix::Historically);
            let plain = Formula::prefix(operator, operand);
            return Ok(shifted(plain, window.strictly, is_past, operator == Prefix::Historically));
        }
        let (operator, neutral) = match operator {
            Prefix::Eventually => (Infix::Until, true),
            Prefix::Once => (Infix::Since, true),
            Prefix::Always => (Infix::Release, false),
            _ => (Infix::Trigger, false),
        };
        self.infix(operator, window, [Formula::Constant(neutral), operand], scope, span)
    }

    pub(super) fn infix(
        &mut self,
        operator: Infix,
        window: &'a Window,
        [p, q]: [Draft; 2],
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Draft> {
        let is_past = matches!(operator, Infix::Since | Infix::BackTo | Infix::Trigger);
        let shift = isize::from(window.strictly);
        let from = window.from.as_ref().map(|bound| self.distance(bound, 1, scope)).transpose()?;
        let to = window.to.as_ref().map(|bound| self.distance(bound, -1, scope)).transpose()?;
        let reach = Reach { from: (from.unwrap_or(0) - shift).max(0), to: to.map(|to| to - shift) };
        let copies = reach.from.max(reach.to.unwrap_or(0)) as usize + 1;
        if copies > 1 {
            self.require_small(&p, 2 * copies, span)?;
            self.require_small(&q, copies, span)?;
        }
        let inner = match operator {
            _ if reach.from == 0 && reach.to.is_none() => Formula::infix(operator, p, q),
            Infix::Until | Infix::Since => until(&p, &q, reach, is_past),
            Infix::Release | Infix::Trigger => not(until(&not(p), &not(q), reach, is_past)),
            _ => {
                let lapses = until(
                    &Formula::Constant(true),
                    &not(p.clone()),
                    Reach { from: 0, ..reach },
                    is_past,
                );
                Formula::Or(vec![until(&p, &q, reach, is_past), not(lapses)])
            }
        };
        Ok(shifted(inner, window.strictly, is_past, operator != Infix::Since))
    }

    /// A bound that is not included moves `inwards`.
    pub(super) fn distance(
        &mut self,
        bound: &'a Bound,
        inwards: isize,
        scope: &Scope<'a>,
    ) -> Result<isize> {
        let span = bound.distance.span;
        let (distance, events) = self.apart(|this| this.integer(&bound.distance, scope))?;
        self.require_constant(&[distance], span)?;
        if !self.exprs.is_literal(distance) || !events.is_empty() {
            return unsupported(
                span,
                "a temporal operator with an open bound is not supported yet",
            );
        }
        match self.count(distance, span)? {
            count @ ..=limits::ROUNDS => {
                Ok(count as isize + if bound.is_included { 0 } else { inwards })
            }
            _ => unsupported(
                span,
                format!("a bound of more than {} steps is not supported", limits::ROUNDS),
            ),
        }
    }
}

/// `formula` one step away, if `strictly`. A weak one is true where there is no such step.
fn shifted(formula: Draft, strictly: bool, is_past: bool, is_weak: bool) -> Draft {
    match (strictly, is_past, is_weak) {
        (false, ..) => formula,
        (_, false, _) => Formula::prefix(Prefix::Next, formula),
        (_, true, false) => Formula::prefix(Prefix::Previously, formula),
        (_, true, true) => Formula::prefix(Prefix::WeakPreviously, formula),
    }
}

/// `q` is true at some position within `reach`, and `p` at all nearer ones.
fn until(p: &Draft, q: &Draft, reach: Reach, is_past: bool) -> Draft {
    let later = |rest| Formula::And(vec![p.clone(), shifted(rest, true, is_past, false)]);
    let within = match reach.to {
        None => {
            Formula::infix(if is_past { Infix::Since } else { Infix::Until }, p.clone(), q.clone())
        }
        Some(to) if to < reach.from => return Formula::Constant(false),
        Some(to) => {
            (reach.from..to).fold(q.clone(), |rest, _| Formula::Or(vec![q.clone(), later(rest)]))
        }
    };
    (0..reach.from).fold(within, |rest, _| later(rest))
}
