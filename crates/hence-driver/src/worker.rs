//! Runs readers, engines and the auditor on a deep stack, and turns their panics into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use crate::Error;

pub(crate) fn run<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(hence_logic::STACK_BYTES)
            .spawn_scoped(scope, || catch(work))
            .map_err(|cause| Error::Internal(format!("cannot start a thread: {cause}")))?;
        worker.join().expect("it catches panics")
    })
}

/// On the stack of the caller.
pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        Err(Error::Internal(message.unwrap_or("a thread panicked").into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_internal_error() {
        let result = run::<()>(|| panic!("slot {} is lost", std::hint::black_box(7)));
        assert!(matches!(result, Err(Error::Internal(message)) if message == "slot 7 is lost"));
    }
}
