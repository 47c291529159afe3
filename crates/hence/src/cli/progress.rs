//! The line that shows how far a search has got, on a terminal only.

use std::io::IsTerminal;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use hence_driver::Limits;
use hence_render as render;
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};

use super::watch::watched;

/// Also the wait before the line first appears, so a quick check never shows it.
const REFRESH: Duration = Duration::from_millis(250);

/// Shows the progress in `limits` while `work` runs.
pub fn show<T>(limits: &Limits, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let watcher = |goes_on_after: &dyn Fn(Duration) -> bool| {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let line = ProgressBar::new_spinner().with_style(style.expect("a valid template"));
        while goes_on_after(REFRESH) {
            line.set_message(message(limits));
            line.tick();
        }
        line.finish_and_clear();
    };
    watched(watcher, work)
}

fn message(limits: &Limits) -> String {
    let progress = limits.progress();
    let states = render::count(progress.states.load(Relaxed), "state");
    let depth = HumanCount(progress.depth.load(Relaxed));
    let memory = HumanBytes(limits.memory_used() as u64);
    let subject = render::visible(&progress.subject.lock().unwrap_or_else(PoisonError::into_inner));
    format!("{states}, depth {depth}, {memory}: {subject}")
}
