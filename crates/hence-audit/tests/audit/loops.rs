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

#[test]
fn a_loop_closes_but_for_what_only_keeps_count() {
    let audit = |before: &str, atom: &str| {
        let model = format!(
            "int n, m, sum[2]; bit a[2];
             active proctype p() {{ do :: d_step {{ {before}; n++; sum[_pid] = n * 2 }} od }}
             ltl p {{ <> ({atom}) }}"
        );
        Case::new("p", &model).audit("| 0")
    };
    assert_eq!(audit("m = n / 2 + 1", "a[0]"), Ok(Violation::Formula));
    assert_eq!(audit("m = 0", "n == 5"), Err(LoopOpen), "the formula reads it");
    assert_eq!(
        audit("m = 0", "sum[0] == 8"),
        Err(LoopOpen),
        "the formula reads what it flows into"
    );
    assert_eq!(audit("m = 1 / (n - 3)", "a[0]"), Err(LoopOpen), "a divisor");
    assert_eq!(audit("m = a[n]", "a[0]"), Err(LoopOpen), "an index");
    assert_eq!(
        audit("m = (n > 3 -> 1 / a[0] : 0)", "a[0]"),
        Err(LoopOpen),
        "it chooses what is evaluated"
    );
    assert_eq!(audit("n < 3", "a[0]"), Err(LoopOpen), "a guard");
}
