//! Control flow, channels and deadlock.

use crate::support::{assert_search, system, violated};

#[test]
fn a_test_is_a_step_and_a_loop_is_none() {
    assert_search("process P { loop { skip; skip; } }", 2, "");
    assert_search("var x: 0..2 = 0; process P { while x < 2 { x := x + 1; } }", 6, "");
    assert_search("var b: bool; process P { if b { skip; } else if !b { } }", 6, "");
    assert_search("process P { } invariant p: P@end;", 1, "");
}

#[test]
fn a_branch_is_taken_with_its_first_statement() {
    let members = "process P { s: select { a: await false; skip; } or { b: skip; c: skip; } }
        invariant same: (P@s <-> P@a) && (P@s <-> P@b); invariant stays: !P@(c | end);";
    assert_search(members, 3, "stays");
}

#[test]
fn a_loop_that_starts_a_branch_does_not_choose_again() {
    let members =
        "var x: 0..2 = 0; process P { select { loop { x := 1; } } or { await x == 1; x := 2; } }
        invariant p: x < 2;";
    assert_search(members, 2, "");
}

#[test]
fn parallel_branches_interleave_and_join() {
    let members = "var x: 0..3 = 0; process P { loop {
          parallel { a: x := x + 1; } and { b: x := x + 2; } and { }
          c: atomic { assert x == 3; x := 0; } } }
        invariant apart: !(P@a && P@b); invariant joined: P@c -> !P@(a | b);";
    assert_search(members, 6, "apart");
}

#[test]
fn atomic_is_enabled_only_if_it_can_finish() {
    assert_search("var x: 0..1 = 0; process P { atomic { x := 1; await x == 0; } }", 1, "deadlock");
}

#[test]
fn processes_of_an_array_have_their_own_variables() {
    let members = "process P[i: 1..2] { var x: 0..4 = i; var y: 0..4 = x; y := y + x; }
        var k: 1..2; invariant p: P[k].y == if P[k]@end then 2 * k else k;";
    assert_search(members, 8, "");
}

#[test]
fn a_semaphore_excludes() {
    let model = |free: u8| {
        system(&format!(
            "var s: nat = {free}; process P[i: 1..3] {{ loop {{ request s; c: critical; release s; }} }}
            invariant mutex: forall i, j: 1..3 :: i != j -> !(P[i]@c && P[j]@c);"
        ))
    };
    assert_eq!([0, 1, 2].map(|free| violated(&model(free))), ["deadlock", "", "mutex"]);
}

#[test]
fn channels_keep_their_order() {
    let verdict = |ty: &str| {
        violated(&system(&format!(
            "var c: {ty}; process A {{ send c(1); send c(2); send c(3); }}
            process B {{ var x, y: 0..3 = 0; receive c(x); receive c(y); assert x == 1 && y == 2; receive c(x); }}
            invariant empty: len(c) == 0; invariant short: len(c) <= 2;"
        )))
    };
    assert_eq!(verdict("chan<1..3>[0]"), "");
    assert_eq!(verdict("chan<1..3>[2]"), "empty");
    assert_eq!(verdict("chan<1..3>"), "empty short");
    assert_eq!(verdict("lossy chan<1..3>[2]"), "assertions deadlock empty");
    assert_eq!(verdict("lossy chan<1..3>[0]"), "assertions deadlock");
    assert_eq!(verdict("chan<1..2>[2]"), "assertions deadlock empty");
}

#[test]
fn a_rendezvous_needs_another_thread_on_the_same_channel() {
    let channels = "var c: [0..1 -> chan<bool>[0]]; var x: bool = false;";
    let search =
        |rest: &str, count, names| assert_search(&format!("{channels} {rest}"), count, names);
    search("process P { select { send c[0](true); } or { receive c[0](x); } }", 1, "deadlock");
    search("process P[i: 1..2] { select { send c[0](true); } or { receive c[0](x); } }", 2, "");
    search("process P { parallel { send c[0](true); } and { receive c[0](x); } assert x; }", 5, "");
    search(
        "var k: 0..1; process P { send c[k](true); } process Q { receive c[1](x); }",
        3,
        "deadlock",
    );
    search("var k: int = 2; process P { send c[k](true); }", 1, "assertions deadlock");
}

#[test]
fn deadlock_looks_at_all_choices_but_not_at_the_environment() {
    let stuck = "var x: 0..3; process P { await false; }";
    assert_search(&format!("{stuck} action a(v: 0..3) when v >= x {{ }}"), 4, "");
    assert_search(&format!("{stuck} action a(v: 0..3) when v > x {{ }}"), 4, "deadlock");
    assert_search(&format!("{stuck} action a changes x: x' == 3 - x;"), 4, "");
    assert_search(&format!("{stuck} action a changes x: x' == x + 1;"), 4, "deadlock");
    assert_search("in go: bool; process P { await go; }", 4, "deadlock");
}
