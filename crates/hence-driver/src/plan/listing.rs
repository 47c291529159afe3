//! The reachable states themselves, as an invariant. It is of no use to read, but it can be audited.

use hence_logic::Budget;
use hence_logic::fol::{Expr, Value};
use hence_model::system::{Certificate, State, System, table};
use indexmap::IndexSet;

use crate::moves::{Coverage, Moves};

/// A solver takes too long over more.
const MOST_STATES: usize = 5_000;

/// `None` if there are too many states, or if one cannot be written down.
pub(super) fn certificate(system: &System, budget: &Budget) -> Option<Certificate> {
    let moves = Moves::new(system, Coverage::Refuse).ok()?;
    let mut seen: IndexSet<State> = moves.starts().ok()?.into_iter().map(|it| it.1).collect();
    let mut done = 0;
    while let Some(state) = seen.get_index(done) {
        if seen.len() > MOST_STATES || budget.poll().is_err() {
            return None;
        }
        seen.extend(moves.from(state).ok()?.into_iter().map(|it| it.1));
        done += 1;
    }
    let states: Vec<Vec<Value>> =
        seen.into_iter().map(|it| it.into_iter().collect()).collect::<Option<_>>()?;
    let rows = Vec::from_iter(states.iter().map(|state| (&state[..], Expr::TRUE)));
    let lemma =
        if rows.is_empty() { Expr::FALSE } else { table(&system.exprs, &system.symbols(), &rows)? };
    Some(Certificate::new(vec![lemma], 1))
}

#[cfg(test)]
mod tests {
    use hence_audit::system::{Refusal, audit_certificate};
    use hence_model::system::Claim;
    use hence_model::system::random::{self, Sorts};
    use hence_solvers::smt::Locator;

    use super::*;

    #[test]
    fn it_proves_just_the_goals_that_hold() {
        let (locator, budget, mut verdicts) = (Locator::default(), Budget::unlimited(), Vec::new());
        for seed in 0..12 {
            let system = random::system(seed, Sorts { reals: false, bits: seed % 3 == 0 });
            let (listed, states) =
                (certificate(&system, &budget), random::levels(&system).concat());
            let claim = &system.goals[0].claim;
            let Claim::Safe(failures) = claim else { unreachable!() };
            let holds = !states.iter().any(|state| random::fails(&system, state, failures));
            match audit_certificate(&system, claim, listed.unwrap(), &locator, &budget) {
                Ok(_) => assert!(holds, "seed {seed}"),
                Err(Refusal::Unmet(what)) => assert!(!holds && what.contains("rule out"), "{seed}"),
                Err(other) => panic!("seed {seed}: {other}"),
            }
            verdicts.push(holds);
        }
        assert!(verdicts.contains(&true) && verdicts.contains(&false));
    }
}
