//! The plans in which the explicit engine comes first.

use std::time::Duration;

use hence_explicit::Fit;
use hence_logic::{Budget, Cancel};

use super::Planner;
use super::entry::{Entry, Side};
use super::turns::{Job, alternate, beside, side_by_side, wait};
use crate::Error;

/// How long the explicit engine works alone on a finite system, and on any other.
const HEAD_START: Duration = Duration::from_secs(1);
const PROBE: Duration = Duration::from_millis(100);
/// Beside the symbolic engines it hunts for this long, rests, and hunts again for four times as long.
const FIRST_HUNT: Duration = Duration::from_millis(1500);
const REST_FOR_HUNT: u32 = 20;
/// How long it hunts where nothing else can be done, if there is no timeout.
const LAST_HUNT: Duration = Duration::from_secs(10);

impl Planner<'_> {
    pub(super) fn search_first(
        &self,
        fit: &Fit,
        all: &[&Entry],
        budget: &Budget,
    ) -> Result<(), Error> {
        match fit {
            Fit::Finite => self.finite(all, budget),
            Fit::Unbounded => self.unbounded(all, budget),
            Fit::Unfit(why) => {
                let reason = format!("no search can start, since {why}");
                all.iter().for_each(|entry| entry.give_up(Side::Explicit, reason.clone()));
                self.prove(all, budget)
            }
        }
    }

    /// A solver is not even looked for unless the search takes a while.
    fn finite(&self, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let others: [Job; 3] = [
            &|turn| self.gates(all, self.spare_threads(), turn),
            &|turn| self.prove_if_able(all, turn),
            &|turn| self.diagrams(all, turn),
        ];
        let help = |budget: &Budget| alternate(&others, all, budget);
        if self.explicit.threads > 1 {
            return beside(&|budget| self.search(all, budget), HEAD_START, &help, all, budget);
        }
        // Without a deadline, nothing depends on the clock.
        if budget.remaining().is_some() {
            self.search(all, &budget.share(8).within(HEAD_START))?;
            help(&budget.share(4))?;
        }
        self.search(all, budget)?;
        if budget.poll().is_ok() { help(budget) } else { Ok(()) }
    }

    fn unbounded(&self, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        self.hunt(all, &budget.share(4).within(PROBE))?;
        if self.explicit.threads == 1 {
            self.prove(all, budget)?;
        } else {
            let proved = Cancel::default();
            let beside = budget.until(&proved);
            side_by_side(
                || {
                    let mut time = FIRST_HUNT;
                    let mut turn = beside.share(8).within(time);
                    self.hunt(all, &turn)?;
                    while turn.poll().is_err() && beside.poll().is_ok() {
                        wait(&beside.within(time * REST_FOR_HUNT));
                        time *= 4;
                        turn = beside.share(2).within(time);
                        self.hunt(all, &turn)?;
                    }
                    Ok(())
                },
                || {
                    let result = self.prove(all, budget);
                    proved.cancel();
                    result
                },
            )?;
        }
        // Where the symbolic engines have given up, or there is no solver, a bug may still be found.
        match budget.remaining() {
            Some(_) => self.hunt(all, budget),
            None => self.hunt(all, &budget.within(LAST_HUNT)),
        }
    }

    /// A search of a system that may be infinite, where more time is no remedy.
    fn hunt(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        if budget.poll().is_err() {
            return Ok(());
        }
        self.search_with(entries, budget, |reason| match budget.poll() {
            Err(_) if !self.limits.is_interrupted() => {
                "a search found no counterexample in its time (`--engine explicit` has no limit), \
                and may never see all states"
                    .into()
            }
            _ => reason,
        })
    }
}
