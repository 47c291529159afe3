//! Decides conditions, with an SMT solver or, if there is none and they are finite, as gates.

use std::time::Duration;

use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_solvers::smt::{Locator, Solver, Trouble};

use super::Condition;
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

    fn as_gates(&self, hypotheses: &[Expr], conclusions: &[Expr]) -> Option<Result<(), Refusal>> {
        let System { exprs, variables, starts, transitions, .. } = self.system;
        let free = exprs.free_variables(hypotheses.iter().chain(conclusions).copied());
        let commands = starts.iter().chain(transitions.iter().map(|it| &it.command));
        let choices = commands.flat_map(|it| &it.choices).map(|it| (it.symbol, &it.domain));
        let known = variables.iter().map(|it| (it.symbol, &it.domain)).chain(choices);
        let unknowns: Vec<_> =
            known.filter(|it| free.contains(&it.0)).map(|it| (it.0, it.1.clone())).collect();
        if !free.iter().all(|&symbol| unknowns.iter().any(|it| it.0 == symbol)) {
            return None;
        }
        let case =
            Case { says: String::new(), condition: Expr::TRUE, conclusions: conclusions.into() };
        let groups = vec![Group { premises: hypotheses.into(), cases: vec![case] }];
        sat::meet(exprs, &Obligations { groups, unknowns }, self.budget)
    }
}
