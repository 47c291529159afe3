//! k-liveness that is fair to every member of an open family.
//!
//! A *sweep* waits for each justice condition in turn, and then for each task to be taken or excused.
//! For an open family, a cursor goes through a finite range of indices, and waits at each until that
//! task is taken or disabled. No wait lasts for ever on a fair run, so it has infinitely many sweeps,
//! whatever the range is. As in `tasks`, a step serves only the task that it names.
//!
//! The cursor asks no more than justice. Compassion counts for the members whose indices are constants
//! that the claim mentions and no guard does, such as the one that a claim about every process has become.

use hence_logic::Formula;
use hence_logic::fol::{Expr, Sort, Substitution};

use super::tasks::{is_disabled, is_listed, members};
use super::{Monitor, Product};
use crate::Strength;
use crate::system::{Command, Domain, Range, Task};

/// What a sweep waits for: a condition, or else a step of some transitions.
#[derive(Clone, Debug)]
pub(super) struct Duty {
    is_excused: Expr,
    transitions: Vec<usize>,
    /// What their first choices must be.
    index: Vec<Expr>,
    /// Whether the index is one variable, which stands for the cursor.
    is_swept: bool,
}

/// The fairness of tasks. Those that need the cursor come last.
pub(super) fn duties(monitor: &mut Monitor, claim: &Formula<Expr>) -> Vec<Duty> {
    let (base, exprs, mut duties) = (monitor.base, monitor.exprs, Vec::new());
    let mentioned = exprs.free_variables(base.transitions.iter().map(|it| it.command.guard));
    let mut named = exprs.free_variables(claim.atoms().into_iter().copied());
    named.retain(|it| !mentioned.contains(it));
    for (task, Task { strength, .. }) in base.tasks.iter().enumerate() {
        let is_own = |&at: &usize| base.transitions[at].task == Some(task);
        let transitions = Vec::from_iter((0..base.transitions.len()).filter(is_own));
        let duty = |index: Vec<Expr>, is_swept| {
            let is_excused = is_disabled(base, base.commands_of(task), &index);
            Duty { is_excused, transitions: transitions.clone(), index, is_swept }
        };
        let is_swept = !is_listed(base, task)
            && matches!(base.indices_of(task), [only] if exprs.sort(only.symbol) == Sort::Int);
        if is_swept {
            duties.push(duty(vec![exprs.variable("index", Sort::Int)], true));
        }
        let is_wanted = |index: &Vec<Expr>| {
            (!is_swept || *strength == Strength::Strong)
                && index.iter().all(|&it| exprs.as_variable(it).is_none() || named.contains(&it))
        };
        for index in members(base, task).into_iter().filter(is_wanted) {
            let mut duty = duty(index, false);
            if *strength == Strength::Strong {
                duty.is_excused = monitor.settled(duty.is_excused);
            }
            duties.push(duty);
        }
    }
    duties.sort_by_key(|duty| duty.is_swept);
    duties
}

impl Duty {
    /// That the transition at `place`, which has this command, ends the wait.
    fn is_met(&self, monitor: &Monitor, place: usize, command: &Command, cursor: Expr) -> Expr {
        let exprs = monitor.exprs;
        let same =
            command.choices.iter().zip(&self.index).map(|it| exprs.equal(it.0.symbol, *it.1));
        let is_taken = self.transitions.contains(&place).then(|| exprs.and(same));
        let is_met = exprs.or(is_taken.into_iter().chain([self.is_excused]));
        match self.is_swept {
            true => Substitution::new(exprs, [(self.index[0], cursor)]).apply(is_met),
            false => is_met,
        }
    }
}

impl Product {
    /// Returns the condition that there have been more than `most` sweeps.
    pub(super) fn sweep(
        &self,
        monitor: &mut Monitor,
        most: usize,
        Range { first, last }: Range,
    ) -> Result<Expr, String> {
        let (system, exprs) = (&self.system, monitor.exprs);
        system.require_constant(Range { first, last })?;
        let condition = |&is_excused: &Expr| Duty {
            is_excused,
            transitions: Vec::new(),
            index: Vec::new(),
            is_swept: false,
        };
        let duties = self.justice.iter().map(condition).chain(self.duties.iter().cloned());
        let duties = Vec::from_iter(duties);
        let final_turn = duties.len().checked_sub(1).ok_or("there is nothing to wait for")?;

        let [zero, one] = [0, 1].map(|it| exprs.int(it));
        let (turn_id, turn) = monitor.numbered("turn", Domain::between(0, final_turn), zero);
        let (cursor_id, cursor) = monitor.numbered("cursor", Domain::default(), zero);
        let (sweeps_id, sweeps) = monitor.numbered("sweeps", Domain::between(0, most + 1), zero);
        for (start, own) in monitor.system.starts.iter_mut().zip(&system.starts) {
            let first =
                Substitution::zip(exprs, &system.symbols(), &system.result(own)).apply(first);
            start.assignments.iter_mut().filter(|it| it.0 == cursor_id).for_each(|it| it.1 = first);
        }

        let (is_turn, after) =
            (|number: usize| exprs.equal(turn, exprs.int(number)), |it| exprs.add(it, one));
        let is_inside = exprs.less(cursor, last);
        for (place, transition) in system.transitions.iter().enumerate() {
            let [is_met, moves] = [false, true].map(|is_swept| {
                let own = duties.iter().enumerate().filter(|it| it.1.is_swept == is_swept);
                exprs.or(own.map(|(number, duty)| {
                    exprs.and([
                        is_turn(number),
                        duty.is_met(monitor, place, &transition.command, cursor),
                    ])
                }))
            });
            let passes = exprs.or([is_met, exprs.and([moves, exprs.not(is_inside)])]);
            let ends = exprs.and([passes, is_turn(final_turn)]);
            monitor.system.transitions[place].command.assignments.extend([
                (turn_id, exprs.ite(ends, zero, exprs.ite(passes, after(turn), turn))),
                (cursor_id, exprs.ite(moves, exprs.ite(is_inside, after(cursor), first), cursor)),
                (sweeps_id, exprs.ite(ends, after(sweeps), sweeps)),
            ]);
        }
        Ok(exprs.less(exprs.int(most), sweeps))
    }
}
