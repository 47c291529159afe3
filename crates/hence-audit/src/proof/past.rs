//! History variables, with which a formula about the past is a condition on the state. Each step sets
//! them from the state before it, so they neither enable nor disable anything.

use std::collections::HashMap;

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_logic::{Formula, Infix, Prefix};
use hence_model::system::proof::Rank;
use hence_model::system::{Domain, System};

use super::Misfit;
use super::ranks::{compare, mapped};

#[derive(Default)]
pub(super) struct History {
    /// Each formula whose outermost operator looks back, as a term.
    terms: HashMap<Formula<Expr>, Expr>,
    pub variables: Vec<(Expr, Formula<Expr>)>,
    /// Whether what they remember depends on the parameters of the goal.
    pub has_parameters: bool,
}

/// Flags that say which conditions were true of the last step.
pub(super) struct StepFlags<'a> {
    system: &'a mut System,
    flags: HashMap<Expr, Expr>,
}

impl<'a> StepFlags<'a> {
    pub fn new(system: &'a mut System) -> Self {
        Self { system, flags: HashMap::new() }
    }

    pub fn exprs(&self) -> &Exprs {
        &self.system.exprs
    }

    /// `formula`, in which no atom mentions the next state any more.
    pub fn replaced(&mut self, formula: &Formula<Expr>) -> Formula<Expr> {
        for &atom in formula.atoms() {
            if self.system.mentions_next(atom) && !self.flags.contains_key(&atom) {
                self.add(atom);
            }
        }
        formula.substitute(&|atom| match self.flags.get(atom) {
            Some(&flag) => Formula::prefix(Prefix::Next, Formula::Atom(flag)),
            None => Formula::Atom(*atom),
        })
    }

    /// That `rank` drops within its bound only finitely often, unless it rises again and again.
    pub fn well_founded(&mut self, rank: &Rank) -> Formula<Expr> {
        let (exprs, variables) = (&*self.system.exprs.clone(), &self.system.variables);
        let primes = variables.iter().filter(|it| !it.frozen).map(|it| (it.symbol, it.next));
        let (mut primed, rank) = (Substitution::new(exprs, primes), std::slice::from_ref(rank));
        let change = compare(exprs, rank, &mapped(rank, |it| primed.apply(it)));
        let is_bounded = match rank[0] {
            Rank::Number { value, .. } => exprs.at_most(exprs.number(0, exprs.sort(value)), value),
            Rank::Set { .. } => Expr::TRUE,
        };
        let [drops, rises] = [exprs.and([is_bounded, change.drops]), exprs.not(change.never_rises)]
            .map(|it| {
                let again = Formula::prefix(Prefix::Eventually, Formula::Atom(self.add(it)));
                Formula::prefix(Prefix::Always, again)
            });
        Formula::infix(Infix::Implies, drops, rises)
    }

    fn add(&mut self, atom: Expr) -> Expr {
        let (system, name) = (&mut *self.system, format!("step.{}", self.flags.len()));
        let next = Vec::from_iter(system.variables.iter().map(|it| it.next));
        let results =
            Vec::from_iter(system.transitions.iter().map(|it| system.result(&it.command)));
        let id = system.declare(&name, Sort::Bool, Domain::default(), None);
        system.starts.iter_mut().for_each(|it| it.assignments.push((id, Expr::FALSE)));
        for (transition, result) in system.transitions.iter_mut().zip(results) {
            let is_true = Substitution::zip(&system.exprs, &next, &result).apply(atom);
            transition.command.assignments.push((id, is_true));
        }
        self.flags.insert(atom, system.variable(id).symbol);
        system.variable(id).symbol
    }
}

