//! How a counterexample ends: what fails, in which state, and whom its loop starves.

use hence_audit::{Schedule, Violation};
use hence_logic::{Sources, Span};
use hence_model::{Fairness, Interpreter, Mark, State, Strength, Task, Unit};

use super::values::Reader;
use super::{
    Ending, Place, ProcessName, Scheduling, Site, Snapshot, Standing, Starvation, Statement, Use,
};
use crate::model::ProgramView;

pub(crate) fn ending<'a>(sources: &'a Sources, violation: &Violation) -> Ending<'a> {
    match violation {
        Violation::Assertion(span) => Ending::Assertion { at: site(sources, *span) },
        Violation::Fault(fault) => Ending::RunTimeError {
            at: fault.span.map(|span| site(sources, span)),
            message: fault.kind.to_string(),
        },
        Violation::Deadlock => Ending::Deadlock,
        Violation::Formula => Ending::Formula,
        Violation::Observer(span) => Ending::Claim { at: site(sources, *span) },
        Violation::AcceptingCycle => Ending::Cycle,
    }
}

pub(super) fn site(sources: &Sources, span: Span) -> Site<'_> {
    let expansion_of = |span: Span| span.expansion.map(|id| sources.expansion(id));
    let within = std::iter::successors(expansion_of(span), |inner| expansion_of(inner.call))
        .map(|expansion| Use { what: &expansion.what, place: Place::of(sources, expansion.call) })
        .collect();
    Site { place: Place::of(sources, span), within }
}

pub(crate) fn snapshot<'a>(model: ProgramView<'a>, state: &State) -> Snapshot<'a> {
    take(model, state, false)
}

/// With the empty channels too, and all elements of large arrays.
pub(crate) fn full_snapshot<'a>(model: ProgramView<'a>, state: &State) -> Snapshot<'a> {
    take(model, state, true)
}

fn take<'a>(model: ProgramView<'a>, state: &State, is_full: bool) -> Snapshot<'a> {
    let program = model.program;
    let reader = Reader { program, state };
    let processes = state.processes.iter().enumerate().map(|(pid, process)| {
        let location = Interpreter::new(program).location(process);
        let span = location.edges.first().map_or(location.span, |edge| edge.span);
        Standing {
            process: ProcessName::of(program, state, pid),
            place: Place::of(model.sources, span),
            location: None,
            next: location.edges.iter().map(|edge| edge.text.as_str()).collect(),
            is_named: false,
            node: process.location.index(),
            valid_end: location.marks.contains(&Mark::End),
            locals: reader.snapshot(
                &program.template(process.template).locals,
                &process.locals,
                is_full,
            ),
        }
    });
    Snapshot {
        globals: reader.snapshot(&program.globals, &state.globals, is_full),
        channels: reader.channels(is_full),
        processes: processes.collect(),
        has_processes: true,
    }
}

/// `state` is where the loop starts and ends.
pub(super) fn scheduling<'a>(
    model: ProgramView<'a>,
    schedule: &Schedule,
    state: &State,
) -> Scheduling<'a> {
    // Each transition that is enabled somewhere in the loop and never taken.
    let neglected: Vec<Task> =
        schedule.starved(Fairness { strength: Strength::Strong, unit: Unit::Transition }).collect();
    let neglected_of = |pid| neglected.iter().copied().find(|task| task.process == pid);
    let example = |task: Task| task.edge.map(|_| task).or_else(|| neglected_of(task.process));

    let kinds = [Unit::Process, Unit::Transition].into_iter().flat_map(|unit| {
        [Strength::Weak, Strength::Strong].map(|strength| Fairness { strength, unit })
    });
    let starvations = kinds.map(|fairness| {
        let starved =
            schedule.starved(fairness).filter_map(|task| statement(model, example(task)?));
        Starvation { fairness, starved: starved.collect() }
    });

    let interpreter = Interpreter::new(model.program);
    let blocked = (state.processes.iter().enumerate())
        .filter(|&(pid, _)| !schedule.moves(pid) && neglected_of(pid).is_none())
        .filter(|(_, process)| !interpreter.location(process).marks.contains(&Mark::End))
        .filter_map(|(pid, process)| {
            let edge = Some((process.template, process.location, 0));
            statement(model, Task { process: pid, edge })
        });
    Scheduling {
        unfair: starvations.filter(|starvation| !starvation.starved.is_empty()).collect(),
        blocked: blocked.collect(),
    }
}

fn statement(model: ProgramView<'_>, task: Task) -> Option<Statement<'_>> {
    let (template, location, edge) = task.edge?;
    let template = model.program.template(template);
    let edge = template.location(location).edges.get(edge)?;
    Some(Statement {
        process: ProcessName::numbered(&template.name, task.process),
        place: Place::of(model.sources, edge.span),
        text: &edge.text,
    })
}
