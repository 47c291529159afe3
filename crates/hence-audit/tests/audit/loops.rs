//! Traces whose loop is no loop, or that stop where no observer can see.

use hence_audit::{Refusal::*, Violation};
use hence_model::{Budget, Trace};

use crate::{Case, trace};

fn blinker() -> Case {
    Case::new(
        "p",
        "byte x; active proctype a() { do :: atomic { x = 1; x = 2 }; x = 0 od }
         ltl p { <> (x == 1) }",
    )
}

#[test]
fn a_loop_that_does_not_close() {
    assert_eq!(blinker().audit("| 0 0 0"), Ok(Violation::Formula));
    assert_eq!(blinker().audit("0 0 | 0 0 0"), Ok(Violation::Formula));
    assert_eq!(blinker().audit("| 0 0"), Err(LoopOpen));
    assert_eq!(blinker().audit("| 0 0 0 0"), Err(LoopOpen));
}

#[test]
fn a_loop_or_an_end_inside_a_step() {
    assert_eq!(blinker().audit("0 | 0 0 0"), Err(LoopInsideStep));
    assert_eq!(blinker().audit("0"), Err(EndsInsideStep));
}

#[test]
fn a_loop_beyond_the_trace() {
    let beyond = Trace { loop_start: Some(4), ..trace("0 0 0") };
    assert_eq!(blinker().audit_with(beyond, None, &Budget::unlimited()), Err(LoopOutside));
}

#[test]
fn standing_still_before_the_run_has_ended() {
    let case = Case::new("p", "byte x; active proctype a() { x = 1 } ltl p { <> (x == 2) }");
    assert_eq!(case.audit("0 0 |"), Ok(Violation::Formula));
    assert_eq!(case.audit("0 |"), Err(NotHalted));
    assert_eq!(case.audit("|"), Err(NotHalted));
}

#[test]
fn a_loop_against_a_safety_property() {
    let case = Case::new("deadlock", "bit x; active proctype a() { x == 1 }");
    assert_eq!(case.audit(""), Ok(Violation::Deadlock));
    assert_eq!(case.audit("|"), Err(NeedlessLoop));
}
