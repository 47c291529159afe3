//! What the scheduler does when no process is ready.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr};

use super::{Point, Step, Trigger, Updates};
use crate::verilog::elaborate::cells::{CellId, Driver, Extent};
use crate::verilog::elaborate::execute::Changes;
use crate::verilog::elaborate::{Elaborator, Result};

impl Elaborator<'_> {
    /// Adds the steps of the scheduler itself, once all processes are known.
    pub(in crate::verilog::elaborate) fn complete_schedule(&mut self, span: Span) -> Result<()> {
        self.open_processes();
        let is_under_way = self.add_stored("updating", self.exprs.int(1), span)?;
        let stopper = self.cells.new_owner();
        let (exprs, bits, mut passing) = (self.exprs, self.values.bits, Changes::new());
        let (mut woken, mut inactive, mut pending) = (Changes::new(), Vec::new(), Vec::new());
        let now = |cell: CellId| self.cells[cell].now;
        let constant = |value: i32, cell: CellId| bits.constant(value, bits.width(now(cell)));
        let count_down = |timer: CellId, passing: &mut Changes| {
            passing.insert(
                timer,
                exprs.ite(
                    self.is_zero(timer),
                    now(timer),
                    bits.apply(BitOp::Subtract, &[now(timer), constant(1, timer)]),
                ),
            );
        };
        self.scheduler.timers.iter().for_each(|&timer| count_down(timer, &mut passing));
        for &Point { ready, waiting, ref trigger, .. } in self.scheduler.points.values() {
            let Trigger::Timer(timer) = *trigger else { continue };
            count_down(timer, &mut passing);
            let [is_over, is_ending] = [0, 1]
                .map(|it| exprs.and([now(waiting), exprs.equal(now(timer), constant(it, timer))]));
            for (changes, wakes) in [(&mut woken, is_over), (&mut passing, is_ending)] {
                changes.extend([
                    (ready, exprs.or([now(ready), wakes])),
                    (waiting, exprs.and([now(waiting), exprs.not(wakes)])),
                ]);
            }
            inactive.push(is_over);
        }
        for queue in self.scheduler.queues.values() {
            pending.push(exprs.not(self.is_zero(queue[0].mask)));
            for (slot, update) in queue.iter().enumerate() {
                let none = update.lanes().map(|it| self.zero(it));
                let later = queue.get(slot + 1).map_or(none, |it| it.lanes().map(now));
                passing.extend(update.lanes().into_iter().zip(later));
            }
        }

        let goes_on = self.scheduler.finished.map_or(Expr::TRUE, |it| exprs.not(now(it)));
        let mut is_quiet = exprs
            .and([goes_on, exprs.not(exprs.or(self.scheduler.steps.iter().map(|it| it.guard)))]);
        self.scheduler.steps.iter_mut().for_each(|it| it.guard = exprs.and([goes_on, it.guard]));
        pending.extend((!self.scheduler.queues.is_empty()).then_some(now(is_under_way)));
        let [inactive, pending] = [inactive, pending].map(|it| exprs.or(it));
        let own = [
            Step::new("#0", exprs.and([is_quiet, inactive]), woken),
            Step::new("finished", exprs.not(goes_on), Changes::new()),
        ];
        if let Some((finishing, finished)) = self.scheduler.finishing.zip(self.scheduler.finished) {
            // Some simulators stop at once, and others do what is left of that time.
            let guard = exprs.and([goes_on, now(finishing)]);
            let stop = Step::new("$finish", guard, [(finished, Expr::TRUE)].into());
            self.scheduler.steps.push(Step { process: Some(stopper), ..stop });
        }
        self.scheduler.steps.extend(own.into_iter().filter(|it| it.guard != Expr::FALSE));
        let is_due = exprs.and([is_quiet, exprs.not(inactive), pending]);
        self.scheduler.updates =
            (is_due != Expr::FALSE).then_some(Updates { is_due, is_under_way });
        is_quiet = exprs.and([is_quiet, exprs.not(inactive), exprs.not(pending)]);
        self.scheduler.passing = passing;
        self.settled(span)?;
        let (settled, owner) =
            (self.scheduler.settled.expect("it has been made"), self.cells.new_owner());
        self.add_driver(
            settled,
            Driver { extent: Extent::ALL, shown: is_quiet, next: is_quiet, owner, span },
            None,
        )
    }
}
