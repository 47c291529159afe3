//! Written proofs: what is told of them, their switches, their cache and their evidence.

use std::fs;

use serde_json::{Value, json};

use crate::evidence::Saved;
use crate::{assert_unknown, folder, run, snapshot, transcript};

const COUNTDOWN: [&str; 3] = ["countdown.hence", "--top", "Countdown"];

fn ends(flags: &[&str]) -> std::process::Output {
    run(&[&["check", "--json", "--property", "ends"], &COUNTDOWN[..], flags].concat())
}

#[test]
fn a_proof_says_what_it_rests_on() {
    let check = [&["check", "--property", "ends"], &COUNTDOWN[..]].concat();
    snapshot("written_proof", &[&check, &[&check[..], &["--assume", "floor"]].concat()]);
    let result = &crate::json(&ends(&[]))["properties"][0];
    assert_eq!(result["evidence"], json!({"kind": "proof", "audited": true, "path": null}));
    assert_eq!(result["proof"]["rests_on"][1], json!({"kind": "axiom", "name": "moves"}));
    assert_eq!(result["proof"]["conditions"][0], json!({"name": "cover", "standing": "met"}));
}

#[test]
fn a_failure_has_small_states_and_an_offer() {
    let properties = ["--property", "quiet", "--property", "helped", "--property", "stops"];
    snapshot("failed_proof", &[&[&["check", "countdown.hence"], &properties[..]].concat()]);
}

#[test]
fn a_failure_names_its_node_and_its_step() {
    let output = ends(&["--without", "moves"]);
    assert_unknown(&output, "the proof fails at `consecution ticking tick`");
    let failure = &crate::json(&output)["properties"][0]["proof"]["failures"][0];
    assert_eq!((&failure["node"], &failure["step"]), (&json!("ticking"), &json!("tick")));
    assert_eq!(failure["findings"][0], "the rank rises");
    assert_eq!(failure["states"][0][0], json!({"name": "step", "value": "-1"}));
}

#[test]
fn lemmas_are_switched_off_or_assumed_by_name() {
    assert_unknown(&ends(&["--without", "floor"]), "the proof fails at `cover`");
    assert_unknown(&ends(&["--assume", "floor"]), "only assumed");
    for flag in ["--without", "--assume"] {
        let output = ends(&[flag, "flor"]);
        assert!(output.status.code() == Some(2) && transcript(&output).contains("`floor`"));
    }
}

#[test]
fn a_named_engine_ignores_the_proof() {
    let output = run(&["check", "countdown.hence", "--property", "quiet", "--engine", "ic3"]);
    assert!(output.status.success(), "{}", transcript(&output));
}

#[test]
fn contradictory_axioms_prove_nothing() {
    let check = ["check", "absurd.hence", "--property", "rises"];
    snapshot("absurd_axioms", &[&check, &[&check[..], &["--without", "fixed"]].concat()]);
}

#[test]
fn a_finite_proof_needs_no_solver() {
    let example = folder("../../examples/peterson_proved.hence");
    let nowhere = tempfile::tempdir().unwrap();
    let mut check = crate::command(&["check", example.to_str().unwrap(), "--property", "gets_in"]);
    for variable in ["PATH", "HOME", "XDG_DATA_HOME"] {
        check.env(variable, nowhere.path());
    }
    let output = check.output().unwrap();
    assert!(transcript(&output).contains("proof audited"), "{}", transcript(&output));
}

#[test]
fn an_edit_rechecks_only_what_it_touches() {
    let place = tempfile::tempdir().unwrap();
    let (model, cache) = (place.path().join("edited model.hence"), place.path().join("cache"));
    let check = |text: &str| {
        fs::write(&model, text).unwrap();
        let paths = [model.to_str().unwrap(), "--cache", cache.to_str().unwrap()];
        let flags = ["check", "--json", "--top", "Countdown", "--property", "ends"];
        crate::json(&run(&[&flags[..], &paths].concat()))["properties"][0].clone()
    };
    let standing = |result: &Value, name: &str| {
        let mut conditions = result["proof"]["conditions"].as_array().unwrap().iter();
        conditions.find(|it| it["name"] == name).unwrap()["standing"].clone()
    };
    let (cover, tick) = ("cover", "helpful ticking tick");
    let text = fs::read_to_string(folder("tests/models/countdown.hence")).unwrap();
    let first = check(&text);
    assert_eq!([standing(&first, cover), standing(&first, tick)], ["met", "met"]);
    let edited = check(
        &text
            .replace("x - step else", "x - 1 else")
            .replace("armed", "on")
            .replace("unon", "unarmed"),
    );
    assert_eq!([standing(&edited, cover), standing(&edited, tick)], ["cached", "met"]);
    assert_eq!(
        (&edited["verdict"], &edited["evidence"]["audited"]),
        (&json!("holds"), &json!(false))
    );
    let broken = check(&text.replace("x - step else", "x else"));
    assert_eq!([standing(&broken, cover), standing(&broken, tick)], ["cached", "broken"]);
}

#[test]
fn a_new_property_leaves_the_others_cached() {
    let place = tempfile::tempdir().unwrap();
    let (model, cache) = (place.path().join("model.hence"), place.path().join("cache"));
    let standings = |before: &str| {
        let text = format!(
            "system S {{
               var x, y: int = 0;
               action up {{ x := x + 1; y := y + 2; }}
               {before}
               invariant near: (x + y > 5 -> x > 0) && x + y == 3 * x;
               proof near by invariance;
             }}"
        );
        fs::write(&model, text).unwrap();
        let paths = [model.to_str().unwrap(), "--cache", cache.to_str().unwrap()];
        let result =
            crate::json(&run(&[&["check", "--json", "--property", "near"], &paths[..]].concat()));
        let mut conditions =
            result["properties"][0]["proof"]["conditions"].as_array().unwrap().iter();
        conditions.find(|it| it["name"] == "consecution up").unwrap()["standing"].clone()
    };
    assert_eq!(standings(""), "met");
    assert_eq!(standings("invariant other: x < 77;"), "cached");
}

#[test]
fn a_diagram_is_drawn_with_its_standing() {
    let graph = [&["graph", "--property", "ends"], &COUNTDOWN[..]].concat();
    let no_diagram = ["graph", "countdown.hence", "--property", "quiet"];
    snapshot("diagram", &[&graph, &[&graph[..], &["--without", "moves"]].concat(), &no_diagram]);
}

/// Never regenerate this sample: files that users have saved must stay valid.
#[test]
fn evidence_has_the_certificates_of_the_lemmas() {
    let sample = || Saved::sample("countdown.proof.version1.json");
    sample().expect(&COUNTDOWN, 0, "`ends` holds");
    sample().expect(&[&COUNTDOWN[..], &["--without", "moves"]].concat(), 1, "refused");
    let cases = [
        ("/lemmas", json!({}), "no certificate for the lemma `floor`"),
        ("/lemmas/floor", json!({"depth": 1, "lemmas": []}), "rule out"),
        ("/property", json!("floor"), "no proof of `floor`"),
    ];
    for (field, value, words) in cases {
        sample()
            .edited(|file| *file.pointer_mut(field).unwrap() = value)
            .expect(&COUNTDOWN, 1, words);
    }
}
