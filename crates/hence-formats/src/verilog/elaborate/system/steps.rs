//! The transitions of the scheduler.

use hence_logic::fol::Expr;
use hence_model::Strength;
use hence_model::system::{Command, Task, Transition, VariableId};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::transition;
use super::scheduling::Resolved;
use super::wakes::Watchers;
use super::{Builder, Result};
use crate::one_line;
use crate::verilog::TIME;
use crate::verilog::elaborate::cells::{CellId, Role};
use crate::verilog::elaborate::events::Step;
use crate::verilog::elaborate::execute::Changes;

/// With all its terms resolved.
#[derive(Default)]
pub struct Schedule {
    steps: Vec<Step>,
    passing: Changes,
    /// When time may pass.
    is_over: Vec<Expr>,
    watchers: Watchers,
}

impl Builder<'_, '_> {
    fn changes(&mut self, changes: &Changes, unused: &FxHashSet<CellId>) -> Result<Changes> {
        changes
            .iter()
            .filter(|it| !unused.contains(it.0))
            .map(|(&cell, &value)| {
                self.need(self.design.cells[cell].stored)
                    .and_then(|_| Ok((cell, self.need(value)?)))
            })
            .collect()
    }

    pub(super) fn resolved_steps(&mut self) -> Result<Schedule> {
        let (design, watchers) = (self.design, self.watchers()?);
        let (network, mut steps, mut work) = (self.network(&watchers)?, Vec::new(), 0);
        for step in &design.scheduler.steps {
            steps.push(self.interrupted(step, &watchers, &network, &mut work)?);
        }
        let idle = self.idle_lanes(&watchers, &network);
        self.add_updates(&mut steps, &network, &idle)?;
        for step in &mut steps {
            // A lone write shows in the changes, unless it is one of several to an event.
            let mut counts = FxHashMap::<CellId, usize>::default();
            step.pulses.iter().for_each(|it| *counts.entry(it.cell).or_default() += 1);
            step.pulses.retain(|it| {
                counts[&it.cell] > 1 || network.delicate.contains(&design.cells[it.cell].stored)
            });
            step.guard = self.need(step.guard)?;
            step.changes = self.changes(&self.with_wakes(step, &watchers), &idle)?;
        }
        let now = |cell: Option<CellId>| cell.map(|it| design.cells[it].now);
        let goes_on = now(design.scheduler.finishing).map(|it| design.exprs.not(it));
        let is_over = now(design.scheduler.settled).into_iter().chain(goes_on);
        Ok(Schedule {
            steps,
            passing: self.changes(&design.scheduler.passing, &idle)?,
            is_over: is_over.map(|it| self.need(it)).collect::<Result<_>>()?,
            watchers,
        })
    }

    /// `passing` is the step that picks inputs and moves monitors.
    pub(super) fn add_scheduled(
        &mut self,
        schedule: Schedule,
        passing: Command,
        clocks: &[Resolved],
    ) -> Result<()> {
        let (design, exprs, mut tasks) = (self.design, self.design.exprs, IndexMap::new());
        for step in &schedule.steps {
            let task = step.process.map(|it| {
                let entry = tasks.entry(it);
                let at = entry.index();
                entry.or_insert_with(|| Task::new(&step.name, Strength::Weak));
                at
            });
            let text = step.span.map_or(String::new(), |it| one_line(design.sources.text(it)));
            let command = self.command(step.guard, &step.changes);
            self.system.transitions.push(Transition {
                text,
                span: step.span,
                task,
                ..transition(step.name.clone(), command)
            });
        }
        self.system.tasks = tasks.into_values().collect();

        let cell_of =
            |id: VariableId| *self.stored.get_index(id.index()).expect("it is a variable").0;
        let changes: Changes = passing
            .assignments
            .iter()
            .map(|&(id, value)| (cell_of(id), value))
            .chain(schedule.passing)
            .collect();
        // A simulator would let data that changes with its clock race with it.
        let clocks =
            FxHashSet::from_iter(exprs.free_variables(clocks.iter().filter_map(|it| it.level)));
        let inputs = changes
            .iter()
            .map(|(&cell, &new)| (&design.cells[cell], new))
            .filter(|it| it.0.role == Role::Input);
        let (clocks, data): (Vec<_>, Vec<_>) = inputs.partition(|it| clocks.contains(&it.0.stored));
        let is_orderly = exprs.or([clocks, data].map(|all| {
            exprs.and(all.into_iter().map(|(cell, new)| exprs.equal(new, cell.stored)))
        }));
        let guard = exprs.and(schedule.is_over.into_iter().chain([is_orderly]));
        let step = Step::new(TIME, guard, changes);
        let command = self.command(guard, &self.with_wakes(&step, &schedule.watchers));
        self.system.transitions.push(transition(step.name, command));
        Ok(())
    }

    fn command(&self, guard: Expr, changes: &Changes) -> Command {
        let changes = changes.iter().filter(|it| *it.1 != self.design.cells[*it.0].stored);
        let assignments = changes.map(|(cell, &value)| (self.stored[cell].id, value)).collect();
        self.with_choices(Command { assignments, ..Command::guarded(guard) })
    }
}
