//! The last pass: the variables that are left when the wires are written out, and the commands on them.
//!
//! An input is a variable too, which each step picks anew. So formulas can name it, and an assumption is a
//! constraint on states.

mod commands;
mod contents;
mod goals;
mod interruptions;
mod names;
mod network;
mod scheduling;
mod steps;
mod testbench;
mod updates;
mod wakes;

use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Span};
use hence_model::system::{System, VariableId};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::cells::CellId;
use super::resolve::{Obstacle, Resolver};
use super::{Elaborator, Scheduling};
use crate::LoadedSystem;
use crate::verilog::testbench::Testbench;

type Result<T> = std::result::Result<T, Obstacle>;

pub struct Builder<'e, 'a> {
    pub design: &'e Elaborator<'a>,
    resolver: Resolver<'e, 'a>,
    pub system: System,
    /// The cells that need variables.
    pub stored: IndexMap<CellId, Stored>,
    seen: FxHashSet<Expr>,
    /// Those whose `next` and `first` are not resolved yet.
    pending: Vec<CellId>,
    warnings: Vec<Diagnostic>,
    /// The registers whose values in a simulator depend on its order.
    racing: FxHashSet<CellId>,
}

#[derive(Clone, Copy)]
pub struct Stored {
    pub id: VariableId,
    next: Expr,
    first: Option<Expr>,
}

/// What keeps a design from being read as it is.
enum Setback {
    Obstacle(Obstacle),
    Clocks(Span),
}

impl Elaborator<'_> {
    pub(super) fn finish(&mut self, system: System) -> super::Result<(LoadedSystem, Testbench)> {
        let span = self.request.top.name.span;
        if self.is_simulated() {
            self.complete_schedule(span)?;
        }
        let reset = self.reset_condition()?;
        let mut builder = Builder {
            design: self,
            resolver: Resolver::new(self),
            system,
            stored: IndexMap::new(),
            seen: FxHashSet::default(),
            pending: Vec::new(),
            racing: FxHashSet::default(),
            warnings: self.warnings.clone(),
        };
        let may_choose = |it: &Elaborator| {
            it.request.scheduling.is_none()
                && it.values.bounds.lows.is_empty()
                && !it.is_simulated()
        };
        match builder.build(reset) {
            Ok(testbench) => {
                Ok((LoadedSystem { system: builder.system, warnings: builder.warnings }, testbench))
            }
            Err(Setback::Clocks(span)) => self.reschedule(
                Scheduling::Edges,
                span,
                "a second clock, or one that is not a plain input",
            ),
            // If they are processes, the scheduler can decide between them.
            Err(Setback::Obstacle(Obstacle::Shared(_))) if may_choose(self) => {
                self.revise(|it| it.scheduling = Scheduling::Events)
            }
            Err(Setback::Obstacle(Obstacle::Shared(error) | Obstacle::Error(error))) => Err(error),
            Err(Setback::Obstacle(Obstacle::Again)) => {
                unreachable!("the resolver tries again itself")
            }
        }
    }
}

impl From<Obstacle> for Setback {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

impl Builder<'_, '_> {
    fn build(
        &mut self,
        reset: Option<scheduling::Reset>,
    ) -> std::result::Result<Testbench, Setback> {
        let design = self.design;
        let clocks = self.clocks()?;
        self.add_goals()?;
        self.add_reset(reset, &clocks)?;
        let steps = self.resolved_steps()?;
        self.add_names()?;
        self.declare_variables()?;
        self.add_start();
        let step = self.step();
        if design.is_simulated() {
            self.add_scheduled(steps, step, &clocks)?;
        } else {
            self.system.transitions.push(commands::transition("step".into(), step));
            self.mind_races()?;
        }
        self.mind_clocks(&clocks)?;
        Ok(self.testbench(&clocks)?)
    }

    /// Resolves `term`, and takes note of the variables that it needs.
    pub fn need(&mut self, term: Expr) -> Result<Expr> {
        let (design, resolved) = (self.design, self.resolver.resolve(term)?);
        let mut parts = vec![resolved];
        while let Some(part) = parts.pop() {
            if self.seen.insert(part) {
                parts.extend(design.exprs.operands(part));
                self.pending.extend(design.cells.by_symbol.get(&part));
            }
        }
        Ok(resolved)
    }

    /// For people and heuristics: it may mention what has no variable.
    pub fn look_at(&mut self, term: Expr) -> Result<Expr> {
        self.resolver.resolve(term)
    }
}
