//! Expressions, types, declarations and statements as they are written.

use std::rc::Rc;

use hence_logic::{Arithmetic, Infix, Prefix, Span};

#[derive(Clone)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone)]
pub enum Kind {
    Number(i64),
    /// A floating-point number or a string.
    Real,
    Name(Rc<str>),
    Index(Rc<[Expr; 2]>),
    Member(Rc<Expr>, Name),
    Call(Rc<Expr>, Vec<Expr>),
    /// `x'`.
    Rate(Rc<Expr>),
    Not(Rc<Expr>),
    Binary(Operator, Rc<[Expr; 2]>),
    Junction(Junction, Vec<Expr>),
    Conditional(Rc<[Expr; 3]>),
    /// `a = b`, or `a += b` and the like.
    Assign(Option<Arithmetic>, Rc<[Expr; 2]>),
    /// `a++` or `a--`.
    Step(Arithmetic, Rc<Expr>),
    /// `forall`, `exists`, or with no junction `sum`.
    Quantified(Option<Junction>, Rc<Binder>, Rc<Expr>),
    Prefix(Prefix, Rc<Expr>),
    Infix(Infix, Rc<[Expr; 2]>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Junction {
    All,
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Arithmetic(Arithmetic),
    Relation(Relation),
    Power,
    Minimum,
    Maximum,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// `i : int[0, 3]`.
pub struct Binder {
    pub name: Name,
    pub ty: TypeName,
}

pub struct TypeName {
    pub base: Base,
    pub is_constant: bool,
    pub is_urgent: bool,
    pub is_broadcast: bool,
    pub span: Span,
}

pub enum Base {
    Int(Option<[Expr; 2]>),
    Scalar(Expr),
    Bool,
    Clock,
    Channel,
    /// `double`, `string` or `hybrid clock`.
    Real,
    Void,
    Named(Name),
    Record(Vec<Declaration>),
}

pub enum Dimension {
    /// A length, or the name of the type of the indices.
    Expr(Expr),
    Type(TypeName),
}

pub enum Initialiser {
    Expr(Expr),
    List(Vec<Initialiser>, Span),
}

pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub initial: Option<Initialiser>,
}

pub struct Declaration {
    pub is_typedef: bool,
    pub ty: TypeName,
    pub declarators: Vec<Declarator>,
}

pub struct Parameter {
    pub ty: Rc<TypeName>,
    pub is_reference: bool,
    pub declarator: Declarator,
}

pub struct Function {
    pub name: Name,
    pub result: TypeName,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Stmt>,
}

pub enum Stmt {
    Block(Vec<Stmt>),
    Declare(Declaration),
    Effect(Expr),
    If(Expr, Box<[Stmt; 2]>),
    While { test: Expr, tests_first: bool, body: Box<Stmt> },
    Each(Binder, Box<Stmt>),
    Return(Option<Expr>, Span),
    Assert(Expr),
}

impl Expr {
    pub fn number(value: i64, span: Span) -> Self {
        Self { kind: Kind::Number(value), span }
    }

    pub fn negated(self) -> Self {
        Self { span: self.span, kind: Kind::Not(self.into()) }
    }

    pub fn under(self, op: Prefix) -> Self {
        Self { span: self.span, kind: Kind::Prefix(op, self.into()) }
    }

    /// A chain of one junction stays flat, however long it is.
    pub fn joined(self, junction: Junction, other: Self) -> Self {
        let span = Span { end: other.span.end, ..self.span };
        let mut parts = match self.kind {
            Kind::Junction(inner, parts) if inner == junction => parts,
            _ => vec![self],
        };
        parts.push(other);
        Self { kind: Kind::Junction(junction, parts), span }
    }

    pub fn leads_to(self, other: Self) -> Self {
        self.negated().joined(Junction::Any, other.under(Prefix::Eventually)).under(Prefix::Always)
    }

    /// Without the function of a call.
    pub fn operands(&self) -> &[Self] {
        use Kind::*;
        match &self.kind {
            Number(_) | Real | Name(_) => &[],
            Member(one, _) | Rate(one) | Not(one) | Step(_, one) | Prefix(_, one) => {
                std::slice::from_ref(one)
            }
            Quantified(_, _, body) => std::slice::from_ref(body),
            Index(pair) | Binary(_, pair) | Assign(_, pair) | Infix(_, pair) => &pair[..],
            Conditional(three) => &three[..],
            Call(_, parts) | Junction(_, parts) => parts,
        }
    }
}

impl TypeName {
    pub fn plain(base: Base, span: Span) -> Self {
        Self { base, is_constant: false, is_urgent: false, is_broadcast: false, span }
    }
}
