//! Templates as automata: their locations, and the statements between them.

use hence_logic::Diagnostic;
use hence_model::{Location, Mark, Requirement, Template};

use super::{Graph, Label, Link, Node, Part, Role};
use crate::Model;

/// The template of this name, or all but the claims.
pub fn processes<'a>(model: &Model, name: Option<&str>) -> Result<Graph<'a>, Diagnostic> {
    let is_claim = |index| {
        let mut requirements = model.properties().iter().map(|property| &property.requirement);
        requirements.any(|it| matches!(it, Requirement::Never(id) if id.index() == index))
    };
    let all = model.program.templates.iter().enumerate();
    let all = all.filter(|&(index, _)| !is_claim(index)).map(|(_, template)| template);
    let wanted = all.clone().filter(|template| name.is_none_or(|name| name == template.name));
    let parts: Vec<Part> = wanted.map(|template| automaton(model, template)).collect();
    if let Some(name) = name.filter(|_| parts.is_empty()) {
        let names: Vec<String> = all.map(|template| format!("`{}`", template.name)).collect();
        return Err(Diagnostic::unlocated(format!("the model has no process named `{name}`"))
            .with_help(format!("its processes are {}", names.join(", "))));
    }
    Ok(Graph { title: Vec::new(), parts })
}

pub(super) fn automaton<'a>(model: &Model, template: &Template) -> Part<'a> {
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
        title: vec![template.name.clone()],
        nodes: template.locations.iter().map(|location| node(model, location)).collect(),
        initial: vec![template.start.index()],
        links: links.collect(),
    }
}

fn node<'a>(model: &Model, location: &Location) -> Node<'a> {
    let mut lines = vec![format!("line {}", model.sources().position(location.span).line)];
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
