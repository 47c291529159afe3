//! `hence simulate`.

use std::io::Write;
use std::process::Stdio;

use crate::{command, compare, run, snapshot, transcript};

#[test]
fn each_way_to_stop() {
    let simulate = |model| ["simulate", model, "--seed", "1"];
    snapshot(
        "simulation_endings",
        &[
            &simulate("counter.pml"),
            &simulate("messages.pml"),
            &simulate("bad_index.pml"),
            &simulate("stuck.pml"),
            &["simulate", "dice.pml", "--seed", "1", "--steps", "4"],
        ],
    );
}

#[test]
fn the_printed_seed_gives_the_same_run() {
    let with_seed = |seed: &str| transcript(&run(&["simulate", "dice.pml", "--seed", seed]));
    let first = transcript(&run(&["simulate", "dice.pml"]));
    let seed = first.split("--seed ").nth(1).unwrap().split('`').next().unwrap();
    assert_eq!(with_seed(seed), first);
    assert!(first.contains("stopped after 1,000 steps"), "{first}");

    let [one, other] = ["1", "2"].map(with_seed);
    assert!(one.lines().skip(1).take(50).ne(other.lines().skip(1).take(50)));
}

#[test]
fn what_a_model_prints() {
    snapshot(
        "prints",
        &[
            &["simulate", "prints.pml", "--seed", "1", "--output-only"],
            &["check", "prints.pml", "--property", "assertions"],
        ],
    );
}

#[test]
fn what_a_simulation_cannot_honour_is_refused() {
    snapshot(
        "simulation_flags",
        &[&["simulate", "dice.pml", "--fair"], &["simulate", "dice.pml", "--ltl", "[] face"]],
    );
}

fn by_hand(model: &str, input: &str) -> String {
    let mut command = command(&["simulate", model, "--interactive"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    transcript(&child.wait_with_output().unwrap())
}

#[test]
fn choosing_undoing_and_quitting() {
    compare("by_hand", &by_hand("dice.pml", "u\n3\n2\nu\nv\n0\n4\nwhat\nq\n1\n"));
}

#[test]
fn a_failure_can_be_undone_and_the_input_may_just_end() {
    let to_the_failure = "1\n".repeat(6);
    compare("by_hand_failure", &by_hand("messages.pml", &to_the_failure));
    assert!(by_hand("messages.pml", &(to_the_failure + "u")).ends_with("[exit 0]"));
}
