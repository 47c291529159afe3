//! Difference-bound matrices (Dill, 1989; Bengtsson and Yi, 2004), always in canonical form.
//!
//! Entries are written as in a [`Cover`](hence_model::automata::Cover). The inner loops run along
//! rows and have no branches, so that the compiler turns them into vector instructions.

use hence_model::automata::UNBOUNDED;

/// `<= 0`.
pub const ZERO: i32 = 1;
/// As a largest constant: the clock is not compared with any from that side.
pub const NONE: i32 = -1;

#[derive(Clone, Debug, Default)]
pub struct Dbm {
    size: usize,
    entries: Vec<i32>,
}

/// The bound that follows from two, one after the other. Only the second may be [`UNBOUNDED`].
#[inline(always)]
fn add(a: i32, b: i32) -> i32 {
    if b == UNBOUNDED { b } else { a + b - ((a | b) & 1) }
}

/// Lowers `row` to what follows from going `first`, and then `onwards`.
#[inline(always)]
fn relax(row: &mut [i32], first: i32, onwards: &[i32]) {
    row.iter_mut().zip(onwards).for_each(|(entry, &on)| *entry = add(first, on).min(*entry));
}

/// Whether the zone of `inner` lies within that of `outer`, which has the same clocks.
#[inline]
pub fn is_within(inner: &[i32], outer: &[i32]) -> bool {
    let all = |a: &[i32], b: &[i32]| a.iter().zip(b).fold(true, |all, (a, b)| all & (a <= b));
    let ((inner, inner_rest), (outer, outer_rest)) =
        (inner.as_chunks::<16>(), outer.as_chunks::<16>());
    inner.iter().zip(outer).all(|(a, b)| all(a, b)) && all(inner_rest, outer_rest)
}

impl Dbm {
    /// All clocks are 0.
    pub fn zero(size: usize) -> Self {
        Self { size, entries: vec![ZERO; size * size] }
    }

    /// No clock is negative.
    pub fn universe(size: usize) -> Self {
        let entry =
            |at: usize| if at < size || at.is_multiple_of(size + 1) { ZERO } else { UNBOUNDED };
        Self { size, entries: (0..size * size).map(entry).collect() }
    }

    #[inline]
    pub fn load(&mut self, size: usize, entries: &[i32]) {
        debug_assert_eq!(size * size, entries.len());
        self.size = size;
        self.entries.clear();
        self.entries.extend_from_slice(entries);
    }

    #[inline]
    pub fn copy(&mut self, other: &Self) {
        self.load(other.size, &other.entries);
    }

    #[inline]
    pub fn entries(&self) -> &[i32] {
        &self.entries
    }

    #[inline]
    pub fn get(&self, left: usize, right: usize) -> i32 {
        self.entries[left * self.size + right]
    }

    /// Whether some valuation has `left - right` within `bound`.
    #[inline]
    pub fn admits(&self, left: usize, right: usize, bound: i32) -> bool {
        add(bound, self.get(right, left)) >= ZERO
    }

    /// Returns false, and leaves the zone as it is, if none of it meets the bound.
    #[inline]
    pub fn constrain(&mut self, left: usize, right: usize, bound: i32) -> bool {
        if bound >= self.get(left, right) {
            return true;
        } else if !self.admits(left, right, bound) {
            return false;
        }
        self.tighten(left, right, bound);
        true
    }

    fn tighten(&mut self, left: usize, right: usize, bound: i32) {
        self.each_other_row(right, |row, onwards| {
            let first = add(bound, row[left]);
            if first < row[right] {
                relax(row, first, onwards);
            }
        });
    }

    #[inline(always)]
    fn each_other_row(&mut self, pivot: usize, mut work: impl FnMut(&mut [i32], &[i32])) {
        let (above, rest) = self.entries.split_at_mut(pivot * self.size);
        let (pivot, below) = rest.split_at_mut(self.size);
        for part in [above, below] {
            part.chunks_exact_mut(self.size).for_each(|row| work(row, pivot));
        }
    }

    /// Meets many bounds at once. Returns false, and is then no zone, if nothing is left.
    pub fn constrain_many(&mut self, bounds: impl Iterator<Item = (usize, usize, i32)>) -> bool {
        for (left, right, bound) in bounds {
            let entry = &mut self.entries[left * self.size + right];
            *entry = bound.min(*entry);
        }
        (0..self.size).all(|pivot| {
            self.close_through(pivot);
            (0..self.size).all(|clock| self.get(clock, clock) >= ZERO)
        })
    }

    /// One round of Floyd and Warshall.
    #[inline]
    fn close_through(&mut self, pivot: usize) {
        self.each_other_row(pivot, |row, onwards| {
            if row[pivot] != UNBOUNDED {
                relax(row, row[pivot], onwards);
            }
        });
    }

    /// Becomes the zone whose clocks are each one of `source`, by its index, plus a constant that is
    /// given doubled.
    #[inline]
    pub fn project(&mut self, source: &Self, clocks: &[(usize, i32)]) {
        self.size = clocks.len();
        self.entries.resize(self.size * self.size, 0);
        for (row, &(left, more)) in self.entries.chunks_exact_mut(clocks.len()).zip(clocks) {
            let old = &source.entries[left * source.size..][..source.size];
            for (entry, &(right, less)) in row.iter_mut().zip(clocks) {
                *entry = if old[right] == UNBOUNDED { UNBOUNDED } else { old[right] + more - less };
            }
        }
    }

    /// Lets time pass while each of these clocks stays within its bound, as it is now.
    #[inline]
    pub fn elapse(&mut self, uppers: &[(usize, i32)]) {
        for row in self.entries.chunks_exact_mut(self.size).skip(1) {
            row[0] =
                uppers.iter().fold(UNBOUNDED, |least, &(clock, it)| least.min(add(it, row[clock])));
        }
    }

    /// Adds all that leads into the zone by a delay.
    pub fn rewind(&mut self) {
        for clock in 1..self.size {
            let column = (1..self.size).map(|other| self.get(other, clock));
            self.entries[clock] = column.fold(ZERO, i32::min);
        }
    }

    /// `Extra+_LU` of Behrmann, Bouyer, Larsen and Pelánek (2006). By clock, `lower` and `upper` are
    /// the largest constants that bound it from below and from above; for clock 0 they are 0.
    pub fn extrapolate(&mut self, lower: &[i32], upper: &[i32]) {
        let (floors, rows) = self.entries.split_at_mut(self.size);
        let exceeds = |floor: i32, constant: i32| -(floor >> 1) > constant;
        let mut is_changed = false;
        for (clock, row) in (1..).zip(rows.chunks_exact_mut(self.size)) {
            let most =
                if exceeds(floors[clock], lower[clock]) { i32::MIN } else { 2 * lower[clock] + 1 };
            row[clock] = UNBOUNDED;
            for ((entry, &floor), &upper) in row.iter_mut().zip(&*floors).zip(upper) {
                let is_dropped = (*entry > most) | exceeds(floor, upper);
                is_changed |= is_dropped & (*entry != UNBOUNDED);
                *entry = if is_dropped { UNBOUNDED } else { *entry };
            }
            row[clock] = ZERO;
        }
        for (floor, &upper) in floors.iter_mut().zip(upper).filter(|it| exceeds(*it.0, *it.1)) {
            let wider = (-2 * upper).min(ZERO);
            is_changed |= wider != *floor;
            *floor = wider;
        }
        if is_changed {
            (0..self.size).for_each(|pivot| self.close_through(pivot));
        }
    }
}
