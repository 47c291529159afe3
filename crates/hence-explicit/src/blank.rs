//! Parts of a program that stand for no text: the automaton of a formula, and a raised system.

use hence_logic::{FileId, Span, Term};
use hence_model::{Action, Edge, Location, LocationId, Scope, Statement, Template};

/// They are never shown, so any span will do.
pub fn span() -> Span {
    Span::new(FileId::new(0), 0..0)
}

pub fn edge(guard: Term, body: Vec<Statement>, target: usize) -> Edge {
    Edge {
        span: span(),
        text: String::new(),
        yields_to: 0,
        guard,
        action: Action::Internal,
        body,
        output: Vec::new(),
        target: LocationId::new(target),
        keeps_control: false,
    }
}

pub fn location(number: i64) -> Location {
    let (labels, marks, edges) = Default::default();
    Location { span: span(), labels, marks, number, indivisible: false, edges }
}

pub fn template(locations: Vec<Location>, start: usize, provided: Term) -> Template {
    Template {
        name: String::new(),
        span: span(),
        parameters: Vec::new(),
        locals: Scope::default(),
        provided,
        locations,
        start: LocationId::new(start),
    }
}
