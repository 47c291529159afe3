//! What a testbench needs to know of the design.

use hence_logic::fol::Expr;
use rustc_hash::FxHashSet;

use super::scheduling::Resolved;
use super::{Builder, Result};
use crate::verilog::elaborate::cells::{Cell, CellId, Role};
use crate::verilog::syntax::Role as CheckRole;
use crate::verilog::testbench::{Monitor, Source, Stimulus, Testbench, Way};

impl Builder<'_, '_> {
    pub(super) fn testbench(&mut self, clocks: &[Resolved]) -> Result<Testbench> {
        let (design, exprs, cells) = (self.design, self.design.exprs, &self.design.cells);
        let mut bench = Testbench::new(
            &design.library.plain_text,
            design.reading.scheduling,
            design.reading.unit.clone(),
        );
        bench.is_open = !design.values.bounds.lows.is_empty();
        bench.parameters.clone_from(&design.request.written);
        if bench.is_open {
            return Ok(bench);
        }
        // A simulator has no value for these, nor for what they drive.
        let is_formal = |it: &Cell| {
            matches!(it.role, Role::Unknown | Role::Floating | Role::Monitor)
                || it.role == Role::Hidden && it.drivers.is_empty()
        };
        let terms = |cell: CellId| cells[cell].drivers.iter().flat_map(|it| [it.shown, it.next]);
        let formal = exprs.dependents(
            cells.ids().filter(|&it| cells[it].role.is_declared()).flat_map(terms),
            |it| cells.of(it).is_some_and(is_formal),
        );
        let registers = FxHashSet::from_iter(design.clocks.written.iter().map(|it| it.0));
        let edges = FxHashSet::from_iter(
            exprs.free_variables(
                design
                    .clocks
                    .afterwards
                    .values()
                    .map(|&it| self.look_at(it))
                    .collect::<Result<Vec<_>>>()?,
            ),
        );
        for id in
            cells.ids().filter(|&it| cells[it].role.is_declared() && design.conflict(it).is_none())
        {
            let cell = &cells[id];
            let is_open = cell.drivers.is_empty() && cell.first.is_none()
                || terms(id).any(|it| formal.contains(&it))
                || self.racing.contains(&id);
            let way = match cell.role {
                Role::Input
                    if edges.contains(&cell.stored)
                        || clocks.iter().any(|it| it.source.is_some_and(|it| it.0 == id)) =>
                {
                    Way::Clock
                }
                Role::Input => Way::Input,
                Role::Net if is_open => Way::Forced,
                Role::Variable
                    if is_open && (!design.is_simulated() || cell.drivers.is_empty()) =>
                {
                    Way::Assigned
                }
                Role::Variable
                    if self.stored.contains_key(&id)
                        && (design.is_simulated() || !registers.contains(&id)) =>
                {
                    Way::StartIfUnset
                }
                Role::Variable if self.stored.contains_key(&id) => Way::Start,
                _ => continue,
            };
            bench.stimuli.push(Stimulus {
                name: cell.name.clone(),
                value: self.look_at(cell.now)?,
                way,
            });
        }

        let mut pending = Vec::new();
        for check in design.checks.values().filter(|it| it.role != CheckRole::Assume) {
            // The simulator itself checks an assertion that only the scheduler can.
            let is_scheduled = |it: Expr| {
                cells.of(it).is_some_and(|it| {
                    design.is_simulated() && it.role == Role::Hidden && it.first.is_some()
                })
            };
            let fails = exprs.or(check
                .failures
                .iter()
                .copied()
                .filter(|&it| !exprs.free_variables([it]).into_iter().any(is_scheduled)));
            bench.checks.push((check.span, check.name.clone(), fails));
            pending.push(fails);
        }
        let mut seen = FxHashSet::default();
        while let Some(part) = pending.pop() {
            if !seen.insert(part) {
                continue;
            }
            pending.extend(exprs.operands(part));
            let Some(&id) = cells.by_symbol.get(&part) else { continue };
            let (cell, value) = (&cells[id], self.look_at(part)?);
            let source = match cell.role {
                role if role.is_declared() => Source::Design(cell.name.clone()),
                Role::Monitor => {
                    pending.push(cell.drivers[0].next);
                    Source::Monitor(Monitor { first: value, next: cell.drivers[0].next })
                }
                _ => Source::Trace(value),
            };
            bench.sources.insert(part, source);
        }
        Ok(bench)
    }
}
