//! Searches for bugs with lossy storage, in many different orders (Holzmann, Joshi and Groce's swarm
//! verification, ASE 2008). Each search has its own hash function, and so misses other states.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use hence_logic::in_parallel;
use hence_model::Stop;

use crate::Storage;
use crate::search::{Halt, Hunt, Report, Search};
use crate::store::{Bitstate, Fingerprints, Lossy};

/// A hunt starts with this much memory for each thread, and takes more while it loses states.
const FIRST_BYTES: usize = 1 << 20;
const GOOD_COVERAGE: f64 = 0.9999;
/// How many searches, at most, each thread runs to their end once it can get no more memory.
const REPEATS: usize = 3;

/// Tries a short search in each kind of order, and enters what they find in the report.
pub fn probe(search: Search, round: u64, report: &mut Report) -> Result<(), Halt> {
    let search = Search { effort: search.effort / 3, ..search };
    for seed in 3 * round..3 * round + 3 {
        match once(
            Search { storage: Storage::Bitstate, ..search },
            4 * search.effort as usize,
            seed,
            report,
        ) {
            Ok(_) | Err(Halt::Effort | Halt::Refused(_) | Halt::Stop(Stop::Memory)) => {}
            Err(halt) => return Err(halt),
        }
    }
    Ok(())
}

/// One search. Returns the share of the states that it probably saw.
fn once(search: Search, bytes: usize, seed: u64, report: &mut Report) -> Result<f64, Halt> {
    fn with(
        search: Search,
        mut set: impl Lossy,
        seed: u64,
        report: &mut Report,
    ) -> Result<f64, Halt> {
        super::search(search, &mut set, seed, report).map(|()| set.coverage())
    }
    match search.storage {
        Storage::HashCompaction => {
            with(search, Fingerprints::new(bytes, seed, search.budget)?, seed, report)
        }
        _ => with(search, Bitstate::new(bytes, seed, search.budget)?, seed, report),
    }
}

/// Searches on all threads until the goals are met, the effort or the time is spent, or more of the
/// same would add little. Only what calls for another machine, or for stopping at once, is an error.
pub fn hunt(search: Search, first_seed: u64, report: &mut Report) -> Result<(), Halt> {
    // The other half is for the stacks.
    let most = (search.budget.memory_limit() - search.budget.memory_used()) / 2 / search.threads;
    let (seeds, spent, is_over) =
        (AtomicU64::new(first_seed), AtomicU64::new(0), AtomicBool::new(false));
    let mut hunters = vec![(report.clone(), Hunt::default()); search.threads];
    let result = in_parallel(&mut hunters, |(report, hunt)| {
        let (mut bytes, mut repeats) = (FIRST_BYTES.min(most), 0);
        while !is_over.load(Relaxed) && repeats < REPEATS && search.budget.poll().is_ok() {
            // Past one state for each four bits, a filter refuses nearly everything.
            let effort = (2 * bytes as u64).min(search.effort.saturating_sub(spent.load(Relaxed)));
            let result =
                once(Search { effort, ..search }, bytes, seeds.fetch_add(1, Relaxed), report);
            let total = spent.fetch_add(report.states, Relaxed) + report.states;
            (hunt.searches, hunt.most_states) =
                (hunt.searches + 1, hunt.most_states.max(report.states));
            let coverage = match result {
                Ok(coverage) => Some(coverage),
                Err(Halt::Effort | Halt::Refused(_) | Halt::Stop(Stop::Memory)) => None,
                Err(Halt::Stop(Stop::Time)) => break,
                Err(halt) => return Err(halt).inspect_err(|_| is_over.store(true, Relaxed)),
            };
            hunt.add_coverage(coverage);
            let is_good = coverage.is_some_and(|coverage| coverage >= GOOD_COVERAGE);
            is_over.fetch_or(report.is_complete() || is_good || total >= search.effort, Relaxed);
            repeats += usize::from(bytes == most && search.budget.remaining().is_none());
            bytes = most.min(4 * bytes);
        }
        Ok(())
    });
    let mut total = Hunt::default();
    for (found, hunt) in hunters {
        report.adopt(found.witnesses);
        total.add(&hunt);
    }
    report.states = report.states.max(total.most_states);
    report.hunt = Some(total);
    result
}
