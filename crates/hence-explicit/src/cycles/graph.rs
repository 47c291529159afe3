//! The stored graph, and the search for a fair component in it.

use hence_model::{Budget, Reservation, Stop};

use super::acceptance::bit;
use super::components::{Component, Components};
use super::lasso::{self, Visit};
use super::{Acceptance, Log, Marks, Summary};
use crate::search::Halt;
use crate::store::Id;

/// For each node: where it is listed, its status, and its part of the stacks at their deepest.
const SEARCH_BYTES: usize = 8 + 4 + 32;

pub struct Graph {
    pages: Vec<Box<[u32]>>,
    size: usize,
    memory: Reservation,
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

enum Early {
    Found(Vec<Id>),
    Stop(Stop),
}

impl Graph {
    pub fn new(budget: &Budget) -> Self {
        Self { pages: Vec::new(), size: 0, memory: budget.reservation() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn absorb(&mut self, log: &mut Log) {
        self.pages.append(&mut log.pages);
        self.size += std::mem::take(&mut log.size);
    }

    /// A fair accepting cycle, from a node back to it. All nodes are below `bound`.
    pub fn find_cycle(
        &mut self,
        bound: usize,
        acceptance: &Acceptance,
        marks: &Marks,
        budget: &Budget,
    ) -> Result<Option<Vec<Visit>>, Halt> {
        if self.size == 0 {
            return Ok(None);
        }
        self.memory.resize(12 * bound + (SEARCH_BYTES - 12) * self.size)?;
        let view = View::new(&self.pages, bound, marks);
        let mut components = Components::new(bound);
        let mut doubtful = vec![view.nodes()];
        while let Some(nodes) = doubtful.pop() {
            let poll = || budget.poll().map_err(Early::Stop);
            let result = components.decompose(
                nodes.iter().copied(),
                |node| view.targets(node),
                poll,
                |component| {
                    let summary = view.summarise(&component, acceptance);
                    let excuses: Option<Vec<usize>> =
                        acceptance.unmet(&summary).map(|(_, excuse)| excuse).collect();
                    match excuses {
                        Some(asking) if asking.is_empty() => {
                            return Err(Early::Found(component.nodes.to_vec()));
                        }
                        Some(asking) => {
                            let content =
                                |&node: &Id| !asking.iter().any(|&asks| bit(view.mark(node), asks));
                            doubtful
                                .push(component.nodes.iter().copied().filter(content).collect());
                        }
                        None => {}
                    }
                    Ok(())
                },
            );
            match result {
                Ok(()) => {}
                Err(Early::Found(nodes)) => {
                    return lasso::fair_cycle(&view, &nodes, acceptance, budget).map(Some);
                }
                Err(Early::Stop(stop)) => return Err(stop.into()),
            }
        }
        self.memory.resize(0)?;
        Ok(None)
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
