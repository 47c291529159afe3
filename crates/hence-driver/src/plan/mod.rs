//! Decides which engines work on the goals of a [`System`], and for how long.
//!
//! | the system | first | then, side by side |
//! |---|---|---|
//! | is finite | the explicit engine alone | that, and the symbolic engines if there is a solver |
//! | has finitely many successors | a short explicit probe for bugs | the symbolic engines, and an explicit hunt |
//! | is neither | | the symbolic engines |
//!
//! `entry` audits and records each answer as it comes, `listing` makes a certificate of last resort,
//! and `warnings` says why an answer may mislead.

mod entry;
mod listing;
pub(crate) mod warnings;

use std::thread;
use std::time::Duration;

use hence_explicit::Fit;
use hence_logic::{Budget, Cancel, Diagnostic, Stop};
use hence_model::system::{Claim, Goal, Outcome, System};
use hence_solvers::smt::{Launcher, Locator};

use crate::limits::OUT_OF_TIME;
use crate::{Engine, Error, Limits, worker};
pub(crate) use entry::{Answer, Conclusion};
use entry::{Entry, ONLY_INVARIANTS, Side};

/// How long the explicit engine works alone on a finite system, and on any other.
const HEAD_START: Duration = Duration::from_secs(1);
const PROBE: Duration = Duration::from_millis(100);
/// Beside the symbolic engines it hunts for this long, rests, and hunts again for four times as long.
const FIRST_HUNT: Duration = Duration::from_millis(1500);
const REST_FOR_HUNT: u32 = 20;
/// How long it hunts where nothing else can be done, if there is no timeout.
const LAST_HUNT: Duration = Duration::from_secs(10);
/// Goals take turns on the symbolic engines. Each round starts afresh, with four times as long.
const FIRST_SLICE: Duration = Duration::from_secs(1);
/// How long to seek a certificate for what an exhaustive search has already shown.
const CERTIFYING: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub system: &'a System,
    pub engine: Engine,
    pub certify: bool,
    pub explicit: &'a hence_explicit::Options,
    pub locator: &'a Locator,
    pub limits: &'a Limits,
}

