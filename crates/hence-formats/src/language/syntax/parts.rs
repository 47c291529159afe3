//! Parts, contracts and faults, as they are written.

use hence_logic::Span;

use super::proof::Heading;
use super::{Member, Name, Term, Type, Window};

pub struct Part {
    pub name: Name,
    pub index: Option<(Name, Type)>,
    pub system: Name,
    pub arguments: Vec<Term>,
    /// Each port with what it is connected to.
    pub connections: Vec<(Name, Term)>,
}

pub struct Conditional {
    pub condition: Term,
    pub then: Vec<Member>,
    pub otherwise: Vec<Member>,
}

pub struct Sync {
    pub index: Option<(Name, Type)>,
    pub actions: Vec<Term>,
    pub span: Span,
}

pub struct Contract {
    pub name: Name,
    pub assumptions: Vec<Term>,
    pub guarantees: Vec<Term>,
    /// As `part.contract`. `None` for all contracts of all parts.
    pub refiners: Option<Vec<Term>>,
    pub probability: Option<f64>,
}

/// A proof by composition, or by induction on a `parameter`.
pub struct ModularProof {
    pub property: Name,
    pub parameter: Option<Name>,
    pub using: Vec<Name>,
    pub heading: Heading,
}

pub struct Fault {
    pub name: Name,
    pub condition: Term,
    pub probability: Option<f64>,
    /// Where no condition is written: an input of that name, and that it stays true unless it is transient.
    pub members: Vec<Member>,
}

pub struct Diagnosis {
    pub name: Name,
    pub fault: Term,
    pub observed: Vec<Term>,
    pub delay: Window,
    pub span: Span,
}

/// A timed failure propagation graph.
pub struct Propagation {
    pub name: Name,
    pub nodes: Vec<Event>,
    pub edges: Vec<Cause>,
}

pub struct Event {
    pub name: Name,
    /// `None` for a failure mode. A discrepancy needs all its edges, or else any.
    pub needs_all: Option<bool>,
    pub condition: Term,
}

pub struct Cause {
    pub source: Name,
    pub target: Name,
    /// The least delay and the greatest, each as the start of a window.
    pub earliest: Window,
    pub latest: Option<Window>,
    /// Where this is false, nothing spreads along the edge.
    pub mode: Option<Term>,
}
