//! The obligations of a path that ends in a timelock.

use hence_logic::Budget;
use hence_model::system::timing::Timelock;
use hence_model::system::{Certificate, Claim, End, Failure, Path, Step, System};

use super::Refusal;
use super::obligations::{Obligations, renaming};
use super::recurrence::Closure;

impl Closure {
    pub fn of_timelock(
        system: &System,
        claim: &Claim,
        path: &Path,
        Timelock { set, bound, stopwatch, lemmas, depth }: &Timelock,
    ) -> Result<Self, Refusal> {
        let Claim::NonZeno = claim else { return Err(Refusal::WrongKind) };
        let (timed, goes_on) = system.timed_from(set, *bound).map_err(Refusal::BadReduction)?;
        let lemmas = renaming(system, &[*stopwatch], &timed)?.all(lemmas);
        let (stops, certificate) = (Claim::Safe(vec![goes_on]), Certificate::new(lemmas, *depth));
        let obligations = Obligations::of(&timed, &stops, &certificate, &Budget::unlimited())?;
        let outside = system.exprs.not(system.exprs.and(set.iter().copied()));
        let avoids = Claim::Safe(vec![Failure::unless(&system.exprs, outside, None)]);
        let end = End::Failure(Step { command: 0, choices: Vec::new() });
        let (system, arrival) = (system.clone(), Path { end, ..path.clone() });
        Ok(Self { system, avoids, arrival, obligations, set: set.clone() })
    }
}
