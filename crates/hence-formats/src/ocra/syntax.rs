//! A specification as it is written.

use hence_logic::{Infix, Prefix, Span};

use crate::language::syntax::{Binary, Name};

pub struct Specification {
    /// What `@requires` says, if it speaks of time.
    pub is_discrete: Option<bool>,
    pub components: Vec<Component>,
    /// The statements that ask for other analyses, and are left out.
    pub validations: Vec<Name>,
}

pub struct Component {
    pub name: Name,
    pub is_root: bool,
    pub ports: Vec<Port>,
    pub defines: Vec<(Name, Formula)>,
    pub contracts: Vec<Contract>,
    /// Each with the name of its component.
    pub subs: Vec<(Name, Name)>,
    pub connections: Vec<(Formula, Formula)>,
    pub constraints: Vec<Formula>,
    /// Each contract with those that refine it.
    pub refinements: Vec<(Name, Vec<Formula>)>,
}

pub struct Port {
    pub name: Name,
    pub kind: PortKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PortKind {
    Input,
    Output,
    Parameter,
}

pub enum Type {
    Boolean,
    Event,
    Integer,
    Real,
    Continuous,
    Range(Formula, Formula),
    Symbols(Vec<Name>),
}

pub struct Contract {
    pub name: Name,
    pub assumption: Formula,
    pub guarantee: Formula,
}

/// Or a term.
pub struct Formula {
    pub kind: Box<Kind>,
    pub span: Span,
}

pub enum Kind {
    Bool(bool),
    Number(String),
    /// With the subcomponent that has it, if any.
    Name(Option<Name>, Name),
    Not(Formula),
    Negate(Formula),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Binary(Binary, Formula, Formula),
    Prefix(Prefix, Formula),
    Infix(Infix, Formula, Formula),
    Call(Name, Formula),
    In(Formula, Vec<Formula>),
    If(Formula, Formula, Formula),
}
