//! The time and memory that a command may use. Every long loop polls its budget.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Why work must end early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("interrupted")]
    Interrupted,
    #[error("out of time")]
    Time,
    #[error("out of memory")]
    Memory,
}

/// How far the current search has got, for whoever wants to show it.
#[derive(Debug, Default)]
pub struct Progress {
    /// The names of the properties being checked.
    pub subject: Mutex<String>,
    pub states: AtomicU64,
    pub depth: AtomicU64,
}

impl Progress {
    /// Says which properties are being checked.
    pub fn announce<'a>(&self, names: impl Iterator<Item = &'a str>) {
        if let Ok(mut subject) = self.subject.lock() {
            *subject = Vec::from_iter(names).join(", ");
        }
    }
}

#[derive(Debug)]
struct Shared {
    interrupted: Arc<AtomicBool>,
    memory_limit: usize,
    memory_used: AtomicUsize,
    progress: Progress,
}

/// Clones share the memory account, the interrupt and the progress.
#[derive(Clone, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
    shared: Arc<Shared>,
    cancels: Vec<Cancel>,
}

/// Ends the work of one budget and of those made from it, as an interrupt would.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl Budget {
    pub fn new(
        deadline: Option<Instant>,
        memory_limit: usize,
        interrupted: Arc<AtomicBool>,
    ) -> Self {
        let (memory_used, progress) = Default::default();
        Self {
            deadline,
            shared: Arc::new(Shared { interrupted, memory_limit, memory_used, progress }),
            cancels: Vec::new(),
        }
    }

    pub fn unlimited() -> Self {
        Self::new(None, usize::MAX, Arc::default())
    }

    /// The same budget with an equal part of the time that is left, for the first of `parts` jobs.
    #[must_use]
    pub fn share(&self, parts: usize) -> Self {
        let now = Instant::now();
        let part = |end: Instant| now + end.saturating_duration_since(now) / parts.max(1) as u32;
        Self { deadline: self.deadline.map(part), ..self.clone() }
    }

    /// The same budget, which ends after `time` at the latest.
    #[must_use]
    pub fn within(&self, time: Duration) -> Self {
        let ends = self.deadline.into_iter().chain(Instant::now().checked_add(time));
        Self { deadline: ends.min(), ..self.clone() }
    }

    /// The same budget, which also ends when `cancel` says so.
    #[must_use]
    pub fn until(&self, cancel: &Cancel) -> Self {
        let mut budget = self.clone();
        budget.cancels.push(cancel.clone());
        budget
    }

    /// `None` if there is no deadline.
    pub fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Reads the clock, so call it once for a batch of work.
    pub fn poll(&self) -> Result<(), Stop> {
        if self.shared.interrupted.load(Relaxed) || self.cancels.iter().any(Cancel::is_cancelled) {
            Err(Stop::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Time)
        } else {
            Ok(())
        }
    }

    /// An empty claim on the memory account.
    pub fn reservation(&self) -> Reservation {
        Reservation { bytes: 0, shared: self.shared.clone() }
    }

    pub fn memory_limit(&self) -> usize {
        self.shared.memory_limit
    }

    pub fn memory_used(&self) -> usize {
        self.shared.memory_used.load(Relaxed)
    }

    pub fn progress(&self) -> &Progress {
        &self.shared.progress
    }
}

/// Memory that counts against a [`Budget`] until this is dropped.
#[derive(Debug)]
pub struct Reservation {
    bytes: usize,
    shared: Arc<Shared>,
}

impl Reservation {
    /// Changes the claim to `bytes`, or leaves it as it is if the budget has no room.
    pub fn resize(&mut self, bytes: usize) -> Result<(), Stop> {
        let change = |used: usize| {
            let total = (used - self.bytes).checked_add(bytes)?;
            (total <= self.shared.memory_limit).then_some(total)
        };
        self.shared.memory_used.fetch_update(Relaxed, Relaxed, change).map_err(|_| Stop::Memory)?;
        self.bytes = bytes;
        Ok(())
    }

    pub fn grow(&mut self, bytes: usize) -> Result<(), Stop> {
        self.resize(self.bytes.saturating_add(bytes))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shared.memory_used.fetch_sub(self.bytes, Relaxed);
    }
}
