//! Temporal formulas: is there an accepting cycle in the product of the zone graph and the automaton
//! of the negated formula?
//!
//! Extrapolation keeps infinite runs (Tripakis, 2009; Li, 2009), but subsumption invents cycles. So
//! the search with subsumption only finds where cycles may start, and `cycles` goes on from there.
//! The two take turns, so that a short counterexample does not wait for a large search.
//!
//! Where time must diverge, Zeno runs count at first, since most formulas hold of those too. If one is
//! violated, the stopwatch is added, and a cycle must restart it after a unit of time (Tripakis, Yovine
//! and Bouajjani, 2005).

mod cells;
mod cycles;
mod fair;
mod lasso;
mod product;

use hence_logic::{Diagnostic, Formula, Prefix};
use hence_model::automata::{Atom, Letters, Outcome, Run, Runs};
use hence_temporal::Streett;

pub use product::{Observer, Product, Progress};

use crate::graph::{Abstraction, Needs, refining};
use crate::search::Search;
use crate::{Flow, Halt, Job};
use cycles::{Cycles, Lasso};

/// How many nodes the first turn has. Each later one has four times as many.
const FIRST_TURN: u64 = 1000;

pub fn check(job: Job, formula: &Formula<Atom>, runs: Runs, states: &mut u64) -> Flow<Outcome> {
    if let Some(run) = refute(job, formula, runs, states)? {
        return Ok(Outcome::Violated(run));
    }
    let any_run = || refute(job, &Formula::Constant(false), runs, &mut 0);
    let is_vacuous = runs == Runs::Divergent && matches!(any_run(), Ok(None));
    Ok(Outcome::Exhausted(is_vacuous.then(|| {
        Diagnostic::unlocated("time diverges in no run, so every formula holds")
            .with_help("`--property nonzeno` shows where it stops")
    })))
}

fn refute(job: Job, formula: &Formula<Atom>, runs: Runs, states: &mut u64) -> Flow<Option<Run>> {
    let Letters { formula, predicates } = Letters::of(formula).map_err(Halt::Unknown)?;
    let negation = Formula::prefix(Prefix::Not, formula);
    let cases = hence_temporal::translate(&negation, &|| job.budget.poll().is_err());
    job.budget.poll()?;
    let cases: Vec<Streett<_>> = cases.map_err(|it| Halt::Unknown(it.to_string()))?;
    let mut needs =
        Needs { predicates: predicates.iter().map(|it| (it, false)).collect(), ..Needs::default() };
    for case in &cases {
        let observer = Observer::new(case, &predicates)?;
        let mut attempt = |needs: &Needs, progress| {
            refining(job, needs, |abstraction| {
                let Some(lasso) = find(job, abstraction, &observer, progress, states)? else {
                    return Ok(None);
                };
                let mut product = Product::new(job, abstraction, &observer, progress);
                match progress {
                    Progress::Hoped => Err(Halt::Found),
                    _ => lasso::time(job, &mut product, &lasso, &predicates, runs).map(Some),
                }
            })
        };
        let first = if runs == Runs::Maximal { Progress::Maximal } else { Progress::Hoped };
        let run: Option<Run> = match attempt(&needs, first) {
            Err(Halt::Found) => {
                needs.ceilings.push((job.rules.automata.stopwatch(), [1, -1]));
                let run = attempt(&needs, Progress::Ticks);
                needs.ceilings.clear();
                run?
            }
            run => run?,
        };
        if run.is_some() {
            return Ok(run);
        }
    }
    Ok(None)
}

fn find(
    job: Job,
    abstraction: &Abstraction,
    observer: &Observer,
    progress: Progress,
    states: &mut u64,
) -> Flow<Option<Lasso>> {
    let product = || Product::new(job, abstraction, observer, progress);
    let mut workers = Vec::from_iter((0..job.options.threads).map(|_| product()));
    let search = Search::new(job, &mut workers[0])?;
    let (mut cycles, mut turn) = (Cycles::new(product(), job.budget), FIRST_TURN);
    loop {
        let is_complete = search.run(&mut workers, turn);
        *states = search.store.discrete_states();
        let (is_complete, mut found) = (is_complete?, None);
        cycles.allow(if is_complete { u64::MAX } else { turn });
        let result = search.store.each(|id, node| {
            found = cycles.from(node)?;
            let Some(lasso) = &mut found else { return Ok(()) };
            lasso.stem.splice(..0, search.store.choices(id));
            Err(Halt::Found)
        });
        match result {
            Ok(()) | Err(Halt::Found) if found.is_some() => return Ok(found),
            Ok(()) if is_complete => break,
            Ok(()) => turn = turn.saturating_mul(4),
            Err(halt) => return Err(halt),
        }
    }
    workers.push(cycles.product);
    workers.into_iter().find_map(|it| it.fault).map_or(Ok(None), |fault| Err(fault.into()))
}
