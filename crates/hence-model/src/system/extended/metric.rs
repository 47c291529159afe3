//! Operators with bounds, in terms of the distance to the nearest event.
//!
//! One distance serves a window that starts at the present, or has no end. A window `[a, b]` is moved
//! there in steps no longer than itself (Hirshfeld and Rabinovich, 2005). If it is a point, or the
//! number of steps depends on open constants, a quantifier remembers the time instead.

use hence_logic::fol::{Expr, Exprs, Linear, RBig, Tense, Timed};

use super::Time;

/// Each takes two variables.
const MOST_SHIFTS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// A constant term, of the sort of time.
    pub distance: Expr,
    pub is_included: bool,
}

/// How far away a moment may be. With both bounds, both are included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    /// It leaves out the present.
    pub is_strict: bool,
    pub from: Option<Bound>,
    pub to: Option<Bound>,
}

/// Builds the operators of one tense. The comments speak of the future.
#[derive(Clone, Copy)]
pub struct Metric<'a> {
    pub exprs: &'a Exprs,
    pub time: Time,
    pub tense: Tense,
    /// A number that the farthest bound does not exceed. It keeps a finite system finite.
    pub ceiling: Option<Expr>,
}

impl Metric<'_> {
    /// `goal` is true at some moment in the window, and `keep` at those before it.
    pub fn until(self, keep: Expr, goal: Expr, Window { is_strict, from, to }: Window) -> Expr {
        let exprs = self.exprs;
        let lasts = match from {
            _ if keep == Expr::TRUE && to.is_some() => Expr::TRUE,
            Some(from) => self.beyond(keep, goal, is_strict, from),
            None => exprs.until(self.tense, is_strict, keep, goal),
        };
        let comes = match (from, to) {
            (_, None) => Expr::TRUE,
            (None, Some(to)) => self.count(goal, 1, is_strict, to),
            (Some(from), Some(to)) => self.between(goal, is_strict, from.distance, to.distance),
        };
        exprs.and([lasts, comes])
    }

    /// `event` is true at so many moments, at least one, up to the bound.
    pub fn count(self, event: Expr, times: usize, is_strict: bool, to: Bound) -> Expr {
        let (exprs, cap) = (self.exprs, self.cap(to.distance));
        let (mut distance, mut is_attained) = (self.zero(), Expr::TRUE);
        let mut counts = vec![self.is_below(distance, to)];
        for _ in 0..times {
            distance = exprs.timed(Timed::Distance(self.tense), &[event, cap, distance]);
            is_attained = self.at_first(event, is_attained);
            let is_inside = exprs.or([exprs.less(distance, to.distance), is_attained]);
            let is_inside = if to.is_included { is_inside } else { Expr::TRUE };
            counts.push(exprs.and([self.is_below(distance, to), is_inside]));
        }
        let with_present = exprs.and([exprs.bool(!is_strict), event, counts[times - 1]]);
        exprs.or([counts[times], with_present])
    }

    /// There is a next moment at which `event` is true, and it lies in the window.
    pub fn event_clock(self, event: Expr, Window { from, to, .. }: Window) -> Expr {
        let exprs = self.exprs;
        let cap = self.cap(to.or(from).map_or(self.zero(), |bound| bound.distance));
        let distance = exprs.timed(Timed::Distance(self.tense), &[event, cap, self.zero()]);
        let is_late = from.map(|from| {
            exprs.not(self.is_below(distance, Bound { is_included: !from.is_included, ..from }))
        });
        let exists = match self.time == Time::Discrete && to.is_some() {
            true => Expr::TRUE,
            false => exprs.until(self.tense, true, exprs.not(event), event),
        };
        exprs.and(
            is_late.into_iter().chain(to.map(|to| self.is_below(distance, to))).chain([exists]),
        )
    }

    /// The time from now to the moment whose time `at_next` gives.
    pub fn time_to(self, event: Expr, times: usize) -> Expr {
        let freeze = |value, _| self.exprs.timed(Timed::Freeze(self.tense), &[value, event]);
        self.elapsed(self.now(), (0..times).fold(self.now(), freeze))
    }

    /// `condition` is true throughout some interval that starts just after the present.
    pub fn immediately(self, condition: Expr) -> Expr {
        let exprs = self.exprs;
        let lasts = exprs.until(self.tense, true, condition, Expr::TRUE);
        let is_step = exprs.adjacent(self.tense, Expr::TRUE);
        if self.time == Time::Discrete {
            Expr::FALSE
        } else {
            exprs.and([lasts, exprs.not(is_step)])
        }
    }

    pub fn now(self) -> Expr {
        self.exprs.timed(Timed::Time(self.time.sort()), &[])
    }

    fn zero(self) -> Expr {
        self.exprs.number(0, self.time.sort())
    }

    fn elapsed(self, present: Expr, other: Expr) -> Expr {
        match self.tense {
            Tense::Future => self.exprs.subtract(other, present),
            Tense::Past => self.exprs.subtract(present, other),
        }
    }

    /// Positive, and above `bound`.
    fn cap(self, bound: Expr) -> Expr {
        let (exprs, one) = (self.exprs, self.exprs.number(1, self.time.sort()));
        let bound = self.ceiling.filter(|_| !exprs.is_literal(bound)).unwrap_or(bound);
        exprs.ite(exprs.less(bound, self.zero()), one, exprs.add(bound, one))
    }

    fn is_below(self, distance: Expr, bound: Bound) -> Expr {
        match bound.is_included {
            true => self.exprs.at_most(distance, bound.distance),
            false => self.exprs.less(distance, bound.distance),
        }
    }

    /// Given that `event` will be true, that it has a first moment, at which `condition` is true. Only
    /// in dense time can it lack one.
    fn at_first(self, event: Expr, condition: Expr) -> Expr {
        let exprs = self.exprs;
        match self.time {
            Time::Discrete => Expr::TRUE,
            _ => exprs.until(self.tense, true, exprs.not(event), exprs.and([event, condition])),
        }
    }

    fn within(self, event: Expr, is_strict: bool, distance: Expr) -> Expr {
        self.count(event, 1, is_strict, Bound { distance, is_included: true })
    }

    fn throughout(self, condition: Expr, is_strict: bool, distance: Expr) -> Expr {
        self.exprs.not(self.within(self.exprs.not(condition), is_strict, distance))
    }

    fn beyond(self, keep: Expr, goal: Expr, is_strict: bool, from: Bound) -> Expr {
        let (exprs, tense) = (self.exprs, self.tense);
        let goes_on = exprs.and([keep, exprs.until(tense, true, keep, goal)]);
        let farther = exprs.and([
            exprs.until(tense, is_strict, keep, goal),
            self.throughout(goes_on, is_strict, from.distance),
        ]);
        // Or else the last moment that will do lies just on the bound.
        let is_last = exprs.and([goal, exprs.not(goes_on)]);
        let is_too_near = self.count(is_last, 1, is_strict, Bound { is_included: false, ..from });
        let reaches = [exprs.until(tense, is_strict, keep, is_last), exprs.not(is_too_near)];
        if from.is_included { exprs.or([farther, exprs.and(reaches)]) } else { farther }
    }

    fn between(self, event: Expr, is_strict: bool, from: Expr, to: Expr) -> Expr {
        let exprs = self.exprs;
        let length = Linear::of(exprs, exprs.subtract(to, from));
        let shifts = whole_times(&length, &Linear::of(exprs, from));
        let length = length.to_expr(exprs, self.time.sort());
        let far = match shifts {
            _ if exprs.less(length, self.zero()) == Expr::TRUE => Expr::FALSE,
            Some(shifts) => {
                let rest = Linear::of(exprs, exprs.subtract(from, exprs.scale(shifts, length)));
                let steps = std::iter::repeat_n(length, shifts);
                let steps = steps.chain([rest.to_expr(exprs, self.time.sort())]);
                let first = self.within(self.at_this_time(event), false, length);
                let last = steps.fold(first, |formula, step| self.shifted(formula, step));
                exprs.and([exprs.at_most(self.zero(), length), last])
            }
            None => {
                let then = exprs.variable("time", self.time.sort());
                let distance = self.elapsed(then, self.now());
                let fits = [event, exprs.at_most(from, distance), exprs.at_most(distance, to)];
                let comes = exprs.until(self.tense, false, Expr::TRUE, exprs.and(fits));
                exprs.exists(&[then], exprs.and([exprs.equal(then, self.now()), comes]))
            }
        };
        exprs.ite(exprs.at_most(from, self.zero()), self.within(event, is_strict, to), far)
    }

    /// `event` is true at one of the moments that have the present time.
    fn at_this_time(self, event: Expr) -> Expr {
        let exprs = self.exprs;
        let towards = |tense| exprs.until(tense, false, exprs.adjacent(tense, Expr::TRUE), event);
        match self.time {
            Time::SuperDense => exprs.or([Tense::Future, Tense::Past].map(towards)),
            Time::Discrete | Time::Dense => event,
        }
    }

    /// `formula` a `step` later, if it never is true for a shorter time than that.
    fn shifted(self, formula: Expr, step: Expr) -> Expr {
        if step == self.zero() {
            return formula;
        }
        let exprs = self.exprs;
        let is_start = exprs.not(exprs.until(self.tense, true, Expr::TRUE, Expr::TRUE));
        let is_cut_short = match self.tense {
            Tense::Future => Expr::FALSE,
            Tense::Past => {
                self.count(is_start, 1, false, Bound { distance: step, is_included: false })
            }
        };
        let there = self.within(self.throughout(formula, false, step), false, step);
        exprs.and([there, exprs.not(is_cut_short)])
    }
}

/// How often `part` goes into `whole`, if that is the same for all values of the constants, and few.
fn whole_times(part: &Linear, whole: &Linear) -> Option<usize> {
    let (a, b) = match part.terms.iter().next() {
        Some((&leaf, coefficient)) => (whole.coefficient(leaf), coefficient),
        None => (whole.constant.clone(), &part.constant),
    };
    let ratio = (!b.is_zero()).then(|| a / b).filter(|ratio| *ratio >= RBig::ZERO)?;
    let times = usize::try_from(ratio.floor()).ok().filter(|&times| times <= MOST_SHIFTS)?;
    (part.clone() * &ratio == *whole).then_some(times)
}
