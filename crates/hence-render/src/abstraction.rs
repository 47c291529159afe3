//! Abstract graphs.

use hence_driver::abstraction::{AbstractGraph, Hop, Node};

use super::text::{count, listed, shown, visible};
use super::{ACCENT, BAD, FAINT, STRONG};

/// Of nodes, and of refinements, unless all are asked for.
const MOST_SHOWN: usize = 60;

pub fn graph(graph: &AbstractGraph, is_whole: bool) -> String {
    let (most, mut lines) = (if is_whole { usize::MAX } else { MOST_SHOWN }, Vec::new());
    let more = |all: usize| {
        (all > most).then(|| {
            format!("  {FAINT}and {} more, which `--full-trace` shows{FAINT:#}", all - most)
        })
    };
    if !graph.predicates.is_empty() {
        lines.push(format!(
            "predicates: {}",
            listed(graph.predicates.iter().map(|it| shown(it)), "; ", most)
        ));
    }
    if !graph.refinements.is_empty() {
        lines.push("refinement:".into());
        lines.extend(graph.refinements.iter().take(most).map(|it| format!("  {}", shown(it))));
        lines.extend(more(graph.refinements.len()));
    }
    lines.push(format!("{}:", count(graph.nodes.len() as u64, "node")));
    lines.extend(graph.nodes.iter().take(most).flat_map(node));
    lines.extend(more(graph.nodes.len()));
    for candidate in graph.candidates.iter().take(most) {
        lines.push(format!(
            "a counterexample could stay in {}",
            listed(candidate.iter().cloned(), ", ", most)
        ));
    }
    if let Some(suspect) = &graph.counterexample {
        lines.push(format!("abstract counterexample: {}", hops(&suspect.stem, most)));
        lines.extend(
            (!suspect.cycle.is_empty())
                .then(|| format!("  and again and again: {}", hops(&suspect.cycle, most))),
        );
    }
    lines.join("\n") + "\n\n"
}

fn node(Node { name, assertion, initial, expanded, may_fail, edges }: &Node) -> Vec<String> {
    let marks = [
        (*initial, FAINT, "initial"),
        (!expanded, FAINT, "not expanded"),
        (*may_fail, BAD, "may fail"),
    ];
    let marks = marks
        .iter()
        .filter(|it| it.0)
        .map(|(_, style, word)| format!("  {style}({word}){style:#}"));
    let mut lines = vec![format!(
        "  {STRONG}{name}{STRONG:#}: {ACCENT}{}{ACCENT:#}{}",
        shown(assertion),
        String::from_iter(marks)
    )];
    lines.extend((!edges.is_empty()).then(|| format!("      {}", hops(edges, MOST_SHOWN))));
    lines
}

fn hops(all: &[Hop], most: usize) -> String {
    let hop = |Hop { step, delay, to }: &Hop| match (&**step, delay) {
        ("", _) => to.clone(),
        (_, true) => format!("delay -> {to}"),
        (step, false) => format!("{} -> {to}", shown(step)),
    };
    listed(all.iter().map(hop), ", ", most)
}

/// As flags for a POSIX shell.
pub fn steps(steps: &[String]) -> String {
    let flags =
        steps.iter().map(|step| format!(" --step '{}'", visible(step).replace('\'', r"'\''")));
    if steps.is_empty() {
        String::new()
    } else {
        format!("to get here again:{}\n", String::from_iter(flags))
    }
}
