//! The forms of formula that the rules are for.

use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Formula, Infix, Prefix};
use hence_model::system::{Claim, Failure};

use super::{Context, Misfit};
use crate::system::Invariance;

pub enum Shape {
    /// No reachable state has one of these.
    Invariance(Vec<Failure>),
    /// `phases[0] unless (phases[1] unless .. goal)`.
    WaitFor {
        trigger: Trigger,
        phases: Vec<Expr>,
        goal: Expr,
    },
    /// `meanwhile until goal`.
    Response {
        trigger: Trigger,
        meanwhile: Expr,
        goal: Expr,
    },
    Other,
}

/// Where the rest of a formula is to be true.
#[derive(Clone, Copy)]
pub struct Trigger {
    pub condition: Expr,
    /// Otherwise only at the start.
    pub is_always: bool,
}

impl Context {
    pub fn shape(&self) -> Result<Shape, Misfit> {
        let invariance = |claim| Invariance::of(&self.system, claim).map(|it| it.failures);
        let Some(statement) = &self.statement else {
            return Ok(invariance(&self.claim).map_or(Shape::Other, Shape::Invariance));
        };
        let flat = self.history.flattened(self.exprs(), &statement.formula)?;
        let claim = Claim::Temporal(flat.clone());
        if let Some(failures) = invariance(&claim) {
            return Ok(Shape::Invariance(failures));
        }
        flat.atoms().into_iter().try_for_each(|&atom| self.require_state(atom))?;
        Ok(Shape::of(self.exprs(), &flat))
    }
}

impl Shape {
    /// Of a formula whose parts that do not look ahead are atoms.
    pub(super) fn of(exprs: &Exprs, flat: &Formula<Expr>) -> Self {
        let (is_always, conditions, mut rest) = peel(flat, |it| matches!(it, Formula::Atom(_)));
        let condition = Formula::And(conditions).as_condition(exprs).expect("they are atoms");
        let (trigger, mut phases) = (Trigger { condition, is_always }, Vec::new());
        while let Formula::Infix(Infix::WeakUntil, pair) = rest
            && let [Formula::Atom(phase), later] = &**pair
        {
            phases.push(*phase);
            rest = later;
        }
        match (rest, rest.operands(), phases.is_empty()) {
            (&Formula::Atom(goal), _, false) => Self::WaitFor { trigger, phases, goal },
            (Formula::Prefix(Prefix::Always, _), &[Formula::Atom(last)], _) => {
                phases.push(last);
                Self::WaitFor { trigger, phases, goal: Expr::FALSE }
            }
            (Formula::Prefix(Prefix::Eventually, _), &[Formula::Atom(goal)], true) => {
                Self::Response { trigger, meanwhile: Expr::TRUE, goal }
            }
            (
                Formula::Infix(Infix::Until, _),
                &[Formula::Atom(meanwhile), Formula::Atom(goal)],
                true,
            ) => Self::Response { trigger, meanwhile, goal },
            _ => Self::Other,
        }
    }
}

/// Reads `always (a -> (b || rest))` and the like: whether it has the `always`, the conditions `a` and
/// `!b`, which pass `is_condition`, and the rest.
pub(super) fn peel(
    formula: &Formula<Expr>,
    is_condition: impl Fn(&Formula<Expr>) -> bool,
) -> (bool, Vec<Formula<Expr>>, &Formula<Expr>) {
    let (is_always, mut rest) = match formula {
        Formula::Prefix(Prefix::Always, inner) => (true, &**inner),
        _ => (false, formula),
    };
    let mut conditions = Vec::new();
    loop {
        match (rest, rest.operands()) {
            (Formula::Infix(Infix::Implies, _), [premise, conclusion]) if is_condition(premise) => {
                conditions.push(premise.clone());
                rest = conclusion;
            }
            (Formula::Or(_), parts @ [_, ..]) => {
                let kept = parts.iter().position(|it| !is_condition(it)).unwrap_or(parts.len() - 1);
                let others = [&parts[..kept], &parts[kept + 1..]].concat();
                if !others.iter().all(&is_condition) {
                    return (is_always, conditions, rest);
                }
                conditions.push(Formula::prefix(Prefix::Not, Formula::Or(others)));
                rest = &parts[kept];
            }
            _ => return (is_always, conditions, rest),
        }
    }
}
