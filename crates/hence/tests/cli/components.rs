//! Parts and contracts, OCRA, `hence faults` and `hence synthesize`.

use serde_json::{Value, json};

use crate::evidence::Saved;
use crate::{run, snapshot, transcript};

const BRAKE: &str = "../../../../examples/components/wheel_brake.hence";
const COOLING: &str = "../../../../examples/components/cooling.hence";

fn report(arguments: &[&str]) -> Value {
    crate::json(&run(&[arguments, &["--json"]].concat()))
}

#[test]
fn obligations_and_the_tree() {
    let check = |top| ["check", "relays.hence", "--top", top, "--property", "refinement"];
    snapshot(
        "obligations",
        &[
            &check("Line"),
            &check("Loop"),
            &["list", "relays.hence"],
            &["simulate", "relays.hence", "--top", "Long"],
        ],
    );
}

#[test]
fn a_flaw_is_traced_to_its_contract() {
    let report = report(&["check", BRAKE, "-DBUG", "--property", "refinement"]);
    let result = &report["properties"][0];
    let failed =
        result["obligations"].as_array().unwrap().iter().filter(|it| it["verdict"] != "holds");
    let failed = Vec::from_iter(failed.map(|it| json!([it["about"], it["name"]])));
    assert_eq!(failed, [json!(["hydraulics", "backs_up"]), json!(["hydraulics", "vents"])]);
    assert!(result["trace"]["initial"].to_string().contains("shutoff.outlet"));
    let mut parts = report["parts"].as_array().unwrap().iter();
    assert_eq!(
        parts.find(|it| it["status"]["refinement"] == "violated").unwrap()["path"],
        "hydraulics"
    );
}

/// Never regenerate this sample: files that users have saved must stay valid.
#[test]
fn saved_obligations() {
    let (sample, model) =
        (|| Saved::sample("relays.obligations.version1.json"), ["relays.hence", "--top", "Long"]);
    sample().expect(&model, 0, "`lags` holds");
    let mut keys = Vec::new();
    sample().edited(|file| keys.extend(file["obligations"].as_object().unwrap().keys().cloned()));
    assert_eq!(keys.len(), 3);
    for key in &keys {
        let without =
            sample().edited(|file| drop(file["obligations"].as_object_mut().unwrap().remove(key)));
        without.expect(&model, 1, "refused");
    }
    let swapped = sample()
        .edited(|file| file["obligations"][&keys[1]] = file["obligations"][&keys[2]].clone());
    swapped.expect(&model, 1, "refused");
}

#[test]
fn cut_sets_of_contracts() {
    let analysis = &report(&["faults", BRAKE, "--property", "brakes"])["analyses"][0];
    let sets = analysis["cut_sets"].as_array().unwrap();
    assert_eq!(
        sets[..3],
        [
            json!(["brake.applies"]),
            json!(["control.switch.prefers"]),
            json!(["hydraulics.normal.opens"])
        ]
    );
    assert!(sets.contains(&json!([
        "hydraulics.accumulator.stores",
        "hydraulics.blue.delivers",
        "hydraulics.green.delivers"
    ])));
    assert_eq!((sets.len(), &analysis["complete"]), (30, &json!(true)));
}

