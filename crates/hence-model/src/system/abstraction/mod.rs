//! Abstractions: finite systems that stand for another.
//!
//! A [`Recipe`] is what the user asks for, and an [`Abstraction`] is what is built from it. Nothing here
//! has been checked: `hence-audit` says what an abstraction must show.

mod operations;

use hence_logic::Span;
use hence_logic::fol::Expr;

use super::proof::NamedStep;
use super::{Choice, Command, Domain, Location, System, Variable, VariableId};
pub use operations::{Operation, Operations};

/// The predicates are the assertions of its proof.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// Each item as it was written.
    pub texts: Vec<String>,
    /// How many of the assertions and of the ranks are among those. The others have been found.
    pub given: [usize; 2],
    pub construction: Construction,
    /// How many nodes of the state graph are expanded.
    pub most_nodes: Option<usize>,
    pub observations: Vec<Observation>,
    /// The flags, enumerations and program counters that are not kept.
    pub hidden: Vec<Expr>,
    /// Abstract variables that only the `relations` tie to the system.
    pub related: Vec<Variable>,
    pub relations: Vec<Expr>,
    /// The indices of the processes of open families that are kept.
    pub kept: Vec<Expr>,
    pub stand_in: Option<StandIn>,
    pub operations: Operations,
    pub steps: Vec<(Steer, Span)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Construction {
    /// The abstract state graph, in which every node gives a value to everything that is observed.
    #[default]
    States,
    /// The same, where a node has only what is sure after a step.
    Monomials,
    /// Each transition on its own.
    Transitions,
}

/// A term with finitely many values, which becomes an abstract variable.
#[derive(Clone, Debug)]
pub struct Observation {
    pub name: String,
    pub term: Expr,
    pub domain: Domain,
    /// If it is a program counter: whose, and what its values stand for.
    pub process: Option<(String, Vec<Location>)>,
}

/// One process that stands for all those of a family that are not kept: a network invariant.
#[derive(Clone, Debug)]
pub struct StandIn {
    pub name: String,
    pub family: String,
    /// Each of its own variables, with what that says of those processes.
    pub variables: Vec<(Expr, Observation)>,
    pub actions: Vec<Action>,
}

/// A command whose assignments name their variables by symbol.
#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    pub choices: Vec<Choice>,
    pub guard: Expr,
    pub assignments: Vec<(Expr, Expr)>,
}

/// One step of a refinement by hand. Nodes go by their numbers.
#[derive(Clone, Debug)]
pub enum Steer {
    /// With no number, it splits every node.
    Split(Option<usize>, Divider),
    Rank(Expr),
    /// So many automatic rounds, or all that it takes.
    Refine(Option<usize>),
}

#[derive(Clone, Debug)]
pub enum Divider {
    Condition(Expr),
    Enabled(NamedStep),
    /// That a step leads from here to this node.
    Before(usize),
    /// That a step from this node leads here.
    After(usize),
}

#[derive(Clone, Debug)]
pub struct Abstraction {
    /// It has variables of its own, in the arena of the concrete system.
    pub system: System,
    /// Each abstract variable is in one.
    pub links: Vec<Link>,
    /// A condition on abstract states. Each reachable concrete state is related only to such.
    pub invariant: Expr,
    /// For each concrete transition, the abstract ones that may stand for it.
    pub matches: Vec<Vec<usize>>,
    /// For each abstract task, the concrete one with its index.
    pub duties: Vec<(usize, Vec<Expr>)>,
    /// Concrete conditions, each with an abstract one that is true wherever it may be.
    pub uppers: Vec<(Expr, Expr)>,
    /// Abstract steps that a concrete transition can follow from every related state.
    pub musts: Vec<(usize, Command)>,
}

#[derive(Clone, Debug)]
pub enum Link {
    Term(VariableId, Expr),
    /// A condition on these variables and the concrete state.
    Relation(Vec<VariableId>, Expr),
}

impl Construction {
    pub const NAMES: [(&'static str, Self); 3] = [
        ("states", Self::States),
        ("monomials", Self::Monomials),
        ("transitions", Self::Transitions),
    ];
}

impl Link {
    pub fn variables(&self) -> &[VariableId] {
        match self {
            Self::Term(variable, _) => std::slice::from_ref(variable),
            Self::Relation(variables, _) => variables,
        }
    }

    /// The term or the relation.
    pub fn tie(&self) -> Expr {
        let (Self::Term(_, tie) | Self::Relation(_, tie)) = self;
        *tie
    }
}
