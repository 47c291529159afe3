//! Dense time, as a sequence of points and open intervals on each of which every atom is constant.
//!
//! A state stands for one of them, with the values at its left end. A term that varies is linear on an
//! interval, so it is known by its two ends, and an atom is constant just if its sides do not cross.
//! A `continuous` variable need not be linear in the user's runs. But it meets the same conditions if
//! it is straightened between points that are close enough.
//!
//! In super-dense time a point may follow a point, with no time between them.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Tense, Timed, deeper};
use rustc_hash::FxHashMap;

use super::{Extension, Time, Timeline};
use crate::system::{Domain, System};

const CURVED: &str = "in dense time, `time` and what is `continuous` can only be added, compared, and \
    multiplied by what does not vary";
const SLOPES: &str = "`der` can only be added, scaled, and compared with what does not vary";

/// A term at the start and at the end of a point or an interval.
type Ends = [Expr; 2];

pub(super) struct Discretiser<'a> {
    exprs: &'a Exprs,
    system: &'a mut System,
    is_open: Expr,
    /// This state and the next are both points.
    is_leap: Expr,
    /// Of this interval, or of one beside this point. It is there only if time is measured.
    length: Option<Expr>,
    /// For each continuous variable, how much it grows on that interval.
    rises: FxHashMap<Expr, Expr>,
    known: FxHashMap<Expr, Ends>,
    /// True at every state.
    axioms: Vec<Expr>,
}

impl<'a> Discretiser<'a> {
    /// The formulas in discrete time, followed by what must be assumed of the new variables.
    pub fn run(
        exprs: &'a Exprs,
        system: &'a mut System,
        extension: &Extension,
        formulas: &[Expr],
    ) -> Result<Vec<Expr>, String> {
        let [is_open, will_be_open] = system.add_monitor("open", Sort::Bool, Domain::default());
        let (is_point, is_leap) =
            (exprs.not(is_open), exprs.not(exprs.or([is_open, will_be_open])));
        let mut axioms = vec![exprs.implies(is_open, exprs.not(will_be_open))];
        axioms.push(match extension.time {
            Time::SuperDense => exprs.until(Tense::Future, false, Expr::TRUE, is_open),
            _ => exprs.not(is_leap),
        });
        let (length, rises, known) = Default::default();
        let mut this = Self { exprs, system, is_open, is_leap, length, rises, known, axioms };
        let parts = exprs.subexpressions(formulas.iter().copied());
        let has = |test: fn(&Timed) -> bool| {
            parts.iter().any(|&part| matches!(exprs.op(part), Op::Timed(op) if test(op)))
        };
        let has_slopes = has(|op| *op == Timed::Derivative);
        let is_left =
            has_slopes.then(|| this.system.add_monitor("left", Sort::Bool, Domain::default()));
        if has_slopes || has(|op| matches!(op, Timed::Time(_) | Timed::Distance(_))) {
            let length = this.of_interval("length", is_left);
            this.axioms.push(exprs.less(this.zero(), length));
            this.length = Some(length);
        }
        for &variable in &extension.continuous {
            let rise = this.of_interval("rise", is_left);
            this.rises.insert(variable, rise);
            let next =
                this.system.variables.iter().find(|it| it.symbol == variable).map(|it| it.next);
            let arrives = exprs.equal(next.expect("it is a variable"), this.ends(variable)?[1]);
            this.axioms.push(exprs.or([is_leap, arrives]));
        }
        let mut results: Vec<Expr> =
            formulas.iter().map(|&it| Ok(this.ends(it)?[0])).collect::<Result<_, String>>()?;
        results.push(exprs.and(is_left.map(|it| exprs.not(it[0])).into_iter().chain([is_point])));
        results.extend(this.axioms.iter().map(|&axiom| exprs.always(Tense::Future, axiom)));
        let (duration, continuous) =
            (this.length.map(|_| this.duration()), extension.continuous.clone());
        this.system.timeline = Some(Timeline { is_open, duration, continuous });
        Ok(results)
    }

    fn zero(&self) -> Expr {
        self.exprs.number(0, Sort::Real)
    }

