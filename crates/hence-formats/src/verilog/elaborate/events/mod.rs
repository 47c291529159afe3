//! The second pass, as a simulator has it (IEEE 1800, chapter 4), with every order among the processes that are ready.
//!
//! A step runs one process that is ready, from where it waited to where it next waits. If none is ready, those
//! behind `#0` wake; failing that, the non-blocking assignments are done; failing that, the state is *settled*, and
//! one unit of time passes. A continuous assignment is a process too, and so is an expression at a port or after `@`.
//!
//! The standard lets anything happen between two statements, and between two non-blocking updates. Here, as in
//! simulators, only continuous assignments do. The last pass adds those orders, since it knows what each wire reads.

mod assignments;
mod procedures;
mod regions;
mod start;

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::system::hierarchy::joined;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{CellId, Driver, Role};
use super::execute::{Changes, Glimpse, Pulse, Run};
use super::scopes::ScopeId;
use super::{Elaborator, Result};
use crate::verilog::syntax::Event;
use assignments::Assignment;

/// Of all procedural code, which may share variables.
const PROCEDURES: usize = 0;

#[derive(Default)]
pub struct Scheduler {
    /// By their processes, and the statements that they are in.
    pub points: IndexMap<(usize, Vec<usize>), Point>,
    pub kept: FxHashMap<(usize, Vec<usize>, &'static str), CellId>,
    /// All but those of the non-blocking updates.
    pub steps: Vec<Step>,
    pub assignments: Vec<Assignment>,
    pub updates: Option<Updates>,
    /// What the passing of time changes, beside inputs and monitors.
    pub passing: Changes,
    /// That a `$finish` has been executed, and that the simulator has then stopped.
    pub finishing: Option<CellId>,
    pub finished: Option<CellId>,
    pub settled: Option<CellId>,
    /// For each cell, what is due in 0, 1, .. units of time.
    pub queues: IndexMap<CellId, Vec<Update>>,
    /// How often a `disable` has been executed.
    pub disables: usize,
    /// Of each task that waits, by its address and its home: the processes that call it, and whether it has a `disable`.
    pub callers: FxHashMap<(usize, ScopeId), (FxHashSet<usize>, bool)>,
    /// Those of continuous assignments.
    timers: Vec<CellId>,
    /// For the expressions that processes wait for, by both.
    pub implicit_nets: IndexMap<(usize, Expr), CellId>,
    /// What procedures read.
    pub read: IndexSet<CellId>,
    openings: Vec<start::Opening>,
    /// What may change before all processes have started.
    early: FxHashSet<CellId>,
}

/// The region of the non-blocking assignments.
#[derive(Clone, Copy)]
pub struct Updates {
    pub is_due: Expr,
    /// That some are done, and others are not.
    pub is_under_way: CellId,
}

/// The non-blocking assignments to one cell that are due at one time.
#[derive(Clone, Copy)]
pub struct Update {
    /// The last for each bit.
    pub value: CellId,
    /// The bits that have one.
    pub mask: CellId,
    /// The bits that one of them flips after another, at least this often. They are done in order, so a process sees a pulse.
    pub once: CellId,
    pub twice: CellId,
    /// One bit: there are more values on the way than `once` tells.
    pub is_blurred: CellId,
}

impl Update {
    pub fn lanes(self) -> [CellId; 5] {
        [self.value, self.mask, self.once, self.twice, self.is_blurred]
    }
}

/// A place where a process can wait.
pub struct Point {
    pub ready: CellId,
    pub waiting: CellId,
    pub trigger: Trigger,
    pub span: Span,
}

#[derive(Clone)]
pub enum Trigger {
    Timer(CellId),
    Level(Expr),
    /// Each with whether only its rising edge counts.
    Changes(Vec<(Expr, bool)>),
    /// Each with whether the process itself writes it.
    Reads(Vec<(Expr, bool)>),
}

impl Trigger {
    /// The terms that the process itself names, each with whether only its rising edge counts.
    pub fn events(&self) -> Vec<(Expr, bool)> {
        match self {
            Self::Changes(all) => all.clone(),
            &Self::Level(level) => vec![(level, true)],
            Self::Reads(_) | Self::Timer(_) => Vec::new(),
        }
    }

