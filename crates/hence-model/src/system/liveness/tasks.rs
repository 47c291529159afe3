//! The fairness of tasks, as justice conditions.
//!
//! A task counts as taken only if the step names one of its transitions, though another might lead
//! between the same states. No run is lost: where steps could serve several tasks again and again, they
//! can name each in turn.

use hence_logic::fol::{Expr, Exprs, Substitution};

use super::Monitor;
use crate::Strength;
use crate::system::{Choice, Command, Domain, System};

/// A choice is replaced by each of its values if that copies no more terms. Else it is quantified.
const MOST_TERMS_COPIED: usize = 1 << 17;

pub(super) fn justice(monitor: &mut Monitor) -> Vec<Expr> {
    let (base, exprs, none) = (monitor.base, monitor.exprs, monitor.base.tasks.len());
    if none == 0 {
        return Vec::new();
    }
    let (id, served) = monitor.variable("task.served", Domain::between(0, none), exprs.int(none));
    let mut enabled = vec![Vec::new(); none];
    for (transition, own) in monitor.system.transitions.iter_mut().zip(&base.transitions) {
        transition.command.assignments.push((id, exprs.int(own.task.unwrap_or(none))));
        own.task.iter().for_each(|&task| enabled[task].push(is_enabled(base, &own.command)));
    }
    let conditions = enabled.into_iter().enumerate().map(|(task, enabled)| {
        let is_disabled = exprs.not(exprs.or(enabled));
        let is_excused = match base.tasks[task].strength {
            Strength::Weak => is_disabled,
            Strength::Strong => monitor.settled(is_disabled),
        };
        exprs.or([exprs.equal(served, exprs.int(task)), is_excused])
    });
    conditions.collect()
}

/// That some choices let `command` be taken.
fn is_enabled(system: &System, command: &Command) -> Expr {
    let exprs = &*system.exprs;
    command.choices.iter().fold(system.allows(command), |condition, choice| {
        let about = exprs.dependents([condition], |part| part == choice.symbol);
        let (inside, outside): (Vec<Expr>, Vec<Expr>) =
            exprs.conjuncts(condition).into_iter().partition(|&part| {
                about.contains(&part) || exprs.operands(part).iter().any(|it| about.contains(it))
            });
        let some = for_some(exprs, choice, exprs.and(inside), about.len());
        exprs.and(outside.into_iter().chain([some]))
    })
}

/// `size` terms of `body` mention the choice.
fn for_some(exprs: &Exprs, choice: &Choice, body: Expr, size: usize) -> Expr {
    let sort = exprs.sort(choice.symbol);
    let with = |value| Substitution::new(exprs, [(choice.symbol, value)]).apply(body);
    match choice.domain.values(sort, MOST_TERMS_COPIED / size.max(1)) {
        Some(values) => exprs.or(values.iter().map(|value| {
            with(exprs.literal(value, sort).expect("a domain has values of its sort"))
        })),
        None if choice.domain.low.iter().any(|low| with(exprs.int(low.clone())) == Expr::TRUE) => {
            Expr::TRUE
        }
        None => {
            let bound = exprs.copy(choice.symbol);
            exprs.exists(&[bound], with(bound))
        }
    }
}
