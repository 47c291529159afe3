//! The syntax tree of a model, with macros and inlines already expanded.

use std::rc::Rc;

use hence_logic::{Arithmetic, Infix, Prefix, Span};

use crate::hoa::Automaton;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

/// A piece of syntax with the words that show it to the user.
#[derive(Clone, Debug)]
pub struct Phrase<T> {
    pub value: T,
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Model {
    pub globals: Vec<Global>,
    pub processes: Vec<Process>,
    pub formulas: Vec<LtlBlock>,
    pub ltl_option: Option<Phrase<Expression>>,
    pub invariant_option: Option<Phrase<Expression>>,
    pub automaton_option: Option<Automaton<Phrase<Expression>>>,
    /// The proctype and the label of each `P@label`.
    pub remote_labels: Vec<(Name, Name)>,
    pub mentions_last: bool,
    /// Where the text ends.
    pub end: Span,
}

#[derive(Debug)]
pub enum Global {
    Variables(Declaration),
    Typedef { name: Name, fields: Vec<Declaration> },
    Mtype { set: Option<Name>, members: Vec<Name> },
}

#[derive(Debug)]
pub struct LtlBlock {
    pub name: Option<Name>,
    pub formula: Phrase<Expression>,
}

/// Anything with a body.
#[derive(Debug)]
pub struct Process {
    pub role: Role,
    /// The keyword, if it has no name of its own.
    pub name: Name,
    /// How many instances there are at the start.
    pub active: Option<Expression>,
    /// A `D_proctype`.
    pub deterministic: bool,
    pub parameters: Vec<Declaration>,
    pub priority: Option<Expression>,
    pub provided: Option<Expression>,
    pub body: Sequence,
    /// The closing brace.
    pub end: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A proctype, or `init`.
    Process,
    Never,
    Trace,
    NoTrace,
}

#[derive(Debug)]
pub struct Declaration {
    pub base: Type,
    pub declarators: Vec<Phrase<Declarator>>,
}

#[derive(Clone, Debug)]
pub enum Type {
    Bit,
    Bool,
    Byte,
    Short,
    Int,
    Unsigned,
    Channel,
    Mtype(Option<Name>),
    Record(Name),
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    pub length: Option<Expression>,
    /// The bits of an `unsigned`.
    pub width: Option<Expression>,
    pub initialiser: Option<Initialiser>,
}

#[derive(Debug)]
pub enum Initialiser {
    Value(Expression),
    List(Vec<Expression>),
    Channel { capacity: Expression, fields: Vec<Type> },
}

pub type Sequence = Vec<Statement>;

#[derive(Debug)]
pub enum Statement {
    Simple(Phrase<Simple>),
    Declaration(Declaration),
    /// `xr` or `xs`.
    Exclusive(Vec<Reference>),
    Goto(Phrase<Name>),
    Break(Span),
    Labelled(Name, Box<Statement>),
    If(Choice),
    Do(Choice),
    Block(Block),
    Unless {
        main: Box<Statement>,
        escape: Box<Statement>,
        keyword: Span,
    },
    For(Box<For>),
    Select(Box<Select>),
}

#[derive(Debug)]
pub struct Choice {
    pub options: Vec<Sequence>,
    pub start: Span,
    pub end: Span,
}

#[derive(Debug)]
pub struct Block {
    pub kind: BlockKind,
    pub body: Sequence,
    pub start: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// Braces alone, or the body of an inline.
    Plain,
    Atomic,
    DStep,
}

#[derive(Debug)]
pub struct For {
    pub index: Phrase<Reference>,
    pub over: Iteration,
    pub body: Sequence,
    pub head: Span,
}

#[derive(Debug)]
pub enum Iteration {
    Range(Range),
    /// The indices of an array, or the messages in a channel.
    Members(Phrase<Reference>),
}

#[derive(Debug)]
pub struct Range {
    pub low: Phrase<Expression>,
    pub high: Phrase<Expression>,
}

#[derive(Debug)]
pub struct Select {
    pub target: Phrase<Reference>,
    pub range: Range,
    /// Outside any inline, with two literals and a name without `_`. SPIN expands such a `select`
    /// in another way, and other processes and formulas can see the difference.
    pub plain: bool,
    pub span: Span,
}

/// A statement that is one step.
#[derive(Clone, Debug)]
pub enum Simple {
    Condition(Expression),
    Else,
    Assign(Reference, Expression),
    Assert(Expression),
    Print { format: String, arguments: Vec<Expression> },
    Send { channel: Reference, values: Vec<Expression>, sorted: bool },
    Receive { receive: Receive, keeps: bool },
    SetPriority { process: Expression, priority: Expression },
}

#[derive(Clone, Debug)]
pub struct Receive {
    pub channel: Reference,
    pub fields: Vec<Field>,
    /// `??`.
    pub anywhere: bool,
}

#[derive(Clone, Debug)]
pub enum Field {
    /// A variable to store into, `_`, or an mtype name to match.
    Named(Reference),
    /// A literal or an `eval`.
    Match(Expression),
}

/// `a[i].b.c[j]`. It has at least one part.
#[derive(Clone, Debug)]
pub struct Reference {
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: Name,
    pub index: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: Box<Operation>,
    pub span: Span,
    /// The height of the tree.
    pub depth: usize,
    /// Whether it holds a temporal operator.
    pub temporal: bool,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Number(i64),
    Reference(Reference),
    Unary(Unary, Expression),
    Binary(Binary, [Expression; 2]),
    And(Vec<Expression>),
    Or(Vec<Expression>),
    /// `(condition -> then : otherwise)`.
    Conditional([Expression; 3]),
    Probe(Probe, Reference),
    Poll(Receive),
    Run(Run),
    Timeout,
    NonProgress,
    /// A question about the process with this number.
    Ask(Question, Expression),
    RemoteLabel(Remote, Name),
    RemoteVariable(Remote, Reference),
    Prefix(Prefix, Expression),
    Infix(Infix, [Expression; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Arithmetic(Arithmetic),
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug)]
pub enum Probe {
    Length,
    Empty,
    NotEmpty,
    Full,
    NotFull,
}

#[derive(Clone, Copy, Debug)]
pub enum Question {
    Enabled,
    Location,
    Priority,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub proctype: Name,
    pub arguments: Vec<Expression>,
    pub priority: Option<Expression>,
}

/// `P` or `P[pid]`.
#[derive(Clone, Debug)]
pub struct Remote {
    pub proctype: Name,
    pub pid: Option<Expression>,
}

impl Simple {
    pub fn skip(span: Span) -> Self {
        Self::Condition(Expression::number(1, span))
    }

