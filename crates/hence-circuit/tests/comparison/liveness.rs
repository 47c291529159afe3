//! Temporal claims. The auditor reads a formula directly off a lasso, so it is the judge of both
//! verdicts: it must accept each counterexample, and no short lasso of a system where the claim holds.

use std::collections::VecDeque;

use fastrand::Rng;
use hence_audit::system::{audit_certificate, audit_path};
use hence_circuit::{Engine, Options, check, check_temporal};
use hence_logic::fol::{Expr, Sort};
use hence_logic::{Budget, Formula};
use hence_model::system::liveness::{Method, Product};
use hence_model::system::random::temporal::{add_fairness, atoms, formula};
use hence_model::system::random::{self, MOST_WAYS, Sorts};
use hence_model::system::{
    Certificate, Choice, Claim, Command, Domain, End, Outcome, Path, Reduction, State, Step,
    System, Transition,
};
use hence_solvers::smt::Locator;

use crate::seeds;

/// One variable, which goes along these edges from 0. An edge with two targets chooses.
fn graph(edges: &[(usize, [usize; 2])], size: usize) -> System {
    let mut system = System::default();
    let exprs = system.exprs.clone();
    let at = system.declare("at", Sort::Int, Domain::between(0, size - 1), None);
    let set = |guard, value| Command { assignments: vec![(at, value)], ..Command::guarded(guard) };
    system.starts.push(set(Expr::TRUE, exprs.int(0)));
    let target =
        Choice { symbol: exprs.variable("to", Sort::Int), domain: Domain::between(0, size) };
    for &(from, targets) in edges {
        let is_here = exprs.equal(system.variable(at).symbol, exprs.int(from));
        let command = if targets[0] == targets[1] {
            set(is_here, exprs.int(targets[0]))
        } else {
            let is_target = exprs.or(targets.map(|it| exprs.equal(target.symbol, exprs.int(it))));
            let choices = vec![target.clone()];
            Command { choices, ..set(exprs.and([is_here, is_target]), target.symbol) }
        };
        let (name, text, span, actors, task) = Default::default();
        system.transitions.push(Transition { name, text, span, command, actors, task });
    }
    system
}

/// All lassos among the `most` shortest paths.
fn lassos(system: &System, most: usize) -> Vec<Path> {
    let ways = |state: &State, commands: Vec<&Command>| -> Vec<(Step, State)> {
        let of = |(command, each)| {
            let ways = system.successors(state, each, MOST_WAYS).unwrap().into_iter();
            ways.map(move |(choices, next)| (Step { command, choices }, next))
        };
        commands.into_iter().enumerate().flat_map(of).collect()
    };
    let starts = ways(&system.no_state(), system.starts.iter().collect());
    let mut paths: VecDeque<Vec<(Step, State)>> = starts.into_iter().map(|it| vec![it]).collect();
    let mut lassos = Vec::new();
    for _ in 0..most {
        let Some(path) = paths.pop_front() else { break };
        let ((_, last), earlier) = path.split_last().unwrap();
        for stem in (0..earlier.len()).filter(|&at| earlier[at].1 == *last) {
            let steps = path[1..].iter().map(|it| it.0.clone()).collect();
            lassos.push(Path { start: path[0].0.clone(), steps, end: End::Loop(stem) });
        }
        let next = ways(last, system.transitions.iter().map(|it| &it.command).collect());
        paths.extend(next.into_iter().map(|step| [&path[..], &[step]].concat()));
    }
    lassos
}

