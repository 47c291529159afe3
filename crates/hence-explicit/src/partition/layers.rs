//! Which of a rank's nodes lie on which level, as runs of consecutive numbers. Nothing here is collective.

use std::ops::Range;

use hence_model::{Budget, Reservation, Stop};

use crate::course;
use crate::store::Id;

pub struct Layers {
    /// In the order of their levels, unless they are being loaded.
    runs: Vec<(usize, Range<Id>)>,
    memory: Reservation,
}

impl Layers {
    pub fn new(budget: &Budget) -> Self {
        Self { runs: Vec::new(), memory: budget.reservation() }
    }

    pub fn add(&mut self, level: usize, ids: &[Id]) -> Result<(), Stop> {
        for &id in ids {
            match self.runs.last_mut() {
                Some((own, run)) if (*own, run.end) == (level, id) => run.end += 1,
                _ => self.runs.push((level, id..id + 1)),
            }
        }
        self.memory.resize(self.runs.capacity() * size_of::<(usize, Range<Id>)>())
    }

    /// After they have been added in any order.
    pub fn sort(&mut self) {
        self.runs.sort_unstable_by_key(|(level, run)| (*level, run.start));
    }

    pub fn slice(&self, levels: Range<usize>) -> &[(usize, Range<Id>)] {
        let start = |level| self.runs.partition_point(|it| it.0 < level);
        &self.runs[start(levels.start)..start(levels.end)]
    }

    pub fn runs(&self, levels: Range<usize>) -> Vec<Range<Id>> {
        self.slice(levels).iter().map(|it| it.1.clone()).collect()
    }

    pub fn level_of(&self, id: Id) -> usize {
        self.runs.iter().find(|it| it.1.contains(&id)).expect("each node has a level").0
    }

    pub fn sample(&self) -> impl Iterator<Item = Id> {
        course::sample(self.runs.iter().map(|it| it.1.clone()))
    }
}
