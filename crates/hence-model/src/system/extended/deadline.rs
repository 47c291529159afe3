//! The formula `always (p -> eventually[<= d] q)` in dense time, as an invariance.
//!
//! A stopwatch runs while the oldest `p` waits for its `q`. Time diverges on the runs that count, so one
//! breaks the claim just if the stopwatch runs out on it. The general way would prophesy the distance to
//! `q`, and leave a claim of liveness.
//!
//! For the claim of a clocked system it is enough to look at the ends of ticks, since a run that breaks it can
//! have one anywhere. In all other places, as in the premises of a contract, it runs on points and intervals.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Tense, Timed};

use super::{Bound, Metric, Time, Window};
use crate::system::{Domain, System, VariableId};

pub(super) struct Deadline {
    pub trigger: Expr,
    pub response: Expr,
    pub bound: Bound,
}

impl Deadline {
    /// It is recognised by building it again from its likely parts.
    pub fn of(system: &System, time: Time, claim: Expr) -> Option<Self> {
        let (exprs, broken) = (&*system.exprs, broken_by(&system.exprs, claim)?);
        let metric = Metric { exprs, time, tense: Tense::Future, ceiling: None };
        exprs.atoms([broken]).into_iter().find_map(|atom| {
            let &[distance, limit] = exprs.operands(atom) else { return None };
            (*exprs.op(distance) == Op::Timed(Timed::Distance(Tense::Future))).then_some(())?;
            let bound = Bound { distance: limit, is_included: *exprs.op(atom) == Op::AtMost };
            let (response, window) =
                (exprs.operands(distance)[0], Window { to: Some(bound), ..Window::default() });
            let missing = exprs.conjuncts(exprs.not(metric.until(Expr::TRUE, response, window)));
            let (found, others): (Vec<Expr>, Vec<Expr>) =
                exprs.conjuncts(broken).into_iter().partition(|it| missing.contains(it));
            let trigger = exprs.and(others);
            let fits = found.len() == missing.len()
                && [trigger, response].iter().all(|&it| is_about_the_present(system, it));
            fits.then_some(Self { trigger, response, bound })
        })
    }
}

/// The `p` of `always !p`.
pub(super) fn broken_by(exprs: &Exprs, claim: Expr) -> Option<Expr> {
    let negation = exprs.not(claim);
    match (exprs.op(negation), exprs.operands(negation)) {
        (Op::Timed(Timed::Until(Tense::Future)), &[Expr::TRUE, broken]) => Some(broken),
        _ => None,
    }
}

pub(super) fn is_about_the_present(system: &System, condition: Expr) -> bool {
    !system.exprs.is_timed([condition]) && !system.mentions_next(condition)
}

impl System {
    /// `claim` with a monitor in place of each conjunct that is such a deadline.
    pub(super) fn watch_deadlines(&mut self, time: Time, claim: Expr) -> Expr {
        let exprs = self.exprs.clone();
        exprs.and(exprs.conjuncts(claim).into_iter().map(|part| {
            Deadline::of(self, time, part).and_then(|it| self.watch(&it)).unwrap_or(part)
        }))
    }

