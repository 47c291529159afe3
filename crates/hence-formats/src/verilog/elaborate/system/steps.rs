//! The transitions of the scheduler, each with the processes that it wakes.

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_model::Strength;
use hence_model::system::{Choice, Command, Domain, Task, Transition, VariableId};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::transition;
use super::scheduling::Resolved;
use super::{Builder, Result};
use crate::one_line;
use crate::verilog::TIME;
use crate::verilog::elaborate::cells::{CellId, Role};
use crate::verilog::elaborate::events::{Step, Trigger};
use crate::verilog::elaborate::execute::{Changes, Pulse};

/// With all its terms resolved.
#[derive(Default)]
pub struct Schedule {
    steps: Vec<Step>,
    passing: Changes,
    settled: Option<Expr>,
    watchers: Vec<Watcher>,
}

struct Watcher {
    process: usize,
    ready: CellId,
    waiting: CellId,
    trigger: Trigger,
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
        let (design, mut schedule) = (self.design, Schedule::default());
        for (&(process, _), point) in &design.scheduler.points {
            let mut all = |terms: &[(Expr, bool)]| {
                terms
                    .iter()
                    .map(|&(term, flag)| Ok((self.need(term)?, flag)))
                    .collect::<Result<Vec<_>>>()
            };
            let trigger = match &point.trigger {
                Trigger::Timer(_) => continue,
                Trigger::Changes(terms) => Trigger::Changes(all(terms)?),
                Trigger::Reads(terms) => Trigger::Reads(all(terms)?),
                Trigger::Level(level) => Trigger::Level(self.need(*level)?),
            };
            [point.ready, point.waiting]
                .into_iter()
                .try_for_each(|it| self.need(design.cells[it].stored).map(drop))?;
            schedule.watchers.push(Watcher {
                process,
                ready: point.ready,
                waiting: point.waiting,
                trigger,
            });
        }
        // Pulses cost variables, so they are followed only where a process waits for a change.
        let events = schedule.watchers.iter().flat_map(|it| it.trigger.events());
        let read = Vec::from_iter(events.map(|it| design.exprs.free_variables([it.0])));
        let listed = schedule.watchers.iter().flat_map(|it| match &it.trigger {
            Trigger::Reads(all) => &all[..],
            _ => &[],
        });
        let watched = FxHashSet::from_iter(read.iter().flatten().chain(listed.map(|it| &it.0)));
        let combined = FxHashSet::from_iter(read.iter().filter(|it| it.len() > 1).flatten());
        let others = design
            .scheduler
            .queues
            .iter()
            .filter(|it| !watched.contains(&design.cells[*it.0].stored));
        let unused =
            FxHashSet::from_iter(others.flat_map(|it| it.1).flat_map(|it| [it.once, it.twice]));
        for step in &design.scheduler.steps {
            let mut counts = FxHashMap::<CellId, usize>::default();
            step.pulses.iter().for_each(|it| *counts.entry(it.cell).or_default() += 1);
            let followed = step.pulses.iter().filter(|it| {
                let (symbol, is_repeated) = (design.cells[it.cell].stored, counts[&it.cell] > 1);
                match step.process {
                    Some(_) => is_repeated || combined.contains(&symbol),
                    None => is_repeated && watched.contains(&symbol),
                }
            });
            let pulses = followed
                .map(|&Pulse { cell, guard, old, new }| {
                    Ok(Pulse {
                        cell,
                        guard: self.need(guard)?,
                        old: self.need(old)?,
                        new: self.need(new)?,
                    })
                })
                .collect::<Result<_>>()?;
            schedule.steps.push(Step {
                name: step.name.clone(),
                guard: self.need(step.guard)?,
                changes: self.changes(&step.changes, &unused)?,
                pulses,
                ..*step
            });
        }
        schedule.passing = self.changes(&design.scheduler.passing, &unused)?;
        schedule.settled =
            design.scheduler.settled.map(|it| self.need(design.cells[it].now)).transpose()?;
        Ok(schedule)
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
            let command = self.with_wakes(step, &schedule.watchers);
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
        let guard = exprs.and(schedule.settled.into_iter().chain([is_orderly]));
        let step = Step {
            name: TIME.into(),
            span: None,
            process: None,
            guard,
            changes,
            pulses: Vec::new(),
        };
        let command = self.with_choices(self.with_wakes(&step, &schedule.watchers));
        self.system.transitions.push(transition(step.name, command));
        Ok(())
    }

    fn with_wakes(&self, step: &Step, watchers: &[Watcher]) -> Command {
        let (cells, exprs, mut changes) =
            (&self.design.cells, self.design.exprs, step.changes.clone());
        let mut after = Substitution::new(
            exprs,
            changes.iter().map(|(&cell, &value)| (cells[cell].stored, value)),
        );
        let mut choices = Vec::new();
        for Watcher { process, ready, waiting, trigger } in watchers {
            let is_own = step.process == Some(*process);
            let mut fires = |term: Expr, is_edge: bool| {
                // A value that is set and set back in one step is seen too.
                let pulses = step.pulses.iter().filter(|it| {
                    !is_own && exprs.free_variables([term]) == [cells[it.cell].stored]
                });
                let pulses = pulses.map(|&Pulse { cell, guard, old, new }| {
                    let [old, new] = [old, new]
                        .map(|it| Substitution::new(exprs, [(cells[cell].stored, it)]).apply(term));
                    exprs.and([guard, differs(exprs, old, new, is_edge)])
                });
                exprs.or(pulses.chain([differs(exprs, term, after.apply(term), is_edge)]))
            };
            let mut fires = match trigger {
                Trigger::Reads(all) => {
                    exprs.or(all.iter().filter(|it| !is_own || !it.1).map(|it| fires(it.0, false)))
                }
                Trigger::Changes(all) if !is_own => {
                    exprs.or(all.iter().map(|it| fires(it.0, it.1)))
                }
                Trigger::Level(level) => fires(*level, true),
                Trigger::Changes(_) | Trigger::Timer(_) => Expr::FALSE,
            };
            let events = trigger.events().into_iter().filter(|_| !is_own && step.process.is_some());
            let glitch = exprs.or(events.map(|it| self.glitch(&step.pulses, it)));
            if glitch != Expr::FALSE {
                // Simulators differ in whether they work such a term out after each write.
                let symbol = exprs.variable("glitch", Sort::Bool);
                choices.push(Choice { symbol, domain: Domain::default() });
                fires = exprs.or([fires, exprs.and([symbol, glitch])]);
            }
            if fires != Expr::FALSE {
                let [is_ready, waits] = [ready, waiting]
                    .map(|it| changes.get(it).copied().unwrap_or(cells[*it].stored));
                changes.extend([
                    (*ready, exprs.or([is_ready, exprs.and([waits, fires])])),
                    (*waiting, exprs.and([waits, exprs.not(fires)])),
                ]);
            }
        }
        let assignments = changes
            .into_iter()
            .filter(|it| it.1 != cells[it.0].stored)
            .map(|(cell, value)| (self.stored[&cell].id, value));
        Command { choices, guard: step.guard, assignments: assignments.collect() }
    }

    /// That an event on several variables comes with one of several writes to them.
    fn glitch(&self, pulses: &[Pulse], (term, is_edge): (Expr, bool)) -> Expr {
        let (cells, exprs) = (&self.design.cells, self.design.exprs);
        let read = exprs.free_variables([term]);
        let writes =
            Vec::from_iter(pulses.iter().filter(|it| read.contains(&cells[it.cell].stored)));
        if read.len() < 2 || writes.len() < 2 {
            return Expr::FALSE;
        }
        let (mut contents, mut before, mut events) = (FxHashMap::default(), term, Vec::new());
        for &Pulse { cell, guard, new, .. } in writes {
            let content = contents.entry(cells[cell].stored).or_insert(cells[cell].stored);
            *content = exprs.ite(guard, new, *content);
            let after = Substitution::new(exprs, contents.clone()).apply(term);
            events.push(differs(exprs, before, after, is_edge));
            before = after;
        }
        exprs.or(events)
    }
}

fn differs(exprs: &Exprs, old: Expr, new: Expr, is_edge: bool) -> Expr {
    if is_edge { exprs.and([exprs.not(old), new]) } else { exprs.not(exprs.equal(old, new)) }
}
