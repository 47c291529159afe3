//! Infinite systems that the unrolling engines are meant to prove.

use hence_logic::fol::{Expr, Sort};
use hence_model::system::{Choice, Claim, Command, Domain, Failure, Outcome, System};
use hence_symbolic::Engine;

use crate::{PATIENCE, audited, horn};

/// Three numbers that are not negative, and go round.
fn rotation() -> System {
    horn(
        "(declare-fun p (Int Int Int) Bool)
         (assert (p 0 1 2))
         (assert (forall ((x Int) (y Int) (z Int)) (=> (p x y z) (p y z (+ x 2)))))
         (assert (forall ((x Int) (y Int) (z Int)) (=> (and (p x y z) (< x 0)) false)))",
    )
}

fn depth(system: &System, claim: &Claim, engine: Engine) -> usize {
    match audited(system, claim, engine, PATIENCE) {
        Outcome::Proved(certificate) => certificate.depth,
        other => panic!("{}: {other:?}", engine.name()),
    }
}

#[test]
fn induction_goes_as_deep_as_it_must() {
    let system = rotation();
    assert_eq!(depth(&system, &system.goals[0].claim, Engine::KInduction), 3);
}

#[test]
fn idling_does_not_defeat_induction() {
    let mut system = rotation();
    let mut idle = system.transitions[0].clone();
    idle.command = Command::guarded(Expr::TRUE);
    system.transitions.push(idle);
    assert_eq!(depth(&system, &system.goals[0].claim, Engine::KInduction), 3);
}

#[test]
fn induction_eliminates_the_choices_of_a_failure() {
    let system = rotation();
    let exprs = &system.exprs;
    let x = system.symbols().into_iter().find(|&each| exprs.sort(each) == Sort::Int).unwrap();
    let symbol = exprs.variable("gap", Sort::Int);
    let mut failure = Failure::unless(exprs, exprs.less(symbol, exprs.add(x, exprs.int(3))), None);
    failure.command.choices.push(Choice { symbol, domain: Domain::between(0, 2) });
    assert_eq!(depth(&system, &Claim::Safe(vec![failure]), Engine::KInduction), 3);
}

#[test]
fn interpolants_and_predicates_give_an_inductive_invariant() {
    let system = rotation();
    for engine in [Engine::Interpolation, Engine::AbstractKInduction] {
        assert_eq!(depth(&system, &system.goals[0].claim, engine), 1);
    }
}
