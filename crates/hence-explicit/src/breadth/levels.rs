//! The levels of a breadth-first search, as runs of consecutive numbers.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hence_logic::in_parallel;
use hence_model::{Budget, Reservation};

use crate::course;
use crate::search::Halt;
use crate::store::Id;

/// About how many nodes a thread takes at once.
const BATCH: usize = 256;
/// How many it expands before it stores their successors.
const SLICE: usize = 64;
/// A level with fewer batches does not repay starting threads.
const PARALLEL_BATCHES: usize = 6;

struct Run {
    ids: Range<Id>,
    /// The runs whose nodes produced these.
    parents: Range<u32>,
}

pub struct Levels {
    /// Level after level.
    runs: Vec<Run>,
    /// Where the level that is next to expand starts.
    frontier: usize,
    depth: usize,
    memory: Reservation,
}

impl Levels {
    pub fn new(root: Id, budget: &Budget) -> Self {
        Self {
            runs: vec![Run { ids: root..root + 1, parents: 0..0 }],
            frontier: 0,
            depth: 0,
            memory: budget.reservation(),
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn is_exhausted(&self) -> bool {
        self.frontier == self.runs.len()
    }

    /// Has the workers visit the frontier. `visit` appends the nodes that it sees for the first time.
    /// The first error stops them all.
    pub fn expand<W: Send>(
        &mut self,
        workers: &mut [W],
        visit: impl Fn(&mut W, &[Id], &mut Vec<Id>) -> Result<(), Halt> + Sync,
    ) -> Result<(), Halt> {
        let batches = self.batches();
        let next = AtomicUsize::new(0);
        let threads = if batches.len() < PARALLEL_BATCHES { 1 } else { workers.len() };
        let mut shifts: Vec<(&mut W, Vec<Run>)> =
            workers[..threads].iter_mut().map(|worker| (worker, Vec::new())).collect();
        let result = in_parallel(&mut shifts, |(worker, found)| {
            let (mut ids, mut fresh) = (Vec::new(), Vec::new());
            while let Some(parents) = batches.get(next.fetch_add(1, Relaxed)) {
                ids.clear();
                ids.extend(self.ids(parents));
                fresh.clear();
                let result =
                    ids.chunks(SLICE).try_for_each(|slice| visit(worker, slice, &mut fresh));
                let runs = fresh.chunk_by(|a, b| a + 1 == *b);
                found.extend(runs.map(|run| Run {
                    ids: run[0]..run[run.len() - 1] + 1,
                    parents: parents.clone(),
                }));
                result.inspect_err(|_| next.store(batches.len(), Relaxed))?;
            }
            Ok(())
        });
        (self.frontier, self.depth) = (self.runs.len(), self.depth + 1);
        self.runs.extend(shifts.into_iter().flat_map(|(_, found)| found));
        self.memory.resize(self.runs.capacity() * size_of::<Run>())?;
        result
    }

    pub fn sample(&self) -> impl Iterator<Item = Id> {
        course::sample(self.runs.iter().map(|run| run.ids.clone()))
    }

    fn ids(&self, runs: &Range<u32>) -> impl Iterator<Item = Id> {
        self.runs[runs.start as usize..runs.end as usize].iter().flat_map(|run| run.ids.clone())
    }

    fn batches(&self) -> Vec<Range<u32>> {
        let (mut batches, mut start, mut size) = (Vec::new(), self.frontier, 0);
        for (index, run) in self.runs.iter().enumerate().skip(self.frontier) {
            size += run.ids.len();
            if size >= BATCH * 3 / 4 || index + 1 == self.runs.len() {
                batches.push(start as u32..index as u32 + 1);
                (start, size) = (index + 1, 0);
            }
        }
        batches
    }

    /// Walks from a node back to the root, asking at each level which node is the parent of the last.
    pub fn ancestors(
        &self,
        id: Id,
        mut is_parent: impl FnMut(Id) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let lost = || Halt::internal("a stored state has no parent");
        let mut run = self.runs.iter().rfind(|run| run.ids.contains(&id)).ok_or_else(lost)?;
        'levels: while !run.parents.is_empty() {
            for candidates in &self.runs[run.parents.start as usize..run.parents.end as usize] {
                for candidate in candidates.ids.clone() {
                    if is_parent(candidate)? {
                        run = candidates;
                        continue 'levels;
                    }
                }
            }
            return Err(lost());
        }
        Ok(())
    }
}
