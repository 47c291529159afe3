//! Traces that are not paths of the program.

use std::time::Instant;

use hence_audit::{Refusal::*, Violation};
use hence_model::{Budget, FaultKind, Stop};

use crate::{Case, trace};

#[test]
fn a_move_that_is_blocked_or_does_not_exist() {
    let case = Case::new(
        "assertions",
        "bit go; active proctype a() { go = 1 } active proctype b() { go == 1; assert(false) }",
    );
    assert!(matches!(case.audit("0 1 1"), Ok(Violation::Assertion(_))));
    assert_eq!(case.audit("1 1"), Err(NotEnabled(1)));
    assert_eq!(case.audit("0 1 1.1"), Err(NotEnabled(3)));
    assert_eq!(case.audit("0 7 1"), Err(NotEnabled(2)));
}

#[test]
fn a_move_that_breaks_into_an_atomic_sequence() {
    let case = Case::new(
        "assertions",
        "byte x; active proctype a() { atomic { x = 1; x = 2 } } active proctype b() { assert(!x) }",
    );
    assert!(case.audit("0 0 1").is_ok());
    assert_eq!(case.audit("0 1"), Err(NotEnabled(2)));
}

#[test]
fn a_handshake_without_its_receiver() {
    let case = Case::new(
        "assertions",
        "chan c = [0] of { bit };
         active proctype a() { c ! 1; assert(false) }
         active proctype right() { c ? 1 }
         active proctype wrong() { c ? 0 }",
    );
    assert!(case.audit("0>1 0").is_ok());
    assert_eq!(case.audit("0 0"), Err(NotEnabled(1)));
    assert_eq!(case.audit("0>2 0"), Err(NotEnabled(1)));
}

#[test]
fn going_on_after_a_run_time_error() {
    let case = Case::new("assertions", "byte x; active proctype a() { x = 1 / x; assert(false) }");
    assert!(matches!(case.audit("0"), Ok(Violation::Fault(_))));
    assert_eq!(case.audit("0 0"), Err(Faulty(1, FaultKind::DivisionByZero)));
}

#[test]
fn without_time_the_auditor_cannot_tell() {
    let case = Case::new("assertions", "active proctype a() { assert(false) }");
    let spent = Budget::new(Some(Instant::now()), 0, Default::default());
    let refusal = case.audit_with(trace("0"), None, &spent).unwrap_err();
    assert!(refusal == Stopped(Stop::Time) && !refusal.is_conclusive());
}
