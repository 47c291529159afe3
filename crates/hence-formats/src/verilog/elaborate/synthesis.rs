//! The second pass, as synthesis has it: each process is a wire, a latch or a register.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr, Op, Sort, Substitution, deeper};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{CellId, Driver, Extent, Role};
use super::clocks::Clock;
use super::declare::Behaviour;
use super::effects::Effect;
use super::execute::{Moment, Run};
use super::scopes::{Family, ScopeId};
use super::{Elaborator, Result, possible};
use crate::verilog::Scheduling;
use crate::verilog::syntax::{
    Control, Event, Loop, Process, ProcessKind, Statement, StatementKind,
};

impl Process {
    /// The control that an `always` starts with, and what follows it.
    pub fn head(&self) -> Option<(&Control, &Statement)> {
        let StatementKind::Loop(Loop { body, .. }) = &*self.body.kind else { return None };
        match &*body.bare().kind {
            StatementKind::Controlled(control, rest) if self.kind == ProcessKind::Always => {
                Some((control, rest))
            }
            _ => None,
        }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn behave(&mut self) -> Result<()> {
        let (mut done, mut initial) = (0, Vec::new());
        if self.is_simulated() {
            self.behaviours.sort_by_key(|it| matches!(it.0, Behaviour::Process(_)));
        }
        // The variables of a block come to light as it is executed, so the list grows.
        while let Some((behaviour, scope)) = self.behaviours.get(done).cloned() {
            done += 1;
            match behaviour {
                Behaviour::Ports(wiring) => self.connect(&wiring, scope, false)?,
                Behaviour::Initialise(target, value) => {
                    self.initially(scope, |this| this.assign(&target, scope, &value, scope))?
                }
                Behaviour::Assertion(statement) => {
                    self.wire(scope, statement.span, |this| this.execute(statement, scope))?
                }
                Behaviour::Process(process) if self.is_simulated() => {
                    self.simulate(process, scope)?
                }
                Behaviour::Assign { target, value, delay } if self.is_simulated() => {
                    self.simulate_assignment(&target, &value, delay.as_ref(), scope)?
                }
                Behaviour::Process(process) if process.kind == ProcessKind::Initial => {
                    initial.push((&process.body, scope))
                }
                Behaviour::Process(process) => self.always(process, scope)?,
                Behaviour::Assign { target, value, delay } => {
                    delay.inspect(|it| self.ignore_delay(it.span));
                    self.wire(scope, target.span, |this| {
                        this.assign(&target, scope, &value, scope)
                    })?;
                }
            }
        }
        for (behaviour, scope) in self.behaviours.clone() {
            if let Behaviour::Ports(wiring) = behaviour {
                self.connect(&wiring, scope, true)?;
            }
        }
        initial
            .into_iter()
            .try_for_each(|(body, scope)| self.initially(scope, |this| this.execute(body, scope)))
    }

    fn initially(
        &mut self,
        scope: ScopeId,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (_, run) =
            self.running(Run { is_initial: true, ..self.run_in(scope, Moment::Start) }, work)?;
        // Its assertions are about the first state, which no longer has the values from before the block.
        let tested = self.exprs.free_variables(run.tested.iter().copied());
        if let Some(&cell) = tested
            .iter()
            .filter_map(|it| self.cells.by_symbol.get(it))
            .find(|it| run.written.contains_key(*it))
        {
            let what = format!(
                "an assertion that reads `{}` before its `initial` block sets it",
                self.cells[cell].name
            );
            return self.reschedule(Scheduling::Events, self.cells[cell].span, &what);
        }
        for Effect { cell, mut content, extents } in self.effects(&run) {
            if let Some(family) = run.family {
                let (own, span) = (&self.cells[cell], self.cells[cell].span);
                let before = own.first.unwrap_or_else(|| self.content(cell, own.now));
                let (keys, mut spread) = self.spread(
                    possible(
                        extents
                            .iter()
                            .map(|it| it.keys)
                            .reduce(|a, b| a.filter(|_| a == b))
                            .flatten(),
                        span,
                    )?,
                    family,
                    span,
                )?;
                content = self.within(cell, Some(keys), spread.apply(content), before);
            }
            (self.cells[cell].first, self.cells[cell].holds) = (Some(content), true);
        }
        Ok(())
    }

    pub(super) fn add_driver(
        &mut self,
        cell: CellId,
        mut driver: Driver,
        family: Option<Family>,
    ) -> Result<()> {
        if let Some(keys) = driver.extent.keys {
            // What it says of the other keys would only look like a latch.
            let tests =
                self.exprs.conjuncts(self.values.bounds.contains(keys, self.values.position));
            let mut inside =
                Substitution::new(self.exprs, tests.into_iter().map(|it| (it, Expr::TRUE)));
            (driver.shown, driver.next) = (inside.apply(driver.shown), inside.apply(driver.next));
        }
        if let Some(family) = family {
            let (keys, mut spread) =
                self.spread(possible(driver.extent.keys, driver.span)?, family, driver.span)?;
            let (extent, owner) =
                (Extent { keys: Some(keys), ..driver.extent }, self.cells.new_owner());
            driver = Driver {
                extent,
                shown: spread.apply(driver.shown),
                next: spread.apply(driver.next),
                owner,
                ..driver
            };
        }
        self.cells[cell].drivers.push(driver);
        Ok(())
    }

    /// For what is true in every state. Where it leaves a cell as it is, that is a latch.
    pub(super) fn wire(
        &mut self,
        scope: ScopeId,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (_, run) = self.running(self.run_in(scope, Moment::Always), work)?;
        self.add_wires(&run, span)
    }

    pub(super) fn add_wires(&mut self, run: &Run, span: Span) -> Result<()> {
        let owner = self.cells.new_owner();
        for Effect { cell, content, extents } in self.effects(run) {
            let (shown, next) =
                (self.holding(cell, content), self.content(cell, self.cells[cell].now));
            extents.into_iter().try_for_each(|extent| {
                self.add_driver(cell, Driver { extent, shown, next, owner, span }, run.family)
            })?;
        }
        Ok(())
    }

    /// `content`, with the stored value wherever it is the cell's own.
    fn holding(&self, cell: CellId, content: Expr) -> Expr {
        let own = [self.cells[cell].now, self.cells[cell].stored].map(|it| self.content(cell, it));
        let about = self.exprs.dependents([content], |it| it == own[0]);
        self.held(content, 0, own, &about, &mut FxHashMap::default())
    }

    /// `term` is the part of a cell's content from the bit `low` on.
    fn held(
        &self,
        term: Expr,
        low: i64,
        own: [Expr; 2],
        about: &FxHashSet<Expr>,
        done: &mut FxHashMap<(Expr, i64), Expr>,
    ) -> Expr {
        let (exprs, bits) = (self.exprs, self.values.bits);
        if let Some(&known) = done.get(&(term, low)).or((!about.contains(&term)).then_some(&term)) {
            return known;
        }
        let mut inner = |part: Expr, low: i64| deeper(|| self.held(part, low, own, about, done));
        let operands = match (exprs.op(term), exprs.operands(term)) {
            _ if term == own[0] => return own[usize::from(low == 0)],
            (Op::Ite, &[bit, a, b])
                if exprs.sort(term) == Sort::Bits(1) && bits.vector(bit) == term =>
            {
                vec![inner(bit, low), a, b]
            }
            (Op::Ite, &[condition, a, b]) => vec![condition, inner(a, low), inner(b, low)],
            (Op::Equal, &[bit, one])
                if exprs.sort(bit) == Sort::Bits(1) && bits.plain(bit) == term =>
            {
                vec![inner(bit, low), one]
            }
            (Op::And | Op::Or, parts) => parts.iter().map(|&it| inner(it, low)).collect(),
            (Op::Bits(BitOp::Concatenate), &[above, below]) => {
                vec![inner(above, low + i64::from(bits.width(below))), inner(below, low)]
            }
            (&Op::Bits(BitOp::Extract { low: skipped, .. }), &[whole]) => {
                vec![inner(whole, low - i64::from(skipped))]
            }
            (_, operands) => operands.into(),
        };
        *done.entry((term, low)).or_insert(exprs.rebuild(term, &operands))
    }

    fn always(&mut self, process: &'a Process, scope: ScopeId) -> Result<()> {
        let (events, body) = match process.head() {
            Some((Control::Reads, body)) => (&[][..], body),
            Some((Control::Events(events), body)) => (&events[..], body),
            _ => {
                return self.reschedule(
                    Scheduling::Events,
                    process.span,
                    "an `always` that does not start with `@`",
                );
            }
        };
        let edges = events
            .iter()
            .filter_map(|it| self.as_clock(it, scope).transpose())
            .collect::<Result<Vec<_>>>()?;
        if edges.is_empty() {
            return self.wire(scope, process.span, |this| {
                this.execute(body, scope).and_then(|()| this.mind_sensitivity(events, scope))
            });
        }
        match self.clock_and_resets(&edges, body, scope)?.filter(|_| edges.len() == events.len()) {
            Some((clock, resets)) => {
                self.registers(Clocked { clock, resets, body, span: process.span }, scope)
            }
            None => self.reschedule(
                Scheduling::Events,
                process.span,
                "events that are not one clock and asynchronous resets",
            ),
        }
    }

    fn mind_sensitivity(&mut self, events: &[Event], scope: ScopeId) -> Result<()> {
        let Some(first) = events.first() else { return Ok(()) };
        let mut listed = FxHashSet::default();
        for event in events {
            let signal = self.apart(scope, |this| this.value(&event.signal, scope))?.0.term;
            listed.extend(self.exprs.free_variables([signal]));
        }
        let mut read = self.run.read.iter();
        if read.any(|(&cell, &is_early)| is_early && !listed.contains(&self.cells[cell].now)) {
            self.warn(first.signal.span, "this list lacks a signal that the block reads, and is taken for `@*`, as in synthesis", "`--scheduling events` honours it");
        }
        Ok(())
    }

    /// A reset is an edge that the leading `if` tests. Each comes as the condition that it is active.
    pub(super) fn clock_and_resets(
        &mut self,
        edges: &[Clock],
        mut body: &'a Statement,
        scope: ScopeId,
    ) -> Result<Option<(Clock, Vec<Expr>)>> {
        let (mut clocks, mut resets) = (edges.to_vec(), Vec::new());
        while let StatementKind::Block(block) = &*body.kind
            && let [only] = &block.statements[..]
        {
            body = only;
        }
        let mut arms = if let StatementKind::If(arms) = &*body.kind { &arms[..] } else { &[] };
        while let (true, Some((condition, body))) = (clocks.len() > 1, arms.first()) {
            let Some(condition) = condition else {
                arms = if let StatementKind::If(arms) = &*body.bare().kind { arms } else { &[] };
                continue;
            };
            let test = self.apart(scope, |this| this.condition(condition, scope))?;
            let is_reset = |it: &mut Clock| matches!(*it, Clock::Rising(active) if self.assuming(active).apply(test) == Expr::TRUE);
            let found = Vec::from_iter(clocks.extract_if(.., is_reset));
            if found.is_empty() {
                break;
            }
            resets.extend(
                found.into_iter().filter_map(|it| {
                    if let Clock::Rising(active) = it { Some(active) } else { None }
                }),
            );
            arms = &arms[1..];
        }
        Ok(if let [clock] = clocks[..] { Some((clock, resets)) } else { None })
    }

    pub(super) fn assuming(&self, literal: Expr) -> Substitution<'a> {
        Substitution::new(
            self.exprs,
            [(literal, Expr::TRUE), (self.exprs.not(literal), Expr::FALSE)],
        )
    }

