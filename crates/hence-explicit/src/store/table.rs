//! A set of keys of one width that threads share, which gives each key a small, lasting number.
//!
//! Keys lie in an arena in the order of their arrival. The index is an open-addressed array of 32-bit
//! entries, each a number and as many bits of the hash as are left over (after Laarman, van de Pol
//! and Weber, FMCAD 2010). A thread writes a key into a block of the arena that is its own, and
//! publishes it with one compare-and-swap, so no insertion waits for another. Keys come in batches,
//! whose entries are all prefetched before the first is probed.
//!
//! Only growing stops the other threads, between their batches. The index is then dropped and built
//! anew from the arena, so that there are never two.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use hence_logic::in_parallel;
use hence_model::{Budget, Reservation, Stop};

use super::pages::{Pages, prefetch};
use super::{Id, hash};

/// How many numbers a thread takes at once.
const BLOCK: usize = 256;
const BATCH: usize = 128;
/// The first segment of the arena holds 2 to this power keys.
const FIRST_BITS: u32 = 11;

pub struct Table {
    width: usize,
    inner: RwLock<Inner>,
    /// The end of the blocks handed out.
    allocated: AtomicUsize,
    cursors: Box<[Cursor]>,
    arena_memory: Mutex<Reservation>,
    budget: Budget,
}

/// The next free number of a thread's block; a multiple of [`BLOCK`] if it has none. Has a cache
/// line to itself.
#[derive(Default)]
#[repr(align(128))]
struct Cursor(AtomicUsize);

struct Inner {
    /// The index has 2 to this power entries, and the arena room for as many keys.
    bits: u32,
    /// Empty after a failure to grow.
    index: Pages<AtomicU32>,
    index_memory: Reservation,
    /// Each after the first is as long as all before it.
    segments: Vec<Pages<AtomicU64>>,
}

/// Keys that lie at regular distances in a slice.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub words: &'a [u64],
    pub stride: usize,
    pub count: usize,
}

impl Inner {
    #[inline]
    fn key(&self, id: usize, width: usize) -> &[AtomicU64] {
        let segment = (usize::BITS - (id >> FIRST_BITS).leading_zeros()) as usize;
        let start = (1 << segment >> 1) << FIRST_BITS;
        &self.segments[segment][(id - start) * width..][..width]
    }

    #[inline]
    fn position(&self, hash: u64) -> usize {
        (hash >> (64 - self.bits)) as usize
    }

    /// The bits of an entry that hold the number, plus one so that 0 is vacant.
    #[inline]
    fn mask(&self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }
}

/// Calls a method with the width as a constant where it is small, and 0 where it is not.
macro_rules! with_width {
    ($table:ident . $method:ident ($($argument:expr),*)) => {
        match $table.width {
            1 => $table.$method::<1>($($argument),*),
            2 => $table.$method::<2>($($argument),*),
            3 => $table.$method::<3>($($argument),*),
            4 => $table.$method::<4>($($argument),*),
            _ => $table.$method::<0>($($argument),*),
        }
    };
}

impl Table {
    pub fn new(width: usize, threads: usize, budget: &Budget) -> Result<Self, Stop> {
        let (index, segments) =
            (Pages::new(1 << FIRST_BITS)?, vec![Pages::new(width << FIRST_BITS)?]);
        Ok(Self {
            width,
            inner: RwLock::new(Inner {
                bits: FIRST_BITS,
                index,
                index_memory: budget.reservation(),
                segments,
            }),
            allocated: AtomicUsize::new(0),
            cursors: (0..threads).map(|_| Cursor::default()).collect(),
            arena_memory: Mutex::new(budget.reservation()),
            budget: budget.clone(),
        })
    }

    /// All numbers are below this.
    pub fn bound(&self) -> usize {
        self.allocated.load(Relaxed)
    }

