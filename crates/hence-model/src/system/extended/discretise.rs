//! Dense time, as a sequence of points and open intervals on each of which every atom is constant.
//!
//! A state stands for one of them, with the values at its left end. What terms are on an interval is
//! in [`Segment`]. In super-dense time a point may follow a point, with no time between them.
//!
//! In a clocked system a new transition leads from a point into the interval after it, and the tick
//! leads out. The other transitions stay enabled in an interval, as fairness needs, though an assumption
//! keeps them from being taken there.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Tense, Timed};

use super::deadline::{Deadline, broken_by, is_about_the_present};
use super::{Extension, Time, Timeline};
use crate::Strength;
use crate::system::timing::{Ends, Segment};
use crate::system::{Command, Domain, System, Transition};

const UNSEEN: &str = "a run was found, but it may put off a compassionate step that is enabled only \
    inside its delays";

const CURVES: &str = "a formula can speak of `der` only where runs are straight, which those of an \
    affine flow are not";

pub(super) struct Discretiser<'a> {
    exprs: &'a Exprs,
    is_open: Expr,
    /// This state and the next are both points.
    is_leap: Expr,
    /// This interval, or one beside this point. Its axioms are true at every state.
    segment: Segment<'a>,
    time: Time,
    /// Each deadline that has a stopwatch, with the states at which it is broken.
    watched: Vec<(Expr, Expr)>,
}

impl<'a> Discretiser<'a> {
    /// The formulas in discrete time, followed by what must be assumed of the new variables. The first
    /// so many are `claims`.
    pub fn run(
        exprs: &'a Exprs,
        system: &mut System,
        extension: &Extension,
        formulas: &[Expr],
        claims: usize,
    ) -> Result<Vec<Expr>, String> {
        let (is_clocked, compassion) = (system.timing.is_some(), system.varying_compassion());
        let is_sampled =
            |at: usize| is_clocked && at < claims && is_invariance(system, formulas[at]);
        let is_sampled = Vec::from_iter((0..formulas.len()).map(is_sampled));
        let ([is_open, will_be_open], entry) = match is_clocked {
            true => system.add_intervals(),
            false => (system.add_monitor("open", Sort::Bool, Domain::default()), None),
        };
        let (is_point, is_leap) =
            (exprs.not(is_open), exprs.not(exprs.or([is_open, will_be_open])));
        let mut axioms = vec![exprs.implies(is_open, exprs.not(will_be_open))];
        axioms.push(match extension.time {
            Time::SuperDense => exprs.until(Tense::Future, false, Expr::TRUE, is_open),
            _ => exprs.not(is_leap),
        });
        let parts = exprs.subexpressions(formulas.iter().copied());
        let has = |test: fn(&Timed) -> bool| {
            parts.iter().any(|&part| matches!(exprs.op(part), Op::Timed(op) if test(op)))
        };
        let has_slopes = has(|op| *op == Timed::Derivative);
        if has_slopes && system.timing.as_ref().is_some_and(|it| it.exactness != Expr::TRUE) {
            return Err(CURVES.into());
        }
        let is_left = has_slopes.then(|| system.add_monitor("left", Sort::Bool, Domain::default()));
        // Where slopes matter, a point copies these from the interval before it or from the one after it,
        // as `is_left` says. Next to another point there is nothing to copy.
        let of_interval = |system: &mut System, role: &str, axioms: &mut Vec<Expr>| {
            let [now, next] = system.add_monitor(role, Sort::Real, Domain::default());
            axioms.extend(is_left.map(|[is_left, will_be_left]| {
                let copies =
                    exprs.ite(is_open, will_be_left, exprs.not(exprs.or([is_left, is_leap])));
                exprs.implies(copies, exprs.equal(next, now))
            }));
            now
        };
        let is_measured =
            is_clocked || has_slopes || has(|op| matches!(op, Timed::Time(_) | Timed::Distance(_)));
        let length = is_measured.then(|| of_interval(system, "length", &mut axioms));
        axioms.extend(length.map(|length| exprs.less(exprs.number(0, Sort::Real), length)));
        let (mut segment, mut amounts) =
            (Segment::new(exprs, is_open, length), Vec::from_iter(length));
        for &variable in &extension.continuous {
            let rise = of_interval(system, "rise", &mut axioms);
            segment.add_rise(variable, rise);
            amounts.push(rise);
            let next = system.variables.iter().find(|it| it.symbol == variable).map(|it| it.next);
            let arrives = exprs.equal(next.expect("it is a variable"), segment.at_end(variable));
            axioms.extend((!is_clocked).then(|| exprs.or([is_leap, arrives])));
        }
        if let Some(timing) = &system.timing {
            segment.add_clocks(system, &timing.dynamics.clocks);
            let tick = &mut system.transitions[timing.tick].command;
            let fixed =
                tick.choices.iter().zip(amounts).map(|(it, own)| exprs.equal(it.symbol, own));
            tick.guard = exprs.and(fixed.chain([tick.guard]));
        }
        segment.axioms = axioms;

        let mut this =
            Self { exprs, is_open, is_leap, segment, time: extension.time, watched: Vec::new() };
        let mut results = Vec::new();
        for (&formula, is_sampled) in formulas.iter().zip(is_sampled) {
            results.push(if is_sampled { formula } else { this.whole(system, formula)? });
        }
        for is_enabled in compassion {
            if is_enabled.is_none_or(|it| this.show_at_a_point(it).is_err()) {
                system.looseness = Some(UNSEEN.into());
            }
        }
        results.push(exprs.and(is_left.map(|it| exprs.not(it[0])).into_iter().chain([is_point])));
        results.extend(this.segment.axioms.iter().map(|&axiom| exprs.always(Tense::Future, axiom)));
        let (duration, continuous) =
            (length.map(|_| this.segment.duration()), extension.continuous.clone());
        system.timeline = Some(Timeline { is_open, duration, continuous, entry });
        Ok(results)
    }

