//! Which statements are steps, and where a process can stand.
//!
//! The numbers of states and the verdicts are those of SPIN 6.5.2 with its optimisations off.

use crate::support::Safety::*;
use crate::support::explore;

#[test]
fn removing_a_process_and_printing_are_steps() {
    let model = "init { skip }";
    assert_eq!(explore(model), (3, Safe));
    let model = r#"init { printf("a"); printf("b") }"#;
    assert_eq!(explore(model), (4, Safe));
}

#[test]
fn jumps_after_a_statement_are_no_steps() {
    let model =
        "init { byte x; do :: x < 2 -> x++ :: x == 2 -> break od; goto out; x++; out: x++ }";
    assert_eq!(explore(model), (8, Safe));
}

#[test]
fn a_jump_that_opens_an_option_is_a_step() {
    let model = "init { byte x; do :: break :: x < 1 -> x++ od; if :: goto out fi; out: x++ }";
    assert_eq!(explore(model), (10, Safe));
}

#[test]
fn repeated_skips_in_an_option_collapse() {
    let model = r#"init { byte x; if :: skip; skip; printf("a"); skip; x++; skip; skip fi; skip;
          skip; skip }"#;
    assert_eq!(explore(model), (10, Safe));
}

#[test]
fn a_loop_that_opens_an_option_has_its_own_head() {
    let model = "init { byte x; if :: do :: x < 2 -> x++ :: x == 2 -> x = 0 od :: x == 0 -> assert(x == 0) fi }";
    assert_eq!(explore(model), (10, Safe));
}

#[test]
fn a_false_option_is_never_taken() {
    let model = "init { if :: false -> assert(false) :: skip fi; false }";
    assert_eq!(explore(model), (2, Deadlocks));
}

#[test]
fn else_goes_last_in_its_own_choice() {
    let model = "init { byte x; if :: else -> assert(false) :: x == 0 fi }";
    assert_eq!(explore(model), (3, Safe));
}

#[test]
fn a_nested_else_yields_only_to_earlier_options() {
    let model = "init { byte x; if :: x == 0 :: if :: x == 1 :: else -> assert(false) fi fi }";
    assert_eq!(explore(model), (3, Safe));
    let model = "init { byte x; if :: if :: x == 1 :: else -> assert(false) fi :: x == 0 fi }";
    assert_eq!(explore(model), (4, Fails));
}

#[test]
fn else_wins_over_timeout() {
    let model = "init { if :: timeout -> assert(false) :: else fi; timeout }";
    assert_eq!(explore(model), (4, Safe));
}

#[test]
fn an_atomic_that_blocks_loses_control() {
    let model = "byte x
        active proctype A() { atomic { x = 1; x == 2; x = 3; x = 4 } }
        active proctype B() { x == 1; x = 2; assert(x != 3) }";
    assert_eq!(explore(model), (10, Safe));
}

#[test]
fn a_goto_keeps_control_only_into_an_atomic() {
    let model = "byte x
        active proctype A() { atomic { x = 1; goto on }; atomic { x = 5; on: x = 2;
          x = 3 } }
        active proctype B() { assert(x != 1) }";
    assert_eq!(explore(model), (7, Safe));
    let model = "byte x
        active proctype A() { atomic { x = 1; goto on }; on: atomic { x = 2; x = 3 } }
        active proctype B() { assert(x != 1) }";
    assert_eq!(explore(model), (10, Fails));
}

#[test]
fn a_d_step_takes_its_first_enabled_option() {
    let model = "init { byte x; d_step { if :: x = 1 :: x = 2 fi;
          do :: x < 5 -> x++ :: x > 0 -> break od; x++ };
          assert(x == 6) }";
    assert_eq!(explore(model), (4, Safe));
}

#[test]
fn a_d_step_does_not_yield_to_its_siblings() {
    let model = "chan c = [1] of { byte }
        init { byte x; c!7;
         if :: x = 9 :: d_step { if :: c!1 :: c?8 :: c?7 -> x = 1 :: x = 2 :: else -> x = 3 fi } fi;
         assert(x == 9 || x == 1) }";
    assert_eq!(explore(model), (8, Safe));
}

