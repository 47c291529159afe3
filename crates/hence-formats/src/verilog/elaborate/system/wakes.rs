//! The processes that a step wakes.

use std::collections::BTreeSet;

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use rustc_hash::FxHashMap;

use super::contents::Contents;
use super::{Builder, Result};
use crate::verilog::elaborate::cells::CellId;
use crate::verilog::elaborate::events::{Point, Step, Trigger};
use crate::verilog::elaborate::execute::{Changes, Pulse};

/// A place where a process waits for signals, with its terms resolved.
pub struct Watcher {
    process: usize,
    ready: CellId,
    waiting: CellId,
    pub trigger: Trigger,
    /// Those of its terms that are read through a port.
    echoes: Vec<(Expr, bool)>,
}

#[derive(Default)]
pub struct Watchers {
    pub all: Vec<Watcher>,
    by_process: FxHashMap<usize, Vec<usize>>,
    by_variable: FxHashMap<Expr, Vec<usize>>,
}

impl Watchers {
    /// Those of the process that takes `step`.
    pub fn of(&self, step: &Step) -> impl Iterator<Item = &Watcher> {
        let own = step.process.and_then(|it| self.by_process.get(&it));
        own.into_iter().flatten().map(|&it| &self.all[it])
    }

    pub fn any_reads(&self, variable: Expr) -> bool {
        self.by_variable.contains_key(&variable)
    }

    fn add(&mut self, exprs: &Exprs, watcher: Watcher) {
        let at = self.all.len();
        self.by_process.entry(watcher.process).or_default().push(at);
        for variable in exprs.free_variables(watcher.trigger.terms().into_iter().map(|it| it.0)) {
            self.by_variable.entry(variable).or_default().push(at);
        }
        self.all.push(watcher);
    }

    fn reading(&self, variables: impl Iterator<Item = Expr>) -> impl Iterator<Item = &Watcher> {
        let places = variables.filter_map(|it| self.by_variable.get(&it)).flatten();
        BTreeSet::from_iter(places).into_iter().map(|&it| &self.all[it])
    }
}

impl Builder<'_, '_> {
    pub(super) fn watchers(&mut self) -> Result<Watchers> {
        let (design, mut watchers) = (self.design, Watchers::default());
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
            let has_port = |term: Expr| {
                let mut read = design.cells_in([term]).into_iter().map(|it| &design.cells[it]);
                read.any(|it| it.drivers.iter().any(|driver| driver.shown != it.stored))
            };
            let terms = point.trigger.terms().into_iter().zip(trigger.terms());
            let echoes = terms.filter(|it| has_port(it.0.0)).map(|it| it.1).collect();
            let Point { ready, waiting, .. } = *point;
            watchers.add(design.exprs, Watcher { process, ready, waiting, trigger, echoes });
        }
        Ok(watchers)
    }

    /// The changes of `step`, and those to the processes that it wakes.
    pub(super) fn with_wakes(&self, step: &Step, watchers: &Watchers) -> Changes {
        let (cells, exprs, mut changes) =
            (&self.design.cells, self.design.exprs, step.changes.clone());
        let mut after = Substitution::new(
            exprs,
            changes.iter().map(|(&cell, &value)| (cells[cell].stored, value)),
        );
        let changed = step.changes.keys().map(|&it| cells[it].stored);
        for Watcher { process, ready, waiting, trigger, echoes } in watchers.reading(changed) {
            let is_own = step.process == Some(*process);
            let mut fires = |term: Expr, is_edge: bool| {
                // A value that is set and set back in one step is seen too.
                let read = exprs.free_variables([term]);
                let pulses =
                    step.pulses.iter().filter(|it| !is_own && read == [cells[it.cell].stored]);
                let pulses = pulses.map(|&Pulse { cell, guard, old, new, .. }| {
                    let [old, new] = [old, new]
                        .map(|it| Substitution::new(exprs, [(cells[cell].stored, it)]).apply(term));
                    exprs.and([guard, differs(exprs, old, new, is_edge)])
                });
                exprs.or(pulses.chain([differs(exprs, term, after.apply(term), is_edge)]))
            };
            let mut fires = match trigger {
                Trigger::Level(level) => fires(*level, true),
                _ if !is_own => exprs.or(trigger.terms().into_iter().map(|it| fires(it.0, it.1))),
                // Its own write can come back to it through a port, before it waits or after.
                _ => {
                    let echoes = exprs.or(echoes.iter().map(|it| fires(it.0, it.1)));
                    exprs.and([echoes, exprs.variable("echo", Sort::Bool)])
                }
            };
            let events = trigger.events().into_iter().filter(|_| !is_own && step.process.is_some());
            let glitch = exprs.or(events.map(|it| self.glitch(&step.pulses, it)));
            if glitch != Expr::FALSE {
                // Simulators differ in whether they work such a term out after each write.
                fires =
                    exprs.or([fires, exprs.and([exprs.variable("glitch", Sort::Bool), glitch])]);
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
        changes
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
        let (mut contents, mut before, mut events) = (Contents::default(), term, Vec::new());
        for pulse in writes {
            contents.write(self.design, pulse);
            let after = contents.value(self.design, term);
            events.push(differs(exprs, before, after, is_edge));
            before = after;
        }
        exprs.or(events)
    }
}

fn differs(exprs: &Exprs, old: Expr, new: Expr, is_edge: bool) -> Expr {
    if is_edge { exprs.and([exprs.not(old), new]) } else { exprs.not(exprs.equal(old, new)) }
}
