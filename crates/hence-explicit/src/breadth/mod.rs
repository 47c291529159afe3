//! Breadth-first search on all cores: the search that proves properties.
//!
//! Threads take each level in batches and share one [`Tree`](crate::store::Tree) of states, which is
//! the queue as well: a level is a list of runs of consecutive numbers. No state has a pointer to its
//! parent. A run remembers which batch produced it, and a path is recovered by expanding that
//! batch again.
//!
//! With an observer, the part of the product that could hold an accepting cycle is kept as a graph.
//! [`course`] says when that is searched for one.
//!
//! Limit: a table holds at most three billion keys.

mod explorer;
mod levels;

use std::sync::atomic::Ordering::Relaxed;

use hence_compile::{Events, Records};

use crate::course::{self, Levelled};
use crate::cycles::Graph;
use crate::depth;
use crate::search::{FATAL, Halt, Report, Search};
use crate::store::Id;
use explorer::{Explorer, Tables};
use levels::Levels;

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
    let result = course::run(&mut breadth, search, report);
    if let Err(Halt::Stop(_)) = result {
        breadth.levels.sample().for_each(|id| sample.push(&breadth.explorers[0].shelf.record(id)));
    }
    result
}

impl Levelled for Breadth<'_> {
    fn depth(&self) -> usize {
        self.levels.depth()
    }

    fn is_exhausted(&self) -> bool {
        self.levels.is_exhausted()
    }

    fn graph_size(&self) -> usize {
        self.graph.size()
    }

    fn probe(&mut self, effort: u64, probed: &mut Report) -> Result<(), Halt> {
        depth::probe(Search { effort, ..self.search }, self.depth() as u64, probed)
    }

    fn level(&mut self, report: &mut Report, effort: u64) -> Result<(), Halt> {
        let wanted = self.explorers[0].walker.unreported(report);
        let (tables, search) = (self.tables, self.search);
        let result = self.levels.expand(&mut self.explorers, |explorer, ids, fresh| {
            search.budget.poll()?;
            explorer.visit(ids, fresh, wanted)?;
            let states = tables.nodes.table().bound() as u64;
            search.budget.progress().states.store(states, Relaxed);
            let is_met = |(&goal, witness): (&Events, &Option<_>)| {
                witness.is_some() || goal.intersects(explorer.events)
            };
            let is_done = explorer.events.intersects(FATAL)
                || search.goals.iter().zip(&report.witnesses).all(is_met);
            if is_done || states > effort { Err(Halt::Effort) } else { Ok(()) }
        });
        report.states = tables.nodes.table().count() as u64;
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
        let (bound, marks) = (self.tables.nodes.table().bound(), self.tables.marks());
        let Some(cycle) = self.graph.find_cycle(bound, marks, acceptance, self.search)? else {
            return Ok(());
        };
        let stem = self.path_to(cycle[0].node)?;
        let explorer = &mut self.explorers[0];
        let mut records = Vec::new();
        for visit in cycle {
            records.push(explorer.shelf.record(visit.node));
            let taken =
                &mut records.last_mut().expect("just pushed")[explorer.walker.layout.taken.clone()];
            taken.copy_from_slice(&visit.taken);
        }
        report.witnesses[0] = Some(explorer.walker.lasso(&stem, &records)?);
        Ok(())
    }
}

impl Breadth<'_> {
    fn path_to(&mut self, id: Id) -> Result<Vec<Vec<u64>>, Halt> {
        let explorer = &mut self.explorers[0];
        let identity = explorer.walker.identity();
        let mut successors = Records::new(explorer.walker.layout.stride);
        let mut path = vec![explorer.shelf.record(id)];
        self.levels.ancestors(id, |candidate| {
            let record = explorer.shelf.record(candidate);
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
