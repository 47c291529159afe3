//! Delays and event controls: where a process is suspended, and where it goes on.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr, IBig, RBig, UBig};
use indexmap::{IndexMap, IndexSet};

use super::{Exit, Moment};
use crate::verilog::elaborate::cells::{CellId, Role};
use crate::verilog::elaborate::events::{Point, Trigger};
use crate::verilog::elaborate::places::Place;
use crate::verilog::elaborate::scopes::ScopeId;
use crate::verilog::elaborate::{Elaborator, Result, limits, refuse};
use crate::verilog::syntax::{Control, Event, Statement, Term, TermKind};
use crate::verilog::values::Value;
use crate::verilog::{Scheduling, power_of_ten};

impl<'a> Elaborator<'a> {
    /// Whether the process is being resumed at this very statement, where it then is.
    pub(super) fn arrive(&mut self) -> bool {
        self.run.target.take_if(|it| *it == self.run.trail).is_some()
    }

    pub(super) fn controlled(
        &mut self,
        control: &Control,
        body: &'a Statement,
        statement: &Statement,
        scope: ScopeId,
    ) -> Result<()> {
        if self.run.target.is_none() {
            self.wait(control, Some(body), statement, scope)?;
        }
        self.arrive();
        let moment = self.run.moment;
        self.run.moment =
            if matches!(control, Control::Reads) { Moment::Unchecked } else { moment };
        self.sequence(std::slice::from_ref(body), scope).map(|()| self.run.moment = moment)
    }

    /// `a = #1 b`, which reads before it waits.
    pub(super) fn late_assignment(
        &mut self,
        targets: &[Place],
        value: &Term,
        control: &Control,
        statement: &Statement,
        scope: ScopeId,
    ) -> Result<()> {
        let (ty, mark) = (self.type_of_targets(targets), self.run.flow.layers.len());
        let kept = self.kept("value", self.flat_width(&ty), statement.span)?;
        if !self.arrive() {
            let value = self.assigned(value, &ty, scope)?;
            self.set(kept, value.term);
            self.wait(control, None, statement, scope)?;
        }
        if self.go_on() {
            self.store(targets, self.values.of_bits(self.current(kept)), statement.span)?;
        }
        self.close(mark);
        Ok(())
    }

    /// A cell of the present statement that lasts while the process waits.
    pub(in crate::verilog::elaborate) fn kept(
        &mut self,
        what: &'static str,
        width: Expr,
        span: Span,
    ) -> Result<CellId> {
        let key = (self.run.process, self.run.trail.clone(), what);
        if let Some(&known) = self.scheduler.kept.get(&key) {
            return Ok(known);
        }
        let cell = self.add_stored(what, width, span)?;
        Ok(*self.scheduler.kept.entry(key).or_insert(cell))
    }

    /// Suspends the process here, and says which point that is.
    fn suspend(&mut self, statement: &Statement) -> Result<usize> {
        let span = statement.span;
        if !self.is_simulated() {
            return self.reschedule(Scheduling::Events, span, "a process that waits here");
        }
        if self.run.moment != Moment::Picked
            || self.leave(|it| matches!(it, Exit::Suspend | Exit::Instant)) != Some(Exit::Suspend)
        {
            return refuse(
                span,
                "a process cannot wait in a function, a `foreach` or a combinational block",
            );
        }
        self.run.flow.suspensions += 1;
        let (ready, waiting) = (
            self.kept("ready", self.exprs.int(1), span)?,
            self.kept("waiting", self.exprs.int(1), span)?,
        );
        let entry = self.scheduler.points.entry((self.run.process, self.run.trail.clone()));
        let at = entry.index();
        entry.or_insert(Point { ready, waiting, trigger: Trigger::Changes(Vec::new()), span });
        Ok(at)
    }

    pub(super) fn give_way(&mut self, statement: &Statement) -> Result<()> {
        self.suspend(statement).map(|at| self.set(self.scheduler.points[at].ready, Expr::TRUE))
    }

    fn wait(
        &mut self,
        control: &Control,
        body: Option<&'a Statement>,
        statement: &Statement,
        scope: ScopeId,
    ) -> Result<()> {
        let waits = if let Control::Wait(level) = control {
            self.condition(level, scope).map(|it| self.exprs.not(it))?
        } else {
            Expr::TRUE
        };
        self.only_if(waits, |this| {
            // This comes first, since a process that is suspended runs no function.
            let units = match control {
                Control::Delay(delay) if this.is_simulated() => Some(this.units(delay, scope)?),
                _ => None,
            };
            let at = this.suspend(statement)?;
            this.set(this.scheduler.points[at].waiting, Expr::TRUE);
            this.scheduler.points[at].trigger = match control {
                Control::Delay(_) => {
                    let units = units.expect("only a simulated process is suspended");
                    let timer = this.kept("timer", units.width, statement.span)?;
                    this.set(timer, units.term);
                    Trigger::Timer(timer)
                }
                Control::Wait(level) => {
                    Trigger::Level(this.apart(scope, |this| this.condition(level, scope))?)
                }
                Control::Events(events) => {
                    if let [Event { edge: Some(_), .. }] = events[..] {
                        this.clock_of(events, scope)?;
                    }
                    let process = this.run.process;
                    Trigger::Changes(this.apart(scope, |this| {
                        events.iter().map(|it| this.watched(it, process, scope)).collect()
                    })?)
                }
                Control::Reads => match (&this.scheduler.points[at].trigger, body) {
                    (Trigger::Reads(_), _) => return Ok(()),
                    (_, Some(body)) if this.run.is_combinational => this.reads_of(body, scope)?,
                    _ => return refuse(statement.span, "`@*` can only start an `always`"),
                },
            };
            Ok(())
        })
    }