    /// A formula about the first moment. Only there can a stopwatch stand for a deadline.
    fn whole(&mut self, system: &mut System, formula: Expr) -> Result<Expr, String> {
        let (exprs, time) = (self.exprs, self.time);
        let deadline = |system: &System, broken| {
            Deadline::of(system, time, exprs.always(Tense::Future, exprs.not(broken)))
        };
        let cases = |part| match (exprs.op(part), exprs.operands(part)) {
            (Op::Timed(Timed::Until(Tense::Future)), &[Expr::TRUE, broken]) => {
                exprs.disjuncts(broken)
            }
            _ => Vec::new(),
        };
        let has_deadline = |part| cases(part).into_iter().any(|it| deadline(system, it).is_some());
        if !exprs.subexpressions([formula]).into_iter().any(has_deadline) {
            return self.formula(system, formula);
        } else if matches!(exprs.op(formula), Op::And | Op::Or | Op::Not) {
            let parts: Result<Vec<_>, _> =
                exprs.operands(formula).iter().map(|&it| self.whole(system, it)).collect();
            return Ok(exprs.rebuild(formula, &parts?));
        } else if !has_deadline(formula) {
            return self.formula(system, formula);
        }
        let mut states = Vec::new();
        for broken in cases(formula) {
            let known = self.watched.iter().find(|it| it.0 == broken).map(|it| it.1);
            states.push(match (known, deadline(system, broken)) {
                (Some(known), _) => known,
                (_, Some(Deadline { trigger, response, bound })) => {
                    let [trigger, response] =
                        [self.formula(system, trigger)?, self.formula(system, response)?];
                    let is_late = system.watch_intervals(
                        &Deadline { trigger, response, bound },
                        self.is_open,
                        self.segment.duration(),
                    );
                    self.watched.push((broken, is_late));
                    is_late
                }
                _ => self.formula(system, broken)?,
            });
        }
        Ok(exprs.until(Tense::Future, false, Expr::TRUE, exprs.or(states)))
    }

    /// Tells the segment what looks at other moments, from the inside out.
    fn formula(&mut self, system: &System, formula: Expr) -> Result<Expr, String> {
        let exprs = self.exprs;
        for part in exprs.subexpressions([formula]) {
            let ends = match exprs.op(part) {
                Op::Timed(Timed::Derivative) => continue,
                &Op::Timed(operator) => self.timed(operator, part)?,
                Op::Apply(_)
                    if let Some(own) = system.variables.iter().find(|it| it.next == part) =>
                {
                    self.segment.ends(own.symbol)?.map(|now| exprs.ite(self.is_leap, part, now))
                }
                _ => continue,
            };
            self.segment.define(part, ends);
        }
        Ok(self.segment.ends(formula)?[0])
    }

