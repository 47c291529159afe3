//! Clocked systems: what is shown of them, their evidence, and the other commands.

use serde_json::json;

use crate::charts::picture;
use crate::evidence::Saved;
use crate::{json, run, snapshot, transcript};

const THERMOSTAT: &str = "../../../../examples/thermostat.hence";
const WATER_LEVEL: &str = "../../../../examples/water_level.hence";

/// Never regenerate these samples: they fix the tick, and the evidence for `nonzeno`.
#[test]
fn version_1() {
    snapshot(
        "version_1_of_clocks",
        &[
            &["replay", "stall.hence", "stall.timelock.version1.json"],
            &["replay", "stall.hence", "stall.escapes.version1.json", "-DMENDED"],
        ],
    );
}

#[test]
fn edited_evidence() {
    let cases = [
        ("timelock", "/timelock/set", json!(["(= x 3.0)"])),
        ("timelock", "/timelock/set/0", json!("(not armed)")),
        ("timelock", "/timelock/bound", json!("0.0")),
        ("timelock", "/timelock/bound", json!("(+ x 1.0)")),
        ("timelock", "/timelock/lemmas", json!([])),
        ("timelock", "/property", json!("idle")),
        ("escapes", "/escapes/gain", json!("0.0")),
        ("escapes", "/escapes/gain", json!("(/ 1.0 (+ 100.0 (* x x)))")),
        ("escapes", "/escapes/gain", json!("1000.0")),
        ("escapes", "/escapes/ways", json!([[{"command": 3, "choices": ["1.0"]}]])),
        ("escapes", "/escapes/ways/0/0/command", json!(9)),
        ("escapes", "/escapes", json!(null)),
        ("escapes", "/property", json!("idle")),
    ];
    for (sample, field, value) in cases {
        let saved = Saved::sample(&format!("stall.{sample}.version1.json"));
        let saved = saved.edited(|file| *file.pointer_mut(field).unwrap() = value);
        let model = ["stall.hence", "-DMENDED"];
        saved.expect(&model[..if sample == "escapes" { 2 } else { 1 }], 1, "refused");
    }
}

#[test]
fn a_counterexample_has_its_times_and_its_signal() {
    let report = json(&run(&["replay", "stall.hence", "stall.timelock.version1.json", "--json"]));
    let trace = &report["trace"];
    assert_eq!((&trace["time"], &trace["failure"]["kind"]), (&json!("3"), &json!("timelock")));
    assert_eq!(
        (&trace["actions"][0]["delay"], &trace["actions"][1]["time"]),
        (&json!("3"), &json!("3"))
    );
    let signal = trace["signal"].as_array().unwrap();
    let times = Vec::from_iter(signal.iter().map(|it| format!("{} {}", it["from"], it["to"])));
    assert_eq!(times.join(", ").replace('"', ""), "0 0, 0 3, 3 3, 3 3");
    assert_eq!(signal[1]["final_values"], json!([{"name": "x", "value": 3}]));
}

#[test]
fn a_simulation_stops_where_a_guard_changes() {
    let shown = transcript(&run(&["simulate", WATER_LEVEL, "--steps", "40", "--seed", "1"]));
    assert!(
        shown.contains("at 9 ") && shown.contains("pump_on") && shown.ends_with("[exit 0]"),
        "{shown}"
    );
}

#[test]
fn invariants_relate_levels_to_clocks() {
    let shown = transcript(&run(&["invariants", WATER_LEVEL]));
    assert!(shown.contains("mode == draining -> level + 2 * delay == 16"), "{shown}");
}

#[test]
fn a_conversion_keeps_the_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.vmt");
    let path = path.to_str().unwrap();
    let flags = ["--property", "in_range", "--property", "narrower", "--to", "vmt"];
    std::fs::write(path, run(&[&["convert", WATER_LEVEL], &flags[..]].concat()).stdout).unwrap();
    let report = json(&run(&["check", path, "--json"]));
    assert_eq!(
        [0, 1].map(|at| report["properties"][at]["verdict"].as_str().unwrap()),
        ["holds", "violated"]
    );
}

#[test]
fn refusals() {
    snapshot(
        "clocked_refusals",
        &[
            &["graph", "stall.hence", "--states"],
            &["simulate", THERMOSTAT, "--seed", "1"],
            &["convert", THERMOSTAT, "--to", "vmt"],
        ],
    );
}

#[test]
fn a_hybrid_run_is_plotted_with_a_curve_for_each_real() {
    let svg = picture(&["check", WATER_LEVEL, "--property", "narrower"]).1.unwrap();
    assert_eq!(svg.matches("class=\"curve\"").count(), 2, "{svg}");
    assert!(svg.contains(">level<") && svg.contains(">filling<"), "{svg}");
}
