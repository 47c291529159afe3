//! The fairness of a program, as tasks and assumptions of its system.
//!
//! A transition of a system belongs to one task, but a step of a program takes every task that has a
//! part in it. A task that has a part only in the steps that it starts is a task of the system. Any
//! other becomes an assumption about the variable `taken`, which tells what the last transition took.

use std::collections::{BTreeMap, BTreeSet};

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Formula, Prefix};
use hence_model::system::{Domain, System, Task};
use hence_model::{Fairness, Strength, Unit};

use super::variables::unused_name;
use crate::network::{Network, PointId};

/// The edges that a transition crosses.
#[derive(Default)]
pub struct Share {
    /// The first of them, if the transition starts a step.
    pub starter: Option<(PointId, usize)>,
    pub sides: Vec<(PointId, usize)>,
}

/// A process, or one of its edges with the number of its location.
type Key = (usize, Option<(usize, usize)>);

/// `shares` has one for each transition. A run that stays inside a step for ever counts as fair, so
/// that it is not overlooked. If there is none, a task is enabled just where it can start a step.
pub fn impose(
    system: &mut System,
    network: &Network,
    shares: &[Share],
    settled: Expr,
    Fairness { strength, unit }: Fairness,
) {
    let key = |&(point, edge): &(PointId, usize)| -> Key {
        let slot = network.point(point).slot;
        let location = point.index() - network.slots[slot].points.start;
        (slot, (unit == Unit::Transition).then_some((location, edge)))
    };
    let (mut started, mut joined) = (BTreeMap::<Key, Vec<usize>>::new(), BTreeSet::new());
    for (index, share) in shares.iter().enumerate() {
        let starter = share.starter.as_ref().map(key);
        starter.iter().for_each(|&task| started.entry(task).or_default().push(index));
        joined.extend(share.sides.iter().map(key).filter(|&task| Some(task) != starter));
    }
    let is_own = |(task, _): &(Key, _)| settled == Expr::TRUE && !joined.contains(task);
    let (own, shared): (BTreeMap<_, _>, BTreeMap<_, _>) = started.into_iter().partition(is_own);
    for ((slot, edge), transitions) in own {
        let process = &system.processes[slot];
        let edge = edge.map(|(at, edge)| format!(".{}.{edge}", process.locations[at].name));
        let name = process.name.clone() + &edge.unwrap_or_default();
        for index in transitions {
            system.transitions[index].task = Some(system.tasks.len());
        }
        system.tasks.push(Task::new(name, strength));
    }
    if shared.is_empty() {
        return;
    }
    let takes = |share: &Share| -> BTreeSet<Key> {
        share.sides.iter().map(key).filter(|task| shared.contains_key(task)).collect()
    };
    let taken = record(system, shares.iter().map(takes));
    let exprs = &system.exprs;
    let demands = shared.iter().map(|(task, transitions)| {
        let enabled = exprs.or(transitions.iter().map(|&it| system.transitions[it].command.guard));
        match strength {
            Strength::Weak => {
                recurs(exprs.or([taken[task], exprs.and([settled, exprs.not(enabled)])]))
            }
            Strength::Strong => Formula::Or(vec![ceases(enabled), recurs(taken[task])]),
        }
    });
    let mut demands: Vec<_> = demands.collect();
    if strength == Strength::Weak && settled != Expr::TRUE {
        demands = vec![Formula::Or(vec![ceases(settled), Formula::And(demands)])];
    }
    system.assumptions.extend(demands);
}

/// Given the tasks that each transition takes, the condition that the last one took each task.
fn record(system: &mut System, takes: impl Iterator<Item = BTreeSet<Key>>) -> BTreeMap<Key, Expr> {
    let mut numbers = BTreeMap::from([(BTreeSet::new(), 0)]);
    let number = |tasks| {
        let fresh = numbers.len();
        *numbers.entry(tasks).or_insert(fresh)
    };
    let values: Vec<usize> = takes.map(number).collect();
    let (name, exprs) = (unused_name(system, "taken"), system.exprs.clone());
    let id = system.declare(&name, Sort::Int, Domain::between(0, numbers.len() - 1), None);
    system.starts[0].assignments.push((id, exprs.int(0)));
    for (transition, value) in system.transitions.iter_mut().zip(values) {
        transition.command.assignments.push((id, exprs.int(value)));
    }
    let mut cases = BTreeMap::<Key, Vec<Expr>>::new();
    for (tasks, value) in numbers {
        let is_last = exprs.equal(system.variable(id).symbol, exprs.int(value));
        tasks.into_iter().for_each(|task| cases.entry(task).or_default().push(is_last));
    }
    cases.into_iter().map(|(task, cases)| (task, exprs.or(cases))).collect()
}

/// True again and again.
pub fn recurs(condition: Expr) -> Formula<Expr> {
    Formula::recurring(Formula::Atom(condition))
}

/// False from some point on.
pub fn ceases(condition: Expr) -> Formula<Expr> {
    Formula::prefix(Prefix::Not, recurs(condition))
}
