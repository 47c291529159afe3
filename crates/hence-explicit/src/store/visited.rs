//! Sets for depth-first search, which only asks whether it has been somewhere before.

use hence_model::{Budget, Stop};

use super::{Id, Keys, Table};

pub trait Visited {
    /// Whether it may take a new key for an old one.
    const IS_LOSSY: bool = false;

    /// Returns whether the key is new.
    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop>;
}

/// Keeps keys whole.
pub struct Exact {
    table: Table,
    ids: Vec<Id>,
    fresh: Vec<Id>,
}

impl Exact {
    pub fn new(width: usize, budget: &Budget) -> Result<Self, Stop> {
        Ok(Self { table: Table::new(width, 1, budget)?, ids: Vec::new(), fresh: Vec::new() })
    }
}

impl Visited for Exact {
    fn insert(&mut self, key: &[u64]) -> Result<bool, Stop> {
        self.ids.clear();
        self.table.intern(
            0,
            Keys { words: key, stride: key.len(), count: 1 },
            &mut self.ids,
            &mut self.fresh,
        )?;
        Ok(self.fresh.pop().is_some())
    }
}
