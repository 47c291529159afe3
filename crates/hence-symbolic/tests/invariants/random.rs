//! Against a plain search of random finite systems.

use hence_model::system::random::{self, Sorts};
use hence_model::system::{Claim, System};
use hence_symbolic::invariants;
use hence_symbolic::problem::Problem;

use crate::{audit, facts, launcher, proves};

fn system(seed: u64) -> System {
    random::system(seed, Sorts { reals: seed % 3 == 1, bits: seed % 4 == 2 })
}

#[test]
fn what_is_generated_is_true_in_every_reachable_state() {
    let mut found = 0;
    for seed in 0..12 {
        let system = system(seed);
        let problem = Problem::of(&system, &[]);
        let given = problem.facts(0).len();
        invariants::generate(&problem, &launcher()).unwrap();
        audit(&problem, &[]);
        found += problem.facts(given).len();
        for state in random::levels(&system).concat() {
            let mut state = system.valuation(&state);
            assert!(facts(&problem, 0).iter().all(|&it| state.truth(it) == Some(true)), "{seed}");
        }
    }
    assert!(found >= 12);
}

#[test]
fn only_what_holds_is_proved() {
    let (mut proved, mut violated) = (0, 0);
    for seed in 100..112 {
        let system = system(seed);
        let states = random::levels(&system).concat();
        let Claim::Safe(failures) = &system.goals[1 + seed as usize % 2].claim else { panic!() };
        let holds = !states.iter().any(|state| random::fails(&system, state, failures));
        let is_proved = proves(&Problem::of(&system, failures));
        assert!(holds || !is_proved, "{seed}");
        proved += usize::from(is_proved);
        violated += usize::from(!holds);
    }
    assert!(proved >= 3 && violated >= 3, "{proved} proved, {violated} violated");
}
