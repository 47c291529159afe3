//! Whether the clocks of a design allow its scheduling, and what follows from them.

use std::sync::Arc;

use hence_logic::fol::{Expr, Op, Substitution};
use hence_logic::{Diagnostic, Span};
use hence_model::system::Claim;
use rustc_hash::{FxHashMap, FxHashSet};

use super::goals::again_and_again;
use super::{Builder, Result, Setback};
use crate::verilog::Scheduling;
use crate::verilog::elaborate::cells::CellId;
use crate::verilog::elaborate::clocks::Clock;
use crate::verilog::elaborate::resolve::Obstacle;
use crate::verilog::elaborate::{self, Elaborator, refuse};

/// A clock that the design names.
pub struct Resolved {
    clock: Clock,
    span: Span,
    pub level: Option<Expr>,
    /// If the level is a bit that nothing drives: its cell, and whether the edge is the rising one.
    pub source: Option<(CellId, bool)>,
}

/// The condition of `--reset`, and for each clock that it has not ticked.
pub struct Reset {
    condition: Expr,
    before: FxHashMap<Clock, Expr>,
}

impl Elaborator<'_> {
    pub(super) fn reset_condition(&mut self) -> elaborate::Result<Option<Reset>> {
        let (Some(term), Some(top)) = (&self.request.reset, self.declared.top) else {
            return Ok(None);
        };
        self.apart(top, |this| {
            let condition = this.condition(term, top)?;
            let read = this.exprs.free_variables([condition]);
            if read.is_empty()
                || !read.iter().all(|&it| {
                    this.cells.of(it).is_some_and(|it| it.role == elaborate::cells::Role::Input)
                })
            {
                return refuse(term.span, "a reset must be an input of the top module");
            }
            let clocks = Vec::from_iter(this.clocks.used.keys().copied().chain([Clock::Global]));
            let before = clocks
                .into_iter()
                .map(|it| Ok((it, this.is_unticked(it, term.span)?)))
                .collect::<elaborate::Result<_>>()?;
            Ok(Some(Reset { condition, before }))
        })
    }

    /// In simulation a process can miss an edge at time 0, so that does not count.
    fn is_unticked(&mut self, clock: Clock, span: Span) -> elaborate::Result<Expr> {
        if clock == Clock::Global || !self.is_simulated() {
            return self.is_before(clock, span);
        }
        let (tick, is_first) = (self.tick(clock, span)?, self.is_first_state(span)?);
        let counts = self.exprs.and([tick, self.exprs.not(is_first)]);
        self.delayed(Expr::FALSE, counts, Some(Expr::TRUE), span)
    }
}

impl Builder<'_, '_> {
    pub(super) fn clocks(&mut self) -> std::result::Result<Vec<Resolved>, Setback> {
        let (design, exprs, mut all) = (self.design, self.design.exprs, Vec::<Resolved>::new());
        let assigned = design.assigned_wholly();
        for (&clock, &span) in &design.clocks.used {
            let level = if let Clock::Rising(level) = clock {
                Some(self.written_out(level, &assigned)?)
            } else {
                None
            };
            let source = level.and_then(|level| {
                let is_rising = *exprs.op(level) != Op::Not;
                let bit =
                    design.values.bits.vector(if is_rising { level } else { exprs.not(level) });
                let &[whole, ..] = exprs.operands(bit) else { return None };
                design
                    .cells
                    .by_symbol
                    .get(&whole)
                    .copied()
                    .filter(|&it| design.cells[it].drivers.is_empty() && !design.cells[it].holds)
                    .map(|it| (it, is_rising))
            });
            let is_plain = all.first().is_none_or(|it| it.level == level)
                && (level.is_none() || source.is_some());
            if design.reading.scheduling == Scheduling::Cycles && !is_plain {
                return Err(Setback::Clocks(span));
            }
            if design.reading.scheduling != Scheduling::Cycles
                && source.is_some_and(|it| design.clocks.global.contains(&design.cells[it.0].now))
            {
                return Err(Obstacle::Error(elaborate::unsupported(
                    span,
                    "a `gclk` that has gone through a port, beside another clock,",
                ))
                .into());
            }
            all.push(Resolved { clock, span, level, source });
        }
        Ok(all)
    }

    /// What `term` is when all has settled, as far as `assigned` tells.
    fn written_out(&mut self, term: Expr, assigned: &FxHashMap<Expr, Expr>) -> Result<Expr> {
        let (exprs, mut term, mut done) =
            (self.design.exprs, self.look_at(term)?, FxHashSet::default());
        // Each round goes on only for a new wire, so a loop ends.
        loop {
            let (mut sources, known) = (Vec::new(), done.len());
            for wire in exprs.free_variables([term]) {
                if let Some(&source) = assigned.get(&wire) {
                    sources.push((wire, self.look_at(source)?));
                    done.insert(wire);
                }
            }
            term = Substitution::new(exprs, sources).apply(term);
            if done.len() == known {
                return Ok(term);
            }
        }
    }

