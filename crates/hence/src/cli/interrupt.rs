//! Ctrl-C.

use hence_driver::Limits;

/// The status of a process that SIGINT has ended, as shells report it.
const INTERRUPTED: i32 = 130;

/// From now on, the first Ctrl-C ends the work, and the second the process.
pub fn catch(limits: &Limits) {
    let limits = limits.clone();
    // Without a handler, Ctrl-C still ends the process. That is no reason not to work.
    let _ = ctrlc::set_handler(move || {
        if limits.is_interrupted() {
            limits.abandon();
            std::process::exit(INTERRUPTED);
        }
        limits.interrupt();
    });
}
