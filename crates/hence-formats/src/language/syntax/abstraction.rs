//! The items of a proof by abstraction, as they are written.

use hence_logic::Span;
use hence_model::system::abstraction::Construction;

use super::{Action, Binder, Name, Term, Type, Variables};

/// Beside predicates and ranks.
pub enum Part {
    Named(Name, Term),
    /// What is replaced, the function that abstracts it, and its further arguments.
    As(Replaced, Name, Vec<Term>),
    Hide(Vec<Term>),
    Keep(Vec<Term>),
    Construction(Construction),
    MostNodes(usize),
    Variables(Binder),
    Relate(Term),
    StandIn(StandIn),
}

pub enum Replaced {
    Terms(Vec<Term>),
    /// Each variable, field or element that has it.
    Type(Type),
}

pub struct StandIn {
    pub name: Name,
    pub family: Name,
    pub variables: Vec<Variables>,
    pub actions: Vec<Action>,
}

/// What `hence abstract` adds to the proof of a property.
pub struct Steering {
    /// With none, it claims nothing.
    pub property: Option<Name>,
    pub using: Vec<Name>,
    pub items: Vec<(super::proof::Item, Span)>,
    pub steps: Vec<(Step, Span)>,
}

pub enum Step {
    /// With no number, it splits all nodes.
    Split(Option<usize>, Divider),
    Rank(Term),
    Refine(Option<usize>),
}

pub enum Divider {
    Condition(Term),
    Enabled(Term),
    Before(usize),
    After(usize),
}
