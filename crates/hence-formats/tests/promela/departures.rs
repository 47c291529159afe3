//! Models that SPIN refuses, stops on, or gets wrong.

use crate::support::Safety::*;
use crate::support::{assert_safe, explore};

#[test]
fn a_late_array_is_filled_on_each_pass() {
    assert_safe("init { skip; byte a[3] = 7, b[2] = { 1, 2 }; assert(a[2] == 7 && b[1] == 2) }");
    assert_safe("init { do :: byte a[2]; assert(a[1] == 0); a[1] = 1 od }");
}

#[test]
fn globals_are_initialised_in_the_order_of_the_text() {
    assert_safe("int a = 3; byte b = a; init { assert(b == 3) }");
}

#[test]
fn a_run_time_error_violates_the_assertions() {
    assert_eq!(explore("init { byte a[2], i = 2; a[i] = 1 }"), (1, Fails));
    assert_eq!(explore("init { byte x; x = 1 / x }"), (1, Fails));
    assert_eq!(explore("init { byte x; d_step { x++; x == 0 } }"), (1, Fails));
    assert_eq!(explore("chan c = [1] of { byte, byte }; init { c!1 }"), (1, Fails));
    let rendezvous = "chan c = [0] of { bit }; init { d_step { c!1; skip } }";
    assert_eq!(explore(rendezvous), (1, Fails));
}

#[test]
fn hidden_variables_are_part_of_the_state() {
    assert_eq!(explore("hidden byte x; init { do :: x++ :: assert(x < 3) od }"), (256, Fails));
}

#[test]
fn loops_without_a_condition_are_steps() {
    assert_eq!(explore("init { do :: skip od }"), (1, Safe));
    assert_eq!(explore("init { here: goto here }"), (1, Safe));
}

#[test]
fn a_block_can_start_with_a_label() {
    assert_safe("init { byte x; atomic { end: x == 1; x++ } }");
    assert_safe("inline f() { up: x++; if :: x < 3 -> goto up :: else fi }\nbyte x; init { f() }");
}

#[test]
fn a_jump_can_leave_a_d_step() {
    assert_eq!(
        explore("init { byte x; do :: d_step { x++; break } od; assert(x == 1) }"),
        (4, Safe)
    );
}

#[test]
fn a_channel_can_be_declared_late() {
    assert_safe("init { skip; chan c = [1] of { byte }; c!1; c?1 }");
}

#[test]
fn a_local_can_hide_a_global() {
    assert_safe("byte x = 1; init { { byte x = 2; assert(x == 2) }; assert(x == 1) }");
}

#[test]
fn wide_values_wrap_as_ints() {
    assert_safe(
        "init { unsigned u : 32 = -1; byte n = 33; assert(u == -1 && 1 << n == 2 && 0xff == 255) }",
    );
}

#[test]
fn a_remote_label_in_an_inline_names_each_call() {
    assert_safe(
        "byte x; inline visit() { x++; inside: x++ }
        active proctype P() { visit(); visit(); end: false }
        active proctype Q() { assert(P@inside == x % 2) }",
    );
}
