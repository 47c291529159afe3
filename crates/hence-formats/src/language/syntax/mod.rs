//! A file as it is written.

pub mod abstraction;
mod mentions;
pub mod parts;
pub mod proof;

use crate::spelling;
use hence_logic::fol::{RBig, Tense};
use hence_logic::{Diagnostic, Extreme, Infix, Paths, Prefix, Span};
use hence_model::Strength;
use hence_model::system::extended::Time;
use hence_model::system::script::Tactic;
pub use mentions::{mentions, primed_operands};

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    /// The error that it is none of the `known` names, with the closest of those as help.
    pub fn not_found<'a>(
        &self,
        message: String,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        spelling::suggest(Diagnostic::at(self.span, message), &self.text, known)
    }
}

pub enum Declaration {
    Import {
        path: Name,
        alias: Option<Name>,
    },
    Constant(Constant),
    /// Without a definition it is uninterpreted.
    Type(Name, Option<Type>),
    Data(Data),
    Function(Function),
    Axiom(Option<Name>, Term),
    Operation(Name, Vec<Binder>, Term),
    System(System),
    Extension(Name, Vec<Member>),
}

pub struct Constant {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Option<Term>,
    pub condition: Option<Term>,
}

pub struct Data {
    pub name: Name,
    pub coinductive: bool,
    pub constructors: Vec<(Name, Vec<Binder>)>,
}

pub struct Function {
    pub name: Name,
    pub parameters: Vec<Binder>,
    pub result: Type,
    pub measure: Option<Term>,
    pub body: Option<Term>,
}

pub struct System {
    pub name: Name,
    pub synchronous: bool,
    pub time: Time,
    pub parameters: Vec<Constant>,
    pub members: Vec<Member>,
}

/// `a, b: T`.
pub struct Binder {
    pub names: Vec<Name>,
    pub ty: Type,
}

pub enum Member {
    Variables(Variables),
    Abbreviation(Name, Term),
    Init(Term),
    Rely(Term),
    Assume(Term),
    Law(Law),
    Action(Action),
    Process(Process),
    Invariant(Name, Term),
    Property(Name, Term),
    Proof(proof::Proof),
    Part(parts::Part),
    Conditional(parts::Conditional),
    Sync(parts::Sync),
    Contract(parts::Contract),
    ModularProof(parts::ModularProof),
    Fault(parts::Fault),
    Diagnosis(parts::Diagnosis),
    Propagation(parts::Propagation),
}

