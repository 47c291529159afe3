//! Decides conditions, with an SMT solver or, if there is none and they are finite, as gates.

use std::time::Duration;

use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_model::system::{Domain, System};
use hence_solvers::smt::{Locator, Solver, Trouble};

use super::Condition;
use crate::sequent::Sequent;
use crate::system::obligations::{Case, Group, Obligations};
use crate::system::{Refusal, sat, smt};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Met,
    Broken,
    /// And why.
    Undecided(String),
}

/// Keeps its solver from one question to the next.
pub struct Judge<'a> {
    system: &'a System,
    locator: &'a Locator,
    budget: &'a Budget,
    /// Each question gets at least this long, and at most twice.
    patience: Duration,
    /// With the part of its life in which it takes new questions.
    session: Option<(Solver, Budget)>,
}

impl<'a> Judge<'a> {
    pub fn new(
        system: &'a System,
        locator: &'a Locator,
        budget: &'a Budget,
        patience: Duration,
    ) -> Self {
        Self { system, locator, budget, patience, session: None }
    }

    pub fn decide(&mut self, condition: &Condition) -> Ruling {
        self.follows(&condition.hypotheses, &condition.open_conclusions(&self.system.exprs))
    }

    /// Gates take each variable to be in its domain. Rules such as induction and renaming give a
    /// variable another meaning, so without a solver the sequent itself must say that.
    pub fn decide_sequent(&mut self, goal: &Sequent) -> Ruling {
        let (exprs, facts) = (&self.system.exprs, goal.facts());
        let is_stated = |(symbol, domain): &(Expr, Domain)| {
            exprs.conjuncts(domain.contains(exprs, *symbol)).iter().all(|it| facts.contains(it))
        };
        if let Err(missing) = self.locator.launcher(self.budget)
            && !self.domains(&exprs.free_variables(facts.iter().copied())).iter().all(is_stated)
        {
            return Ruling::Undecided(Refusal::from(missing).to_string());
        }
        self.follows(facts, &[Expr::FALSE])
    }

    pub fn follows(&mut self, hypotheses: &[Expr], conclusions: &[Expr]) -> Ruling {
        if conclusions.is_empty() {
            return Ruling::Met;
        }
        let answer = match self.locator.launcher(self.budget) {
            Ok(_) => self.ask(hypotheses, conclusions),
            Err(missing) => self.as_gates(hypotheses, conclusions).unwrap_or(Err(missing.into())),
        };
        match answer {
            Ok(()) => Ruling::Met,
            Err(Refusal::Unmet(_)) => Ruling::Broken,
            Err(Refusal::Stopped(_)) if self.budget.poll().is_ok() => {
                Ruling::Undecided("the solver took too long".into())
            }
            Err(doubt) => Ruling::Undecided(doubt.to_string()),
        }
    }

    fn ask(&mut self, hypotheses: &[Expr], conclusions: &[Expr]) -> Result<(), Refusal> {
        let (mut solver, youth) = match self.session.take() {
            Some(session) if session.1.poll().is_ok() => session,
            _ => {
                let life = self.budget.within(self.patience.saturating_mul(2));
                (smt::new_solver(self.system, self.locator, &life)?, life.within(self.patience))
            }
        };
        solver.push();
        hypotheses.iter().for_each(|&hypothesis| solver.assert(hypothesis));
        let follows =
            smt::follow(self.system, &mut solver, conclusions).map_err(|it| match it {
                Trouble::Stop(stop) => Refusal::Stopped(stop),
                other => Refusal::Undecided(other.to_string()),
            })?;
        solver.pop();
        self.session = Some((solver, youth));
        if follows { Ok(()) } else { Err(Refusal::Unmet(String::new())) }
    }

    /// Those of the variables and choices among `symbols`.
    fn domains(&self, symbols: &[Expr]) -> Vec<(Expr, Domain)> {
        let (variables, commands) = (&self.system.variables, self.system.commands());
        let choices = commands.flat_map(|it| &it.choices).map(|it| (it.symbol, &it.domain));
        let known = variables.iter().map(|it| (it.symbol, &it.domain)).chain(choices);
        known.filter(|it| symbols.contains(&it.0)).map(|it| (it.0, it.1.clone())).collect()
    }

    fn as_gates(&self, hypotheses: &[Expr], conclusions: &[Expr]) -> Option<Result<(), Refusal>> {
        let exprs = &self.system.exprs;
        let free = exprs.free_variables(hypotheses.iter().chain(conclusions).copied());
        let unknowns = self.domains(&free);
        if !free.iter().all(|&symbol| unknowns.iter().any(|it| it.0 == symbol)) {
            return None;
        }
        let case =
            Case { says: String::new(), condition: Expr::TRUE, conclusions: conclusions.into() };
        let groups = vec![Group { premises: hypotheses.into(), cases: vec![case] }];
        sat::meet(exprs, &Obligations { groups, unknowns }, self.budget)
    }
}
