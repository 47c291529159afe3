//! A program as a transition system, for all that needs one.

use std::fmt;

use hence_audit::system::AuditedPath;
use hence_compile::Lowered;
use hence_logic::fol::Expr;
use hence_logic::{Budget, Diagnostic};
use hence_model::system::{Claim, System};
use hence_model::{Program, Property, Requirement};
use hence_solvers::smt::Locator;

use crate::evidence::SavedPath;
use crate::model::View;
use crate::plan::{Answer, Planner, Style};
use crate::{Engine, Error, Limits, Model, Storage, worker};

pub(crate) struct Lowering {
    pub lowered: Lowered,
    /// The paths that have shown the need for more processes. They make this system again.
    pub widenings: Vec<SavedPath>,
}

impl Lowering {
    pub fn of(program: &Program, budget: &Budget) -> Result<Self, Diagnostic> {
        let lowered = hence_compile::lower(program, budget).map_err(refusal)?;
        Ok(Self { lowered, widenings: Vec::new() })
    }

    /// Widens for as long as a process is found that has no place. Tells whether none is left.
    pub fn widest(
        program: &Program,
        locator: &Locator,
        limits: &Limits,
    ) -> Result<(Self, bool), Error> {
        let mut lowering = Self::of(program, limits.for_search())?;
        let is_assertions = |it: &Property| matches!(it.requirement, Requirement::Assertions);
        let goal = program.properties.iter().position(is_assertions).expect("it is built in");
        let (engine, storage, budget) = (Engine::Auto, Storage::Auto, &limits.for_planner());
        let explicit =
            &hence_explicit::Options { threads: 2, reduce: true, fairness: None, storage };
        loop {
            let (system, failures) = (&lowering.lowered.system, lowering.lowered.outgrowths(goal));
            if failures.iter().all(|failure| failure.command.guard == Expr::FALSE) {
                return Ok((lowering, true));
            }
            let (style, certify) = (Style::Processes, false);
            let planner = Planner { system, style, engine, certify, explicit, locator, limits };
            match planner.ask(Claim::Safe(failures), budget)? {
                Answer::Violated { audited, .. } => {
                    match lowering.widen(program, goal, &audited, budget) {
                        Ok(Some(wider)) => lowering = wider,
                        Ok(None) | Err(_) => return Ok((lowering, false)),
                    }
                }
                answer => return Ok((lowering, answer.holds())),
            }
        }
    }

    /// If the path starts a process for which this system has no place, a system that has.
    pub fn widen(
        &self,
        program: &Program,
        goal: usize,
        audited: &AuditedPath,
        budget: &Budget,
    ) -> Result<Option<Self>, Diagnostic> {
        let (system, path) = (&self.lowered.system, audited.path());
        let wider = self.lowered.widen(program, goal, path, budget).map_err(refusal)?;
        Ok(wider.map(|lowered| {
            let latest = SavedPath::new(system, &system.goals[goal].claim, path);
            Self { lowered, widenings: self.widenings.iter().cloned().chain([latest]).collect() }
        }))
    }
}

impl fmt::Debug for Lowering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lowered.system.fmt(f)
    }
}

/// Hands `work` the model as a system, on a stack that is deep enough for it. It is also told whether
/// the system is known, within `limits`, to have a place for each process that a program starts.
pub(crate) fn with_system<T: Send>(
    model: &Model,
    locator: &Locator,
    limits: &Limits,
    work: impl FnOnce(&System, bool) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    worker::run(|| match model.view() {
        View::Program(view) => {
            let (lowering, is_whole) = Lowering::widest(view.program, locator, limits)?;
            work(&lowering.lowered.system, is_whole)
        }
        View::System(view) => work(view.system, true),
    })
}

fn refusal(error: hence_compile::Error) -> Diagnostic {
    let cause = match error {
        hence_compile::Error::TooLarge(what) => format!("it has {what}"),
        other => other.to_string(),
    };
    Diagnostic::unlocated(format!("cannot make a transition system of the model: {cause}"))
}
