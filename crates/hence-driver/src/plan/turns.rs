//! Ways for jobs to share the time and the cores.

use std::thread;
use std::time::Duration;

use hence_logic::{Budget, Cancel};

use super::entry::Entry;
use crate::{Error, worker};

/// Each round of turns starts afresh, with four times as long.
const FIRST_SLICE: Duration = Duration::from_secs(1);
/// However many wait, less is gone before a large model is even encoded.
const LEAST_SLICE: Duration = Duration::from_millis(250);

/// Work that returns when it is done, has given up, or its budget has ended.
pub(super) type Job<'a> = &'a (dyn Fn(&Budget) -> Result<(), Error> + Sync);

/// Gives turns to each of `jobs` until it ends by itself or is not wanted, so that none starves.
pub(crate) fn in_turns<J: Copy>(
    jobs: &[J],
    budget: &Budget,
    is_wanted: impl Fn(J) -> bool,
    run: impl Fn(J, &Budget) -> Result<(), Error>,
) -> Result<(), Error> {
    in_turns_with_parts(jobs, budget, is_wanted, |job, turn| run(job, turn).map(|()| false))
}

/// The same for jobs that share their turn among their parts, and so may end before it does. `run` tells whether a part
/// has lacked time.
pub(crate) fn in_turns_with_parts<J: Copy>(
    jobs: &[J],
    budget: &Budget,
    is_wanted: impl Fn(J) -> bool,
    run: impl Fn(J, &Budget) -> Result<bool, Error>,
) -> Result<(), Error> {
    let (mut waiting, mut slice) = (jobs.to_vec(), FIRST_SLICE);
    loop {
        waiting.retain(|&job| is_wanted(job));
        let mut unfinished = Vec::new();
        for (index, &job) in waiting.iter().enumerate().filter(|(_, job)| is_wanted(**job)) {
            let left = waiting.len() - index;
            let share = |time: Duration| (time / left as u32).max(LEAST_SLICE.min(time / 4));
            let turn = match left == 1 && unfinished.is_empty() {
                true => budget.clone(),
                false => budget.within(budget.remaining().map_or(slice, share).min(slice)),
            };
            let (given, lacked_time) = (turn.remaining(), run(job, &turn)?);
            // One that has used next to none of its turn has met a limit of its own.
            let is_used =
                given.zip(turn.remaining()).is_some_and(|(given, left)| given - left > given / 64);
            let can_grow = given < budget.remaining().or(Some(Duration::MAX));
            unfinished.extend(
                (turn.poll().is_err() || lacked_time && is_used && can_grow).then_some(job),
            );
        }
        if unfinished.is_empty() || budget.poll().is_err() {
            return Ok(());
        }
        (waiting, slice) = (unfinished, slice.saturating_mul(4));
    }
}

/// Lets `jobs` take turns on one core, for as long as one of `entries` is open.
pub(super) fn alternate(jobs: &[Job], entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
    in_turns(jobs, budget, |_| any_open(entries), |job, turn| job(turn))
}

/// Runs `lead`, and `helper` beside it after `head_start` or once `lead` has ended. Whichever decides
/// the last of `entries` ends the other.
pub(super) fn beside(
    lead: Job,
    head_start: Duration,
    helper: Job,
    entries: &[&Entry],
    budget: &Budget,
) -> Result<(), Error> {
    let (led, done, waiter) = (Cancel::default(), Cancel::default(), thread::current());
    let budget = &budget.until(&done);
    let head_start = budget.share(4).within(head_start).until(&led);
    let finish = |result: Result<(), Error>| {
        if result.is_err() || !any_open(entries) {
            done.cancel();
        }
        result
    };
    side_by_side(
        || {
            let result = finish(worker::catch(|| lead(budget)));
            led.cancel();
            waiter.unpark();
            result
        },
        || {
            wait(&head_start);
            finish(if budget.poll().is_ok() { worker::catch(|| helper(budget)) } else { Ok(()) })
        },
    )
}

pub(super) fn any_open(entries: &[&Entry]) -> bool {
    entries.iter().any(|entry| entry.is_open())
}

/// Until `budget` ends.
pub(super) fn wait(budget: &Budget) {
    while budget.poll().is_ok() {
        thread::park_timeout(Duration::from_millis(2));
    }
}

pub(super) fn side_by_side(
    one: impl FnOnce() -> Result<(), Error> + Send,
    other: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    thread::scope(|scope| {
        let one = scope.spawn(|| worker::run(one));
        other().and(one.join().expect("a worker catches panics"))
    })
}
