//! `hence convert`.

use std::process::Output;

use crate::{json, run, snapshot, transcript, z3};

/// What `convert` says, and what `then` makes of the file that it writes.
fn converted<T>(arguments: &[&str], format: &str, then: impl FnOnce(&str) -> T) -> (String, T) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("copy").with_extension(format.replace("horn", "smt2"));
    let path = path.to_str().unwrap();
    let output = run(&[&["convert", "--to", format, "-o", path], arguments].concat());
    assert!(output.status.success(), "{}", transcript(&output));
    (transcript(&output), then(path))
}

/// The verdict on the last property.
fn verdict(output: &Output) -> String {
    let report = json(output);
    report["properties"].as_array().unwrap().last().unwrap()["verdict"].as_str().unwrap().into()
}

#[test]
fn what_is_written() {
    let convert = |format| ["convert", "toggle.vmt", "--to", format];
    snapshot("convert", &[&convert("vmt"), &convert("horn"), &convert("hence")]);
}

#[test]
fn a_property_keeps_its_verdict_in_each_format() {
    let cases = [
        ("strides.vmt", "invar0", "holds"),
        ("strides.vmt", "invar1", "violated"),
        ("rare_worker.pml", "assertions", "holds"),
        ("rare_worker.pml", "idle", "violated"),
        ("countdown.smt2", "query", "violated"),
        ("../verdicts/two_loops.smt2", "query", "holds"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (model, property, verdict) in cases {
        for (format, file) in [("vmt", "a.vmt"), ("horn", "a.smt2"), ("hence", "a.hence")] {
            let path = folder.path().join(file);
            let path = path.to_str().unwrap();
            let output =
                run(&["convert", model, "--property", property, "--to", format, "-o", path]);
            assert!(output.status.success(), "{}", transcript(&output));
            let status = run(&["check", path]).status.code();
            assert_eq!(status, Some((verdict == "violated").into()), "{model} as {format}");
        }
    }
}

#[test]
fn a_slice_past_the_end_is_no_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slice.hence");
    let path = path.to_str().unwrap();
    run(&["convert", "../regressions/slice_past_the_end.vmt", "--to", "hence", "-o", path]);
    for (property, status) in [("assertions", 0), ("invar0", 1)] {
        let output = run(&["check", path, "--property", property]);
        assert_eq!(output.status.code(), Some(status), "{}", transcript(&output));
    }
}

#[test]
fn fairness_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    for format in ["vmt", "hence"] {
        let path = folder.path().join(format!("turns.{format}"));
        let path = path.to_str().unwrap();
        run(&["convert", "turns.hence", "--property", "returns", "--to", format, "-o", path]);
        let output = run(&["check", path]);
        assert!(output.status.success(), "{}", transcript(&output));
    }
}

#[test]
fn a_never_claim_keeps_its_verdict_with_and_without_fairness() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("claim.vmt");
    let path = path.to_str().unwrap();
    for (flags, status) in [(&[][..], 1), (&["--fair"], 0)] {
        let model = [&["long_step.pml", "--property", "never"], flags].concat();
        run(&[&["convert", "--to", "vmt", "-o", path], &model[..]].concat());
        let direct = [&["check", "--engine", "bdd"], &model[..]].concat();
        for output in [run(&["check", path]), run(&direct)] {
            assert_eq!(output.status.code(), Some(status), "{}", transcript(&output));
        }
    }
}

#[test]
fn an_import_sees_only_settled_states_and_takes_any_index() {
    for (property, status) in
        [("never", 1), ("rests", 0), ("outside", 1), ("stays", 0), ("primed", 3)]
    {
        let output = run(&["check", "long_step.hence", "--property", property]);
        assert_eq!(output.status.code(), Some(status), "{}", transcript(&output));
    }
}

#[test]
fn the_language_keeps_monitors_families_and_recursion() {
    for (model, property, expected) in [
        ("events", "remembers", "holds"),
        ("events", "has_a_default", "violated"),
        ("events", "foresees", "holds"),
        ("events", "step_is_no_place", "violated"),
        ("every_process", "few", "violated"),
        ("every_process", "own_flag", "holds"),
        ("open_width", "masked", "holds"),
        ("open_width", "shifted", "holds"),
        ("open_width", "toggles", "violated"),
        ("recursion", "divides", "holds"),
        ("recursion", "gaps", "holds"),
        ("recursion", "totals", "violated"),
    ] {
        let model = [&format!("../verdicts/{model}.hence"), "--property", property];
        let check = |path: &str| run(&["check", path, "--json", "--property", property]);
        assert_eq!(verdict(&converted(&model, "hence", check).1), expected, "{property}");
    }
}

#[test]
fn open_bounds_keep_their_verdicts_under_fairness() {
    for (property, expected) in [("slow", "holds"), ("fast", "violated"), ("passes", "holds")] {
        for format in ["hence", "vmt"] {
            let model = ["../verdicts/open_bounds.hence", "--property", property];
            let output = converted(&model, format, |path| run(&["check", path, "--json"])).1;
            assert_eq!(verdict(&output), expected, "{property} as {format}");
        }
    }
}

#[test]
fn only_the_language_has_fairness_for_an_open_number_of_processes() {
    let model = ["../verdicts/every_process.hence", "--ltl", "eventually raised == N"];
    let read = |path: &str| std::fs::read_to_string(path).unwrap();
    let (said, text) = converted(&model, "hence", read);
    assert!(!said.contains("left out") && text.contains("just action `P.raise`["), "{said}{text}");
    assert!(converted(&model, "vmt", read).0.contains("`ltl` is left out"));
}

#[test]
fn z3_decides_the_horn_clauses() {
    for (model, property, expected) in [
        ("opaque.hence", "second", "sat"),
        ("opaque.hence", "back", "unsat"),
        // Only a universe of one value refutes the first, and only a larger one the second.
        ("opaque.hence", "differ", "unsat"),
        ("opaque.hence", "same", "unsat"),
        ("opaque.hence", "low", "sat"),
        ("opaque.hence", "lower", "unsat"),
        ("opaque.hence", "grows", "sat"),
        ("opaque.hence", "grows_strictly", "unsat"),
        ("../verdicts/recursion.hence", "small", "unsat"),
        ("../verdicts/recursion.hence", "has_no_two", "unsat"),
    ] {
        let answer = converted(&[model, "--property", property], "horn", |it| z3(it.as_ref())).1;
        assert_eq!(answer.trim(), expected, "{property}");
    }
}

#[test]
fn a_conversion_that_may_differ_or_cannot_be_read_gets_a_warning() {
    let recursive = ["../verdicts/recursion.hence", "--property", "small"];
    let stalling = ["../regressions/claim_outlasts_a_step.pml", "--property", "never"];
    for (model, format, words) in [
        (recursive, "vmt", "`sum` is recursive"),
        (recursive, "horn", "`sum` is recursive"),
        (stalling, "vmt", "may never be completed"),
    ] {
        let said = converted(&model, format, |_| ()).0;
        assert!(said.contains(words), "{said}");
    }
    assert!(!converted(&["long_step.pml"], "vmt", |_| ()).0.contains("never be completed"));
}

#[test]
fn the_model_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("toggle.vmt");
    std::fs::copy(crate::folder("tests/models/toggle.vmt"), &path).unwrap();
    let path = path.to_str().unwrap();
    assert_eq!(run(&["convert", path, "--to", "horn", "-o", path]).status.code(), Some(2));
    assert_eq!(json(&run(&["list", path, "--json"]))["properties"][1]["name"], "live1");
}
