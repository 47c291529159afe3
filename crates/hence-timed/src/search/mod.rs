//! Reachability with subsumption: a zone is dropped if a larger one of its discrete state is known.
//!
//! The order is breadth first, which finds short paths and, mostly, large zones before small ones.
//! Where it has not, a zone that covers one that was already expanded jumps the queue, to overtake
//! that one's descendants (after Herbreteau and Tran, 2015).

mod pool;
mod store;

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hence_logic::in_parallel;

pub use store::{NodeId, Store};

use crate::graph::{Arrival, Edge, Explorer, Graph, Node};
use crate::{Flow, Halt, Job};

/// Small graphs are not worth a second thread, and get the same answer every time.
const NODES_ALONE: u64 = 2000;
/// The most nodes that a thread takes from the queue at a time.
const BATCH: usize = 64;

/// One thread of a search.
pub trait Worker: Graph + Send {
    /// Is called after the successors of each node.
    fn inspect(&mut self, id: NodeId) -> Flow;
}

impl Worker for Explorer<'_> {
    fn inspect(&mut self, _: NodeId) -> Flow {
        self.departure.fault.take().map_or(Ok(()), |(fault, _)| Err(fault.into()))
    }
}

pub struct Search<'a> {
    job: Job<'a>,
    pub store: Store,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<NodeId>,
    /// How many threads may add more.
    busy: usize,
    expanded: u64,
    halt: Option<Halt>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Search<'a> {
    pub fn new(job: Job<'a>, graph: &mut impl Graph) -> Flow<Self> {
        let (store, mut waiting, mut count) = (Store::new(job), VecDeque::new(), 0);
        graph.starts(&mut |arrival: &mut Arrival, edge: &Edge| {
            count += 1;
            waiting.extend(store.insert(arrival, edge.tag, None, count - 1)?.map(|it| it.0));
            Ok(())
        })?;
        Ok(Self { job, store, queue: Mutex::new(Queue { waiting, ..Queue::default() }) })
    }

    /// A whole search, by a worker for each thread. It sets `states`, however it ends.
    pub fn complete<W: Worker>(
        job: Job<'a>,
        worker: impl Fn() -> W,
        states: &mut u64,
    ) -> Flow<Self> {
        let mut workers = Vec::from_iter((0..job.options.threads).map(|_| worker()));
        let search = Self::new(job, &mut workers[0])?;
        let result = search.run(&mut workers, u64::MAX);
        *states = search.store.states();
        result.map(|_| search)
    }

    /// Goes on until about `most` nodes have been expanded in all. Returns whether none is left.
    pub fn run(&self, workers: &mut [impl Worker], most: u64) -> Flow<bool> {
        self.work(&mut workers[0], most.min(NODES_ALONE))?;
        if !lock(&self.queue).waiting.is_empty() {
            let result = in_parallel(workers, |worker| self.work(worker, most));
            // The first to halt has the reason.
            lock(&self.queue).halt.take().map_or(result, Err)?;
        }
        Ok(lock(&self.queue).waiting.is_empty())
    }

    fn work(&self, worker: &mut impl Worker, most: u64) -> Flow {
        let (mut urgent, mut later, mut node) = (Vec::new(), Vec::new(), Node::default());
        while let Some(mut shift) = self.take(&mut urgent, most) {
            let mut expand = || {
                self.job.budget.poll()?;
                while let Some(id) = urgent.pop() {
                    if !self.store.open(id, &mut node) {
                        continue;
                    }
                    let mut count = 0;
                    worker.successors(&node, &mut |arrival: &mut Arrival, edge: &Edge| {
                        count += 1;
                        match self.store.insert(arrival, edge.tag, Some(id), count - 1)? {
                            Some((new, true)) => urgent.push(new),
                            Some((new, false)) => later.push(new),
                            None => {}
                        }
                        Ok(())
                    })?;
                    worker.inspect(id)?;
                    shift.expanded += 1;
                    if shift.expanded % 256 == 0 {
                        self.job.budget.poll()?;
                    }
                }
                Ok(())
            };
            let result: Flow = expand();
            let mut queue = lock(&self.queue);
            queue.waiting.extend(later.drain(..));
            if let Err(halt) = result {
                return Err(queue.halt.get_or_insert(halt).clone());
            }
        }
        Ok(())
    }

    /// Fills `batch`, the first node last, unless the search is over.
    fn take(&self, batch: &mut Vec<NodeId>, most: u64) -> Option<Shift<'_>> {
        loop {
            let mut queue = lock(&self.queue);
            let count = queue.waiting.len().div_ceil(self.job.options.threads).min(BATCH);
            if queue.halt.is_some() || queue.expanded >= most || count + queue.busy == 0 {
                return None;
            } else if count > 0 {
                batch.extend(queue.waiting.drain(..count).rev());
                queue.busy += 1;
                self.job.budget.progress().states.store(queue.expanded, Relaxed);
                return Some(Shift { queue: &self.queue, expanded: 0 });
            }
            drop(queue);
            std::thread::sleep(Duration::from_micros(50));
        }
    }
}

/// A thread's work on one batch. It ends even in a panic, so that the others do not wait for ever.
struct Shift<'a> {
    queue: &'a Mutex<Queue>,
    expanded: u64,
}

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        let mut queue = lock(self.queue);
        queue.busy -= 1;
        queue.expanded += self.expanded;
    }
}
