//! Temporal logic with event-freezing terms, bounds and quantifiers (Tonetta, GandALF 2017), reduced
//! to plain formulas about a system with more variables.
//!
//! | stage | removes | adds |
//! |---|---|---|
//! | `metric`, while a formula is built | bounds, counts and event clocks | distances to events |
//! | `quantifiers` | quantifiers around temporal operators | constants |
//! | `deadline` | a bounded response in dense time | a stopwatch |
//! | `discretise` | dense time and derivatives | the kind and the length of each stretch of time |
//! | `freeze` | `at_next`, `at_last`, distances and `time` | prophecy and history variables |
//!
//! The new variables keep no step from being taken, though they may cut a delay into more ticks. Only new
//! assumptions rule runs out. So the reachable states and the fairness of the system are as they were,
//! and a run of the result is one of the original once its monitors are forgotten.
//!
//! The auditor trusts these stages, and saved evidence names the variables that they add. So to change
//! what one of them builds is to change the format of evidence.

mod deadline;
mod discretise;
mod freeze;
mod metric;
mod quantifiers;

use hence_logic::fol::{Expr, Op, Sort, Timed};
use hence_logic::{Formula, Prefix};

use super::{Choice, Claim, Command, Domain, System, Variable};
use discretise::Discretiser;
use freeze::Monitors;
pub use metric::{Bound, Metric, Window};
use quantifiers::Grounder;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Time {
    /// Each step takes one unit.
    #[default]
    Discrete,
    /// The reals. In a bounded time, an atom changes only finitely often.
    Dense,
    /// The same, with any finite number of moments at one time.
    SuperDense,
}

/// What only a [`Claim::Extended`] minds. If this is not empty, no claim may be `Temporal` or
/// `Branching`.
#[derive(Clone, Debug, Default)]
pub struct Extension {
    pub time: Time,
    pub assumptions: Vec<Expr>,
    /// The real variables that flow, and jump only between moments at one time. All others are constant
    /// between their changes.
    pub continuous: Vec<Expr>,
}

/// Says that the states of a system stand for the points and the open intervals of dense time.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub is_open: Expr,
    /// How long a state lasts, if any formula minds. Every loop that meets the assumptions takes time.
    pub duration: Option<Expr>,
    pub continuous: Vec<Expr>,
    /// In a clocked system, the transition from a point into an interval. It changes only monitors.
    pub entry: Option<usize>,
}

impl Time {
    pub fn sort(self) -> Sort {
        if self == Self::Discrete { Sort::Int } else { Sort::Real }
    }
}

impl Extension {
    pub fn is_empty(&self) -> bool {
        self.time == Time::Discrete && self.assumptions.is_empty()
    }
}

impl System {
    /// A system with the same goals, in which those at `places` are no longer extended.
    #[must_use]
    pub fn plain(&self, places: &[usize]) -> Self {
        let extended = places.iter().filter_map(|&place| match self.goals[place].claim {
            Claim::Extended(claim) => Some((place, claim)),
            _ => None,
        });
        let (places, claims): (Vec<usize>, Vec<Expr>) = extended.unzip();
        let mut system = self.clone();
        if places.is_empty() {
            return system;
        }
        let claims = system.reduce(&claims).unwrap_or_else(|why| {
            system = self.clone();
            vec![Claim::Unsupported(why); places.len()]
        });
        places.into_iter().zip(claims).for_each(|(at, claim)| system.goals[at].claim = claim);
        system
    }

    fn reduce(&mut self, claims: &[Expr]) -> Result<Vec<Claim>, String> {
        let (exprs, extension) = (self.exprs.clone(), std::mem::take(&mut self.extension));
        self.drop_needless_idling();
        // The claims come first, so that the assumptions can be said of their constants.
        let signed = (claims.iter().map(|&it| (it, false)))
            .chain(extension.assumptions.iter().map(|&it| (it, true)));
        let mut grounder = Grounder::new(&exprs, self);
        let mut formulas: Vec<Expr> =
            signed.map(|(it, sign)| grounder.ground(it, sign)).collect::<Result<_, _>>()?;
        for claim in formulas.iter_mut().take(if self.timing.is_some() { claims.len() } else { 0 })
        {
            *claim = self.watch_deadlines(extension.time, *claim);
        }
        let stated = formulas.clone();
        if extension.time != Time::Discrete {
            formulas = Discretiser::run(&exprs, self, &extension, &formulas, claims.len())?;
        }
        self.time_scale = self.time_scale_of(&stated);
        let mut monitors = Monitors::new(&exprs, self);
        let mut formulas = Vec::from_iter(formulas.into_iter().map(|it| monitors.formula(it)));
        self.assumptions.extend(formulas.split_off(claims.len()));
        Ok(formulas.into_iter().map(Claim::Temporal).collect())
    }

