//! The reachable states of a small model, and the moves between them, with no reduction.

use hence_logic::Diagnostic;
use hence_model::Interpreter;
use indexmap::IndexSet;

use super::{Graph, Label, Link, Node, Part, Role, systems};
use crate::model::{ProgramView, View};
use crate::story::{self, Statement};
use crate::{Error, Model, worker};

/// Gives up as soon as it has seen more than `most_states`, those inside steps included.
pub fn states(model: &Model, most_states: usize) -> Result<Graph<'_>, Error> {
    model.flattened()?;
    let part = worker::run(|| match model.view() {
        View::Program(view) => Ok(explore(view, most_states)?),
        View::System(view) => Ok(systems::states(view, most_states)?),
        View::Automata(_) => {
            let message =
                "the states of timed automata cannot be drawn: clocks have too many values";
            Err(Diagnostic::unlocated(message).with_help("their processes can").into())
        }
    })?;
    Ok(Graph { title: Vec::new(), parts: vec![part] })
}

pub(super) fn too_many(most_states: usize) -> Diagnostic {
    Diagnostic::unlocated(format!("the model has more states than the limit of {most_states}"))
        .with_help("raise the limit with `--max-states`, or draw a smaller model")
}

fn explore(model: ProgramView<'_>, most_states: usize) -> Result<Part<'_>, Diagnostic> {
    let interpreter = Interpreter::new(model.program);
    let mut seen = IndexSet::from([interpreter.initial().expect("a model has an initial state")]);
    let mut part = Part { initial: vec![0], ..Part::default() };
    let mut faults = Vec::new();
    while let Some(state) = seen.get_index(part.nodes.len()).cloned() {
        if seen.len() > most_states {
            return Err(too_many(most_states));
        }
        let source = part.nodes.len();
        for taken in interpreter.moves(&state) {
            let statements = taken.sides().map(|side| Statement::of(model, &state, side));
            let label = statements.map(|it| format!("{}: {}", it.process, it.text)).collect();
            match interpreter.apply(&state, taken) {
                Ok(effect) => {
                    let role = role(effect.failed.is_some(), effect.state.control.is_some());
                    let (target, _) = seen.insert_full(effect.state);
                    part.links.push(Link { source, target, label, role });
                }
                Err(fault) => faults.push((source, label, fault.kind)),
            }
        }
        part.nodes.push(Node {
            label: Label::State(story::snapshot(model, &state)),
            role: role(interpreter.is_deadlock(&state), state.control.is_some()),
        });
    }
    // A run-time error leads to no state, so it gets a node of its own after all the states.
    for (source, label, kind) in faults {
        part.links.push(Link { source, target: part.nodes.len(), label, role: Role::Failure });
        let label = Label::Lines(vec!["run-time error".into(), kind.to_string()]);
        part.nodes.push(Node { label, role: Role::Failure });
    }
    Ok(part)
}

fn role(fails: bool, inside: bool) -> Role {
    match (fails, inside) {
        (true, _) => Role::Failure,
        (false, true) => Role::Inside,
        (false, false) => Role::Plain,
    }
}
