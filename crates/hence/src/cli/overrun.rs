//! The last resort of `--timeout`.
//!
//! Searches and solvers poll their budget, but not in the middle of a step, and the translations between
//! the forms of a model do not.

use std::time::Duration;

use hence_driver::Limits;

use super::Status;
use super::watch::watched;

/// Far more than audits and the release of memory take after the deadline.
const GRACE: Duration = Duration::from_secs(10);

/// Does `work`. If that goes on long after the deadline, the process ends with what `give_up` says.
pub fn guard<T>(
    limits: &Limits,
    give_up: impl FnOnce() -> Status + Send,
    work: impl FnOnce() -> T,
) -> T {
    let Some(left) = limits.remaining() else { return work() };
    let watcher = |goes_on_after: &dyn Fn(Duration) -> bool| {
        if goes_on_after(left.saturating_add(left / 4).saturating_add(GRACE)) {
            limits.abandon();
            std::process::exit(give_up() as i32);
        }
    };
    watched(watcher, work)
}
