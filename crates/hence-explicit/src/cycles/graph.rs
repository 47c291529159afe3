//! The stored graph, and the search for a fair component in it.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use hence_logic::in_parallel;
use hence_model::{Budget, Stop};

use super::acceptance::bit;
use super::components::{Component, Components};
use super::lasso::{self, Visit};
use super::{Acceptance, Log, Marks, Summary};
use crate::search::{Halt, Search};
use crate::store::Id;

/// How many starting points a thread takes at once.
const SHARE: usize = 4096;

#[derive(Default)]
pub struct Graph {
    pages: Vec<Box<[u32]>>,
    size: usize,
}

/// A graph ready to be walked.
pub(super) struct View<'a> {
    pages: &'a [Box<[u32]>],
    /// By node: its page, and where its mark is there. Only for nodes that are listed.
    entries: Vec<(u32, u32)>,
    marks: &'a Marks,
    node_marks: Vec<u64>,
    edge_marks: Vec<u64>,
}

impl Graph {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn absorb(&mut self, log: &mut Log) {
        self.pages.append(&mut log.pages);
        self.size += std::mem::take(&mut log.size);
    }

    /// A fair accepting cycle near the start, from a node back to it. All nodes are below `bound`.
    pub fn find_cycle(
        &self,
        bound: usize,
        marks: &Marks,
        acceptance: &Acceptance,
        search: Search,
    ) -> Result<Option<Vec<Visit>>, Halt> {
        if self.size == 0 {
            return Ok(None);
        }
        let threads = search.threads.min(self.size.div_ceil(4 * SHARE));
        // For each node its entry and its statuses; for each that is listed, its share of the stacks.
        let mut memory = search.budget.reservation();
        memory.resize((9 + 4 * threads) * bound + 24 * self.size)?;
        let view = View::new(&self.pages, bound, marks);
        let nodes = view.nodes();
        let completed: Vec<AtomicBool> =
            (0..if threads > 1 { bound } else { 0 }).map(|_| false.into()).collect();
        let shares = Mutex::new(nodes.rchunks(SHARE));
        let mut fair: Vec<Option<Vec<Id>>> = vec![None; threads];
        in_parallel(&mut fair, |fair| {
            let mut components = Components::new(bound);
            components.admit(&nodes);
            components.completed = &completed;
            let mut doubtful = Vec::new();
            while let Some(starts) = shares.lock().ok().and_then(|mut shares| shares.next()) {
                view.decompose(
                    &mut components,
                    starts,
                    acceptance,
                    search.budget,
                    fair,
                    &mut doubtful,
                )?;
            }
            let mut components = Components::new(if doubtful.is_empty() { 0 } else { bound });
            while let Some(rest) = doubtful.pop() {
                components.admit(&rest);
                view.decompose(
                    &mut components,
                    &rest,
                    acceptance,
                    search.budget,
                    fair,
                    &mut doubtful,
                )?;
            }
            Ok::<(), Stop>(())
        })?;
        let nearest = fair.into_iter().flatten().min_by_key(|nodes| nodes[0]);
        nearest.map(|nodes| lasso::fair_cycle(&view, &nodes, acceptance, search.budget)).transpose()
    }
}

impl<'a> View<'a> {
    fn new(pages: &'a [Box<[u32]>], bound: usize, marks: &'a Marks) -> Self {
        let mut entries = vec![(0, 0); bound];
        let per_edge = if marks.edge_words > 0 { 2 } else { 1 };
        for (index, page) in pages.iter().enumerate() {
            let mut at = 0;
            while let Some(&[node, _, edges]) = page.get(at..at + 3) {
                entries[node as usize] = (index as u32, at as u32 + 1);
                at += 3 + per_edge * edges as usize;
            }
        }
        let [node_marks, edge_marks] = marks.unpack();
        Self { pages, entries, marks, node_marks, edge_marks }
    }

    pub fn bound(&self) -> usize {
        self.entries.len()
    }

    /// The nodes that are listed, the nearest to the start about first.
    fn nodes(&self) -> Vec<Id> {
        (0..self.bound() as Id).filter(|&node| self.entries[node as usize].1 > 0).collect()
    }

    #[inline]
    fn entry(&self, node: Id) -> &'a [u32] {
        let (page, at) = self.entries[node as usize];
        &self.pages[page as usize][at as usize..]
    }

    #[inline]
    pub fn mark(&self, node: Id) -> &[u64] {
        &self.node_marks[self.entry(node)[0] as usize * self.marks.node_words..]
            [..self.marks.node_words]
    }

    #[inline]
    pub fn targets(&self, node: Id) -> &'a [Id] {
        let entry = self.entry(node);
        &entry[2..][..entry[1] as usize]
    }

    /// The tasks that one edge of a node takes.
    #[inline]
    pub fn taken(&self, node: Id, edge: usize) -> &[u64] {
        let (entry, width) = (self.entry(node), self.marks.edge_words);
        if width == 0 {
            &[]
        } else {
            &self.edge_marks[entry[2 + entry[1] as usize + edge] as usize * width..][..width]
        }
    }

    /// Keeps in `fair` the fair component with the lowest node, sorted. Adds to `doubtful` what is
    /// left of a component without the nodes that make it unfair, if that may help.
    fn decompose(
        &self,
        components: &mut Components<'a>,
        starts: &[Id],
        acceptance: &Acceptance,
        budget: &Budget,
        fair: &mut Option<Vec<Id>>,
        doubtful: &mut Vec<Vec<Id>>,
    ) -> Result<(), Stop> {
        let judge = |component: Component| {
            if fair.as_ref().is_some_and(|fair| component.nodes.iter().all(|&node| node > fair[0]))
            {
                return;
            }
            let summary = self.summarise(&component, acceptance);
            let asking: Option<Vec<usize>> =
                acceptance.unmet(&summary).map(|(_, asks)| asks).collect();
            match asking {
                Some(asking) if asking.is_empty() => {
                    fair.insert(component.nodes.to_vec()).sort_unstable()
                }
                Some(asking) => {
                    let content =
                        |&node: &Id| !asking.iter().any(|&asks| bit(self.mark(node), asks));
                    doubtful.push(component.nodes.iter().copied().filter(content).collect());
                }
                None => {}
            }
        };
        components.decompose(starts, |node| self.targets(node), || budget.poll(), judge)
    }

    fn summarise(&self, component: &Component, acceptance: &Acceptance) -> Summary {
        let mut summary = acceptance.empty_summary();
        for &node in component.nodes {
            summary.add_node(self.mark(node));
            if self.marks.edge_words > 0 {
                let inner = self
                    .targets(node)
                    .iter()
                    .enumerate()
                    .filter(|&(_, &target)| component.keeps(target));
                inner.for_each(|(edge, _)| summary.add_edge(self.taken(node, edge)));
            }
        }
        summary
    }
}
