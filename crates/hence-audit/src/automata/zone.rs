//! A difference-bound matrix that may forget, but never invents.
//!
//! Each entry is a consequence of what the zone was told. Nothing here is unsound if the matrix is
//! not in canonical form, if a bound is too large to be written, or if it lacks a clock.

use hence_model::automata::{Convex, Difference, UNBOUNDED};

/// `<= 0`.
const ZERO: i32 = 1;

#[derive(Clone, Default)]
pub struct Zone<'a> {
    pub clocks: &'a [u32],
    pub entries: Vec<i32>,
}

/// A bound that follows from two, one after the other. Only the second may be [`UNBOUNDED`].
#[inline]
fn add(a: i32, b: i32) -> i32 {
    let sum = (a + b - ((a | b) & 1)).clamp(-UNBOUNDED, UNBOUNDED);
    if b == UNBOUNDED { b } else { sum }
}

fn entry(difference: Difference) -> i64 {
    difference.bound.clamp(i32::MIN.into(), i32::MAX.into()) * 2 + i64::from(!difference.is_strict)
}

impl<'a> Zone<'a> {
    pub fn load(&mut self, clocks: &'a [u32], entries: &[i32]) {
        self.clocks = clocks;
        self.entries.clear();
        self.entries.extend_from_slice(entries);
    }

    #[inline]
    pub fn index(&self, clock: u32) -> Option<usize> {
        self.clocks.iter().position(|&it| it == clock)
    }

    pub fn constrain_all(&mut self, differences: impl IntoIterator<Item = Difference>) -> bool {
        differences.into_iter().all(|it| self.constrain(it))
    }

    /// Adds all that any delay leads to.
    pub fn elapse(&mut self) {
        self.entries.iter_mut().step_by(self.clocks.len()).skip(1).for_each(|it| *it = UNBOUNDED);
    }

    /// Whether this is plainly within `other`, whose clocks are each one of ours, by its index, plus a
    /// constant that is given doubled.
    #[inline]
    pub fn is_within(&self, other: &[i32], sources: &[(usize, i64)]) -> bool {
        other.chunks_exact(sources.len()).zip(sources).all(|(theirs, &(left, more))| {
            let ours = &self.entries[left * self.clocks.len()..][..self.clocks.len()];
            theirs.iter().zip(sources).fold(true, |all, (&theirs, &(right, less))| {
                let is_tighter = i64::from(ours[right]) + more - less <= i64::from(theirs);
                all & ((theirs == UNBOUNDED) | (ours[right] != UNBOUNDED) & is_tighter)
            })
        })
    }
}

impl Convex for Zone<'_> {
    fn constrain(&mut self, difference: Difference) -> bool {
        if let Some(truth) = difference.as_constant() {
            return truth;
        }
        let (Some(x), Some(y)) = (self.index(difference.left), self.index(difference.right)) else {
            return true;
        };
        let (size, limit) = (self.clocks.len(), i64::from(UNBOUNDED));
        let bound = entry(difference).clamp(-limit, limit) as i32;
        if bound >= self.entries[x * size + y] {
            return true;
        } else if add(bound, self.entries[y * size + x]) < ZERO {
            return false;
        }
        for i in (0..size).filter(|&i| i != y) {
            let to_x = self.entries[i * size + x];
            let to_y = add(bound, to_x);
            if to_y < self.entries[i * size + y] {
                let rows =
                    self.entries.get_disjoint_mut([i, y].map(|it| it * size..(it + 1) * size));
                let [row, from_y] = rows.expect("they are different rows");
                row.iter_mut().zip(&*from_y).for_each(|(it, &on)| *it = add(to_y, on).min(*it));
            }
        }
        true
    }

    fn implies(&self, difference: Difference) -> bool {
        let (Some(x), Some(y)) = (self.index(difference.left), self.index(difference.right)) else {
            return false;
        };
        let ours = self.entries[x * self.clocks.len() + y];
        ours != UNBOUNDED && i64::from(ours) <= entry(difference)
    }
}