    /// Where a transition may give all variables any values, idling is one case of it.
    fn drop_needless_idling(&mut self) {
        let is_free = |command: &Command| {
            let mut values =
                command.assignments.iter().map(|&(id, value)| (value, &self.variable(id).domain));
            command.guard == Expr::TRUE
                && command.assignments.len() == command.choices.len()
                && command.choices.iter().all(|it| values.next() == Some((it.symbol, &it.domain)))
        };
        if self.tasks.is_empty()
            && self.timing.is_none()
            && self.transitions.iter().any(|it| !it.command.is_idle() && is_free(&it.command))
        {
            self.transitions.retain(|it| !it.command.is_idle());
        }
    }

    /// At least as long as each bound and each open constant, if `formulas` or clocks measure time.
    fn time_scale_of(&self, formulas: &[Expr]) -> Option<Expr> {
        let (exprs, sort) = (&self.exprs, self.exprs.sort(self.duration()));
        let (mut lengths, mut has_time) = (self.clock_bounds(), false);
        lengths.extend(self.timing.as_ref().map(|_| exprs.number(1, sort)));
        for part in exprs.subexpressions(formulas.iter().copied()) {
            match exprs.op(part) {
                Op::Timed(Timed::Distance(_)) => lengths.push(exprs.operands(part)[1]),
                Op::Timed(Timed::Time(_)) => has_time = true,
                _ => {}
            }
        }
        if has_time {
            let sizes = self.constants(sort).into_iter().map(|it| exprs.absolute(it));
            lengths.extend(sizes.chain([exprs.number(1, sort)]));
        }
        lengths.sort();
        lengths.dedup();
        let (numbers, open): (Vec<Expr>, Vec<Expr>) =
            lengths.into_iter().partition(|&it| exprs.is_literal(it));
        let largest = numbers.into_iter().max_by_key(|&it| exprs.as_number(it));
        open.into_iter().chain(largest).reduce(|a, b| exprs.add(a, b))
    }

    /// Says in an assumption that time diverges, for whoever does not know the timeline.
    pub fn assume_divergence(&mut self) {
        let Some(duration) = self.timeline.take().and_then(|it| it.duration) else { return };
        let (exprs, [elapsed, next]) =
            (self.exprs.clone(), self.add_monitor("elapsed", Sort::Real, Domain::default()));
        let [zero, one] = [0, 1].map(|it| exprs.number(it, Sort::Real));
        let ticks = exprs.at_most(one, elapsed);
        let runs = exprs.equal(next, exprs.add(exprs.ite(ticks, zero, elapsed), duration));
        let parts =
            vec![Formula::Atom(runs), Formula::prefix(Prefix::Eventually, Formula::Atom(ticks))];
        self.assumptions.push(Formula::prefix(Prefix::Always, Formula::And(parts)));
    }

    /// A new open constant that may be true or false.
    pub fn add_switch(&mut self, name: &str) -> Expr {
        self.add_free(name, Sort::Bool, Domain::default(), true).symbol
    }

    /// A variable that starts with any value, and gets any at each step unless it is `frozen`.
    fn add_free(&mut self, name: &str, sort: Sort, domain: Domain, frozen: bool) -> &Variable {
        let id = self.declare(name, sort, domain.clone(), None);
        let choice = Choice { symbol: self.exprs.variable(name, sort), domain };
        let steps = self.transitions.iter_mut().filter(|_| !frozen).map(|it| &mut it.command);
        for command in self.starts.iter_mut().chain(steps) {
            command.assignments.push((id, choice.symbol));
            command.choices.push(choice.clone());
        }
        let variable = &mut self.variables[id.index()];
        (variable.frozen, variable.is_monitor) = (frozen, !frozen);
        variable
    }

    /// The symbol and the next value of a new monitor, which is named after its role and its place.
    fn add_monitor(&mut self, role: &str, sort: Sort, domain: Domain) -> [Expr; 2] {
        let name = format!("{role}.{}", self.variables.len());
        let variable = self.add_free(&name, sort, domain, false);
        [variable.symbol, variable.next]
    }
}
