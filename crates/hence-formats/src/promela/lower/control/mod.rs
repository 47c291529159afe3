//! Control flow: from nested statements to locations and edges.
//!
//! Where a process can stand decides the number of states and what formulas see, so this follows
//! SPIN closely. `build` gives each statement a [`Node`], and adds nodes where paths join. `connect`
//! then makes a location of each node at which a step can end. Jumps and joins are mostly passed
//! over, and the first statements of the options of a choice all start from the choice itself.

mod build;
mod choices;
mod connect;
mod labels;
mod loops;

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use hence_logic::{Span, index_type};
use hence_model::{Location, LocationId, Mark};

use super::initialisers::Initial;
use super::names::LocalScope;
use crate::promela::syntax::{Name, Simple};
pub use build::build;
pub use connect::connect;

/// After so many jumps in a row, which only a cycle of them has, the next one is a step.
const MOST_JUMPS: usize = 500;

index_type!(
    /// Nodes are numbered as they are completed, inner ones first, which is how `pc_value` counts.
    NodeId
);

pub struct Graph {
    pub locations: Vec<Location>,
    pub start: LocationId,
}

pub struct Flow<'a> {
    nodes: Vec<Node<'a>>,
    first: NodeId,
    /// Outer ones come before inner ones.
    escapes: Vec<Escape>,
    /// The node of each location so far.
    located: Vec<NodeId>,
}

pub struct Node<'a> {
    kind: Kind<'a>,
    text: Cow<'a, str>,
    span: Span,
    /// What follows in the text. For the last node of all, itself.
    next: NodeId,
    labels: Vec<&'a Name>,
    /// What its labels say. At the start of an option they say it of the statement's target.
    marks: Vec<Mark>,
    /// Marks that hold here and go no further.
    received_marks: Vec<Mark>,
    in_atomic: bool,
    /// In an `atomic`, and not its way out.
    keeps_control: bool,
    /// The `d_step` that it lies in.
    d_step: Option<NodeId>,
    /// The innermost `unless` that can interrupt it.
    escape: Option<usize>,
    location: Option<LocationId>,
}

enum Kind<'a> {
    Simple(Cow<'a, Simple>, LocalScope),
    /// A declaration after the first statement, with what it assigns.
    Declaration(Vec<Initial<'a>>),
    /// `goto` or `break`.
    Jump(NodeId),
    /// Leads to the next node: the end of a choice, or the head of a loop.
    Join,
    /// The first node of each option.
    Choice(Vec<NodeId>),
    /// The first node of the main part.
    Unless(NodeId),
    /// Braces, an `atomic` or the body of an inline.
    Block(Extent),
    DStep(Extent),
    End,
}

#[derive(Clone, Copy)]
struct Extent {
    first: NodeId,
    last: NodeId,
}

struct Escape {
    first: NodeId,
    outer: Option<usize>,
}

impl<'a> Index<NodeId> for Flow<'a> {
    type Output = Node<'a>;

    fn index(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Flow<'_> {
    fn index_mut(&mut self, id: NodeId) -> &mut Self::Output {
        &mut self.nodes[id.index()]
    }
}

impl Node<'_> {
    fn is_else(&self) -> bool {
        matches!(&self.kind, Kind::Simple(statement, _) if matches!(**statement, Simple::Else))
    }

    /// Where control goes from here, before jumps and joins are passed over.
    fn successor(&self) -> NodeId {
        match self.kind {
            Kind::Jump(target) | Kind::Unless(target) => target,
            _ => self.next,
        }
    }
}

impl Flow<'_> {
    fn locate(&mut self, node: NodeId) -> LocationId {
        *self.nodes[node.index()].location.get_or_insert_with(|| {
            self.located.push(node);
            LocationId::new(self.located.len() - 1)
        })
    }

    /// Where a step that leads to `node` ends. One that keeps control stops short of the way out of
    /// its `atomic`, so that a further step can give control up.
    fn settle(&self, mut node: NodeId, keeps_control: bool) -> NodeId {
        for _ in 0..MOST_JUMPS {
            let next = self[node].successor();
            let passable = matches!(self[node].kind, Kind::Jump(_) | Kind::Join | Kind::Unless(_));
            if !passable || keeps_control && !self[next].keeps_control {
                break;
            }
            node = next;
        }
        node
    }

    /// Where the step of `node` ends, and whether it keeps control for an `atomic`.
    fn after(&self, node: NodeId) -> (NodeId, bool) {
        let mut next = self[node].successor();
        let Some(d_step) = self[node].d_step else {
            return (self.settle(next, self[node].keeps_control), self[node].keeps_control);
        };
        for _ in 0..MOST_JUMPS {
            next = match self[next].kind {
                _ if self[next].d_step.is_none() => {
                    let keeps_control = self[d_step].keeps_control;
                    return (self.settle(next, keeps_control), keeps_control);
                }
                Kind::Jump(_) | Kind::Join => self[next].successor(),
                Kind::Block(body) => body.first,
                _ => break,
            };
        }
        (next, false)
    }
}
