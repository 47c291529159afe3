//! Which program counters of a system can become the locations of processes.
//!
//! A system's processes are only hints, so each is checked here. Its counter must start with one
//! value, and each way that changes it must demand one value and assign one. No way may change two
//! such counters. The other counters stay variables.

use hence_compile::ways::Way;
use hence_logic::fol::{Expr, Op, Sort};
use hence_model::MAX_PROCESSES;
use hence_model::system::{System, VariableId};

use super::starts::Starts;

pub struct Counter {
    pub variable: VariableId,
    pub symbol: Expr,
    pub locations: usize,
    pub start: usize,
}

/// Where a way belongs.
#[derive(Clone, Copy)]
pub struct Place {
    /// An index into the counters.
    pub process: usize,
    pub source: usize,
    pub target: usize,
}

impl Counter {
    fn location(&self, system: &System, value: Expr) -> Option<usize> {
        let number = usize::try_from(system.exprs.as_number(value)?.numerator()).ok();
        number.filter(|&location| location < self.locations)
    }

    fn assigned(&self, way: &Way) -> Option<Expr> {
        way.assignments.iter().find(|&&(id, _)| id == self.variable).map(|&(_, value)| value)
    }

    fn demanded(&self, system: &System, conjuncts: &[Expr]) -> Option<usize> {
        conjuncts.iter().find_map(|&part| match system.exprs.operands(part) {
            &[a, b] if a == self.symbol && *system.exprs.op(part) == Op::Equal => {
                self.location(system, b)
            }
            _ => None,
        })
    }

    /// The source and the target of a way that demands a location.
    fn crossing(&self, system: &System, way: &Way, conjuncts: &[Expr]) -> Option<(usize, usize)> {
        let source = self.demanded(system, conjuncts)?;
        let target = self.assigned(way).map_or(Some(source), |it| self.location(system, it))?;
        Some((source, target))
    }
}

pub fn counters(system: &System, starts: &Starts, steps: &[Way]) -> Vec<Counter> {
    let mut counters = Vec::new();
    // By step: it changes one of `counters`.
    let mut is_owned = vec![false; steps.len()];
    // Two more processes take the starts, and the ways that belong to none of these.
    for process in system.processes.iter().take(MAX_PROCESSES - 2) {
        let (variable, locations) = (process.counter, process.locations.len());
        let symbol = system.variable(variable).symbol;
        let counter = Counter { variable, symbol, locations, start: 0 };
        let firsts = starts.ways().filter_map(|way| counter.assigned(way));
        let mut firsts = firsts.map(|value| counter.location(system, value));
        let Some(Some(start)) = firsts.next() else { continue };
        let own: Vec<usize> =
            (0..steps.len()).filter(|&at| counter.assigned(&steps[at]).is_some()).collect();
        let is_edge = |&at: &usize| {
            let conjuncts = system.exprs.conjuncts(steps[at].guard);
            !is_owned[at] && counter.crossing(system, &steps[at], &conjuncts).is_some()
        };
        let is_new = counters.iter().all(|other: &Counter| other.variable != variable);
        let is_number = system.exprs.sort(symbol) == Sort::Int;
        if is_new && is_number && firsts.all(|it| it == Some(start)) && own.iter().all(is_edge) {
            own.iter().for_each(|&at| is_owned[at] = true);
            counters.push(Counter { start, ..counter });
        }
    }
    counters
}

/// With the process whose counter it changes, or else with one whose location it demands.
pub fn place(system: &System, counters: &[Counter], way: &Way) -> Option<Place> {
    let conjuncts = system.exprs.conjuncts(way.guard);
    let changed = counters.iter().position(|counter| counter.assigned(way).is_some());
    changed.into_iter().chain(0..counters.len()).find_map(|process| {
        let (source, target) = counters[process].crossing(system, way, &conjuncts)?;
        Some(Place { process, source, target })
    })
}
