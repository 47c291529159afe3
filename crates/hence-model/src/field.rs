//! A bounded integer among the bits of a row of words. It holds its value less the low end of its
//! range, and never straddles two words.

use hence_logic::Interval;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    /// Counted in bits from the start of the record.
    pub offset: usize,
    pub bits: u32,
    pub mask: u64,
    pub low: i64,
}

impl Field {
    /// The first of `count` fields in a row, at or after the bit `end`, which moves past them.
    pub fn place(end: &mut usize, range: Interval, count: usize) -> Self {
        let mut bits = range.bits();
        if bits == 0 {
            return Self { offset: 0, bits, mask: 0, low: range.low };
        }
        let total = bits as usize * count;
        if total > 64 {
            bits = bits.next_power_of_two();
            *end = end.next_multiple_of(bits as usize);
        } else if *end % 64 + total > 64 {
            *end = end.next_multiple_of(64);
        }
        let field = Self { offset: *end, bits, mask: u64::MAX >> (64 - bits), low: range.low };
        *end += bits as usize * count;
        field
    }

    /// Another field of the row that starts with this one.
    #[inline]
    #[must_use]
    pub fn nth(self, index: usize) -> Self {
        Self { offset: self.offset + index * self.bits as usize, ..self }
    }

    #[inline]
    pub fn word(self) -> usize {
        self.offset / 64
    }

    #[inline]
    pub fn shift(self) -> u32 {
        (self.offset % 64) as u32
    }

    #[inline]
    pub fn get(self, record: &[u64]) -> i64 {
        self.low.wrapping_add((record[self.word()] >> self.shift() & self.mask) as i64)
    }

    /// Returns whether the value fits.
    #[inline]
    pub fn set(self, record: &mut [u64], value: i64) -> bool {
        let raw = value.wrapping_sub(self.low) as u64;
        let word = &mut record[self.word()];
        *word = *word & !(self.mask << self.shift()) | (raw & self.mask) << self.shift();
        raw <= self.mask
    }
}
