//! A thread that keeps an eye on work in progress.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Does `work`, with `watcher` beside it. That gets a way to wait, which says whether the work still goes on.
pub fn watched<T>(
    watcher: impl FnOnce(&dyn Fn(Duration) -> bool) + Send,
    work: impl FnOnce() -> T,
) -> T {
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            watcher(&|time| finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout))
        });
        let _working = working;
        work()
    })
}
