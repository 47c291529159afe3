//! Sets for depth-first search, which only asks whether it has been somewhere before.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hence_model::{Budget, Reservation, Stop};

use super::pages::Pages;
use super::{Id, Keys, Table, hash};

pub trait Visited {
    /// Returns whether the key is new. A lossy set may take a new key for an old one.
    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop>;
}

/// Keeps keys whole.
pub struct Exact {
    table: Table,
    ids: Vec<Id>,
    fresh: Vec<Id>,
}

impl Exact {
    pub fn new(width: usize, budget: &Budget) -> Result<Self, Stop> {
        Ok(Self { table: Table::new(width, 1, budget)?, ids: Vec::new(), fresh: Vec::new() })
    }
}

impl Visited for Exact {
    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop> {
        self.ids.clear();
        self.table.intern(
            0,
            Keys { words: key, stride: key.len(), count: 1 },
            &mut self.ids,
            &mut self.fresh,
        )?;
        Ok(self.fresh.pop().is_some())
    }
}

/// Holzmann's bitstate hashing (PSTV 1987): a key is three bits of a Bloom filter. All three lie in
/// one word, so that a key costs one cache miss.
pub struct Bitstate {
    words: Pages<AtomicU64>,
    seed: u64,
    _memory: Reservation,
}

impl Bitstate {
    pub fn new(bytes: usize, seed: u64, budget: &Budget) -> Result<Self, Stop> {
        let mut memory = budget.reservation();
        memory.resize(bytes)?;
        Ok(Self { words: Pages::new((bytes / 8).max(1))?, seed, _memory: memory })
    }
}

impl Visited for Bitstate {
    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop> {
        let hash = hash(key.iter().copied(), self.seed);
        let word = &self.words[((u128::from(hash) * self.words.len() as u128) >> 64) as usize];
        let bits = 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63);
        let old = word.load(Relaxed);
        word.store(old | bits, Relaxed);
        Ok(old & bits != bits)
    }
}
