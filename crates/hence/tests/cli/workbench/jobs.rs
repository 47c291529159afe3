//! What the jobs tell of runs and proofs.

use serde_json::{Value, json};

use super::Server;
use crate::folder;

fn serving(examples: &[&str]) -> Server {
    let texts = Vec::from_iter(
        examples.iter().map(|it| std::fs::read(folder("../../examples").join(it)).unwrap()),
    );
    Server::start(&Vec::from_iter(examples.iter().copied().zip(texts.iter().map(Vec::as_slice))))
}

fn all(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// The film is a second replay. So it is compared with the first, whose run the auditor has accepted.
#[test]
fn a_film_agrees_with_its_counterexample() {
    // With the truth of the whole formula, at the start or at the end.
    let cases = [
        ("pathfinder.pml", "bus_is_served", 0, false),
        ("peterson.pml", "gets_in", 0, false),
        ("bakery.hence", "fits_two_bits", -1, false),
        ("bank.hence", "accounts_add_up", -1, false),
        ("level_crossing.xta", "query1", -1, true),
    ];
    let server = serving(&[&cases.map(|it| it.0)[..], &["level_crossing.q"]].concat());
    for (file, property, end, truth) in cases {
        let checked = server
            .done(file, json!({"kind": "check", "properties": [property], "with_runs": true}));
        let (film, last) = (
            &checked["runs"][0]["film"],
            &checked["report"]["properties"][0]["trace"]["last_state"],
        );
        let truths = all(&film["subformulas"][0]["values"]);
        assert_eq!(if end == 0 { &truths[0] } else { &truths[truths.len() - 1] }, truth, "{file}");
        assert!(end == 0 || truths[0] == !truth, "{file}");
        for binding in all(&last["globals"]) {
            let track =
                all(&film["variables"]).iter().find(|it| it["name"] == binding["name"]).unwrap();
            assert_eq!(all(&track["values"]).last(), Some(&binding["value"]), "{file}");
        }
    }
}

#[test]
fn a_film_has_the_inputs_and_no_truth_for_what_has_no_value() {
    let server = Server::start(&[
        ("a.smv", b"MODULE main IVAR i: boolean; VAR n: boolean; ASSIGN next(n) := !n; LTLSPEC NAME p := G !i"),
        ("b.hence", b"system S { var t: [0..1 -> 0..1] = 0; var n: 0..2 = 0; action up { n := 2; } invariant p: t[n] == 0; }"),
    ]);
    let film = |file| {
        server.done(file, json!({"kind": "check", "properties": ["p"], "with_runs": true}))["runs"]
            [0]["film"]
            .take()
    };
    assert_eq!(film("a.smv")["subformulas"][0]["text"], "always !i");
    assert_eq!(film("a.smv")["variables"][1]["name"], "i (input)");
    assert_eq!(film("b.hence")["subformulas"][0]["values"], json!([true, null]));
}

#[test]
fn a_simulation_knows_of_a_formula_only_what_its_run_shows() {
    let server =
        Server::start(&[("a.pml", b"byte n; init { n = 1; n = 2 } ltl p { <> (n == 3) }")]);
    let truths = |taken: &[usize]| {
        let job =
            json!({"kind": "simulate", "seed": 0, "taken": taken, "wander": 0, "property": "p"});
        server.done("a.pml", job)["run"]["film"]["subformulas"][0]["values"].take()
    };
    assert_eq!((truths(&[0]), truths(&[0, 0, 0])), (json!([]), json!([false])));
}

#[test]
fn only_what_has_changed_is_rechecked() {
    let server = serving(&["bakery.hence", "bakery_proved.hence"]);
    let text = std::fs::read_to_string(server.path("bakery_proved.hence")).unwrap();
    let review = |text: &str| {
        let job = json!({"kind": "review", "property": "access"});
        server.order(&json!({"file": "bakery_proved.hence", "drafts": {"bakery_proved.hence": text}, "job": job}))["done"].take()
    };
    assert!(review(&text)["fault"].is_null());
    let broken = review(&text.replace(", to leaving", ""));
    let with =
        |standing| all(&broken["conditions"]).iter().filter(move |it| it["standing"] == standing);
    assert!(with("cached").count() > 30 && with("broken").count() == 2, "{broken}");
    assert!(with("broken").all(|it| it["node"] == "inside" && it["strays"] == json!(["leaving"])));
}

#[test]
fn a_split_keeps_a_diagram_proved() {
    let cases = [
        ("bakery_proved.hence", "access", "first", "theirs == 0", "to goal, first_2;"),
        ("ticket_proved.hence", "served", "is_called", "called > 5", "node is_called_2"),
        (
            "abstraction/countdown.hence",
            "ends",
            "n3",
            "rounds < 0",
            "good n2 -> n1 by outer, n2 -> n3_2 by outer;",
        ),
    ];
    let server = serving(&[&cases.map(|it| it.0)[..], &["bakery.hence"]].concat());
    for (file, property, name, by, expected) in cases {
        let change = json!({"kind": "split", "name": name, "by": by});
        let changed =
            server.done(file, json!({"kind": "change", "property": property, "change": change}));
        let text = changed["text"].as_str().unwrap();
        assert!(text.contains(expected), "{text}");
        std::fs::write(server.path(file), text).unwrap();
        let checked = server
            .done(file, json!({"kind": "check", "properties": [property], "with_runs": false}));
        assert_eq!(checked["findings"][0]["verdict"], "holds", "{text}{}", checked["findings"]);
    }
}
