//! A model as it is written, whether in XML or in XTA.

use std::rc::Rc;

use hence_logic::Span;
use hence_model::automata::Pace;

use crate::timed::syntax::{Binder, Declaration, Expr, Function, Name, Parameter, Stmt};

#[derive(Default)]
pub struct Document {
    pub items: Vec<Item>,
    /// The `system` line, by rising priority.
    pub system: Vec<Vec<Name>>,
    /// Something was read that only the syntax of version 3 has.
    pub has_old_syntax: bool,
    /// Something was read that it lacks.
    pub has_new_syntax: bool,
}

pub enum Item {
    Definition(Definition),
    Template(Template),
    Instance(Instance),
    /// Channels by rising priority. `None` is `default`.
    Priorities(Vec<Vec<Option<Expr>>>, Span),
}

pub enum Definition {
    Data(Box<Declaration>),
    Function(Rc<Function>),
}

pub struct Template {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub definitions: Vec<Definition>,
    pub locations: Vec<Location>,
    /// Where it has a branch point.
    pub branch_point: Option<Span>,
    pub initial: Option<Name>,
    pub edges: Vec<Edge>,
}

/// `name(parameters) = of(arguments)`.
pub struct Instance {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub of: Name,
    pub arguments: Vec<Expr>,
}

pub struct Location {
    /// What edges call it.
    pub id: Name,
    pub name: Name,
    pub pace: Pace,
    pub invariant: Option<Expr>,
}

pub struct Edge {
    pub span: Span,
    pub source: Name,
    pub target: Name,
    pub selections: Vec<Binder>,
    pub guard: Option<Expr>,
    pub sync: Option<(Expr, Direction)>,
    pub update: Vec<Stmt>,
    /// The guard, the synchronisation and the update as they are written.
    pub texts: [String; 3],
}

#[derive(Clone, Copy)]
pub enum Direction {
    Send,
    Receive,
}

impl Template {
    pub fn new(name: Name) -> Self {
        Self {
            name,
            parameters: Vec::new(),
            definitions: Vec::new(),
            locations: Vec::new(),
            branch_point: None,
            initial: None,
            edges: Vec::new(),
        }
    }
}

impl Edge {
    pub fn new(source: Name, target: Name, span: Span) -> Self {
        let (selections, update, texts) = Default::default();
        Self { span, source, target, selections, guard: None, sync: None, update, texts }
    }
}
