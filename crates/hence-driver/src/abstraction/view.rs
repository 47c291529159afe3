//! An abstract graph in the user's terms.

use hence_deduce::abstraction::{self, Event, Picture};
use hence_formats::write;
use indexmap::IndexMap;
use serde::Serialize;

use crate::graph::{self, Graph, Label, Link, Part, Role};

/// `--json` prints it, so add fields, but do not change them.
#[derive(Serialize)]
pub struct AbstractGraph {
    /// Those that it has started with.
    pub predicates: Vec<String>,
    /// What has been done to it, in order.
    pub refinements: Vec<String>,
    pub nodes: Vec<Node>,
    /// The strongly connected subgraphs in which a counterexample could stay.
    pub candidates: Vec<Vec<String>>,
    pub counterexample: Option<Suspect>,
}

#[derive(Serialize)]
pub struct Node {
    pub name: String,
    pub assertion: String,
    pub initial: bool,
    /// If not, its edges are not known.
    pub expanded: bool,
    /// Some state of it may violate the invariant.
    pub may_fail: bool,
    pub edges: Vec<Hop>,
}

#[derive(Serialize)]
pub struct Hop {
    /// Empty for the start.
    pub step: String,
    pub delay: bool,
    pub to: String,
}

#[derive(Serialize)]
pub struct Suspect {
    pub stem: Vec<Hop>,
    pub cycle: Vec<Hop>,
}

fn name(number: usize) -> String {
    format!("n{number}")
}

impl AbstractGraph {
    pub(super) fn of(picture: &Picture) -> Self {
        let show = |term| write::show_with_history(&picture.system, &picture.history, term);
        let hops = |all: &[abstraction::Hop]| {
            Vec::from_iter(all.iter().map(|it| Hop {
                step: it.step.clone(),
                delay: it.is_delay,
                to: name(it.target),
            }))
        };
        let refinement = |event: &Event| match *event {
            Event::Predicate(predicate) => format!("predicate {}", show(predicate)),
            Event::Split { node, predicate, new } => {
                format!("split n{node} by {}, with the rest in n{new}", show(predicate))
            }
            Event::Rank(rank) => format!("rank {}", show(rank)),
        };
        let node = |it: &abstraction::Shown| Node {
            name: name(it.number),
            assertion: show(it.assertion),
            initial: it.is_initial,
            expanded: it.is_expanded,
            may_fail: it.may_fail,
            edges: hops(&it.hops),
        };
        Self {
            predicates: picture.predicates.iter().map(|&it| show(it)).collect(),
            refinements: picture.events.iter().map(refinement).collect(),
            nodes: picture.nodes.iter().map(node).collect(),
            candidates: picture
                .candidates
                .iter()
                .map(|it| it.iter().copied().map(name).collect())
                .collect(),
            counterexample: picture
                .suspect
                .as_ref()
                .map(|[stem, cycle]| Suspect { stem: hops(stem), cycle: hops(cycle) }),
        }
    }

    /// Time edges are dashed, and so is a node that is not expanded. What may violate the property is marked.
    pub fn drawing(&self, title: String) -> Graph<'static> {
        let places =
            IndexMap::<&str, usize>::from_iter(self.nodes.iter().map(|it| &*it.name).zip(0..));
        let mut part = Part { title: self.predicates.clone(), ..Part::default() };
        for (source, node) in self.nodes.iter().enumerate() {
            let is_suspect =
                node.may_fail || self.candidates.iter().any(|it| it.contains(&node.name));
            let role = match (is_suspect, node.expanded) {
                (true, _) => Role::Failure,
                (false, true) => Role::Plain,
                (false, false) => Role::Inside,
            };
            part.nodes.push(graph::Node {
                label: Label::Lines(vec![node.name.clone(), node.assertion.clone()]),
                role,
            });
            part.initial.extend(node.initial.then_some(source));
            let mut links = IndexMap::<(usize, bool), Vec<String>>::new();
            for Hop { step, delay, to } in &node.edges {
                links.entry((places[&**to], *delay)).or_default().push(step.clone());
            }
            let role = |is_delay| if is_delay { Role::Inside } else { Role::Plain };
            part.links.extend(links.into_iter().map(|((target, is_delay), label)| Link {
                source,
                target,
                label,
                role: role(is_delay),
            }));
        }
        Graph { title: vec![title], parts: vec![part] }
    }
}
