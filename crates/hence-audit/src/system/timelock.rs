//! The obligations of a path that ends in a timelock.

use hence_logic::Budget;
use hence_model::system::timing::Timelock;
use hence_model::system::{Certificate, Claim, Path, System};

use super::Refusal;
use super::closure::Closure;
use super::obligations::{Obligations, renaming};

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
        Ok(Self::new(system.clone(), &path.start, path.steps.clone(), set.clone(), obligations))
    }
}
