//! From relations to an abstract system.
//!
//! A task is kept only where it is surely enabled. Compassion is kept only if that is wherever it can be taken, and
//! otherwise becomes justice.

use hence_audit::proof::Context;
use hence_logic::fol::{Expr, Op, Substitution};
use hence_model::Strength;
use hence_model::system::abstraction::Abstraction;
use hence_model::system::{Choice, Command, System, Task, Transition, VariableId};
use hence_solvers::smt::Trouble;
use hence_symbolic::abstraction::Probe;

use super::{Abstractor, Basis, Subject};

pub(super) fn assemble(
    context: &Context,
    subject: &Subject,
    basis: &Basis,
    abstractor: &mut dyn Abstractor,
    probe: &mut Probe,
) -> Result<Abstraction, Trouble> {
    let (exprs, mut system) = (context.exprs(), basis.system.clone());
    let (links, invariant) = (basis.links.clone(), abstractor.invariant());
    let known = exprs.and([system.is_state(), invariant]);
    system.starts =
        commands(&basis.system, abstractor.relation(None)?, &changes(subject, basis, None));
    if system.starts.is_empty() {
        system.starts.push(command(&basis.system, Expr::FALSE, &changes(subject, basis, None)));
    }
    let mut sure = Vec::new();
    for &is_enabled in &subject.enabled {
        sure.push(exprs.not(abstractor.upper(exprs.not(is_enabled))?));
    }
    let (mut matches, mut musts) = (vec![Vec::new(); context.system.transitions.len()], Vec::new());
    let mut tasks: Vec<Task> = subject.system.tasks.clone();
    for (step, (own, origins)) in
        subject.system.transitions.iter().zip(&subject.origins).enumerate()
    {
        let (first, changes) = (system.transitions.len(), changes(subject, basis, Some(step)));
        let mut add = |command, task| {
            let (name, span) = (own.name.clone(), own.span);
            system.transitions.push(Transition { name, span, command, task, ..Transition::idle() });
        };
        for whole in commands(&basis.system, abstractor.relation(Some(step))?, &changes) {
            let Some(task) = own.task else {
                add(whole, None);
                continue;
            };
            let [fair, unfair] = [true, false].map(|sign| Command {
                guard: exprs.and([whole.guard, exprs.signed(sure[task], sign)]),
                ..whole.clone()
            });
            let mut is_possible =
                |it: &Command| probe.is_possible(exprs.and([known, basis.system.allows(it)]));
            match [is_possible(&fair)?, is_possible(&unfair)?] {
                [_, false] => add(whole, Some(task)),
                [false, true] => add(whole, None),
                [true, true] => {
                    [(fair, Some(task)), (unfair, None)].into_iter().for_each(|it| add(it.0, it.1))
                }
            }
        }
        let added = first..system.transitions.len();
        if let Some(task) = own
            .task
            .filter(|_| system.transitions[added.clone()].iter().any(|it| it.task.is_none()))
        {
            tasks[task].strength = Strength::Weak;
        }
        origins.iter().for_each(|&origin| matches[origin].extend(added.clone()));
        if basis.has_musts {
            let all = commands(&basis.system, abstractor.must(step)?, &changes);
            musts.extend(all.into_iter().map(|command| (origins[0], command)));
        }
    }
    // A task that is nowhere sure to be enabled is left out.
    let (mut duties, mut places) = (Vec::new(), vec![None; tasks.len()]);
    for task in system.transitions.iter_mut().filter_map(|it| it.task.as_mut()) {
        *task = *places[*task].get_or_insert_with(|| {
            system.tasks.push(tasks[*task].clone());
            duties.push(subject.duties[*task].clone());
            duties.len() - 1
        });
    }
    let mut uppers = Vec::new();
    for &condition in &basis.bounded {
        uppers.push((condition, abstractor.upper(subject.told(condition, &[]))?));
    }
    Ok(Abstraction { system, links, invariant, matches, duties, uppers, musts })
}

/// The abstract variables that the start or a transition of the subject may change.
fn changes(subject: &Subject, basis: &Basis, step: Option<usize>) -> Vec<VariableId> {
    let relations = basis.links[basis.sights.len()..].iter().map(|link| link.tie());
    let ties = Vec::from_iter(basis.terms().into_iter().chain(relations));
    subject
        .changes(step, &ties)
        .into_iter()
        .flat_map(|at| basis.links[at].variables())
        .copied()
        .collect()
}

fn commands(system: &System, relation: Expr, changes: &[VariableId]) -> Vec<Command> {
    system
        .exprs
        .disjuncts(relation)
        .into_iter()
        .map(|case| command(system, case, changes))
        .collect()
}

/// A next value that `relation` fixes is assigned, and any other is chosen.
fn command(system: &System, relation: Expr, changes: &[VariableId]) -> Command {
    let (exprs, parts) = (&*system.exprs, system.exprs.conjuncts(relation));
    let (mut choices, mut assignments) = (Vec::new(), Vec::new());
    for &id in changes {
        let variable = system.variable(id);
        let fixes = |&part: &Expr| match (exprs.op(part), exprs.operands(part)) {
            _ if part == variable.next => Some(Expr::TRUE),
            (Op::Not, &[inner]) if inner == variable.next => Some(Expr::FALSE),
            (Op::Equal, &[left, value])
                if left == variable.next && !system.mentions_next(value) =>
            {
                Some(value)
            }
            _ => None,
        };
        let value = parts.iter().find_map(fixes).unwrap_or_else(|| {
            let symbol = exprs.variable(
                format!("new_{}", exprs.name(variable.symbol)),
                exprs.sort(variable.symbol),
            );
            choices.push(Choice { symbol, domain: variable.domain.clone() });
            symbol
        });
        assignments.push((id, value));
    }
    let values = assignments.iter().map(|&(id, value)| (system.variable(id).next, value));
    let guard = Substitution::new(exprs, values).apply(relation);
    assignments.retain(|&(id, value)| value != system.variable(id).symbol);
    Command { choices, guard, assignments }
}
