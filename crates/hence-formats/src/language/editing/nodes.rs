//! One node of a diagram, as fields of text and back.

use hence_logic::{Diagnostic, Sources, Span};
use serde::{Deserialize, Serialize};

use super::splice::Splices;
use crate::language::parse::{self, ATTRIBUTES, Field};
use crate::language::syntax::Term;
use crate::language::syntax::proof::{Edge, Item, Node};
use crate::language::{Result, quote};

/// A field is empty where nothing is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeText {
    pub name: String,
    /// The box around it. A node that is there already stays in its own.
    pub parent: Option<String>,
    pub indices: String,
    pub assertion: String,
    pub rank: String,
    pub helpful: String,
    pub within: String,
    pub phase: String,
    pub initial: bool,
    pub edges: Vec<EdgeText>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EdgeText {
    pub target: String,
    pub step: String,
    pub delay: bool,
}

#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub node: &'a Node,
    parent: Option<&'a Node>,
}

/// Those with names. Each box comes before what is in it.
pub fn flattened(items: &[(Item, Span)]) -> Vec<Written<'_>> {
    fn add<'a>(node: &'a Node, parent: Option<&'a Node>, all: &mut Vec<Written<'a>>) {
        all.push(Written { node, parent });
        node.inner.iter().for_each(|inner| add(inner, Some(node), all));
    }
    let mut all = Vec::new();
    for (item, _) in items {
        match item {
            Item::Node(node) if !node.name.text.is_empty() => add(node, None, &mut all),
            _ => {}
        }
    }
    all
}

impl EdgeText {
    pub(super) fn of(edge: &Edge, sources: &Sources) -> Self {
        let step = edge.step.as_ref().map_or("", |it| sources.text(it.span)).into();
        Self { target: edge.target.text.clone(), step, delay: edge.is_delay }
    }

    /// What follows `to`.
    pub(super) fn spelled(&self) -> String {
        let by = if self.step.is_empty() { "" } else { " by " };
        format!("{}{by}{}", quote(&self.target), self.step)
    }
}

impl Written<'_> {
    pub fn text(self, sources: &Sources) -> NodeText {
        let Self { node, parent } = self;
        let text = |span: Option<Span>| span.map_or("", |it| sources.text(it)).to_owned();
        let term = |term: &Option<Term>| text(term.as_ref().map(|it| it.span));
        let ends = node.indices.first().zip(node.indices.last());
        NodeText {
            name: node.name.text.clone(),
            parent: parent.map(|it| it.name.text.clone()),
            indices: text(
                ends.map(|(first, last)| Span { end: last.ty.span.end, ..first.names[0].span }),
            ),
            assertion: text(node.layout.assertion),
            rank: text(node.rank.as_ref().map(|it| it.span)),
            helpful: term(&node.helpful),
            within: term(&node.deadline),
            phase: node.phase.map(|it| it.to_string()).unwrap_or_default(),
            initial: node.is_initial,
            edges: node.edges.iter().map(|it| EdgeText::of(it, sources)).collect(),
        }
    }

    /// Turns its text, which says `old`, into one that says `new`.
    pub fn rewrite(self, old: &NodeText, new: &NodeText, splices: &mut Splices) {
        let (name, layout) = (self.node.name.span, &self.node.layout);
        let mut end = layout.assertion.map_or(layout.title.end, |it| it.end);
        if (&old.name, &old.indices) != (&new.name, &new.indices) {
            splices.rewrite(layout.title, new.title());
        }
        match layout.assertion {
            _ if old.assertion == new.assertion => {}
            Some(span) if !new.assertion.is_empty() => splices.replace(span, new.assertion.clone()),
            Some(_) => {
                splices.rewrite(Span { start: layout.title.end, end, ..name }, String::new())
            }
            None => splices.insert(end as usize, &format!(": {}", new.assertion)),
        }
        if old.attributes() == new.attributes() && old.edges == new.edges {
            return;
        }

        // Each clause that stays keeps its place, and the comma, the space and the comments before it.
        let (mut attributes, mut edges, start) = (new.attributes(), new.edges.clone(), end);
        let (mut clauses, mut text) = (Clauses::default(), String::new());
        let mut old_edges = old.edges.iter();
        for &(keyword, span) in &layout.clauses {
            let gap = splices.text(end as usize..span.start as usize);
            let kept = if keyword == "to" {
                let added =
                    attributes.extract_if(.., |it| layout.clauses.iter().all(|own| own.0 != it.0));
                text.extend(added.map(|it| format!(", {}", clauses.attribute(it.1))));
                let edge = old_edges.next().expect("each has a clause");
                let place = edges.iter().position(|it| it == edge);
                // One whose target is renamed, or whose step has changed, takes the place of the old one.
                let place = place.or_else(|| edges.iter().position(|it| !old.edges.contains(it)));
                let has_keyword = !splices.text(span.bytes()).starts_with(&*quote(&edge.target));
                place.map(|at| clauses.edge(&edges.remove(at), has_keyword))
            } else {
                let place = attributes.iter().position(|it| it.0 == keyword);
                place.map(|at| clauses.attribute(attributes.remove(at).1))
            };
            text += &match kept {
                Some(clause) => gap.to_owned() + &splices.respelled(span, &clause),
                None => splices.comments(end as usize..span.end as usize),
            };
            end = span.end;
        }
        text += &clauses.all(attributes, &edges);
        splices.replace(Span { start, end, ..name }, text);
    }
}

