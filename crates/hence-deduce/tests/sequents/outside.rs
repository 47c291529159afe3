//! No outside prover refutes facts for which Z3 has a model.

use std::time::Duration;

use hence_audit::outside;
use hence_audit::sequent::Sequent;
use hence_logic::Budget;
use hence_model::system::script::Prover;
use hence_solvers::smt::{Launcher, Locator, Trouble};

use crate::formulas::{Formulas, Theory};

/// A search that never ends counts as no proof.
const PATIENCE: Duration = Duration::from_secs(1);

fn compare(prover: Prover, theory: Theory, seeds: u64) {
    let (locator, mut refuted, mut satisfiable) = (Locator::new(None), 0, 0);
    for seed in 0..seeds {
        let mut formulas = Formulas::new(seed, theory);
        let exprs = formulas.exprs.clone();
        let goal = Sequent::new(&exprs, [2, 2, 1, 1].map(|depth| formulas.formula(depth)));
        let budget = || Budget::unlimited().within(PATIENCE);
        let launcher =
            Launcher { budget: budget(), ..locator.launcher(&Budget::unlimited()).unwrap() };
        let mut z3 = launcher.start(&exprs).unwrap();
        goal.facts().iter().for_each(|&fact| z3.assert(fact));
        let has_model = z3.check(&[]) == Ok(true);
        satisfiable += u64::from(has_model);
        match outside::prove(&exprs, &goal, prover, &budget()) {
            Ok(()) => {
                assert!(
                    !has_model,
                    "seed {seed}:\n{}",
                    outside::export(&exprs, &goal, prover).unwrap()
                );
                refuted += 1;
            }
            Err(Trouble::Stop(_)) => {}
            Err(why) => assert!(why.to_string().ends_with("found no proof"), "seed {seed}: {why}"),
        }
    }
    assert!(refuted >= seeds / 10 && satisfiable >= seeds / 10, "{refuted} and {satisfiable}");
}

#[test]
#[ignore = "needs cvc5"]
fn cvc5() {
    compare(Prover::Cvc5, Theory::Monadic, 150);
}

#[test]
#[ignore = "needs eprover"]
fn eprover() {
    compare(Prover::E, Theory::Algebraic, 40);
}

#[test]
#[ignore = "needs mona"]
fn mona() {
    compare(Prover::Mona, Theory::Monadic, 150);
}
