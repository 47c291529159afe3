//! Properties that are added to an imported program whose steps may take several transitions. They
//! must see only the settled states, which are those of the program.

use std::sync::Arc;

use hence_logic::Formula;
use hence_logic::fol::Expr;
use hence_model::system::{Claim, System};

const STALLS: &str = "an atomic sequence of the imported model may never be completed, \
                      and no formula sees inside it";
const UNSEEN: &str = "only invariants and linear-time formulas without primes or added state can \
                      speak of an imported model with an atomic sequence that is long or has a loop";

pub(super) struct Sampling {
    pub settled: Expr,
    /// How many of the goals are the program's own, which are sampled already.
    pub inherited: usize,
    /// Each step that is begun is known to be completed. Otherwise the runs may not be the program's.
    pub always_settles: bool,
}

impl Sampling {
    pub fn apply(&self, system: &mut System) {
        let (exprs, settled) = (&system.exprs, Formula::Atom(self.settled));
        let sample = |formula: &Formula<Expr>| {
            let free = exprs.free_variables(formula.atoms().into_iter().copied());
            let is_primed = system.variables.iter().any(|it| free.contains(&it.next));
            (!is_primed).then(|| formula.sampled(&settled, &settled))
        };
        let assumptions: Option<Vec<_>> = system.assumptions.iter().map(sample).collect();
        for (index, goal) in system.goals.iter_mut().enumerate() {
            let is_added = index >= self.inherited;
            let refusal = match &mut goal.claim {
                Claim::Safe(failures) => {
                    for failure in failures.iter_mut().filter(|_| is_added) {
                        failure.command.guard = exprs.and([self.settled, failure.command.guard]);
                    }
                    continue;
                }
                Claim::Unsupported(_) => continue,
                _ if !self.always_settles => STALLS,
                _ if assumptions.is_none() || !system.extension.is_empty() => UNSEEN,
                Claim::Temporal(_) if !is_added => continue,
                Claim::Temporal(formula) if let Some(sampled) = sample(formula) => {
                    *formula = sampled;
                    continue;
                }
                _ => UNSEEN,
            };
            goal.claim = Claim::Unsupported(refusal.into());
        }
        Arc::make_mut(&mut system.book).statements.retain(|_, statement| {
            sample(&statement.formula).map(|sampled| statement.formula = sampled).is_some()
        });
        system.assumptions = assumptions.unwrap_or_default();
    }
}
