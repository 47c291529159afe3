//! Proofs that Hence has found, as members of a system in its language.

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::System;
use hence_model::system::proof::{Acceptance, NamedStep, Node, Proof, Rank};

use super::language::formulas;
use super::notation::{Audience, Level, Notation, for_people};
use crate::language::{cell_names, quote};

/// How variables are written. Not every term reads back in the model's own words, so the text must be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Own,
    /// As in `` `#P.pc` ``.
    Cells,
}

struct Writer<'a> {
    notation: Notation<'a>,
    spelling: Spelling,
}

pub fn proof(system: &System, property: &str, proof: &Proof, spelling: Spelling) -> String {
    let mut writer = Writer::new(system, spelling);
    for &parameter in system.book.statements.get(property).iter().flat_map(|it| &it.parameters) {
        writer.notation.variable(parameter);
    }
    let method = proof.method.clone().expect("it has been found");
    let (mut lines, given) = (proof.recipe.texts.clone(), proof.recipe.given);
    for assertion in &proof.assertions[given[0]..] {
        lines.push(format!("{};", formulas::text(&mut writer.notation, assertion)));
    }
    lines.extend(proof.rank[given[1]..].iter().map(|it| writer.rank(std::slice::from_ref(it))));
    lines.extend(proof.nodes.iter().map(|node| writer.node(node, &proof.nodes)));
    lines.extend(proof.acceptance.iter().map(|it| writer.acceptance(it, &proof.nodes)));
    let lemmas = Vec::from_iter(proof.using.iter().map(|it| quote(it)));
    let using =
        if lemmas.is_empty() { String::new() } else { format!(" using {}", lemmas.join(", ")) };
    let head = format!("  proof {} by {}{using}", quote(property), method.name());
    match &lines[..] {
        [] => format!("{head};\n"),
        _ => format!(
            "{head} {{\n{}  }}\n",
            String::from_iter(lines.iter().map(|it| format!("    {it}\n")))
        ),
    }
}

pub fn invariant(system: &System, name: &str, condition: Expr, spelling: Spelling) -> String {
    let text = Writer::new(system, spelling).notation.text(condition, Level::Binder);
    format!("  invariant {}: {text};\n", quote(name))
}

impl<'a> Writer<'a> {
    fn new(system: &'a System, spelling: Spelling) -> Self {
        if spelling == Spelling::Own {
            return Self { notation: for_people(system), spelling };
        }
        let mut notation = Notation::new(&system.exprs, Audience::Reader);
        let names = cell_names(system).into_iter().map(|name| quote(&name).into_owned());
        notation.texts.extend(system.symbols().into_iter().zip(names));
        Self { notation, spelling }
    }

    fn node(&mut self, node: &Node, nodes: &[Node]) -> String {
        let assertion = match node.assertion {
            Formula::Atom(atom) => self.notation.text(atom, Level::Iff),
            ref other => formulas::text(&mut self.notation, other),
        };
        let mut parts = vec![format!("node {}: {assertion}", node.name)];
        parts.extend(node.is_initial.then(|| "initial".into()));
        for (word, is_delay) in [("to", false), ("delay to", true)] {
            let edges = node.edges.iter().filter(|edge| edge.is_delay.unwrap_or(false) == is_delay);
            let targets = Vec::from_iter(
                edges.map(|edge| self.target(edge.target, edge.step.as_ref(), nodes)),
            );
            parts.extend((!targets.is_empty()).then(|| format!("{word} {}", targets.join(", "))));
        }
        format!("{};", parts.join(", "))
    }

    fn target(&self, target: Option<usize>, step: Option<&NamedStep>, nodes: &[Node]) -> String {
        let name = target.map_or("goal", |it| &nodes[it].name);
        let Some(NamedStep { text, cases }) = step else { return name.into() };
        let is_path = text.chars().all(|c| c.is_ascii_alphanumeric() || "_.[]".contains(c));
        let is_indexed = cases.iter().any(|case| !case.index.is_empty());
        match is_indexed || is_path && self.spelling == Spelling::Own {
            true => format!("{name} by {text}"),
            false => format!("{name} by {}", quote(text)),
        }
    }

    fn acceptance(&mut self, acceptance: &Acceptance, nodes: &[Node]) -> String {
        let Acceptance { bad, good, bad_steps, good_steps, ranks } = acceptance;
        let mut clauses = vec![self.rank(&ranks[0])];
        for (word, pairs, steps) in [("bad", bad, bad_steps), ("good", good, good_steps)] {
            let pairs = pairs.iter().map(|&(from, to)| (from, Some(to), None));
            let steps = steps.iter().map(|&(from, at)| {
                (from, nodes[from].edges[at].target, nodes[from].edges[at].step.as_ref())
            });
            let edge = |(from, to, step): (usize, _, _)| {
                format!("{} -> {}", nodes[from].name, self.target(to, step, nodes))
            };
            let edges = Vec::from_iter(pairs.chain(steps).map(edge));
            clauses.extend((!edges.is_empty()).then(|| format!("{word} {};", edges.join(", "))));
        }
        format!("acceptance {{ {} }}", clauses.join(" "))
    }

    fn rank(&mut self, rank: &[Rank]) -> String {
        let [Rank::Number { value, .. }] = *rank else { unreachable!("only such are found") };
        let is_real = self.notation.is_real(value);
        format!(
            "rank {}{};",
            self.notation.text(value, Level::Iff),
            if is_real { " by 1" } else { "" }
        )
    }
}
