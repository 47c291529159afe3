//! The nodes of a diagram. A box passes what it says on to each node inside.

use std::ops::Range;

use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Formula, Span};
use hence_model::system::proof::{Acceptance, Edge, Helpful, Method, NamedStep, Node, Proof};
use indexmap::IndexMap;

use super::Setting;
use super::ranks::align;
use crate::language::elaborate::names::declared_twice;
use crate::language::elaborate::{Elaborator, Result, refuse};
use crate::language::limits;
use crate::language::syntax::proof::{self as syntax, Clause, Item};
use crate::language::syntax::{Name, Term, TermKind};
use crate::spelling;

const GOAL: &str = "goal";

#[derive(Default)]
struct Drawing<'a> {
    /// Each with its edges, whose targets may come later.
    nodes: Vec<(Node, Vec<Arrow<'a>>)>,
    /// The nodes that the name of a node or a box stands for.
    places: IndexMap<&'a str, Range<usize>>,
}

type Arrow<'a> = (&'a syntax::Edge, Option<NamedStep>);

impl Drawing<'_> {
    fn find(&self, name: &Name) -> Result<Range<usize>> {
        self.places.get(&*name.text).cloned().ok_or_else(|| {
            let error = Diagnostic::at(name.span, format!("there is no node `{}`", name.text));
            spelling::suggest(error, &name.text, self.places.keys().copied().chain([GOAL])).into()
        })
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn nodes(
        &mut self,
        written: &'a syntax::Proof,
        setting: &Setting<'a>,
        proof: &mut Proof,
    ) -> Result<()> {
        let (mut drawing, outside) = (Drawing::default(), Node::new("", Formula::And(Vec::new())));
        let own = Setting { variables: Vec::new(), ..setting.clone() };
        for (item, _) in &written.items {
            if let Item::Node(node) = item {
                self.node(node, written, &own, (outside.clone(), Vec::new()), &mut drawing)?;
            }
        }
        for (node, arrows) in &drawing.nodes {
            let mut node = node.clone();
            for (syntax::Edge { target: name, is_delay, .. }, step) in arrows {
                let is_delay = (written.method == Method::PredicateDiagram).then_some(*is_delay);
                let targets = match &*name.text {
                    GOAL => vec![None],
                    _ => drawing.find(name)?.map(Some).collect(),
                };
                self.spend(targets.len() * self.system.transitions.len(), name.span)?;
                node.edges.extend(targets.into_iter().map(|target| Edge {
                    target,
                    step: step.clone(),
                    is_delay,
                }));
            }
            proof.nodes.push(node);
        }
        align(self.exprs, proof.nodes.iter_mut().map(|node| &mut node.rank).collect());
        for (item, _) in &written.items {
            if let Item::Acceptance(clauses) = item {
                proof.acceptance.push(self.acceptance(clauses, setting, &drawing, &proof.nodes)?);
            }
        }
        Ok(())
    }

    fn node(
        &mut self,
        written: &'a syntax::Node,
        proof: &syntax::Proof,
        outer: &Setting<'a>,
        (mut node, mut arrows): (Node, Vec<Arrow<'a>>),
        drawing: &mut Drawing<'a>,
    ) -> Result<()> {
        let (name, first) = (&written.name, drawing.nodes.len());
        limits::NODES.check(first + 1, name.span)?;
        if name.text == GOAL {
            return refuse(
                name.span,
                "`goal` is the goal of the property, and names no other node",
            );
        }
        if let Some(edge) = written.edges.iter().find(|edge| edge.is_delay)
            && proof.method != Method::PredicateDiagram
        {
            return refuse(edge.target.span, "only a `predicate_diagram` has `delay to`");
        } else if let Some(syntax::Edge { target, .. }) = written.edges.first()
            && !matches!(
                proof.method,
                Method::Diagram | Method::GeneralizedDiagram | Method::PredicateDiagram
            )
        {
            return refuse(
                target.span,
                "the edges of a rule go without saying; only a diagram has `to`",
            );
        }
        let setting = self.apart(|this| this.unprimed(|it| it.bind(&written.indices, outer)))?.0;
        node.name = if name.text.is_empty() { (first + 1).to_string() } else { name.text.clone() };
        (node.span, node.indices) = (Some(name.span), setting.variables.clone());
        node.is_initial |= written.is_initial;
        node.phase = written.phase.map(|it| it - 1).or(node.phase);
        let text = |span| spelling::one_line(self.sources.text(span));
        let indices = written
            .indices
            .iter()
            .map(|it| format!("for {}", text(Span { end: it.ty.span.end, ..it.names[0].span })));
        node.caption = indices.chain(written.assertion.iter().map(|it| text(it.span))).collect();
        node.caption.extend(written.rank.iter().map(|it| format!("rank {}", text(it.span))));
        node.caption.extend(written.deadline.iter().map(|it| format!("within {}", text(it.span))));

        let mut parts = node.assertion.operands().to_vec();
        parts.extend((setting.guard != outer.guard).then_some(Formula::Atom(setting.guard)));
        parts
            .extend(written.assertion.as_ref().map(|it| self.assertion(it, &setting)).transpose()?);
        node.assertion = Formula::<Expr>::And(parts);
        if let Some(rank) = &written.rank {
            node.rank = self.rank(rank, &setting.scope)?;
        }
        if let Some(term) = &written.helpful {
            node.helpful = Some(self.helpful(term, proof, &setting)?);
        }
        if let Some(term) = &written.deadline {
            if written.helpful.is_some() {
                return refuse(term.span, "a node has a deadline or a helpful step, but not both");
            }
            node.helpful = Some(Helpful::Deadline(self.length_of_time(term, &setting.scope)?));
        }
        for edge in &written.edges {
            arrows.push((
                edge,
                edge.step.as_ref().map(|it| self.named_step(it, &setting.scope)).transpose()?,
            ));
        }
        if written.inner.is_empty() {
            drawing.nodes.push((node, arrows));
        } else {
            node.boxes.push([&[node.name.clone()], &node.caption[..]].concat());
            for inner in &written.inner {
                self.node(inner, proof, &setting, (node.clone(), arrows.clone()), drawing)?;
            }
        }
        match drawing.places.insert(&name.text, first..drawing.nodes.len()) {
            Some(_) if !name.text.is_empty() => declared_twice(name),
            _ => Ok(()),
        }
    }

    /// A step hides a lemma of the same name.
    fn helpful(
        &mut self,
        term: &'a Term,
        proof: &syntax::Proof,
        setting: &Setting<'a>,
    ) -> Result<Helpful> {
        match (self.named_step(term, &setting.scope), &*term.kind) {
            (Ok(step), _) => Ok(Helpful::Step(step)),
            (Err(_), TermKind::Name(name)) if name.text == "assume" => Ok(Helpful::Assumptions),
            (Err(_), TermKind::Name(name)) if let Ok(lemma) = self.goal_named(name) => {
                let is_inductive = proof.items.iter().any(|it| matches!(it.0, Item::Decreases(_)));
                let mut lemmas = proof.using.iter().chain(is_inductive.then_some(&proof.property));
                if lemmas.all(|it| it.text != name.text) {
                    return refuse(
                        name.span,
                        format!("`{lemma}` can help only if it stands after `using`"),
                    );
                }
                Ok(Helpful::Lemma(lemma))
            }
            (Err(refusal), _) => Err(refusal),
        }
    }

    fn acceptance(
        &mut self,
        clauses: &'a [Clause],
        setting: &Setting<'a>,
        drawing: &Drawing,
        nodes: &[Node],
    ) -> Result<Acceptance> {
        let sources = self.sources;
        // Those that are named with a step go by their places, and the others by their targets.
        let drawn = |named: &[(Name, syntax::Edge)], pairs: &mut Vec<_>, steps: &mut Vec<_>| {
            for (from, syntax::Edge { target: to, step, .. }) in named {
                let (known, targets) = (pairs.len() + steps.len(), drawing.find(to)?);
                let text = step.as_ref().map(|it| spelling::one_line(sources.text(it.span)));
                for source in drawing.find(from)? {
                    for (place, edge) in nodes[source].edges.iter().enumerate() {
                        let Some(target) = edge.target.filter(|it| targets.contains(it)) else {
                            continue;
                        };
                        match &text {
                            None => pairs.push((source, target)),
                            Some(text) if edge.step.as_ref().is_some_and(|it| it.text == *text) => {
                                steps.push((source, place))
                            }
                            Some(_) => {}
                        }
                    }
                }
                if pairs.len() + steps.len() == known {
                    let by = text.map(|it| format!(" by `{it}`")).unwrap_or_default();
                    return refuse(
                        from.span,
                        format!("there is no edge from `{}` to `{}`{by}", from.text, to.text),
                    );
                }
            }
            Ok(())
        };
        let (mut acceptance, mut ranks, mut usual) =
            (Acceptance::default(), vec![None; nodes.len()], Vec::new());
        for clause in clauses {
            match clause {
                Clause::Bad(pairs) => drawn(pairs, &mut acceptance.bad, &mut acceptance.bad_steps)?,
                Clause::Good(pairs) => {
                    drawn(pairs, &mut acceptance.good, &mut acceptance.good_steps)?
                }
                Clause::Rank(names, written) => {
                    let rank = self.rank(written, &setting.scope)?;
                    for name in names {
                        ranks[drawing.find(name)?].fill(Some(rank.clone()));
                    }
                    usual = if names.is_empty() { rank } else { usual };
                }
            }
        }
        acceptance.ranks =
            ranks.into_iter().map(|it| it.unwrap_or_else(|| usual.clone())).collect();
        align(self.exprs, acceptance.ranks.iter_mut().collect());
        Ok(acceptance)
    }
}
