//! The variables in the middle of a step.

use hence_logic::fol::{Expr, Substitution};
use rustc_hash::FxHashMap;

use crate::verilog::elaborate::Elaborator;
use crate::verilog::elaborate::execute::Pulse;

/// Of those that have been written so far. All terms are resolved.
#[derive(Default)]
pub struct Contents(FxHashMap<Expr, Expr>);

impl Contents {
    /// Returns what the variable then has.
    pub fn write(&mut self, design: &Elaborator, pulse: &Pulse) -> Expr {
        let symbol = design.cells[pulse.cell].stored;
        let content = self.0.entry(symbol).or_insert(symbol);
        *content = design.exprs.ite(pulse.guard, pulse.new, *content);
        *content
    }

    /// The value that `term` has by now.
    pub fn value(&self, design: &Elaborator, term: Expr) -> Expr {
        let read = design.exprs.free_variables([term]).into_iter();
        let written = read.filter_map(|it| Some((it, *self.0.get(&it)?)));
        Substitution::new(design.exprs, written).apply(term)
    }
}
