//! The time and memory that a command may use.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use hence_logic::Cancel;
use hence_model::{Budget, Progress, Stop};
use sysinfo::{MemoryRefreshKind, System};

pub(crate) const OUT_OF_TIME: &str = "out of time; try a longer --timeout";

/// How long audits may go on after the deadline. A search often uses all its time on one property
/// after it has refuted another, and that counterexample should not be lost.
const AUDIT_GRACE: Duration = Duration::from_secs(2);

/// Long enough for each solver's watchdog to notice that its budget has ended.
const ENDING_SOLVERS: Duration = Duration::from_millis(100);

const MARGIN: Duration = Duration::from_millis(250);

/// The part of the free memory that searches may fill. The rest is for all that is not counted.
const DEFAULT_MEMORY_PERCENT: u64 = 85;

#[derive(Clone, Debug)]
pub struct Limits {
    deadline: Option<Instant>,
    search: Budget,
    interrupted: Arc<AtomicBool>,
    /// Ends the audits that ask a solver.
    abandoned: Cancel,
}

impl Limits {
    /// Starts the clock.
    pub fn start(timeout: Option<Duration>, memory_bytes: Option<u64>) -> Self {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let memory = memory_bytes.or_else(default_memory).and_then(|bytes| bytes.try_into().ok());
        let interrupted = Arc::<AtomicBool>::default();
        let search = Budget::new(deadline, memory.unwrap_or(usize::MAX), interrupted.clone());
        Self { deadline, search, interrupted, abandoned: Cancel::default() }
    }

    /// The same limits, which end after `time` at the latest.
    pub(crate) fn within(&self, time: Duration) -> Self {
        let deadline = self.deadline.into_iter().chain(Instant::now().checked_add(time)).min();
        Self { deadline, search: self.search.within(time), ..self.clone() }
    }

    /// The same limits, whose searches `cancel` ends too.
    pub(crate) fn until(&self, cancel: &Cancel) -> Self {
        Self { search: self.search.until(cancel), ..self.clone() }
    }

    /// For auditing what another rank has just found.
    pub(crate) fn for_evidence(&self) -> Self {
        Self { search: self.for_solver_audit(), ..self.clone() }
    }

    /// Ends the searches, and a little later the solvers that audit what those have found.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
        let abandoned = self.abandoned.clone();
        thread::spawn(move || {
            thread::sleep(AUDIT_GRACE);
            abandoned.cancel();
        });
    }

    /// Ends all solvers, before the process exits in the middle of its work.
    pub fn abandon(&self) {
        self.interrupted.store(true, Relaxed);
        self.abandoned.cancel();
        thread::sleep(ENDING_SOLVERS);
    }

    pub fn remaining(&self) -> Option<Duration> {
        self.search.remaining()
    }

    pub fn progress(&self) -> &Progress {
        self.search.progress()
    }

    pub fn memory_used(&self) -> usize {
        self.search.memory_used()
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    /// Why no more work can be done, as the reason for an unknown verdict.
    pub(crate) fn spent(&self) -> Option<String> {
        Some(match self.search.poll().err()? {
            Stop::Time => OUT_OF_TIME.into(),
            stop => stop.to_string(),
        })
    }

    /// The same, also where only the margin is left that a planner does not use.
    pub(crate) fn spent_by_planner(&self) -> Option<String> {
        let is_late = self.search.remaining().is_some_and(|left| left <= MARGIN);
        self.spent().or_else(|| is_late.then(|| OUT_OF_TIME.into()))
    }

    /// Ends a little early, to leave time for ending the solvers, for audits and for the report.
    pub(crate) fn for_planner(&self) -> Budget {
        match self.search.remaining() {
            Some(left) => self.search.within(left - (left / 40).min(MARGIN)),
            None => self.search.clone(),
        }
    }

    pub(crate) fn for_search(&self) -> &Budget {
        &self.search
    }

    /// For auditing what the searches have just found. An interrupt does not end that.
    pub(crate) fn after_search(&self) -> Budget {
        let extend = |deadline: Instant| deadline.max(Instant::now()).checked_add(AUDIT_GRACE);
        Budget::new(self.deadline.and_then(extend), usize::MAX, Arc::default())
    }

    /// The same for an audit that may ask a solver, and so may never end by itself.
    pub(crate) fn for_solver_audit(&self) -> Budget {
        self.after_search().until(&self.abandoned)
    }
}

/// `None` where the system does not say how much memory it has.
pub fn default_memory() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    if system.total_memory() == 0 || system.available_memory() == 0 {
        return None;
    }
    // A container's own figure for free memory leaves out the file cache, which would give way.
    let container =
        system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    let free = system.available_memory().min(container.unwrap_or(u64::MAX));
    Some(free / 100 * DEFAULT_MEMORY_PERCENT)
}
