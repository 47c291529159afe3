//! Every engine must agree with exhaustive search on random finite systems, and its evidence must
//! pass the audit.
//!
//! `HENCE_SEEDS=1000..1200` runs other seeds than the usual few.

mod deep;
mod liveness;
mod strength;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use hence_audit::system::{audit_certificate, audit_path};
use hence_logic::{Budget, Sources};
use hence_model::system::random::{self, Sorts, seeds};
use hence_model::system::{Claim, Outcome, System};
use hence_solvers::smt::Locator;
use hence_symbolic::{Engine, Options};

/// For an engine that has to answer. It only keeps a broken one from hanging the test.
const PATIENCE: Duration = Duration::from_secs(120);
/// For an engine that may never answer, and from which silence is as good as the truth.
const GLANCE: Duration = Duration::from_millis(150);

static SOLVER: LazyLock<Locator> = LazyLock::new(Locator::default);

fn horn(clauses: &str) -> System {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("(set-logic HORN)\n{clauses}\n(check-sat)")).unwrap();
    let read = hence_formats::horn::read(file.path(), &Default::default(), &mut Sources::default());
    read.unwrap().system
}

/// What the engine says, once its evidence has been audited.
fn audited(system: &System, claim: &Claim, engine: Engine, time: Duration) -> Outcome {
    let Claim::Safe(failures) = claim else { panic!("not a safety claim") };
    let unlimited = Budget::unlimited();
    let mut launcher = SOLVER.launcher(&unlimited).unwrap();
    launcher.budget = Budget::new(Some(Instant::now() + time), usize::MAX, Arc::default());
    let options = Options { engine, threads: 1 };
    let outcome = hence_symbolic::check(system, failures, &options, &launcher).outcome;
    let refusal = match outcome.clone() {
        Outcome::Proved(proof) => {
            audit_certificate(system, claim, proof, &SOLVER, &unlimited).err()
        }
        Outcome::Violated { path, .. } => {
            audit_path(system, claim, path, &SOLVER, &unlimited).err()
        }
        Outcome::Unknown(_) => None,
        Outcome::Exhausted | Outcome::Refuted | Outcome::Internal(_) => {
            panic!("{outcome:?} on {}", system.name)
        }
    };
    assert!(refusal.is_none(), "{} on {}: {refusal:?}", engine.name(), system.name);
    outcome
}

/// Whether the engine is sure to end with this verdict on a finite system.
fn must_answer(engine: Engine, holds: bool) -> bool {
    match engine {
        Engine::Invariants => false,
        Engine::Bmc | Engine::AbstractBmc | Engine::Acceleration | Engine::KInduction => !holds,
        Engine::Auto
        | Engine::Interpolation
        | Engine::Ic3
        | Engine::Ic3ia
        | Engine::Abstraction
        | Engine::AbstractKInduction => true,
    }
}

/// Returns how many goals the engine proved, and how many it refuted.
fn compare(engine: Engine) -> (usize, usize) {
    let (mut proved, mut refuted) = (0, 0);
    for seed in seeds(0..8) {
        let system = random::system(seed, Sorts { reals: seed % 4 == 1, bits: seed % 4 == 3 });
        let levels = random::levels(&system);
        for goal in &system.goals {
            let Claim::Safe(failures) = &goal.claim else { unreachable!() };
            let fails = |state| random::fails(&system, state, failures);
            let distance = levels.iter().position(|level| level.iter().any(fails));
            let is_bound = must_answer(engine, distance.is_none());
            let context = format!("{}, seed {seed}, goal `{}`", engine.name(), goal.name);
            match audited(&system, &goal.claim, engine, if is_bound { PATIENCE } else { GLANCE }) {
                Outcome::Proved(certificate) => {
                    assert_eq!(distance, None, "wrongly holds: {context}");
                    let invariant = system.exprs.and(certificate.lemmas);
                    for state in levels.iter().flatten() {
                        let truth = system.valuation(state).truth(invariant);
                        assert_ne!(truth, Some(false), "no invariant: {context}");
                    }
                    proved += 1;
                }
                Outcome::Violated { path, shortest } => {
                    let distance = distance.unwrap_or_else(|| panic!("wrongly fails: {context}"));
                    assert!(!shortest || path.steps.len() == distance, "not shortest: {context}");
                    refuted += 1;
                }
                other => assert!(!is_bound, "{other:?}: {context}"),
            }
        }
    }
    (proved, refuted)
}

macro_rules! agree {
    ($($test:ident: $engine:ident,)*) => {
        $(
            #[test]
            fn $test() {
                let (proved, refuted) = compare(Engine::$engine);
                assert!(proved > 0 || !must_answer(Engine::$engine, true));
                assert!(refuted > 0 || !must_answer(Engine::$engine, false));
            }
        )*

        #[test]
        fn no_engine_is_left_out() {
            assert_eq!([$(Engine::$engine),*], Engine::ALL);
        }
    };
}

agree! {
    the_portfolio_agrees: Auto,
    bmc_agrees: Bmc,
    induction_agrees: KInduction,
    interpolation_agrees: Interpolation,
    ic3_agrees: Ic3,
    ic3ia_agrees: Ic3ia,
    abstract_bmc_agrees: AbstractBmc,
    abstract_induction_agrees: AbstractKInduction,
    acceleration_agrees: Acceleration,
    invariants_agree: Invariants,
    abstraction_agrees: Abstraction,
}
