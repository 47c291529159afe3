//! Ranges of integers: the type of a bounded variable, and an abstraction of a term's values.

use crate::{Arithmetic, Comparison};

/// The integers from `low` to `high`, both included. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const BIT: Self = Self::new(0, 1);
    pub const ALL: Self = Self::new(i64::MIN, i64::MAX);

    pub const fn new(low: i64, high: i64) -> Self {
        assert!(low <= high);
        Self { low, high }
    }

    pub const fn point(value: i64) -> Self {
        Self::new(value, value)
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self::new(0, (1 << bits) - 1)
    }

    pub const fn signed(bits: u32) -> Self {
        Self::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    pub fn as_point(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The bits needed to tell the members apart.
    pub fn bits(self) -> u32 {
        u64::BITS - self.high.abs_diff(self.low).leading_zeros()
    }

    /// The member that is congruent to `value` modulo the number of members.
    #[inline]
    pub fn wrap(self, value: i64) -> i64 {
        if self.contains(value) {
            return value;
        }
        let (low, high) = (i128::from(self.low), i128::from(self.high));
        (low + (i128::from(value) - low).rem_euclid(high - low + 1)) as i64
    }

    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn meet(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Self { low, high })
    }

    /// Covers `a op b` for all members `a` of `self` and `b` of `other`, and 0 where `b` may be a
    /// zero divisor.
    #[must_use]
    pub fn apply(self, op: Arithmetic, other: Self) -> Self {
        if let (Some(a), Some(b)) = (self.as_point(), other.as_point()) {
            return Self::point(op.apply(a, b).unwrap_or(0));
        }
        let corners = |f: fn(i64, i64) -> Option<i64>| {
            let mut points = [self.low, self.high]
                .into_iter()
                .flat_map(|a| [f(a, other.low), f(a, other.high)])
                .map(|value| value.map_or(Self::ALL, Self::point));
            let first = points.next().unwrap_or(Self::ALL);
            points.fold(first, Self::join)
        };
        let natural = self.low >= 0 && other.low >= 0;
        let small_shift = Self::new(0, 62).includes(other);
        match op {
            Arithmetic::Add => corners(i64::checked_add),
            Arithmetic::Subtract => corners(i64::checked_sub),
            Arithmetic::Multiply => corners(i64::checked_mul),
            Arithmetic::Quotient if !other.contains(0) => corners(i64::checked_div),
            Arithmetic::Quotient if natural => Self::new(0, self.high),
            Arithmetic::Remainder => {
                let most = other.low.saturating_abs().max(other.high).max(1);
                let most = if other.low == i64::MIN { most } else { most - 1 };
                Self::new(self.low.clamp(-most, 0), self.high.clamp(0, most))
            }
            Arithmetic::ShiftLeft if small_shift => corners(|a, b| a.checked_mul(1 << b)),
            Arithmetic::ShiftRight if small_shift => corners(|a, b| Some(a >> b)),
            Arithmetic::BitAnd if natural => Self::new(0, self.high.min(other.high)),
            Arithmetic::BitAnd if self.low >= 0 => Self::new(0, self.high),
            Arithmetic::BitAnd if other.low >= 0 => Self::new(0, other.high),
            Arithmetic::BitAnd | Arithmetic::BitOr | Arithmetic::BitXor => {
                let both = self.join(other);
                let ones = (u64::MAX.checked_shr(both.high.max(!both.low).leading_zeros()))
                    .unwrap_or(0) as i64;
                Self::new(if natural { 0 } else { !ones }, ones)
            }
            _ => Self::ALL,
        }
    }

    /// The outcome of the comparison, if all members agree on it.
    pub fn compare(self, op: Comparison, other: Self) -> Option<bool> {
        let (always, never) = match op {
            Comparison::Equal => {
                (self == other && self.low == self.high, self.meet(other).is_none())
            }
            Comparison::Less => (self.high < other.low, self.low >= other.high),
        };
        (always || never).then_some(always)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_covers_every_concrete_result() {
        use Arithmetic::*;
        let ends = [-9, -4, -1, 0, 1, 2, 7, 8];
        let ranges: Vec<_> = (ends.iter().flat_map(|&a| ends.map(|b| (a, b))))
            .filter(|(a, b)| a <= b)
            .map(|(a, b)| Interval::new(a, b))
            .collect();
        let ops = [
            Add, Subtract, Multiply, Quotient, Remainder, ShiftLeft, ShiftRight, BitAnd, BitOr,
            BitXor,
        ];
        for op in ops {
            for (x, y) in ranges.iter().flat_map(|x| ranges.iter().map(move |y| (x, y))) {
                let cover = x.apply(op, *y);
                for (a, b) in (x.low..=x.high).flat_map(|a| (y.low..=y.high).map(move |b| (a, b))) {
                    assert!(cover.contains(op.apply(a, b).unwrap_or(0)), "{a} {op:?} {b}");
                }
            }
        }
    }

    #[test]
    fn wrapping_is_modular() {
        assert_eq!(Interval::unsigned(8).wrap(256), 0);
        assert_eq!(Interval::unsigned(3).wrap(-1), 7);
        assert_eq!(Interval::signed(16).wrap(32768), -32768);
    }
}
