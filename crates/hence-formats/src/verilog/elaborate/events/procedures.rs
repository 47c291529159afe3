//! `initial` and `always`: a step from each place where they can wait.

use hence_logic::fol::Expr;

use super::start::Opening;
use super::{PROCEDURES, Point, Step, Trigger};
use crate::verilog::elaborate::cells::Role;
use crate::verilog::elaborate::execute::{Exit, Moment, Run};
use crate::verilog::elaborate::scopes::ScopeId;
use crate::verilog::elaborate::{Elaborator, Result};
use crate::verilog::syntax::{Control, Process, ProcessKind};

impl<'a> Elaborator<'a> {
    pub(in crate::verilog::elaborate) fn simulate(
        &mut self,
        process: &'a Process,
        scope: ScopeId,
    ) -> Result<()> {
        let (number, first, is_initial) = (
            self.cells.new_owner(),
            self.scheduler.points.len(),
            process.kind == ProcessKind::Initial,
        );
        let name =
            self.process_name(if is_initial { "initial" } else { "always" }, scope, process.span);
        let mut clock = None;
        if let Some((Control::Events(events), body)) = process.head() {
            let edges = events
                .iter()
                .filter_map(|it| self.as_clock(it, scope).transpose())
                .collect::<Result<Vec<_>>>()?;
            let found =
                self.clock_and_resets(&edges, body, scope)?.filter(|_| edges.len() == events.len());
            clock = found.map(|it| self.use_clock(it.0, process.span)).filter(|_| !body.may_wait);
        }
        let (start, mut next) = (self.add_stored("ready", self.exprs.int(1), process.span)?, first);
        let (mut resumed, nets) = (0, self.scheduler.implicit_nets.len());
        let mut entry = Some((start, None, process.span, false));
        while let Some((ready, target, span, is_timed)) = entry {
            let is_start = target.is_none();
            let run = Run {
                process: number,
                target,
                clock,
                is_initial: is_initial && is_start,
                is_combinational: matches!(process.head(), Some((Control::Reads, _))),
                ..self.run_in(scope, Moment::Picked)
            };
            let (_, run) = self.running(run, |this| {
                this.set(ready, Expr::FALSE);
                this.framed(Exit::Suspend, span, |this| this.execute(&process.body, scope))
            })?;
            let only_waits = run.written.is_empty()
                && run.values.iter().all(|(&cell, &value)| {
                    self.cells[cell].role == Role::Hidden
                        && self.exprs.is_literal(value)
                        && Some(cell) != self.scheduler.finishing
                });
            self.scheduler.read.extend(run.read.keys());
            let step = self.step_of(name.clone(), span, self.cells[ready].now, run, PROCEDURES);
            if is_start && only_waits {
                self.scheduler.openings.push(Opening {
                    start,
                    step,
                    point: first,
                    runs_at_once: process.runs_at_once,
                    waits_only_there: process.head().is_some_and(|it| !it.1.may_wait),
                });
            } else {
                if is_start {
                    self.cells[ready].first = Some(Expr::TRUE);
                }
                self.scheduler.early.extend(step.changes.keys().filter(|_| !is_timed));
                self.scheduler.steps.push(step);
            }
            if is_start {
                resumed = self.scheduler.steps.len();
            }
            self.add_relapse(next, &name, number);
            entry = self.scheduler.points.get_index(next).map(|((_, trail), it)| {
                (it.ready, Some(trail.clone()), it.span, matches!(it.trigger, Trigger::Timer(_)))
            });
            next += 1;
        }
        // It must not be woken by what another process wrote before it came to wait, so it lets its nets catch up.
        let nets = self.scheduler.implicit_nets[nets..].iter();
        let are_current =
            self.exprs.and(nets.map(|(key, &net)| self.exprs.equal(self.cells[net].now, key.1)));
        for step in self.scheduler.steps[resumed..].iter_mut().filter(|it| it.is_procedure) {
            step.guard = self.exprs.and([are_current, step.guard]);
        }
        Ok(())
    }

    /// The condition of a `wait` may be false again by the time that its process has its turn. Some simulators then
    /// go on, and others wait anew.
    fn add_relapse(&mut self, point: usize, name: &str, process: usize) {
        let Some((_, &Point { ready, waiting, trigger: Trigger::Level(level), span })) =
            self.scheduler.points.get_index(point)
        else {
            return;
        };
        let guard = self.exprs.and([self.cells[ready].now, self.exprs.not(level)]);
        self.scheduler.steps.push(Step {
            span: Some(span),
            process: Some(process),
            is_procedure: true,
            ..Step::new(name, guard, [(ready, Expr::FALSE), (waiting, Expr::TRUE)].into())
        });
    }
}
