//! Modules as they are written.

use hence_logic::fol::{IBig, RBig};
use hence_logic::{Extreme, Span};

/// The built-in functions, each with its number of arguments. `count` takes any number.
pub const FUNCTIONS: [(&str, usize); 17] = [
    ("next", 1),
    ("abs", 1),
    ("bool", 1),
    ("floor", 1),
    ("signed", 1),
    ("sizeof", 1),
    ("toint", 1),
    ("unsigned", 1),
    ("word1", 1),
    ("extend", 2),
    ("max", 2),
    ("min", 2),
    ("resize", 2),
    ("swconst", 2),
    ("uwconst", 2),
    ("READ", 2),
    ("WRITE", 3),
];

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Module<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Name<'a>>,
    pub items: Vec<Item<'a>>,
}

pub enum Item<'a> {
    Variable(Role, Node<'a>, Type<'a>),
    /// With the types of its parameters, and that of its result.
    Function(Node<'a>, Vec<Type<'a>>, Type<'a>),
    Define(Node<'a>, Node<'a>),
    Constant(String),
    Isa(Name<'a>),
    Assign(Timing, Node<'a>, Node<'a>),
    /// `INIT`, `TRANS` or `INVAR`.
    Constraint(Timing, Node<'a>),
    Justice(Node<'a>),
    Compassion(Node<'a>, Node<'a>),
    Specification(Specification<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    State,
    Frozen,
    Input,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Init,
    Next,
    Always,
}

pub struct Specification<'a> {
    pub logic: Logic,
    pub name: Option<String>,
    /// On one line.
    pub text: String,
    pub span: Span,
    /// One formula, or the two of a `COMPUTE`; or else what is not supported.
    pub formulas: Result<Vec<Node<'a>>, String>,
    /// The instance after `IN`.
    pub context: Option<Node<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    Invariant,
    Ctl,
    Ltl,
    Psl,
    Compute(Extreme),
}

#[derive(Clone)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub span: Span,
}

#[derive(Clone)]
pub enum TypeKind<'a> {
    Boolean,
    Integer,
    Real,
    Word {
        is_signed: bool,
        width: Node<'a>,
    },
    Range(Node<'a>, Node<'a>),
    Enumeration(Vec<Node<'a>>),
    /// The type of the index, and that of an element.
    Array(Box<[Type<'a>; 2]>),
    /// That of a variable.
    Of(Node<'a>),
    Instance {
        module: Name<'a>,
        arguments: Vec<Node<'a>>,
        is_process: bool,
    },
}

/// An expression or a formula.
#[derive(Clone)]
pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
    pub is_temporal: bool,
    pub height: usize,
}

#[derive(Clone)]
pub enum Kind<'a> {
    Bool(bool),
    Integer(IBig),
    Real(RBig),
    Word {
        value: IBig,
        width: u32,
        is_signed: bool,
    },
    Name(&'a str),
    Member(Box<Node<'a>>, &'a str),
    Index(Box<[Node<'a>; 2]>),
    /// By its spelling. `&` and `|` take any number of operands, and `case` takes pairs. A set is
    /// `{}`, a list of elements `[]`, and a selection of bits `[:]`.
    Operator(&'a str, Vec<Node<'a>>),
    Call(&'a str, Vec<Node<'a>>),
    /// The name of a function from `FUN`, and then its arguments.
    Apply(Vec<Node<'a>>),
    ConstantArray(Box<(Type<'a>, Node<'a>)>),
    /// By its spelling in `LTLSPEC` or `CTLSPEC`, or `W`, `AU` or `EU`.
    Temporal(&'a str, Option<Bounds>, Vec<Node<'a>>),
    /// An operator of LTL, the one or two ends of its window, and its operands.
    Windowed(&'a str, Vec<Node<'a>>, Vec<Node<'a>>),
    /// PSL's `forall` (with `&`) or `forany` (with `|`): a name, a set, and a formula.
    Replicated(&'a str, &'a str, Box<[Node<'a>; 2]>),
    /// Some match of the sequence starts here, and ends where the formula holds. If it is weak, a
    /// match that is never finished and never fails will do.
    Match {
        sequence: Box<Sequence<'a>>,
        then: Box<Node<'a>>,
        is_weak: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub first: u64,
    pub last: u64,
}

/// The regular expressions of PSL that LTL can express.
#[derive(Clone)]
pub enum Sequence<'a> {
    Once(Node<'a>),
    /// Any number of states that meet the condition.
    Star(Node<'a>),
    /// Up to and including the first state that meets it.
    Goto(Node<'a>),
    Repeat(Box<Self>, Bounds),
    Concatenation(Vec<Self>),
    /// Each part starts in the last state of the one before.
    Fusion(Vec<Self>),
    Union(Vec<Self>),
    /// The parts start together, and all are bounded. The match ends when the last has ended.
    Conjunction(Vec<Self>),
    /// The same, but they also end together.
    Intersection(Vec<Self>),
}

impl Sequence<'_> {
    /// Whether its matches have a greatest length.
    pub fn is_bounded(&self) -> bool {
        match self {
            Self::Once(_) | Self::Conjunction(_) | Self::Intersection(_) => true,
            Self::Star(_) | Self::Goto(_) => false,
            Self::Repeat(part, _) => part.is_bounded(),
            Self::Concatenation(parts) | Self::Fusion(parts) | Self::Union(parts) => {
                parts.iter().all(Self::is_bounded)
            }
        }
    }
}

impl<'a> Node<'a> {
    pub fn new(kind: Kind<'a>, span: Span) -> Self {
        let is_temporal = match &kind {
            Kind::Temporal(..) | Kind::Windowed(..) | Kind::Replicated(..) | Kind::Match { .. } => {
                true
            }
            Kind::Operator(_, parts) => parts.iter().any(|part| part.is_temporal),
            _ => false,
        };
        let below = match &kind {
            Kind::Operator(_, parts)
            | Kind::Call(_, parts)
            | Kind::Apply(parts)
            | Kind::Temporal(_, _, parts)
            | Kind::Windowed(_, _, parts) => parts,
            Kind::Index(pair) | Kind::Replicated(_, _, pair) => &pair[..],
            Kind::Member(part, _) | Kind::Match { then: part, .. } => std::slice::from_ref(&**part),
            _ => &[],
        };
        let height = below.iter().map(|part| part.height + 1).max().unwrap_or(0);
        Self { kind, span, is_temporal, height }
    }

    pub fn negated(self) -> Self {
        let span = self.span;
        Self::new(Kind::Operator("!", vec![self]), span)
    }

    pub fn is_path(&self) -> bool {
        match &self.kind {
            Kind::Name(_) => true,
            Kind::Member(whole, _) => whole.is_path(),
            Kind::Index(pair) => pair[0].is_path(),
            _ => false,
        }
    }

    /// Its text, if it is a name, perhaps with dots and literal indices.
    pub fn spelling(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some((*name).into()),
            Kind::Member(whole, name) => Some(format!("{}.{name}", whole.spelling()?)),
            Kind::Index(pair) => match &pair[1].kind {
                Kind::Integer(index) => Some(format!("{}[{index}]", pair[0].spelling()?)),
                _ => None,
            },
            _ => None,
        }
    }
}
