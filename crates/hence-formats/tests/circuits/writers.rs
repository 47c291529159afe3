//! Random circuits and guarded commands are written, and read back.

use fastrand::Rng;
use hence_formats::write;
use hence_logic::Budget;
use hence_logic::fol::{Expr, Value};
use hence_model::system::{Certificate, Claim, Domain, State, System, Transition, random};

use crate::{distances, read};

/// It has one input, three latches and a bad state, and may have a constraint.
fn circuit(rng: &mut Rng) -> System {
    let constraints = rng.usize(..2);
    let mut text = format!("aag 9 1 3 0 5 1 {constraints}\n2\n");
    for latch in [4, 6, 8] {
        text += &format!("{latch} {} {}\n", rng.usize(2..20), [0, 0, 1, latch][rng.usize(..4)]);
    }
    (0..=constraints).for_each(|at| text += &format!("{}\n", 2 * rng.usize(5..10) + at));
    for gate in [10, 12, 14, 16, 18] {
        text += &format!("{gate} {} {}\n", rng.usize(2..gate), rng.usize(2..gate));
    }
    read(true, text).unwrap()
}

/// With a second start, and with a bounded counter that only a second transition moves.
fn commands(rng: &mut Rng) -> System {
    let mut system = circuit(rng);
    let (exprs, latches) = (system.exprs.clone(), system.symbols());
    let id = system.declare("n", hence_logic::fol::Sort::Int, Domain::between(1, 3), None);
    let count = system.variable(id).symbol;
    system.starts.push(system.starts[0].clone());
    for start in &mut system.starts {
        start.assignments.push((id, exprs.int(rng.usize(..3))));
    }
    let mut command = hence_model::system::Command::guarded(latches[rng.usize(..3)]);
    command.assignments.push((id, exprs.add(count, exprs.int(1))));
    system.transitions.push(Transition { command, ..system.transitions[0].clone() });
    let Claim::Safe(failures) = &mut system.goals[0].claim else { unreachable!() };
    let bad = &mut failures[0].command.guard;
    let is_top = exprs.equal(count, exprs.int(3));
    *bad = if rng.bool() { exprs.and([*bad, is_top]) } else { is_top };
    system
}

#[test]
fn failures_keep_their_distances() {
    let (mut rng, budget, mut seen) = (Rng::with_seed(1), Budget::unlimited(), Vec::new());
    for round in 0..60 {
        let system = if round % 2 == 0 { circuit(&mut rng) } else { commands(&mut rng) };
        let (goals, expected) = ([&system.goals[0]], distances(&system));
        let copy = match round % 3 {
            0 => read(false, write::btor2(&system, &goals, &budget).unwrap().text),
            kind => read(true, write::aiger(&system, &goals, kind == 1, &budget).unwrap().0),
        };
        assert_eq!(distances(&copy.unwrap()), expected, "round {round}");
        seen.extend(expected);
    }
    assert!(seen.contains(&None) && seen.iter().any(|distance| *distance > Some(1)));
}

/// Certifaiger's base and step: whatever the inputs, if they meet the constraints.
fn is_inductive(system: &System) -> bool {
    let Claim::Safe(failures) = &system.goals[0].claim else { unreachable!() };
    let (fails, count) = (|it: &State| random::fails(system, it, failures), system.variables.len());
    let (step, bad) = (&system.transitions[0].command, &failures[0].command);
    let state = |code: usize| (0..count).map(|at| Some(Value::from(code >> at & 1 == 1))).collect();
    let is_kept = |state: State| {
        system.successors(&state, step, 2).unwrap().iter().all(|(inputs, next)| {
            system.attempt(&state, bad, inputs) != hence_model::system::Attempt::Blocked
                || !fails(next)
        })
    };
    let starts = system.successors(&system.no_state(), &system.starts[0], 8).unwrap();
    !starts.iter().any(|it| fails(&it.1)) && (0..1 << count).map(state).all(is_kept)
}

#[test]
fn a_witness_circuit_is_inductive_in_one_step_if_its_proof_is_in_several() {
    // A constraint lets only zeros into a shift register, whose last latch is bad.
    let model = read(true, "aag 4 1 3 0 0 1 1\n2\n4 2\n6 4\n8 6\n8\n3\n").unwrap();
    let Claim::Safe(failures) = &model.goals[0].claim else { unreachable!() };
    let (exprs, latches) = (&model.exprs, model.symbols());
    let is_accepted = |clear: &[usize], depth| {
        let lemmas: Vec<Expr> = clear.iter().map(|&at| exprs.not(latches[at])).collect();
        let proof = Certificate { leans_on_goal: true, ..Certificate::new(lemmas, depth) };
        let bytes = write::witness_circuit(&model, failures, &proof, &Budget::unlimited());
        is_inductive(&read(true, bytes.unwrap()).unwrap())
    };
    assert!(is_accepted(&[0, 1], 1) && is_accepted(&[1], 2) && is_accepted(&[], 3));
    assert!(!is_accepted(&[1], 1) && !is_accepted(&[], 2));
}
