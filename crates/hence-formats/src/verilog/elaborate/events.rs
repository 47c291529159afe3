//! The second pass, as a simulator has it (IEEE 1800, chapter 4), with every order among the processes that are ready.
//!
//! A step runs one process that is ready, from where it waited to where it next waits. If none is ready, those
//! behind `#0` wake; failing that, the non-blocking assignments are done; failing that, the state is *settled*, and
//! one unit of time passes. A continuous assignment is a process too. A port is not: it is the same wire.
//!
//! Three orders that the standard allows are left out, and a simulator may take them:
//!
//! - A process is never interrupted between its waits. Icarus does update a continuous assignment there, so it passes
//!   on a pulse that is lost here.
//! - The non-blocking assignments of one time are one step. Of the values on the way, only the edges of each bit are seen.
//! - A process that starts by waiting does so before any other runs.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr};
use hence_model::system::hierarchy::joined;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{CellId, Driver, Extent, Role};
use super::execute::{Changes, Exit, Moment, Pulse, Run};
use super::scopes::ScopeId;
use super::{Elaborator, Result};
use crate::verilog::syntax::{Control, Event, Process, ProcessKind, Term};

/// Of all procedural code, which may share variables.
const PROCEDURES: usize = 0;

#[derive(Default)]
pub struct Scheduler {
    /// By their processes, and the statements that they are in.
    pub points: IndexMap<(usize, Vec<usize>), Point>,
    pub kept: FxHashMap<(usize, Vec<usize>, &'static str), CellId>,
    pub steps: Vec<Step>,
    /// What the passing of time changes, beside inputs and monitors.
    pub passing: Changes,
    pub finished: Option<CellId>,
    pub settled: Option<CellId>,
    /// For each cell, what is due in 0, 1, .. units of time.
    pub queues: IndexMap<CellId, Vec<Update>>,
    /// How often a `disable` has been executed.
    pub disables: usize,
    /// Of each task that waits, by its address and its home: the processes that call it, and whether it has a `disable`.
    pub callers: FxHashMap<(usize, ScopeId), (FxHashSet<usize>, bool)>,
    /// Those of continuous assignments.
    timers: Vec<CellId>,
}

/// The non-blocking assignments to one cell that are due at one time.
#[derive(Clone, Copy)]
pub struct Update {
    /// The last for each bit.
    pub value: CellId,
    /// The bits that have one.
    pub mask: CellId,
    /// The bits that one of them flips after another, at least this often. They are done in order, so a process sees a pulse.
    pub once: CellId,
    pub twice: CellId,
}

impl Update {
    fn lanes(self) -> [CellId; 4] {
        [self.value, self.mask, self.once, self.twice]
    }
}

/// A place where a process can wait.
pub struct Point {
    pub ready: CellId,
    pub waiting: CellId,
    pub trigger: Trigger,
    pub span: Span,
}

#[derive(Clone)]
pub enum Trigger {
    Timer(CellId),
    Level(Expr),
    /// Each with whether only its rising edge counts.
    Changes(Vec<(Expr, bool)>),
    /// Each with whether the process itself writes it.
    Reads(Vec<(Expr, bool)>),
}

impl Trigger {
    /// The terms that the process itself names, each with whether only its rising edge counts.
    pub fn events(&self) -> Vec<(Expr, bool)> {
        match self {
            Self::Changes(all) => all.clone(),
            &Self::Level(level) => vec![(level, true)],
            Self::Reads(_) | Self::Timer(_) => Vec::new(),
        }
    }
}

pub struct Step {
    pub name: String,
    pub span: Option<Span>,
    /// Each is treated justly.
    pub process: Option<usize>,
    pub guard: Expr,
    pub changes: Changes,
    pub pulses: Vec<Pulse>,
}

impl<'a> Elaborator<'a> {
    /// A variable of the scheduler, which starts as zero.
    pub(super) fn add_stored(&mut self, what: &str, width: Expr, span: Span) -> Result<CellId> {
        let cell = self.add_hidden(what, Role::Hidden, width, span)?;
        (self.cells[cell].first, self.cells[cell].holds) =
            (Some(self.values.filled(Expr::FALSE, width).term), true);
        Ok(cell)
    }

    pub(super) fn settled(&mut self, span: Span) -> Result<Expr> {
        if self.is_simulated() && self.scheduler.settled.is_none() {
            self.scheduler.settled = Some(self.add_cell(
                "settled".into(),
                Role::Hidden,
                self.exprs.int(1),
                None,
                span,
            )?);
        }
        Ok(self.scheduler.settled.map_or(Expr::TRUE, |it| self.cells[it].now))
    }

