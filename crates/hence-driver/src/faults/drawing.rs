//! A fault tree as a graph, with its gates.

use super::{Analysis, Event};
use crate::graph::{self, Graph, Label, Link, Part, Role};

impl Event {
    /// Adds its node, unless it has one, and returns that.
    fn draw(&self, part: &mut Part, drawn: &mut Vec<(String, usize)>) -> usize {
        if let Some(known) = drawn.iter().find(|it| it.0 == self.name) {
            return known.1;
        }
        let add = |part: &mut Part, lines: Vec<String>, role| {
            part.nodes.push(graph::Node { label: Label::Lines(lines), role });
            part.nodes.len() - 1
        };
        let link = |part: &mut Part, source, target| {
            part.links.push(Link { source, target, label: Vec::new(), role: Role::Plain })
        };
        let lines =
            [self.name.clone()].into_iter().chain(self.probability.map(|it| format!("{it:.3e}")));
        let mut node = add(
            part,
            lines.collect(),
            if self.any_of.is_some() { Role::Plain } else { Role::Failure },
        );
        drawn.push((self.name.clone(), node));
        let (own, any_of) = (node, self.any_of.as_deref().unwrap_or_default());
        if any_of.len() > 1 {
            node = add(part, vec!["OR".into()], Role::Inside);
            link(part, own, node);
        }
        for events in any_of {
            let gate = if events.len() == 1 {
                node
            } else {
                add(
                    part,
                    vec![if events.is_empty() { "no fault" } else { "AND" }.into()],
                    Role::Inside,
                )
            };
            if gate != node {
                link(part, node, gate);
            }
            for event in events {
                let below = event.draw(part, drawn);
                link(part, gate, below);
            }
        }
        own
    }
}

pub fn drawing(analyses: &[Analysis]) -> Graph<'static> {
    let part = |analysis: &Analysis| {
        let doubt = analysis.reason.iter().map(|why| format!("incomplete: {why}"));
        let mut part = Part { title: doubt.collect(), ..Part::default() };
        analysis.tree.draw(&mut part, &mut Vec::new());
        part
    };
    Graph { title: vec!["fault tree".into()], parts: analyses.iter().map(part).collect() }
}