    /// A variable about an interval. Where slopes matter, a point copies it from the interval before it or
    /// from the one after it, as `is_left` says. Next to another point there is nothing to copy.
    fn of_interval(&mut self, role: &str, is_left: Option<[Expr; 2]>) -> Expr {
        let (exprs, [now, next]) =
            (self.exprs, self.system.add_monitor(role, Sort::Real, Domain::default()));
        self.axioms.extend(is_left.map(|[is_left, will_be_left]| {
            let copies =
                exprs.ite(self.is_open, will_be_left, exprs.not(exprs.or([is_left, self.is_leap])));
            exprs.implies(copies, exprs.equal(next, now))
        }));
        now
    }

    fn duration(&self) -> Expr {
        self.exprs.ite(self.is_open, self.length.expect("time is measured"), self.zero())
    }

    fn ends(&mut self, term: Expr) -> Result<Ends, String> {
        if let Some(&known) = self.known.get(&term) {
            return Ok(known);
        }
        let ends = deeper(|| self.translate(term))?;
        self.known.insert(term, ends);
        Ok(ends)
    }

    fn translate(&mut self, term: Expr) -> Result<Ends, String> {
        let (exprs, is_open) = (self.exprs, self.is_open);
        let (op, operands) = (exprs.op(term), exprs.operands(term));
        if exprs.as_variable(term).is_some() {
            return self.variable(term);
        }
        let is_comparison = matches!(op, Op::Less | Op::AtMost | Op::Equal);
        if is_comparison && operands.iter().any(|&side| self.has_slope(side)) {
            let sides = [self.scaled(operands[0])?, self.scaled(operands[1])?];
            return Ok([exprs.rebuild(term, &sides); 2]);
        }
        let parts: Vec<Ends> =
            operands.iter().map(|&it| self.ends(it)).collect::<Result<_, _>>()?;
        let at = |end: usize| Vec::from_iter(parts.iter().map(|ends| ends[end]));
        let varies = |ends: &Ends| ends[0] != ends[1];
        Ok(match (op, &parts[..]) {
            (Op::Timed(Timed::Derivative), _) => return Err(SLOPES.into()),
            (Op::Timed(Timed::Time(_)), _) => [term, exprs.add(term, self.duration())],
            (
                &Op::Timed(op @ (Timed::Until(tense) | Timed::StrictUntil(tense))),
                &[[keep, _], [goal, _]],
            ) => {
                // Inside an interval, `keep` must last up to the moment of the goal too.
                let is_reached = exprs.and([goal, exprs.implies(is_open, keep)]);
                let onwards = exprs.until(tense, false, keep, is_reached);
                [match op {
                    Timed::StrictUntil(_) => {
                        exprs.ite(is_open, onwards, exprs.adjacent(tense, onwards))
                    }
                    _ if keep == Expr::TRUE => onwards,
                    _ => exprs.or([goal, onwards]),
                }; 2]
            }
            (&Op::Timed(Timed::Freeze(tense)), &[value, [event, _], ..]) => {
                let ([is_imminent, at_point], mut operands) =
                    (self.occurrence(tense, event), at(0));
                operands[1] = at_point;
                let far = exprs.rebuild(term, &operands);
                value.map(|near| exprs.ite(is_imminent, near, far))
            }
            (&Op::Timed(Timed::Distance(tense)), &[[event, _], [cap, _], [beyond, _]]) => {
                let [is_imminent, at_point] = self.occurrence(tense, event);
                let far = exprs.rebuild(term, &[at_point, cap, beyond]);
                let start = exprs.ite(is_imminent, self.zero(), far);
                // Beyond its cap it is not linear, but it is compared only with what lies below.
                let end = match tense {
                    Tense::Future => exprs.timed(
                        Timed::Freeze(tense),
                        &[exprs.ite(at_point, beyond, far), Expr::TRUE],
                    ),
                    Tense::Past => exprs.add(far, self.duration()),
                };
                [start, exprs.ite(exprs.and([is_open, exprs.not(event)]), end, start)]
            }
            _ if !parts.iter().any(varies) => [exprs.rebuild(term, &at(0)); 2],
            (_, &[a, b]) if is_comparison => {
                let crosses =
                    |a: Ends, b: Ends| exprs.and([exprs.less(a[0], b[0]), exprs.less(b[1], a[1])]);
                self.assume(exprs.not(exprs.or([crosses(a, b), crosses(b, a)])))?;
                let both = [0, 1].map(|end| exprs.rebuild(term, &at(end)));
                [if *op == Op::Less { exprs.or(both) } else { exprs.and(both) }; 2]
            }
            (Op::Multiply, [a, b]) if varies(a) && varies(b) => return Err(CURVED.into()),
            (Op::Divide, [_, divisor]) if varies(divisor) => return Err(CURVED.into()),
            (Op::Add | Op::Multiply | Op::Divide | Op::Ite, _) => {
                [0, 1].map(|end| exprs.rebuild(term, &at(end)))
            }
            _ => return Err(CURVED.into()),
        })
    }

