//! Nested depth-first search (Courcoubetis, Vardi, Wolper and Yannakakis, 1992), with the early
//! detection of Schwoon and Esparza (TACAS 2005). Without an acceptance condition it is plain
//! depth-first search.
//!
//! It reaches deep states soon and needs only a set of visited keys, which may be lossy. Justice
//! conditions are met in turn by a counter in the key (Choueka's flags).
//!
//! Limits: one thread, long witnesses, and no compassion: a cycle that is unfair by that ends the
//! search without an answer.

mod hunt;
mod stack;

use std::sync::atomic::Ordering::Relaxed;

use hence_compile::{Events, Machine, Records};
use hence_model::Stop;
use rustc_hash::FxHashMap;

use crate::cycles::{Acceptance, Need};
use crate::search::{Halt, Report, Search};
use crate::store::Visited;
use crate::walker::Walker;
pub use hunt::{hunt, probe};
use stack::Stack;

/// The words of a key: those that say which node it is, and one for the counter and the colour.
pub fn key_width(machine: &Machine) -> usize {
    machine.layout().observer.end + 1
}

/// The seed chooses the order in which successors are tried.
pub fn search(
    search: Search,
    visited: &mut impl Visited,
    seed: u64,
    report: &mut Report,
) -> Result<(), Halt> {
    let walker = Walker::new(search);
    let stride = walker.layout.stride;
    Depth {
        search,
        needs: search.acceptance.map(Acceptance::justice_needs).unwrap_or_default(),
        stack: Stack::new(stride + 1, search.budget),
        successors: Records::new(stride),
        node: vec![0; stride],
        key: vec![0; key_width(search.machine)],
        cyan: FxHashMap::default(),
        random: fastrand::Rng::with_seed(seed),
        restlessness: [0, 255, 32][(seed % 3) as usize],
        walker,
        visited,
    }
    .run(report)
}

/// The search that a key belongs to: the outer, or the inner that looks for a way back.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    Blue,
    Red,
}

struct Depth<'a, V> {
    search: Search<'a>,
    walker: Walker<'a>,
    needs: Vec<Need>,
    /// Its entries are records followed by the counter: how many of `needs` were met in this round.
    stack: Stack,
    visited: &'a mut V,
    /// The blue keys on the path that may lie on an accepting cycle, each with its depth.
    cyan: FxHashMap<Box<[u64]>, usize>,
    random: fastrand::Rng,
    /// Out of 256, how often it tries successors in a random order.
    restlessness: u8,
    successors: Records,
    node: Vec<u64>,
    key: Vec<u64>,
}

