//! Progress conditions and urgency, as invariants of locations.
//!
//! An invariant also forbids the moves that would make it false, whereas a progress condition then only
//! stops time. Mostly it is plain that no move does so. Otherwise a *gate* is added: a process that may
//! stop time at any moment, which suspends the invariants, and may let it go on where they are true.
//! While time stands, another piece of a condition that is not convex can be chosen. The gate also takes
//! the start, unless that is one state with its clocks at 0.

use hence_logic::Interval;
use hence_logic::fol::{Expr, Linear, RBig, Sort, Substitution};
use hence_model::automata::Pace;
use rustc_hash::FxHashSet;

use super::pieces::{Bound, Piece};
use super::{Origin, Raiser, Result, refuse};
use crate::ways::{Way, demands};

/// The locations of the gate.
const PASSING: usize = 0;
const STOPPED: usize = 1;
const STARTING: usize = 2;

/// While a process is at a location, each moment of a delay is in one of the pieces.
struct Rule {
    process: usize,
    location: usize,
    pieces: Vec<Piece>,
    /// If not, it says that an urgent step is not enabled.
    is_progress: bool,
}

impl Raiser<'_> {
    pub(super) fn add_delays(&mut self, first_values: &[(Expr, Expr)]) -> Result<()> {
        let (exprs, rules) = (self.exprs, self.rules()?);
        let invariants = rules.iter().flat_map(|rule| {
            let here = self.stands(rule.process, rule.location);
            rule.pieces[0].bounds.iter().map(move |it| exprs.implies(here, it.to_expr(exprs)))
        });
        let invariants = Vec::from_iter(invariants);
        let begins = matches!(self.starts, [only] if only.guard == Expr::TRUE
            && self.assignments(only).iter().all(|it| first_values.contains(it)));
        let at_first = Substitution::new(exprs, first_values.iter().copied()).all(&invariants);
        let is_kept = begins
            && exprs.and(at_first) == Expr::TRUE
            && rules.iter().all(|it| it.pieces.len() == 1)
            && self.steps.iter().all(|way| self.keeps(way, &invariants));
        let gate = (!is_kept).then(|| self.add_gate(if begins { STOPPED } else { STARTING }));
        self.stutters = gate.is_some();
        let [passing, stopped] =
            [PASSING, STOPPED].map(|at| gate.map_or(Expr::TRUE, |gate| self.stands(gate, at)));
        let mut selectors = Vec::new();
        for rule in &rules {
            let added = self.add_rule(rule, passing, stopped);
            selectors.extend(added.map_err(|it| it.within("a condition on delays"))?);
        }
        let Some(gate) = gate else { return Ok(()) };
        let counter = self.counters[gate];
        let go = |to: usize| (counter, exprs.int(to));
        let stop = selectors.into_iter().map(|it| (it, exprs.int(0))).chain([go(STOPPED)]);
        self.add_command(passing, &Vec::from_iter(stop), Origin::Nothing)?;
        self.add_command(stopped, &[go(PASSING)], Origin::Nothing)?;
        if !begins {
            self.started = exprs.not(self.stands(gate, STARTING));
            let counters = first_values.iter().filter(|it| self.counters.contains(&it.0));
            let waits = exprs.and(counters.map(|it| exprs.equal(it.0, it.1)));
            for (index, way) in self.starts.iter().enumerate() {
                let mut assignments = self.assignments(way);
                assignments.retain(|it| !first_values.contains(it));
                assignments.push(go(STOPPED));
                let guard = exprs.and([exprs.not(self.started), waits, way.guard]);
                let added = self.add_command(guard, &assignments, Origin::Start(index));
                added.map_err(|it| it.within("the start"))?;
            }
        }
        Ok(())
    }

    fn stands(&self, process: usize, location: usize) -> Expr {
        let is_there = self.exprs.equal(self.counters[process], self.exprs.int(location));
        if process == self.others { Expr::TRUE } else { is_there }
    }

    fn add_gate(&mut self, first: usize) -> usize {
        let (gate, counter) = (self.counters.len(), self.exprs.variable("gate", Sort::Int));
        self.add_process("time", counter, ["passing", "stopped", "starting"], first);
        let locations = &mut self.automata.processes[gate].locations;
        (locations[STOPPED].pace, locations[STARTING].pace) = (Pace::Urgent, Pace::Committed);
        gate
    }

    fn rules(&self) -> Result<Vec<Rule>> {
        let (system, exprs, mut rules) = (self.system, self.exprs, Vec::new());
        let dynamics = &system.timing.as_ref().expect("it is clocked").dynamics;
        let constraints = system.constraints.iter().copied().filter(|&it| system.varies(it));
        for condition in dynamics.progress.iter().map(|it| it.condition).chain(constraints) {
            let added = self.add_rules(condition, true, &mut rules);
            added.map_err(|it| it.within("a progress condition"))?;
        }
        for transition in dynamics.urgent.iter().map(|&it| &system.transitions[it]) {
            let waits = exprs.not(system.is_enabled(&transition.command));
            let added = self.add_rules(waits, false, &mut rules);
            added.map_err(|it| it.within(&format!("the urgent `{}`", transition.name)))?;
        }
        Ok(rules)
    }

    /// `condition` is true throughout each delay. One of progress is true at its end too.
    fn add_rules(&self, condition: Expr, is_progress: bool, rules: &mut Vec<Rule>) -> Result<()> {
        let exprs = self.exprs;
        for part in exprs.conjuncts(condition) {
            let mentioned = exprs.free_variables([part]).into_iter();
            let mut owners =
                mentioned.filter_map(|it| self.counters.iter().position(|&own| own == it));
            let process = owners.next().unwrap_or(self.others);
            for location in 0..self.automata.processes[process].locations.len() {
                let place = (self.counters[process], exprs.int(location));
                let mut pieces = self.pieces(Substitution::new(exprs, [place]).apply(part))?;
                if self.may_only_touch(&pieces, is_progress) {
                    return refuse(
                        "is not convex, and a delay may cross between parts that only touch",
                    );
                }
                let bounds = pieces.iter_mut().flat_map(|it| &mut it.bounds);
                bounds.for_each(|it| it.is_strict &= is_progress || !it.is_upper());
                if pieces.iter().all(|it| it.test != Expr::TRUE || !it.bounds.is_empty()) {
                    rules.push(Rule { process, location, pieces, is_progress });
                }
            }
        }
        Ok(())
    }

    /// Whether one piece may end just where another begins, with no moment at which to change over.
    fn may_only_touch(&self, pieces: &[Piece], is_progress: bool) -> bool {
        let touches = |upper: &Bound, lower: &Bound| {
            let overlap =
                Linear::of(self.exprs, upper.limit) + &Linear::of(self.exprs, lower.limit);
            let differ = upper.left == lower.right
                && overlap.terms.is_empty()
                && overlap.constant != RBig::ZERO;
            !differ && upper.is_strict != lower.is_strict && (is_progress || lower.is_strict)
        };
        let bounds = || {
            pieces.iter().enumerate().flat_map(|(at, it)| it.bounds.iter().map(move |it| (at, it)))
        };
        bounds().filter(|it| it.1.is_upper()).any(|(one, upper)| {
            bounds().any(|(other, lower)| one != other && lower.is_lower() && touches(upper, lower))
        })
    }

    /// Whether it is plain that `invariants` are true after `way` if they are before.
    fn keeps(&self, way: &Way, invariants: &[Expr]) -> bool {
        let exprs = self.exprs;
        let mut demanded = demands(exprs, way.guard);
        demanded.retain(|it| !self.clocks.contains(&it.0));
        let mut here = Substitution::new(exprs, demanded);
        let before = FxHashSet::from_iter(here.all(invariants));
        let mut after = here.all(&Substitution::new(exprs, self.assignments(way)).all(invariants));
        after.retain(|it| *it != Expr::TRUE && !before.contains(it));
        if after.is_empty() {
            return true;
        }
        let bounds = |condition| match &self.pieces(condition).ok()?[..] {
            [only] => Some((only.test, only.bounds.clone())),
            _ => None,
        };
        let facts =
            Vec::from_iter(exprs.conjuncts(here.apply(way.guard)).into_iter().chain(before));
        let known = Vec::from_iter(facts.iter().filter_map(|&it| bounds(it)).flat_map(|it| it.1));
        after.into_iter().all(|wanted| {
            facts.contains(&wanted)
                || bounds(wanted).is_some_and(|(test, all)| {
                    test == Expr::TRUE
                        && all.iter().all(|it| known.iter().any(|by| by.implies(exprs, it)))
                })
        })
    }

    /// Returns the variable that says which piece is chosen, if there are several.
    fn add_rule(&mut self, rule: &Rule, passing: Expr, stopped: Expr) -> Result<Option<Expr>> {
        let (exprs, &Rule { process, location, ref pieces, is_progress }) = (self.exprs, rule);
        let here = self.stands(process, location);
        let selector = (pieces.len() > 1).then(|| exprs.variable("piece", Sort::Int));
        let is_chosen =
            |at: usize| selector.map_or(Expr::TRUE, |it| exprs.equal(it, exprs.int(at)));
        if let Some(selector) = selector {
            self.add_variable(selector, Interval::new(0, pieces.len() as i64 - 1), 0);
            // Choosing adds states, so it is done only where the first piece asks for something.
            let asks = pieces[0].bounds.iter().map(|it| it.when).chain([exprs.not(pieces[0].test)]);
            let may_choose = exprs.and([here, stopped, is_chosen(0), exprs.or(asks)]);
            for (at, piece) in pieces.iter().enumerate().skip(1) {
                let guard = exprs.and([may_choose, piece.to_expr(exprs)]);
                self.add_command(guard, &[(selector, exprs.int(at))], Origin::Nothing)?;
            }
        }
        for (at, piece) in pieces.iter().enumerate() {
            match exprs.and([is_chosen(at), exprs.not(piece.test)]) {
                Expr::TRUE => {
                    self.automata.processes[process].locations[location].pace = Pace::Urgent
                }
                Expr::FALSE => {}
                halts => {
                    self.stutters |= is_progress;
                    self.add_urgent(exprs.and([here, halts]), &[])?;
                }
            }
            for bound in &piece.bounds {
                let when = exprs.and([passing, is_chosen(at), bound.when]);
                let constraint = self.constraint(Bound { when, ..*bound })?;
                let location = &mut self.automata.processes[process].locations[location];
                location.invariant.constraints.push(constraint);
            }
        }
        Ok(selector)
    }
}
