//! Real paths that do not show what they claim.

use hence_audit::{Refusal::*, Violation};

use crate::Case;

#[test]
fn no_failure_in_the_last_move() {
    let text = "byte x; active proctype a() { atomic { assert(!x); assert(x); x = 1 } }";
    let case = Case::new("assertions", text);
    assert!(matches!(case.audit("0 0"), Ok(Violation::Assertion(_))));
    for moves in ["", "0", "0 0 0"] {
        assert_eq!(case.audit(moves), Err(NothingFails));
    }
}

#[test]
fn a_state_that_is_no_deadlock() {
    let case = Case::new(
        "deadlock",
        "byte x; active proctype a() { if :: x = 1; x == 0 :: x = 2; end: x == 0 :: x = 3 fi }",
    );
    assert_eq!(case.audit("0"), Ok(Violation::Deadlock));
    for moves in ["", "0.1", "0.2 0"] {
        assert_eq!(case.audit(moves), Err(NoDeadlock));
    }
}

fn chooser(formula: &str) -> Case {
    let model = "byte x, a[2]; active proctype chooser() { do :: x = 0 :: x = 1 :: x = 2 od }";
    Case::new("p", &format!("{model} ltl p {{ {formula} }}"))
}

#[test]
fn a_run_that_satisfies_the_formula() {
    let case = chooser("[] <> (x == 1)");
    assert_eq!(case.audit("0.1 0 | 0.2 0"), Ok(Violation::Formula));
    assert_eq!(case.audit("| 0.1 0"), Err(Satisfied));
    assert_eq!(case.audit("0.1 | 0 0.1"), Err(Satisfied));
}

#[test]
fn a_prefix_that_could_still_go_well() {
    assert_eq!(chooser("[] (x < 2)").audit("0.1 0.2"), Ok(Violation::Formula));
    assert_eq!(chooser("[] (x < 2)").audit("0.1"), Err(NoBadPrefix));
    assert_eq!(chooser("<> (x == 2)").audit("0.1 0.1"), Err(NoBadPrefix));
}

#[test]
fn an_atom_without_a_value() {
    let refusal = chooser("[] (a[x] == 0)").audit("0.2").unwrap_err();
    assert!(matches!(refusal, Meaningless(_)) && !refusal.is_conclusive());
}

#[test]
fn a_cycle_that_makes_progress() {
    let case = Case::new(
        "progress",
        "bit x; active proctype a() { do :: x = 0 :: x = 1; progress: x = 0 :: x = 1; x == 0 od }",
    );
    assert!(case.audit("| 0").is_ok());
    assert!(case.audit("| 0.1 0").is_err_and(|refusal| refusal.is_conclusive()));
    assert!(case.audit("0.2 |").is_err_and(|refusal| refusal.is_conclusive()));
}
