//! Syntax to a [`System`].
//!
//! 1. [`declare`] builds the tree of [`scopes`], and gives each variable its [`cells`].
//! 2. Each process is [executed](execute) once, on symbols. That says what drives each cell: in [`synthesis`] a wire
//!    or a register, and in [`events`] the steps of a scheduler. [`assertions`] add the registers of their monitors.
//! 3. [`resolve`] writes the wires out, and [`system`] collects the variables that are left.
//!
//! Some things about a design come to light only on the way: that it has a second clock, say. Elaboration then
//! starts again with a revised [`Reading`].

mod assertions;
mod cells;
mod clocks;
mod declare;
mod effects;
mod events;
mod execute;
mod expressions;
mod places;
mod resolve;
mod scopes;
mod synthesis;
mod system;
mod types;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use hence_logic::fol::{Expr, Exprs, UBig};
use hence_logic::{Diagnostic, Sources, Span};
use hence_model::system::System;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Library, Module, Name, Term};
use super::testbench::Testbench;
use super::values::Values;
use super::{Result, Scheduling, limits, refuse, unsupported};
use crate::LoadedSystem;
use assertions::Check;
use cells::{Cells, Signal};
use declare::Behaviour;
pub use declare::LEAST;
use execute::Run;
use scopes::{Scope, ScopeId};
use types::Type;

/// What the command line asks for.
pub struct Request<'a> {
    pub top: &'a Module,
    pub parameters: Vec<(Name, Setting)>,
    pub reset: Option<Term>,
    pub scheduling: Option<Scheduling>,
    /// The fixed parameters, as an instance would give them.
    pub written: Vec<String>,
    /// No property has been given beside the design.
    pub expects_assertions: bool,
}

pub enum Setting {
    Fixed(Term),
    /// With its least value.
    Open(i64),
}

#[derive(Clone)]
struct Reading {
    scheduling: Scheduling,
    /// In femtoseconds, a time of which each delay is a multiple.
    unit: UBig,
    /// The open parameters that are lengths.
    lengths: BTreeSet<String>,
}

struct Elaborator<'a> {
    library: &'a Library,
    request: &'a Request<'a>,
    sources: &'a Sources,
    exprs: &'a Exprs,
    reading: Reading,
    revised: Option<Reading>,
    values: Values<'a>,
    scopes: Vec<Scope<'a>>,
    signals: Vec<Signal>,
    cells: Cells,
    /// By their scopes and the addresses of their syntax.
    types: FxHashMap<(ScopeId, usize), Rc<Type>>,
    declared: declare::Progress<'a>,
    behaviours: Vec<(Behaviour<'a>, ScopeId)>,
    run: Run,
    clocks: clocks::Clocks,
    scheduler: events::Scheduler,
    checks: IndexMap<(usize, String), Check>,
    /// What is true of the open constants.
    facts: Vec<Expr>,
    /// 2 to the power of each open width that a cell has.
    powers: FxHashMap<Expr, Expr>,
    warnings: Vec<Diagnostic>,
    warned: FxHashSet<&'static str>,
    work: usize,
}

pub fn run(
    library: &Library,
    request: &Request,
    sources: &Sources,
) -> Result<(LoadedSystem, Testbench)> {
    let scheduling = request.scheduling.unwrap_or(Scheduling::Cycles);
    let mut reading = Reading { scheduling, unit: UBig::ZERO, lengths: BTreeSet::new() };
    loop {
        let shared = Arc::<Exprs>::default();
        let mut elaborator = Elaborator {
            library,
            request,
            sources,
            exprs: &shared,
            reading,
            revised: None,
            values: Values::new(&shared),
            scopes: Vec::new(),
            signals: Vec::new(),
            cells: Cells::default(),
            types: FxHashMap::default(),
            declared: Default::default(),
            behaviours: Vec::new(),
            run: Run::default(),
            clocks: Default::default(),
            scheduler: Default::default(),
            checks: IndexMap::new(),
            facts: Vec::new(),
            powers: FxHashMap::default(),
            warnings: Vec::new(),
            warned: FxHashSet::default(),
            work: 0,
        };
        let system = System {
            exprs: shared.clone(),
            name: request.top.name.text.to_string(),
            ..System::default()
        };
        let result = elaborator
            .declare_design()
            .and_then(|()| elaborator.behave())
            .and_then(|()| elaborator.finish(system));
        match elaborator.revised {
            Some(revised) => reading = revised,
            None => return result,
        }
    }
}

impl Elaborator<'_> {
    /// Ends this attempt.
    fn revise<T>(&mut self, change: impl FnOnce(&mut Reading)) -> Result<T> {
        change(self.revised.insert(self.reading.clone()));
        Err(Diagnostic::unlocated("the design is read again"))
    }

    /// For something that the present scheduling cannot honour.
    fn reschedule<T>(&mut self, scheduling: Scheduling, span: Span, what: &str) -> Result<T> {
        if self.request.scheduling.is_none() && self.values.bounds.lows.is_empty() {
            return self.revise(|it| it.scheduling = scheduling);
        }
        let help = match self.values.bounds.lows.is_empty() {
            true => format!("`--scheduling {}` can", scheduling.name()),
            false => {
                "a design with an open parameter must be synthesisable, and have one clock".into()
            }
        };
        Err(Diagnostic::at(
            span,
            format!("`{}` scheduling cannot honour {what}", self.reading.scheduling.name()),
        )
        .with_help(help))
    }

    fn is_simulated(&self) -> bool {
        self.reading.scheduling == Scheduling::Events
    }

    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        limits::SCOPES.check(self.scopes.len(), span)?;
        limits::WORK.check(self.work, span)
    }

    /// Only the first of each kind is shown.
    fn warn(&mut self, span: Span, message: &'static str, help: &str) {
        if self.warned.insert(message) {
            self.warnings.push(Diagnostic::at(span, message).with_help(help));
        }
    }
}

/// For the answer of an operator on [`Values`].
fn possible<T>(answer: Option<T>, span: Span) -> Result<T> {
    answer.ok_or_else(|| {
        Diagnostic::at(span, "this is not supported where a width or a length is open")
            .with_help("`-P NAME=VALUE` fixes a parameter")
    })
}

/// Tells one piece of syntax from another.
fn address<T>(syntax: &T) -> usize {
    std::ptr::from_ref(syntax).addr()
}
