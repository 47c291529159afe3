//! Templates as automata: their locations, and the statements between them.

use hence_logic::{Diagnostic, Term};
use hence_model::automata::{self, Pace};
use hence_model::{Location, Mark, Requirement, Template};

use super::{Graph, Label, Link, Node, Part, Role, systems};
use crate::Model;
use crate::model::{ProgramView, View};
use crate::story::AutomataView;

/// The template of this name, or all but the claims.
pub fn processes<'a>(model: &Model, name: Option<&str>) -> Result<Graph<'a>, Diagnostic> {
    let all = match model.view() {
        View::Program(view) => templates(view),
        View::System(view) if view.system.processes.is_empty() => {
            let none = Diagnostic::unlocated("the model has no processes to draw");
            return Err(none.with_help("`--states` draws its states"));
        }
        View::System(view) => systems::processes(view),
        View::Automata(view) if view.automata.processes.is_empty() => {
            return Err(model.lacks_processes());
        }
        View::Automata(view) => view.automata.processes.iter().map(|it| timed(view, it)).collect(),
    };
    if let Some(name) = name.filter(|name| all.iter().all(|(other, _)| other != name)) {
        let names: Vec<String> = all.iter().map(|(name, _)| format!("`{name}`")).collect();
        return Err(Diagnostic::unlocated(format!("the model has no process named `{name}`"))
            .with_help(format!("its processes are {}", names.join(", "))));
    }
    let wanted = all.into_iter().filter(|(other, _)| name.is_none_or(|name| name == other));
    Ok(Graph { title: Vec::new(), parts: wanted.map(|(_, part)| part).collect() })
}

fn templates<'a>(model: ProgramView) -> Vec<(String, Part<'a>)> {
    let is_claim = |index| {
        let mut requirements = model.program.properties.iter().map(|it| &it.requirement);
        requirements.any(|it| matches!(it, Requirement::Never(id) if id.index() == index))
    };
    let all = model.program.templates.iter().enumerate().filter(|&(index, _)| !is_claim(index));
    all.map(|(_, template)| (template.name.clone(), automaton(model, template))).collect()
}

pub(super) fn automaton<'a>(model: ProgramView, template: &Template) -> Part<'a> {
    let links = template.locations.iter().enumerate().flat_map(|(source, location)| {
        location.edges.iter().map(move |edge| {
            let goes_on = edge.keeps_control || template.location(edge.target).indivisible;
            Link {
                source,
                target: edge.target.index(),
                label: vec![edge.text.clone()],
                role: if goes_on { Role::Inside } else { Role::Plain },
            }
        })
    });
    Part {
        frames: Vec::new(),
        title: vec![template.name.clone()],
        nodes: template.locations.iter().map(|location| node(model, location)).collect(),
        initial: vec![template.start.index()],
        links: links.collect(),
    }
}

fn node<'a>(model: ProgramView, location: &Location) -> Node<'a> {
    let mut lines = vec![format!("line {}", model.sources.position(location.span).line)];
    lines.extend(location.labels.iter().map(|label| format!("{label}:")));
    lines.extend(location.marks.iter().map(|mark| match mark {
        Mark::End => "(end)".into(),
        Mark::Accept => "(accepting)".into(),
        Mark::Progress => "(progress)".into(),
    }));
    let role = if location.marks.contains(&Mark::Accept) {
        Role::Accepting
    } else if location.indivisible {
        Role::Inside
    } else {
        Role::Plain
    };
    Node { label: Label::Lines(lines), role }
}

fn timed<'a>(model: AutomataView, process: &automata::Process) -> (String, Part<'a>) {
    let mut part = Part {
        title: vec![process.name.clone()],
        initial: process.initial.clone(),
        ..Part::default()
    };
    for (source, location) in process.locations.iter().enumerate() {
        let (mut lines, invariant) = (vec![location.name.clone()], &location.invariant);
        if invariant.test != Term::TRUE || !invariant.constraints.is_empty() {
            lines.push(model.quote(invariant.span));
        }
        lines.extend((location.pace == Pace::Urgent).then(|| "(urgent)".into()));
        lines.extend((location.pace == Pace::Committed).then(|| "(committed)".into()));
        part.nodes.push(Node { label: Label::Lines(lines), role: Role::Plain });
        part.links.extend(location.edges.iter().map(|edge| Link {
            source,
            target: edge.target,
            label: vec![edge.text.clone()],
            role: Role::Plain,
        }));
    }
    (process.name.clone(), part)
}
