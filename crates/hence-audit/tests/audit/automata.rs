//! Real runs that an automaton of the good runs does not reject.

use hence_audit::{Refusal::*, Violation};

use crate::Case;

/// Edge `i` of the only process sets `x` to `i`.
const CHOOSER: &str =
    "byte x, a[2]; active proctype chooser() { do :: x = 0 :: x = 1 :: x = 2 od }";

fn case(model: &str, acceptance: &str, body: &str) -> Case {
    let header = r#"HOA: v1 Start: 0 AP: 3 "x == 0" "x == 1" "a[x] == 0""#;
    Case::with_automaton(
        model,
        &format!("{header} Acceptance: {acceptance} --BODY-- {body} --END--"),
    )
}

#[test]
fn a_prefix_on_which_a_run_is_alive() {
    let even = case(CHOOSER, "0 t", "State: 0 [0] 1 State: 1 [t] 0");
    assert_eq!(even.audit("0 0.1"), Ok(Violation::Formula));
    assert_eq!(even.audit("0.1"), Err(NoBadPrefix));
    assert_eq!(even.audit("0.1 0 0.2"), Err(NoBadPrefix));
}

#[test]
fn a_loop_that_the_automaton_needs_two_rounds_for() {
    let even = case(CHOOSER, "0 t", "State: 0 [0] 1 State: 1 [t] 0");
    assert_eq!(even.audit("| 0.1 0 0"), Ok(Violation::Formula));
    assert_eq!(even.audit("| 0.1 0"), Err(Satisfied));
    assert_eq!(even.audit("| 0"), Err(Satisfied));
}

#[test]
fn a_loop_with_one_accepting_run_among_others() {
    let settles = case(CHOOSER, "1 Inf(0)", "State: 0 [t] 0 [t] 1 State: 1 {0} [1] 1");
    assert_eq!(settles.audit("| 0.1 0.1 0"), Ok(Violation::Formula));
    assert_eq!(settles.audit("0.2 0.1 | 0.1"), Err(Satisfied));
}

#[test]
fn a_loop_that_meets_every_set() {
    let both = case(CHOOSER, "2 Inf(0) & Inf(1)", "State: 0 [t] 0 [0] 0 {0} [1] 0 {1}");
    assert_eq!(both.audit("0.1 0 | 0.2 0"), Ok(Violation::Formula));
    assert_eq!(both.audit("| 0.1 0"), Err(Satisfied));
}

#[test]
fn a_run_that_ends_in_a_good_state() {
    let model = "byte x, a[2]; active proctype once() { if :: x = 1 :: x = 2 fi; end: false }";
    let often = case(model, "1 Inf(0)", "State: 0 [t] 0 [1] 0 {0}");
    assert_eq!(often.audit("0.1 |"), Ok(Violation::Formula));
    assert_eq!(often.audit("0 |"), Err(Satisfied));
}

#[test]
fn a_proposition_without_a_value() {
    assert!(matches!(case(CHOOSER, "0 t", "State: 0 [2] 0").audit("0.2"), Err(Meaningless(_))));
}
