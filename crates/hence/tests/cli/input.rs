//! Bad input: exit status 2, and a message that says where.

use std::fs;

use crate::{run, snapshot, transcript};

#[test]
fn files_and_formats() {
    snapshot(
        "formats",
        &[
            &["check", "missing.pml"],
            &["list", "helpers.h"],
            &["list", "helpers.h", "--format", "promela"],
            &["list", "counter.pml", "--format", "spin"],
        ],
    );
}

#[test]
fn flags_that_cannot_be_honoured() {
    snapshot(
        "flags",
        &[
            &["check", "counter.pml", "--engine", "zones"],
            &["check", "counter.pml", "--top", "main"],
            &["check", "counter.pml", "--property", "deadlok"],
            &["check", "counter.pml", "--property", "xyz"],
            &["check", "counter.pml", "--evidence", "counter.pml"],
        ],
    );
}

#[test]
fn bad_values_of_flags() {
    let cases = ["--timeout=-1", "--timeout=nan", "--memory=lots", "--memory=0", "--threads=0"];
    for flag in cases.into_iter().chain(["--fair-unit=transition"]) {
        assert_eq!(run(&["check", "counter.pml", flag]).status.code(), Some(2), "{flag}");
    }
}

#[test]
fn an_error_is_traced_through_inlines_and_includes() {
    snapshot("traced", &[&["check", "undeclared.pml"]]);
}

#[test]
fn an_error_in_a_given_formula() {
    snapshot("bad_formula", &[&["check", "counter.pml", "--ltl", "[] (cuont < 3)"]]);
}

#[test]
fn a_fault_in_the_initial_state() {
    snapshot("initial_fault", &[&["check", "bad_start.pml"]]);
}

fn complaint_about(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.pml");
    fs::write(&path, text).unwrap();
    let output = run(&["check", path.to_str().unwrap()]);
    assert_eq!(output.status.code(), Some(2), "{}", transcript(&output));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_huge_line_is_trimmed_and_keeps_its_column() {
    let filler = "skip; ".repeat(20_000);
    let complaint = complaint_about(&format!("init {{ {filler}nothing = 1; {filler}}}"));
    assert!(complaint.len() < 1000 && complaint.contains("model.pml:1:120008"), "{complaint}");
}

#[test]
fn control_characters_stay_text() {
    let complaint = complaint_about("init { /* \u{1b}[2J \u{9b} \u{202e} */ nothing = 1 }");
    assert!(complaint.contains("\u{fffd}[2J \u{fffd} \u{fffd}"), "{complaint}");
    let output = run(&["check", "counter.pml", "--property", "\u{1b}[2J"]);
    assert!(transcript(&output).contains(r"`\u{1b}[2J`"));
}
