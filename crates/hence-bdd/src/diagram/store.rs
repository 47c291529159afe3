//! The nodes, their unique tables, the cache of results, and garbage collection.

use hence_logic::{Budget, Reservation, Stop};

use super::sift::Sifting;

/// Twice a node, and one more for its complement.
pub type Edge = u32;
pub const TRUE: Edge = 0;
pub const FALSE: Edge = 1;

/// Leaves three bits of an edge free, for the operator in a key of the cache.
const MOST_NODES: usize = 1 << 27;
const MOST_CACHED: usize = 1 << 23;
const WORK_BETWEEN_POLLS: u64 = 1 << 12;
const LEAST_GARBAGE: usize = 1 << 14;
/// A node, its count of handles, and its share of the tables and of what sifting needs.
const BYTES_PER_NODE: usize = 36;
const NO_RESULT: [u32; 4] = [0; 4];

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// 0 for the terminal, and for a free node.
    pub var: u32,
    pub low: Edge,
    /// Never a complement.
    pub high: Edge,
    /// In its bucket, or among the free nodes; 0 at the end.
    pub next: u32,
}

/// The nodes of one variable.
pub struct Table {
    pub buckets: Vec<u32>,
    pub count: usize,
}

/// Why an operation was given up.
#[derive(Clone, Copy)]
pub enum Break {
    Stop(Stop),
    Effort,
    /// It makes so many nodes that it should start again, under a better order.
    Crowded,
}

pub struct Store {
    pub nodes: Vec<Node>,
    /// How many handles each node has.
    pub handles: Vec<u32>,
    pub tables: Vec<Table>,
    /// Of each variable. The terminal's is below all others.
    pub levels: Vec<u32>,
    /// The variable at each level.
    pub order: Vec<u32>,
    /// The nodes in the tables, garbage included.
    pub count: usize,
    free: u32,
    /// Three operands and a result.
    cache: Vec<[u32; 4]>,
    /// The results that were not in the cache.
    pub work: u64,
    pub most_work: u64,
    pub collect_at: usize,
    pub crowded_at: usize,
    pub sifting: Sifting,
    pub budget: Budget,
    memory: Reservation,
}

impl Table {
    pub fn new() -> Self {
        Self { buckets: vec![0; 4], count: 0 }
    }

    #[inline(always)]
    fn bucket(&self, low: Edge, high: Edge) -> usize {
        mix(low, high, 0) & (self.buckets.len() - 1)
    }
}

