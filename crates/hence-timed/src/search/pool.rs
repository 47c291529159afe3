//! Keeps equal matrices once. With only the clocks that matter, few of them differ.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use hashbrown::HashTable;
use hence_logic::{Budget, Reservation, Stop};
use rustc_hash::FxBuildHasher;

use super::lock;

/// The counts of an `Arc`, the allocator's own, and a slot of a table that may be half empty.
const OVERHEAD: usize = 80;

pub struct Pool {
    parts: Vec<Mutex<Part>>,
}

struct Part {
    table: HashTable<(u64, Arc<[i32]>)>,
    bytes: usize,
    /// At so many bytes, the matrices that nobody has are dropped, and more room is reserved.
    room: usize,
    reservation: Reservation,
}

impl Pool {
    pub fn new(parts: usize, budget: &Budget) -> Self {
        let part = || Part {
            table: HashTable::new(),
            bytes: 0,
            room: 0,
            reservation: budget.reservation(),
        };
        Self { parts: (0..parts).map(|_| Mutex::new(part())).collect() }
    }

    #[inline]
    pub fn share(&self, entries: &[i32]) -> Result<Arc<[i32]>, Stop> {
        let hash = FxBuildHasher.hash_one(entries);
        let part = &mut *lock(&self.parts[(hash >> 40) as usize & (self.parts.len() - 1)]);
        if let Some((_, known)) = part.table.find(hash, |it| it.0 == hash && *it.1 == *entries) {
            return Ok(known.clone());
        }
        let bytes = |entries: &[i32]| size_of_val(entries) + OVERHEAD;
        if part.bytes + bytes(entries) > part.room {
            part.table.retain(|it| Arc::strong_count(&it.1) > 1);
            part.bytes = part.table.iter().map(|it| bytes(&it.1)).sum();
            part.room = (part.bytes + bytes(entries)) * 3 / 2;
            part.reservation.resize(part.room)?;
        }
        part.bytes += bytes(entries);
        Ok(part.table.insert_unique(hash, (hash, entries.into()), |it| it.0).get().1.clone())
    }
}
