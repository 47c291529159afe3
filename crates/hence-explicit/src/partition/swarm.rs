//! Depth-first searches on all ranks, each with its own order and hash function. They share only what they find.

use hence_cluster::Crew;
use hence_logic::{Cancel, STACK_BYTES};
use hence_model::Stop;

use super::checkpoint::Tidings;
use crate::depth;
use crate::search::{Halt, Hunt, Report, Search};

/// An early one is as long as a single process's would be, since what it is for lies deep. The ranks share the effort of a
/// later one, whose stack would be large beside a rank's states.
pub fn probe(search: Search, crew: &Crew, round: u64, report: &mut Report) -> Result<(), Halt> {
    const LONGEST_WHOLE: u64 = 50_000;
    let effort = search.effort.min(LONGEST_WHOLE).max(search.effort / crew.size() as u64);
    let mut own = report.clone();
    let result =
        depth::probe(Search { effort, ..search }, round + ((crew.rank() as u64) << 32), &mut own);
    share(search, crew, &own, report);
    crew.agree(result)
}

/// As [`depth::hunt`]. The first rank that meets all the goals ends it for all.
pub fn hunt(search: Search, crew: &Crew, report: &mut Report) -> Result<(), Halt> {
    let (called_off, mut own, mut result) = (Cancel::default(), report.clone(), Ok(()));
    let (budget, mut found) = (&search.budget.until(&called_off), report.clone());
    let effort = search.effort / crew.size() as u64;
    let work = move || {
        (
            depth::hunt(
                Search { budget, effort, ..search },
                (crew.rank() as u64) << 32,
                &mut found,
            ),
            found,
        )
    };
    crew.beside(STACK_BYTES, work, |done| {
        if let Some(done) = done {
            (result, own) = done;
        }
        if crew.any(own.is_complete() || result.is_err()) {
            called_off.cancel();
        }
    });
    share(search, crew, &own, report);
    let mut total = Hunt::default();
    crew.gather(own.hunt.as_ref()).iter().for_each(|it| total.add(it));
    report.hunt = Some(total);
    let is_called_off = matches!(result, Err(Halt::Stop(Stop::Interrupted)))
        && search.budget.poll() != Err(Stop::Interrupted);
    crew.agree(if is_called_off { Ok(()) } else { result })
}

fn share(search: Search, crew: &Crew, own: &Report, report: &mut Report) {
    crew.gather(Some(&Tidings::of(search, own)))
        .into_iter()
        .for_each(|it| it.enter(search, report));
}