#[inline(always)]
fn mix(a: u32, b: u32, c: u32) -> usize {
    let pair = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let all = (pair ^ pair >> 32 ^ u64::from(c)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    (all >> 36) as usize
}

#[inline(always)]
pub fn index(edge: Edge) -> usize {
    (edge >> 1) as usize
}

impl Store {
    pub fn new(budget: &Budget) -> Self {
        Self {
            nodes: vec![Node::default()],
            handles: vec![0],
            tables: vec![Table::new(), Table::new()],
            levels: vec![u32::MAX; 2],
            order: Vec::new(),
            count: 0,
            free: 0,
            cache: vec![NO_RESULT; 1 << 11],
            work: 0,
            most_work: u64::MAX,
            collect_at: LEAST_GARBAGE,
            crowded_at: 8 * LEAST_GARBAGE,
            sifting: Sifting::default(),
            budget: budget.clone(),
            memory: budget.reservation(),
        }
    }

    #[inline(always)]
    pub fn var(&self, edge: Edge) -> u32 {
        self.nodes[index(edge)].var
    }

    #[inline(always)]
    pub fn level(&self, edge: Edge) -> u32 {
        self.levels[self.var(edge) as usize]
    }

    /// The function where `var`, which is not below its top, is false and where it is true.
    #[inline(always)]
    pub fn cofactors(&self, edge: Edge, var: u32) -> (Edge, Edge) {
        let node = &self.nodes[index(edge)];
        if node.var == var { (node.low ^ edge & 1, node.high ^ edge & 1) } else { (edge, edge) }
    }

    /// `var` must be above both operands.
    #[inline]
    pub fn make(&mut self, var: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        let sign = high & 1;
        let (low, high) = (low ^ sign, high ^ sign);
        let table = &self.tables[var as usize];
        let mut at = table.buckets[table.bucket(low, high)];
        while at != 0 {
            let node = &self.nodes[at as usize];
            if node.low == low && node.high == high {
                return at << 1 | sign;
            }
            at = node.next;
        }
        if self.free == 0 {
            self.free = self.nodes.len() as u32;
            self.nodes.push(Node::default());
            self.handles.push(0);
        }
        at = self.free;
        self.free = self.nodes[at as usize].next;
        self.count += 1;
        self.link(at, var, low, high);
        at << 1 | sign
    }

    #[inline(always)]
    pub fn link(&mut self, at: u32, var: u32, low: Edge, high: Edge) {
        let table = &mut self.tables[var as usize];
        let bucket = table.bucket(low, high);
        let next = std::mem::replace(&mut table.buckets[bucket], at);
        self.nodes[at as usize] = Node { var, low, high, next };
        table.count += 1;
        if table.count > table.buckets.len() {
            self.fit(var);
        }
    }

    /// Takes a node out of its table, and frees it.
    pub fn remove(&mut self, at: u32) {
        let Node { var, low, high, next } = self.nodes[at as usize];
        let table = &mut self.tables[var as usize];
        let bucket = table.bucket(low, high);
        let mut before = table.buckets[bucket];
        if before == at {
            table.buckets[bucket] = next;
        } else {
            while self.nodes[before as usize].next != at {
                before = self.nodes[before as usize].next;
            }
            self.nodes[before as usize].next = next;
        }
        table.count -= 1;
        self.count -= 1;
        self.nodes[at as usize] = Node { next: self.free, ..Node::default() };
        self.free = at;
    }

    /// Gives a table as many buckets as suit it.
    #[cold]
    pub fn fit(&mut self, var: u32) {
        let table = &mut self.tables[var as usize];
        let fresh = vec![0; (table.count + table.count / 2).next_power_of_two().max(4)];
        for mut at in std::mem::replace(&mut table.buckets, fresh) {
            while at != 0 {
                let node = &mut self.nodes[at as usize];
                let bucket = table.bucket(node.low, node.high);
                let next = std::mem::replace(&mut table.buckets[bucket], at);
                at = std::mem::replace(&mut node.next, next);
            }
        }
    }

    #[inline(always)]
    pub fn cached(&self, [a, b, c]: [u32; 3]) -> Option<Edge> {
        let entry = &self.cache[mix(a, b, c) & (self.cache.len() - 1)];
        (entry[0] == a && entry[1] == b && entry[2] == c).then_some(entry[3])
    }

    #[inline(always)]
    pub fn remember(&mut self, [a, b, c]: [u32; 3], result: Edge) -> Result<Edge, Break> {
        let slot = mix(a, b, c) & (self.cache.len() - 1);
        self.cache[slot] = [a, b, c, result];
        self.count_step().map(|()| result)
    }

    /// Every recursive operation passes here, so this is where they are stopped.
    #[inline(always)]
    pub fn count_step(&mut self) -> Result<(), Break> {
        self.work += 1;
        if self.work.is_multiple_of(WORK_BETWEEN_POLLS) {
            self.look_up_from_work()?;
        }
        if self.work > self.most_work { Err(Break::Effort) } else { Ok(()) }
    }

    #[cold]
    fn look_up_from_work(&mut self) -> Result<(), Break> {
        self.poll().map_err(Break::Stop)?;
        let size = self.cache.len();
        let is_small = self.work > 2 * size as u64 && size < (4 * self.nodes.len()).max(1 << 16);
        if is_small && size < MOST_CACHED && self.reserve(2 * size).is_ok() {
            // An entry belongs in one of its two copies, and does no harm in the other.
            self.cache.extend_from_within(..);
        }
        if self.count > self.crowded_at { Err(Break::Crowded) } else { Ok(()) }
    }

    pub fn poll(&mut self) -> Result<(), Stop> {
        self.budget.poll()?;
        if self.nodes.len() > MOST_NODES {
            Err(Stop::Memory)
        } else {
            self.reserve(self.cache.len())
        }
    }

    fn reserve(&mut self, cached: usize) -> Result<(), Stop> {
        self.memory.resize(self.nodes.len() * BYTES_PER_NODE + cached * size_of_val(&NO_RESULT))
    }

    pub fn forget_results(&mut self) {
        self.cache.fill(NO_RESULT);
    }

    /// Frees the nodes that no handle leads to.
    pub fn collect(&mut self) {
        let mut is_live = vec![false; self.nodes.len()];
        is_live[0] = true;
        let mut pending: Vec<usize> =
            (1..is_live.len()).filter(|&at| self.handles[at] > 0).collect();
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_live[at], true) {
                pending.extend([index(self.nodes[at].low), index(self.nodes[at].high)]);
            }
        }
        for table in &mut self.tables {
            table.buckets.fill(0);
            table.count = 0;
        }
        (self.free, self.count) = (0, 0);
        for at in (1..is_live.len()).rev() {
            let Node { var, low, high, .. } = self.nodes[at];
            if is_live[at] {
                self.link(at as u32, var, low, high);
                self.count += 1;
            } else {
                self.nodes[at] = Node { next: self.free, ..Node::default() };
                self.free = at as u32;
            }
        }
        for entry in &mut self.cache {
            if !entry.iter().all(|&word| is_live[index(word & !(7 << 29))]) {
                *entry = NO_RESULT;
            }
        }
        self.plan_collection();
    }

    /// Collects, and gives back the free nodes at the end, which took the store past its memory.
    pub fn make_room(&mut self) {
        self.collect();
        let used = self.nodes.iter().rposition(|node| node.var != 0).map_or(1, |last| last + 1);
        self.forget_results();
        self.nodes.truncate(used);
        self.handles.truncate(used);
        self.collect();
    }

    /// A collection reads all nodes and the whole cache, so the next waits for as much garbage.
    pub fn plan_collection(&mut self) {
        let garbage = self.count.max(LEAST_GARBAGE).max(self.cache.len() / 2);
        self.collect_at = (self.count + garbage).max(self.nodes.len() / 2);
        self.crowded_at = self.crowded_at.max(3 * self.collect_at);
    }
}
