//! The last resort of `--timeout`.
//!
//! Searches and solvers poll their budget, but the translations between the forms of a model do not, and
//! a few odd terms take them exponential time.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use hence_driver::Limits;

use super::Status;

/// Far more than audits and the release of memory take after the deadline.
const GRACE: Duration = Duration::from_secs(10);

/// Does `work`. If that goes on long after the deadline, the process ends with what `give_up` says.
pub fn guard<T>(
    limits: &Limits,
    give_up: impl FnOnce() -> Status + Send,
    work: impl FnOnce() -> T,
) -> T {
    let Some(left) = limits.remaining() else { return work() };
    let (working, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let patience = left.saturating_add(left / 4).saturating_add(GRACE);
            if finished.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                limits.abandon();
                std::process::exit(give_up() as i32);
            }
        });
        let _working = working;
        work()
    })
}
