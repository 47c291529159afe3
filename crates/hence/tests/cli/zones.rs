//! Timed automata on the zone engine.

use serde_json::{Value, json};

use crate::charts::picture;
use crate::evidence::Saved;
use crate::{assert_unknown, compare, run, snapshot, transcript};

const MUTEX: &str = "(sum (i : id) P(i).inside) <= 1";

#[test]
fn each_kind_of_query() {
    snapshot("zones_queries", &[&["check", "kettle.xta"]]);
}

#[test]
fn a_timelock_and_a_loop_have_exact_delays() {
    let timelock: &[&str] = &["check", "kettle.xta", "--property", "nonzeno"];
    snapshot("zones_runs", &[timelock, &["check", "beacon.tck", "--ltl", "<> [] Lamp.dark"]]);
}

#[test]
fn bounds_and_witnesses_in_json() {
    let report = crate::json(&run(&["check", "kettle.xta", "--json"]));
    let results = &report["properties"];
    assert_eq!(results[0]["trace"]["failure"]["kind"], "witness");
    assert_eq!(results[2]["verdict"], "violated");
    assert_eq!(results[2]["evidence"], json!({"kind": "zones", "audited": true, "path": null}));
    assert_eq!(
        results[4]["bounds"][0],
        json!({"expression": "Kettle.x", "relation": "<", "value": 5})
    );
    assert_eq!(results[4]["bounds"][1]["relation"], "unbounded");
}

#[test]
fn a_formula_that_holds_for_lack_of_runs_gets_a_warning() {
    let output = run(&["check", "overrun.xta", "-DMOST=9", "--ltl", "<> false"]);
    assert!(transcript(&output).contains("time diverges in no run"), "{}", transcript(&output));
}

#[test]
fn a_run_time_error_leaves_no_plain_verdict() {
    let output = run(&["check", "overrun.xta", "--invariant", "count < 9", "--json"]);
    assert_unknown(&output, "3 is outside the range");
    snapshot("zones_error", &[&["check", "overrun.xta", "--property", "assertions"]]);
}

#[test]
fn threads_find_the_same_states() {
    let [one, three] = ["1", "3"].map(|threads| {
        let flags = ["--invariant", MUTEX, "--threads", threads, "--json"];
        let mut report =
            crate::json(&run(&[&["check", "crowd.xta", "--engine", "zones"], &flags[..]].concat()));
        report["properties"][0].take()
    });
    assert!(one["verdict"] == "holds" && three["verdict"] == "holds", "{one} {three}");
    assert!(
        one["states"] == three["states"] && one["states"].as_u64() > Some(2000),
        "{one} {three}"
    );
}

/// No search could store all the states that are nearer.
#[test]
fn random_runs_find_a_deep_state() {
    let model = ["check", "crowd.xta", "-DN=14", "-DGOAL=20", "--invariant", "entries < GOAL"];
    let output = run(&[&model[..], &["--memory", "300MB", "--threads", "1", "--json"]].concat());
    // Four moves make an entry, and the last need not leave.
    let steps = crate::json(&output)["properties"][0]["trace"]["steps"].as_u64();
    assert!(steps.is_some_and(|steps| (79..200).contains(&steps)), "{steps:?}");
    let limited = ["--memory", "2MB", "--no-reduce", "--engine", "zones", "--json"];
    assert_unknown(&run(&[&model[..], &limited].concat()), "out of memory");
}

/// Never regenerate these samples: files that users have saved must stay valid.
#[test]
fn format_version_1_is_still_accepted() {
    for kind in ["zones", "timelock", "rest"] {
        Saved::sample(&format!("kettle.{kind}.version1.json")).expect(
            &["kettle.xta"],
            0,
            "accepted",
        );
    }
    Saved::sample("beacon.loop.version1.json").expect(&["beacon.tck"], 0, "accepted");
}

#[test]
fn near_misses_are_refused() {
    let refuse = |kind: &str, edit: fn(&mut Value), words: &str| {
        let (name, model) =
            if kind == "loop" { ("beacon", "beacon.tck") } else { ("kettle", "kettle.xta") };
        Saved::sample(&format!("{name}.{kind}.version1.json")).edited(edit).expect(
            &[model],
            1,
            words,
        );
    };
    fn states(file: &mut Value) -> &mut Vec<Value> {
        file["states"].as_array_mut().unwrap()
    }
    refuse("zones", |it| _ = states(it).remove(0), "leave out the state");
    refuse("zones", |it| _ = states(it).pop(), "a move leads out");
    refuse("zones", |it| it["zones"][0] = json!([1, 1, 1, 1]), "a delay leads out");
    refuse("zones", |it| it["property"] = json!("query0"), "must rule out");
    refuse("zones", |it| it["property"] = json!("query3"), "not for such a query");
    refuse("zones", |it| it["states"][0][0] = json!([7]), "does not fit");
    refuse("zones", |it| it["zones"][0] = json!([1, 1]), "does not fit");
    refuse("timelock", |it| it["steps"][1]["delay"] = json!("3"), "not enabled");
    refuse("timelock", |it| it["steps"][1]["delay"] = json!("5"), "an invariant is false");
    refuse("timelock", |it| it["steps"][0]["delay"] = json!("-1"), "time cannot pass");
    refuse("timelock", |it| it["steps"][0]["delay"] = json!("1/0"), "does not fit");
    refuse("timelock", |it| it["steps"] = json!([]), "leave out the state");
    refuse("loop", |it| it["end"] = json!("rest"), "time need not diverge");
    refuse("loop", |it| _ = it["steps"].as_array_mut().unwrap().pop(), "the loop does not end");
}

#[test]
fn a_run_as_a_plot_or_as_a_chart() {
    let query = ["check", "kettle.xta", "--property", "query0"];
    compare("zones_plot", &picture(&query).1.unwrap());
    let chart = picture(&[&query[..], &["--chart"]].concat()).1.unwrap();
    assert!(chart.contains("class=\"life\"") && !chart.contains("class=\"curve\""));
}

#[test]
fn a_simulation_and_a_graph() {
    snapshot(
        "zones_exploring",
        &[&["simulate", "kettle.xta", "--seed", "1"], &["graph", "kettle.xta"]],
    );
}
