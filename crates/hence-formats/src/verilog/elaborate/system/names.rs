//! The signals and parameters that formulas and waveforms can name.

use std::sync::Arc;

use hence_logic::fol::Op;
use hence_model::system::design::Signal;
use hence_model::system::hierarchy::joined;

use super::{Builder, Result};
use crate::verilog::elaborate::cells::Role;
use crate::verilog::elaborate::scopes::Meaning;

impl Builder<'_, '_> {
    pub(super) fn add_names(&mut self) -> Result<()> {
        let (design, exprs, mut signals) = (self.design, self.design.exprs, Vec::new());
        // Several processes may share a loop counter, if nothing reads what they leave in it.
        let is_named = |it: &_| {
            (design.cells[*it].role.is_declared() || design.scheduler.settled == Some(*it))
                && design.conflict(*it).is_none()
        };
        let outputs = rustc_hash::FxHashSet::from_iter(
            design.signals.iter().filter(|it| it.is_output).flat_map(|it| &it.cells),
        );
        for id in design.cells.ids().filter(is_named) {
            let (cell, content) =
                (&design.cells[id], self.need(design.content(id, design.cells[id].now))?);
            let value = match (exprs.op(content), exprs.operands(content)) {
                _ if cell.keys.is_none() => content,
                (Op::Select, &[array, key]) if key == design.values.position => array,
                // No term stands for a whole row, so an output gets a variable.
                _ if outputs.contains(&id)
                    && !exprs.free_variables([content]).contains(&cell.stored) =>
                {
                    self.resolver.chains.insert(id, Some(content));
                    self.need(cell.stored)?
                }
                _ => continue,
            };
            signals.push(Signal {
                name: cell.name.clone(),
                scope_length: cell.scope_length,
                value,
                ends: cell.ends,
                is_constant: false,
            });
        }
        let first_constant = signals.len();
        for scope in design.scopes.iter().filter(|it| it.family.is_none() && !it.is_automatic) {
            for (name, meaning) in &scope.names {
                if let Meaning::Signal(signal) = meaning
                    && let [cell] = design.signals[signal.index()].cells[..]
                    && let cell = &design.cells[cell]
                    && let (Role::Constant, Some(number)) =
                        (cell.role, design.values.bits.as_constant(cell.now))
                {
                    // As a number, it can be compared with a vector of any width.
                    let value = if design.values.bounds.fixed(cell.width) == Some(1) {
                        cell.now
                    } else {
                        exprs.int(number)
                    };
                    signals.push(Signal {
                        name: joined(&scope.path, name),
                        scope_length: scope.path.len(),
                        value,
                        ends: None,
                        is_constant: true,
                    });
                }
            }
        }
        signals[first_constant..].sort_by(|a, b| a.name.cmp(&b.name));
        Arc::make_mut(&mut self.system.design).signals = signals;
        Ok(())
    }
}
