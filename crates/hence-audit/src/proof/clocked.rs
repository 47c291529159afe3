//! What is special about proofs for clocked systems (Kesten, Manna and Pnueli).
//!
//! The rules see a run only where its ticks end. Each run has many such *samplings*: any moments may be
//! among them, and some are fair if the run is. So a rule proves a formula of dense time if that follows
//! from its being true of them all. And it may use a lemma if enough moments make that true of one.
//!
//! | formula | as a goal | as a lemma |
//! |---|---|---|
//! | `always p`, `p ~> q` | yes | yes |
//! | `until` and `unless`, where at most one operand varies | yes | no |
//! | any other in which nothing varies | yes | yes |
//!
//! None may speak of a next or a previous moment, nor of the past of what varies. With two operands that
//! vary, `x == 0 until x > 0` would be proved, which is false.

use hence_logic::fol::{Expr, Sort, Substitution};
use hence_logic::{Formula, Prefix};
use hence_model::system::proof::{Edge, Proof};
use hence_model::system::{Claim, Command, System};

use super::lemmas::conjuncts;
use super::past::History;
use super::ranks::{compare, mapped};
use super::{Condition, Context, Misfit, Premise, Shape};

/// An error unless the table allows `formula`, or the system has no clocks.
pub(super) fn require_sampling(
    system: &System,
    history: &History,
    formula: &Formula<Expr>,
    is_goal: bool,
) -> Result<(), Misfit> {
    if system.timing.is_none() {
        return Ok(());
    }
    let (exprs, mut parts) = (&*system.exprs, Vec::new());
    let varies = |part: &Formula<Expr>| part.atoms().into_iter().any(|&it| system.varies(it));
    formula.visit(&mut |part| parts.push(part));
    for part in parts {
        match part {
            Formula::Prefix(Prefix::Next | Prefix::Previously | Prefix::WeakPreviously, _) => {
                return Err("in dense time, no rule applies to `next` or `previously`".into());
            }
            &Formula::Atom(atom) if system.mentions_next(atom) || exprs.is_timed([atom]) => {
                return Err(
                    "in dense time, no rule applies to primes, steps, bounds or events".into()
                );
            }
            _ if part.is_past() && varies(part) => {
                return Err("no rule applies to the past of what changes during a delay".into());
            }
            _ => {}
        }
    }
    for part in conjuncts(formula).into_iter().filter(|it| varies(it)) {
        let flat = history.flattened(exprs, part)?;
        let operands = match Shape::of(exprs, &flat) {
            _ if flat.as_invariant(exprs).is_some() => continue,
            Shape::Response { meanwhile: Expr::TRUE, .. } => continue,
            Shape::Response { meanwhile, goal, .. } => Some(vec![meanwhile, goal]),
            Shape::WaitFor { phases, goal, .. } => Some([phases, vec![goal]].concat()),
            Shape::Invariance(_) | Shape::Other => None,
        };
        let varying = operands.map(|all| all.into_iter().filter(|&it| system.varies(it)).count());
        if !is_goal || varying.is_none_or(|count| count > 1) {
            return Err(
                "what changes during a delay may stand only in `always p` and `p ~> q`, or in \
                one operand of an `until` or `unless` that is to be proved"
                    .into(),
            );
        }
    }
    Ok(())
}

impl Context {
    /// In a predicate diagram, a time edge is for the tick, and a discrete edge for the other transitions.
    pub(super) fn is_for(&self, edge: &Edge, transition: usize) -> bool {
        edge.is_delay.is_none_or(|it| it == self.system.delay_of(transition).is_some())
    }

    /// The rule for `nonzeno`. From any state, moves lower the rank only finitely often before one gains
    /// the time. A *move* is a delay, a step, or a delay and then a step.
    pub(super) fn escape(
        &self,
        Proof { rank, gain, .. }: &Proof,
    ) -> Result<Vec<Condition>, Misfit> {
        let (system, exprs) = (&self.system, self.exprs());
        let (Claim::NonZeno, Some(timing)) = (&self.claim, &system.timing) else {
            return Err("the rule is for `nonzeno`".into());
        };
        let gain = gain.unwrap_or(exprs.number(1, Sort::Real));
        if !self.is_rigid(gain) {
            return Err("the gain must be constant".into());
        }
        let is_positive = exprs.less(exprs.number(0, Sort::Real), gain);
        let bound = self.in_a_state(Premise::Bound).shows_each(
            "the bound",
            exprs.and([is_positive, self.is_bounded(rank)?]),
            "the gain is positive, and the rank is bounded".into(),
        );
        // The state where the move starts has names of its own, so that a delay leaves them alone.
        let symbols = system.symbols();
        let origin = Vec::from_iter(symbols.iter().map(|&it| exprs.copy(it)));
        let mut at_first = Substitution::zip(exprs, &symbols, &origin);
        let is_lower = compare(exprs, &mapped(rank, |it| at_first.apply(it)), rank).drops;
        let named = |term| Substitution::zip(exprs, &origin, &symbols).apply(term);
        let steps = system.transitions.iter().enumerate().filter(|it| it.0 != timing.tick);
        let lowering = Vec::from_iter(steps.filter(|it| !it.1.command.is_idle()).map(|(_, it)| {
            let lowers =
                Substitution::zip(exprs, &symbols, &system.result(&it.command)).apply(is_lower);
            let guard = exprs.and([it.command.guard, lowers]);
            system.is_enabled(&Command { guard, ..it.command.clone() })
        }));
        let gains = exprs.at_most(gain, system.delay_of(timing.tick).expect("it is the tick"));
        let endings = lowering.iter().copied().chain([is_lower, gains]);
        let delayed = endings.map(|it| system.after_a_delay(|then| named(then(it))));
        let moves = exprs.or(lowering.iter().map(|&it| named(it)).chain(delayed));
        let says = "a delay is as long as the gain, or some move lowers the rank".into();
        Ok(vec![bound, self.in_a_state(Premise::Escape).shows(vec![moves], says)])
    }
}
