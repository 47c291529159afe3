//! Starting, scheduling and inspecting processes.
//!
//! The numbers of states and the verdicts are those of SPIN 6.5.2 with its optimisations off.

use crate::support::Safety::*;
use crate::support::explore;

#[test]
fn pids_follow_the_text() {
    let model = "active proctype A() { assert(_pid == 0) }
        init { assert(_pid == 1) }
        active [2] proctype B(byte n) { assert(_pid > 1 && n == 0) }";
    assert_eq!(explore(model), (31, Safe));
}

#[test]
fn a_pid_is_reused_once_the_younger_are_gone() {
    let model = "proctype P() { skip }
        init { byte a, b; a = run P(); _nr_pr == 1; b = run P(); assert(a == 1 && b == 1) }";
    assert_eq!(explore(model), (12, Safe));
}

#[test]
fn run_can_name_a_later_proctype() {
    let model = "init { run Late(257, 2) }
        proctype Late(byte a, b) { byte sum = a + b; assert(sum == 3) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn the_higher_priority_runs_until_it_blocks() {
    let model = "byte x
        active proctype Low() { assert(x == 2); x = 3 }
        active proctype High() priority 3 { x++; x++; x == 3 }";
    assert_eq!(explore(model), (8, Safe));
}

#[test]
fn priorities_can_change() {
    let model = "byte x
        proctype P() { assert(_priority == 4); x++; set_priority(_pid, 1); x++ }
        init priority 2 { run P() priority 4; assert(x == 1 && get_priority(1) == 1);
          _priority = 1 }";
    assert_eq!(explore(model), (10, Safe));
}

#[test]
fn provided_is_tested_before_each_step() {
    let model = "byte x
        active proctype P() provided (x < 2) { x++; x++; x++ }";
    assert_eq!(explore(model), (3, Deadlocks));
}

#[test]
fn remote_references_see_labels_and_locals() {
    let model = "active [2] proctype P() { byte n[2]; n[1] = _pid + 1; here: skip; end: false }
        active proctype Q() { end: atomic { P[1]@here -> assert(P[1]:n[1] == 2) } }";
    assert_eq!(explore(model), (21, Safe));
}

#[test]
fn a_remote_reference_makes_a_goto_a_step() {
    let model = "active proctype P() { skip; there: goto on; on: skip }
        active proctype Q() { end: P@there -> assert(false) }";
    assert_eq!(explore(model), (14, Fails));
}

#[test]
fn last_is_part_of_the_state() {
    let model = "byte x
        active [2] proctype P() { d_step { x++; x = x + _last }; x++ }";
    assert_eq!(explore(model), (27, Safe));
}

#[test]
fn enabled_asks_about_another_process() {
    let model = "byte x
        active proctype P() { x == 1 }
        active proctype Q() { assert(!enabled(0)); atomic { x = 1; assert(enabled(0)) } }";
    assert_eq!(explore(model), (7, Safe));
}

#[test]
fn a_d_proctype_must_not_choose() {
    let model = "active D_proctype P() { byte x; if :: x == 0 :: x == 1 :: else fi }";
    assert_eq!(explore(model), (3, Safe));
}

#[test]
fn a_d_proctype_that_chooses_fails() {
    let model = "active D_proctype P() { byte x; if :: x == 0 :: x < 1 fi }";
    assert_eq!(explore(model).1, Fails);
}
