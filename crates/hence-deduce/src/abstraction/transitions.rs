//! Abstracts each transition on its own, as STeP does (Colón and Uribe, CAV 1998).
//!
//! It goes down the connectives of a guard, and replaces each atom by what that implies, beside its neighbours, of the
//! observed terms that share a variable with it. Each term that a step changes is one more atom. So there are at most a
//! fixed number of queries for each atom, however many abstract states there are.

use hence_logic::fol::{Expr, Exprs, Op, Substitution};
use hence_model::system::Command;
use hence_solvers::smt::{Launcher, Trouble};
use hence_symbolic::abstraction::Probe;

use super::{Abstractor, Basis, Subject};

/// For one atom. With more, it keeps what they agree on.
const MOST_CASES: usize = 64;

pub(super) struct Rewriter<'a> {
    exprs: &'a Exprs,
    subject: &'a Subject,
    basis: &'a Basis,
    pub probe: Probe,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        subject: &'a Subject,
        basis: &'a Basis,
        launcher: &Launcher,
    ) -> Result<Self, Trouble> {
        let exprs = &subject.system.exprs;
        Ok(Self { exprs, subject, basis, probe: Probe::new(exprs, launcher)? })
    }

    /// `term` over the abstract variables, if it is made of what they observe.
    pub fn translated(&self, term: Expr) -> Option<Expr> {
        let (exprs, symbols) = (self.exprs, self.basis.system.symbols());
        let image = Substitution::zip(exprs, &self.basis.terms(), &symbols).apply(term);
        let is_abstract = |&part: &Expr| match exprs.op(part) {
            Op::Apply(_) => symbols.contains(&part),
            Op::Quotient | Op::Modulo | Op::Divide => false,
            _ => exprs.as_compound(exprs.sort(part)).is_none(),
        };
        exprs.subexpressions([image]).iter().all(is_abstract).then_some(image)
    }

    /// What `condition` implies where `context` is true.
    fn implied(&mut self, context: Expr, condition: Expr) -> Result<Expr, Trouble> {
        let exprs = self.exprs;
        if let Some(exact) = self.translated(condition) {
            return Ok(exact);
        }
        let (all, any) = (exprs.conjuncts(condition), exprs.disjuncts(condition));
        let mut parts = Vec::new();
        if all.len() > 1 {
            for (at, &part) in all.iter().enumerate() {
                let neighbours = exprs.and([&[context], &all[..at], &all[at + 1..]].concat());
                parts.push(self.implied(neighbours, part)?);
            }
            Ok(exprs.and(parts))
        } else if any.len() > 1 {
            for part in any {
                parts.push(self.implied(context, part)?);
            }
            Ok(exprs.or(parts))
        } else {
            self.cases(exprs.and([context, condition]), condition, None)
        }
    }

    /// The values that `context` leaves to the terms which bear on `root`, and to one `more`, each with its variable.
    fn cases(
        &mut self,
        context: Expr,
        root: Expr,
        more: Option<(Expr, Expr)>,
    ) -> Result<Expr, Trouble> {
        let (exprs, state) = (self.exprs, self.subject.system.symbols());
        let mut free = exprs.free_variables([root]);
        // A choice is about what the guard compares it with.
        for part in exprs.conjuncts(context) {
            let own = exprs.free_variables([part]);
            if own.iter().any(|it| !state.contains(it) && free.contains(it)) {
                free.extend(own);
            }
        }
        let pairs = self.basis.terms().into_iter().zip(self.basis.system.symbols());
        let near =
            pairs.filter(|it| exprs.free_variables([it.0]).iter().any(|it| free.contains(it)));
        let (terms, symbols): (Vec<Expr>, Vec<Expr>) = near.chain(more).unzip();
        let case = |values: Vec<Option<Expr>>| {
            exprs.and(
                symbols.iter().zip(values).filter_map(|(&it, value)| Some(exprs.equal(it, value?))),
            )
        };
        Ok(exprs.or(self.probe.cases(context, &terms, MOST_CASES)?.into_iter().map(case)))
    }

    fn of_command(&mut self, command: &Command, step: Option<usize>) -> Result<Expr, Trouble> {
        let (exprs, terms) = (self.exprs, self.basis.terms());
        let (allowed, after) =
            (self.subject.system.allows(command), self.subject.after(command).all(&terms));
        let known = step.map_or(Expr::TRUE, |_| self.subject.background);
        let mut parts = Vec::from_iter(step.map(|_| self.implied(known, allowed)).transpose()?);
        for at in self.subject.changes(step, &terms) {
            let next = self.basis.system.variables[at].next;
            parts.push(match self.translated(after[at]) {
                Some(value) => exprs.equal(next, value),
                None => {
                    self.cases(exprs.and([known, allowed]), after[at], Some((after[at], next)))?
                }
            });
        }
        Ok(exprs.and(parts))
    }
}

impl Abstractor for Rewriter<'_> {
    fn relation(&mut self, step: Option<usize>) -> Result<Expr, Trouble> {
        let mut cases = Vec::new();
        for command in self.subject.commands(step) {
            cases.push(self.of_command(command, step)?);
        }
        Ok(self.exprs.or(cases))
    }

    fn upper(&mut self, condition: Expr) -> Result<Expr, Trouble> {
        self.implied(self.subject.background, condition)
    }
}
