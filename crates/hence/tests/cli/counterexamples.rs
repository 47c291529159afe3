//! How verdicts and counterexamples are shown.

use crate::{compare, json, run, snapshot};

#[test]
fn all_properties_are_checked_and_summed_up() {
    snapshot("summary", &[&["check", "counter.pml"], &["list", "counter.pml"]]);
}

#[test]
fn a_given_formula_is_checked_alone() {
    snapshot(
        "given",
        &[
            &["check", "counter.pml", "--ltl", "<> (count == 2)"],
            &["check", "counter.pml", "--invariant", "count < 1"],
            &["check", "counter.pml", "--invariant", "count < 1", "--property", "deadlock"],
        ],
    );
}

#[test]
fn messages_processes_and_atomic_steps() {
    snapshot("messages", &[&["check", "messages.pml", "--property", "assertions"]]);
}

#[test]
fn run_time_error() {
    snapshot("run_time_error", &[&["check", "bad_index.pml", "--property", "assertions"]]);
}

#[test]
fn deadlock() {
    snapshot("deadlock", &[&["check", "stuck.pml", "--property", "deadlock"]]);
}

#[test]
fn never_claim() {
    snapshot("never_claim", &[&["check", "claim.pml", "--property", "never"]]);
}

#[test]
fn a_long_trace_is_folded() {
    snapshot("folded", &[&["check", "long.pml", "--property", "assertions"]]);
    let full = run(&["check", "long.pml", "--property", "assertions", "--full-trace"]);
    let text = String::from_utf8(full.stdout).unwrap();
    assert_eq!(text.matches("=> count = ").count(), 100);
}

/// Which lasso is found is the engine's choice, but not whom it starves.
#[test]
fn a_loop_says_whom_it_starves() {
    let hints =
        ["-DALWAYS_READY", "-DSOMETIMES_READY", "-DNEVER_READY", "-DOWN_CHOICE"].map(|case| {
            let output =
                run(&["check", "starved.pml", "--property", "served", "--threads", "1", case]);
            let text = String::from_utf8(output.stdout).unwrap();
            assert!(
                text.contains("the loop starts here") && text.contains("back to step"),
                "{text}"
            );
            let lines = text.lines().skip_while(|line| !line.contains("false of this run")).skip(1);
            let hint: Vec<_> = lines.take_while(|line| !line.contains("state where")).collect();
            format!("{case}\n{}\n", hint.join("\n"))
        });
    compare("starvation", &hints.concat());
}

#[test]
fn results_as_json() {
    let pretty = |arguments| format!("{:#}", json(&run(arguments)));
    compare("check_json", &pretty(&["check", "messages.pml", "--threads", "1", "--json"]));
    compare("list_json", &pretty(&["list", "counter.pml", "--json"]));
}

#[test]
fn a_lasso_as_json() {
    let report = json(&run(&["check", "counter.pml", "--property", "returns", "--json"]));
    let result = &report["properties"][0];
    assert_eq!(result["evidence"]["kind"], "lasso");
    assert_eq!(result["trace"]["loop_start"], result["trace"]["steps"]);
}
