//! The search of a transition system must agree with its plain interpreter.

mod cases;
mod generator;
mod reference;

use std::ops::Range;

use hence_audit::system::audit_path;
use hence_explicit::{Fit, Options, Tuning, check_system_tuned, fit};
use hence_model::Budget;
use hence_model::system::random::{self, Sorts};
use hence_model::system::{Claim, Domain, Finding, Outcome, System};
use hence_solvers::smt::Locator;

use crate::{PLAIN, seeds, thorough};
use reference::Reference;

const MOST_STATES: usize = 300;

/// The findings for all goals. Counterexamples have passed the audit.
fn check(system: &System, options: &Options, tuning: &Tuning) -> Vec<Finding> {
    check_on(0, system, options, tuning)
}

fn check_on(ranks: usize, system: &System, options: &Options, tuning: &Tuning) -> Vec<Finding> {
    system.validate().unwrap();
    let (goals, budget) = (Vec::from_iter(&system.goals), Budget::unlimited());
    let findings = crate::ranks::on(ranks, |cluster| {
        check_system_tuned(system, &goals, options, tuning, cluster, &budget)
    });
    for (goal, finding) in goals.iter().zip(&findings) {
        let context = format!("{}, `{}`", system.name, goal.name);
        match &finding.outcome {
            Outcome::Violated { path, .. } => {
                let audit =
                    audit_path(system, &goal.claim, path.clone(), &Locator::default(), &budget);
                audit.unwrap_or_else(|refusal| panic!("{refusal:?}: {context}, {path:?}"));
            }
            Outcome::Internal(message) => panic!("{message}: {context}"),
            _ => {}
        }
    }
    findings
}

/// Returns how many verdicts are unknown.
fn compare(usual: Range<u64>, choose: impl Fn(u64) -> (System, Options, Tuning)) -> usize {
    compare_on(usual, |_| 0, choose)
}

fn compare_on(
    usual: Range<u64>,
    ranks: fn(u64) -> usize,
    choose: impl Fn(u64) -> (System, Options, Tuning),
) -> usize {
    let (mut held, mut violated, mut unknown) = (0, 0, 0);
    for seed in seeds(usual) {
        let (system, options, tuning) = choose(seed);
        let Some(reference) = Reference::new(&system, MOST_STATES) else { continue };
        for (goal, finding) in
            system.goals.iter().zip(check_on(ranks(seed), &system, &options, &tuning))
        {
            let context = format!("seed {seed}, `{}`", goal.name);
            match (finding.outcome, &goal.claim) {
                (Outcome::Exhausted, claim) => {
                    assert!(reference.holds(claim), "wrongly holds: {context}");
                    if !options.reduce && matches!(claim, Claim::Safe(_)) {
                        assert_eq!(finding.states, Some(reference.count()), "{context}");
                    }
                    held += 1;
                }
                (Outcome::Violated { path, shortest }, claim) => {
                    if let (true, Claim::Safe(failures)) = (shortest, claim) {
                        assert_eq!(
                            Some(path.steps.len()),
                            reference.distance(failures),
                            "{context}"
                        );
                    }
                    violated += 1;
                }
                (outcome, _) => {
                    assert_ne!(fit(&system), Fit::Finite, "{outcome:?}: {context}");
                    unknown += 1;
                }
            }
        }
    }
    println!("{held} hold, {violated} are violated, {unknown} are unknown");
    assert!(held.min(violated) > 20 + unknown / 2, "the systems test too little");
    unknown
}

/// Each of the paths through the engine, in turn.
fn settings(system: System, seed: u64) -> (System, Options, Tuning) {
    let (options, tuning) = match seed % 5 {
        0 => (PLAIN, Tuning::default()),
        1 => (Options { threads: 2, ..PLAIN }, thorough()),
        _ => (Options { reduce: true, ..PLAIN }, thorough()),
    };
    let compile_after = if seed.is_multiple_of(13) { 0 } else { tuning.compile_after };
    (system, options, Tuning { compile_after, ..tuning })
}

#[test]
fn safety() {
    let unknown = compare(0..120, |seed| {
        let sorts = Sorts { reals: seed.is_multiple_of(7), bits: seed.is_multiple_of(3) };
        let system = random::system(seed, sorts);
        assert_eq!(fit(&system) == Fit::Finite, !sorts.reals, "seed {seed}");
        settings(system, seed)
    });
    assert_eq!(unknown, 0);
}

#[test]
fn formulas_under_fairness_and_assumptions() {
    assert_eq!(compare(200..320, |seed| settings(generator::temporal(seed), seed)), 0);
}

#[test]
fn on_ranks() {
    let system = |seed: u64| match seed % 2 {
        0 => random::system(seed, Sorts { reals: false, bits: true }),
        _ => generator::temporal(seed),
    };
    assert_eq!(compare_on(2000..2120, crate::ranks::some, |seed| settings(system(seed), seed)), 0);
}

#[test]
fn many_initial_states() {
    compare(500..560, |seed| {
        let mut system = match seed % 4 {
            0 => random::system(seed, Sorts { reals: true, bits: false }),
            _ => generator::temporal(seed),
        };
        generator::open_starts(&mut system, seed);
        settings(system, seed)
    });
}

/// The bounds of the variables become constraints, which the window knows nothing of.
#[test]
fn windows_that_are_too_narrow() {
    let unknown = compare(400..480, |seed| {
        let mut system = generator::temporal(seed);
        let bounds = system.is_state();
        system.variables.iter_mut().for_each(|variable| variable.domain = Domain::default());
        system.constraints = vec![bounds];
        let (system, options, tuning) = settings(system, seed);
        (system, options, Tuning { margin: Some(seed as i64 % 4), ..tuning })
    });
    assert!(unknown > 0, "no search left its window");
}
