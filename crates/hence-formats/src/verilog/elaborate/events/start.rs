//! Time 0, for the processes that start by waiting.

use hence_logic::fol::Expr;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Point, Step, Trigger};
use crate::verilog::elaborate::Elaborator;
use crate::verilog::elaborate::cells::{CellId, Role};

/// The step that takes a process to its first wait, and does nothing else.
pub struct Opening {
    /// That the process has not started.
    pub start: CellId,
    pub step: Step,
    pub point: usize,
    pub runs_at_once: bool,
    /// It is an `always`, and has no other wait.
    pub waits_only_there: bool,
}

impl Elaborator<'_> {
    /// Such a step is done beforehand, unless the process can miss an event by starting late.
    pub(super) fn open_processes(&mut self) {
        let unset = self.onwards(self.cells.ids().filter(|&it| self.leaves_x(it)));
        let early = self.onwards(self.scheduler.early.iter().copied());
        let nets = self.scheduler.implicit_nets.iter();
        let written = FxHashMap::from_iter(nets.map(|(key, &net)| (self.cells[net].now, key.1)));
        for Opening { start, step, point, runs_at_once, waits_only_there } in
            std::mem::take(&mut self.scheduler.openings)
        {
            step.changes.iter().for_each(|(&cell, &value)| self.cells[cell].first = Some(value));
            let Some((_, &Point { ready, waiting, ref trigger, .. })) = self
                .scheduler
                .points
                .get_index(point)
                .filter(|it| step.changes.get(&it.1.waiting) == Some(&Expr::TRUE))
            else {
                continue;
            };
            let (Trigger::Changes(terms) | Trigger::Reads(terms)) = trigger else { continue };
            // Neither edges, nor what the process itself writes.
            let changing = Vec::from_iter(terms.iter().filter(|it| !it.1).map(|it| it.0));
            let read = self.cells_in(changing.iter().map(|it| *written.get(it).unwrap_or(it)));
            let is_input = |&it: &CellId| self.cells[it].role == Role::Input;
            let is_wired = read.iter().any(|it| is_input(it) || self.is_continuous(*it));
            // An expression may ignore the bits that start as `x`.
            let whole = self.cells_in(changing.into_iter().filter(|it| !written.contains_key(it)));
            let leaves_x = read.iter().any(is_input) || whole.iter().any(|it| unset.contains(it));
            let wakes = if !is_wired && !matches!(trigger, Trigger::Reads(_)) {
                Expr::FALSE
            } else if runs_at_once || waits_only_there && leaves_x {
                // With two states, a signal that leaves `x` need not change. So that event is put at the start.
                Expr::TRUE
            } else {
                // Simulators differ in whether a first value is an event. This one is free.
                self.cells[ready].now
            };
            let watched = self.cells_in(terms.iter().map(|it| it.0));
            let is_late = wakes != Expr::TRUE && watched.iter().any(|it| early.contains(it));
            (self.cells[ready].first, self.cells[waiting].first) = (Some(wakes), Some(Expr::FALSE));
            self.cells[if is_late { start } else { waiting }].first = Some(self.exprs.not(wakes));
            self.scheduler.steps.extend(is_late.then_some(step));
        }
    }

    /// Whether a simulator has no first value for `cell`, and something gives it one.
    fn leaves_x(&self, cell: CellId) -> bool {
        let own = &self.cells[cell];
        let is_set =
            own.role == Role::Variable && !own.drivers.is_empty() && !self.is_continuous(cell);
        own.role == Role::Input || is_set && own.first.is_none()
    }

    /// `cells`, and those that they drive without delay, through ports and continuous assignments.
    fn onwards(&self, cells: impl Iterator<Item = CellId>) -> IndexSet<CellId> {
        let mut driven = FxHashMap::<CellId, Vec<CellId>>::default();
        for cell in self.cells.ids() {
            let read = self.cells_in(self.cells[cell].drivers.iter().map(|it| it.shown));
            read.into_iter().for_each(|it| driven.entry(it).or_default().push(cell));
        }
        for assignment in &self.scheduler.assignments {
            for (&source, target) in assignment.sources.iter().zip(&assignment.targets) {
                self.cells_in([source])
                    .into_iter()
                    .for_each(|it| driven.entry(it).or_default().push(target.0));
            }
        }
        let (mut found, mut done) = (IndexSet::from_iter(cells), 0);
        while let Some(&cell) = found.get_index(done) {
            found.extend(driven.remove(&cell).into_iter().flatten());
            done += 1;
        }
        found
    }

    pub(in crate::verilog::elaborate) fn cells_in(
        &self,
        terms: impl IntoIterator<Item = Expr>,
    ) -> Vec<CellId> {
        let symbols = self.exprs.free_variables(terms).into_iter();
        symbols.filter_map(|it| self.cells.by_symbol.get(&it).copied()).collect()
    }
}
