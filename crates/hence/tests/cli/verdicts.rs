//! Models that state their own verdicts, in comment lines such as
//!
//! ```text
//! hence check model.pml --fair => deadlock holds, gets_served violated
//! ```
//!
//! A fixed bug leaves such a model in `tests/regressions`.

use std::fs;
use std::path::Path;

use crate::{command, folder, json, transcript};

#[test]
fn examples() {
    check_folder(&folder("../../examples"));
}

#[test]
fn features() {
    check_folder(&folder("tests/verdicts"));
}

#[test]
fn regressions() {
    check_folder(&folder("tests/regressions"));
}

fn check_folder(folder: &Path) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "pml") {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            let claims: Vec<_> = text.lines().filter_map(claim).collect();
            assert!(!claims.is_empty(), "{} states no verdict", path.display());
            for (arguments, verdicts) in claims {
                check_claim(folder, arguments, verdicts);
            }
        }
    }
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

/// The verdicts must be the same with reductions and without, and the evidence must be accepted.
fn check_claim(folder: &Path, arguments: &str, verdicts: &str) {
    let words = words(arguments);
    let defines = words.iter().filter(|word| word.starts_with("-D"));
    let automaton = words.iter().skip_while(|&&word| word != "--automaton").take(2);
    let model_flags: Vec<_> = defines.chain(automaton).collect();
    // Naming a storage skips the first look at a model, which is unreduced and decides small ones.
    for extra in [&[][..], &["--storage", "whole"], &["--no-reduce"]] {
        let evidence = tempfile::tempdir().unwrap();
        let mut check = command(&["check", "--json", "--evidence"]);
        check.arg(evidence.path()).args(&words).args(extra).current_dir(folder);
        let report = json(&check.output().unwrap());
        for expected in verdicts.split(',') {
            let (name, verdict) = expected.trim().split_once(' ').unwrap();
            let mut results = report["properties"].as_array().unwrap().iter();
            let result = results.find(|result| result["name"] == name).unwrap();
            assert_eq!(result["verdict"], verdict, "`{name}` in {arguments} {extra:?}");
            if verdict == "violated" {
                let saved = result["evidence"]["path"].as_str().unwrap();
                let mut audit = command(&["audit", words[0], saved]);
                let audit = audit.args(&model_flags).current_dir(folder).output().unwrap();
                assert!(audit.status.success(), "`{name}` in {arguments}: {}", transcript(&audit));
            }
        }
    }
}
