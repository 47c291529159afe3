//! Runs searches side by side until one answers.

mod turns;

use std::cell::Cell;
use std::sync::{Arc, OnceLock};
use std::thread;

use hence_logic::{Budget, Cancel, STACK_BYTES, Stop};

pub use turns::Ticket;
use turns::Turns;

/// A search in this process reports its work in portions of about a millisecond.
const TICKS_PER_REPORT: u64 = 100_000;
const TICKS_PER_MICROSECOND: u64 = 100;

/// The budget of a search, and its turn on the cores if it shares them.
#[derive(Clone)]
pub struct Pace {
    pub budget: Budget,
    pub ticket: Option<Arc<Ticket>>,
    unreported: Cell<u64>,
}

impl Pace {
    pub fn alone(budget: &Budget) -> Self {
        Self { budget: budget.clone(), ticket: None, unreported: Cell::new(0) }
    }

    /// Counts work, in ticks of about a hundredth of a microsecond. It may wait for its next turn.
    #[inline]
    pub fn spend(&self, ticks: u64) -> Result<(), Stop> {
        self.unreported.set(self.unreported.get() + ticks + 1);
        if self.unreported.get() < TICKS_PER_REPORT {
            return Ok(());
        }
        let microseconds = self.unreported.take() / TICKS_PER_MICROSECOND;
        self.ticket.iter().for_each(|ticket| ticket.spent(microseconds));
        self.budget.poll()
    }
}

/// Runs `search` for each of `weights`, which are their shares of the cores. The earlier ones get
/// the first turns. Returns the first answer and who gave it, or else why each gave none.
pub fn race<T: Send + Sync, E: Send + From<Stop>>(
    weights: &[u32],
    cores: usize,
    budget: &Budget,
    search: impl Fn(usize, Pace) -> Result<T, E> + Sync,
) -> Result<(usize, T), Vec<E>> {
    let (first, finished) = (OnceLock::new(), Cancel::default());
    let tickets = Turns::tickets(cores.max(1), weights.iter().copied());
    let failures = thread::scope(|scope| {
        let mut threads = Vec::new();
        for (index, ticket) in tickets.into_iter().enumerate() {
            let (first, finished, search) = (&first, &finished, &search);
            let work = move || {
                ticket.wait();
                let mut pace = Pace::alone(&budget.until(finished));
                pace.ticket = (weights.len() > cores).then(|| ticket.clone());
                pace.budget.poll()?;
                drop(first.set((index, search(index, pace)?)));
                finished.cancel();
                Ok(())
            };
            threads.push(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work));
        }
        let end = |thread: std::io::Result<thread::ScopedJoinHandle<_>>| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|p| std::panic::resume_unwind(p)),
            Err(_) => Err(Stop::Memory.into()),
        };
        threads.into_iter().map(end).filter_map(Result::err).collect()
    });
    first.into_inner().ok_or(failures)
}
