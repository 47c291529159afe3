//! The course of a breadth-first search, whether its states are in one table or spread over ranks: when it
//! looks for cycles, when it probes, and when it gives up.
//!
//! It looks for a cycle each time that the graph has grown severalfold. A bug that lies deep in a wide graph
//! is out of its reach, so now and then a [depth-first probe](crate::depth) gets a small share of the effort.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use hence_compile::Events;

use crate::search::{Halt, Report, Search};
use crate::store::Id;

/// How many nodes a search that is stopped leaves, to tell why it is large.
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

pub trait Levelled {
    /// Expands one level, and reports what happened in it. It gives up past `effort` states.
    fn level(&mut self, report: &mut Report, effort: u64) -> Result<(), Halt>;
    fn depth(&self) -> usize;
    fn is_exhausted(&self) -> bool;
    /// A measure of the graph in which cycles are looked for.
    fn graph_size(&self) -> usize;
    fn find_cycle(&mut self, report: &mut Report) -> Result<(), Halt>;
    /// Through about so many states.
    fn probe(&mut self, effort: u64, probed: &mut Report) -> Result<(), Halt>;
}

/// Some of the nodes of `runs`, spread evenly.
pub fn sample(runs: impl Iterator<Item = Range<Id>> + Clone) -> impl Iterator<Item = Id> {
    let total: usize = runs.clone().map(|run| run.len()).sum();
    runs.flatten().step_by(total.div_ceil(SAMPLE).max(1))
}

pub fn run(levels: &mut impl Levelled, search: Search, report: &mut Report) -> Result<(), Halt> {
    let mut probed = Report::new(search.goals.len());
    let result = advance(levels, search, report, &mut probed);
    if result.is_ok()
        && probed.witnesses.iter().zip(&report.witnesses).any(|(a, b)| a.is_some() && b.is_none())
    {
        return Err(Halt::internal("a probe found a violation that the complete search did not"));
    }
    report.adopt(probed.witnesses);
    if report.is_complete() { Ok(()) } else { result }
}

fn advance(
    levels: &mut impl Levelled,
    search: Search,
    report: &mut Report,
    probed: &mut Report,
) -> Result<(), Halt> {
    // A search that is resumed has made the earlier ones.
    let (mut next_probe, mut next_cycle_check) =
        (FIRST_PROBE.max(4 * report.states), (4 * levels.graph_size()).max(64));
    let mut effort = search.effort;
    loop {
        let result = levels.level(report, effort);
        search.budget.progress().depth.store(levels.depth() as u64, Relaxed);
        let is_last = result.is_err() || levels.is_exhausted();
        // What was found before the effort ran out still counts.
        if matches!(result, Ok(()) | Err(Halt::Effort))
            && (is_last || levels.graph_size() >= next_cycle_check)
        {
            next_cycle_check = 4 * levels.graph_size();
            levels.find_cycle(report)?;
        }
        if is_last || report.is_complete() {
            return result;
        }
        if report.states >= next_probe && effort == search.effort {
            next_probe = 4 * report.states;
            for (probed, known) in probed.witnesses.iter_mut().zip(&report.witnesses) {
                *probed = known.clone().or(probed.take());
            }
            levels.probe(report.states / PROBE_SHARE, probed)?;
            if probed.is_complete() {
                effort = effort.min(report.states + report.states.max(PATIENCE));
            }
        }
        if search.is_raised && (report.events | probed.events).contains(Events::FAULTED) {
            report.events |= Events::FAULTED;
            effort = effort.min(report.states + report.states.max(LAST_HOPE));
        }
    }
}