impl History {
    /// Leaves out what mentions anything but the state and `parameters`: that would take one variable for
    /// each value.
    pub fn add<'a>(
        system: &mut System,
        parameters: &[Expr],
        formulas: impl Iterator<Item = &'a Formula<Expr>>,
    ) -> Self {
        let (exprs, state) = (system.exprs.clone(), system.symbols());
        let (mut history, mut parts) = (Self::default(), Vec::new());
        formulas.for_each(|formula| formula.visit(&mut |part| parts.push(part)));
        for part in parts.into_iter().rev().filter(|part| part.is_past()) {
            let atoms = || part.atoms().into_iter().copied();
            let mut others = exprs.free_variables(atoms());
            others.retain(|it| !state.contains(it));
            let operands = part.operands().iter().map(|it| history.term(&exprs, it));
            if let Ok(operands) = operands.collect::<Result<Vec<_>, _>>()
                && others.iter().all(|it| parameters.contains(it))
                && !exprs.is_timed(atoms())
                && !history.terms.contains_key(part)
            {
                history.has_parameters |= !others.is_empty();
                history.remember(system, part, &operands);
            }
        }
        history
    }

    fn remember(&mut self, system: &mut System, formula: &Formula<Expr>, operands: &[Expr]) {
        use {Infix::*, Prefix::*};
        let exprs = system.exprs.clone();
        let name = format!("past.{}", self.variables.len());
        let id = system.declare(&name, Sort::Bool, Domain::default(), None);
        let (was, a, b) = (system.variable(id).symbol, operands[0], operands[operands.len() - 1]);
        let (now, at_first) = match formula {
            Formula::Prefix(Previously, _) => (was, false),
            Formula::Prefix(WeakPreviously, _) => (was, true),
            Formula::Prefix(Once, _) => (exprs.or([a, was]), false),
            Formula::Prefix(Historically, _) => (exprs.and([a, was]), true),
            Formula::Infix(Since, _) => (exprs.or([b, exprs.and([a, was])]), false),
            Formula::Infix(BackTo, _) => (exprs.or([b, exprs.and([a, was])]), true),
            Formula::Infix(Trigger, _) => (exprs.and([b, exprs.or([a, was])]), true),
            _ => unreachable!("it looks back"),
        };
        let (kept, meaning) = match formula {
            Formula::Prefix(Previously | WeakPreviously, operand) => (a, &**operand),
            _ => (now, formula),
        };
        system.starts.iter_mut().for_each(|it| it.assignments.push((id, exprs.bool(at_first))));
        system.transitions.iter_mut().for_each(|it| it.command.assignments.push((id, kept)));
        self.terms.insert(formula.clone(), now);
        self.variables.push((was, meaning.clone()));
    }

    pub fn term(&self, exprs: &Exprs, formula: &Formula<Expr>) -> Result<Expr, Misfit> {
        let future = "an assertion cannot look into the future";
        self.flattened(exprs, formula)?.as_condition(exprs).ok_or(future.into())
    }

    /// The same formula, in which each largest part that does not look ahead is an atom.
    pub fn flattened(
        &self,
        exprs: &Exprs,
        formula: &Formula<Expr>,
    ) -> Result<Formula<Expr>, Misfit> {
        if formula.is_past() {
            let why = "an operator of the past can have under it neither the future, nor a prime, \
                nor the index of a node, nor a variable that a lemma quantifies";
            return self.terms.get(formula).copied().map(Formula::Atom).ok_or(why.into());
        }
        let parts = formula.operands().iter().map(|part| self.flattened(exprs, part));
        let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
        let flat = match *formula {
            Formula::Constant(_) | Formula::Atom(_) => formula.clone(),
            Formula::And(_) => Formula::And(parts),
            Formula::Or(_) => Formula::Or(parts),
            Formula::Prefix(operator, _) => Formula::prefix(operator, parts.remove(0)),
            Formula::Infix(operator, _) => {
                Formula::infix(operator, parts.remove(0), parts.remove(0))
            }
        };
        Ok(flat.as_condition(exprs).map_or(flat, Formula::Atom))
    }
}
