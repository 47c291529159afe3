//! `hence abstract`, and the proofs that are written out.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::{assert_unknown, command, compare, folder, run, snapshot, transcript};

const TURNS: [&str; 4] = ["abstract", "refill.hence", "--top", "Turns"];
const DRAIN: [&str; 4] = ["abstract", "refill.hence", "--property", "empties"];

fn turns(flags: &[&'static str]) -> Vec<&'static str> {
    [&TURNS[..], flags].concat()
}

/// The verdicts of a file with this text.
fn verdicts(name: &str, text: &str, flags: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let report = crate::json(&run(&[
        &["check", "--json", folder.path().join(name).to_str().unwrap()],
        flags,
    ]
    .concat()));
    let results = report["properties"].as_array().unwrap().iter();
    results
        .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["verdict"].as_str().unwrap()))
        .collect()
}

fn printed(arguments: &[&str]) -> String {
    let output = run(arguments);
    assert!(output.status.success(), "{}", transcript(&output));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_graph_is_shown_with_its_counterexample() {
    snapshot(
        "abstract_graphs",
        &[
            &turns(&["--property", "ahead"]),
            &turns(&["--property", "ahead", "--predicate", "a == b", "--predicate", "a == b + 1"]),
            &turns(&["--property", "small", "--predicate", "a == 0"]),
            &turns(&["--predicate", "let parity = a % 2", "--to", "dot"]),
        ],
    );
}

#[test]
fn a_drawing_is_headed_by_its_property() {
    let drawing = printed(&turns(&["--property", "ahead", "--refine", "--to", "dot"]));
    assert!(drawing.contains(r#"label="ahead: b <= a""#), "{drawing}");
}

#[test]
fn each_way_to_refine_proves_and_refutes() {
    for by in ["predicates", "nodes"] {
        for learn in ["interpolants", "preconditions"] {
            for (property, verdict) in
                [("ahead", "holds"), ("small", "violated"), ("catches_up", "holds")]
            {
                let flags =
                    ["--json", "--refine", "--by", by, "--learn", learn, "--property", property];
                let report = crate::json(&run(&turns(&flags)));
                assert_eq!(report["properties"][0]["verdict"], verdict, "{flags:?}");
                assert_eq!(report["properties"][0]["evidence"]["audited"], true, "{flags:?}");
                assert_eq!(report["graph"]["nodes"][0]["name"], "n0");
            }
        }
    }
}

#[test]
fn the_finite_model_keeps_the_fairness() {
    let predicates = ["--property", "catches_up", "--predicate", "a == b + 1", "--to"];
    for (form, name, property) in
        [("hence", "a.hence", "catches_up"), ("smv", "a.smv", "spec0"), ("vmt", "a.vmt", "ltl0")]
    {
        for method in ["states", "monomials", "transitions"] {
            let text = printed(&turns(&[&predicates[..], &[form, "--method", method]].concat()));
            assert!(text.contains("p1 = a == b + 1"), "{text}");
            assert_eq!(
                verdicts(name, &text, &["--property", property]),
                [format!("{property} holds")],
                "{text}"
            );
        }
    }
}

#[test]
fn the_reachable_states_serve_as_a_lemma() {
    let lemma = printed(&turns(&[
        "--predicate",
        "a == b",
        "--predicate",
        "a == b + 1",
        "--to",
        "invariant",
    ]));
    let model = fs::read_to_string(folder("tests/models/refill.hence")).unwrap();
    let text =
        format!("{model}extend Turns {{\n{lemma}proof ahead by validity using reachable; }}");
    assert_eq!(verdicts("a.hence", &text, &["--property", "ahead"]), ["ahead holds"]);
}

#[test]
fn a_graph_that_is_stopped_early_is_still_an_abstraction() {
    let flags =
        ["--json", "--property", "ahead", "--predicate", "a == b", "--predicate", "a == b + 1"];
    let report =
        crate::json(&run(&turns(&[&flags[..], &["--predicate", "stop after 1"]].concat())));
    assert_eq!(report["properties"][0]["verdict"], "holds");
    assert_eq!(report["graph"]["nodes"][1]["expanded"], json!(false));
}

#[test]
fn what_is_said_of_some_path_is_refused() {
    assert_unknown(
        &run(&["abstract", "refill.hence", "--json", "--property", "refills"]),
        "speaks of some path",
    );
}

#[test]
fn a_session_ends_in_a_diagram() {
    let mut session = command(&[&DRAIN[..], &["--interactive"]].concat());
    let mut child = session
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = "split n9 by left > 1\nsplit all by left > 1\nundo\nrank left\n";
    child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    compare("abstract_session", &transcript(&child.wait_with_output().unwrap()));
    let proof = printed(&[&DRAIN[..], &["--step", "rank left", "--to", "proof"]].concat());
    assert!(
        proof.contains("by generalized_diagram") && proof.contains("acceptance { rank left; bad"),
        "{proof}"
    );
}

#[test]
fn nodes_are_split_by_their_neighbours() {
    for step in ["split n1 before n0", "split n1 after n0"] {
        let report = crate::json(&run(&turns(&["--json", "--property", "ahead", "--step", step])));
        assert!(report["graph"]["refinements"][0].as_str().unwrap().contains("b < a"), "{report}");
        assert_eq!(report["properties"][0]["verdict"], "holds");
    }
}

#[test]
fn mistakes_are_located() {
    snapshot(
        "abstract_mistakes",
        &[
            &turns(&["--predicate", "c > 0"]),
            &turns(&["--predicate", "a"]),
            &turns(&["--predicate", "a == 0; } system S {"]),
            &turns(&["--property", "ahead", "--step", "rank a"]),
            &turns(&["--property", "ahead", "--method", "transitions", "--refine"]),
            &turns(&["--property", "ahead", "--to", "proof"]),
            &["check", "refill.hence", "--proofs", "refill.hence"],
        ],
    );
}

#[test]
fn what_the_engines_find_is_written_out() {
    let models = [
        ("tests/models/refill.hence", "ic3", &["--top", "Turns"][..], &["ahead", "catches_up"][..]),
        ("../../examples/peterson.pml", "auto", &[], &["mutex"]),
        ("../../examples/fischer.hence", "auto", &[], &["mutex_if_slow"]),
    ];
    for (model, engine, flags, properties) in models {
        let place = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
        let (model, file) = (folder(model), place.path().join("proved.hence"));
        let (model, file) = (model.to_str().unwrap(), file.to_str().unwrap());
        let chosen = Vec::from_iter(properties.iter().flat_map(|&it| ["--property", it]));
        printed(
            &[&["check", model, "--engine", engine, "--proofs", file], flags, &chosen].concat(),
        );
        let report = crate::json(&run(&[&["check", "--json", file][..], &chosen].concat()));
        for result in report["properties"].as_array().unwrap() {
            assert_eq!(
                (&result["verdict"], &result["engine"]),
                (&json!("holds"), &json!("proof")),
                "{model}"
            );
        }
    }
}