    /// While a reset is active its value shows at once, as after `async2sync` in Yosys.
    fn registers(
        &mut self,
        Clocked { clock, resets, body, span }: Clocked<'a>,
        scope: ScopeId,
    ) -> Result<()> {
        let (exprs, clock) = (self.exprs, self.use_clock(clock, span));
        let run = Run { resets: resets.clone(), ..self.run_in(scope, Moment::Edge(clock)) };
        let (_, run) = self.running(run, |this| this.execute(body, scope))?;
        let fires = match clock {
            Clock::Rising(level) if self.reading.scheduling == Scheduling::Edges => {
                let after = exprs.variable("afterwards", Sort::Bool);
                self.clocks.afterwards.insert(after, level);
                exprs.and([exprs.not(level), after])
            }
            _ => Expr::TRUE,
        };
        let (owner, mut resets) = (
            self.cells.new_owner(),
            Vec::from_iter(resets.into_iter().map(|it| (it, self.assuming(it)))),
        );
        for Effect { cell, content, extents } in self.effects(&run) {
            let [now, stored] =
                [self.cells[cell].now, self.cells[cell].stored].map(|it| self.content(cell, it));
            let shown = resets.iter_mut().fold(stored, |other, (active, under)| {
                exprs.ite(*active, self.holding(cell, under.apply(content)), other)
            });
            let next = exprs.ite(fires, content, now);
            extents.into_iter().try_for_each(|extent| {
                self.add_driver(cell, Driver { extent, shown, next, owner, span }, run.family)
            })?;
            self.clocks.written.push((
                cell,
                owner,
                run.values.contains_key(&cell) && self.cells[cell].role == Role::Variable,
            ));
        }
        Ok(())
    }
}

struct Clocked<'a> {
    clock: Clock,
    resets: Vec<Expr>,
    body: &'a Statement,
    span: Span,
}