    /// Runs a combinational block aside, which also puts its assertions where all has settled.
    fn reads_of(&mut self, body: &'a Statement, scope: ScopeId) -> Result<Trigger> {
        let (_, run) =
            self.running(self.run_in(scope, Moment::Always), |this| this.execute(body, scope))?;
        // The values also depend on what is free, such as an `x`.
        let used = self.exprs.free_variables(run.values.values().copied());
        let cells = used.iter().map(|it| self.cells.by_symbol[it]).chain(run.read.into_keys());
        let read = IndexSet::<CellId>::from_iter(cells)
            .into_iter()
            .filter(|&it| self.cells[it].role != Role::Hidden || !self.cells[it].holds);
        Ok(Trigger::Reads(
            read.map(|cell| (self.cells[cell].now, run.values.contains_key(&cell))).collect(),
        ))
    }

    /// How many of the scheduler's units of time `delay` is.
    pub(in crate::verilog::elaborate) fn units(
        &mut self,
        delay: &Term,
        scope: ScopeId,
    ) -> Result<Value> {
        let (bits, timescale) = (self.values.bits, self.scope(scope).settings.timescale);
        let (mut variable, mut time) = (None, power_of_ten(timescale.unit));
        if let TermKind::Real(number, unit) = &*delay.kind {
            let precision = power_of_ten(timescale.precision);
            time = RBig::from((number * unit.map_or(time, power_of_ten) / &precision).round())
                * precision;
        } else {
            // A constant of this run alone, such as a loop counter, is none in the next.
            let apart = self.apart(scope, |this| this.value(delay, scope))?.0.term;
            let here = self.value(delay, scope)?.0.term;
            match bits.as_constant(apart).filter(|_| here == apart) {
                Some(number) => time *= RBig::from(number),
                None => variable = Some(here),
            }
        }
        let (time, unit) =
            (UBig::try_from(time.floor()).expect("it is not negative"), &self.reading.unit);
        if !time.is_zero() && (unit.is_zero() || !(&time % unit).is_zero()) {
            let (mut common, mut rest) = (time, unit.clone());
            while !rest.is_zero() {
                (common, rest) = (rest.clone(), common % rest);
            }
            return self.revise(|it| it.unit = common);
        }
        let units = IBig::from(if time.is_zero() { time } else { time / unit });
        let width = format!("{units:b}").len() as u32 + variable.map_or(0, |it| bits.width(it));
        limits::WIDTH.check(width as usize, delay.span)?;
        let factor = bits.constant(units, width);
        Ok(self.values.of_bits(variable.map_or(factor, |it| {
            bits.apply(BitOp::Multiply, &[bits.resize(it, width, false), factor])
        })))
    }

    /// A non-blocking assignment.
    pub(super) fn schedule(
        &mut self,
        targets: &[Place],
        value: Value,
        delay: Option<&Term>,
        scope: ScopeId,
        span: Span,
    ) -> Result<()> {
        let units =
            delay.map_or(Ok(self.values.of_bits(Expr::FALSE)), |it| self.units(it, scope))?;
        let Some(slot) = self.values.bits.as_constant(units.term) else {
            return refuse(span, "this delay must be a constant");
        };
        let slot = usize::try_from(slot).unwrap_or(usize::MAX);
        limits::QUEUE.check(slot, span)?;
        let mut earlier = IndexMap::new();
        self.distribute(targets, value, span, |this, cell| {
            let update = this.update_slot(cell, slot, span)?;
            let before = [update.value, update.mask].map(|it| this.current(it));
            earlier.entry(cell).or_insert((update, before));
            Ok(update.value)
        })?;
        let (ones, bits) = (self.values.filled(Expr::TRUE, value.width), self.values.bits);
        self.distribute(targets, ones, span, |this, cell| {
            Ok(this.update_slot(cell, slot, span)?.mask)
        })?;
        for (update, [value, mask]) in earlier.into_values() {
            let differs = bits.apply(BitOp::Xor, &[value, self.current(update.value)]);
            let flips = bits.apply(BitOp::And, &[mask, differs]);
            let [once, twice] = [update.once, update.twice].map(|it| self.current(it));
            let again = bits.apply(BitOp::And, &[once, flips]);
            let (exprs, zero) = (self.exprs, self.zero(update.mask));
            let [has_any, has_flipped, does_flip] =
                [mask, once, flips].map(|it| exprs.not(exprs.equal(it, zero)));
            let widens = exprs.not(exprs.equal(mask, self.current(update.mask)));
            let blurs = [exprs.and([has_any, widens]), exprs.and([has_flipped, does_flip])];
            self.set(
                update.is_blurred,
                exprs.or([self.current(update.is_blurred), exprs.or(blurs)]),
            );
            self.set(update.once, bits.apply(BitOp::Or, &[once, flips]));
            self.set(update.twice, bits.apply(BitOp::Or, &[twice, again]));
        }
        Ok(())
    }

    pub(super) fn finish_simulation(&mut self, span: Span) -> Result<()> {
        if !self.is_simulated() {
            self.warn(
                span,
                "`$finish` and `$stop` are ignored",
                "`--scheduling events` honours them",
            );
            return Ok(());
        }
        let finishing = self.finishing(span)?;
        self.set(finishing, Expr::TRUE);
        self.leave(|it| *it == Exit::Suspend);
        Ok(())
    }

    pub(in crate::verilog::elaborate) fn ignore_delay(&mut self, span: Span) {
        self.warn(
            span,
            "the delays of assignments are ignored, as in synthesis",
            "`--scheduling events` honours them",
        );
    }
}
