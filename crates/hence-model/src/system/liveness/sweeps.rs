//! k-liveness that is fair to every member of an open family.
//!
//! A *sweep* waits for each justice condition in turn. Then, for each family, a cursor goes through a
//! finite range of indices, and waits at each until that task is disabled or taken. No wait lasts for
//! ever on a fair run, so it has infinitely many sweeps, whatever the range is.

use hence_logic::fol::{Expr, Sort, Substitution};

use super::{Monitor, Product};
use crate::system::{Domain, Range};

/// An open family of tasks with one integer as their index.
#[derive(Clone, Debug)]
pub struct Family {
    pub(super) name: String,
    pub(super) index: Expr,
    /// That the task with that index is enabled.
    pub(super) is_enabled: Expr,
    /// The first choice of each is the index.
    pub(super) transitions: Vec<usize>,
    /// The justice conditions for single members that say no more than a sweep does.
    pub(super) covered: Vec<Expr>,
}

impl Product {
    /// Returns the condition that there have been more than `most` sweeps.
    pub(super) fn sweep(
        &self,
        monitor: &mut Monitor,
        most: usize,
        Range { first, last }: Range,
    ) -> Result<Expr, String> {
        let (exprs, constants) = (monitor.exprs, self.system.constants(Sort::Int));
        if [first, last].iter().any(|&end| exprs.sort(end) != Sort::Int)
            || !exprs.free_variables([first, last]).iter().all(|it| constants.contains(it))
            || !self.system.are_about_states([first, last])
        {
            return Err("the ends of the range are no constant integers".into());
        }
        if self.families.is_empty() {
            return Err("there is no open family of tasks".into());
        }
        let is_covered = |it: &Expr| self.families.iter().any(|family| family.covered.contains(it));
        let conditions = Vec::from_iter(self.justice.iter().copied().filter(|it| !is_covered(it)));
        let names = (1..=conditions.len()).map(|number| format!("justice.{number}"));
        let names = names.chain(self.families.iter().map(|family| family.name.clone()));
        let final_turn = conditions.len() + self.families.len() - 1;
        let turns =
            Domain { members: (0..).zip(names).collect(), ..Domain::between(0, final_turn) };

        let [zero, one] = [0, 1].map(|it| exprs.int(it));
        let (turn_id, turn) = monitor.numbered("turn", turns, zero);
        let (cursor_id, cursor) = monitor.numbered("cursor", Domain::default(), zero);
        let (sweeps_id, sweeps) = monitor.numbered("sweeps", Domain::between(0, most + 1), zero);
        for (start, own) in monitor.system.starts.iter_mut().zip(&self.system.starts) {
            let (symbols, values) = (self.system.symbols(), self.system.result(own));
            let first = Substitution::zip(exprs, &symbols, &values).apply(first);
            start.assignments.iter_mut().filter(|it| it.0 == cursor_id).for_each(|it| it.1 = first);
        }

        let is_turn = |number: usize| exprs.equal(turn, exprs.int(number));
        let is_met = conditions.iter().enumerate().map(|(at, &it)| exprs.and([is_turn(at), it]));
        let is_met = exprs.or(is_met);
        let families = || (conditions.len()..).map(is_turn).zip(&self.families);
        let is_disabled = exprs.or(families().map(|(has_turn, family)| {
            let mut here = Substitution::new(exprs, [(family.index, cursor)]);
            exprs.and([has_turn, exprs.not(here.apply(family.is_enabled))])
        }));
        for (place, transition) in monitor.system.transitions.iter_mut().enumerate() {
            let command = &mut transition.command;
            let own = families().filter(|(_, family)| family.transitions.contains(&place));
            let is_taken =
                own.map(|it| exprs.and([it.0, exprs.equal(command.choices[0].symbol, cursor)]));
            let is_served = exprs.or(is_taken.chain([is_disabled]));
            let is_inside = exprs.less(cursor, last);
            let passes = exprs.or([is_met, exprs.and([is_served, exprs.not(is_inside)])]);
            let after = |it| exprs.add(it, one);
            let ends = exprs.and([passes, is_turn(final_turn)]);
            command.assignments.extend([
                (turn_id, exprs.ite(ends, zero, exprs.ite(passes, after(turn), turn))),
                (
                    cursor_id,
                    exprs.ite(is_served, exprs.ite(is_inside, after(cursor), first), cursor),
                ),
                (sweeps_id, exprs.ite(ends, after(sweeps), sweeps)),
            ]);
        }
        Ok(exprs.less(exprs.int(most), sweeps))
    }
}