    fn timed(&mut self, operator: Timed, term: Expr) -> Result<Ends, String> {
        let (exprs, is_open) = (self.exprs, self.is_open);
        let parts = exprs.operands(term).iter().map(|&it| self.segment.ends(it));
        let parts: Vec<Ends> = parts.collect::<Result<_, _>>()?;
        Ok(match (operator, &parts[..]) {
            (Timed::Until(tense) | Timed::StrictUntil(tense), &[[keep, _], [goal, _]]) => {
                // Inside an interval, `keep` must last up to the moment of the goal too.
                let is_reached = exprs.and([goal, exprs.implies(is_open, keep)]);
                let onwards = exprs.until(tense, false, keep, is_reached);
                [match operator {
                    Timed::StrictUntil(_) => {
                        exprs.ite(is_open, onwards, exprs.adjacent(tense, onwards))
                    }
                    _ if keep == Expr::TRUE => onwards,
                    _ => exprs.or([goal, onwards]),
                }; 2]
            }
            (Timed::Freeze(tense), &[value, [event, _], ..]) => {
                let [is_imminent, at_point] = self.occurrence(tense, event);
                let mut operands = Vec::from_iter(parts.iter().map(|ends| ends[0]));
                operands[1] = at_point;
                let far = exprs.rebuild(term, &operands);
                value.map(|near| exprs.ite(is_imminent, near, far))
            }
            (Timed::Distance(tense), &[[event, _], [cap, _], [beyond, _]]) => {
                let [is_imminent, at_point] = self.occurrence(tense, event);
                let far = exprs.rebuild(term, &[at_point, cap, beyond]);
                let start = exprs.ite(is_imminent, exprs.number(0, Sort::Real), far);
                // Beyond its cap it is not linear, but it is compared only with what lies below.
                let end = match tense {
                    Tense::Future => exprs.timed(
                        Timed::Freeze(tense),
                        &[exprs.ite(at_point, beyond, far), Expr::TRUE],
                    ),
                    Tense::Past => exprs.add(far, self.segment.duration()),
                };
                [start, exprs.ite(exprs.and([is_open, exprs.not(event)]), end, start)]
            }
            (Timed::Time(_), _) => [term, exprs.add(term, self.segment.duration())],
            _ => unreachable!("an operator has the operands of its sort"),
        })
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

    /// Fairness looks only at points. A run can always have one where a step is disabled, which serves
    /// justice. But for compassion it must not hide an interval on which the step is enabled.
    fn show_at_a_point(&mut self, is_enabled: Expr) -> Result<(), String> {
        let (exprs, [inside, _]) = (self.exprs, self.segment.ends(is_enabled)?);
        let at_an_end = exprs.or([is_enabled, self.segment.at_end(is_enabled)]);
        self.segment.axioms.push(exprs.implies(inside, at_an_end));
        Ok(())
    }
}

/// Whether it is `always p` for a condition on states. A run that breaks it can have a point there, so
/// its atoms need not be constant on the intervals.
fn is_invariance(system: &System, formula: Expr) -> bool {
    let exprs = &system.exprs;
    let mut parts = exprs.conjuncts(formula).into_iter();
    parts.all(|it| broken_by(exprs, it).is_some_and(|it| is_about_the_present(system, it)))
}

impl System {
    /// Where each compassionate task is enabled, if a delay can change that. `None` for a family.
    fn varying_compassion(&self) -> Vec<Option<Expr>> {
        let strong = self.tasks.iter().enumerate().filter(|it| it.1.strength == Strength::Strong);
        let varying = strong.filter(|_| self.timing.is_some()).filter_map(|(at, task)| {
            let is_enabled = self.exprs.or(self.commands_of(at).map(|it| self.is_enabled(it)));
            self.varies(is_enabled).then_some((task.indices == 0).then_some(is_enabled))
        });
        varying.collect()
    }

    /// The monitor that tells the intervals of a clocked system, and the transition into them.
    fn add_intervals(&mut self) -> ([Expr; 2], Option<usize>) {
        let id = self.add_watcher("open", Expr::FALSE);
        let (is_open, will_be_open) = (self.variable(id).symbol, self.variable(id).next);
        let tick = &mut self.transitions[self.timing.as_ref().expect("it is clocked").tick];
        tick.command.guard = self.exprs.and([is_open, tick.command.guard]);
        tick.command.assignments.push((id, Expr::FALSE));
        let command = Command {
            assignments: vec![(id, Expr::TRUE)],
            ..Command::guarded(self.exprs.not(is_open))
        };
        let entry = Transition { name: format!("before {}", tick.name), command, ..tick.clone() };
        self.transitions.push(entry);
        ([is_open, will_be_open], Some(self.transitions.len() - 1))
    }
}
