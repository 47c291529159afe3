//! Operators that look at other moments of a run (Tonetta, GandALF 2017).
//!
//! They occur only in the extended claims of a system, which are reduced to plain formulas before any
//! engine, solver or writer sees them.

use std::sync::atomic::Ordering::Relaxed;

use super::{Expr, Exprs, Op, Sort};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tense {
    Future,
    Past,
}

/// Each is described for the future, and has a mirror image in the past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Timed {
    /// `(keep, goal)`: `goal` is true now or later, and `keep` from now until just before.
    Until(Tense),
    /// `(keep, goal)`: `goal` is true later, and `keep` in between.
    StrictUntil(Tense),
    /// `(value, event)`: the value at the next moment at which the event is true, or is true
    /// immediately after. If there is none, a default that depends on the term alone. Two more
    /// operands are integers between which the value and the default lie.
    Freeze(Tense),
    /// `(event, cap, beyond)`: the time until that moment plus the value of `beyond` there, but no
    /// more than the constant `cap`; `cap` if there is no such moment.
    Distance(Tense),
    /// Since the start, of this sort.
    Time(Sort),
    /// `(variable)`.
    Derivative,
}

impl Timed {
    pub(super) fn sort(self, operands: &[Sort]) -> Option<Sort> {
        use Sort::{Bool, Int, Real};
        Some(match (self, operands) {
            (Self::Until(_) | Self::StrictUntil(_), [Bool, Bool]) => Bool,
            (Self::Freeze(_), &[sort, Bool] | &[sort @ Int, Bool, Int, Int]) => sort,
            (Self::Distance(_), &[Bool, cap, beyond]) if cap == beyond && cap.is_numeric() => cap,
            (Self::Time(sort), []) => sort,
            (Self::Derivative, [Real]) => Real,
            _ => return None,
        })
    }

    pub(super) fn simplify(self, operands: &[Expr]) -> Option<Expr> {
        match (self, operands) {
            (Self::Until(_) | Self::StrictUntil(_), &[_, goal @ Expr::FALSE])
            | (Self::Until(_), &[_, goal @ Expr::TRUE] | &[Expr::FALSE, goal]) => Some(goal),
            _ => None,
        }
    }
}

impl Exprs {
    pub fn timed(&self, operator: Timed, operands: &[Expr]) -> Expr {
        self.apply(Op::Timed(operator), operands)
    }

    pub fn until(&self, tense: Tense, is_strict: bool, keep: Expr, goal: Expr) -> Expr {
        let operator = if is_strict { Timed::StrictUntil } else { Timed::Until };
        self.timed(operator(tense), &[keep, goal])
    }

    /// "Next" or "previously": there is a nearest other moment, and `condition` is true at it.
    pub fn adjacent(&self, tense: Tense, condition: Expr) -> Expr {
        self.until(tense, true, Expr::FALSE, condition)
    }

    pub fn always(&self, tense: Tense, condition: Expr) -> Expr {
        self.not(self.until(tense, false, Expr::TRUE, self.not(condition)))
    }

    /// Whether one of `roots` has such an operator.
    pub fn is_timed(&self, roots: impl IntoIterator<Item = Expr>) -> bool {
        self.has_timed.load(Relaxed)
            && self.subexpressions(roots).into_iter().any(|it| matches!(self.op(it), Op::Timed(_)))
    }
}
