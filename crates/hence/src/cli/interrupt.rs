//! Ctrl-C, and SIGTERM.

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

/// From now on SIGTERM, which a scheduler sends some time before it kills, ends only the work.
#[cfg(unix)]
pub fn catch_termination(limits: &Limits) {
    let (limits, signals) =
        (limits.clone(), signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]));
    std::thread::spawn(move || {
        signals.into_iter().for_each(|mut it| it.forever().for_each(|_| limits.interrupt()))
    });
}
