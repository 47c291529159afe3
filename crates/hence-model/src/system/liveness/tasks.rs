//! The fairness of tasks, as justice conditions.
//!
//! A task counts as taken only if the step names one of its transitions, though another might lead
//! between the same states. No run is lost: where steps could serve several tasks again and again, they
//! can name each in turn.
//!
//! Of a large or open family only some tasks are treated fairly: those whose indices are constants,
//! such as the one that a claim about every process has become. So a just run may then be unfair.

use hence_logic::fol::{Expr, Value};

use super::Monitor;
use crate::Strength;
use crate::system::{Command, Domain, System};

const MOST_MEMBERS: usize = 4_096;

/// With whether all tasks are treated fairly.
pub(super) fn justice(monitor: &mut Monitor) -> (Vec<Expr>, bool) {
    let (base, exprs, none) = (monitor.base, monitor.exprs, monitor.base.tasks.len());
    if none == 0 {
        return (Vec::new(), true);
    }
    let (id, served) = monitor.variable("task.served", Domain::between(0, none), exprs.int(none));
    let mut commands = vec![Vec::new(); none];
    for (transition, own) in monitor.system.transitions.iter_mut().zip(&base.transitions) {
        transition.command.assignments.push((id, exprs.int(own.task.unwrap_or(none))));
        own.task.iter().for_each(|&task| commands[task].push(&own.command));
    }
    let mut conditions = Vec::new();
    for (task, commands) in commands.into_iter().enumerate() {
        for index in members(base, task) {
            let is_disabled = is_disabled(base, commands.iter().copied(), &index);
            let is_excused = match base.tasks[task].strength {
                Strength::Weak => is_disabled,
                Strength::Strong => monitor.settled(is_disabled),
            };
            let is_served = exprs.equal(served, exprs.int(task));
            conditions
                .push(exprs.or([exprs.and([is_served, had(monitor, task, &index)]), is_excused]));
        }
    }
    (conditions, (0..none).all(|task| is_listed(base, task)))
}

/// That none of `commands` can be taken with `index` as its first choices.
pub(super) fn is_disabled<'a>(
    system: &System,
    commands: impl Iterator<Item = &'a Command>,
    index: &[Expr],
) -> Expr {
    let exprs = &*system.exprs;
    exprs.not(exprs.or(commands.map(|it| system.is_enabled(&it.with_chosen(exprs, 0, index)))))
}

/// Whether [`members`] has them all.
pub(super) fn is_listed(system: &System, task: usize) -> bool {
    system.all_choices(system.indices_of(task), MOST_MEMBERS).is_some()
}

/// The indices of the tasks of a family that are treated fairly. A lone task has an empty one.
pub(super) fn members(system: &System, task: usize) -> Vec<Vec<Expr>> {
    let (exprs, indices) = (&*system.exprs, system.indices_of(task));
    let Some(all) = system.all_choices(indices, MOST_MEMBERS) else {
        return indices.iter().fold(vec![Vec::new()], |heads, index| {
            let constants = system.constants(exprs.sort(index.symbol));
            let longer = |head: Vec<Expr>| {
                constants.clone().into_iter().map(move |it| [&head[..], &[it]].concat())
            };
            heads.into_iter().flat_map(longer).take(MOST_MEMBERS).collect()
        });
    };
    let literals = |values: Vec<Option<Value>>| {
        let pairs = values.into_iter().zip(indices);
        pairs
            .filter_map(|(value, index)| exprs.literal(&value?, exprs.sort(index.symbol)))
            .collect()
    };
    all.into_iter().map(literals).collect()
}

/// That the last step of a task had this index.
fn had(monitor: &mut Monitor, task: usize, index: &[Expr]) -> Expr {
    if index.is_empty() {
        return Expr::TRUE;
    }
    let (exprs, (id, had)) = (monitor.exprs, monitor.flag("index", false));
    for (transition, own) in monitor.system.transitions.iter_mut().zip(&monitor.base.transitions) {
        let same =
            own.command.choices.iter().zip(index).map(|(it, &value)| exprs.equal(it.symbol, value));
        transition
            .command
            .assignments
            .extend((own.task == Some(task)).then(|| (id, exprs.and(same))));
    }
    had
}