    pub(super) fn finished(&mut self, span: Span) -> Result<CellId> {
        let cell = self
            .scheduler
            .finished
            .map_or_else(|| self.add_stored("finished", self.exprs.int(1), span), Ok)?;
        Ok(*self.scheduler.finished.insert(cell))
    }

    pub(super) fn update_slot(&mut self, cell: CellId, slot: usize, span: Span) -> Result<Update> {
        self.require_lasting(cell, span)?;
        while self.scheduler.queues.entry(cell).or_default().len() <= slot {
            let mut lane = |what| self.add_stored(what, self.cells[cell].width, span);
            let update = Update {
                value: lane("update")?,
                mask: lane("mask")?,
                once: lane("flipped")?,
                twice: lane("flipped")?,
            };
            self.scheduler.queues[&cell].push(update);
        }
        Ok(self.scheduler.queues[&cell][slot])
    }

    pub(super) fn watched(&mut self, event: &Event, scope: ScopeId) -> Result<(Expr, bool)> {
        let value = self.value(&event.signal, scope)?.0;
        Ok(match event.edge {
            Some(is_rising) => (
                self.exprs
                    .equal(self.lowest_bit(value, event.signal.span)?, self.exprs.bool(is_rising)),
                true,
            ),
            None => (value.term, false),
        })
    }

    fn process_name(&self, word: &str, scope: ScopeId, span: Span) -> String {
        joined(&self.scope(scope).path, &format!("{word}@{}", self.sources.position(span).line))
    }

    fn add_step(&mut self, name: String, span: Span, guard: Expr, run: Run, owner: usize) {
        for effect in self.effects(&run) {
            let stored = self.cells[effect.cell].stored;
            let drivers = effect.extents.into_iter().map(|extent| Driver {
                extent,
                shown: stored,
                next: stored,
                owner,
                span,
            });
            self.cells[effect.cell].drivers.extend(drivers);
            self.cells[effect.cell].holds |= owner == PROCEDURES;
        }
        let changes =
            run.values.into_iter().filter(|it| self.cells[it.0].role != Role::Temporary).collect();
        self.scheduler.steps.push(Step {
            name,
            span: Some(span),
            process: Some(run.process),
            guard,
            changes,
            pulses: run.pulses,
        });
    }

