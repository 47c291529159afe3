//! Breadth-first search on all cores: the search that proves properties.
//!
//! Threads take each level in batches and share one [`Tree`] of states, which is the queue as well:
//! a level is a list of runs of consecutive numbers. No state has a pointer to its parent. A run
//! remembers which batch produced it, and a path is recovered by expanding that batch again.
//!
//! With an observer, the part of the product that could hold an accepting cycle is kept as a graph,
//! and searched for one each time that it has grown severalfold.
//!
//! A bug that lies deep in a wide graph is out of reach of this search. So now and then a
//! [depth-first probe](crate::depth) gets a small share of the effort.
//!
//! Limit: a table holds at most three billion keys.

mod explorer;
mod levels;

use std::sync::atomic::Ordering::Relaxed;

use hence_compile::{Events, Records};

use crate::cycles::Graph;
use crate::depth;
use crate::search::{FATAL, Halt, Report, Search};
use crate::store::Id;
use explorer::{Explorer, Tables};
use levels::Levels;

const SAMPLE: usize = 10_000;
const FIRST_PROBE: u64 = 100_000;
/// A probe may visit one state for this many that were stored.
const PROBE_SHARE: u64 = 32;
/// Once a probe has met every goal, the search may store this many more states, or as many as it
/// has, in the hope of shorter witnesses.
const PATIENCE: u64 = 300_000;
/// Once a search has left out steps of a system it can only find violations, and may store this many
/// more states, or as many as it has.
const LAST_HOPE: u64 = 1_000_000;

struct Breadth<'a> {
    search: Search<'a>,
    tables: &'a Tables,
    explorers: Vec<Explorer<'a>>,
    levels: Levels,
    graph: Graph,
}

/// If it is stopped, it leaves some of the nodes that it stored in `sample`.
pub fn search(search: Search, report: &mut Report, sample: &mut Records) -> Result<(), Halt> {
    let tables = &Tables::new(search)?;
    let mut explorers: Vec<Explorer> =
        (0..search.threads).map(|thread| Explorer::new(search, tables, thread)).collect();
    let levels = Levels::new(explorers[0].start()?, search.budget);
    let mut breadth = Breadth { search, tables, explorers, levels, graph: Graph::default() };
    let mut probed = Report::new(search.goals.len());
    let result = breadth.run(report, &mut probed);
    if let Err(Halt::Stop(_)) = result {
        breadth.levels.sample(SAMPLE).for_each(|id| sample.push(&breadth.explorers[0].record(id)));
    }
    if result.is_ok()
        && probed.witnesses.iter().zip(&report.witnesses).any(|(a, b)| a.is_some() && b.is_none())
    {
        return Err(Halt::Internal("a probe found a violation that the complete search did not"));
    }
    for (witness, probed) in report.witnesses.iter_mut().zip(probed.witnesses) {
        *witness = witness.take().or(probed);
    }
    if report.is_complete() { Ok(()) } else { result }
}

impl Breadth<'_> {
    fn run(&mut self, report: &mut Report, probed: &mut Report) -> Result<(), Halt> {
        let (mut next_probe, mut next_cycle_check, mut effort) =
            (FIRST_PROBE, 64, self.search.effort);
        loop {
            let result = self.level(report, effort);
            let depth = self.levels.depth();
            self.search.budget.progress().depth.store(depth as u64, Relaxed);
            let is_last = result.is_err() || self.levels.is_exhausted();
            // What was found before the effort ran out still counts.
            if matches!(result, Ok(()) | Err(Halt::Effort))
                && (is_last || self.graph.size() >= next_cycle_check)
            {
                next_cycle_check = 4 * self.graph.size();
                self.find_cycle(report)?;
            }
            if is_last || report.is_complete() {
                return result;
            }
            if report.states >= next_probe && effort == self.search.effort {
                next_probe = 4 * report.states;
                for (probed, known) in probed.witnesses.iter_mut().zip(&report.witnesses) {
                    *probed = known.clone().or(probed.take());
                }
                depth::probe(
                    Search { effort: report.states / PROBE_SHARE, ..self.search },
                    depth as u64,
                    probed,
                )?;
                if probed.is_complete() {
                    effort = effort.min(report.states + report.states.max(PATIENCE));
                }
            }
            if self.search.is_raised && (report.events | probed.events).contains(Events::FAULTED) {
                report.events |= Events::FAULTED;
                effort = effort.min(report.states + report.states.max(LAST_HOPE));
            }
        }
    }

    /// Expands one level, and reports what happened in it.
    fn level(&mut self, report: &mut Report, effort: u64) -> Result<(), Halt> {
        let wanted = self.explorers[0].walker.unreported(report);
        let (tables, search) = (self.tables, self.search);
        let result = self.levels.expand(&mut self.explorers, |explorer, ids, fresh| {
            search.budget.poll()?;
            explorer.visit(ids, fresh, wanted)?;
            let states = tables.nodes().bound() as u64;
            search.budget.progress().states.store(states, Relaxed);
            let is_met = |(&goal, witness): (&Events, &Option<_>)| {
                witness.is_some() || goal.intersects(explorer.events)
            };
            let is_done = explorer.events.intersects(FATAL)
                || search.goals.iter().zip(&report.witnesses).all(is_met);
            if is_done || states > effort { Err(Halt::Effort) } else { Ok(()) }
        });
        report.states = tables.nodes().count() as u64;
        let mut alarms = Vec::new();
        for explorer in &mut self.explorers {
            report.events |= explorer.events;
            alarms.append(&mut explorer.alarms);
            self.graph.absorb(&mut explorer.log);
        }
        alarms.sort_by_key(|&(events, id)| (!events.intersects(FATAL), id));
        for (events, id) in alarms {
            if self.explorers[0].walker.unreported(report).intersects(events) {
                let path = self.path_to(id)?;
                self.explorers[0].walker.report(report, &path, events, true)?;
            }
        }
        if report.is_complete() { Ok(()) } else { result }
    }

    fn find_cycle(&mut self, report: &mut Report) -> Result<(), Halt> {
        let Some(acceptance) = self.search.acceptance.filter(|_| !report.is_complete()) else {
            return Ok(());
        };
        let (bound, marks) = (self.tables.nodes().bound(), self.tables.marks());
        let Some(cycle) = self.graph.find_cycle(bound, marks, acceptance, self.search)? else {
            return Ok(());
        };
        let stem = self.path_to(cycle[0].node)?;
        let explorer = &mut self.explorers[0];
        let mut records = Vec::new();
        for visit in cycle {
            records.push(explorer.record(visit.node));
            let taken =
                &mut records.last_mut().expect("just pushed")[explorer.walker.layout.taken.clone()];
            taken.copy_from_slice(&visit.taken);
        }
        report.witnesses[0] = Some(explorer.walker.lasso(&stem, &records)?);
        Ok(())
    }

    fn path_to(&mut self, id: Id) -> Result<Vec<Vec<u64>>, Halt> {
        let explorer = &mut self.explorers[0];
        let identity = explorer.walker.identity();
        let mut successors = Records::new(explorer.walker.layout.stride);
        let mut path = vec![explorer.record(id)];
        self.levels.ancestors(id, |candidate| {
            let record = explorer.record(candidate);
            successors.clear();
            explorer.walker.successors(&record, &mut successors)?;
            let child = &path[path.len() - 1][identity.clone()];
            let is_parent =
                successors.iter().any(|successor| successor[identity.clone()] == *child);
            path.extend(is_parent.then_some(record));
            Ok(is_parent)
        })?;
        path.reverse();
        Ok(path)
    }
}
