//! A program as a transition system, for all that needs one.

use std::fmt;

use hence_audit::system::AuditedPath;
use hence_compile::{Focus, Lowered};
use hence_logic::fol::Expr;
use hence_logic::{Budget, Diagnostic, Formula, Prefix};
use hence_model::system::{Claim, System};
use hence_model::{Fairness, Program, Property, Requirement};
use hence_solvers::smt::Locator;

use crate::evidence::SavedPath;
use crate::model::View;
use crate::plan::{Answer, Planner};
use crate::{Error, Limits, Model, worker};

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

    /// The same processes with another focus. The paths that have widened this system are not paths
    /// of that one, so a proof to be saved must come from a focus that was chosen first.
    pub fn focused(
        &self,
        program: &Program,
        focus: Focus,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let lowered = self.lowered.refocus(program, focus, budget).map_err(refusal)?;
        Ok(Self { lowered, widenings: Vec::new() })
    }

    /// Whether each step that is begun is known to be completed.
    pub fn always_settles(&self, locator: &Locator, limits: &Limits) -> Result<bool, Error> {
        let settles = Formula::prefix(Prefix::Eventually, Formula::Atom(self.lowered.settled));
        let claim = Claim::Temporal(Formula::prefix(Prefix::Always, settles));
        Ok(self.ask(claim, locator, limits)?.holds())
    }

    fn ask(&self, claim: Claim, locator: &Locator, limits: &Limits) -> Result<Answer, Error> {
        let alone = Planner::alone(&self.lowered.system, locator, limits);
        let explicit = &hence_explicit::Options { threads: 2, ..*alone.explicit };
        Planner { explicit, ..alone }.ask(claim, &limits.for_planner())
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
        let budget = &limits.for_planner();
        loop {
            let failures = lowering.lowered.outgrowths(goal);
            if failures.iter().all(|failure| failure.command.guard == Expr::FALSE) {
                return Ok((lowering, true));
            }
            match lowering.ask(Claim::Safe(failures), locator, limits)? {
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

/// What is known of how well a system matches its program.
pub(crate) struct Fidelity {
    /// It has a place for each process that is started.
    pub is_whole: bool,
    /// No goal that was asked for is violated merely by a step that is never completed.
    pub settles: bool,
}

/// Hands `work` the model as a system that has all that these goals need under `fairness`, on a stack
/// that is deep enough for it.
pub(crate) fn with_system<T: Send>(
    model: &Model,
    goals: &[usize],
    fairness: Option<Fairness>,
    locator: &Locator,
    limits: &Limits,
    work: impl FnOnce(&System, Fidelity) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    worker::run(|| match model.view_for_all(goals) {
        View::Program(view) => {
            let (plain, is_whole) = Lowering::widest(view.program, locator, limits)?;
            let focus = plain.lowered.focus_for(view.program, goals, fairness);
            let focused = (focus != plain.lowered.focus)
                .then(|| plain.focused(view.program, focus, &Budget::unlimited()))
                .transpose()?;
            let Lowered { system, settled, .. } = &focused.as_ref().unwrap_or(&plain).lowered;
            let is_temporal =
                |&goal: &usize| matches!(system.goals[goal].claim, Claim::Temporal(_));
            let settles = *settled == Expr::TRUE
                || !goals.iter().any(is_temporal)
                || plain.always_settles(locator, limits)?;
            work(system, Fidelity { is_whole, settles })
        }
        View::Automata(view) if view.automata.processes.is_empty() => {
            Err(model.lacks_processes().into())
        }
        View::Automata(view) => {
            let lowered = hence_compile::lower_automata(view.automata, goals);
            let system = lowered.map_err(|it| model.error(it))?.minding_errors();
            work(&system, Fidelity { is_whole: true, settles: true })
        }
        View::System(view) => work(view.system, Fidelity { is_whole: true, settles: true }),
    })
}

fn refusal(error: hence_compile::Error) -> Diagnostic {
    let cause = match error {
        hence_compile::Error::TooLarge(what) => format!("it has {what}"),
        other => other.to_string(),
    };
    Diagnostic::unlocated(format!("cannot make a transition system of the model: {cause}"))
}
