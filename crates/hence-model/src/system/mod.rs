//! Fair transition systems (Manna and Pnueli), on which solvers and deduction work.
//!
//! Everything that a system does is a [`Command`]: pick values for some choices, test a guard, and
//! assign. A relation over `x` and `x'` is a command that chooses `x'`; an input is a choice that
//! is not stored. So a path is fixed by its choices, and replaying it takes no search.
//!
//! A *state* gives each variable a value of its domain, and meets the `constraints`. A command whose
//! result is no state cannot be taken. A *run* is an infinite path. A path that cannot go on is no
//! run, but its states are reachable. The meaning of all this is in `interpret`.

pub mod abstraction;
pub mod bits;
mod census;
pub mod design;
mod evidence;
pub mod extended;
mod goal;
pub mod hierarchy;
mod interpret;
pub mod liveness;
mod open;
mod product;
pub mod proof;
#[cfg(feature = "random")]
pub mod random;
mod replayer;
mod row;
pub mod script;
mod table;
mod tasks;
pub mod timing;
mod twin;
mod validate;

use std::collections::BTreeMap;
use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, IBig, Sort, Substitution};
use hence_logic::{Formula, Span, index_type};
use rustc_hash::FxHashSet;

pub use census::Count;
pub use evidence::{Certificate, End, Finding, Outcome, Path, Reduction, Step};
use extended::{Extension, Timeline};
pub use goal::{Claim, Delay, Failure, FailureKind, Goal};
pub use interpret::{Attempt, State};
pub use open::{Member, OpenType, Range};
pub use replayer::Replayer;
pub use table::table;
pub use tasks::Task;
use timing::Timing;

index_type!(
    /// An index into [`System::variables`].
    VariableId
);

#[derive(Clone, Debug, Default)]
pub struct System {
    pub exprs: Arc<Exprs>,
    pub name: String,
    pub variables: Vec<Variable>,
    /// Conditions on the variables and uninterpreted functions, which all states meet: axioms.
    pub constraints: Vec<Expr>,
    /// Each assigns every variable and reads none. Their results are the initial states.
    pub starts: Vec<Command>,
    /// A system that may idle has a transition that does nothing.
    pub transitions: Vec<Transition>,
    pub tasks: Vec<Task>,
    pub processes: Vec<Process>,
    pub open_types: Vec<OpenType>,
    /// A [`Claim::Temporal`] speaks only of the runs that satisfy these.
    pub assumptions: Vec<Formula<Expr>>,
    pub extension: Extension,
    /// Where the user has stated each `assume`, and what a reader has made of it. This means nothing.
    pub requirements: Vec<(Span, Assumed)>,
    /// Why a run that counts here may not be one that the user's formulas count, if it may not. A
    /// temporal claim can then be proved, but not refuted.
    pub looseness: Option<String>,
    pub timing: Option<Timing>,
    pub timeline: Option<Timeline>,
    /// A constant time that is about as long as what the formulas measure. It means nothing.
    pub time_scale: Option<Expr>,
    pub goals: Vec<Goal>,
    /// Second names of goals, each with the first.
    pub aliases: BTreeMap<String, String>,
    pub delays: Vec<Delay>,
    /// Conditions on the variables that may make good predicates. They mean nothing.
    pub hints: Vec<Expr>,
    pub book: Arc<proof::Book>,
    pub hierarchy: Arc<hierarchy::Hierarchy>,
    pub design: Arc<design::Design>,
    pub question: script::Question,
}

/// An index into the assumptions of a system, or of its extension.
#[derive(Clone, Copy, Debug)]
pub enum Assumed {
    Plain(usize),
    Extended(usize),
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Has the user's name for it, and its sort.
    pub symbol: Expr,
    /// Its value in the next state. Only the atoms of temporal formulas use this.
    pub next: Expr,
    pub domain: Domain,
    /// An open constant: no transition assigns it.
    pub frozen: bool,
    /// Remembers an input of the last step, for formulas to mention. Every transition assigns it
    /// and none reads it. It is not counted as state, and not shown.
    pub is_record: bool,
    /// It serves an [`extended`] claim, an assertion or a scheduler. The user has not declared it, and it is not shown.
    pub is_monitor: bool,
    pub span: Option<Span>,
}

