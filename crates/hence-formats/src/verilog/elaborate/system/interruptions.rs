//! The continuous assignments that run in the middle of a procedure.
//!
//! A simulator may pass a write on at once, or when the procedure next waits. So after each write, each assignment
//! that it can reach runs or does not, by a choice of the step. That is left out where nothing could tell.

use hence_logic::fol::{Expr, Sort};
use indexmap::IndexMap;
use petgraph::graph::NodeIndex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::Contents;
use super::network::Network;
use super::wakes::Watchers;
use super::{Builder, Result};
use crate::verilog::elaborate::events::Step;
use crate::verilog::elaborate::execute::{Changes, Glimpse, Pulse};
use crate::verilog::elaborate::resolve::Obstacle;
use crate::verilog::elaborate::{limits, unsupported};

/// A step, as far as it has come.
#[derive(Default)]
struct Progress {
    contents: Contents,
    pulses: Vec<Pulse>,
    /// What the assignments have done.
    changes: Changes,
}

impl Builder<'_, '_> {
    /// `step` with those assignments, and with its terms resolved. `work` counts their operations.
    pub(super) fn interrupted(
        &mut self,
        step: &Step,
        watchers: &Watchers,
        network: &Network,
        work: &mut usize,
    ) -> Result<Step> {
        let (mut progress, mut glimpses) = (Progress::default(), step.glimpses.iter().peekable());
        let followers = self.followers(step, watchers, network, work)?;
        for (at, (&pulse, followers)) in step.pulses.iter().zip(followers).enumerate() {
            let Pulse { guard, old, new, .. } = pulse;
            let (guard, old, new) = (self.look_at(guard)?, self.look_at(old)?, self.look_at(new)?);
            self.write(Pulse { guard, old, new, ..pulse }, &mut progress);
            for follower in followers {
                self.follow(&self.design.scheduler.steps[follower], guard, &mut progress)?;
            }
            while let Some(glimpse) = glimpses.next_if(|it| it.writes == at + 1) {
                self.define(glimpse, &progress)?;
            }
        }
        for (&cell, &value) in &step.changes {
            progress.changes.insert(cell, self.look_at(value)?);
        }
        Ok(Step {
            name: step.name.clone(),
            guard: self.look_at(step.guard)?,
            changes: progress.changes,
            pulses: progress.pulses,
            glimpses: Vec::new(),
            ..*step
        })
    }

    /// For each write, the steps of the assignments that may run after it.
    fn followers(
        &mut self,
        step: &Step,
        watchers: &Watchers,
        network: &Network,
        work: &mut usize,
    ) -> Result<Vec<Vec<usize>>> {
        let (design, mut all) = (self.design, vec![Vec::new(); step.pulses.len()]);
        let Some(span) = step.span.filter(|_| step.is_procedure) else { return Ok(all) };
        let last_reads = self.last_reads(step, watchers, network)?;
        let written = FxHashSet::from_iter(step.pulses.iter().map(|it| it.cell));
        let symbol = |pulse: &Pulse| design.cells[pulse.cell].stored;
        let last_delicate =
            step.pulses.iter().rposition(|it| network.delicate.contains(&symbol(it)));
        for (at, pulse) in step.pulses.iter().enumerate() {
            let is_last = last_delicate <= Some(at);
            if is_last && last_reads.is_empty() {
                break;
            }
            for node in network.following((symbol(pulse), pulse.bits.unwrap_or((0, u32::MAX)))) {
                let can_tell = last_reads.get(&node).is_some_and(|&writes| writes > at)
                    || !is_last && network.observed.contains(&node);
                *work += if can_tell { network.sizes[node.index()] } else { 1 };
                all[at].extend(can_tell.then_some(network.graph[node]));
            }
            limits::FOLLOWERS.check(*work, span).map_err(Obstacle::Error)?;
        }
        let mut assignments = all.iter().flatten().map(|&it| &design.scheduler.steps[it]);
        if let Some(shared) =
            assignments.find(|it| it.changes.keys().any(|it| written.contains(it)))
        {
            let what = "an `assign` to a part of a variable, from a process that writes the rest,";
            return Err(Obstacle::Error(unsupported(shared.span.unwrap_or(span), what)));
        }
        Ok(all)
    }

    /// For each assignment that the process itself looks at: how many writes it has made when it last does.
    fn last_reads(
        &mut self,
        step: &Step,
        watchers: &Watchers,
        network: &Network,
    ) -> Result<FxHashMap<NodeIndex, usize>> {
        let mut terms = IndexMap::new();
        for glimpse in &step.glimpses {
            terms.insert(self.look_at(self.design.cells[glimpse.cell].now)?, glimpse.writes);
        }
        // What changes before it waits does not wake it.
        let awaited = watchers.of(step).flat_map(|it| it.trigger.terms());
        terms.extend(awaited.map(|it| (it.0, step.pulses.len())));
        terms.sort_by_key(|_, &writes| writes);
        let each = terms.into_iter().flat_map(|(term, writes)| {
            network.feeding(term).into_iter().map(move |it| (it, writes))
        });
        Ok(each.collect())
    }

    fn write(&self, pulse: Pulse, progress: &mut Progress) -> Expr {
        progress.pulses.push(pulse);
        progress.contents.write(self.design, &pulse)
    }

    fn meanwhile(&mut self, term: Expr, progress: &Progress) -> Result<Expr> {
        self.look_at(term).map(|it| progress.contents.value(self.design, it))
    }

    fn follow(&mut self, assignment: &Step, guard: Expr, progress: &mut Progress) -> Result<()> {
        let (cells, exprs) = (&self.design.cells, self.design.exprs);
        let choice = exprs.variable(format!("{} at once", assignment.name), Sort::Bool);
        let guard = exprs.and([guard, choice, self.meanwhile(assignment.guard, progress)?]);
        let mut pulses = Vec::new();
        for (&cell, &value) in &assignment.changes {
            let old = self.meanwhile(cells[cell].stored, progress)?;
            pulses.push(Pulse {
                cell,
                guard,
                old,
                new: self.meanwhile(value, progress)?,
                bits: None,
            });
        }
        for pulse in pulses {
            let content = self.write(pulse, progress);
            progress.changes.insert(pulse.cell, content);
        }
        Ok(())
    }

    /// A port may be the same wire on both sides, or an assignment.
    fn define(&mut self, glimpse: &Glimpse, progress: &Progress) -> Result<()> {
        let (exprs, cell) = (self.design.exprs, &self.design.cells[glimpse.cell]);
        let (old, mut value) = (self.look_at(cell.now)?, self.meanwhile(cell.now, progress)?);
        if old != cell.stored && value != old {
            value =
                exprs.ite(exprs.variable(format!("{} at once", cell.name), Sort::Bool), value, old);
        }
        self.resolver.define(glimpse.symbol, value);
        Ok(())
    }
}