    /// `target = target + amount`.
    pub fn step(target: &Reference, amount: i64) -> Self {
        let operands = [target.to_expression(), Expression::number(amount, target.span)];
        let sum = Operation::Binary(Binary::Arithmetic(Arithmetic::Add), operands);
        Self::Assign(target.clone(), Expression::new(sum, target.span))
    }
}

impl Reference {
    pub fn from_name(name: Name) -> Self {
        Self { span: name.span, parts: vec![Part { name, index: None }] }
    }

    /// Its text, if it is a name and no more.
    pub fn bare(&self) -> Option<&str> {
        match &self.parts[..] {
            [Part { name, index: None }] => Some(&name.text),
            _ => None,
        }
    }

    pub fn to_expression(&self) -> Expression {
        Expression::new(Operation::Reference(self.clone()), self.span)
    }

    fn indices(&self) -> impl Iterator<Item = &Expression> {
        self.parts.iter().filter_map(|part| part.index.as_ref())
    }
}

impl Expression {
    pub fn new(kind: Operation, span: Span) -> Self {
        let mut depth = 1;
        let mut temporal = match kind {
            Operation::Infix(Infix::Implies | Infix::Iff, _) => false,
            Operation::Infix(..) | Operation::Prefix(..) => true,
            _ => false,
        };
        kind.for_each_operand(|operand| {
            depth = depth.max(operand.depth + 1);
            temporal |= operand.temporal;
        });
        Self { kind: Box::new(kind), span, depth, temporal }
    }

    pub fn number(value: i64, span: Span) -> Self {
        Self::new(Operation::Number(value), span)
    }

    pub fn literal(&self) -> Option<i64> {
        match *self.kind {
            Operation::Number(value) => Some(value),
            _ => None,
        }
    }
}

impl Operation {
    fn for_each_operand(&self, mut visit: impl FnMut(&Expression)) {
        match self {
            Self::Number(_) | Self::Timeout | Self::NonProgress => {}
            Self::Reference(reference) | Self::Probe(_, reference) => {
                reference.indices().for_each(visit);
            }
            Self::Unary(_, operand) | Self::Ask(_, operand) | Self::Prefix(_, operand) => {
                visit(operand);
            }
            Self::Binary(_, pair) | Self::Infix(_, pair) => pair.iter().for_each(visit),
            Self::And(operands) | Self::Or(operands) => operands.iter().for_each(visit),
            Self::Conditional(operands) => operands.iter().for_each(visit),
            Self::Poll(receive) => {
                receive.channel.indices().for_each(&mut visit);
                for field in &receive.fields {
                    match field {
                        Field::Named(reference) => reference.indices().for_each(&mut visit),
                        Field::Match(value) => visit(value),
                    }
                }
            }
            Self::Run(run) => run.arguments.iter().chain(&run.priority).for_each(visit),
            Self::RemoteLabel(remote, _) => remote.pid.iter().for_each(visit),
            Self::RemoteVariable(remote, variable) => {
                remote.pid.iter().chain(variable.indices()).for_each(visit);
            }
        }
    }
}