/// Spells clauses in turn. Edges of one kind share their `to`.
#[derive(Default)]
struct Clauses {
    /// Whether the last one is for a delay, if it is an edge.
    last_edge: Option<bool>,
}

impl Clauses {
    fn attribute(&mut self, text: String) -> String {
        self.last_edge = None;
        text
    }

    fn edge(&mut self, edge: &EdgeText, has_keyword: bool) -> String {
        let is_continued = self.last_edge.replace(edge.delay) == Some(edge.delay);
        let is_mistakable = ATTRIBUTES.split(' ').any(|it| it == edge.target);
        let keyword = match edge.delay {
            _ if is_continued && !has_keyword && !is_mistakable => "",
            true => "delay to ",
            false => "to ",
        };
        format!("{keyword}{}", edge.spelled())
    }

    fn all(mut self, attributes: Vec<(&str, String)>, edges: &[EdgeText]) -> String {
        let mut all = Vec::from_iter(attributes.into_iter().map(|it| self.attribute(it.1)));
        all.extend(edges.iter().map(|it| self.edge(it, false)));
        all.iter().map(|clause| format!(", {clause}")).collect()
    }
}

impl NodeText {
    /// With each field as it is to be written, or why one is not what it should be.
    pub(super) fn validated(&self) -> Result<Self> {
        let field = |what: &str, kind, text: &str| match text.trim() {
            "" => Ok(String::new()),
            _ => parse::field(kind, text).map_err(|it| Diagnostic {
                message: format!("in the {what}: {}", it.message),
                ..it
            }),
        };
        if ["", "goal"].contains(&self.name.trim()) {
            return Err(Diagnostic::unlocated("a node needs a name, other than `goal`"));
        }
        let edge = |it: &EdgeText| {
            Ok(EdgeText { step: field("step", Field::Step, &it.step)?, ..it.clone() })
        };
        Ok(Self {
            name: self.name.trim().into(),
            parent: self.parent.clone(),
            indices: field("indices", Field::Binders, &self.indices)?,
            assertion: field("assertion", Field::Term, &self.assertion)?,
            rank: field("rank", Field::Rank, &self.rank)?,
            helpful: field("helpful step", Field::Step, &self.helpful)?,
            within: field("deadline", Field::Term, &self.within)?,
            phase: field("phase", Field::Count, &self.phase)?,
            initial: self.initial,
            edges: self.edges.iter().map(edge).collect::<Result<_>>()?,
        })
    }

    fn title(&self) -> String {
        match &*self.indices {
            "" => quote(&self.name).into(),
            indices => format!("{}[{indices}]", quote(&self.name)),
        }
    }

    /// Each keyword with its clause.
    fn attributes(&self) -> Vec<(&'static str, String)> {
        let Self { rank, helpful, within, phase, .. } = self;
        let valued = [("rank", rank), ("helpful", helpful), ("within", within), ("phase", phase)];
        let valued = valued.into_iter().filter(|it| !it.1.is_empty());
        let initial = self.initial.then(|| ("initial", "initial".into()));
        valued
            .map(|(keyword, value)| (keyword, format!("{keyword} {value}")))
            .chain(initial)
            .collect()
    }

    pub(super) fn spelled(&self) -> String {
        let colon = if self.assertion.is_empty() { "" } else { ": " };
        let clauses = Clauses::default().all(self.attributes(), &self.edges);
        format!("node {}{colon}{}{clauses};", self.title(), self.assertion)
    }
}
