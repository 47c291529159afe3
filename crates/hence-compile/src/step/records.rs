//! A list of records that is reused, so that steps allocate nothing.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Records {
    /// Longer than the records in use, which saves clearing it.
    words: Vec<u64>,
    used: usize,
    stride: usize,
    count: usize,
}

impl Records {
    pub fn new(stride: usize) -> Self {
        Self { words: Vec::new(), used: 0, stride, count: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words[..self.used]
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u64] {
        &self.words[index * self.stride..][..self.stride]
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> &mut [u64] {
        &mut self.words[index * self.stride..][..self.stride]
    }

    pub fn iter(&self) -> std::slice::ChunksExact<'_, u64> {
        self.words().chunks_exact(self.stride)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    #[inline]
    pub fn truncate(&mut self, count: usize) {
        debug_assert!(count <= self.count);
        (self.count, self.used) = (count, count * self.stride);
    }

    /// Room for `count` more records, holding whatever was there before.
    #[inline]
    pub fn spare(&mut self, count: usize) -> &mut [u64] {
        let end = self.used + count * self.stride;
        if end > self.words.len() {
            self.words.resize(end, 0);
        }
        &mut self.words[self.used..end]
    }

    /// Takes the first `count` records of [`Self::spare`] into the list.
    #[inline]
    pub fn commit(&mut self, count: usize) {
        self.count += count;
        self.used += count * self.stride;
    }

    #[inline]
    pub fn push(&mut self, record: &[u64]) {
        self.spare(1).copy_from_slice(record);
        self.commit(1);
    }

    #[inline]
    pub fn copy_within(&mut self, records: Range<usize>, to: usize) {
        if records.start != to {
            self.words.copy_within(
                records.start * self.stride..records.end * self.stride,
                to * self.stride,
            );
        }
    }

    /// Removes a record, and puts the last in its place.
    pub fn swap_remove(&mut self, index: usize) {
        self.words.copy_within(self.used - self.stride..self.used, index * self.stride);
        self.truncate(self.count - 1);
    }
}
