//! When to give up.

use std::cell::Cell;
use std::fmt;

/// The most that one translation may allocate. What is freed is not refunded, so this bounds the
/// time as well.
const MAX_BYTES: usize = 256 << 20;

/// The caller's test may read a clock, so most polls skip it.
const POLLS_PER_QUESTION: usize = 256;

/// Why a translation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abandoned {
    Interrupted,
    TooLarge,
}

impl fmt::Display for Abandoned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interrupted => {
                write!(f, "building the automaton of the bad runs was interrupted")
            }
            Self::TooLarge => write!(
                f,
                "the automaton of the bad runs is too large (the limit is {} MB, or as much work)",
                MAX_BYTES >> 20
            ),
        }
    }
}

impl std::error::Error for Abandoned {}

/// Tables charge as they grow, which cannot fail; the loops that fill them poll.
pub struct Budget<'a> {
    interrupted: &'a dyn Fn() -> bool,
    bytes: Cell<usize>,
    polls: Cell<usize>,
}

impl<'a> Budget<'a> {
    pub fn new(interrupted: &'a dyn Fn() -> bool) -> Self {
        Self { interrupted, bytes: Cell::new(0), polls: Cell::new(0) }
    }

    /// Accounts for `count` values of type `T` in a vector.
    pub fn charge<T>(&self, count: usize) {
        self.bytes.set(self.bytes.get().saturating_add(count.saturating_mul(size_of::<T>())));
    }

    /// Accounts for one `T` in a hash table, with its hash, its index and its share of empty slots.
    pub fn charge_entry<T>(&self) {
        self.charge::<(T, [usize; 3])>(1);
    }

    /// Accounts for work that allocates nothing, a step as if it were a few bytes.
    pub fn charge_steps(&self, count: usize) {
        self.charge::<u16>(count);
    }

    pub fn poll(&self) -> Result<(), Abandoned> {
        let polls = self.polls.replace(self.polls.get() + 1);
        if polls.is_multiple_of(POLLS_PER_QUESTION) && (self.interrupted)() {
            Err(Abandoned::Interrupted)
        } else if self.bytes.get() > MAX_BYTES {
            Err(Abandoned::TooLarge)
        } else {
            Ok(())
        }
    }
}
