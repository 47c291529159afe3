//! Graphs in the DOT language of Graphviz.

use hence_driver::graph::{Frame, Graph, Label, Link, Node, Part, Role};
use hence_driver::story::Snapshot;

use super::ending::{MOST_VALUES, shared_values};
use super::story::bindings;
use super::text::{LONGEST_LINE, clipped, wrapped};

pub fn dot(graph: &Graph) -> String {
    let mut out = String::from("digraph {\n");
    out += &format!("  graph [fontname=Helvetica, labelloc=t, label={}]\n", quoted(&graph.title));
    out += "  node [fontname=Helvetica, fontsize=11, shape=box, style=rounded]\n";
    out += "  edge [fontname=Helvetica, fontsize=11]\n";
    for (index, part) in graph.parts.iter().enumerate() {
        out += &cluster(index, part);
    }
    out + "}\n"
}

fn cluster(index: usize, part: &Part) -> String {
    let name = |node: usize| format!("n{index}_{node}");
    let mut lines = vec![format!("graph [color=lightgrey, label={}]", quoted(&part.title))];
    if !part.initial.is_empty() {
        lines.push(format!("start{index} [shape=point]"));
    }
    lines.extend(part.initial.iter().map(|&node| format!("start{index} -> {}", name(node))));
    for (node, Node { label, role }) in part.nodes.iter().enumerate() {
        let label = match label {
            Label::Lines(lines) => quoted(lines),
            Label::State(state) => quoted(&state_lines(state)),
        };
        lines.push(format!("{} [label={label}{}]", name(node), attributes(*role)));
    }
    for Link { source, target, label, role } in &part.links {
        let (source, target, label) = (name(*source), name(*target), quoted(label));
        lines.push(format!("{source} -> {target} [label={label}{}]", attributes(*role)));
    }
    lines.extend(frames(&index.to_string(), &part.frames, &name));
    format!("  subgraph cluster{index} {{\n    {}\n  }}\n", lines.join("\n    "))
}

fn frames(outer: &str, all: &[Frame], name: &dyn Fn(usize) -> String) -> Vec<String> {
    let frame = |(at, frame): (usize, &Frame)| {
        let id = format!("{outer}_{at}");
        let members =
            frame.nodes.iter().map(|&node| name(node)).chain(frames(&id, &frame.inner, name));
        let (label, members) = (quoted(&frame.title), Vec::from_iter(members).join("; "));
        format!("subgraph cluster{id} {{ graph [color=black, label={label}]; {members} }}")
    };
    all.iter().enumerate().map(frame).collect()
}

fn attributes(role: Role) -> &'static str {
    match role {
        Role::Plain => "",
        Role::Accepting => ", peripheries=2",
        Role::Inside => ", style=dashed",
        Role::Proved => ", color=darkgreen",
        Role::Failure => ", color=red, fontcolor=red",
    }
}

fn state_lines(state: &Snapshot) -> Vec<String> {
    let mut lines = shared_values(state);
    lines.extend(state.processes.iter().map(|standing| {
        let locals = bindings(&standing.locals, MOST_VALUES);
        let colon = if locals.is_empty() { "" } else { ": " };
        format!("{} at line {}{colon}{locals}", standing.process, standing.place.line)
    }));
    if state.has_processes && state.processes.is_empty() {
        lines.push("all processes have ended".into());
    }
    lines
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn quoted(lines: &[String]) -> String {
    let escaped = (lines.iter().flat_map(|line| wrapped(&clipped(line, LONGEST_LINE))))
        .map(|line| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"));
    format!("\"{}\"", escaped.collect::<Vec<_>>().join("\\n"))
}
