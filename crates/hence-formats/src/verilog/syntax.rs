//! The part of SystemVerilog that is understood. Whatever else the grammar allows is kept as
//! `Refused`, which is an error only if the design comes to use it.

use std::rc::Rc;

use hence_logic::fol::{RBig, UBig};
use hence_logic::{Diagnostic, Span};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

/// What directives say of the modules after them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub timescale: Timescale,
    /// Each net must be declared.
    pub is_strict: bool,
    /// The variables of blocks and tasks start afresh each time.
    pub is_automatic: bool,
}

/// As powers of ten of a femtosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timescale {
    pub unit: i32,
    pub precision: i32,
}

pub const UNITS_OF_TIME: [&str; 6] = ["fs", "ps", "ns", "us", "ms", "s"];

pub fn exponent_of_time(unit: &str) -> Option<i32> {
    UNITS_OF_TIME.iter().position(|&it| it == unit).map(|it| 3 * it as i32)
}

impl Timescale {
    /// Of `1ns`, `10ps` and their like.
    pub fn exponent(text: &str) -> Option<i32> {
        let unit = text.strip_prefix('1')?.trim_start_matches('0');
        let zeros = text.len() - unit.len() - 1;
        Some(exponent_of_time(unit).filter(|_| zeros < 3)? + zeros as i32)
    }
}

impl Default for Timescale {
    /// The standard leaves it to the tool. This is a nanosecond, as in most.
    fn default() -> Self {
        Self { unit: 6, precision: 6 }
    }
}

/// All files together.
#[derive(Default)]
pub struct Library {
    /// Modules and interfaces.
    pub modules: Vec<Module>,
    pub packages: Vec<Module>,
    /// What lies outside them.
    pub items: Vec<Item>,
    /// Each instance with the module that it is bound into.
    pub binds: Vec<(Name, Item)>,
    /// The names of the modules that have an instance somewhere.
    pub instantiated: Vec<Name>,
    /// The text for a simulator, without what only a verifier reads.
    pub plain_text: String,
}

pub struct Module {
    pub name: Name,
    pub is_interface: bool,
    pub settings: Settings,
    pub ports: Vec<Name>,
    pub items: Vec<Item>,
}

pub enum Item {
    Declaration(Declaration),
    /// A package, and one of its names or all.
    Import(Name, Option<Name>),
    Routine(Routine),
    /// A `property`, a `sequence` or a `let`.
    Abbreviation(Abbreviation),
    Modport(Name),
    DefaultClock(Vec<Event>),
    DefaultDisable(Term),
    Instance(Instance),
    Defparam(Term, Term),
    Assign {
        target: Term,
        value: Term,
        delay: Option<Term>,
    },
    Process(Process),
    Assertion(Statement),
    Loop(Box<GenerateLoop>),
    /// The first block whose condition is true, or that has none.
    Choice(Vec<(Option<Term>, Generated)>),
    Refused(Diagnostic),
}

#[derive(Clone)]
pub struct Declaration {
    pub name: Name,
    pub kind: DeclarationKind,
    pub direction: Option<Direction>,
    pub ty: Rc<DataType>,
    /// The unpacked ones.
    pub dimensions: Vec<Dimension>,
    pub value: Option<Term>,
    pub delay: Option<Term>,
    pub freedom: Option<Freedom>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Net,
    Variable,
    /// One that is said to be `automatic` or `static`.
    Automatic,
    Static,
    Event,
    Genvar,
    Parameter {
        is_local: bool,
    },
    /// Its value is a type. A `typedef` is a local one.
    Type {
        is_local: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
    Both,
}

/// What an attribute or `rand` says of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    Constant,
    Sequence,
    GlobalClock,
}

pub struct DataType {
    pub base: Base,
    pub is_signed: Option<bool>,
    pub dimensions: Vec<Dimension>,
    pub span: Span,
}

pub enum Base {
    Implicit,
    Bit,
    /// Of this width, and whether it is signed unless told otherwise.
    Integer(u32, bool),
    Named(Term),
    /// A port that takes any interface.
    Interface,
    Enum(Rc<DataType>, Vec<(Name, Option<Term>)>),
    Struct {
        fields: Vec<Declaration>,
        is_union: bool,
    },
    Refused(String),
}

