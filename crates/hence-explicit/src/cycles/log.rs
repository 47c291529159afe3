//! How threads write down the graph as they explore it.

use hence_compile::Layout;
use hence_model::{Budget, Reservation, Stop};

use crate::store::{Id, Keys, Table};

/// Few marks are distinct, so nodes and edges keep numbers for them.
pub struct Marks {
    nodes: Table,
    pub(super) node_words: usize,
    /// Only under fairness.
    edges: Option<Table>,
    pub(super) edge_words: usize,
}

impl Marks {
    pub fn new(layout: &Layout, threads: usize, budget: &Budget) -> Result<Self, Stop> {
        let (node_words, edge_words) =
            (layout.labels.len() + layout.started.len(), layout.taken.len());
        let edges =
            (edge_words > 0).then(|| Table::new(edge_words, threads, budget)).transpose()?;
        Ok(Self { nodes: Table::new(node_words, threads, budget)?, node_words, edges, edge_words })
    }

    /// The marks of nodes and those of edges, each laid out by number.
    pub(super) fn unpack(&self) -> [Vec<u64>; 2] {
        [(Some(&self.nodes), self.node_words), (self.edges.as_ref(), self.edge_words)].map(
            |(table, width)| {
                let ids: Vec<Id> = (0..table.map_or(0, Table::bound) as Id).collect();
                let mut words = vec![0; ids.len() * width];
                table.inspect(|table| table.load(&ids, &mut words, width));
                words
            },
        )
    }
}

/// A *page* lists some nodes. Each has its number, the number of its mark, how many edges it has,
/// their targets, and under fairness the numbers of their marks.
pub struct Log {
    thread: usize,
    pub(super) pages: Vec<Box<[u32]>>,
    /// How many nodes the pages list.
    pub(super) size: usize,
    memory: Reservation,
    /// Since the last flush: each node with the end of its edges in `targets`.
    nodes: Vec<(Id, usize)>,
    targets: Vec<Id>,
    node_marks: Vec<u64>,
    edge_marks: Vec<u64>,
    numbers: Vec<Id>,
}

impl Log {
    pub fn new(thread: usize, budget: &Budget) -> Self {
        let (pages, size, nodes, targets, node_marks, edge_marks, numbers) = Default::default();
        Self {
            thread,
            pages,
            size,
            memory: budget.reservation(),
            nodes,
            targets,
            node_marks,
            edge_marks,
            numbers,
        }
    }

    #[inline]
    pub fn add_edge(&mut self, target: Id, taken: &[u64]) {
        self.targets.push(target);
        self.edge_marks.extend(taken.iter().copied());
    }

    /// Ends the edges of a node. One without any lies on no cycle, and is left out.
    #[inline]
    pub fn end_node(&mut self, node: Id, mark: &[u64]) {
        if self.targets.len() > self.nodes.last().map_or(0, |&(_, end)| end) {
            self.nodes.push((node, self.targets.len()));
            self.node_marks.extend(mark.iter().copied());
        }
    }

    pub fn flush(&mut self, marks: &Marks) -> Result<(), Stop> {
        if self.nodes.is_empty() {
            return Ok(());
        }
        self.numbers.clear();
        let keys =
            Keys { words: &self.node_marks, stride: marks.node_words, count: self.nodes.len() };
        marks.nodes.intern(self.thread, keys, &mut self.numbers, &mut Vec::new())?;
        if let Some(edges) = &marks.edges {
            let keys = Keys {
                words: &self.edge_marks,
                stride: marks.edge_words,
                count: self.targets.len(),
            };
            edges.intern(self.thread, keys, &mut self.numbers, &mut Vec::new())?;
        }
        let (node_numbers, edge_numbers) = self.numbers.split_at(self.nodes.len());
        let mut page =
            Vec::with_capacity(3 * self.nodes.len() + self.targets.len() + edge_numbers.len());
        self.memory.grow(4 * page.capacity() + 32)?;
        let mut start = 0;
        for (&(node, end), &mark) in self.nodes.iter().zip(node_numbers) {
            page.extend([node, mark, (end - start) as u32]);
            page.extend(&self.targets[start..end]);
            page.extend(edge_numbers.get(start..end).unwrap_or_default());
            start = end;
        }
        self.pages.push(page.into());
        self.size += self.nodes.len();
        self.nodes.clear();
        self.targets.clear();
        self.node_marks.clear();
        self.edge_marks.clear();
        Ok(())
    }
}
