//! A path that ends in a set of states. It must get there, and the rest is a proof about the set.

use hence_logic::fol::Expr;
use hence_model::system::{Claim, End, Failure, Path, Step, System};

use super::Refusal;
use super::obligations::Obligations;

pub(super) struct Closure {
    /// The product or the system, a claim that the set is never reached in it, and a counterexample to that.
    pub system: System,
    pub avoids: Claim,
    pub arrival: Path,
    /// That the set is never left, or that time stops in it.
    pub obligations: Obligations,
    pub set: Vec<Expr>,
}

impl Closure {
    /// `None` for a path whose end needs no proof.
    pub fn of(system: &System, claim: &Claim, path: &Path) -> Result<Option<Self>, Refusal> {
        match &path.end {
            End::Recurrence(it) => Self::of_recurrence(system, claim, path, it).map(Some),
            End::Timelock(it) => Self::of_timelock(system, claim, path, it).map(Some),
            End::Failure(_) | End::Loop(_) | End::Open => Ok(None),
        }
    }

    /// For the path of `system` that takes `steps` after `start`.
    pub fn new(
        system: System,
        start: &Step,
        steps: Vec<Step>,
        set: Vec<Expr>,
        obligations: Obligations,
    ) -> Self {
        let exprs = &system.exprs;
        let outside = exprs.not(exprs.and(set.iter().copied()));
        let avoids = Claim::Safe(vec![Failure::unless(exprs, outside, None)]);
        let end = End::Failure(Step { command: 0, choices: Vec::new() });
        Self {
            system,
            avoids,
            arrival: Path { start: start.clone(), steps, end },
            obligations,
            set,
        }
    }
}
