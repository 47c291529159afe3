//! Signs that a property holds for a poor reason.

use crate::{json, run};

/// The line and message of each warning about `property`, which must hold.
fn warnings(model: &str, property: &str) -> Vec<String> {
    let report = json(&run(&["check", model, "--property", property, "--json"]));
    assert_eq!(report["properties"][0]["verdict"], "holds");
    let warnings = report["warnings"].as_array().unwrap().iter();
    warnings
        .map(|it| format!("{}: {}", it["at"]["line"], it["message"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_premise_that_comes_true_draws_none() {
    assert_eq!(warnings("vacuous.pml", "drains"), [""; 0]);
}

#[test]
fn time_that_cannot_diverge() {
    let broken = "null: the property is broken only where time diverges on no fair run";
    assert_eq!(warnings("timelock.hence", "early")[0], broken);
    // This question gets only a few seconds, which a busy machine may miss.
    let is_told =
        |_| warnings("timelock.hence", "bounded") == ["null: time diverges on no fair run"];
    assert!((0..10).any(is_told));
}

#[test]
fn a_premise_that_is_never_true() {
    assert_eq!(warnings("vacuous.pml", "never_asked"), ["12: this premise is never true"]);
}

#[test]
fn an_assumption_that_no_run_meets() {
    let expected = "13: no fair run at all meets this assumption";
    assert_eq!(warnings("vacuous.pml", "never_still"), [expected]);
}

#[test]
fn an_unreachable_statement_unless_it_leads_to_assert_false() {
    let expected = "7: no process ever executes this statement of `pump`";
    assert_eq!(warnings("vacuous.pml", "assertions"), [expected]);
}

#[test]
fn a_run_time_error_beside_a_property_that_holds() {
    let found = warnings("faulty_branch.pml", "stays_done");
    let expected = "6: a step with a run-time error was left out";
    assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{found:?}");
}
