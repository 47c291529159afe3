//! Processes as graphs of locations and edges.

use hence_logic::{Span, Term, index_type};

use super::{Scope, VariableId};

index_type!(
    /// An index into [`Program::templates`](super::Program::templates).
    TemplateId
);
index_type!(
    /// An index into [`Template::locations`].
    LocationId
);

/// The code and the local variables of a kind of process.
#[derive(Clone, Debug)]
pub struct Template {
    pub name: String,
    pub span: Span,
    /// Scalar locals, or single elements of local arrays, that [`Spawn::arguments`] sets in order.
    pub parameters: Vec<Parameter>,
    pub locals: Scope,
    /// The process moves, even as a receiver, only while this is true.
    pub provided: Term,
    pub locations: Vec<Location>,
    pub start: LocationId,
}

impl Template {
    pub fn location(&self, id: LocationId) -> &Location {
        &self.locations[id.index()]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    /// Counted in row-major order; 0 for a scalar.
    pub element: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// Staying here for ever is no deadlock. An observer that gets here has found a violation.
    End,
    Accept,
    Progress,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub span: Span,
    /// The user's names for this place.
    pub labels: Vec<String>,
    pub marks: Vec<Mark>,
    /// What `Query::LocationNumber` says here.
    pub number: i64,
    /// Lies inside a step that nothing can interrupt. A process that arrives keeps control,
    /// whatever its priority and `provided`; it cannot meet another process; and it is a run-time
    /// error if it cannot go on.
    pub indivisible: bool,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub span: Span,
    /// The statement as a counterexample shows it, on one line.
    pub text: String,
    /// The edge is disabled while one of the first `yields_to` edges of its location is enabled,
    /// which is at most its own index. This is how `else`, escapes and ordered choice are written.
    /// A rendezvous receive is never enabled by itself: in a handshake it yields only to those
    /// edges that accept the same message.
    pub yields_to: usize,
    pub guard: Term,
    pub action: Action,
    /// Runs after the action, or before it for [`Action::Exit`].
    pub body: Vec<Statement>,
    /// For people only: it has no bearing on any state, so engines ignore it.
    pub output: Vec<Print>,
    pub target: LocationId,
    /// The process moves again at once if it can, and no observer sees the state between. In a
    /// handshake only the receiver can keep control.
    pub keeps_control: bool,
}

/// Text that an edge prints.
#[derive(Clone, Debug)]
pub struct Print {
    /// How many statements of the edge's body run before it.
    pub after: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// Padded on the left to `width`. A value with a run-time error is printed as `?`.
    Value {
        term: Term,
        spelling: Spelling,
        width: usize,
    },
}

/// How a value is printed. The unsigned ones take it modulo 2^32.
#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    Signed,
    Unsigned,
    Octal,
    Hexadecimal,
    Character,
    /// An index into [`Program::enumerations`](super::Program::enumerations).
    Member(usize),
}

#[derive(Clone, Debug)]
pub enum Action {
    Internal,
    Send(Send),
    Receive(Receive),
    Spawn(Spawn),
    /// Removes the process and its channels. Enabled only for the youngest process.
    Exit,
}

#[derive(Clone, Debug)]
pub struct Send {
    pub channel: Term,
    pub values: Vec<Term>,
    /// Goes before the first greater message, instead of last.
    pub sorted: bool,
}

/// Finds a message, which the edge's body reads as `Query::Field`.
#[derive(Clone, Debug)]
pub struct Receive {
    pub channel: Term,
    /// For each field, the value that it must have, if any.
    pub pattern: Vec<Option<Term>>,
    /// Takes the first message that matches, instead of testing only the head.
    pub anywhere: bool,
    /// Leaves the message in the channel, and may name fewer fields than it has.
    pub keeps: bool,
}

/// Starts a process, whose number is the count of processes before it.
#[derive(Clone, Debug)]
pub struct Spawn {
    pub template: TemplateId,
    /// One for each parameter, wrapped into its range.
    pub arguments: Vec<Term>,
    /// From 1 to 255. A process moves only while none with a higher priority can.
    pub priority: i64,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// A value outside the variable's range is a run-time error: wrap it to truncate.
    Assign { variable: VariableId, indices: Vec<Term>, value: Term },
    /// Assigns one value to every element.
    Fill { variable: VariableId, value: Term },
    /// Assigns different scalars, once all the values are worked out.
    Simultaneous(Vec<(VariableId, Term)>),
    /// Violates `assertions` if false. The run goes on.
    Assert(Term),
    /// Does nothing if there is no such process. A priority outside 1 to 255 is a run-time error.
    SetPriority { process: Term, priority: Term },
}
