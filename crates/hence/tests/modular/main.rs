//! What is proved part by part holds of the flattened system, and that is the system as one would write it out.

mod design;

use std::collections::BTreeMap;
use std::process::Command;

use design::Design;
use fastrand::Rng;
use hence_model::system::random::seeds;
use serde_json::Value;

/// For each of `names`, its verdict and its engine.
fn check(text: &str, names: &[&str], engine: &str) -> BTreeMap<String, [String; 2]> {
    let file = tempfile::NamedTempFile::with_suffix(".hence").unwrap();
    std::fs::write(&file, text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hence"));
    command.arg("check").arg(file.path()).args(["--json", "--threads", "1", "--engine", engine]);
    let output = command.args(names.iter().flat_map(|it| ["--property", it])).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}\n{text}", String::from_utf8_lossy(&output.stderr)));
    let field = |result: &Value, name| result[name].as_str().unwrap().to_owned();
    let results = report["properties"].as_array().unwrap().iter();
    results.map(|it| (field(it, "name"), [field(it, "verdict"), field(it, "engine")])).collect()
}

#[test]
fn modular_proofs_are_sound() {
    let (names, mut proved) =
        (["safe", "live", "p1.safe", "p1.live", "p1.own"], BTreeMap::<&str, usize>::new());
    for seed in seeds(0..70) {
        let text = &Design::random(&mut Rng::with_seed(seed)).with_parts();
        let modular = check(text, &[&names[..], &["refinement", "leaves"]].concat(), "auto");
        let flat = check(text, &[&names[..], &["whole"]].concat(), "bdd");
        let is_proved = |name: &&str| {
            let [verdict, engine] = &modular[*name];
            verdict == "holds" && ["composition", "inheritance", "obligations"].contains(&&**engine)
        };
        let by_contracts = ["refinement", "leaves"].iter().all(is_proved).then_some("whole");
        for name in names.into_iter().filter(is_proved).chain(by_contracts) {
            assert_eq!(flat[name][0], "holds", "`{name}` with seed {seed}:\n{text}");
            *proved.entry(name).or_default() += 1;
        }
    }
    assert_eq!(proved.len(), names.len() + 1, "{proved:?}");
}

#[test]
fn flattening_keeps_the_meaning() {
    let mut violated = 0;
    for seed in seeds(0..120) {
        let design = Design::random(&mut Rng::with_seed(seed));
        let names = &["safe", "live", "whole"][..if design.has_same_runs() { 3 } else { 1 }];
        let texts = [design.with_parts(), design.written_out()];
        let [flat, written] = texts.each_ref().map(|it| check(it, names, "bdd"));
        assert_eq!(flat, written, "seed {seed}:\n{}", texts.concat());
        violated += usize::from(flat["safe"][0] == "violated");
    }
    assert!(violated > 10);
}
