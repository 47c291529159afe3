//! What the execution of a process does to the cells, for one member of a family or for all.

use hence_logic::Span;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::Range;

use super::cells::{CellId, Extent};
use super::execute::{Moment, Run};
use super::scopes::Family;
use super::{Elaborator, Result, possible};

/// What a run leaves in a cell, and where.
pub struct Effect {
    pub cell: CellId,
    pub content: Expr,
    pub extents: Vec<Extent>,
}

impl<'a> Elaborator<'a> {
    /// With the non-blocking assignments done.
    pub(super) fn effects(&mut self, run: &Run) -> Vec<Effect> {
        let last = |cell: CellId| {
            let first = self.cells[cell].first.filter(|_| run.moment == Moment::Start);
            run.values
                .get(&cell)
                .copied()
                .or(first)
                .unwrap_or_else(|| self.content(cell, self.cells[cell].now))
        };
        let beneath = run
            .shadows
            .iter()
            .map(|(&cell, &shadow)| (self.content(shadow, self.cells[shadow].now), last(cell)));
        let mut beneath = Substitution::new(self.exprs, beneath);
        let effect = |(&cell, extents): (&CellId, &indexmap::IndexSet<Extent>)| {
            let content =
                run.shadows.get(&cell).map_or_else(|| last(cell), |&it| beneath.apply(last(it)));
            Effect { cell, content, extents: merged(extents.iter().copied().collect()) }
        };
        run.written.iter().map(effect).collect()
    }

    /// `inside` at these keys, and `outside` at the others.
    pub(super) fn within(
        &self,
        cell: CellId,
        keys: Option<Range>,
        inside: Expr,
        outside: Expr,
    ) -> Expr {
        match keys.filter(|&it| Some(it) != self.cells[cell].keys) {
            Some(keys) => self.exprs.ite(
                self.values.bounds.contains(keys, self.values.position),
                inside,
                outside,
            ),
            None => inside,
        }
    }

    /// From the one key that a member writes to those of the whole family, with the index of the member for each position.
    pub(super) fn spread(
        &self,
        keys: Range,
        family: Family,
        span: Span,
    ) -> Result<(Range, Substitution<'a>)> {
        let (bounds, Range { first, last }) = (&self.values.bounds, family.range);
        let is_shift = |offset: &Expr| {
            !self.exprs.free_variables([*offset]).contains(&family.index) && keys.first == keys.last
        };
        let (all, index) = match [
            bounds.difference(keys.first, family.index),
            bounds.sum(keys.first, family.index),
        ]
        .map(|it| Some(it).filter(is_shift))
        {
            [Some(offset), _] => (
                Range { first: bounds.sum(first, offset), last: bounds.sum(last, offset) },
                bounds.difference(self.values.position, offset),
            ),
            [_, Some(sum)] => (
                Range { first: bounds.difference(sum, last), last: bounds.difference(sum, first) },
                bounds.difference(sum, self.values.position),
            ),
            _ => return possible(None, span),
        };
        Ok((all, Substitution::new(self.exprs, [(family.index, index)])))
    }
}

/// With neighbours joined, so that no two overlap if they have the same keys.
fn merged(mut extents: Vec<Extent>) -> Vec<Extent> {
    extents.sort_by_key(|it| (it.keys.map(|it| (it.first, it.last)), it.bits));
    extents.dedup_by(|next, last| match (&mut last.bits, next.bits) {
        _ if next.keys != last.keys => false,
        (Some((_, end)), Some((low, top))) if low <= *end => {
            *end = top.max(*end);
            true
        }
        (bits, _) => bits.is_none(),
    });
    extents
}
