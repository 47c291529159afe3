//! Written proofs, as a reader makes them. Nothing here has been checked: `hence-audit` says what a
//! proof must show.

use std::collections::BTreeMap;

use hence_logic::fol::Expr;
use hence_logic::{Formula, Span};

use super::abstraction::{Abstraction, Recipe};

/// What a model says about proving its goals. It has no bearing on what they mean.
#[derive(Clone, Debug, Default)]
pub struct Book {
    /// They are in the constraints and the domains already.
    pub axioms: Vec<Axiom>,
    /// What the types say of every reachable state, beyond the domains and the constraints. It has
    /// quantifiers, which would burden the engines.
    pub types: Vec<Expr>,
    /// By the names of their goals.
    pub proofs: BTreeMap<String, Proof>,
    /// For the temporal goals that have a proof or serve in one.
    pub statements: BTreeMap<String, Statement>,
    /// The assumptions of a clocked system, which has them in its extension.
    pub assumptions: Vec<Formula<Expr>>,
}

#[derive(Clone, Debug)]
pub struct Axiom {
    /// Its text, if it has no name.
    pub name: String,
    pub span: Span,
    pub condition: Expr,
}

/// A temporal goal with its leading `forall`s taken off: the formula is true of every run that counts,
/// for all values of the parameters that meet the guard.
#[derive(Clone, Debug)]
pub struct Statement {
    pub parameters: Vec<Expr>,
    pub guard: Expr,
    pub formula: Formula<Expr>,
}

/// Its assertions may look into the past, and may mention the parameters of its statement.
#[derive(Clone, Debug)]
pub struct Proof {
    pub span: Option<Span>,
    /// Or why it cannot be checked.
    pub method: Result<Method, String>,
    /// The goals that it takes for granted.
    pub using: Vec<String>,
    /// An integer. The proof takes its own goal for granted at the parameters that make this lower, and not negative.
    pub measure: Option<Expr>,
    /// The auxiliary assertions of a rule for safety, or the predicates of an abstraction.
    pub assertions: Vec<Formula<Expr>>,
    /// How often invariance may add weakest preconditions to them.
    pub strengthenings: usize,
    /// Those of a diagram, or the cases of a rule for response.
    pub nodes: Vec<Node>,
    pub acceptance: Vec<Acceptance>,
    /// For an escape: what each move lowers, unless it lasts for the gain, which is 1 if it is not given.
    /// For an abstraction: each on its own cannot drop for ever, unless it also rises.
    pub rank: Vec<Rank>,
    pub gain: Option<Expr>,
    pub shows: Vec<super::script::Show>,
    pub recipe: Recipe,
    /// What has been built from the recipe.
    pub abstraction: Option<Box<Abstraction>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Validity,
    Invariance,
    WaitFor,
    BackTo,
    Causality,
    Response,
    Chain,
    WellFounded,
    Diagram,
    GeneralizedDiagram,
    PredicateDiagram,
    Escape,
    Abstraction,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub span: Option<Span>,
    /// The name and the caption of each box around it, outermost first. What they say is part of the node already.
    pub boxes: Vec<Vec<String>>,
    /// Its own assertion and rank as they were written, for a picture.
    pub caption: Vec<String>,
    /// With these, there is a node for each of their values.
    pub indices: Vec<Expr>,
    pub assertion: Formula<Expr>,
    /// Compared lexicographically.
    pub rank: Vec<Rank>,
    pub helpful: Option<Helpful>,
    pub edges: Vec<Edge>,
    pub is_initial: bool,
    /// In a wait-for diagram, which operand of the formula it implies, from 0 at the left.
    pub phase: Option<usize>,
    /// In a generalized diagram, the truth values that the atoms cannot have together in it.
    pub excluded: Vec<Vec<(usize, bool)>>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    /// `None` for the goal.
    pub target: Option<usize>,
    /// The only step that may follow it. In a generalized diagram, the fair step that must.
    pub step: Option<NamedStep>,
    /// In a predicate diagram, whether it is for the tick alone, or for all other transitions.
    pub is_delay: Option<bool>,
}

