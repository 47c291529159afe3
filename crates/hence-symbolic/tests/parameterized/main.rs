//! What is said of every N must agree with exhaustive searches of the model with `-D N=1` to `-D N=4`,
//! and the evidence must pass the audit of the open system.
//!
//! `HENCE_SEEDS=1000..1200` runs other seeds than the usual few.

mod counts;
mod generator;

use std::sync::LazyLock;
use std::time::Duration;

use hence_audit::system::{Invariance, audit_certificate, audit_path};
use hence_explicit::{Options, Storage};
use hence_formats::ReadOptions;
use hence_logic::{Budget, Sources};
use hence_model::system::random::seeds;
use hence_model::system::{Claim, Goal, Outcome, Path, System};
use hence_solvers::smt::{Launcher, Locator};
use hence_symbolic::parameterized::{Instance, Prover, Size};

/// For a first proof, which has to come. It only keeps a broken prover from hanging the test.
const PATIENCE: Duration = Duration::from_secs(120);
/// Where silence is as good as the truth.
const GLANCE: Duration = Duration::from_millis(400);

static SOLVER: LazyLock<Locator> = LazyLock::new(Locator::default);

fn read(text: &str, size: Option<usize>) -> System {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let options = ReadOptions {
        defines: Vec::from_iter(size.map(|it| format!("N={it}"))),
        ..Default::default()
    };
    let importer = &mut |_: &_, _: &_, _: &mut _| unreachable!("nothing is imported");
    hence_formats::language::read(file.path(), &options, &mut Sources::default(), importer)
        .unwrap()
        .system
}

/// By exhaustive search.
fn counterexample(system: &System, claim: &Claim) -> Option<Path> {
    let goal =
        Goal { name: "goal".into(), description: String::new(), span: None, claim: claim.clone() };
    let options = Options { threads: 1, reduce: false, fairness: None, storage: Storage::Whole };
    match hence_explicit::check_system(system, &[&goal], &options, &Budget::unlimited())
        .remove(0)
        .outcome
    {
        Outcome::Exhausted => None,
        Outcome::Violated { path, .. } => Some(path),
        other => panic!("{other:?}"),
    }
}

/// Once its proof has been audited.
fn is_proved(system: &System, claim: &Claim, time: Duration) -> bool {
    let mut prover = match (Invariance::of(system, claim), claim) {
        (Some(invariance), _) => Prover::of_invariance(system, &invariance.failures),
        (None, Claim::Temporal(formula)) => Prover::of_temporal(system, formula),
        _ => panic!("{claim:?}"),
    };
    let budget = Budget::unlimited();
    let Outcome::Proved(proof) = prover
        .run(&Launcher { budget: budget.within(time), ..SOLVER.launcher(&budget).unwrap() })
        .outcome
    else {
        return false;
    };
    audit_certificate(system, claim, proof, &SOLVER, &budget).unwrap();
    true
}

#[test]
fn every_size_agrees_with_the_small_ones() {
    let (mut proved, mut refuted) = ([0; 2], [0; 2]);
    for seed in seeds(0..6) {
        let text = generator::model(seed);
        let (open, fixed) = (read(&text, None), [1, 2, 3, 4].map(|it| read(&text, Some(it))));
        for (place, Goal { name, .. }) in open.goals.iter().enumerate() {
            let (context, open) =
                (format!("seed {seed}, `{name}` of {text}"), open.plain(&[place]));
            let (claim, mut fails) = (&open.goals[place].claim, false);
            for (size, fixed) in Size::smallest(&open, fixed.len()).iter().zip(&fixed) {
                let (fixed, instance) = (fixed.plain(&[place]), Instance::new(&open, claim, size));
                let found = counterexample(&instance.system, &instance.claim);
                fails = counterexample(&fixed, &fixed.goals[place].claim).is_some();
                assert_eq!(found.is_some(), fails, "{size}, {context}");
                let Some(path) = found.map(|it| instance.original(&it).unwrap()) else { continue };
                let audited = audit_path(&open, claim, path, &SOLVER, &Budget::unlimited());
                assert_eq!(audited.err(), None, "{size}, {context}");
                break;
            }
            let kind = usize::from(matches!(claim, Claim::Temporal(_)));
            let holds =
                is_proved(&open, claim, if fails || proved[kind] > 0 { GLANCE } else { PATIENCE });
            assert!(!(holds && fails), "wrongly holds: {context}");
            proved[kind] += usize::from(holds);
            refuted[kind] += usize::from(fails);
        }
    }
    assert!(!proved.contains(&0) && !refuted.contains(&0), "{proved:?} and {refuted:?}");
}
