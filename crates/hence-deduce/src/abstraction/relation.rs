//! Abstraction by a relation ρ, with decision diagrams, as in Oscar (Graf and Loiseaux, CAV 1993).
//!
//! A command τ becomes ρ⁻¹ τ ρ. Only the links that share a variable with it take part, so that a process is abstracted
//! without a look at the others, and no diagram is ever made of the whole system.

use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Substitution};
use hence_logic::gates::Unfit;
use hence_model::system::abstraction::Link;
use hence_model::system::{Choice, Command, Variable};
use hence_solvers::smt::Trouble;

use super::{Abstractor, Basis, Subject};

pub(super) struct Oscar<'a> {
    exprs: &'a Exprs,
    subject: &'a Subject,
    basis: &'a Basis,
    budget: &'a Budget,
}

/// A command between the links that it touches.
struct Sandwich {
    before: Expr,
    /// The command, and the links after it.
    step: Expr,
}

impl<'a> Oscar<'a> {
    pub fn new(subject: &'a Subject, basis: &'a Basis, budget: &'a Budget) -> Self {
        Self { exprs: &subject.system.exprs, subject, basis, budget }
    }

    fn condition(&self, link: &Link) -> Expr {
        match *link {
            Link::Term(variable, term) => {
                self.exprs.equal(self.basis.system.variable(variable).symbol, term)
            }
            Link::Relation(_, relation) => relation,
        }
    }

    /// The links that have a variable of `roots`, and what is known of all their variables.
    fn around(&self, roots: &[Expr]) -> Expr {
        let (exprs, free) = (self.exprs, self.exprs.free_variables(roots.iter().copied()));
        let is_near =
            |link: &&Link| exprs.free_variables([link.tie()]).iter().any(|it| free.contains(it));
        let links = exprs.and(self.basis.links.iter().filter(is_near).map(|it| self.condition(it)));
        let free = exprs.free_variables(roots.iter().copied().chain([links]));
        let is_within =
            |part: &Expr| exprs.free_variables([*part]).iter().all(|it| free.contains(it));
        let known = exprs.conjuncts(self.finite_part(self.subject.background, &[]));
        exprs.and(known.into_iter().filter(is_within).chain([links]))
    }

    fn sandwich(&self, command: &Command, is_start: bool) -> Sandwich {
        let (exprs, small) = (self.exprs, &self.basis.system);
        let mut after = self.subject.after(command);
        let mut primed =
            Substitution::new(exprs, small.variables.iter().map(|it| (it.symbol, it.next)));
        let mut parts =
            vec![self.finite_part(self.subject.system.allows(command), &command.choices)];
        for link in &self.basis.links {
            if is_start || after.apply(link.tie()) != link.tie() {
                parts.push(primed.apply(after.apply(self.condition(link))));
            }
        }
        let written =
            command.assignments.iter().map(|it| self.subject.system.variable(it.0).symbol);
        let roots = Vec::from_iter(parts.iter().copied().chain(written));
        Sandwich {
            before: if is_start { Expr::TRUE } else { self.around(&roots) },
            step: exprs.and(parts),
        }
    }

    /// `condition` without the conjuncts that need a variable with infinitely many values, or such a choice. Those are forgotten.
    fn finite_part(&self, condition: Expr, choices: &[Choice]) -> Expr {
        let exprs = self.exprs;
        let state = self.subject.system.variables.iter().map(|it| (it.symbol, &it.domain));
        let all = state.chain(choices.iter().map(|it| (it.symbol, &it.domain)));
        let infinite =
            Vec::from_iter(all.filter(|it| it.1.shape(exprs, it.0).is_err()).map(|it| it.0));
        let is_finite = |part: &Expr| {
            !exprs.has_quantifier(*part)
                && !exprs.free_variables([*part]).iter().any(|it| infinite.contains(it))
        };
        exprs.and(exprs.conjuncts(condition).into_iter().filter(is_finite))
    }

    /// For some `choices`, and for some concrete state or for all.
    fn eliminate(&self, body: Expr, choices: &[Choice], is_for_all: bool) -> Result<Expr, Trouble> {
        let free = self.exprs.free_variables([body]);
        let among = |variables: &[Variable], symbol: fn(&Variable) -> Expr| {
            let all =
                variables.iter().map(|it| Choice { symbol: symbol(it), domain: it.domain.clone() });
            Vec::from_iter(all.filter(|it| free.contains(&it.symbol)))
        };
        let (small, mut state) =
            (&self.basis.system.variables, among(&self.subject.system.variables, |it| it.symbol));
        let kept = [among(small, |it| it.symbol), among(small, |it| it.next)].concat();
        let mut some =
            Vec::from_iter(choices.iter().filter(|it| free.contains(&it.symbol)).cloned());
        if !is_for_all {
            some.append(&mut state);
        }
        hence_bdd::eliminate(self.exprs, body, [&kept, &state, &some], self.budget).map_err(
            |unfit| match unfit {
                Unfit::Stop(stop) => stop.into(),
                Unfit::Has(_) => {
                    Trouble::Unknown(format!("what `relate` speaks of must be finite, and so must what is assigned to that, but {unfit}"))
                }
            },
        )
    }
}

impl Abstractor for Oscar<'_> {
    fn relation(&mut self, step: Option<usize>) -> Result<Expr, Trouble> {
        let case = |command: &Command| {
            let Sandwich { before, step } = self.sandwich(command, step.is_none());
            self.eliminate(self.exprs.and([before, step]), &command.choices, false)
        };
        Ok(self.exprs.or(self
            .subject
            .commands(step)
            .into_iter()
            .map(case)
            .collect::<Result<Vec<_>, _>>()?))
    }

    fn upper(&mut self, condition: Expr) -> Result<Expr, Trouble> {
        let condition = self.finite_part(condition, &[]);
        self.eliminate(self.exprs.and([self.around(&[condition]), condition]), &[], false)
    }

    fn must(&mut self, step: usize) -> Result<Expr, Trouble> {
        let command = &self.subject.system.transitions[step].command;
        let allowed = self.exprs.and(self.exprs.conjuncts(self.subject.system.allows(command)));
        if self.finite_part(allowed, &command.choices) != allowed {
            return Ok(Expr::FALSE);
        }
        let Sandwich { before, step } = self.sandwich(command, false);
        let is_related = self.eliminate(before, &[], false)?;
        Ok(self.exprs.and([
            is_related,
            self.eliminate(self.exprs.implies(before, step), &command.choices, true)?,
        ]))
    }
}