    /// The reset lasts until each clock that is an input has ticked.
    pub(super) fn add_reset(&mut self, reset: Option<Reset>, clocks: &[Resolved]) -> Result<()> {
        let (exprs, Some(Reset { condition, before })) = (self.design.exprs, reset) else {
            return Ok(());
        };
        // One that is held itself would never tick.
        let (held, cells) = (exprs.free_variables([condition]), &self.design.cells);
        let inputs = clocks
            .iter()
            .filter(|it| it.source.is_some_and(|it| !held.contains(&cells[it.0].now)))
            .map(|it| it.clock);
        let lasts = exprs.or(inputs.chain([Clock::Global]).map(|it| before[&it]));
        self.need(exprs.implies(lasts, condition)).map(|it| self.system.constraints.push(it))
    }

    pub(super) fn mind_clocks(&mut self, clocks: &[Resolved]) -> std::result::Result<(), Setback> {
        let (design, exprs) = (self.design, self.design.exprs);
        let mut inputs =
            Vec::from_iter(clocks.iter().filter_map(|it| Some((it.level?, it.source?, it.span))));
        if design.reading.scheduling != Scheduling::Cycles {
            let finished = design
                .scheduler
                .finished
                .map_or(Ok(Expr::FALSE), |it| self.look_at(design.cells[it].now))?;
            let levels = indexmap::IndexSet::<Expr>::from_iter(
                inputs.iter().flat_map(|it| [it.0, exprs.not(it.0)]),
            );
            self.system
                .assumptions
                .extend(levels.into_iter().map(|it| again_and_again(exprs.or([it, finished]))));
            return Ok(());
        }
        let Some((_, (cell, is_rising), span)) = inputs.pop() else { return Ok(()) };
        // In a cycle a clock has both values, so nothing may depend on it.
        let (system, symbol) = (&self.system, design.cells[cell].stored);
        let mut terms = Vec::from_iter(
            system.constraints.iter().copied().chain(system.transitions[0].command.exprs()),
        );
        terms.extend(system.assumptions.iter().flat_map(|it| it.atoms()));
        for goal in &system.goals {
            match &goal.claim {
                Claim::Safe(failures) => terms.extend(failures.iter().map(|it| it.command.guard)),
                Claim::Temporal(formula) => terms.extend(formula.atoms()),
                _ => {}
            }
        }
        if exprs.free_variables(terms).contains(&symbol)
            || design.values.bounds.fixed(design.cells[cell].width) != Some(1)
        {
            return Err(Setback::Clocks(span));
        }
        self.stored.get(&cell).inspect(|it| self.system.variables[it.id.index()].is_monitor = true);
        Arc::make_mut(&mut self.system.design).clock = Some((symbol, is_rising));
        Ok(())
    }

    /// Warns of a register that one process assigns at once, and another reads at the same edge.
    pub(super) fn mind_races(&mut self) -> Result<()> {
        let (design, exprs) = (self.design, self.design.exprs);
        // For each term, two of the processes whose blocking assignments it depends on.
        let mut sources = FxHashMap::<Expr, Vec<(usize, CellId)>>::default();
        design.clocks.written.iter().filter(|it| it.2).for_each(|&(cell, owner, _)| {
            sources.entry(design.cells[cell].stored).or_default().push((owner, cell))
        });
        sources.retain(|_, it| it.len() == 1);
        let mut readers = Vec::new();
        for &(cell, owner, _) in design
            .clocks
            .written
            .iter()
            .filter(|it| !sources.is_empty() && design.conflict(it.0).is_none())
        {
            for driver in design.cells[cell].drivers.iter().filter(|it| it.owner == owner) {
                readers.push((self.look_at(driver.next)?, driver, cell));
            }
        }
        for term in exprs.subexpressions(readers.iter().map(|it| it.0)) {
            let mut found = Vec::from_iter(
                exprs.operands(term).iter().filter_map(|it| sources.get(it)).flatten().copied(),
            );
            found.sort_unstable();
            found.dedup_by_key(|it| it.0);
            found.truncate(2);
            sources.extend((!found.is_empty()).then_some((term, found)));
        }
        let races = Vec::from_iter(readers.iter().filter_map(|&(term, reader, own)| {
            Some((sources.get(&term)?.iter().find(|it| it.0 != reader.owner)?.1, reader.span, own))
        }));
        self.racing = races.iter().map(|it| it.2).collect();
        self.warnings.extend(races.first().map(|&(cell, span, _)| {
            let message = format!("this block may race with a blocking assignment to `{}`; it is taken to read the old value, as in synthesis", design.cells[cell].name);
            Diagnostic::at(span, message).with_help("`--scheduling events` tries both orders")
        }));
        Ok(())
    }
}