#[test]
fn cut_sets_of_faults() {
    let analysis = &report(&["faults", COOLING, "--property", "cool"])["analyses"][0];
    let either = 1.0 - (1.0 - 0.001) * (1.0 - 0.01 * 0.01);
    assert!((analysis["probability"].as_f64().unwrap() - either).abs() < 1e-12);
    let cool =
        |flags: &[&'static str]| [&["faults", COOLING, "--property", "cool"], flags].concat();
    snapshot(
        "faults",
        &[
            &cool(&[]),
            &cool(&["--order", "1"]),
            &cool(&["--dot"]),
            &["faults", "relays.hence", "--top", "Long"],
        ],
    );
}

#[test]
fn each_tree_that_has_an_incomplete_part_is_incomplete() {
    let analyses = &report(&["faults", "spares.hence", "--order", "1"])["analyses"];
    assert_eq!([&analyses[0]["complete"], &analyses[1]["complete"]], [&json!(false); 2]);
}

#[test]
fn a_cover_has_no_cut_sets() {
    let printed = transcript(&run(&["faults", "reach_with_fault.hence"]));
    assert!(printed.contains("states no property") && printed.ends_with("[exit 2]"), "{printed}");
    let named = &report(&["faults", "reach_with_fault.hence", "--property", "five"])["analyses"][0];
    assert_eq!(named["complete"], false);
}

#[test]
fn one_witness_does_not_speak_for_the_other_constants() {
    let flags = ["-P", "ONE", "-P", "OTHER", "--constant", "ONE"];
    let printed = transcript(&run(&[&["synthesize", "reach_with_two.sv"][..], &flags].concat()));
    assert!(printed.contains("all open constants") && printed.ends_with("[exit 2]"), "{printed}");
}

/// A fault that fairness forces must not be excused by switching it off.
#[test]
fn cut_sets_of_liveness() {
    let analyses = &report(&["faults", "wear.hence"])["analyses"];
    assert_eq!(analyses[0]["cut_sets"], json!([["jammed"]]));
    assert_eq!(analyses[1]["cut_sets"], json!([["worn"]]));
}

#[test]
fn synthesis() {
    let region = |arguments: &[&str]| {
        let region = &report(&[&["synthesize"], arguments].concat())["regions"][0];
        (region["holds"].as_str().unwrap().to_owned(), region["exact"] == true)
    };
    let exact = |text: &str| (text.to_owned(), true);
    assert_eq!(
        region(&["../../../../examples/fischer.hence", "--property", "mutex"]),
        exact("write_time < settle_time")
    );
    assert_eq!(region(&["margins.hence", "--property", "fits"]), exact("start <= limit"));
    assert_eq!(
        region(&["margins.hence", "--property", "fits", "--constant", "limit"]),
        exact("limit >= 5")
    );
    assert_eq!(region(&["margins.hence", "--property", "stops"]), exact("stride > 0"));
    let cover = &report(&["synthesize", "reach.sv", "-P", "LIMIT"])["regions"][0];
    assert_eq!(cover["violated"], "LIMIT <= 4");
    assert_eq!(
        region(&["margins.hence", "--top", "Even", "--timeout", "10"]),
        ("goal < 0".into(), false)
    );
}

#[test]
fn what_ocra_has_and_we_refuse() {
    let cases = [
        ("INPUT PORT w : word[4];", "no other type is supported"),
        ("PROVIDED OPERATION PORT f(x : real) : real;", "`PROVIDED` is not supported"),
        ("INPUT PORT p : boolean;", "`p` is declared twice"),
        ("CONTRACT c assume: q; guarantee: p;", "has no port `q`"),
        (
            "CONTRACT c assume: true; guarantee: time_until(p) + 1 < 3;",
            "can only be compared with a bound",
        ),
        ("DEFINE d := !d; CONTRACT c assume: d; guarantee: p;", "the limit is"),
        ("REFINEMENT SUB s : Missing;", "there is no component `Missing`"),
        ("REFINEMENT CONNECTION p := true;", "a connection sets an output"),
        ("REFINEMENT CONTRACT c REFINEDBY s.c;", "has no contract `c`"),
    ];
    for (text, complaint) in cases {
        let file = tempfile::NamedTempFile::with_suffix(".oss").unwrap();
        std::fs::write(
            &file,
            format!("COMPONENT S system INTERFACE INPUT PORT p : boolean;\r\n{text}"),
        )
        .unwrap();
        let output = transcript(&run(&["list", file.path().to_str().unwrap()]));
        assert!(
            output.contains(complaint)
                && output.contains(".oss:2:")
                && output.ends_with("[exit 2]"),
            "{output}"
        );
    }
}
