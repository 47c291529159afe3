//! Strongly connected components without recursion: the path-based algorithm (Gabow, 2000).
//!
//! Several threads may decompose one graph. Each has its own search, and skips the nodes of the
//! components that another has completed (Renault, Duret-Lutz, Kordon and Poitrenaud, TACAS 2015).
//! So every component is seen whole by some thread, and others may see parts of it.
//! That, and the polling of a budget, are why it is not petgraph's.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::store::{Id, prefetch};

/// Not a node of the graph, or in a component that is complete.
const CLOSED: u32 = 0;
const UNSEEN: u32 = 1;

pub struct Components<'a> {
    /// By node: one of the above, or 2 more than its place in `open`.
    status: Vec<u32>,
    open: Vec<Id>,
    /// The statuses of the nodes on the path that may yet be the first of a component.
    roots: Vec<u32>,
    /// The status of each node on the path, and the edges that it has left.
    path: Vec<(u32, &'a [Id])>,
    entered: u64,
    /// By node: some thread has completed its component. Empty for a thread that works alone.
    pub completed: &'a [AtomicBool],
}

/// The nodes of one component.
pub struct Component<'a> {
    pub nodes: &'a [Id],
    status: &'a [u32],
}

impl Component<'_> {
    /// Whether a successor of one of its nodes is in it too.
    pub fn keeps(&self, successor: Id) -> bool {
        self.status[successor as usize] != CLOSED
    }
}

impl<'a> Components<'a> {
    /// An empty graph, whose nodes will be below `bound`.
    pub fn new(bound: usize) -> Self {
        let (open, roots, path, entered, completed) = Default::default();
        Self { status: vec![CLOSED; bound], open, roots, path, entered, completed }
    }

    /// Adds nodes to the graph. Edges to other nodes do not count.
    pub fn admit(&mut self, nodes: &[Id]) {
        nodes.iter().for_each(|&node| self.status[node as usize] = UNSEEN);
    }

    /// Takes all that can be reached from `starts` out of the graph, and calls `found` with each
    /// component there that has a cycle. `poll` is called now and then.
    pub fn decompose<E>(
        &mut self,
        starts: &[Id],
        successors: impl Fn(Id) -> &'a [Id],
        poll: impl Fn() -> Result<(), E>,
        mut found: impl FnMut(Component),
    ) -> Result<(), E> {
        // Most edges of a breadth-first graph lead to higher numbers. Starting from the highest
        // keeps the path short and memory in order.
        for start in starts.iter().rev() {
            let mut next = self.follow(&mut std::slice::from_ref(start));
            loop {
                if let Some(node) = next {
                    self.enter(node, successors(node));
                    if self.entered.is_multiple_of(4096) {
                        poll()?;
                    }
                }
                let Some((own, mut edges)) = self.path.pop() else { break };
                next = self.follow(&mut edges);
                if next.is_some() {
                    self.path.push((own, edges));
                } else if self.roots.pop_if(|root| *root == own).is_some() {
                    let nodes = &self.open[own as usize - 2..];
                    if nodes.len() > 1 || successors(nodes[0]).contains(&nodes[0]) {
                        found(Component { nodes, status: &self.status });
                    }
                    for node in self.open.drain(own as usize - 2..) {
                        self.status[node as usize] = CLOSED;
                        self.completed.get(node as usize).inspect(|done| done.store(true, Relaxed));
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn enter(&mut self, node: Id, edges: &'a [Id]) {
        edges.iter().for_each(|&target| prefetch(&self.status[target as usize]));
        let status = self.open.len() as u32 + 2;
        self.status[node as usize] = status;
        self.open.push(node);
        self.roots.push(status);
        self.path.push((status, edges));
        self.entered += 1;
    }

    /// Uses up edges as far as the first to a node that must be entered.
    #[inline]
    fn follow(&mut self, edges: &mut &[Id]) -> Option<Id> {
        while let Some(&target) = edges.split_off_first() {
            match self.status[target as usize] {
                CLOSED => {}
                UNSEEN
                    if self
                        .completed
                        .get(target as usize)
                        .is_some_and(|done| done.load(Relaxed)) =>
                {
                    self.status[target as usize] = CLOSED;
                }
                UNSEEN => return Some(target),
                status => while self.roots.pop_if(|root| *root > status).is_some() {},
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use hence_logic::in_parallel;

    use super::*;

    #[test]
    fn every_component_with_a_cycle_is_seen_whole_by_some_thread() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let nodes: Vec<Id> = (0..random.u32(1..60)).collect();
            let edges =
                |_| (0..random.usize(..4)).map(|_| random.u32(..nodes.len() as Id)).collect();
            let graph: Vec<Vec<Id>> = nodes.iter().map(edges).collect();
            let beyond = |start: Id| {
                let (mut seen, mut pending) = (BTreeSet::new(), graph[start as usize].clone());
                while let Some(node) = pending.pop() {
                    pending.extend(
                        seen.insert(node).then_some(&graph[node as usize]).into_iter().flatten(),
                    );
                }
                seen
            };
            let reach: Vec<_> = nodes.iter().map(|&node| beyond(node)).collect();
            let component = |node: &Id| {
                reach[*node as usize]
                    .iter()
                    .copied()
                    .filter(|&other| reach[other as usize].contains(node))
                    .collect()
            };
            let expected: BTreeSet<BTreeSet<Id>> =
                nodes.iter().map(component).filter(|set: &BTreeSet<Id>| !set.is_empty()).collect();

            let completed: Vec<AtomicBool> = nodes.iter().map(|_| false.into()).collect();
            let mut threads: Vec<_> = nodes.chunks(20).map(|starts| (starts, Vec::new())).collect();
            let result: Result<(), ()> = in_parallel(&mut threads, |(starts, found)| {
                let mut components =
                    Components { completed: &completed, ..Components::new(nodes.len()) };
                components.admit(&nodes);
                let keep =
                    |component: Component| found.push(component.nodes.iter().copied().collect());
                components.decompose(starts, |node| &graph[node as usize], || Ok(()), keep)
            });
            result.unwrap();
            let found: BTreeSet<BTreeSet<Id>> =
                threads.into_iter().flat_map(|(_, found)| found).collect();
            assert!(found.is_superset(&expected), "seed {seed}");
            assert!(
                found.iter().all(|part| expected.iter().any(|whole| part.is_subset(whole))),
                "seed {seed}"
            );
        }
    }
}