    fn watch(&mut self, &Deadline { trigger, response, bound }: &Deadline) -> Option<Expr> {
        let (exprs, [responds_inside, is_constant]) =
            (self.exprs.clone(), self.inside_a_tick(response)?);
        let zero = exprs.number(0, Sort::Real);
        let monitors = [("waiting", Expr::FALSE), ("waited", zero), ("late", Expr::FALSE)];
        let ids = monitors.map(|(role, first)| self.add_watcher(role, first));
        let [is_waiting, waited, is_late] = ids.map(|id| self.variable(id).symbol);
        // Once it is late the monitor rests, so that a run can repeat its states.
        let is_pending =
            exprs.and([exprs.or([is_waiting, trigger]), exprs.not(response), exprs.not(is_late)]);
        for at in 0..self.transitions.len() {
            let (delay, command) = (self.delay_of(at), &mut self.transitions[at].command);
            let (mut goes_on, mut longer, mut is_over) = (is_pending, waited, Expr::FALSE);
            if let Some(delay) = delay {
                command.guard = exprs.and([command.guard, exprs.implies(is_pending, is_constant)]);
                goes_on = exprs.and([is_pending, exprs.not(responds_inside)]);
                longer = exprs.add(waited, delay);
                // All moments at the bound may still respond, if that is included.
                is_over = match bound.is_included {
                    true => exprs.or([
                        exprs.and([is_pending, exprs.at_most(bound.distance, waited)]),
                        exprs.and([goes_on, exprs.less(bound.distance, longer)]),
                    ]),
                    false => exprs.and([goes_on, exprs.at_most(bound.distance, longer)]),
                };
            }
            let values = [goes_on, exprs.ite(goes_on, longer, zero), exprs.or([is_late, is_over])];
            command.assignments.extend(ids.into_iter().zip(values));
        }
        let is_empty = if bound.is_included { Exprs::less } else { Exprs::at_most };
        let is_hopeless = exprs.and([trigger, is_empty(&exprs, bound.distance, zero)]);
        Some(exprs.always(Tense::Future, exprs.not(exprs.or([is_late, is_hopeless]))))
    }

    /// Some states at which `deadline` is found to be broken, the first among them. Here each is a point or else `is_open` and lasts
    /// for `length`. Its conditions must be constant on the intervals.
    pub(super) fn watch_intervals(
        &mut self,
        deadline: &Deadline,
        is_open: Expr,
        length: Expr,
    ) -> Expr {
        let (exprs, &Deadline { trigger, response, bound }) = (self.exprs.clone(), deadline);
        let zero = exprs.number(0, Sort::Real);
        let no = Expr::FALSE;
        let monitors = [("waiting", no), ("waited", zero), ("sharp", no), ("late", no)];
        let ids = monitors.map(|(role, first)| self.add_watcher(role, first));
        let [is_waiting, waited, was_sharp, was_late] = ids.map(|id| self.variable(id).symbol);
        // If the oldest `p` is on an interval it has no first moment, and then `q` need have none either.
        let is_sharp = exprs.ite(is_waiting, was_sharp, exprs.not(is_open));
        let is_pending = exprs.and([exprs.or([is_waiting, trigger]), exprs.not(response)]);
        let longer = exprs.add(waited, length);
        let is_just_over = match bound.is_included {
            true => exprs.and([is_waiting, exprs.at_most(bound.distance, waited)]),
            false => exprs.and([is_pending, exprs.at_most(bound.distance, longer)]),
        };
        let is_over = exprs.or([
            exprs.and([is_sharp, is_just_over]),
            exprs.and([is_pending, exprs.less(bound.distance, longer)]),
        ]);
        let is_late = exprs.and([is_open, is_over]);
        // Here too the monitor rests once it is late.
        let rests = exprs.or([was_late, is_late]);
        let goes_on = exprs.and([is_pending, exprs.not(rests)]);
        let values =
            [goes_on, exprs.ite(goes_on, longer, zero), exprs.and([goes_on, is_sharp]), rests];
        self.transitions
            .iter_mut()
            .for_each(|it| it.command.assignments.extend(ids.into_iter().zip(values)));
        let is_empty = if bound.is_included { Exprs::less } else { Exprs::at_most };
        exprs.or([is_late, exprs.and([trigger, is_empty(&exprs, bound.distance, zero)])])
    }

    /// A monitor that starts with this value, and keeps it where no transition says otherwise.
    pub(super) fn add_watcher(&mut self, role: &str, first: Expr) -> VariableId {
        let name = format!("{role}.{}", self.variables.len());
        let id = self.declare_from(&name, Domain::default(), first);
        self.variables[id.index()].is_monitor = true;
        id
    }
}
