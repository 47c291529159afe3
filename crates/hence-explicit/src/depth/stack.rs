//! The stack of a depth-first search: for each node of the path, its siblings that are yet to try.

use std::ops::Range;

use hence_compile::Records;
use hence_model::{Budget, Reservation, Stop};

/// The last entry of each *frame* is on the path.
pub struct Stack {
    entries: Records,
    /// Where each frame starts.
    frames: Vec<usize>,
    memory: Reservation,
}

impl Stack {
    /// An entry is a record and one more word.
    pub fn new(width: usize, budget: &Budget) -> Self {
        Self { entries: Records::new(width), frames: Vec::new(), memory: budget.reservation() }
    }

    /// That of the last frame, from 0.
    pub fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn open(&mut self) {
        self.frames.push(self.entries.len());
    }

    /// Drops the last frame, which is empty. Returns whether another is left.
    pub fn close(&mut self) -> bool {
        self.frames.pop();
        !self.frames.is_empty()
    }

    pub fn push(&mut self, record: &[u64], word: u64) {
        let (words, last) = self.entries.spare(1).split_at_mut(record.len());
        words.copy_from_slice(record);
        last[0] = word;
        self.entries.commit(1);
    }

    pub fn pop(&mut self) {
        self.entries.truncate(self.entries.len() - 1);
    }

    /// The last entry of the last frame.
    pub fn top(&self) -> Option<&[u64]> {
        (self.entries.len() > self.frames[self.depth()]).then(|| self.on_path(self.depth()))
    }

    pub fn on_path(&self, depth: usize) -> &[u64] {
        self.entries.get(self.frames.get(depth + 1).copied().unwrap_or(self.entries.len()) - 1)
    }

    /// The records of a part of the path.
    pub fn path(&self, depths: Range<usize>) -> Vec<Vec<u64>> {
        depths.map(|depth| self.on_path(depth)[..self.entries.stride() - 1].to_vec()).collect()
    }

    /// Claims memory for the stack, and for `copies` of entries in a hash table.
    pub fn account(&mut self, copies: usize) -> Result<(), Stop> {
        let entry = 8 * self.entries.stride();
        self.memory.resize(
            2 * entry * self.entries.len() + 8 * self.frames.capacity() + (entry + 64) * copies,
        )
    }
}
