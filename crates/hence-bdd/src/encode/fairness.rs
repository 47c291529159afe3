//! The assumptions that are justice or compassion, which the fixpoints honour without a tableau.

use std::borrow::Cow;

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_logic::gates::Unfit;
use hence_logic::{Formula, Infix, Prefix};
use hence_model::system::{Domain, System};

#[derive(Default)]
pub struct Assumptions {
    /// Conditions on states: if the first is true again and again, so is the second. For justice the
    /// first is `TRUE`.
    pub fairness: Vec<[Expr; 2]>,
    pub others: Vec<Formula<Expr>>,
}

impl Assumptions {
    /// With the system that they are about. That has one more record for each condition on a pair of
    /// states, and the same paths.
    pub fn of(system: &System) -> (Self, Cow<'_, System>) {
        let (mut sorted, mut system) = (Self::default(), Cow::Borrowed(system));
        for assumption in &system.assumptions.clone() {
            sorted.add(&system.exprs, assumption);
        }
        for condition in sorted.fairness.iter_mut().flatten() {
            *condition = on_states(&mut system, *condition);
        }
        (sorted, system)
    }

    pub fn conditions(&self) -> impl Iterator<Item = Expr> {
        self.fairness.iter().flatten().copied()
    }

    /// Any other assumption depends on where a run begins, so it has no meaning in branching time.
    pub fn require_fairness(&self) -> Result<(), Unfit> {
        let unfit =
            Unfit::Has("branching time, and an assumption other than justice or compassion");
        if self.others.is_empty() { Ok(()) } else { Err(unfit) }
    }

    fn add(&mut self, exprs: &Exprs, assumption: &Formula<Expr>) {
        let pair = match assumption {
            Formula::Constant(true) => return,
            Formula::And(parts) => return parts.iter().for_each(|part| self.add(exprs, part)),
            Formula::Infix(Infix::Implies, pair) => {
                recurring(exprs, &pair[0]).zip(recurring(exprs, &pair[1]))
            }
            _ => recurring(exprs, assumption).map(|condition| (Expr::TRUE, condition)),
        };
        match pair {
            Some(pair) => self.fairness.push(pair.into()),
            None => self.others.push(assumption.clone()),
        }
    }
}

/// The `p` of `always eventually p`.
fn recurring(exprs: &Exprs, formula: &Formula<Expr>) -> Option<Expr> {
    let Formula::Prefix(Prefix::Always, inner) = formula else { return None };
    let Formula::Prefix(Prefix::Eventually, condition) = &**inner else { return None };
    condition.as_condition(exprs)
}

/// A condition on states that is true again and again just if `condition` is so of steps.
fn on_states(system: &mut Cow<System>, condition: Expr) -> Expr {
    let (exprs, now) = (system.exprs.clone(), system.symbols());
    let next: Vec<Expr> = system.variables.iter().map(|variable| variable.next).collect();
    let free = exprs.free_variables([condition]);
    if !free.iter().any(|symbol| next.contains(symbol)) {
        return condition;
    } else if free.iter().all(|symbol| next.contains(symbol)) {
        return Substitution::zip(&exprs, &next, &now).apply(condition);
    }
    let system = system.to_mut();
    let after = system.transitions.iter().map(|transition| system.result(&transition.command));
    let values: Vec<Expr> =
        after.map(|after| Substitution::zip(&exprs, &next, &after).apply(condition)).collect();
    let id = system.declare("fairness", Sort::Bool, Domain::default(), None);
    system.variables[id.index()].is_record = true;
    system.starts.iter_mut().for_each(|start| start.assignments.push((id, Expr::FALSE)));
    for (transition, value) in system.transitions.iter_mut().zip(values) {
        transition.command.assignments.push((id, value));
    }
    system.variable(id).symbol
}
