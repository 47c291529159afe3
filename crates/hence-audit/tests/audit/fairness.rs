//! Loops that starve a task.

use hence_audit::Refusal;
use hence_model::Strength::{Strong, Weak};
use hence_model::Unit::{Process, Transition};
use hence_model::{Budget, Fairness};

use crate::{Case, trace};

/// The process for whose sake the loop is refused, under weak and strong fairness to processes,
/// and then to transitions.
fn starved(processes: &str, moves: &str) -> [Option<usize>; 4] {
    let text = format!("bit x, y; chan c = [0] of {{ bit }}; {processes} ltl p {{ <> y }}");
    let case = Case::new("p", &text);
    let kinds = [(Weak, Process), (Strong, Process), (Weak, Transition), (Strong, Transition)];
    kinds.map(|(strength, unit)| {
        match case.audit_with(trace(moves), Some(Fairness { strength, unit }), &Budget::unlimited())
        {
            Ok(_) => None,
            Err(Refusal::Unfair(task)) => Some(task.process),
            Err(other) => panic!("{other}"),
        }
    })
}

const BLINKER: &str = "active proctype blinker() { do :: x = 1 - x od }";

#[test]
fn a_process_that_is_always_enabled() {
    let processes = format!("{BLINKER} active proctype other() {{ do :: y = 0 od }}");
    assert_eq!(starved(&processes, "1 | 0 0"), [Some(1); 4]);
    assert_eq!(starved(&processes, "| 0 1 0"), [None; 4]);
}

#[test]
fn a_process_that_is_enabled_at_times() {
    let processes = format!("{BLINKER} active proctype other() {{ x == 1 }}");
    assert_eq!(starved(&processes, "| 0 0"), [None, Some(1), None, Some(1)]);
}

#[test]
fn a_choice_that_is_never_made() {
    let with = |option| format!("active proctype a() {{ do :: x = 1 - x :: {option} od }}");
    assert_eq!(starved(&with("y = 1"), "| 0 0"), [None, None, Some(0), Some(0)]);
    assert_eq!(starved(&with("x == 1"), "| 0 0"), [None, None, None, Some(0)]);
}

#[test]
fn states_inside_a_step_do_not_count() {
    let with = |condition| {
        format!(
            "active proctype a() {{ do :: atomic {{ x = 1; x = 0 }} od }}
             active proctype b() {{ {condition} }}"
        )
    };
    assert_eq!(starved(&with("x == 0"), "| 0 0"), [Some(1); 4]);
    assert_eq!(starved(&with("x == 1"), "| 0 0"), [None; 4]);
}

#[test]
fn a_receiver_has_its_turn_in_a_handshake() {
    let processes = "active proctype a() { do :: c ! 0 od }
                     active proctype b() { do :: c ? 0 :: y = 1 od }";
    assert_eq!(starved(processes, "| 0>1"), [None, None, Some(1), Some(1)]);
}

#[test]
fn a_run_that_ends_is_fair() {
    assert_eq!(starved("active proctype a() { x = 1 }", "0 0 |"), [None; 4]);
}