#[test]
fn an_escape_interrupts_an_atomic_but_no_d_step() {
    let model = "init { byte x; atomic { x++; x++; x++ } unless { x == 1 }; assert(x == 1) }";
    assert_eq!(explore(model), (4, Safe));
    let model = "init { byte x; { d_step { x++; x++ }; x++ } unless { x == 1 }; assert(x == 3) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn the_outer_escape_wins() {
    let model = "init { byte x, y; { { x++; x++ } unless { x == 1 -> y = 1 } }
          unless { x == 1 -> y = 2 }; assert(y == 2) }";
    assert_eq!(explore(model), (6, Safe));
}

#[test]
fn a_label_can_name_a_block_with_its_escape() {
    let model = "init { byte x; again: { x++; x = x % 3; goto again } unless { x == 2 };
          assert(x == 2) }";
    assert_eq!(explore(model), (7, Safe));
}

#[test]
fn for_counts_past_its_range() {
    let model = "init { byte i, a[3]; for (i : 1 .. 3) { skip }; assert(i == 4);
          for (i in a) { a[i] = i; if :: i == 1 -> break :: else fi };
          assert(i == 1) }";
    assert_eq!(explore(model), (23, Safe));
}

#[test]
fn for_rotates_a_channel() {
    let model = "typedef M { byte v }
        chan c = [3] of { M }
        init { M m; byte sum; m.v = 1; c!m; m.v = 2; c!m; for (m in c) { sum = sum + m.v };
          assert(sum == 3 && c?[1]) }";
    assert_eq!(explore(model), (19, Safe));
}

#[test]
fn select_is_one_step_only_when_small_and_plain() {
    let model = "init { byte x; select (x : 1 .. 3) }";
    assert_eq!(explore(model), (5, Safe));
    let model = "init { byte x; select (x : 1 .. 1 + 2) }";
    assert_eq!(explore(model), (10, Safe));
    let model = "init { byte x_y; select (x_y : 1 .. 3) }";
    assert_eq!(explore(model), (10, Safe));
    let model = "init { byte x; select (x : 0 .. 40) }";
    assert_eq!(explore(model), (124, Safe));
    let model = "inline pick() { select (x : 1 .. 3) }
        init { byte x; pick() }";
    assert_eq!(explore(model), (10, Safe));
}

#[test]
fn each_call_of_an_inline_has_its_own_labels() {
    let model = "byte x
        inline climb(n) { skip; up: x++; if :: x < n -> goto up :: else fi }
        init { climb(2); climb(4); assert(x == 4) }";
    assert_eq!(explore(model), (13, Safe));
}

#[test]
fn an_end_label_excuses_waiting() {
    let model = "init { end_wait: false }";
    assert_eq!(explore(model), (1, Safe));
    let model = "init { skip; end: goto on; on: false }";
    assert_eq!(explore(model), (3, Deadlocks));
}

#[test]
fn a_mark_at_the_start_of_an_option_goes_to_its_target() {
    let model = "init { if :: end: skip; false fi }";
    assert_eq!(explore(model), (2, Safe));
    let model = "init { byte x; if :: end: x == 1 fi }";
    assert_eq!(explore(model), (1, Deadlocks));
    let model = "init { byte x; atomic { end: do :: x == 1 od } }";
    assert_eq!(explore(model), (1, Deadlocks));
}

#[test]
fn pc_value_counts_as_spin_does() {
    let model = "byte x
        active proctype P() { x++; if :: x++ :: x++ fi; atomic { x++; x++ };
          do :: x > 9 od }
        active proctype Q() { pc_value(0) == 1; pc_value(0) == 4; pc_value(0) == 8;
          pc_value(0) == 10; assert(false) }";
    assert_eq!(explore(model), (16, FailsAndDeadlocks));
}
