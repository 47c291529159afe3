//! Gates must mean what their terms do, and every engine must agree with exhaustive search.
//!
//! `HENCE_SEEDS=1000..5000` runs other seeds than the usual ones.

mod audit;
mod circuits;
mod gates;
mod liveness;

use hence_circuit::{Engine, Options};
use hence_logic::Budget;
use hence_logic::fol::Expr;
use hence_model::system::random::{self, Sorts, seeds};
use hence_model::system::{Attempt, Claim, Command, End, Failure, Outcome, State, Step, System};

fn take(system: &System, state: &State, command: &Command, step: &Step) -> State {
    match system.attempt(state, command, &step.choices) {
        Attempt::Taken(next) => next,
        other => panic!("{other:?} in {}", system.name),
    }
}

/// Checks each engine that is sure to end, with its evidence. Returns whether a failure is reached.
fn compare(system: &System, failures: &[Failure]) -> bool {
    let levels = random::levels(system);
    let fails = |state| random::fails(system, state, failures);
    let distance = levels.iter().position(|level| level.iter().any(fails));
    let provers = [
        (Engine::Ic3, true),
        (Engine::Ic3, false),
        (Engine::ZealousIc3, false),
        (Engine::LocalisedIc3, true),
        (Engine::Auto, true),
    ];
    let mut refuters = vec![(Engine::Bmc, true), (Engine::KInduction, false)];
    // It needs paths that go on.
    let goes_on =
        system.name.starts_with("circuit") && system.transitions[0].command.guard == Expr::TRUE;
    refuters.extend(goes_on.then_some((Engine::LeapingBmc, true)));
    for (engine, reduce) in
        provers.into_iter().chain(refuters.into_iter().filter(|_| distance.is_some()))
    {
        let options = Options { engine, threads: 1, reduce };
        let context = format!("{options:?} on {}", system.name);
        match hence_circuit::check(system, failures, &options, &Budget::unlimited())
            .unwrap()
            .outcome
        {
            Outcome::Proved(certificate) => {
                assert_eq!(distance, None, "wrongly holds: {context}");
                assert_eq!(
                    audit::audit(system, failures, certificate.clone()),
                    Ok(()),
                    "{context}"
                );
                let invariant = system.exprs.and(certificate.lemmas);
                for state in levels.iter().flatten() {
                    assert_eq!(system.valuation(state).truth(invariant), Some(true), "{context}");
                }
            }
            Outcome::Violated { path, shortest } => {
                let start = &system.starts[path.start.command];
                let mut state = take(system, &system.no_state(), start, &path.start);
                for step in &path.steps {
                    state = take(system, &state, &system.transitions[step.command].command, step);
                }
                let End::Failure(last) = &path.end else { panic!("no failure: {context}") };
                take(system, &state, &failures[last.command].command, last);
                assert!(!shortest || Some(path.steps.len()) == distance, "not shortest: {context}");
            }
            other => panic!("{other:?}: {context}"),
        }
    }
    distance.is_some()
}

#[test]
fn engines_agree_with_exhaustive_search_of_systems() {
    let mut verdicts = [0, 0];
    for seed in seeds(0..80) {
        let system = random::system(seed, Sorts { reals: false, bits: seed % 2 == 1 });
        for goal in &system.goals {
            let Claim::Safe(failures) = &goal.claim else { unreachable!() };
            verdicts[usize::from(compare(&system, failures))] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 10), "{verdicts:?}");
}
