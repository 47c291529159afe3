//! Whether lemmas are inductive: in an instance, where a failure is a state, and in the open system.

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_model::system::{Command, Failure, State, System};
use hence_solvers::smt::{Launcher, Solver, Trouble};

use super::expand::Expander;
use crate::attempt;

/// Asks about one instance. The lemmas are terms of the open system.
pub(super) struct Checker<'a> {
    exprs: &'a Exprs,
    solver: Solver,
    expander: Expander<'a>,
    primed: Substitution<'a>,
    before: Vec<Expr>,
    after: Vec<Expr>,
    /// That the state after is an initial one, that a step leads to it, and that the one before fails.
    starts: Expr,
    steps: Expr,
    fails: Expr,
}

pub(super) enum Reply {
    /// Thanks to these lemmas.
    Kept(Vec<Expr>),
    /// A counterexample to induction. A start has no state before it, and a failure none after it.
    Broken { before: Option<State>, after: Option<State> },
}

impl<'a> Checker<'a> {
    pub fn new(
        exprs: &'a Exprs,
        system: &System,
        failures: &[Failure],
        expander: Expander<'a>,
        launcher: &Launcher,
    ) -> Result<Self, Trouble> {
        let (before, mut solver) = (system.symbols(), launcher.start(&system.exprs)?);
        let after = Vec::from_iter(system.variables.iter().map(|it| it.next));
        solver.declare(&[&before[..], &after].concat());
        solver.assert(system.is_state());
        Ok(Self {
            exprs,
            solver,
            expander,
            primed: Substitution::zip(exprs, &before, &after),
            before,
            after,
            starts: one_of(system, system.starts.iter()),
            steps: one_of(system, system.transitions.iter().map(|it| &it.command)),
            fails: exprs.or(failures.iter().map(|it| system.allows(&it.command))),
        })
    }

    /// Whether `lemmas` keep the one that is the `claim`, or with none rule out the failures.
    pub fn ask(&mut self, claim: Option<Expr>, lemmas: &[Expr]) -> Result<Reply, Trouble> {
        match claim {
            Some(lemma) => self.keeps(lemma, lemmas),
            None => self.is_safe(lemmas),
        }
    }

    fn is_safe(&mut self, lemmas: &[Expr]) -> Result<Reply, Trouble> {
        match self.support(&[self.fails], lemmas)? {
            Some(support) => Ok(Reply::Kept(support)),
            None => {
                Ok(Reply::Broken { before: Some(self.solver.values(&self.before)?), after: None })
            }
        }
    }

    /// Whether `lemma` is true at the start, and after each step from where `lemmas` are.
    fn keeps(&mut self, lemma: Expr, lemmas: &[Expr]) -> Result<Reply, Trouble> {
        let is_broken = self.exprs.not(self.primed.apply(self.expander.term(lemma)));
        let before = if self.solver.check(&[self.starts, is_broken])? {
            None
        } else if let Some(support) = self.support(&[self.steps, is_broken], lemmas)? {
            return Ok(Reply::Kept(support));
        } else {
            Some(self.solver.values(&self.before)?)
        };
        Ok(Reply::Broken { before, after: Some(self.solver.values(&self.after)?) })
    }

    /// Some of `lemmas` that rule out `event`, if they do.
    fn support(&mut self, event: &[Expr], lemmas: &[Expr]) -> Result<Option<Vec<Expr>>, Trouble> {
        let premises = Vec::from_iter(lemmas.iter().map(|&it| self.expander.term(it)));
        if self.solver.check(&[event, &premises].concat())? {
            return Ok(None);
        }
        let core = self.solver.core()?;
        let first = |used: &Expr| premises.iter().position(|it| it == used).map(|at| lemmas[at]);
        Ok(Some(core.iter().filter_map(first).collect()))
    }
}

/// That one of `commands` leads to the next state.
fn one_of<'c>(system: &System, commands: impl Iterator<Item = &'c Command>) -> Expr {
    let (exprs, mut values, mut cases) = (&*system.exprs, system.symbols(), Vec::new());
    let mut none_yet = Expr::TRUE;
    for command in commands {
        let is_picked = exprs.variable("picked", Sort::Bool);
        let is_taken = exprs.gate(none_yet, is_picked);
        none_yet = exprs.gate(none_yet, exprs.not(is_picked));
        cases.push(exprs.implies(is_taken, system.allows(command)));
        for &(id, value) in &command.assignments {
            values[id.index()] = exprs.ite(is_taken, value, values[id.index()]);
        }
    }
    let arrives =
        system.variables.iter().zip(values).map(|(it, value)| exprs.equal(it.next, value));
    exprs.and(cases.into_iter().chain(arrives).chain([exprs.not(none_yet)]))
}

/// Whether the solver shows, with so many ticks for each command, that `lemmas` are an inductive
/// invariant of the open system that rules out the failures.
pub(super) fn holds_for_all(
    system: &System,
    failures: &[Failure],
    lemmas: &[Expr],
    ticks: u64,
    launcher: &Launcher,
) -> Result<bool, Trouble> {
    let (exprs, symbols, mut solver) =
        (&*system.exprs, system.symbols(), launcher.start(&system.exprs)?);
    let all = exprs.and(lemmas.iter().copied());
    let breaks = |command: &Command| {
        let after = Substitution::zip(exprs, &symbols, &system.result(command)).all(lemmas);
        let changed = Vec::from_iter(after.into_iter().filter(|it| !lemmas.contains(it)));
        exprs.and([system.allows(command), exprs.one_fails(&changed)])
    };
    let starts = system.starts.iter().map(|it| (Expr::TRUE, breaks(it)));
    let steps = system.transitions.iter().map(|it| breaks(&it.command));
    let steps = failures.iter().map(|it| system.allows(&it.command)).chain(steps);
    for (premise, event) in starts.chain(steps.map(|it| (exprs.and([system.is_state(), all]), it)))
    {
        solver.push();
        solver.assert(premise);
        solver.assert(event);
        if attempt(solver.check_within(&[], ticks))?.flatten() != Some(false) {
            return Ok(false);
        }
        solver.pop();
    }
    Ok(true)
}
