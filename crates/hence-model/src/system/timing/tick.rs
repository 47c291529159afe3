//! Builds the tick. Each conjunct that must be true along a delay is asked for in the cheapest way:
//!
//! | it is | the tick asks |
//! |---|---|
//! | convex in what varies | that it is true at both ends |
//! | about clocks only | that it is true at every moment, with that quantifier eliminated |
//! | anything else | that its atoms are constant inside, so a delay takes a tick for each change |
//!
//! A flow bounds the rises by multiples of the delay. That is exact, since the mean of rates that meet
//! linear constraints meets them too. An open rate makes the guard nonlinear.

use hence_logic::fol::{Compound, Expr, Exprs, Op, Sort, Timed};
use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::affine::Approximation;
use super::{Dynamics, Law, Segment, Timing};
use crate::system::extended::Time;
use crate::system::{Choice, Command, Domain, System, Transition};

struct Builder<'a> {
    system: &'a System,
    exprs: &'a Exprs,
    dynamics: &'a Dynamics,
    /// The delay, and then the rises.
    amounts: Vec<Expr>,
    flowing: Vec<Expr>,
    guards: Vec<Expr>,
    exactness: Vec<Expr>,
    is_whole: bool,
}

impl System {
    /// Makes the system clocked, once it has all its other transitions. Its time becomes super-dense,
    /// unless it is dense. A constraint on what varies is one more progress condition.
    pub fn add_tick(&mut self, dynamics: Dynamics) -> Result<(), Diagnostic> {
        let exprs = &*self.exprs.clone();
        let symbol = |&id| self.variable(id).symbol;
        let continuous = Vec::from_iter(dynamics.continuous.iter().map(symbol));
        let names = continuous.iter().map(|&it| format!("rise of {}", exprs.name(it)));
        let amounts = ["delay".into()].into_iter().chain(names);
        let amounts = Vec::from_iter(amounts.map(|name: String| exprs.variable(name, Sort::Real)));
        let mut builder = Builder {
            system: self,
            exprs,
            dynamics: &dynamics,
            flowing: dynamics.clocks.iter().chain(&dynamics.continuous).map(symbol).collect(),
            guards: vec![exprs.less(exprs.number(0, Sort::Real), amounts[0])],
            amounts,
            exactness: Vec::new(),
            is_whole: true,
        };
        builder.obey_laws()?;
        let (allowed, exactness) =
            (exprs.and(builder.guards.clone()), exprs.and(builder.exactness.clone()));
        let (command, is_whole) = (builder.command(allowed), builder.is_whole);

        let mut name = String::from("tick");
        while self.transitions.iter().any(|it| it.name == name) {
            name.push('_');
        }
        let tick = self.transitions.len();
        self.transitions.push(Transition { name, command, ..Transition::idle() });
        self.timing = Some(Timing { dynamics, tick, exactness, is_whole, allowed });
        self.extension.continuous = continuous;
        if self.extension.time == Time::Discrete {
            self.extension.time = Time::SuperDense;
        }
        Ok(())
    }

    /// The states that have a tick which is a delay, and meets `condition`. That is given a way to speak
    /// of the state after it, and may mention the [delay](Self::delay_of) too.
    pub fn after_a_delay(&self, condition: impl FnOnce(&dyn Fn(Expr) -> Expr) -> Expr) -> Expr {
        let Some((timing, amounts)) = self.amounts() else { return Expr::FALSE };
        let (exprs, segment) = (&self.exprs, segment(self, &timing.dynamics, &amounts));
        let arrives = condition(&|term| segment.at_end(term));
        exprs.for_some_reals(&amounts, exprs.and([arrives, timing.allowed, timing.exactness]))
    }

    /// Two conditions on a state and the choices of the tick: that `condition` is true between the ends,
    /// and that it is constant there, without which the first means nothing. `None` if it is not linear.
    pub(in crate::system) fn inside_a_tick(&self, condition: Expr) -> Option<[Expr; 2]> {
        let (timing, amounts) = self.amounts()?;
        let mut segment = segment(self, &timing.dynamics, &amounts);
        Some([segment.ends(condition).ok()?[0], self.exprs.and(segment.axioms)])
    }