impl Member {
    /// If it is a proof of either kind, the name of its property.
    pub fn proved(&self) -> Option<&str> {
        match self {
            Self::Proof(it) => Some(&it.property.text),
            Self::ModularProof(it) => Some(&it.property.text),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Own,
    Input,
    Shared,
    Continuous,
    /// An input that is continuous.
    Signal,
    Clock,
}

/// A `flow`, or else a `progress` condition.
pub struct Law {
    pub is_flow: bool,
    pub condition: Term,
}

pub enum ScriptItem {
    /// Gives types to variables of the goals.
    Variables(Binder),
    Step(Tactic<Term>, Span),
}

pub struct Variables {
    pub role: Role,
    pub binder: Binder,
    pub value: Option<Term>,
    pub is_output: bool,
    /// It says that it always has that value.
    pub is_definition: bool,
}

impl Variables {
    pub fn new(role: Role, binder: Binder, value: Option<Term>) -> Self {
        Self { role, binder, value, is_output: false, is_definition: false }
    }
}

pub struct Action {
    pub name: Name,
    pub fairness: Option<Strength>,
    /// Where it says `urgent`, if it does.
    pub urgency: Option<Span>,
    pub index: Option<(Name, Type)>,
    pub parameters: Vec<Binder>,
    pub guard: Option<Term>,
    pub effect: Effect,
    pub span: Span,
}

pub enum Effect {
    Statements(Vec<Statement>),
    Relation { changes: Vec<Name>, relation: Term },
}

pub struct Process {
    pub name: Name,
    pub index: Option<(Name, Type)>,
    pub variables: Vec<Variables>,
    pub laws: Vec<Law>,
    pub body: Vec<Statement>,
}

pub struct Statement {
    pub labels: Vec<Name>,
    /// Where it says `urgent`, if it does.
    pub urgency: Option<Span>,
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    /// Each target with its value; `None` for any value.
    Assign(Vec<(Term, Option<Term>)>),
    Let(Name, Term),
    Skip,
    Noncritical,
    Await(Term),
    Assert(Term),
    Request(Term),
    Release(Term),
    Send {
        channel: Term,
        message: Term,
    },
    Receive {
        channel: Term,
        target: Term,
    },
    If(Term, Vec<Statement>, Vec<Statement>),
    While(Term, Vec<Statement>),
    Loop(Vec<Statement>),
    Select(Vec<Vec<Statement>>),
    Parallel(Vec<Vec<Statement>>),
    Atomic(Vec<Statement>),
}

pub struct Type {
    pub kind: Box<TypeKind>,
    pub span: Span,
}

impl Type {
    pub fn named(name: &str, span: Span) -> Self {
        Self { span, kind: TypeKind::Named(Name { text: name.into(), span }).into() }
    }
}

pub enum TypeKind {
    Named(Name),
    Range(Term, Term),
    Enum(Vec<Name>),
    /// An enumeration whose members are no names, so that others can have them too. `is` tests for one.
    Symbols(Vec<Name>),
    Bits(Term),
    Map(Type, Type),
    Set(Type),
    Sequence(Type),
    Record(Vec<Binder>),
    Channel {
        message: Type,
        capacity: Option<Term>,
        lossy: bool,
    },
}

/// An expression or a formula.
pub struct Term {
    pub kind: Box<TermKind>,
    pub span: Span,
}

impl Term {
    /// `a` and `i` for `a[i]`. Any other term is itself, with no index.
    pub fn split_index(&self) -> (&Self, Option<&Self>) {
        match &*self.kind {
            TermKind::Index(array, key) => (array, Some(key)),
            _ => (self, None),
        }
    }
}

pub enum TermKind {
    Bool(bool),
    Integer(RBig),
    Real(RBig),
    Name(Name),
    Not(Term),
    Negate(Term),
    Complement(Term),
    And(Vec<Term>),
    Or(Vec<Term>),
    Binary(Binary, Term, Term),
    /// `x in low..high`.
    Within(Term, Term, Term),
    Is(Term, Name),
    If(Term, Term, Term),
    Let(Vec<(Name, Term)>, Term),
    Quantified {
        universal: bool,
        binders: Vec<Binder>,
        body: Term,
    },
    Call(Name, Vec<Term>),
    /// `bits[width](value)`.
    ToBits(Term, Term),
    Field(Term, Name),
    Index(Term, Term),
    /// `map[key := value]`.
    Update(Term, Term, Term),
    Prime(Term),
    At(Term, Vec<Name>),
    List(Vec<Term>),
    Set(Vec<Term>),
    Record(Vec<(Name, Term)>),
    /// `[x: T :: e]`, or `{x: T :: p}` for a set.
    Comprehension {
        is_set: bool,
        name: Name,
        ty: Type,
        body: Term,
    },
    Prefix(Prefix, Window, Term),
    Infix(Infix, Window, Term, Term),
    LeadsTo(Term, Term),
    /// `immediately after` or `immediately before`.
    Immediately(Tense, Term),
    Modal(Modality, Term),
}

/// An operator of branching time.
pub enum Modality {
    Paths(Paths),
    Steps(Paths),
    Fixpoint(Extreme, Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Implies,
    Iff,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Concatenate,
    Multiply,
    Divide,
    Modulo,
}

/// The positions at which a temporal operator looks.
#[derive(Default)]
pub struct Window {
    pub strictly: bool,
    pub from: Option<Bound>,
    pub to: Option<Bound>,
    /// It starts where it ends.
    pub is_point: bool,
    /// How many occurrences it must have.
    pub times: Option<Term>,
}

pub struct Bound {
    pub distance: Term,
    pub is_included: bool,
}
