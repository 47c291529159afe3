//! A proof as it is written.

use hence_logic::Span;
use hence_model::system::proof::Method;

use super::{Binder, Name, ScriptItem, Term};

pub struct Proof {
    pub property: Name,
    pub method: Method,
    pub using: Vec<Name>,
    pub items: Vec<(Item, Span)>,
    /// From the name of the property to the end.
    pub span: Span,
    pub heading: Heading,
}

/// Where the parts of a proof stand.
#[derive(Clone, Copy)]
pub struct Heading {
    pub method: Span,
    /// From the end of the method to that of the last lemma.
    pub using: Span,
    pub whole: Span,
}

/// Where the parts of a node stand.
pub struct Layout {
    /// Its name and its indices.
    pub title: Span,
    pub assertion: Option<Span>,
    /// Each with its keyword. Each edge has one of its own.
    pub clauses: Vec<(&'static str, Span)>,
    pub whole: Span,
}

pub enum Item {
    Assertion(Term),
    Strengthen(usize),
    Decreases(Term),
    Node(Box<Node>),
    Acceptance(Vec<Clause>),
    Rank(Rank),
    Gain(Term),
    Show(Show),
    Part(super::abstraction::Part),
}

pub struct Show {
    /// `None` for `all`.
    pub condition: Option<String>,
    pub script: Vec<ScriptItem>,
    pub span: Span,
}

/// With inner nodes it is a box.
pub struct Node {
    /// Empty for a case of a rule.
    pub name: Name,
    pub indices: Vec<Binder>,
    pub assertion: Option<Term>,
    pub rank: Option<Rank>,
    pub helpful: Option<Term>,
    /// What follows `within`.
    pub deadline: Option<Term>,
    pub edges: Vec<Edge>,
    pub is_initial: bool,
    /// From 1.
    pub phase: Option<usize>,
    pub inner: Vec<Node>,
    pub layout: Layout,
}

pub struct Edge {
    pub target: Name,
    /// What follows `by`.
    pub step: Option<Term>,
    pub is_delay: bool,
}

pub struct Rank {
    /// Each with the amount by which it drops.
    pub components: Vec<(Term, Option<Term>)>,
    pub span: Span,
}

pub enum Clause {
    /// Each edge with its source.
    Bad(Vec<(Name, Edge)>),
    Good(Vec<(Name, Edge)>),
    /// For these nodes, or for all that have no other.
    Rank(Vec<Name>, Rank),
}

impl Node {
    pub fn named(name: Name) -> Self {
        let (indices, assertion, rank, helpful, deadline, edges, is_initial, phase, inner) =
            Default::default();
        let layout =
            Layout { title: name.span, assertion: None, clauses: Vec::new(), whole: name.span };
        Self {
            name,
            layout,
            indices,
            assertion,
            rank,
            helpful,
            deadline,
            edges,
            is_initial,
            phase,
            inner,
        }
    }
}
