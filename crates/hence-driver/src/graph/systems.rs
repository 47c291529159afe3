//! The processes and the reachable states of a transition system.

use hence_logic::Diagnostic;
use hence_logic::fol::{Expr, Exprs, Op};
use indexmap::IndexSet;

use super::states::too_many;
use super::{Label, Link, Node, Part, Role};
use crate::moves::{Coverage, Moves};
use crate::story::SystemView;

/// Each process, with its name.
pub(super) fn processes<'a>(SystemView { system, sources }: SystemView) -> Vec<(String, Part<'a>)> {
    let parts = system.processes.iter().enumerate().map(|(index, process)| {
        let counter = process.counter.index();
        let targets = |command| locations(&system.exprs, system.result(command)[counter]);
        let nodes = process.locations.iter().map(|location| {
            let line = location.span.map(|span| format!("line {}", sources.position(span).line));
            let lines = line.into_iter().chain([format!("{}:", location.name)]);
            Node { label: Label::Lines(lines.collect()), role: Role::Plain }
        });
        let mut links = IndexSet::new();
        for transition in &system.transitions {
            for &(_, source) in transition.actors.iter().filter(|actor| actor.0 == index) {
                let targets = targets(&transition.command).into_iter();
                links.extend(
                    targets.map(|target| (source, target.unwrap_or(source), &transition.text)),
                );
            }
        }
        let link = |(source, target, text): (_, _, &String)| Link {
            source,
            target,
            label: vec![text.clone()],
            role: Role::Plain,
        };
        let part = Part {
            title: vec![process.name.clone()],
            nodes: nodes.collect(),
            initial: system.starts.iter().flat_map(targets).flatten().collect(),
            links: links.into_iter().map(link).collect(),
            frames: Vec::new(),
        };
        (process.name.clone(), part)
    });
    parts.collect()
}

/// The values that a program counter may get. `None` where it stays as it is.
fn locations(exprs: &Exprs, value: Expr) -> Vec<Option<usize>> {
    match (exprs.op(value), exprs.operands(value)) {
        (Op::Ite, &[_, then, otherwise]) => {
            [locations(exprs, then), locations(exprs, otherwise)].concat()
        }
        _ => vec![exprs.as_number(value).and_then(|it| usize::try_from(it.numerator()).ok())],
    }
}

pub(super) fn states(view: SystemView<'_>, most_states: usize) -> Result<Part<'_>, Diagnostic> {
    let system = view.system;
    let moves = Moves::new(system, Coverage::Refuse)?;
    let mut seen: IndexSet<_> = moves.starts()?.into_iter().map(|(_, state)| state).collect();
    let mut part = Part { initial: (0..seen.len()).collect(), ..Part::default() };
    while let Some(state) = seen.get_index(part.nodes.len()).cloned() {
        if seen.len() > most_states {
            return Err(too_many(most_states));
        }
        for (step, next) in moves.from(&state)? {
            let label = vec![system.transitions[step.command].name.clone()];
            let (source, (target, _)) = (part.nodes.len(), seen.insert_full(next));
            part.links.push(Link { source, target, label, role: Role::Plain });
        }
        let role = if moves.failure(&state).is_some() { Role::Failure } else { Role::Plain };
        part.nodes.push(Node { label: Label::State(view.snapshot(&state)), role });
    }
    Ok(part)
}