    pub(super) fn simulate(&mut self, process: &'a Process, scope: ScopeId) -> Result<()> {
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
        let mut entry = Some((start, None, process.span));
        while let Some((ready, target, span)) = entry {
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
            // A process that starts by waiting is waiting before any other runs.
            if is_start
                && run.written.is_empty()
                && run.values.iter().all(|(&cell, &value)| {
                    self.cells[cell].role == Role::Hidden
                        && self.exprs.is_literal(value)
                        && Some(cell) != self.scheduler.finished
                })
            {
                run.values
                    .into_iter()
                    .for_each(|(cell, value)| self.cells[cell].first = Some(value));
                self.wake_at_start(first);
            } else {
                if is_start {
                    self.cells[ready].first = Some(Expr::TRUE);
                }
                self.add_step(name.clone(), span, self.cells[ready].now, run, PROCEDURES);
            }
            self.add_relapse(next, &name, number);
            entry = self
                .scheduler
                .points
                .get_index(next)
                .map(|((_, trail), it)| (it.ready, Some(trail.clone()), it.span));
            next += 1;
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
        self.scheduler.steps.push(Step {
            name: name.into(),
            span: Some(span),
            process: Some(process),
            guard: self.exprs.and([self.cells[ready].now, self.exprs.not(level)]),
            changes: [(ready, Expr::FALSE), (waiting, Expr::TRUE)].into(),
            pulses: Vec::new(),
        });
    }

    /// At time 0 each net changes from `z`, and a combinational block runs.
    fn wake_at_start(&mut self, point: usize) {
        let Some((_, point)) = self.scheduler.points.get_index(point) else { return };
        let is_net = |it: Expr| {
            self.cells.of(it).is_some_and(|it| matches!(it.role, Role::Net | Role::Input))
        };
        let wakes = match &point.trigger {
            Trigger::Reads(_) => true,
            Trigger::Changes(all) => self
                .exprs
                .free_variables(all.iter().filter(|it| !it.1).map(|it| it.0))
                .into_iter()
                .any(is_net),
            Trigger::Timer(_) | Trigger::Level(_) => false,
        };
        if wakes && self.cells[point.waiting].first == Some(Expr::TRUE) {
            (self.cells[point.ready].first, self.cells[point.waiting].first) =
                (Some(Expr::TRUE), Some(Expr::FALSE));
        }
    }

    /// With a delay it is inertial: a new value takes the place of one that is still on its way.
    pub(super) fn simulate_assignment(
        &mut self,
        target: &Term,
        source: &Term,
        delay: Option<&Term>,
        scope: ScopeId,
    ) -> Result<()> {
        let (exprs, span, process) = (self.exprs, target.span, self.cells.new_owner());
        let name = self.process_name("assign", scope, span);
        let ((targets, mut value, units), _) =
            self.running(self.run_in(scope, Moment::Always), |this| {
                let targets = this.targets(target, scope)?;
                let value = this.assigned(source, &this.type_of_targets(&targets), scope)?;
                Ok((targets, value, delay.map(|it| this.units(it, scope)).transpose()?))
            })?;
        let mut is_due = Expr::TRUE;
        if let Some(units) = units {
            let (timer, coming) = (
                self.add_stored("timer", units.width, span)?,
                self.add_stored("value", value.width, span)?,
            );
            self.cells[timer].first = Some(units.term);
            let (guard, changes) = (
                exprs.not(exprs.equal(value.term, self.cells[coming].now)),
                [(timer, units.term), (coming, value.term)].into(),
            );
            self.scheduler.steps.push(Step {
                name: name.clone(),
                span: Some(span),
                process: Some(process),
                guard,
                changes,
                pulses: Vec::new(),
            });
            self.scheduler.timers.push(timer);
            (value, is_due) = (self.hidden_value(coming), self.is_zero(timer));
        }
        let (_, run) = self
            .running(Run { process, ..self.run_in(scope, Moment::Always) }, |this| {
                this.store(&targets, value, span)
            })?;
        let differs = exprs.or(run
            .values
            .iter()
            .map(|(&cell, &new)| exprs.not(exprs.equal(self.cells[cell].now, new))));
        self.add_step(name, span, exprs.and([is_due, differs]), run, process);
        Ok(())
    }

    fn is_zero(&self, cell: CellId) -> Expr {
        self.exprs.equal(
            self.cells[cell].now,
            self.values.filled(Expr::FALSE, self.cells[cell].width).term,
        )
    }

    /// Adds the steps of the scheduler itself, once all processes are known.
    pub(super) fn complete_schedule(&mut self, span: Span) -> Result<()> {
        let (exprs, bits, mut passing) = (self.exprs, self.values.bits, Changes::new());
        let (mut woken, mut inactive, mut updated) = (Changes::new(), Vec::new(), Changes::new());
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
        let (mut pending, mut pulses) = (Vec::new(), Vec::new());
        for (&cell, queue) in &self.scheduler.queues {
            let Update { value, mask, once, twice } = queue[0];
            let kept = bits.apply(BitOp::And, &[now(cell), bits.apply(BitOp::Not, &[now(mask)])]);
            let last =
                bits.apply(BitOp::Or, &[kept, bits.apply(BitOp::And, &[now(value), now(mask)])]);
            let flipped = |lane: CellId| bits.apply(BitOp::Xor, &[last, now(lane)]);
            let changes =
                [(now(cell), flipped(once)), (flipped(once), last), (last, flipped(twice))];
            pulses.extend(changes.map(|(old, new)| Pulse { cell, guard: Expr::TRUE, old, new }));
            updated.insert(cell, last);
            updated.extend(queue[0].lanes().map(|it| (it, constant(0, it))));
            pending.push(exprs.not(self.is_zero(mask)));
            for (slot, update) in queue.iter().enumerate() {
                let later =
                    queue.get(slot + 1).map_or([constant(0, cell); 4], |it| it.lanes().map(now));
                passing.extend(update.lanes().into_iter().zip(later));
            }
        }

        let goes_on = self.scheduler.finished.map_or(Expr::TRUE, |it| exprs.not(now(it)));
        let mut is_quiet = exprs
            .and([goes_on, exprs.not(exprs.or(self.scheduler.steps.iter().map(|it| it.guard)))]);
        self.scheduler.steps.iter_mut().for_each(|it| it.guard = exprs.and([goes_on, it.guard]));
        let mut add = |name: &str, guard: Expr, changes: Changes, pulses| {
            let step =
                Step { name: name.into(), span: None, process: None, guard, changes, pulses };
            self.scheduler.steps.extend((guard != Expr::FALSE).then_some(step));
        };
        for (name, has_work, changes, pulses) in [
            ("#0", exprs.or(inactive), woken, Vec::new()),
            ("updates", exprs.or(pending), updated, pulses),
        ] {
            add(name, exprs.and([is_quiet, has_work]), changes, pulses);
            is_quiet = exprs.and([is_quiet, exprs.not(has_work)]);
        }
        add("finished", exprs.not(goes_on), Changes::new(), Vec::new());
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