    /// The choices of the tick for the delay and the rises.
    fn amounts(&self) -> Option<(&Timing, Vec<Expr>)> {
        let timing = self.timing.as_ref()?;
        let choices = &self.transitions[timing.tick].command.choices;
        Some((
            timing,
            choices[..=timing.dynamics.continuous.len()].iter().map(|it| it.symbol).collect(),
        ))
    }
}

/// With fewer `amounts`, the last continuous variables stand still.
fn segment<'a>(system: &'a System, dynamics: &Dynamics, amounts: &[Expr]) -> Segment<'a> {
    let mut segment = Segment::new(&system.exprs, Expr::TRUE, Some(amounts[0]));
    segment.add_clocks(system, &dynamics.clocks);
    for (&id, &rise) in dynamics.continuous.iter().zip(&amounts[1..]) {
        segment.add_rise(system.variable(id).symbol, rise);
    }
    segment
}

impl<'a> Builder<'a> {
    fn segment(&self) -> Segment<'a> {
        segment(self.system, self.dynamics, &self.amounts)
    }

    fn obey_laws(&mut self) -> Result<(), Diagnostic> {
        let (system, exprs, dynamics) = (self.system, self.exprs, self.dynamics);
        let at = |span: Option<Span>| move |message| Diagnostic { message, span, help: None };
        let constraints = system.constraints.iter().filter(|&&it| self.varies(it));
        let constraints =
            Vec::from_iter(constraints.map(|&condition| Law { condition, span: None }));
        for law in dynamics.progress.iter().chain(&constraints) {
            self.keep(law.condition, true).map_err(at(law.span))?;
        }
        for transition in dynamics.urgent.iter().map(|&it| &system.transitions[it]) {
            let is_enabled = system.is_enabled(&transition.command);
            self.keep(exprs.not(is_enabled), false).map_err(at(transition.span))?;
        }
        let guards = system.transitions.iter().map(|it| it.command.guard);
        let tests = exprs.atoms(guards.chain(dynamics.progress.iter().map(|it| it.condition)));
        dynamics
            .flows
            .iter()
            .try_for_each(|law| self.follow(law.condition, &tests).map_err(at(law.span)))
    }

    /// Asks that `condition` is true from the start on, and perhaps at the end.
    fn keep(&mut self, condition: Expr, includes_end: bool) -> Result<(), String> {
        let exprs = self.exprs;
        for part in exprs.conjuncts(condition) {
            let mut segment = self.segment();
            let at_end = if includes_end { segment.at_end(part) } else { Expr::TRUE };
            let guard = if let Some(closure) = self.closure(part) {
                exprs.and([part, if includes_end { at_end } else { segment.at_end(closure) }])
            } else if let Some(throughout) = self.at_every_moment(part, includes_end) {
                throughout
            } else {
                self.is_whole = false;
                let [inside, _] = segment.ends(part)?;
                exprs.and(segment.axioms.into_iter().chain([part, inside, at_end]))
            };
            self.guards.push(guard);
        }
        Ok(())
    }

    fn at_every_moment(&self, condition: Expr, includes_end: bool) -> Option<Expr> {
        let (system, exprs) = (self.system, self.exprs);
        let continuous = self.dynamics.continuous.iter().map(|&id| system.variable(id).symbol);
        if exprs.mentions(condition, &Vec::from_iter(continuous)) {
            return None;
        }
        let moment = exprs.variable("moment", Sort::Real);
        let is_before = if includes_end { Exprs::at_most } else { Exprs::less };
        let fails = exprs.and([
            exprs.at_most(exprs.number(0, Sort::Real), moment),
            is_before(exprs, moment, self.amounts[0]),
            exprs.not(segment(system, self.dynamics, &[moment]).at_end(condition)),
        ]);
        Some(exprs.not(exprs.eliminate(moment, fails)?))
    }

    fn follow(&mut self, flow: Expr, tests: &[Expr]) -> Result<(), String> {
        let segments = [self.segment(), self.segment()];
        let approximation = Approximation::of(self.exprs, flow, &self.flowing, tests, segments)?;
        // A flow may fail at some moments, so a delay can touch a border that a straight line cannot.
        let is_about_values = |&atom: &Expr| self.varies(atom) && !self.exprs.is_timed([atom]);
        self.is_whole &= approximation.exactness == Expr::TRUE
            && self.closure(flow).is_some()
            && !self.exprs.atoms([flow]).iter().any(is_about_values);
        self.guards.push(approximation.guard);
        self.exactness.push(approximation.exactness);
        Ok(())
    }

    fn varies(&self, term: Expr) -> bool {
        self.exprs.mentions(term, &self.flowing)
    }

    /// If `condition` is plainly convex in what varies, the same with no strict bound on that.
    fn closure(&self, condition: Expr) -> Option<Expr> {
        let (exprs, is_marked) = (self.exprs, |it| self.flowing.contains(&it));
        let closure = exprs.map_literals(condition, &is_marked, &mut |atom, sign| {
            let &[a, b] = exprs.operands(atom) else { return None };
            (self.is_straight(a) && self.is_straight(b)).then_some(())?;
            match exprs.op(atom) {
                Op::Less | Op::AtMost if sign => Some(exprs.at_most(a, b)),
                Op::Less | Op::AtMost => Some(exprs.at_most(b, a)),
                op => (*op == Op::Equal && sign).then_some(atom),
            }
        })?;
        // Relaxing can merge the cases of a disjunction, so it is the original that must have only one.
        let normal = exprs.map_literals(condition, &is_marked, &mut |atom, sign| {
            Some(exprs.signed(atom, sign))
        })?;
        let varying: FxHashSet<Expr> = exprs.dependents([normal], is_marked);
        let is_convex = |&part: &Expr| match exprs.op(part) {
            Op::Or => exprs.operands(part).iter().filter(|it| varying.contains(it)).count() == 1,
            op => *op != Op::Exists,
        };
        varying.iter().all(is_convex).then_some(closure)
    }

    fn is_straight(&self, number: Expr) -> bool {
        let (exprs, mut seen, mut pending) = (self.exprs, FxHashSet::default(), vec![number]);
        while let Some(part) = pending.pop() {
            match (exprs.op(part), exprs.operands(part)) {
                _ if !seen.insert(part) || !self.varies(part) => {}
                (Op::Apply(_), []) | (Op::Timed(Timed::Derivative), _)
                    if exprs.sort(part) == Sort::Real => {}
                (Op::Select, &[map, key]) if self.flowing.contains(&map) && !self.varies(key) => {}
                (Op::Add, parts) => pending.extend(parts),
                (Op::Multiply, &[factor, rest]) if !self.varies(factor) => pending.push(rest),
                (Op::Multiply | Op::Divide, &[rest, other]) if !self.varies(other) => {
                    pending.push(rest)
                }
                _ => return false,
            }
        }
        true
    }

    /// No term adds to all elements of a map, so its new value is chosen.
    fn command(&self, allowed: Expr) -> Command {
        let (system, exprs, segment) = (self.system, self.exprs, self.segment());
        let (mut symbols, mut guards, mut assignments) =
            (self.amounts.clone(), vec![allowed], vec![]);
        for &id in self.dynamics.clocks.iter().chain(&self.dynamics.continuous) {
            let old = system.variable(id).symbol;
            let Some(&Compound::Array { index, .. }) = exprs.as_compound(exprs.sort(old)) else {
                assignments.push((id, segment.at_end(old)));
                continue;
            };
            let (new, key) = (exprs.copy(old), exprs.variable("i", index));
            let range = system.open_type(old).and_then(|it| it.keys.first());
            let is_key = range.map_or(Expr::TRUE, |it| it.contains(exprs, key));
            let [before, after] = [old, new].map(|map| exprs.select(map, &[key]));
            let advances = exprs.equal(after, segment.at_end(before));
            guards.push(exprs.forall(&[key], exprs.implies(is_key, advances)));
            symbols.push(new);
            assignments.push((id, new));
        }
        let choices =
            symbols.into_iter().map(|symbol| Choice { symbol, domain: Domain::default() });
        Command { choices: choices.collect(), guard: exprs.and(guards), assignments }
    }
}
