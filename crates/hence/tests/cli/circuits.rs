//! Circuits, and the engines that work on bits.

use std::fs;

use crate::{command, compare, json, run, snapshot, transcript};

fn verdicts(arguments: &[&str]) -> Vec<String> {
    let output = run(&[&["check", "--json"], arguments].concat());
    let properties = json(&output)["properties"].as_array().unwrap().clone();
    properties.iter().map(|it| it["verdict"].as_str().unwrap().into()).collect()
}

#[test]
fn what_is_shown() {
    snapshot(
        "circuits",
        &[
            &["list", "shift.aag"],
            &["check", "memory.btor2", "--engine", "bmc"],
            &["check", "shift.aag", "--invariant", "data"],
            &["convert", "shift.aag", "--to", "aiger"],
            &["convert", "memory.btor2", "--to", "btor2"],
            &["convert", "tank.vmt", "--to", "aiger"],
        ],
    );
}

#[test]
fn a_counterexample_is_saved_as_a_witness_and_a_waveform() {
    let folder = tempfile::tempdir().unwrap();
    let (name, read) =
        (folder.path().to_str().unwrap(), |it| fs::read_to_string(folder.path().join(it)).unwrap());
    run(&["check", "memory.btor2", "--engine", "bmc", "--threads", "1", "--evidence", name]);
    compare("witness", &(read("bad0.wit") + &read("bad0.vcd")));

    run(&["check", "shift.aag", "--engine", "bmc", "--property", "bad0", "--evidence", name]);
    let witness = read("bad0.wit");
    let lines: Vec<&str> = witness.lines().collect();
    let ["1", "b0", "000" | "001", "10", "10", "00" | "10", "."] = lines[..] else {
        panic!("{witness}")
    };
}

#[test]
fn a_given_property_has_no_witness() {
    let folder = tempfile::tempdir().unwrap();
    let name = folder.path().to_str().unwrap();
    run(&["check", "shift.aag", "--invariant", "!near", "--evidence", name]);
    let exists = |it| folder.path().join(it).exists();
    assert!(exists("invariant.vcd") && !exists("invariant.wit"));
}

#[test]
fn no_solver_is_needed_for_bits() {
    for engine in ["auto", "ic3", "bdd"] {
        for (model, property) in [("shift.aag", "bad1"), ("rare_worker.pml", "assertions")] {
            let mut command =
                command(&["check", model, "--property", property, "--engine", engine]);
            let output = command
                .args(["--timeout", "60"])
                .env("HENCE_Z3", "no such solver")
                .output()
                .unwrap();
            assert!(output.status.success(), "{engine}: {}", transcript(&output));
        }
    }
}

#[test]
fn a_conversion_keeps_each_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("shift.aag", &[][..]),
        ("memory.btor2", &[]),
        ("../verdicts/last_step.btor2", &[]),
        ("rare_worker.pml", &["--property", "assertions", "--property", "idle"]),
        ("starved.pml", &["--ltl", "[] <> true"]),
        ("starved.pml", &["--ltl", "<> false"]),
    ];
    for (model, flags) in cases {
        let expected = verdicts(&[&[model], flags].concat());
        for (format, file) in [("aiger", "a.aig"), ("aiger", "a.aag"), ("btor2", "a.btor2")] {
            let path = folder.path().join(file);
            let path = path.to_str().unwrap();
            let output = run(&[&["convert", model, "--to", format, "-o", path], flags].concat());
            assert!(output.status.success(), "{}", transcript(&output));
            assert_eq!(verdicts(&[path]), expected, "{model} as {file}");
        }
    }
}

#[test]
fn the_evidence_for_many_properties_is_folded() {
    let file = tempfile::Builder::new().suffix(".aag").tempfile().unwrap();
    fs::write(&file, format!("aag 1 0 1 0 0 21\n2 2\n{}3\n", "2\n".repeat(20))).unwrap();
    let text = transcript(&run(&["check", file.path().to_str().unwrap()]));
    assert_eq!(text.matches("it requires").count(), 16, "{text}");
    assert!(text.contains("`bad20` is violated") && text.contains("5 more results"), "{text}");
}