    /// How many keys there are; exact while no thread inserts.
    pub fn count(&self) -> usize {
        let unused =
            self.cursors.iter().map(|cursor| cursor.0.load(Relaxed).wrapping_neg() % BLOCK);
        (self.bound() / BLOCK * (BLOCK - 1)).saturating_sub(unused.sum())
    }

    fn read(&self) -> RwLockReadGuard<'_, Inner> {
        self.inner.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Copies the key of each number to the start of the next `stride` words of `out`.
    pub fn load(&self, ids: &[Id], out: &mut [u64], stride: usize) {
        with_width!(self.load_keys(ids, out, stride));
    }

    fn load_keys<const WIDTH: usize>(&self, ids: &[Id], out: &mut [u64], stride: usize) {
        let (inner, width) = (self.read(), if WIDTH > 0 { WIDTH } else { self.width });
        for (index, &id) in ids.iter().enumerate() {
            let pairs =
                out[index * stride..][..width].iter_mut().zip(inner.key(id as usize, width));
            pairs.for_each(|(word, stored)| *word = stored.load(Relaxed));
        }
    }

    /// Appends the number of each key to `ids`, and those of the new keys to `fresh` as well.
    /// No two threads may use one `thread` at once.
    pub fn intern(
        &self,
        thread: usize,
        keys: Keys,
        ids: &mut Vec<Id>,
        fresh: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let mut inner = self.read();
        for start in (0..keys.count).step_by(BATCH) {
            while self.is_crowded(&inner) {
                drop(inner);
                self.grow()?;
                inner = self.read();
            }
            let batch = Keys {
                words: &keys.words[start * keys.stride..],
                count: BATCH.min(keys.count - start),
                ..keys
            };
            let mut next = self.cursors[thread].0.load(Relaxed);
            let result = with_width!(self.intern_batch(&inner, batch, &mut next, ids, fresh));
            self.cursors[thread].0.store(next, Relaxed);
            result?;
        }
        Ok(())
    }

    fn intern_batch<const WIDTH: usize>(
        &self,
        inner: &Inner,
        keys: Keys,
        next: &mut usize,
        ids: &mut Vec<Id>,
        fresh: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let width = if WIDTH > 0 { WIDTH } else { self.width };
        let (index, mask) = (&*inner.index, inner.mask());
        let key = |at: usize| &keys.words[at * keys.stride..][..width];
        let mut hashes = [0; BATCH];
        for (at, slot) in hashes[..keys.count].iter_mut().enumerate() {
            *slot = hash(key(at).iter().copied(), 0);
            prefetch(&index[inner.position(*slot)]);
        }
        for (at, &hash) in hashes[..keys.count].iter().enumerate() {
            let (key, tag, mut position) = (key(at), hash as u32 & !mask, inner.position(hash));
            ids.push(loop {
                let mut entry = index[position].load(Acquire);
                if entry == 0 {
                    if next.is_multiple_of(BLOCK) {
                        *next = self.take_block()?;
                    }
                    inner
                        .key(*next, width)
                        .iter()
                        .zip(key)
                        .for_each(|(stored, &word)| stored.store(word, Relaxed));
                    let id = *next as Id;
                    match index[position].compare_exchange(0, tag | (id + 1), Release, Acquire) {
                        Ok(_) => {
                            *next += 1;
                            fresh.push(id);
                            break id;
                        }
                        Err(winner) => entry = winner,
                    }
                }
                let id = (entry & mask).wrapping_sub(1);
                let stored = || inner.key(id as usize, width).iter().map(|word| word.load(Relaxed));
                if entry & !mask == tag && stored().zip(key).all(|(a, &b)| a == b) {
                    break id;
                }
                position = (position + 1) & mask as usize;
            });
        }
        Ok(())
    }

    /// Returns the first usable number. That of the block itself stays unused, so that a cursor at
    /// the start of a block cannot be taken for one at the end of another.
    #[cold]
    fn take_block(&self) -> Result<usize, Stop> {
        self.arena_memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .grow(BLOCK * self.width * 8)?;
        Ok(self.allocated.fetch_add(BLOCK, Relaxed) + 1)
    }