impl<V: Visited> Depth<'_, V> {
    fn run(&mut self, report: &mut Report) -> Result<(), Halt> {
        self.stack.open();
        self.stack.push(&self.search.machine.initial(), 0);
        let mut wanted = self.walker.unreported(report);
        // While the inner search runs, the depth of the node where it started.
        let mut seed = None;
        let (mut steps, mut deepest, mut was_cut) = (0_u64, usize::MAX, false);
        report.states = 0;
        while !report.is_complete() {
            steps += 1;
            if steps.is_multiple_of(1024) {
                match self.stack.account(self.cyan.len()) {
                    // A search that loses states anyway may as well turn back here.
                    Err(_) if V::IS_LOSSY => deepest = self.stack.depth(),
                    other => other?,
                }
                self.search.budget.poll()?;
                self.search.budget.progress().states.fetch_max(report.states, Relaxed);
                if report.states > self.search.effort {
                    return Err(Halt::Effort);
                }
            }
            if self.stack.top().is_none() {
                if !self.stack.close() {
                    return if was_cut { Err(Stop::Memory.into()) } else { Ok(()) };
                }
                self.retreat(&mut seed)?;
                continue;
            }
            let colour = if seed.is_some() { Colour::Red } else { Colour::Blue };
            let may_cycle = self.set_key(Colour::Blue);
            if let Some(&depth) = self.cyan.get(&self.key[..]).filter(|_| may_cycle)
                && (colour == Colour::Red
                    || self.is_accepting(depth)
                    || self.is_accepting(self.stack.depth() - 1))
            {
                return self.close_cycle(depth, report);
            }
            self.set_key(colour);
            let is_too_deep = self.stack.depth() > deepest;
            was_cut |= is_too_deep;
            if is_too_deep
                || colour == Colour::Red && !may_cycle
                || !self.visited.insert(&self.key)?
            {
                self.stack.pop();
                continue;
            }
            if colour == Colour::Blue && may_cycle {
                self.cyan.insert(self.key.as_slice().into(), self.stack.depth());
            }
            report.states += u64::from(colour == Colour::Blue);
            let depth = self.stack.depth();
            let events = self.descend()?;
            report.events |= events;
            if events.intersects(wanted) {
                let path = self.shorten(self.stack.path(0..depth + 1))?;
                self.walker.report(report, &path, events, false)?;
                wanted = self.walker.unreported(report);
            }
        }
        Ok(())
    }

    /// All successors of the node on top are done.
    fn retreat(&mut self, seed: &mut Option<usize>) -> Result<(), Stop> {
        let depth = self.stack.depth();
        if seed.is_none() && self.is_accepting(depth) {
            *seed = Some(depth);
            return self.descend().map(|_| ());
        }
        if seed.is_none_or(|seed| seed == depth) {
            *seed = None;
            if self.set_key(Colour::Blue) {
                self.cyan.remove(&self.key[..]);
            }
        }
        self.stack.pop();
        Ok(())
    }

    /// Sets the key of the node on top. Returns whether it may lie on an accepting cycle.
    fn set_key(&mut self, colour: Colour) -> bool {
        let entry = self.stack.top().expect("the stack has a node on top");
        let (identity, tail) = self.key.split_at_mut(self.walker.layout.observer.end);
        identity.copy_from_slice(&entry[..identity.len()]);
        tail[0] = 2 * entry[entry.len() - 1] + colour as u64;
        self.may_cycle(entry)
    }

    fn may_cycle(&self, record: &[u64]) -> bool {
        self.search.acceptance.is_some_and(|it| it.component(self.search.machine, record).is_some())
    }

    fn is_accepting(&self, depth: usize) -> bool {
        !self.needs.is_empty()
            && self.stack.on_path(depth).last() == Some(&(self.needs.len() as u64))
    }

    /// Opens a frame with the successors of the node on top.
    fn descend(&mut self) -> Result<Events, Stop> {
        let (entry, identity) =
            (self.stack.top().expect("the stack has a node on top"), self.walker.identity());
        self.node[identity.clone()].copy_from_slice(&entry[identity]);
        let met = entry[entry.len() - 1] as usize % self.needs.len().max(1);
        self.successors.clear();
        let events = self.walker.successors(&self.node, &mut self.successors)?;
        self.stack.open();
        let count = self.successors.len();
        // Keeping to one order lets one process run on, which soon closes a cycle. Straying from it
        // finds what needs many processes.
        let first = if self.random.u8(..) < self.restlessness {
            self.random.usize(..count.max(1))
        } else {
            0
        };
        // What is pushed last is tried first: the nodes that may lie on a cycle.
        for may_cycle in [false, true] {
            for successor in (first..count).chain(0..first).map(|index| self.successors.get(index))
            {
                if self.may_cycle(successor) == may_cycle {
                    let counter =
                        self.search.acceptance.filter(|_| may_cycle).map_or(0, |acceptance| {
                            let taken = &successor[self.walker.layout.taken.clone()];
                            let supplied = |&&need: &&Need| {
                                acceptance.supplies(need, &self.walker.mark, taken, true)
                            };
                            met + self.needs[met..].iter().take_while(supplied).count()
                        });
                    self.stack.push(successor, counter as u64);
                }
            }
        }
        Ok(events)
    }

    /// The node on top is also on the path at this depth.
    fn close_cycle(&mut self, depth: usize, report: &mut Report) -> Result<(), Halt> {
        let acceptance =
            self.search.acceptance.expect("only an acceptance condition makes nodes cyan");
        let cycle = self.stack.path(depth..self.stack.depth() + 1);
        if acceptance.has_compassion() {
            let mut summary = acceptance.empty_summary();
            for pair in cycle.windows(2) {
                self.successors.clear();
                self.walker
                    .successors(&self.walker.without_notes(&pair[0]), &mut self.successors)?;
                summary.add_node(&self.walker.mark);
                summary.add_edge(&pair[1][self.walker.layout.taken.clone()]);
            }
            if acceptance.unmet(&summary).next().is_some() {
                let reason =
                    "depth-first search cannot decide strong fairness; try another --storage";
                return Err(Halt::Refused(reason.into()));
            }
        }
        let stem = self.shorten(self.stack.path(0..depth + 1))?;
        report.witnesses[0] = Some(self.walker.lasso(&stem, &cycle)?);
        Ok(())
    }

    /// Skips from each node to the last one of the path that is its successor.
    fn shorten(&mut self, path: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>, Stop> {
        let identity = self.walker.identity();
        let places: FxHashMap<&[u64], usize> =
            path.iter().map(|record| &record[identity.clone()]).zip(0..).collect();
        let (mut short, mut at) = (vec![self.walker.without_notes(&path[0])], 0);
        while at + 1 < path.len() {
            self.successors.clear();
            self.walker.successors(&short[short.len() - 1], &mut self.successors)?;
            let ahead = self
                .successors
                .iter()
                .filter_map(|successor| places.get(&successor[identity.clone()]));
            at = ahead.copied().fold(at + 1, usize::max);
            short.push(self.walker.without_notes(&path[at]));
        }
        Ok(short)
    }
}