/// Returns whether the claim holds. Each way of deciding must agree, with evidence that needs no Z3.
fn compare(system: &System, formula: &Formula<Expr>, most_paths: usize, seed: u64) -> bool {
    let (claim, budget) = (Claim::Temporal(formula.clone()), Budget::unlimited());
    let locator = Locator::new(Some("./no such solver".into()));
    let refutes = |path| audit_path(system, &claim, path, &locator, &budget).map(drop);
    let holds = |outcome| match outcome {
        Outcome::Proved(certificate) => {
            let audit = audit_certificate(system, &claim, certificate, &locator, &budget);
            assert_eq!(audit.map(drop), Ok(()), "seed {seed}");
            true
        }
        Outcome::Violated { path, .. } => {
            assert_eq!(refutes(path), Ok(()), "seed {seed}");
            false
        }
        other => panic!("{other:?} for seed {seed}"),
    };
    let options = |engine| Options { engine, threads: 1, reduce: seed.is_multiple_of(2) };
    let first = if seed.is_multiple_of(5) { Engine::Auto } else { Engine::Ic3 };
    let verdict = holds(check_temporal(system, formula, &options(first), &budget).unwrap().outcome);
    if verdict {
        let wrong = lassos(system, most_paths).into_iter().find(|it| refutes(it.clone()).is_ok());
        assert_eq!(wrong, None, "wrongly holds for seed {seed}");
    }

    // The walk may give up, but what it finds must be a counterexample.
    if let Ok(finding) = check_temporal(system, formula, &options(Engine::Walk), &budget) {
        assert!(!holds(finding.outcome) && !verdict, "seed {seed}");
    }

    // On small systems k-liveness wins most races, so the other reduction is asked by itself.
    let reduced = Product::of(system, formula).reduce(&Method::Loops).unwrap();
    reduced.system.validate().unwrap();
    let failures = [reduced.failure.clone()];
    let engine = if verdict { Engine::Ic3 } else { Engine::Bmc };
    let outcome =
        match check(&reduced.system, &failures, &options(engine), &budget).unwrap().outcome {
            Outcome::Proved(certificate) => {
                let reduction = Some(Reduction::new(system, Method::Loops, &reduced));
                Outcome::Proved(Certificate { reduction, ..certificate })
            }
            Outcome::Violated { path, shortest } => {
                Outcome::Violated { path: system.closed_lasso(&path).unwrap(), shortest }
            }
            other => other,
        };
    assert_eq!(holds(outcome), verdict, "seed {seed}");
    verdict
}

fn both_verdicts_are_common(verdicts: impl Iterator<Item = bool>) {
    let (held, violated): (Vec<bool>, Vec<bool>) = verdicts.partition(|&it| it);
    assert!(held.len().min(violated.len()) * 8 > held.len() + violated.len());
}

#[test]
fn the_tableau_means_what_a_formula_does_on_a_system_with_one_run() {
    both_verdicts_are_common(seeds(0..300).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let size = rng.usize(1..=5);
        let next = |at| if at + 1 < size { at + 1 } else { seed as usize % size };
        let system = graph(&(0..size).map(|at| (at, [next(at); 2])).collect::<Vec<_>>(), size);
        let atoms = atoms(rng, &system);
        compare(&system, &formula(rng, &atoms, 1 + (seed % 4) as u8), size + 1, seed)
    }));
}

#[test]
fn fairness_rules_out_just_the_unfair_runs() {
    both_verdicts_are_common(seeds(0..200).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let edge = |from: usize| {
            // The last target is outside the domain, and cannot be taken.
            let (one, other) = (rng.usize(..3), rng.usize(..4));
            (from % 3, [one, if rng.u8(..3) == 0 { other } else { one }])
        };
        let mut system = graph(&(0..5).map(edge).collect::<Vec<_>>(), 3);
        let atoms = atoms(rng, &system);
        add_fairness(rng, &mut system, &atoms);
        let claim = formula(rng, &atoms, (seed % 3) as u8);
        compare(&system, &if rng.bool() { Formula::recurring(claim) } else { claim }, 60, seed)
    }));
}

#[test]
fn a_walk_backs_out_of_dead_ends_and_finds_a_long_loop() {
    const SIZE: usize = 300;
    // From each even place it may stray to the last, which no edge leaves.
    let edge = |at: usize| {
        (at, [(at + 1) % SIZE, if at.is_multiple_of(2) { SIZE } else { (at + 1) % SIZE }])
    };
    let system = graph(&Vec::from_iter((0..SIZE).map(edge)), SIZE + 1);
    let (exprs, budget) = (&system.exprs, Budget::unlimited());
    let home =
        Formula::recurring(Formula::Atom(exprs.equal(system.variables[0].symbol, exprs.int(0))));
    let formula = Formula::prefix(hence_logic::Prefix::Not, home);
    let options = Options { engine: Engine::Walk, threads: 1, reduce: false };
    let outcome = check_temporal(&system, &formula, &options, &budget).unwrap().outcome;
    let Outcome::Violated { path, .. } = outcome else { panic!("{outcome:?}") };
    audit_path(&system, &Claim::Temporal(formula), path, &Locator::default(), &budget).unwrap();
}

#[test]
fn engines_agree_with_the_lassos_of_random_systems() {
    both_verdicts_are_common(seeds(0..60).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut system = random::system(seed, Sorts { reals: false, bits: seed % 4 == 1 });
        let atoms = atoms(rng, &system);
        add_fairness(rng, &mut system, &atoms);
        compare(&system, &formula(rng, &atoms, 2), 40, seed)
    }));
}