    /// Leaves room for every thread to take another block before it looks again.
    fn is_crowded(&self, inner: &Inner) -> bool {
        self.bound() + self.cursors.len() * BLOCK > inner.index.len() / 4 * 3
    }

    #[cold]
    fn grow(&self) -> Result<(), Stop> {
        let mut inner = self.inner.write().unwrap_or_else(PoisonError::into_inner);
        if !self.is_crowded(&inner) {
            return Ok(());
        }
        let bits = inner.bits + if inner.bits < 18 { 2 } else { 1 };
        if bits > Id::BITS {
            return Err(Stop::Memory);
        }
        inner.index_memory.resize(4 << bits)?;
        for segment in FIRST_BITS + inner.segments.len() as u32 - 1..bits {
            inner.segments.push(Pages::new(self.width << segment)?);
        }
        // The new pages take no memory until they are touched, which is after the old are gone.
        (inner.index, inner.bits) = (Pages::new(1 << bits)?, bits);
        let (blocks, next_block) = (self.bound() / BLOCK, AtomicUsize::new(0));
        let mut threads = vec![(); if blocks < 256 { 1 } else { self.cursors.len() }];
        let result = in_parallel(&mut threads, |()| {
            loop {
                let first = next_block.fetch_add(64, Relaxed);
                if first >= blocks {
                    return Ok(());
                }
                self.budget.poll()?;
                (first..blocks.min(first + 64))
                    .for_each(|block| with_width!(self.reindex(&inner, block)));
            }
        });
        if result.is_err() {
            // Whoever inserts next finds the table crowded, and the budget spent as well.
            (inner.index, inner.bits) = (Pages::new(0)?, bits - 1);
        }
        result
    }

    fn reindex<const WIDTH: usize>(&self, inner: &Inner, block: usize) {
        let width = if WIDTH > 0 { WIDTH } else { self.width };
        let (index, mask, start) = (&*inner.index, inner.mask(), block * BLOCK + 1);
        let cursors = self.cursors.iter().map(|cursor| cursor.0.load(Relaxed));
        let end = cursors.filter(|&next| next >= start).fold((block + 1) * BLOCK, usize::min);
        let mut hashes = [0; BLOCK];
        for (id, slot) in (start..end).zip(&mut hashes) {
            *slot = hash(inner.key(id, width).iter().map(|word| word.load(Relaxed)), 0);
            prefetch(&index[inner.position(*slot)]);
        }
        for (id, &hash) in (start..end).zip(&hashes) {
            let (entry, mut position) =
                (hash as u32 & !mask | (id as Id + 1), inner.position(hash));
            while index[position].load(Relaxed) != 0
                || index[position].compare_exchange(0, entry, Relaxed, Relaxed).is_err()
            {
                position = (position + 1) & mask as usize;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn racing_threads_agree_on_numbers_while_the_table_grows() {
        for width in [1, 3, 6] {
            let table = Table::new(width, 4, &Budget::unlimited()).unwrap();
            let words: Vec<u64> = (0..100_000).flat_map(|key| vec![key % 70_000; width]).collect();
            let mut results: Vec<_> =
                (0..4).map(|thread| (thread, Vec::new(), Vec::new())).collect();
            let keys = Keys { words: &words, stride: width, count: 100_000 };
            in_parallel(&mut results, |(thread, ids, fresh)| {
                table.intern(*thread, keys, ids, fresh)
            })
            .unwrap();

            let ids = &results[0].1;
            assert!(results.iter().all(|(_, other, _)| other == ids));
            assert_eq!(results.iter().map(|(.., fresh)| fresh.len()).sum::<usize>(), 70_000);
            assert_eq!(ids.iter().zip(0..).collect::<HashMap<_, u32>>().len(), 70_000);
            assert_eq!(table.count(), 70_000);
            let mut loaded = vec![0; words.len()];
            table.load(ids, &mut loaded, width);
            assert_eq!(loaded, words);
        }
    }
}