/// The values of its sort that a variable or a choice may have. Only integers are restricted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Domain {
    pub low: Option<IBig>,
    pub high: Option<IBig>,
    /// Names for some values, to show them by.
    pub members: Arc<[(i64, String)]>,
}

/// A value that is picked anew each time that its command is taken.
#[derive(Clone, Debug)]
pub struct Choice {
    /// A variable of the arena, but not of the system. Commands may share one.
    pub symbol: Expr,
    pub domain: Domain,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub choices: Vec<Choice>,
    pub guard: Expr,
    /// Done all at once, one for a variable at most. The other variables keep their values.
    pub assignments: Vec<(VariableId, Expr)>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    /// As a proof would call it: `step`, `P1.wait`. The cases of one statement share a name.
    pub name: String,
    /// The statement as a counterexample shows it, on one line. May be empty.
    pub text: String,
    pub span: Option<Span>,
    pub command: Command,
    /// The processes that take part, as indices into [`System::processes`], each with the location
    /// where the guard wants it. This only repeats what the command says.
    pub actors: Vec<(usize, usize)>,
    /// An index into [`System::tasks`]; `None` if the transition is unfair.
    pub task: Option<usize>,
}

/// Says that a variable is a program counter, whose value is an index into `locations`. This is for
/// people and for heuristics, and has no bearing on the meaning.
#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    pub counter: VariableId,
    pub locations: Vec<Location>,
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The user's label, or else a made-up one. No two of a process are the same.
    pub name: String,
    /// What a file that imports the model may call it. Several locations may share a label.
    pub labels: Vec<String>,
    /// Whose code it is in, if processes of several types can have this counter in turn.
    pub template: Option<String>,
    pub span: Option<Span>,
}

impl Domain {
    pub fn between(low: impl Into<IBig>, high: impl Into<IBig>) -> Self {
        Self { low: Some(low.into()), high: Some(high.into()), ..Self::default() }
    }

    pub fn contains(&self, exprs: &Exprs, value: Expr) -> Expr {
        let low = self.low.iter().map(|low| exprs.at_most(exprs.int(low.clone()), value));
        let high = self.high.iter().map(|high| exprs.at_most(value, exprs.int(high.clone())));
        exprs.and(low.chain(high))
    }
}

impl Command {
    pub fn guarded(guard: Expr) -> Self {
        Self { choices: Vec::new(), guard, assignments: Vec::new() }
    }

    /// The guard and the assigned values.
    pub fn exprs(&self) -> impl Iterator<Item = Expr> {
        std::iter::once(self.guard).chain(self.assignments.iter().map(|&(_, value)| value))
    }

    pub fn is_idle(&self) -> bool {
        self.guard == Expr::TRUE && self.choices.is_empty() && self.assignments.is_empty()
    }
}

impl Transition {
    /// One that does nothing, and is unfair.
    pub fn idle() -> Self {
        Self {
            name: "idle".into(),
            text: String::new(),
            span: None,
            command: Command::guarded(Expr::TRUE),
            actors: Vec::new(),
            task: None,
        }
    }
}

impl System {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn declare(
        &mut self,
        name: &str,
        sort: Sort,
        domain: Domain,
        span: Option<Span>,
    ) -> VariableId {
        let symbol = self.exprs.variable(name, sort);
        let next = self.exprs.variable(format!("{name}'"), sort);
        let (frozen, is_record, is_monitor) = (false, false, false);
        self.variables.push(Variable { symbol, next, domain, frozen, is_record, is_monitor, span });
        VariableId::new(self.variables.len() - 1)
    }

    /// A new variable to which each start gives the value `first`.
    pub fn declare_from(&mut self, name: &str, domain: Domain, first: Expr) -> VariableId {
        let id = self.declare(name, self.exprs.sort(first), domain, None);
        self.starts.iter_mut().for_each(|start| start.assignments.push((id, first)));
        id
    }

