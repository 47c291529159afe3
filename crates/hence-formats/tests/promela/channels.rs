//! Messages, rendezvous and traces.
//!
//! The numbers of states and the verdicts are those of SPIN 6.5.2 with its optimisations off.
//! SPIN stops where a trace is violated, so there only the verdict is its own.

use crate::support::Safety::*;
use crate::support::explore;

#[test]
fn fields_truncate() {
    let model = "chan c = [1] of { bit, byte }
        init { int a, b; c!2,257; c?a,b; assert(a == 0 && b == 1) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn a_lone_bit_field_is_a_byte() {
    let model = "chan c = [1] of { bit }
        init { byte x; c!2; c?x; assert(x == 2) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn sorted_sends_and_random_receives() {
    let model = "chan c = [3] of { byte, byte }
        init { byte i, a[3]; c!!2,5; c!!1,9; c!!2,1; c??2,i; assert(i == 1);
         c?<i,_>; assert(len(c) == 2 && c??[eval(i + 1),5]); c?i,a[i]; assert(a[1] == 9) }";
    assert_eq!(explore(model), (11, Safe));
}

#[test]
fn parentheses_group_fields() {
    let model = "mtype = { ping, pong }
        chan c = [2] of { mtype, short, bool }
        init { bool b; c!ping(-1, true); if :: c?pong(_, _) -> assert(false) :: c?ping(-1, b) fi;
          assert(b) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn structures_travel_in_messages_and_arguments() {
    let model = "typedef P { byte a[2]; short s }
        typedef Q { byte n; short m }
        chan c = [1] of { P, byte }
        proctype R(Q q; byte k) { assert(q.m == 300 && k == 2) }
        init { P p, r; Q q; p.a[1] = 3; p.s = 300; c!p,1; c?r,1; assert(r.a[1] == 3);
          q.m = r.s; run R(q, 2) }";
    assert_eq!(explore(model), (11, Safe));
}

#[test]
fn channels_travel_in_messages() {
    let model = "chan ask = [0] of { chan }
        active proctype Server() { chan back; end: do :: ask?back -> back!7 od }
        active [2] proctype Client() { chan mine = [1] of { byte }; ask!mine; mine?7 }";
    assert_eq!(explore(model), (27, Safe));
}

#[test]
fn messages_left_behind_are_no_deadlock() {
    let model = "chan c = [1] of { byte }
        init { nfull(c) && empty(c); c!1; full(c) && nempty(c) }";
    assert_eq!(explore(model), (5, Safe));
}

#[test]
fn no_process_meets_itself() {
    let model = "chan c = [0] of { byte }
        init { empty(c) && nfull(c); if :: c!1 :: c?1 fi }";
    assert_eq!(explore(model), (2, Deadlocks));
}

#[test]
fn in_a_handshake_control_goes_to_the_receiver() {
    let model = "chan c = [0] of { byte }; byte x
        active proctype S() { atomic { c!1; assert(x == 2) } }
        active proctype R() { atomic { c?x; x++ } }";
    assert_eq!(explore(model), (6, Safe));
}

#[test]
fn else_fires_beside_a_receive_but_not_a_send() {
    let model = "chan c = [0] of { byte }
        active proctype S() { end: c!1 }
        active proctype R() { if :: c?1 :: else -> assert(false) fi }";
    assert_eq!(explore(model), (7, Fails));
    let model = "chan c = [0] of { byte }
        active proctype S() { if :: c!1 :: else -> assert(false) fi }
        active proctype R() { c?1 }";
    assert_eq!(explore(model), (4, Safe));
}

#[test]
fn a_trace_follows_events() {
    let model = "chan c = [2] of { byte }; chan d = [1] of { byte }
        trace { end: do :: c!1; c?1; c!2; c?_ od }
        init { c!1; d!5; c?_; c!2; c?_ }";
    assert_eq!(explore(model), (7, Safe));
    let model = "chan c = [2] of { byte }
        trace { end: do :: c!1; c!2 od }
        init { c!1; c!1 }";
    assert_eq!(explore(model), (4, Fails));
}

#[test]
fn a_trace_tells_the_channels_of_an_array_apart() {
    let model = "chan c[3] = [1] of { byte }
        trace { c[0]!1; c[1]!2 }
        init { c[2]!9; c[0]!1; c[1]!2 }";
    assert_eq!(explore(model), (5, Safe));
    let model = "chan c[3] = [1] of { byte }
        trace { c[0]!1; c[1]!1 }
        init { c[1]!1; c[0]!1 }";
    assert_eq!(explore(model), (4, Fails));
}

#[test]
fn an_unfinished_trace_is_not_at_rest() {
    let model = "chan c = [2] of { byte }
        trace { c!1; c!2 }
        init { c!1; end: false }";
    assert_eq!(explore(model), (2, Deadlocks));
}

#[test]
fn a_notrace_is_violated_at_its_end() {
    let model = "chan c = [3] of { byte }
        notrace { c!1; c!2 }
        init { c!1; c!2 }";
    assert_eq!(explore(model), (4, Fails));
    let model = "chan c = [3] of { byte }
        notrace { c!1; c!2 }
        init { c!1; c!1; c!2; end: false }";
    assert_eq!(explore(model), (4, Safe));
}