/// With no `right`, it is a size.
#[derive(Clone)]
pub struct Dimension {
    pub left: Term,
    pub right: Option<Term>,
}

/// A function or a task. Its ports are the declarations that have a direction.
pub struct Routine {
    pub name: Name,
    pub is_task: bool,
    pub result: Option<Rc<DataType>>,
    /// `None` if it has the lifetime of its module.
    pub is_automatic: Option<bool>,
    pub body: Block,
}

pub struct Abbreviation {
    pub name: Name,
    pub parameters: Vec<Declaration>,
    pub body: Term,
}

pub struct Instance {
    pub module: Name,
    pub name: Name,
    pub dimension: Option<Dimension>,
    pub parameters: Vec<Argument>,
    pub connections: Vec<Argument>,
    /// Where `.*` is, with a name for each port of the module once that is known.
    pub wildcard: Option<Span>,
}

#[derive(Clone)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Option<Term>,
    pub span: Span,
}

pub struct GenerateLoop {
    pub counter: Name,
    pub first: Term,
    pub test: Term,
    pub next: Term,
    pub body: Generated,
}

pub struct Generated {
    /// `None` for a block that is just one more conditional, and so has no scope.
    pub name: Option<Name>,
    pub items: Vec<Item>,
}

pub struct Process {
    pub kind: ProcessKind,
    /// As `always_comb` does, and `always @*` does not.
    pub runs_at_once: bool,
    pub body: Statement,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessKind {
    Initial,
    /// Its body is the loop that runs for ever.
    Always,
}

pub struct Statement {
    pub kind: Box<StatementKind>,
    pub span: Span,
    /// Whether it has a delay or an event control in it, or calls a task, which may.
    pub may_wait: bool,
}

pub struct Block {
    pub name: Option<Name>,
    pub items: Vec<Item>,
    pub statements: Vec<Statement>,
}

pub enum StatementKind {
    Block(Block),
    Assign {
        target: Term,
        value: Term,
        is_blocking: bool,
        control: Option<Control>,
    },
    /// The first arm whose condition is true, or that has none.
    If(Vec<(Option<Term>, Statement)>),
    /// An arm without labels is the default.
    Case {
        kind: CaseKind,
        subject: Term,
        arms: Vec<(Vec<Term>, Statement)>,
    },
    Loop(Loop),
    Foreach {
        array: Term,
        counters: Vec<Option<Name>>,
        body: Statement,
    },
    Call(Term),
    Controlled(Control, Statement),
    Trigger(Term),
    Disable(Name),
    Return(Option<Term>),
    Break,
    Continue,
    Assertion(Assertion),
    Refused(Diagnostic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseKind {
    Exact,
    /// `casez`.
    WithoutZ,
    /// `casex`.
    WithoutUnknown,
    Inside,
}

pub struct Loop {
    pub start: Vec<Statement>,
    pub test: Test,
    pub step: Vec<Statement>,
    pub body: Statement,
}

pub enum Test {
    Forever,
    Before(Term),
    After(Term),
    Count(Term),
}

pub enum Control {
    Delay(Term),
    Events(Vec<Event>),
    /// `@*`, and what `always_comb` means.
    Reads,
    Wait(Term),
}

#[derive(Clone)]
pub struct Event {
    /// Whether it is the rising one. With none, any change counts.
    pub edge: Option<bool>,
    pub signal: Term,
}

pub struct Assertion {
    pub label: Option<Name>,
    pub role: Role,
    pub is_concurrent: bool,
    pub is_deferred: bool,
    pub body: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Assert,
    Assume,
    Cover,
}

/// An expression, a sequence or a property. Only a name's declaration tells which.
#[derive(Clone)]
pub struct Term {
    pub kind: Rc<TermKind>,
    pub span: Span,
}

pub enum TermKind {
    Literal(Literal),
    /// `'0` and its like, as a literal of one bit.
    Fill(Literal),
    /// With its unit, if it is a time.
    Real(RBig, Option<i32>),
    Name(Name),
    InPackage(Name, Name),
    Field(Term, Name),
    Index(Term, Term),
    Slice(Term, Slicing, Term, Term),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    Conditional(Term, Term, Term),
    Concatenation(Vec<Term>),
    Replication(Term, Term),
    /// `'{ .. }`. The key `default` is a name.
    Pattern(Vec<(Option<Term>, Term)>),
    Inside(Term, Vec<Term>),
    /// `[low : high]` in a set, where `$` is left out.
    Between(Option<Term>, Option<Term>),
    Call(Term, Vec<Argument>),
    System(Name, Vec<Argument>),
    Cast(Term, Term),
    Type(Rc<DataType>),
    Temporal(Temporal),
    Refused(String),
}

/// The bits of `unknown` are x, or z where `value` has them too.
#[derive(Clone)]
pub struct Literal {
    pub value: UBig,
    pub unknown: UBig,
    pub width: u32,
    pub is_signed: bool,
    pub is_sized: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slicing {
    Ends,
    Upwards,
    Downwards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Invert,
    Not,
    All,
    Any,
    Parity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Less,
    Equal,
    /// `===`.
    Identical,
    /// `==?`.
    Matches,
    And,
    Or,
}

pub enum Temporal {
    Clocked(Vec<Event>, Term),
    Disabled(Term, Term),
    /// `left ##count right`.
    Delay(Option<Term>, Count, Term),
    Repeat(Repetition, Term, Count),
    Infix(Connective, Term, Term),
    Not(Term),
    FirstMatch(Term),
    /// `strong(..)` or `weak(..)`.
    Strength(bool, Term),
    /// `always`, of which `nexttime` is a case.
    Always {
        is_strong: bool,
        count: Count,
        body: Term,
    },
    Eventually {
        is_strong: bool,
        count: Count,
        body: Term,
    },
    If(Term, Term, Option<Term>),
}

/// With no `most`, it has no end.
#[derive(Clone)]
pub struct Count {
    pub least: Term,
    pub most: Option<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Consecutive,
    Goto,
    Scattered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Intersect,
    Within,
    Throughout,
    Implies,
    Iff,
    /// `|->`, or `|=>` if it is late. With `is_followed`, `#-#` or `#=#`.
    Suffix {
        is_late: bool,
        is_followed: bool,
    },
    Until {
        is_strong: bool,
        is_inclusive: bool,
    },
}

impl Term {
    pub fn new(kind: TermKind, span: Span) -> Self {
        Self { kind: Rc::new(kind), span }
    }

    pub fn named(name: &Name) -> Self {
        Self::new(TermKind::Name(name.clone()), name.span)
    }

    /// As an unsized decimal.
    pub fn integer(value: u32, span: Span) -> Self {
        let (value, unknown) = (value.into(), UBig::ZERO);
        Self::new(
            TermKind::Literal(Literal {
                value,
                unknown,
                width: 32,
                is_signed: true,
                is_sized: false,
            }),
            span,
        )
    }

    pub fn as_name(&self) -> Option<&Name> {
        if let TermKind::Name(name) = &*self.kind { Some(name) } else { None }
    }
}

impl Statement {
    pub fn new(kind: StatementKind, span: Span) -> Self {
        use StatementKind::*;
        let may_wait = match &kind {
            Block(block) => block.statements.iter().any(|it| it.may_wait),
            Assign { is_blocking, control, .. } => *is_blocking && control.is_some(),
            If(arms) => arms.iter().any(|it| it.1.may_wait),
            Case { arms, .. } => arms.iter().any(|it| it.1.may_wait),
            Loop(self::Loop { body, .. }) | Foreach { body, .. } => body.may_wait,
            Call(call) => !matches!(*call.kind, TermKind::System(..)),
            Controlled(..) => true,
            _ => false,
        };
        Self { kind: Box::new(kind), span, may_wait }
    }

    pub fn block(items: Vec<Item>, statements: Vec<Self>, span: Span) -> Self {
        Self::new(StatementKind::Block(Block { name: None, items, statements }), span)
    }

    /// Without the `begin` and `end` around it that say nothing.
    pub fn bare(&self) -> &Self {
        match &*self.kind {
            StatementKind::Block(Block { items, statements, .. })
                if items.is_empty() && statements.len() == 1 =>
            {
                statements[0].bare()
            }
            _ => self,
        }
    }
}