    /// Those of the starts, and then those of the transitions.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.starts.iter().chain(self.transitions.iter().map(|it| &it.command))
    }

    pub fn symbols(&self) -> Vec<Expr> {
        self.variables.iter().map(|variable| variable.symbol).collect()
    }

    /// The open constants of this sort.
    pub fn constants(&self, sort: Sort) -> Vec<Expr> {
        let frozen = self.variables.iter().filter(|it| it.frozen).map(|it| it.symbol);
        frozen.filter(|&it| self.exprs.sort(it) == sort).collect()
    }

    /// Those that some transition assigns.
    pub fn changing_variables(&self) -> impl Iterator<Item = &Variable> {
        let mut changes = vec![false; self.variables.len()];
        let assignments = self.transitions.iter().flat_map(|it| &it.command.assignments);
        assignments.for_each(|(id, _)| changes[id.index()] = true);
        self.variables.iter().zip(changes).filter(|it| it.1).map(|it| it.0)
    }

    /// How long a state lasts. Only the runs along which this adds up without bound count.
    pub fn duration(&self) -> Expr {
        self.timeline.as_ref().and_then(|it| it.duration).unwrap_or(self.exprs.int(1))
    }

    /// Whether `terms` depend on the state alone. A quantifier over one of its variables or choices
    /// would capture that.
    pub fn are_about_states(&self, terms: impl IntoIterator<Item = Expr>) -> bool {
        let (exprs, state) = (&self.exprs, FxHashSet::from_iter(self.symbols()));
        let parts = exprs.subexpressions(terms);
        let bound = exprs.bound_among(&parts);
        let mut choices = self.commands().flat_map(|it| &it.choices);
        let mut variables = parts.iter().filter(|&&part| exprs.as_variable(part).is_some());
        variables.all(|variable| state.contains(variable) != bound.contains(variable))
            && choices.all(|choice| !bound.contains(&choice.symbol))
    }

    /// Whether `term` is of this sort, and depends on open constants alone.
    fn is_constant(&self, term: Expr, sort: Sort) -> bool {
        let is_frozen = |it: &Expr| self.constants(self.exprs.sort(*it)).contains(it);
        self.exprs.sort(term) == sort
            && self.exprs.free_variables([term]).iter().all(is_frozen)
            && self.are_about_states([term])
    }

    pub fn mentions_next(&self, term: Expr) -> bool {
        let free = FxHashSet::from_iter(self.exprs.free_variables([term]));
        self.variables.iter().any(|variable| free.contains(&variable.next))
    }

    /// That the variables have the values of a state: their domains, and the constraints.
    pub fn is_state(&self) -> Expr {
        let domains =
            self.variables.iter().map(|each| each.domain.contains(&self.exprs, each.symbol));
        self.exprs.and(domains.chain(self.constraints.iter().copied()))
    }

    /// The value of each variable after `command`, in terms of those before it and its choices.
    pub fn result(&self, command: &Command) -> Vec<Expr> {
        let mut values = self.symbols();
        for &(variable, value) in &command.assignments {
            values[variable.index()] = value;
        }
        values
    }

    /// That `command` can be taken with its choices: they are in their domains, the guard is true,
    /// and the result is a state.
    pub fn allows(&self, command: &Command) -> Expr {
        let exprs = &*self.exprs;
        let chosen = command.choices.iter().map(|each| each.domain.contains(exprs, each.symbol));
        let assigned = command.assignments.iter();
        let fitting = assigned.map(|&(id, value)| self.variable(id).domain.contains(exprs, value));
        let changes = command.assignments.iter().map(|&(id, it)| (self.variable(id).symbol, it));
        let constraints = Substitution::new(exprs, changes).all(&self.constraints);
        exprs.and(chosen.chain([command.guard]).chain(fitting).chain(constraints))
    }

    /// Whether every finite path is the start of a run that counts for a temporal claim. With idling
    /// no path ends, and justice and compassion can always be met from where one is.
    pub fn is_machine_closed(&self) -> bool {
        self.assumptions.is_empty()
            && self.extension.is_empty()
            && self.transitions.iter().any(|each| each.command.is_idle())
            && self.has_countably_many_tasks()
    }
}
