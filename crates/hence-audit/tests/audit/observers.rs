//! Runs that a never claim does not forbid.

use hence_audit::{Refusal::*, Violation};

use crate::Case;

fn claim(body: &str) -> Case {
    let model = "byte x; active proctype chooser() { do :: x = 0 :: x = 1 :: x = 2 od }";
    Case::new("never", &format!("{model} never {{ {body} }}"))
}

#[test]
fn a_claim_that_has_not_ended() {
    let case = claim("do :: x < 2 :: x == 1 -> break od; x == 2");
    assert!(matches!(case.audit("0.1 0.2"), Ok(Violation::Observer(_))));
    assert_eq!(case.audit("0.1"), Err(NotForbidden));
    assert_eq!(case.audit("0.2 0.1 0.2"), Err(NotForbidden), "it blocks at the first 2");
}

#[test]
fn a_violation_does_not_excuse_a_false_loop() {
    assert_eq!(claim("x == 0").audit("| 0.1"), Err(LoopOpen));
}

#[test]
fn an_accepting_place_that_is_left_for_good() {
    let case = claim("do :: x < 3 :: x == 1 -> break od; accept: do :: x == 1 od");
    assert_eq!(case.audit("0.1 | 0.1"), Ok(Violation::AcceptingCycle));
    assert_eq!(case.audit("| 0.1 0.1 0"), Err(NotForbidden));
    assert_eq!(case.audit("0.1 0.1 0.1"), Err(NotForbidden), "there is no loop");
}

#[test]
fn a_claim_may_need_several_rounds_of_the_loop() {
    let cycle = claim("again: x == 0; x == 0; accept: x == 0; goto again");
    assert_eq!(cycle.audit("| 0"), Ok(Violation::AcceptingCycle));
    let end = claim("x == 0; x == 0; x == 0; x == 0");
    assert!(matches!(end.audit("| 0"), Ok(Violation::Observer(_))));
    let once = claim("x == 0; x == 0; accept: x == 0; do :: x == 0 od");
    assert_eq!(once.audit("| 0"), Err(NotForbidden));
}

#[test]
fn an_accepting_process_outside_the_loop() {
    let text = "bit x; active proctype a() { do :: x = 0 :: x = 1; accept: x = 0 od }";
    let case = Case::new("acceptance", text);
    assert!(case.audit("| 0.1 0").is_ok());
    assert!(case.audit("0.1 0 | 0").is_err_and(|refusal| refusal.is_conclusive()));
}
