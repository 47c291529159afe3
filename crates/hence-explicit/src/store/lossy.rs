//! Sets that keep only a hash of each key, and so may take a new key for one that they have.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use hence_model::{Budget, Reservation, Stop};

use super::pages::{Pages, Zeroable};
use super::{Visited, hash};

pub trait Lossy: Visited {
    /// An estimate of the share of the new keys that were recognised as new. What lies only behind
    /// a lost state is not counted, so the share of the states that were seen may be lower.
    fn coverage(&self) -> f64;
}

struct Array<T> {
    entries: Pages<T>,
    seed: u64,
    stored: f64,
    /// Each key that is stored stands for a few that were as likely to be lost.
    lost: f64,
    _memory: Reservation,
}

impl<T: Zeroable> Array<T> {
    fn new(bytes: usize, seed: u64, budget: &Budget) -> Result<Self, Stop> {
        let mut memory = budget.reservation();
        memory.resize(bytes)?;
        let entries = Pages::new((bytes / size_of::<T>()).max(1))?;
        Ok(Self { entries, seed, stored: 0.0, lost: 0.0, _memory: memory })
    }

    /// A position, from the high bits of the hash, and the hash.
    fn locate(&self, key: &[u64]) -> (usize, u64) {
        let hash = hash(key.iter().copied(), self.seed);
        (((u128::from(hash) * self.entries.len() as u128) >> 64) as usize, hash)
    }

    /// Counts a key that had this chance of being lost.
    fn count(&mut self, risk: f64) {
        self.stored += 1.0;
        self.lost += risk / (1.0 - risk);
    }

    fn coverage(&self) -> f64 {
        self.stored / (self.stored + self.lost)
    }
}

/// Holzmann's bitstate hashing (PSTV 1987): a key is three bits of a Bloom filter. All three lie in
/// one word, so that a key costs one cache miss.
pub struct Bitstate(Array<AtomicU64>);

impl Bitstate {
    pub fn new(bytes: usize, seed: u64, budget: &Budget) -> Result<Self, Stop> {
        Array::new(bytes, seed, budget).map(Self)
    }
}

impl Visited for Bitstate {
    const IS_LOSSY: bool = true;

    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop> {
        let (position, hash) = self.0.locate(key);
        let bits = 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63);
        let old = self.0.entries[position].load(Relaxed);
        let is_new = old & bits != bits;
        if is_new {
            self.0.entries[position].store(old | bits, Relaxed);
            self.0.count((f64::from(old.count_ones()) / 64.0).powi(3));
        }
        Ok(is_new)
    }
}

impl Lossy for Bitstate {
    fn coverage(&self) -> f64 {
        self.0.coverage()
    }
}

/// Hash compaction (Wolper and Leroy, CAV 1993; Stern and Dill, CHARME 1995): a key is 32 bits of
/// its hash, near a position that other bits choose.
pub struct Fingerprints(Array<AtomicU32>);

/// A table in which a key finds no room this near is full.
const MOST_PROBES: usize = 256;

impl Fingerprints {
    pub fn new(bytes: usize, seed: u64, budget: &Budget) -> Result<Self, Stop> {
        Array::new(bytes, seed, budget).map(Self)
    }
}

impl Visited for Fingerprints {
    const IS_LOSSY: bool = true;

    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop> {
        let (position, hash) = self.0.locate(key);
        let (entries, fingerprint) = (&self.0.entries, (hash as u32).max(1));
        let mut probes =
            entries[position..].iter().chain(&entries[..position]).take(MOST_PROBES).enumerate();
        let (passed, entry) = probes
            .find(|(_, entry)| [0, fingerprint].contains(&entry.load(Relaxed)))
            .ok_or(Stop::Memory)?;
        let is_new = entry.load(Relaxed) == 0;
        if is_new {
            entry.store(fingerprint, Relaxed);
            self.0.count(passed as f64 / f64::from(u32::MAX));
        }
        Ok(is_new)
    }
}

impl Lossy for Fingerprints {
    fn coverage(&self) -> f64 {
        self.0.coverage()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_is_near_the_share_of_keys_that_are_kept() {
        for keys in [20_000, 100_000, 200_000] {
            let mut set = Bitstate::new(1 << 16, 7, &Budget::unlimited()).unwrap();
            let kept = (0..keys).filter(|&key| set.insert(&[key, 1]).unwrap()).count();
            let share = kept as f64 / keys as f64;
            assert!(
                share < 1.0 && (set.coverage() - share).abs() < 0.02,
                "{} for {share}",
                set.coverage()
            );
        }
    }

    #[test]
    fn fingerprints_remember_keys_until_the_table_is_full() {
        let mut set = Fingerprints::new(1 << 16, 7, &Budget::unlimited()).unwrap();
        assert!((0..8000).all(|key| set.insert(&[key]).unwrap()));
        assert!((0..8000).all(|key| !set.insert(&[key]).unwrap()));
        assert!((8000..20_000).any(|key| set.insert(&[key]) == Err(Stop::Memory)));
    }
}
