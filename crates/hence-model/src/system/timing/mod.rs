//! Clocked and hybrid transition systems (Kesten, Manna and Pnueli), as systems with a *tick*.
//!
//! A reader builds the steps that take no time, and says in its [`Dynamics`] what happens between
//! them. [`System::add_tick`] makes of that one more transition, whose first choice is a positive
//! delay. The states that it passes through are reachable too, by shorter ticks. So whatever proves or
//! refutes an invariant needs to know nothing of time. Other claims are `extended`.
//!
//! | file | its job |
//! |---|---|
//! | `segment` | what terms and conditions are along one delay |
//! | `tick` | the transition, and what can be after it |
//! | `affine` | constant bounds for the rates that are not constant |
//! | `divergence` | evidence for and against [`Claim::NonZeno`](super::Claim::NonZeno) |
//! | `receptive` | whether a part lets time diverge in every context |

mod affine;
mod divergence;
mod receptive;
mod segment;
mod tick;

use hence_logic::Span;
use hence_logic::fol::{Constraint, Expr, RBig, Sort};
use indexmap::IndexSet;

use super::{Domain, Failure, FailureKind, System, VariableId};
pub use divergence::{Escape, Escapes, Timelock};
pub(super) use segment::{Ends, Segment};

/// How a state changes while time passes, and how long it may. All other variables keep their values.
#[derive(Clone, Debug, Default)]
pub struct Dynamics {
    /// Reals that rise at rate 1, or maps from one key to such reals.
    pub clocks: Vec<VariableId>,
    /// Reals that follow the flows.
    pub continuous: Vec<VariableId>,
    /// Conditions on states. Each is true throughout a delay, both ends included. They do not restrict
    /// the other steps.
    pub progress: Vec<Law>,
    /// Transitions. None is enabled during a delay, except at its end.
    pub urgent: Vec<usize>,
    /// Conditions on states and [derivatives](hence_logic::fol::Timed::Derivative). Each is true at all
    /// but finitely many moments of a delay, and any rates that they allow are possible.
    pub flows: Vec<Law>,
}

#[derive(Clone, Copy, Debug)]
pub struct Law {
    pub condition: Expr,
    pub span: Option<Span>,
}

/// Says that a system is clocked.
#[derive(Clone, Debug)]
pub struct Timing {
    pub dynamics: Dynamics,
    /// Among the transitions. Its choices are the delay, the rise of each continuous variable, and the
    /// new value of each map of clocks. Every delay is a finite sequence of ticks.
    pub tick: usize,
    /// A condition on a state and those choices, under which a tick is a delay. It is `TRUE` unless a
    /// flow is over-approximated.
    pub exactness: Expr,
    /// Every delay is a single tick, and every tick a delay.
    pub is_whole: bool,
    /// The guard of the tick, less what it says of the new maps of clocks.
    allowed: Expr,
}

impl System {
    /// A new clock that starts at 0. Until there is a tick, it is for the caller to list it.
    pub fn add_clock(&mut self, name: &str) -> VariableId {
        let id = self.declare_from(name, Domain::default(), self.exprs.number(0, Sort::Real));
        let (exprs, symbol) = (&self.exprs, self.variable(id).symbol);
        if let Some(Timing { dynamics, tick, .. }) = &mut self.timing {
            let tick = &mut self.transitions[*tick].command;
            tick.assignments.push((id, exprs.add(symbol, tick.choices[0].symbol)));
            dynamics.clocks.push(id);
        }
        id
    }

    /// If `transition` is the tick, the choice that is its delay.
    pub fn delay_of(&self, transition: usize) -> Option<Expr> {
        let timing = self.timing.as_ref().filter(|it| it.tick == transition)?;
        Some(self.transitions[timing.tick].command.choices[0].symbol)
    }

    /// The clocks and the continuous variables of a clocked system.
    pub fn flowing(&self) -> Vec<Expr> {
        let dynamics = self.timing.iter().map(|it| &it.dynamics);
        let all = dynamics.flat_map(|it| it.clocks.iter().chain(&it.continuous));
        all.map(|&id| self.variable(id).symbol).collect()
    }

    /// Whether a delay can change the value of `term`.
    pub fn varies(&self, term: Expr) -> bool {
        self.exprs.mentions(term, &self.flowing())
    }

    /// The sizes of what guards compare clocks and continuous variables with, as far as that is constant.
    pub fn clock_bounds(&self) -> Vec<Expr> {
        let (exprs, flowing) = (&*self.exprs, self.flowing());
        let guards =
            self.transitions.iter().filter(|_| !flowing.is_empty()).map(|it| it.command.guard);
        let constants = [self.constants(Sort::Int), self.constants(Sort::Real)].concat();
        let zero = exprs.number(0, Sort::Real);
        let bound = |atom: Expr| {
            let mut linear = Constraint::of(exprs, atom)?.linear;
            let is_flowing = |it: &Expr| flowing.contains(&exprs.as_selection(*it).0);
            let factor = linear.coefficient(linear.terms.keys().copied().find(is_flowing)?);
            linear.terms.retain(|leaf, _| constants.contains(leaf));
            let value = (linear * &(RBig::NEG_ONE / factor)).to_expr(exprs, Sort::Real);
            Some(exprs.absolute(value))
        };
        let bounds = exprs.atoms(guards).into_iter().filter_map(bound).filter(|&it| it != zero);
        IndexSet::<Expr>::from_iter(bounds).into_iter().collect()
    }

    /// If not, a state may have `failure` wrongly: a deadlock looks only one tick ahead.
    pub fn is_exact(&self, failure: &Failure) -> bool {
        failure.kind != FailureKind::Deadlock || self.timing.as_ref().is_none_or(|it| it.is_whole)
    }

    /// If some ticks are no delays, the system with only those that are known to be.
    pub fn without_approximation(&self) -> Option<Self> {
        let timing = self.timing.as_ref().filter(|it| it.exactness != Expr::TRUE)?;
        let (exprs, mut exact) = (&self.exprs, self.clone());
        let guard = &mut exact.transitions[timing.tick].command.guard;
        *guard = exprs.and([*guard, timing.exactness]);
        let allowed = exprs.and([timing.allowed, timing.exactness]);
        exact.timing = Some(Timing { exactness: Expr::TRUE, allowed, ..timing.clone() });
        Some(exact)
    }
}