    fn variable(&mut self, symbol: Expr) -> Result<Ends, String> {
        let exprs = self.exprs;
        if let Some(variable) = self.system.variables.iter().find(|it| it.next == symbol) {
            return Ok(self.ends(variable.symbol)?.map(|now| exprs.ite(self.is_leap, symbol, now)));
        }
        let end = |&rise| exprs.add(symbol, exprs.ite(self.is_open, rise, self.zero()));
        Ok([symbol, self.rises.get(&symbol).map_or(symbol, end)])
    }

    /// That `event` is true immediately after; and that this is a point at which `at_next` stops.
    fn occurrence(&self, tense: Tense, event: Expr) -> [Expr; 2] {
        let (exprs, is_open) = (self.exprs, self.is_open);
        let follows = exprs.adjacent(tense, exprs.and([is_open, event]));
        [
            exprs.ite(is_open, event, follows),
            exprs.and([exprs.not(is_open), exprs.or([event, follows])]),
        ]
    }

    fn assume(&mut self, axiom: Expr) -> Result<(), String> {
        let is_known = |it: &Expr| {
            self.system.variables.iter().any(|own| own.symbol == *it || own.next == *it)
        };
        if !self.exprs.free_variables([axiom]).iter().all(is_known) {
            return Err(
                "in dense time, what varies cannot be compared with a value that a quantifier \
                over an open type binds, unless a temporal operator lies between"
                    .into(),
            );
        }
        self.axioms.push(axiom);
        Ok(())
    }

    /// Whether a number is made of derivatives.
    fn has_slope(&self, number: Expr) -> bool {
        let exprs = self.exprs;
        let is_slope = |part| *exprs.op(part) == Op::Timed(Timed::Derivative);
        let (mut pending, mut seen) = (vec![number], rustc_hash::FxHashSet::default());
        while let Some(part) = pending.pop() {
            if is_slope(part) {
                return true;
            } else if exprs.sort(part) == Sort::Real && seen.insert(part) {
                pending.extend(exprs.operands(part));
            }
        }
        false
    }

    /// A number times the length of the interval, by which a derivative becomes a rise.
    fn scaled(&mut self, number: Expr) -> Result<Expr, String> {
        let exprs = self.exprs;
        if !self.has_slope(number) {
            return self.steady(number).map(|it| self.times_length(it));
        }
        Ok(match (exprs.op(number), exprs.operands(number)) {
            (Op::Timed(Timed::Derivative), variable) => {
                *self.rises.get(&variable[0]).ok_or(SLOPES)?
            }
            (Op::Add, parts) => {
                let parts: Result<Vec<Expr>, _> = parts.iter().map(|&it| self.scaled(it)).collect();
                exprs.rebuild(number, &parts?)
            }
            (Op::Ite, &[test, a, b]) => {
                exprs.ite(self.steady(test)?, self.scaled(a)?, self.scaled(b)?)
            }
            (Op::Multiply, &[factor, slope]) if !self.has_slope(factor) => {
                exprs.multiply(self.steady(factor)?, self.scaled(slope)?)
            }
            (Op::Multiply | Op::Divide, &[slope, other]) => {
                exprs.rebuild(number, &[self.scaled(slope)?, self.steady(other)?])
            }
            _ => return Err(SLOPES.into()),
        })
    }

    /// A choice between numbers stays linear.
    fn times_length(&self, number: Expr) -> Expr {
        let exprs = self.exprs;
        match (exprs.op(number), exprs.operands(number)) {
            (Op::Ite, &[test, a, b]) if exprs.is_literal(a) || exprs.is_literal(b) => {
                exprs.ite(test, self.times_length(a), self.times_length(b))
            }
            (Op::ToReal, &[inner]) if *exprs.op(inner) == Op::Ite => self.times_length(inner),
            _ => exprs.multiply(exprs.real(number), self.length.expect("time is measured")),
        }
    }

    fn steady(&mut self, term: Expr) -> Result<Expr, String> {
        let [start, end] = self.ends(term)?;
        if start == end { Ok(start) } else { Err(SLOPES.into()) }
    }
}