/// What gets a run out of a node.
#[derive(Clone, Debug)]
pub enum Helpful {
    Step(NamedStep),
    /// A response property among the lemmas.
    Lemma(String),
    /// The response properties that the system assumes.
    Assumptions,
    /// Time itself. This real is not negative, and falls at least as fast as time passes.
    Deadline(Expr),
}

/// An action or a statement, with its index if it has one.
#[derive(Clone, Debug)]
pub struct NamedStep {
    pub text: String,
    pub cases: Vec<StepCase>,
}

/// A transition that is the step in the states where `when` is true, if its choices from
/// `first_choice` on are `index`.
#[derive(Clone, Debug)]
pub struct StepCase {
    pub when: Expr,
    pub transition: usize,
    pub first_choice: usize,
    pub index: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Rank {
    /// It is never negative, and counts as lower only by a constant amount or more.
    Number { value: Expr, least_drop: Expr },
    /// The values of `element` that make `member` true, which must be finitely many in any state.
    Set { element: Vec<Expr>, member: Expr },
}

/// A run of a generalized diagram takes bad edges only finitely often, or good ones again and again.
#[derive(Clone, Debug, Default)]
pub struct Acceptance {
    /// Each from one node to another.
    pub bad: Vec<(usize, usize)>,
    pub good: Vec<(usize, usize)>,
    /// Single edges with a step, each as a node and a place among its edges. Only that step follows a bad one.
    pub bad_steps: Vec<(usize, usize)>,
    pub good_steps: Vec<(usize, usize)>,
    /// One for each node.
    pub ranks: Vec<Vec<Rank>>,
}

impl Method {
    pub const NAMES: [(&'static str, Self); 13] = [
        ("validity", Self::Validity),
        ("invariance", Self::Invariance),
        ("wait_for", Self::WaitFor),
        ("back_to", Self::BackTo),
        ("causality", Self::Causality),
        ("response", Self::Response),
        ("chain", Self::Chain),
        ("well_founded", Self::WellFounded),
        ("diagram", Self::Diagram),
        ("generalized_diagram", Self::GeneralizedDiagram),
        ("predicate_diagram", Self::PredicateDiagram),
        ("escape", Self::Escape),
        ("abstraction", Self::Abstraction),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|it| it.1 == self).expect("each has a name").0
    }
}

impl Statement {
    pub fn plain(formula: Formula<Expr>) -> Self {
        Self { parameters: Vec::new(), guard: Expr::TRUE, formula }
    }
}

impl Proof {
    /// By the basic form of `method`, with no lemma.
    pub fn by(method: Method) -> Self {
        let (span, using, assertions, strengthenings, nodes, acceptance, rank, gain, shows) =
            Default::default();
        Self {
            span,
            method: Ok(method),
            using,
            measure: None,
            assertions,
            strengthenings,
            nodes,
            acceptance,
            rank,
            gain,
            shows,
            recipe: Recipe::default(),
            abstraction: None,
        }
    }
}

impl Node {
    pub fn new(name: impl Into<String>, assertion: Formula<Expr>) -> Self {
        Self {
            name: name.into(),
            span: None,
            boxes: Vec::new(),
            caption: Vec::new(),
            indices: Vec::new(),
            assertion,
            rank: Vec::new(),
            helpful: None,
            edges: Vec::new(),
            is_initial: false,
            phase: None,
            excluded: Vec::new(),
        }
    }
}

impl Edge {
    pub fn to(target: Option<usize>) -> Self {
        Self { target, step: None, is_delay: None }
    }
}

impl Rank {
    /// The same with each term about the state replaced.
    #[must_use]
    pub fn map(&self, mut image: impl FnMut(Expr) -> Expr) -> Self {
        match *self {
            Self::Number { value, least_drop } => Self::Number { value: image(value), least_drop },
            Self::Set { ref element, member } => {
                Self::Set { element: element.clone(), member: image(member) }
            }
        }
    }
}
