//! Rudell's sifting (ICCAD 1993): each block of variables is tried at every level, and left at the best.
//!
//! Its effort is kept in proportion to that of the operations, so an easy model pays little for it.

use hence_logic::Stop;

use super::store::{Edge, Node, Store, index};

/// Sifting may visit this many nodes for each result that an operation has worked out.
const SHARE: u64 = 6;
/// And this many for each node, whenever the nodes have doubled.
const LEAST_VISITS: usize = 24;
const LEAST_NODES: usize = 1000;
/// A block goes no further once the diagrams have grown by one part in this many.
const GROWTH: usize = 8;

#[derive(Default)]
pub struct Sifting {
    /// For each bit. Every other round moves neighbours of one family together.
    pub families: Vec<usize>,
    rounds: usize,
    /// The nodes visited in all rounds.
    effort: u64,
    /// The nodes, and the work of the operations, after the last round.
    count: usize,
    work: u64,
}

/// Variables that move together, from the top down.
type Block = Vec<u32>;

struct Round<'a> {
    store: &'a mut Store,
    /// For each node, its handles and the edges to it.
    references: Vec<u32>,
    blocks: Vec<Block>,
    moving: Vec<u32>,
}

impl Store {
    /// There must be no garbage.
    pub fn sift_if_due(&mut self) -> Result<(), Stop> {
        let Sifting { effort, count, work, .. } = self.sifting;
        let credit = (SHARE * self.work).saturating_sub(effort);
        // With less than this, a round would move too few blocks to be worth the cache.
        let least = (LEAST_VISITS * self.count) as u64;
        let is_due = self.count > 2 * count || self.work > 3 * work && credit > least;
        if self.count > LEAST_NODES && is_due { self.sift(credit.max(least)) } else { Ok(()) }
    }

    /// There must be no garbage. The round ends once `credit` has been spent without a gain.
    pub fn sift(&mut self, credit: u64) -> Result<(), Stop> {
        self.forget_results();
        (0..self.tables.len()).for_each(|var| self.fit(var as u32));
        let (mut count, mut effort) = (self.count, self.sifting.effort);
        let mut round = Round::new(self);
        let size = |block: &Block| -> usize {
            block.iter().map(|&var| round.store.tables[var as usize].count).sum()
        };
        let mut heads: Vec<_> = round.blocks.iter().map(|block| (size(block), block[0])).collect();
        heads.sort_unstable();
        for (_, head) in heads.into_iter().rev().filter(|&(size, _)| size > 0) {
            if round.store.count < count - count / 16 {
                (count, effort) = (round.store.count, round.store.sifting.effort);
            } else if round.store.sifting.effort - effort > credit {
                break;
            }
            round.place(head)?;
        }
        self.sifting.rounds += 1;
        (self.sifting.count, self.sifting.work) = (self.count, self.work);
        self.plan_collection();
        Ok(())
    }
}

impl<'a> Round<'a> {
    fn new(store: &'a mut Store) -> Self {
        let mut references = store.handles.clone();
        for node in store.nodes.iter().filter(|node| node.var != 0) {
            references[index(node.low)] += 1;
            references[index(node.high)] += 1;
        }
        let Sifting { families, rounds, .. } = &store.sifting;
        let key = |var: u32| match rounds % 2 {
            0 => families[var as usize / 2 - 1],
            _ => var as usize / 2,
        };
        let blocks = store.order.chunk_by(|&a, &b| key(a) == key(b)).map(Vec::from).collect();
        Self { store, references, blocks, moving: Vec::new() }
    }

    fn place(&mut self, head: u32) -> Result<(), Stop> {
        let start = self.blocks.iter().position(|block| block[0] == head).expect("it is a block");
        let (mut at, last) = (start, self.blocks.len() - 1);
        let mut best = (self.store.count, start);
        for end in if start < last / 2 { [0, last] } else { [last, 0] } {
            self.go(&mut at, start)?;
            let mut least = self.store.count;
            while at != end && self.store.count <= least + least / GROWTH {
                let next = if at < end { at + 1 } else { at - 1 };
                self.go(&mut at, next)?;
                least = least.min(self.store.count);
                if self.store.count < best.0 {
                    best = (self.store.count, at);
                }
            }
        }
        self.go(&mut at, best.1)
    }

    /// Moves the block at one position to another.
    fn go(&mut self, at: &mut usize, target: usize) -> Result<(), Stop> {
        while *at != target {
            let upper = if *at < target { *at } else { *at - 1 };
            let before = self.store.sifting.effort;
            for x in (0..self.blocks[upper].len()).rev() {
                for y in 0..self.blocks[upper + 1].len() {
                    self.swap(self.blocks[upper][x], self.blocks[upper + 1][y]);
                }
            }
            self.blocks.swap(upper, upper + 1);
            *at = if *at < target { *at + 1 } else { *at - 1 };
            if before >> 14 != self.store.sifting.effort >> 14 {
                self.store.poll()?;
            }
        }
        Ok(())
    }

    /// Takes `x` below `y`, which is just under it. Every node keeps its meaning.
    fn swap(&mut self, x: u32, y: u32) {
        let store = &mut *self.store;
        let level = store.levels[x as usize] as usize;
        store.order.swap(level, level + 1);
        store.levels.swap(x as usize, y as usize);
        store.sifting.effort += 1;
        if store.tables[x as usize].count == 0 || store.tables[y as usize].count == 0 {
            return;
        }
        let (nodes, table) = (&mut store.nodes[..], &mut store.tables[x as usize]);
        for bucket in &mut table.buckets {
            let mut at = std::mem::take(bucket);
            while at != 0 {
                let Node { low, high, next, .. } = nodes[at as usize];
                if nodes[index(low)].var == y || nodes[index(high)].var == y {
                    self.moving.push(at);
                } else {
                    nodes[at as usize].next = std::mem::replace(bucket, at);
                }
                at = next;
            }
        }
        store.sifting.effort += (table.count + 3 * self.moving.len()) as u64;
        table.count -= self.moving.len();
        while let Some(at) = self.moving.pop() {
            let Node { low, high, .. } = self.store.nodes[at as usize];
            let ((f00, f01), (f10, f11)) =
                (self.store.cofactors(low, y), self.store.cofactors(high, y));
            let (new_low, new_high) = (self.acquire(x, f00, f10), self.acquire(x, f01, f11));
            self.release(low);
            self.release(high);
            self.store.link(at, y, new_low, new_high);
        }
        for var in [x, y] {
            let table = &self.store.tables[var as usize];
            if table.buckets.len() > 6 * table.count + 4 {
                self.store.fit(var);
            }
        }
    }

    #[inline(always)]
    fn acquire(&mut self, var: u32, low: Edge, high: Edge) -> Edge {
        let count = self.store.count;
        let edge = self.store.make(var, low, high);
        if self.store.count > count {
            self.references.resize(self.store.nodes.len(), 0);
            self.references[index(low)] += 1;
            self.references[index(high)] += 1;
        }
        self.references[index(edge)] += 1;
        edge
    }

    /// The children of a node that dies in a swap have been acquired anew, so they live.
    #[inline(always)]
    fn release(&mut self, edge: Edge) {
        let at = index(edge);
        self.references[at] -= 1;
        if self.references[at] == 0 && at != 0 {
            let Node { low, high, .. } = self.store.nodes[at];
            self.references[index(low)] -= 1;
            self.references[index(high)] -= 1;
            self.store.remove(at as u32);
        }
    }
}
