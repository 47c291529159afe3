//! Temporal claims about random finite systems, against the SAT engines. The bounds of the variables are
//! hidden in constraints, so that ranks and predicates have to be found.

use fastrand::Rng;
use hence_audit::system::{audit_certificate, audit_path};
use hence_logic::Budget;
use hence_model::system::random::{self, Sorts, seeds, temporal};
use hence_model::system::{Claim, Outcome};
use hence_symbolic::{Engine, Options, check_temporal};

use crate::{GLANCE, PATIENCE, SOLVER};

#[test]
fn each_search_agrees_with_the_sat_engines() {
    let (budget, mut verdicts) = (Budget::unlimited(), Vec::new());
    for seed in seeds(0..10) {
        let (mut rng, mut system) = (Rng::with_seed(seed), random::system(seed, Sorts::default()));
        let atoms = temporal::atoms(&mut rng, &system);
        temporal::add_fairness(&mut rng, &mut system, &atoms);
        let formula = temporal::formula(&mut rng, &atoms, 2);
        let options = hence_circuit::Options {
            engine: hence_circuit::Engine::Auto,
            threads: 1,
            reduce: true,
        };
        let expected = hence_circuit::check_temporal(&system, &formula, &options, &budget).unwrap();
        let holds = matches!(expected.outcome, Outcome::Proved(_));
        for variable in &mut system.variables {
            let domain = std::mem::take(&mut variable.domain);
            system.constraints.push(domain.contains(&system.exprs, variable.symbol));
        }
        let claim = Claim::Temporal(formula.clone());
        for engine in
            [Engine::Auto, Engine::Ic3, Engine::KInduction, Engine::Bmc, Engine::Abstraction]
        {
            let time = if engine == Engine::Auto { PATIENCE } else { GLANCE * 4 };
            let launcher = SOLVER
                .launcher(&budget)
                .map(|it| hence_solvers::smt::Launcher { budget: budget.within(time), ..it });
            let found = check_temporal(
                &system,
                &formula,
                &Options { engine, threads: 1 },
                &launcher.unwrap(),
            );
            let verdict = match found.outcome {
                Outcome::Proved(it) => {
                    audit_certificate(&system, &claim, it, &SOLVER, &budget).map(|_| true)
                }
                Outcome::Violated { path, .. } => {
                    audit_path(&system, &claim, path, &SOLVER, &budget).map(|_| false)
                }
                Outcome::Unknown(_) if engine != Engine::Auto => continue,
                other => panic!("seed {seed}, {engine:?}: {other:?}"),
            };
            assert_eq!(verdict, Ok(holds), "seed {seed}, {engine:?}");
        }
        verdicts.push(holds);
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}
