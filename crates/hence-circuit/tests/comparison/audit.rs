//! The auditor's work on gates, and its quick replay, against the plain interpreter.

use fastrand::Rng;
use hence_audit::system::{Refusal, audit_certificate};
use hence_logic::Budget;
use hence_model::system::random::{self, MOST_WAYS, Sorts};
use hence_model::system::{Attempt, Certificate, Claim, Failure, Replayer, System};
use hence_solvers::smt::Locator;

use crate::seeds;

/// With no SMT solver to fall back on.
pub fn audit(system: &System, failures: &[Failure], proof: Certificate) -> Result<(), Refusal> {
    let (claim, locator) = (Claim::Safe(failures.to_vec()), Locator::new(Some("./none".into())));
    audit_certificate(system, &claim, proof, &locator, &Budget::unlimited()).map(drop)
}

#[test]
fn plain_induction_is_accepted_only_where_no_failure_is_reached() {
    let mut accepted = 0;
    for seed in seeds(0..100) {
        let system = random::system(seed, Sorts { reals: false, bits: seed % 2 == 1 });
        let states = random::levels(&system).concat();
        for (goal, depth) in system.goals.iter().flat_map(|goal| [(goal, 1), (goal, 3)]) {
            let Claim::Safe(failures) = &goal.claim else { unreachable!() };
            let proof = Certificate { leans_on_goal: true, ..Certificate::new(Vec::new(), depth) };
            match audit(&system, failures, proof) {
                Err(refusal) => assert!(matches!(refusal, Refusal::Unmet(_)), "{refusal}"),
                Ok(()) => {
                    let is_safe = !states.iter().any(|it| random::fails(&system, it, failures));
                    assert!(is_safe, "seed {seed}, depth {depth}");
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 50, "{accepted}");
}

#[test]
fn a_replayer_takes_the_steps_that_the_interpreter_does() {
    let mut taken = 0;
    for seed in seeds(0..60) {
        let system = random::system(seed, Sorts { reals: seed % 3 == 0, bits: seed % 2 == 1 });
        let (states, mut rng) = (random::levels(&system).concat(), Rng::with_seed(seed));
        let mut replayer = Replayer::new(&system);
        for transition in system.transitions.iter().cycle().take(300) {
            let (Some(state), command) = (rng.choice(&states), &transition.command) else { break };
            let Some(ways) = system.all_choices(&command.choices, MOST_WAYS) else { continue };
            let choices = rng.choice(&ways).unwrap();
            let attempt = system.attempt(state, command, choices);
            assert_eq!(replayer.attempt(state, command, choices), attempt, "seed {seed}");
            taken += usize::from(matches!(attempt, Attempt::Taken(_)));
            if command.choices.is_empty() {
                let truth = system.valuation(state).truth(command.guard);
                assert_eq!(replayer.truth(command.guard, state, state), truth, "seed {seed}");
            }
        }
    }
    assert!(taken > 2000, "{taken}");
}