impl Planner<'_> {
    /// One conclusion for each of `goals`, in order.
    pub fn check(&self, goals: &[&Goal], budget: &Budget) -> Result<Vec<Conclusion>, Error> {
        let entries: Vec<Entry> = goals.iter().map(|goal| Entry::new(self.system, goal)).collect();
        let all: Vec<&Entry> = entries.iter().collect();
        match self.engine {
            Engine::Symbolic(_) => self.prove(&all, budget)?,
            Engine::Explicit => {
                if let Fit::Unfit(why) = hence_explicit::fit(self.system) {
                    let message = format!("the explicit engine cannot search this model: {why}");
                    return Err(Diagnostic::unlocated(message).into());
                }
                self.search(&all, budget)?;
            }
            Engine::Auto => match hence_explicit::fit(self.system) {
                Fit::Finite => self.finite(&all, budget)?,
                Fit::Unbounded => self.unbounded(&all, budget)?,
                Fit::Unfit(why) => {
                    let reason = format!("no search can start, since {why}; {ONLY_INVARIANTS}");
                    all.iter().for_each(|entry| entry.give_up(Side::Explicit, reason.clone()));
                    self.prove(&all, budget)?;
                }
            },
        }
        if self.certify && self.engine == Engine::Auto {
            self.certify(&all, budget)?;
        }
        Ok(entries.into_iter().map(Entry::conclude).collect())
    }

    /// Checks a claim that is no property of the model.
    pub fn ask(&self, claim: Claim, budget: &Budget) -> Result<Answer, Error> {
        let name = "a side condition".into();
        let goal = Goal { name, description: String::new(), span: None, claim };
        Ok(self.check(&[&goal], budget)?.remove(0).answer)
    }

    /// A solver is not even looked for unless the search takes a while.
    fn finite(&self, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let can_prove = || {
            all.iter().any(|entry| entry.is_open() && entry.is_provable())
                && self.locator.launcher(self.limits.for_search()).is_ok()
        };
        if self.explicit.threads == 1 {
            // Without a deadline, nothing depends on the clock.
            let is_hurried = budget.remaining().is_some() && all.iter().any(|it| it.is_provable());
            if is_hurried {
                self.search(all, &budget.share(8).within(HEAD_START))?;
                if can_prove() {
                    self.prove(all, &budget.share(4))?;
                }
            }
            self.search(all, budget)?;
            return if can_prove() { self.prove(all, budget) } else { Ok(()) };
        }
        let (searched, done) = (Cancel::default(), Cancel::default());
        let (head_start, budget) = (budget.share(4).within(HEAD_START), &budget.until(&done));
        let finish = |result: Result<(), Error>| {
            if result.is_err() || !all.iter().any(|entry| entry.is_open()) {
                done.cancel();
            }
            result
        };
        side_by_side(
            || {
                let result = finish(self.search(all, budget));
                searched.cancel();
                result
            },
            || {
                wait(&head_start.until(&searched));
                finish(if can_prove() { self.prove(all, budget) } else { Ok(()) })
            },
        )
    }

    fn unbounded(&self, all: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let (provable, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.is_provable());
        let last_hunt = |entries: &[&Entry]| match budget.remaining() {
            Some(_) => self.hunt(entries, budget),
            None => self.hunt(entries, &budget.within(LAST_HUNT)),
        };
        self.hunt(&provable, &budget.share(4).within(PROBE))?;
        if self.explicit.threads == 1 {
            let parts = if others.is_empty() { 1 } else { 2 };
            self.prove(&provable, &budget.share(parts))?;
            last_hunt(&others)?;
        } else {
            let proved = Cancel::default();
            let beside = budget.until(&proved);
            side_by_side(
                || {
                    let mut time = FIRST_HUNT;
                    let mut turn = beside.share(8).within(time);
                    self.hunt(&provable, &turn)?;
                    let mut is_unfinished = turn.poll().is_err();
                    last_hunt(&others)?;
                    while is_unfinished && beside.poll().is_ok() {
                        wait(&beside.within(time * REST_FOR_HUNT));
                        time *= 4;
                        turn = beside.share(2).within(time);
                        self.hunt(&provable, &turn)?;
                        is_unfinished = turn.poll().is_err();
                    }
                    Ok(())
                },
                || {
                    let result = self.prove(&provable, budget);
                    proved.cancel();
                    result
                },
            )?;
        }
        // Where the symbolic engines have given up, or there is no solver, a bug may still be found.
        last_hunt(&provable)
    }

    /// Seeks an invariant for each of `entries` that holds only on the word of a search.
    fn certify(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let certifying = budget.within(CERTIFYING);
        let is_wanting = |entry: &&&Entry| entry.is_exhausted() && entry.is_provable();
        let exhausted: Vec<_> = entries.iter().filter(is_wanting).collect();
        for (index, entry) in exhausted.iter().enumerate() {
            self.attempt(entry, &certifying.share(exhausted.len() - index))?;
        }
        // `always p` may hold although `p` is false in some reachable state.
        let is_safety = |entry: &&Entry| matches!(entry.goal.claim, Claim::Safe(_));
        let mut left = entries.iter().filter(is_wanting).copied().filter(is_safety).peekable();
        if left.peek().is_some()
            && let Some(certificate) = listing::certificate(self.system, &budget.within(CERTIFYING))
        {
            left.try_for_each(|entry| entry.certify(certificate.clone(), self))?;
        }
        Ok(())
    }

    /// Runs the explicit engine on those of `entries` that are open.
    fn search(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        self.search_with(entries, budget, |_, reason| reason)
    }

    /// The same for a system that may be infinite, where more time is no remedy.
    fn hunt(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        if budget.poll().is_err() {
            return Ok(());
        }
        self.search_with(entries, budget, |entry, mut reason| {
            if budget.poll().is_err() && !self.limits.is_interrupted() {
                reason = "a search found no counterexample in its time (`--engine explicit` has no limit), \
                    and may never see all states"
                    .into();
            }
            if entry.is_provable() { reason } else { format!("{reason}; {ONLY_INVARIANTS}") }
        })
    }

    fn search_with(
        &self,
        entries: &[&Entry],
        budget: &Budget,
        reword: impl Fn(&Entry, String) -> String,
    ) -> Result<(), Error> {
        let open: Vec<&Entry> = entries.iter().copied().filter(|entry| entry.is_open()).collect();
        if open.is_empty() {
            return Ok(());
        }
        let goals: Vec<&Goal> = open.iter().map(|entry| entry.goal).collect();
        let findings = hence_explicit::check_system(self.system, &goals, self.explicit, budget);
        assert_eq!(findings.len(), goals.len(), "one finding for each goal");
        for (entry, mut finding) in open.into_iter().zip(findings) {
            if let Outcome::Unknown(reason) = finding.outcome {
                finding.outcome = Outcome::Unknown(reword(entry, reason));
            }
            entry.record(Side::Explicit, finding, self)?;
        }
        Ok(())
    }

    /// Runs the symbolic engines on those of `entries` that are open, so that none starves.
    fn prove(&self, entries: &[&Entry], budget: &Budget) -> Result<(), Error> {
        let mut waiting: Vec<&Entry> =
            entries.iter().copied().filter(|it| it.is_provable()).collect();
        let mut slice = FIRST_SLICE;
        loop {
            waiting.retain(|entry| entry.is_open());
            let mut unfinished = Vec::new();
            for (index, &entry) in waiting.iter().enumerate().filter(|(_, it)| it.is_open()) {
                let left = waiting.len() - index;
                let is_alone = left == 1 && unfinished.is_empty();
                let turn = if is_alone { budget.clone() } else { budget.share(left).within(slice) };
                self.attempt(entry, &turn.until(&entry.decided))?;
                unfinished.extend(turn.poll().is_err().then_some(entry));
            }
            if unfinished.is_empty() || budget.poll().is_err() {
                return Ok(());
            }
            (waiting, slice) = (unfinished, slice.saturating_mul(4));
        }
    }

    fn attempt(&self, entry: &Entry, budget: &Budget) -> Result<(), Error> {
        let launcher = match self.locator.launcher(self.limits.for_search()) {
            Ok(launcher) => Launcher { budget: budget.clone(), ..launcher },
            Err(Diagnostic { message, help, .. }) => {
                let reason: Vec<String> = [message].into_iter().chain(help).collect();
                entry.give_up(Side::Symbolic, self.limits.spent().unwrap_or(reason.join("; ")));
                return Ok(());
            }
        };
        let engine = match self.engine {
            Engine::Symbolic(engine) => engine,
            Engine::Auto | Engine::Explicit => hence_symbolic::Engine::Auto,
        };
        let options = hence_symbolic::Options { engine, threads: self.explicit.threads };
        *budget.progress().subject.lock().expect("no holder panics") = entry.goal.name.clone();
        let mut finding = hence_symbolic::check(self.system, entry.failures(), &options, &launcher);
        if matches!(finding.outcome, Outcome::Unknown(_)) && budget.poll() == Err(Stop::Time) {
            finding.outcome = Outcome::Unknown(OUT_OF_TIME.into());
        }
        entry.record(Side::Symbolic, finding, self)
    }
}

/// Until `budget` ends.
fn wait(budget: &Budget) {
    while budget.poll().is_ok() {
        thread::sleep(Duration::from_millis(2));
    }
}

fn side_by_side(
    one: impl FnOnce() -> Result<(), Error> + Send,
    other: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    thread::scope(|scope| {
        let one = scope.spawn(|| worker::run(one));
        other().and(one.join().expect("a worker catches panics"))
    })
}
