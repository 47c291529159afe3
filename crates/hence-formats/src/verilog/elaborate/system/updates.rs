//! The steps that do the non-blocking assignments of one time.
//!
//! One step does most of them. A [delicate](Network::delicate) variable then goes through its values in steps of its
//! own, between which continuous assignments may run and procedures may not.
//!
//! Only the last two values of a variable are kept, and which bits have flipped. So there are more orders than the
//! standard allows: any among the variables, and any among the bits of one that has had more values.

use hence_logic::fol::{BitOp, Expr};
use rustc_hash::FxHashSet;

use super::network::Network;
use super::wakes::Watchers;
use super::{Builder, Result};
use crate::verilog::elaborate::cells::CellId;
use crate::verilog::elaborate::events::{Step, Update, Updates};
use crate::verilog::elaborate::execute::{Changes, Pulse};

impl Builder<'_, '_> {
    /// The lanes that nothing looks at, and that need no variables.
    pub(super) fn idle_lanes(&self, watchers: &Watchers, network: &Network) -> FxHashSet<CellId> {
        let (design, mut idle) = (self.design, FxHashSet::default());
        for (&cell, queue) in &design.scheduler.queues {
            let symbol = design.cells[cell].stored;
            let is_delicate = network.delicate.contains(&symbol);
            if !is_delicate && !watchers.any_reads(symbol) {
                idle.extend(queue.iter().flat_map(|it| [it.once, it.twice]));
            }
            if !is_delicate || design.values.bits.width(symbol) == 1 {
                idle.extend(queue.iter().map(|it| it.is_blurred));
            }
        }
        idle
    }

    /// Adds those steps, and keeps the procedures among `steps` out from between them.
    pub(super) fn add_updates(
        &mut self,
        steps: &mut Vec<Step>,
        network: &Network,
        idle: &FxHashSet<CellId>,
    ) -> Result<()> {
        let (design, exprs, bits) = (self.design, self.design.exprs, self.design.values.bits);
        let Some(Updates { is_due, is_under_way }) = design.scheduler.updates else {
            return Ok(());
        };
        let stored = |cell: CellId| design.cells[cell].stored;
        let due = design.scheduler.queues.iter().map(|(&cell, queue)| (cell, queue[0]));
        let (delicate, plain): (Vec<_>, Vec<_>) =
            due.partition(|it| network.delicate.contains(&stored(it.0)));
        let mut first = Step::new("updates", self.look_at(is_due)?, Changes::new());
        for (cell, update) in plain {
            let last = self.last_value(cell, update);
            if !idle.contains(&update.once) {
                let [once, twice] = [update.once, update.twice]
                    .map(|it| bits.apply(BitOp::Xor, &[last, stored(it)]));
                let changes = [(stored(cell), once), (once, last), (last, twice)];
                first.pulses.extend(changes.map(|(old, new)| Pulse {
                    cell,
                    guard: Expr::TRUE,
                    old,
                    new,
                    bits: None,
                }));
            }
            first.changes.insert(cell, last);
            first.changes.extend(update.lanes().map(|it| (it, design.zero(it))));
        }
        if delicate.is_empty() {
            steps.push(first);
            return Ok(());
        }
        let is_over = exprs.not(stored(is_under_way));
        for step in steps.iter_mut().filter(|it| it.is_procedure).chain([&mut first]) {
            step.guard = exprs.and([is_over, step.guard]);
        }
        let is_pending =
            |it: &Update| exprs.not(exprs.equal(stored(it.mask), design.zero(it.mask)));
        let any_is_pending = exprs.or(delicate.iter().map(|it| is_pending(&it.1)));
        first.changes.insert(is_under_way, any_is_pending);
        steps.push(first);
        for (cell, update) in delicate {
            let guard = exprs.and([stored(is_under_way), is_pending(&update)]);
            steps.push(Step::new("update", guard, self.advance(cell, update)));
        }
        let guard = exprs.and([stored(is_under_way), exprs.not(any_is_pending)]);
        steps.push(Step::new("updated", guard, [(is_under_way, Expr::FALSE)].into()));
        Ok(())
    }

    fn last_value(&self, cell: CellId, update: Update) -> Expr {
        let bits = self.design.values.bits;
        let [old, value, mask] =
            [cell, update.value, update.mask].map(|it| self.design.cells[it].stored);
        let kept = bits.apply(BitOp::And, &[old, bits.apply(BitOp::Not, &[mask])]);
        bits.apply(BitOp::Or, &[kept, bits.apply(BitOp::And, &[value, mask])])
    }

    /// Gives `cell` its next value on the way to the last.
    fn advance(&self, cell: CellId, update: Update) -> Changes {
        let (design, exprs, bits) = (self.design, self.design.exprs, self.design.values.bits);
        let [and, or, xor] =
            [BitOp::And, BitOp::Or, BitOp::Xor].map(|op| move |a, b| bits.apply(op, &[a, b]));
        let [old, once, twice, is_blurred] =
            [cell, update.once, update.twice, update.is_blurred].map(|it| design.cells[it].stored);
        let (last, zero) = (self.last_value(cell, update), design.zero(cell));
        let (astray, is_bit) = (xor(old, last), bits.width(old) == 1);
        // Some of the bits that have a flip to come. One that reaches its last value may have to leave it again.
        let mut flips = or(astray, once);
        if !is_bit {
            let some = and(flips, exprs.variable("order", exprs.sort(old)));
            flips = exprs.ite(exprs.equal(some, zero), flips, some);
        }
        let others = bits.apply(BitOp::Not, &[flips]);
        let bitwise = [xor(old, flips), or(and(once, others), and(twice, and(flips, astray)))];
        let (whole, is_bitwise) =
            ([xor(last, once), zero], exprs.or([exprs.bool(is_bit), is_blurred]));
        let [new, once] = [0, 1].map(|it| exprs.ite(is_bitwise, bitwise[it], whole[it]));
        let is_done = exprs.and([exprs.equal(new, last), exprs.equal(once, zero)]);
        let rest =
            [update.value, update.mask, update.is_blurred].map(|it| (it, design.cells[it].stored));
        let lanes =
            rest.into_iter().chain([(update.once, once), (update.twice, and(twice, others))]);
        let lanes = lanes.map(|(lane, value)| (lane, exprs.ite(is_done, design.zero(lane), value)));
        lanes.chain([(cell, new)]).collect()
    }
}