    /// The same, with those that `@*` stands for.
    pub fn terms(&self) -> Vec<(Expr, bool)> {
        match self {
            Self::Reads(all) => all.iter().map(|it| (it.0, false)).collect(),
            _ => self.events(),
        }
    }
}

pub struct Step {
    pub name: String,
    pub span: Option<Span>,
    /// Each is treated justly.
    pub process: Option<usize>,
    pub is_procedure: bool,
    pub guard: Expr,
    pub changes: Changes,
    pub pulses: Vec<Pulse>,
    pub glimpses: Vec<Glimpse>,
}

impl Step {
    /// One of the scheduler itself.
    pub fn new(name: impl Into<String>, guard: Expr, changes: Changes) -> Self {
        let (span, process, is_procedure, pulses, glimpses) = Default::default();
        Self { name: name.into(), span, process, is_procedure, guard, changes, pulses, glimpses }
    }
}

impl<'a> Elaborator<'a> {
    /// A variable of the scheduler, which starts as zero.
    pub(super) fn add_stored(&mut self, what: &str, width: Expr, span: Span) -> Result<CellId> {
        let cell = self.add_hidden(what, Role::Hidden, width, span)?;
        (self.cells[cell].first, self.cells[cell].holds) =
            (Some(self.values.filled(Expr::FALSE, width).term), true);
        Ok(cell)
    }

    pub(super) fn settled(&mut self, span: Span) -> Result<Expr> {
        if self.is_simulated() && self.scheduler.settled.is_none() {
            self.scheduler.settled = Some(self.add_cell(
                "settled".into(),
                Role::Hidden,
                self.exprs.int(1),
                None,
                span,
            )?);
        }
        Ok(self.scheduler.settled.map_or(Expr::TRUE, |it| self.cells[it].now))
    }

    pub(super) fn finished(&mut self, span: Span) -> Result<CellId> {
        let cell = self
            .scheduler
            .finished
            .map_or_else(|| self.add_stored("finished", self.exprs.int(1), span), Ok)?;
        Ok(*self.scheduler.finished.insert(cell))
    }

    pub(super) fn update_slot(&mut self, cell: CellId, slot: usize, span: Span) -> Result<Update> {
        self.require_lasting(cell, span)?;
        while self.scheduler.queues.entry(cell).or_default().len() <= slot {
            let mut lane = |what| self.add_stored(what, self.cells[cell].width, span);
            let update = Update {
                value: lane("update")?,
                mask: lane("mask")?,
                once: lane("flipped")?,
                twice: lane("flipped")?,
                is_blurred: self.add_stored("blurred", self.exprs.int(1), span)?,
            };
            self.scheduler.queues[&cell].push(update);
        }
        Ok(self.scheduler.queues[&cell][slot])
    }

    pub(super) fn finishing(&mut self, span: Span) -> Result<CellId> {
        self.finished(span)?;
        let known = self.scheduler.finishing;
        let cell =
            known.map_or_else(|| self.add_stored("finishing", self.exprs.int(1), span), Ok)?;
        Ok(*self.scheduler.finishing.insert(cell))
    }

    /// The term that `process` waits for, and whether only its rising edge counts.
    pub(super) fn watched(
        &mut self,
        event: &Event,
        process: usize,
        scope: ScopeId,
    ) -> Result<(Expr, bool)> {
        let mut value = self.value(&event.signal, scope)?.0;
        // No net can be driven by automatic variables.
        if !self.exprs.operands(value.term).is_empty() && !self.scope(scope).is_automatic {
            value = self.implicit_net(value, process, scope, event.signal.span)?;
        }
        Ok(match event.edge {
            Some(is_rising) => (
                self.exprs
                    .equal(self.lowest_bit(value, event.signal.span)?, self.exprs.bool(is_rising)),
                true,
            ),
            None => (value.term, false),
        })
    }

    /// Whether a port or a continuous assignment may drive `cell`. Those come before all procedures.
    pub(super) fn is_continuous(&self, cell: CellId) -> bool {
        let own = &self.cells[cell];
        own.role == Role::Net || own.drivers.first().is_some_and(|it| it.owner != PROCEDURES)
    }

    fn process_name(&self, word: &str, scope: ScopeId, span: Span) -> String {
        joined(&self.scope(scope).path, &format!("{word}@{}", self.sources.position(span).line))
    }

    fn step_of(&mut self, name: String, span: Span, guard: Expr, run: Run, owner: usize) -> Step {
        for effect in self.effects(&run) {
            let stored = self.cells[effect.cell].stored;
            let drivers = effect.extents.into_iter().map(|extent| Driver {
                extent,
                shown: stored,
                next: stored,
                owner,
                span,
            });
            self.cells[effect.cell].drivers.extend(drivers);
            self.cells[effect.cell].holds |= owner == PROCEDURES;
        }
        let changes =
            run.values.into_iter().filter(|it| self.cells[it.0].role != Role::Temporary).collect();
        Step {
            span: Some(span),
            process: Some(run.process),
            is_procedure: owner == PROCEDURES,
            pulses: run.pulses,
            glimpses: run.glimpses.into_values().collect(),
            ..Step::new(name, guard, changes)
        }
    }

    pub(super) fn zero(&self, cell: CellId) -> Expr {
        self.values.filled(Expr::FALSE, self.cells[cell].width).term
    }

    fn is_zero(&self, cell: CellId) -> Expr {
        self.exprs.equal(self.cells[cell].now, self.zero(cell))
    }
}
