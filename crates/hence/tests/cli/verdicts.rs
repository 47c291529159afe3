//! Models that state their own verdicts, in comment lines such as
//!
//! ```text
//! hence check model.pml --fair => deadlock holds, gets_served violated
//! ```
//!
//! A fixed bug leaves such a model in `tests/regressions`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::{command, folder, json, transcript, z3};

#[test]
fn examples() {
    check_folder(&folder("../../examples"));
}

#[test]
fn abstractions() {
    check_folder(&folder("../../examples/abstraction"));
}

#[test]
fn components() {
    check_folder(&folder("../../examples/components"));
}

#[test]
fn case_studies() {
    check_folder(&folder("../../examples/studies"));
}

#[test]
fn designs() {
    check_folder(&folder("../../examples/verilog"));
}

#[test]
fn features_of_designs() {
    check_folder(&folder("tests/verdicts/verilog"));
}

#[test]
fn theories() {
    check_folder(&folder("../../examples/theories"));
}

#[test]
#[ignore = "needs cvc5"]
fn theories_with_cvc5() {
    check_claims(&folder("../../examples/theories"), true, |_| true);
}

/// In two halves, which can run side by side.
#[test]
fn features_at_even_places() {
    check_claims(&folder("tests/verdicts"), false, |place| place % 2 == 0);
}

#[test]
fn features_at_odd_places() {
    check_claims(&folder("tests/verdicts"), false, |place| place % 2 == 1);
}

#[test]
fn regressions() {
    check_folder(&folder("tests/regressions"));
}

fn check_folder(folder: &Path) {
    check_claims(folder, false, |_| true);
}

/// Those that name a solver, which may be missing, or else the others; at the `wanted` places among them.
fn check_claims(folder: &Path, with_solver: bool, wanted: fn(usize) -> bool) {
    let mut count = 0;
    for path in BTreeSet::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path())) {
        let extension = path.extension().unwrap_or_default();
        if ["pml", "hence", "smv", "vmt", "smt2", "aag", "btor2", "xta", "tck", "oss", "v", "sv"]
            .iter()
            .any(|known| extension == *known)
        {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            let claims: Vec<_> = text.lines().filter_map(claim).collect();
            assert!(!claims.is_empty(), "{} states no verdict", path.display());
            for (arguments, verdicts) in claims {
                if arguments.contains("--solver cvc5") == with_solver {
                    if wanted(count) {
                        check_claim(folder, arguments, verdicts);
                    }
                    count += 1;
                }
            }
        }
    }
    assert!(count > 0);
}

fn claim(line: &str) -> Option<(&str, &str)> {
    line.trim_end().trim_end_matches("*/").split_once("hence check ")?.1.split_once("=>")
}

/// Splits at white space, except between double quotes.
fn words(text: &str) -> Vec<&str> {
    let parts = text.split('"').zip([false, true].into_iter().cycle());
    parts
        .flat_map(
            |(part, quoted)| if quoted { vec![part] } else { part.split_whitespace().collect() },
        )
        .collect()
}

/// The verdicts must be the same however they are reached, and the evidence must be accepted.
fn check_claim(folder: &Path, arguments: &str, verdicts: &str) {
    let words = words(arguments);
    let defines = words.iter().filter(|word| word.starts_with("-D"));
    let flag = |name| words.windows(2).filter(move |it| it[0] == name).flatten();
    let flags = [
        "--automaton",
        "--top",
        "--without",
        "--solver",
        "--reach",
        "--reset",
        "--scheduling",
        "--source",
        "-P",
    ]
    .into_iter()
    .flat_map(flag);
    let model_flags: Vec<_> = defines.chain(flags).collect();
    let ways: &[&[&str]] = if words[0].ends_with(".pml") {
        // Naming a storage skips the first look at a model, which is unreduced and decides small ones.
        &[&[], &["--storage", "whole"], &["--no-reduce"]]
    } else if ["examples", "abstraction", "components", "studies", "verilog"]
        .iter()
        .any(|it| folder.ends_with(it))
    {
        // Some take a minute on one thread.
        &[&["--threads", "2"]]
    } else {
        &[&["--threads", "2"], &["--threads", "1"]]
    };
    for &extra in ways {
        let evidence = tempfile::tempdir().unwrap();
        let mut check = command(&["check", "--json", "--evidence"]);
        check.arg(evidence.path()).args(&words).args(extra).current_dir(folder);
        let report = json(&check.output().unwrap());
        for expected in verdicts.split(',') {
            let (name, verdict) = expected.trim().split_once(' ').unwrap();
            let mut results = report["properties"].as_array().unwrap().iter();
            let result = results.find(|result| result["name"] == name).unwrap();
            assert_eq!(result["verdict"], verdict, "`{name}` in {arguments} {extra:?}");
            if verdict == "violated" || result["evidence"]["audited"] == true {
                let saved = result["evidence"]["path"].as_str().unwrap();
                let mut audit = command(&["audit", words[0], saved]);
                let audit = audit.args(&model_flags).current_dir(folder).output().unwrap();
                assert!(audit.status.success(), "`{name}` in {arguments}: {}", transcript(&audit));
                let file: serde_json::Value =
                    serde_json::from_slice(&fs::read(saved).unwrap()).unwrap();
                let has_script =
                    ["run", "zones", "obligations"].iter().all(|it| file["kind"] != *it);
                let is_for_z3 = !words.contains(&"cvc5") && has_script;
                if is_for_z3 && (verdict == "holds" || !words[0].ends_with(".pml")) {
                    // A cover holds by a path.
                    let is_proof = verdict == "holds" && file["kind"] != "path";
                    check_script(&Path::new(saved).with_extension("smt2"), is_proof);
                }
            }
        }
    }
}

fn check_script(script: &Path, is_proof: bool) {
    let (answers, wanted) = (z3(script), if is_proof { "unsat" } else { "sat" });
    // Only a recurrent set has more to show after its path.
    let is_right = answers.starts_with(wanted) && answers.lines().skip(1).all(|it| it == "unsat");
    let text = fs::read_to_string(script).unwrap();
    let asks_nothing = answers.is_empty() && text.contains("; Left to its script");
    assert!(is_right || asks_nothing, "{answers}\n{text}");
}
