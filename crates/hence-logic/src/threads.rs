//! Runs work on several threads.

use std::thread;

/// Calls `work` on each item, each on its own thread, the first on this one. Returns the first error.
pub fn in_parallel<T: Send, E: Send>(
    items: &mut [T],
    work: impl Fn(&mut T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let Some((first, others)) = items.split_first_mut() else { return Ok(()) };
    if others.is_empty() {
        return work(first);
    }
    thread::scope(|scope| {
        let spawn = |item| {
            thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, || work(item))
        };
        // Work is handed out on demand, so a thread that the system refuses is not missed.
        let threads: Vec<_> = others.iter_mut().flat_map(spawn).collect();
        let own = work(first);
        let joined = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.fold(own, Result::and)
    })
}
