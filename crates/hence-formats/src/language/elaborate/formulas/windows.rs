//! Operators with `strictly` or with bounds. A few steps are written out in `next` and `previously`,
//! which keeps the formula plain. Any other bound makes it extended.

use hence_logic::fol::{Expr, Tense};
use hence_logic::{Formula, Infix, Prefix, Span};
use hence_model::system::extended::{self, Metric, Time};

use super::{Draft, not};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, unsupported};
use crate::language::limits;
use crate::language::syntax::{Bound, Window};

/// The nearest and the farthest position, counted from the present. It may be empty.
#[derive(Clone, Copy)]
struct Reach {
    from: isize,
    to: Option<isize>,
}

impl<'a> Elaborator<'a> {
    pub fn prefix(
        &mut self,
        operator: Prefix,
        window: &'a Window,
        operand: Draft,
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Draft> {
        let is_plain = window.from.is_none() && window.to.is_none();
        let (operator, neutral) = match operator {
            _ if is_plain && !window.strictly => return Ok(Formula::prefix(operator, operand)),
            Prefix::Next | Prefix::Previously => {
                let tense = if operator == Prefix::Next { Tense::Future } else { Tense::Past };
                let window = self.window(window, scope)?;
                let (metric, event) =
                    (self.metric_for(tense, window), self.faultless(&operand, span)?);
                return Ok(self.atom(metric.event_clock(event, window), &[]));
            }
            Prefix::Eventually => (Infix::Until, true),
            Prefix::Once => (Infix::Since, true),
            Prefix::Always => (Infix::Release, false),
            _ => (Infix::Trigger, false),
        };
        if let (Some(times), true) = (&window.times, neutral) {
            let (window, times) = (self.window(window, scope)?, self.times(times, scope)?);
            let (metric, is_strict) = (self.metric_for(tense(operator), window), window.is_strict);
            let to = window.to.expect("a count follows an upper bound");
            return self.monotone([operand], span, |[it]| metric.count(it, times, is_strict, to));
        }
        self.infix(operator, window, [Formula::Constant(neutral), operand], scope, span)
    }

    pub fn infix(
        &mut self,
        operator: Infix,
        written: &'a Window,
        [p, q]: [Draft; 2],
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<Draft> {
        if let Some(times) = &written.times {
            return refuse(times.span, "only `eventually` and `once` can count");
        }
        if !written.strictly && written.from.is_none() && written.to.is_none() {
            return Ok(Formula::infix(operator, p, q));
        }
        let window = self.window(written, scope)?;
        let Some(reach) = self.reach(window) else {
            let (exprs, metric) = (self.exprs, self.metric_for(tense(operator), window));
            let lapses = |p| {
                metric.until(Expr::TRUE, exprs.not(p), extended::Window { from: None, ..window })
            };
            return self.monotone([p, q], span, |[p, q]| match operator {
                Infix::Until | Infix::Since => metric.until(p, q, window),
                Infix::Release | Infix::Trigger => {
                    exprs.not(metric.until(exprs.not(p), exprs.not(q), window))
                }
                _ => exprs.implies(lapses(p), metric.until(p, q, window)),
            });
        };
        let is_past = tense(operator) == Tense::Past;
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
        Ok(shifted(inner, window.is_strict, is_past, operator != Infix::Since))
    }

    fn metric_for(&mut self, tense: Tense, window: extended::Window) -> Metric<'a> {
        let highest = window.to.or(window.from).and_then(|it| self.bounds.of(it.distance).high);
        Metric { ceiling: highest.map(|it| self.exprs.int(it)), ..self.metric(tense) }
    }

    fn window(&mut self, written: &'a Window, scope: &Scope<'a>) -> Result<extended::Window> {
        let mut bound = |bound: &'a Option<Bound>| {
            bound.as_ref().map(|bound| self.temporal_bound(bound, scope)).transpose()
        };
        let (from, to) = (bound(&written.from)?, bound(&written.to)?);
        let from = if written.is_point { to } else { from };
        Ok(extended::Window { is_strict: written.strictly, from, to })
    }

    fn temporal_bound(&mut self, bound: &'a Bound, scope: &Scope<'a>) -> Result<extended::Bound> {
        let (span, ty) = (bound.distance.span, self.time_type());
        let (cells, events) = self.apart(|this| this.typed(&bound.distance, scope, &ty))?;
        self.require_rigid(&cells, span)?;
        if !events.is_empty() {
            return unsupported(span, "the bound of a temporal operator may have a run-time error");
        }
        if self.exprs.as_number(cells[0]).is_some_and(|number| *number < 0.into()) {
            return refuse(span, "a bound cannot be negative");
        }
        Ok(extended::Bound { distance: cells[0], is_included: bound.is_included })
    }

    /// From the nearest position that the window has a say in. `None` unless that is a few steps.
    fn reach(&self, window: extended::Window) -> Option<Reach> {
        let shift = isize::from(window.is_strict);
        let steps = |bound: Option<_>, inwards| match bound {
            Some(bound) => self.few_steps(bound, inwards).map(|steps| Some(steps - shift)),
            None => (self.system.extension.time == Time::Discrete).then_some(None),
        };
        Some(Reach { from: steps(window.from, 1)?.unwrap_or(0).max(0), to: steps(window.to, -1)? })
    }

    /// A bound that is not included moves `inwards`.
    fn few_steps(&self, bound: extended::Bound, inwards: isize) -> Option<isize> {
        let number = self.exprs.as_number(bound.distance)?;
        let steps = isize::try_from(number.numerator()).ok()?;
        (self.system.extension.time == Time::Discrete && steps <= limits::ROUNDS as isize)
            .then(|| steps + if bound.is_included { 0 } else { inwards })
    }

    /// The first and the last position of a window on paths.
    pub(super) fn steps_on_paths(
        &mut self,
        written: &'a Window,
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<(isize, Option<isize>)> {
        if self.system.extension.time != Time::Discrete {
            return unsupported(span, "branching time needs discrete time");
        }
        let window = extended::Window { is_strict: false, ..self.window(written, scope)? };
        match self.reach(window) {
            Some(Reach { from, to }) if written.times.is_none() => Ok((from, to)),
            _ => unsupported(
                span,
                format!("on paths, a bound must be a number of steps up to {}", limits::ROUNDS),
            ),
        }
    }
}

fn tense(operator: Infix) -> Tense {
    match operator {
        Infix::Since | Infix::BackTo | Infix::Trigger => Tense::Past,
        _ => Tense::Future,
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
