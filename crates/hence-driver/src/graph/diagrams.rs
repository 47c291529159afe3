//! Verification diagrams, with each part marked as proved or not.

use hence_audit::proof::Premise;
use hence_deduce::Attempt;
use hence_formats::write;
use hence_logic::{Budget, Diagnostic};
use hence_model::system::System;
use hence_model::system::proof::{self, Helpful};
use hence_solvers::smt::Locator;

use super::{Frame, Graph, Label, Link, Node, Part, Role};
use crate::deduction::Deducer;
use crate::plan::Planner;
use crate::{Error, Limits, Property};

pub(super) fn diagram<'a>(system: &System, property: &Property) -> Result<Graph<'a>, Error> {
    let (name, locator, limits) = (&property.name, Locator::default(), Limits::start(None, None));
    let deducer = Deducer {
        planner: Planner::alone(system, &locator, &limits),
        cache: None,
        met: &Default::default(),
        assumed: &[],
    };
    let case = deducer.case(name, &Budget::unlimited())?;
    let (attempt, written) = (case.attempt.as_ref().ok(), &system.book.proofs[name]);
    let nodes = &attempt.map_or(written, |it| &it.proof).nodes;
    if nodes.is_empty() {
        let error = Diagnostic::unlocated(format!("the proof of `{name}` has no diagram"));
        return Err(error.with_help("`hence abstract --to dot` draws an abstraction").into());
    }
    let standing = case.fault.map_or("all its conditions are met".into(), |fault| fault.reason);
    let mut part = Part { title: vec![standing], ..Part::default() };
    if !written.using.is_empty() {
        part.title.push(format!("it takes for granted: {}", written.using.join(", ")));
    }
    let is_marked = nodes.iter().any(|node| node.is_initial);
    for (at, node) in nodes.iter().enumerate() {
        let is_about_steps =
            |it| matches!(it, Premise::Consecution | Premise::Helpful | Premise::Acceptance);
        let (role, marks) = standing_of(attempt, at, |_| true);
        let lines = [vec![node.name.clone()], caption(attempt, node), marks].concat();
        part.nodes.push(Node { label: Label::Lines(lines), role });
        part.initial.extend((is_marked && node.is_initial).then_some(at));
        part.links.extend(node.edges.iter().map(|edge| {
            Link {
                source: at,
                target: edge.target.unwrap_or(nodes.len()),
                label: edge
                    .step
                    .iter()
                    .map(|step| step.text.clone())
                    .chain((edge.is_delay == Some(true)).then(|| "delay".into()))
                    .collect(),
                role: standing_of(attempt, at, is_about_steps).0,
            }
        }));
        Frame::put(&mut part.frames, &node.boxes, at);
    }
    if nodes.iter().flat_map(|node| &node.edges).any(|edge| edge.target.is_none()) {
        part.nodes.push(Node { label: Label::Lines(vec!["goal".into()]), role: Role::Accepting });
    }
    Ok(Graph { title: vec![format!("{name}: {}", property.description)], parts: vec![part] })
}

fn caption(attempt: Option<&Attempt>, node: &proof::Node) -> Vec<String> {
    let mut lines = node.caption.clone();
    // The nodes of a basic rule are not written.
    if let Some(Attempt { context, .. }) = attempt.filter(|_| lines.is_empty()) {
        let show = |term| write::show_with_history(&context.system, context.remembered(), term);
        lines.extend(context.term(&node.assertion).map(show));
    }
    lines.extend(node.phase.map(|phase| format!("phase {}", phase + 1)));
    lines.extend(node.helpful.as_ref().and_then(|helpful| match helpful {
        Helpful::Step(step) => Some(format!("helpful {}", step.text)),
        Helpful::Lemma(lemma) => Some(format!("helpful {lemma}")),
        Helpful::Assumptions => Some("helpful assume".into()),
        // The caption has it as it was written.
        Helpful::Deadline(_) => None,
    }));
    lines
}

/// Of the conditions of a node whose premises are `meant`.
fn standing_of(
    attempt: Option<&Attempt>,
    node: usize,
    meant: impl Fn(Premise) -> bool,
) -> (Role, Vec<String>) {
    let Some(attempt) = attempt else { return (Role::Plain, vec!["not checked".into()]) };
    let unmet =
        attempt.unmet().into_iter().filter(|(it, _)| it.node == Some(node) && meant(it.premise));
    let marks: Vec<String> =
        unmet.map(|(condition, _)| format!("not proved: {}", condition.name)).collect();
    if marks.is_empty() { (Role::Proved, vec!["proved".into()]) } else { (Role::Failure, marks) }
}
