//! `hence sat`.

use std::fs;

use crate::{assert_unknown, json, run, snapshot, transcript};

const VALVE: &str = "../../../../examples/valve.hence";

/// What is said of a formula with this text.
fn sat(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a formula.pltl");
    fs::write(&path, text).unwrap();
    transcript(&run(&["sat", path.to_str().unwrap()]))
}

/// Never regenerate these samples: they fix the field `consistency`, and what the reader builds.
#[test]
fn saved_witnesses_and_proofs_are_worded_as_such() {
    snapshot(
        "satisfiability_evidence",
        &[
            &["replay", "blink.ltl", "blink.version1.json"],
            &["audit", "starving.ltl", "starving.version1.json"],
            &["audit", "starving.ltl", "blink.version1.json"],
            &["replay", "demands.hence", "--top", "Pulse", "demands.version1.json"],
            &["list", "blink.ltl"],
        ],
    );
}

#[test]
fn verdicts_have_evidence_that_can_be_audited_later() {
    let cases: [(&[&str], _, _); 5] = [
        (&["blink.ltl"], "sat", "`formula` is satisfiable"),
        (&["starving.ltl"], "unsat", "`formula` is unsatisfiable"),
        (&[VALVE], "unsat", "`consistency` is unsatisfiable"),
        (&["demands.hence", "--top", "Pulse"], "sat", "`consistency` is satisfiable"),
        (&["demands.hence", "--top", "Steady"], "sat", "`consistency` is satisfiable"),
    ];
    for (model, verdict, words) in cases {
        let folder = tempfile::tempdir().unwrap();
        let flags = ["sat", "--json", "--evidence", folder.path().to_str().unwrap()];
        let output = run(&[&flags, model].concat());
        let result = &json(&output)["properties"][0];
        assert_eq!((result["verdict"].as_str(), output.status.code()), (Some(verdict), Some(0)));
        assert_eq!(result["trace"]["failure"]["kind"] == "witness", verdict == "sat");
        let saved = result["evidence"]["path"].as_str().unwrap();
        let audit = transcript(&run(&[&["audit"], model, &[saved]].concat()));
        assert!(audit.starts_with("accepted") && audit.contains(words), "{audit}");
    }
    assert_unknown(&run(&["sat", "starving.ltl", "--timeout", "0", "--json"]), "out of time");
}

#[test]
fn inconsistent_requirements_get_a_minimal_conflict() {
    let cases: [(&[&str], &[u64]); 3] = [
        (&[VALVE], &[7, 8, 10]),
        (&["demands.hence", "--top", "Answers"], &[8, 10, 11]),
        (&["demands.hence", "--top", "Stillborn"], &[]),
    ];
    for (model, lines) in cases {
        let conflict = &json(&run(&[&["sat", "--json"], model].concat()))["conflict"];
        let members = conflict["assumptions"].as_array().unwrap().iter();
        assert_eq!(Vec::from_iter(members.map(|it| it["at"]["line"].as_u64().unwrap())), lines);
        assert_eq!(conflict["minimal"], true);
    }
    let text = transcript(&run(&["sat", VALVE]));
    assert!(text.contains("valve.hence:8   always eventually open"), "{text}");
}

#[test]
fn a_conflict_is_minimal_only_if_every_subset_is_decided() {
    let arguments = ["sat", "demands.hence", "--top", "Undecided"];
    let text = transcript(&run(&arguments));
    assert!(text.contains("may not be minimal") && text.contains("may not be needed"), "{text}");
}

#[test]
fn what_does_not_apply_is_refused() {
    snapshot(
        "satisfiability_refusals",
        &[
            &["check", "blink.ltl"],
            &["list", "blink.ltl", "--ltl", "p"],
            &["sat", "blink.ltl", "--invariant", "p"],
            &["sat", "blink.ltl", "--fair"],
            &["sat", "toggle.vmt"],
            &["check", VALVE, "--property", "consistency"],
        ],
    );
}

#[test]
fn mistakes_and_doubtful_groupings_are_located() {
    let cases = [
        ("", "expected a formula, found the end of the file"),
        ("p &\n", "expected a formula, found the end of the file"),
        ("(p & (q)", "this `(` is never closed"),
        ("p)", "found `)`"),
        ("GF p", "`G F p`, not `GF p`"),
        ("p # q", "found `#`"),
        ("a & b -> c", "this `->` needs parentheses"),
        ("a <=> b | c", "this `|` needs parentheses"),
        ("a -> b -> c", "this `->` needs parentheses"),
        ("a U b M c", "this `M` needs parentheses"),
        (&"(".repeat(20_000), "the limit is 10000 levels of nesting"),
    ];
    for (text, words) in cases {
        let said = sat(text);
        assert!(said.contains(words) && said.contains(".pltl:1"), "{said}");
        assert!(said.ends_with("[exit 2]"), "{said}");
    }
}

#[test]
fn unusual_formulas_are_decided() {
    let deep = (0..1000).fold("q".to_owned(), |inner, at| format!("p{at} U ({inner})"));
    let cases = [
        ("\u{feff}G p\r\n  && F ~p\r\n", "\nunsat "),
        ("p | q & False", "\nsat "),
        ("True", "\nsat "),
        ("False", "\nunsat "),
        (&deep, "\nsat "),
    ];
    for (text, words) in cases {
        let said = sat(text);
        assert!(said.contains(words) && said.ends_with("[exit 0]"), "{said}");
    }
}
