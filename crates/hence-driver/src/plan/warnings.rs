//! Signs that a goal holds for a poor reason.

use std::time::Duration;

use hence_audit::system::has_initial_state;
use hence_logic::fol::Expr;
use hence_logic::{Budget, Diagnostic, Formula};
use hence_model::system::{Claim, End, Failure, FailureKind, Goal, System, Transition, VariableId};

use super::{Answer, Conclusion, Planner};
use crate::{Engine, Error};

/// For each of the further questions that a warning takes.
const PATIENCE: Duration = Duration::from_secs(1);

/// A start with more ways to choose is left to the solver.
const MOST_STARTS: usize = 256;

/// Adds warnings to those of `conclusions` that say that their goal holds.
pub(crate) fn add(
    planner: &Planner,
    goals: &[&Goal],
    conclusions: &mut [Conclusion],
    budget: &Budget,
) -> Result<(), Error> {
    if !conclusions.iter().any(holds) {
        return Ok(());
    }
    let planner = &Planner { engine: Engine::Auto, certify: false, ..*planner };
    let has_run = conclusions.iter().any(|it| match &it.answer {
        Answer::Violated { audited, .. } => audited.path().end.stem().is_some(),
        _ => false,
    });
    let has_no_state = has_no_state(planner, budget);
    let mut general = Vec::from_iter(has_no_state.then(|| {
        Diagnostic::unlocated("the model has no initial state").with_help("so every property holds")
    }));
    let is_faultless = (goals.iter().zip(&*conclusions))
        .any(|(goal, conclusion)| holds(conclusion) && faults(goal).next().is_some());
    if !has_no_state && !is_faultless {
        general.extend(fault(planner, budget)?);
    }
    let is_temporal = |goal: &Goal| match &goal.claim {
        Claim::Branching(formula) => formula.is_ctl(),
        claim => matches!(claim, Claim::Temporal(_) | Claim::Extended(_)),
    };
    let minds_runs = !has_run
        && (goals.iter().zip(&*conclusions)).any(|(goal, it)| holds(it) && is_temporal(goal));
    let of_runs = if minds_runs && !has_no_state { no_run(planner, budget)? } else { None };

    for (goal, conclusion) in goals.iter().zip(conclusions).filter(|(_, it)| holds(it)) {
        conclusion.warnings.extend(general.iter().cloned());
        conclusion.warnings.extend(of_runs.clone().filter(|_| is_temporal(goal)));
    }
    Ok(())
}

/// The one sign that matters where the question is whether there is a run.
pub(crate) fn fault_only(planner: &Planner, budget: &Budget) -> Result<Option<Diagnostic>, Error> {
    fault(&Planner { engine: Engine::Auto, certify: false, ..*planner }, budget)
}

/// For `always p` that holds, though a reachable state has one of its `failures`.
pub(crate) fn only_in_timelocks(system: &System, failures: &[Failure]) -> Option<Diagnostic> {
    system.timing.as_ref().filter(|_| system.requirements.is_empty())?;
    // A monitor that only assumptions tie down can have any value in a reachable state.
    let read = system.exprs.free_variables(failures.iter().map(|it| it.command.guard));
    let is_loose = |&(id, first): &(VariableId, Expr)| {
        let variable = system.variable(id);
        variable.is_monitor && read.contains(&variable.symbol) && !system.exprs.is_literal(first)
    };
    (!system.starts.iter().flat_map(|it| &it.assignments).any(is_loose)).then(|| {
        Diagnostic::unlocated("the property is broken only where time diverges on no fair run")
            .with_help("so it holds; `nonzeno` tells whether time can stop")
    })
}

fn holds(conclusion: &Conclusion) -> bool {
    conclusion.answer.holds()
}

fn has_no_state(&Planner { system, locator, .. }: &Planner, budget: &Budget) -> bool {
    if system.starts.iter().any(|start| system.allows(start) == Expr::TRUE) {
        return false;
    }
    let results = (system.starts.iter())
        .map(|start| Some(system.successors(&system.no_state(), start, MOST_STARTS)?.len()));
    match results.sum::<Option<usize>>() {
        Some(states) => states == 0,
        None => has_initial_state(system, locator, &budget.within(PATIENCE)) == Ok(false),
    }
}

pub(crate) fn faults(goal: &Goal) -> impl Iterator<Item = &Failure> {
    let failures = if let Claim::Safe(failures) = &goal.claim { &failures[..] } else { &[] };
    failures.iter().filter(|failure| failure.kind == FailureKind::Fault)
}

/// A step with a run-time error is not taken, so what would have followed it is not checked.
fn fault(planner: &Planner, budget: &Budget) -> Result<Option<Diagnostic>, Error> {
    let mut goals = planner.system.goals.iter();
    let Some(goal) = goals.find(|goal| faults(goal).next().is_some()) else { return Ok(None) };
    let failures: Vec<Failure> = faults(goal).cloned().collect();
    Ok(match planner.ask(Claim::Safe(failures.clone()), &budget.within(PATIENCE))? {
        Answer::Exhausted | Answer::Proved(_) => None,
        Answer::Violated { audited, .. } => {
            let End::Failure(step) = &audited.path().end else { unreachable!("it is audited") };
            let Failure { message, span, .. } = &failures[step.command];
            Some(Diagnostic {
                message: format!("a step with a run-time error is not taken: {message}"),
                span: *span,
                help: Some(format!("the property `{}` is violated, and shows how", goal.name)),
            })
        }
        Answer::Refuted | Answer::Unknown(_) => Some(
            Diagnostic::unlocated("a step may have a run-time error, and is then not taken")
                .with_help(format!("the property `{}` tells whether one can", goal.name)),
        ),
    })
}

fn no_run(planner: &Planner, budget: &Budget) -> Result<Option<Diagnostic>, Error> {
    let system: &System = planner.system;
    if !system.extension.is_empty() {
        let never = Goal { claim: Claim::Extended(Expr::FALSE), ..system.goals[0].clone() };
        let plain = System { goals: vec![never], ..system.clone() }.plain(&[0]);
        let is_reduced = plain.extension.is_empty();
        return if is_reduced {
            no_run(&Planner { system: &plain, ..*planner }, budget)
        } else {
            Ok(None)
        };
    }
    let is_total = |it: &Transition| system.allows(&it.command) == Expr::TRUE;
    if system.assumptions.is_empty() && system.transitions.iter().any(is_total) {
        return Ok(None);
    }
    let never = Formula::prefix(hence_logic::Prefix::Eventually, Formula::Constant(false));
    // With clocks it takes a proof of liveness to show that there is none.
    let patience = if system.timing.is_some() { 3 * PATIENCE } else { PATIENCE };
    if !planner.ask(Claim::Temporal(never), &budget.within(patience))?.holds() {
        return Ok(None);
    }
    Ok(Some(lacks_runs(system)))
}

pub(crate) fn lacks_runs(system: &System) -> Diagnostic {
    let message = match system.assumptions[..] {
        _ if system.timing.is_some() && system.requirements.is_empty() => {
            "time diverges on no fair run"
        }
        _ if system.timing.is_some() => "time diverges on no fair run that meets the assumptions",
        [] => "the model has no infinite run",
        _ => "no fair run meets the assumptions",
    };
    Diagnostic::unlocated(message).with_help("so every temporal property holds")
}
