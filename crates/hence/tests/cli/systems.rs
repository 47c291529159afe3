//! Models that are transition systems. Which engine answers first is a matter of time, so those with
//! a snapshot are finite or name their engine.

use crate::{assert_unknown, json, run, snapshot, transcript};

#[test]
fn proofs_and_paths() {
    snapshot(
        "system_proofs",
        &[
            &["check", "strides.vmt", "--engine", "kind"],
            &["check", "strides.vmt", "--engine", "kind", "--property", "invar0", "--json"],
            &["check", "countdown.smt2", "--engine", "bmc"],
            &["check", "toggle.vmt"],
            &["check", "turns.hence"],
        ],
    );
}

#[test]
fn what_does_not_apply_is_refused() {
    snapshot(
        "system_refusals",
        &[
            &["check", "no_property.vmt"],
            &["check", "toggle.vmt", "--fair"],
            &["check", "toggle.vmt", "--top", "Main"],
            &["check", "toggle.vmt", "--invariant", "(and low hihg)"],
            &["check", "toggle.vmt", "--property", "live1", "--engine", "imc"],
            &["graph", "tank.vmt", "--states"],
        ],
    );
}

#[test]
fn each_engine_can_be_named() {
    let provers = ["symbolic", "kind", "imc", "ic3", "ic3ia", "kind-ia", "invariants"];
    let refuters = ["symbolic", "bmc", "kind", "imc", "ic3", "ic3ia", "bmc-ia", "accelerate"];
    let cases = [(&provers[..], "invar0", "holds"), (&refuters, "invar1", "violated")];
    for (engines, property, verdict) in cases {
        for &engine in engines {
            let flags = ["--engine", engine, "--property", property, "--json"];
            let report = json(&run(&[&["check", "strides.vmt"], &flags[..]].concat()));
            let result = &report["properties"][0];
            assert_eq!(result["verdict"], verdict, "{engine}");
            assert_eq!(result["evidence"]["audited"], true, "{engine}");
            assert!(engine == "symbolic" || result["engine"] == engine, "{engine}: {result}");
        }
    }
}

#[test]
fn a_search_of_infinitely_many_states_proves_nothing() {
    assert_unknown(&run(&["check", "tank.vmt", "--engine", "explicit", "--json"]), "only some");
    let output = run(&["check", "strides.vmt", "--engine", "explicit", "--json"]);
    let results = &json(&output)["properties"];
    assert_eq!([&results[0]["verdict"], &results[1]["verdict"]], ["unknown", "violated"]);
}

#[test]
fn invariants_need_no_property() {
    let found = json(&run(&["invariants", "../verdicts/two_loops.smt2", "--json"]));
    let lemmas = found["invariants"].as_array().unwrap();
    assert!(lemmas.iter().any(|lemma| lemma.as_str().unwrap().contains("2 * i")), "{found}");
    assert!(transcript(&run(&["invariants", "tank.vmt"])).starts_with("level "));
}

#[test]
fn simulations_and_graphs() {
    snapshot(
        "system_exploring",
        &[
            &["simulate", "strides.vmt", "--steps", "2", "--seed", "1"],
            &["simulate", "countdown.smt2", "--seed", "1"],
            &["graph", "toggle.vmt", "--states"],
            &["graph", "countdown.smt2"],
        ],
    );
}

#[test]
fn evidence_is_sought_for_what_a_search_has_shown() {
    let folder = tempfile::tempdir().unwrap();
    let kind = |flags: &[&str]| {
        let report = json(&run(&[&["check", "toggle.vmt", "--json"], flags].concat()));
        report["properties"][0]["evidence"]["kind"].clone()
    };
    assert_eq!(kind(&[]), "exhaustive");
    assert_eq!(kind(&["--evidence", folder.path().to_str().unwrap()]), "invariant");
}

#[test]
fn promela_on_the_symbolic_engines() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--engine", "symbolic", "--json", "--evidence", folder.path().to_str().unwrap()];
    for (condition, verdict) in [("count < 9", "holds"), ("count < 1", "violated")] {
        let check = ["check", "counter.pml", "--invariant", condition];
        let result = &json(&run(&[&check[..], &flags].concat()))["properties"][0];
        assert_eq!(result["verdict"], verdict);
        let audit = run(&["audit", "counter.pml", result["evidence"]["path"].as_str().unwrap()]);
        assert!(audit.status.success(), "{}", transcript(&audit));
    }
}

#[test]
fn invariants_of_promela_mind_a_process_that_is_seldom_started() {
    let output = run(&["invariants", "rare_worker.pml"]);
    let text = transcript(&output);
    assert!(output.status.success() && text.contains("worker"), "{text}");
    assert!(!text.lines().any(|line| line == "worked == 0"), "{text}");
}

#[test]
fn no_time_is_no_bad_input() {
    for model in ["tank.vmt", "counter.pml"] {
        for engine in ["auto", "ic3"] {
            let output = run(&["check", model, "--engine", engine, "--timeout", "0", "--json"]);
            assert_unknown(&output, "out of time");
        }
        assert_eq!(run(&["invariants", model, "--timeout", "0"]).status.code(), Some(3));
    }
}

#[test]
fn a_property_that_is_asked_for_by_both_its_names_is_checked_once() {
    let output =
        run(&["check", "named.smv", "--json", "--property", "good", "--property", "spec0"]);
    assert_eq!(json(&output)["properties"].as_array().unwrap().len(), 1);
}
