//! Saving evidence, `hence audit` and `hence replay`.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{compare, folder, run, snapshot, transcript};

/// An evidence file in a folder of its own.
pub struct Saved {
    _folder: TempDir,
    path: String,
}

impl Saved {
    fn by(check: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let inner = folder.path().join("not yet there");
        let flags = ["--json", "--evidence", inner.to_str().unwrap()];
        let report = crate::json(&run(&[&["check"], check, &flags].concat()));
        let path = report["properties"][0]["evidence"]["path"].as_str().unwrap().into();
        Self { _folder: folder, path }
    }

    pub fn sample(name: &str) -> Self {
        let place = tempfile::tempdir().unwrap();
        let path = place.path().join(name);
        fs::copy(folder("tests/models").join(name), &path).unwrap();
        Self { _folder: place, path: path.to_str().unwrap().into() }
    }

    pub fn edited(self, edit: impl FnOnce(&mut Value)) -> Self {
        let mut file = serde_json::from_slice(&fs::read(&self.path).unwrap()).unwrap();
        edit(&mut file);
        fs::write(&self.path, file.to_string()).unwrap();
        self
    }

    #[track_caller]
    pub fn expect(&self, model: &[&str], status: i32, words: &str) {
        let output = run(&[&["audit"], model, &[&self.path]].concat());
        let transcript = transcript(&output);
        assert!(output.status.code() == Some(status) && transcript.contains(words), "{transcript}");
    }
}

fn messages() -> Saved {
    Saved::by(&["messages.pml", "--property", "assertions"])
}

#[test]
fn the_layout_of_a_file() {
    compare("evidence_file", &fs::read_to_string(messages().path).unwrap());
}

/// Never regenerate this sample: files that users have saved must stay valid.
#[test]
fn format_version_1_is_still_accepted() {
    snapshot("version_1", &[&["audit", "messages.pml", "messages.version1.json"]]);
}

#[test]
fn a_model_may_move_but_not_change() {
    let (saved, elsewhere) = (messages(), tempfile::tempdir().unwrap());
    let [model, included] = ["messages.pml", "helpers.h"].map(|name| {
        let copy = elsewhere.path().join(name);
        fs::copy(folder("tests/models").join(name), &copy).unwrap();
        copy
    });
    saved.expect(&[model.to_str().unwrap()], 0, "accepted");
    fs::write(&included, fs::read_to_string(&included).unwrap() + "\n").unwrap();
    saved.expect(&[model.to_str().unwrap()], 1, "another model");
    saved.expect(&["counter.pml"], 1, "another model");
}

#[test]
fn defines_must_agree_in_value_but_not_in_spelling() {
    let saved = Saved::by(&["messages.pml", "--property", "assertions", "-DA", "-DB=2"]);
    saved.expect(&["messages.pml", "-DB=2", "-DA=1"], 0, "accepted");
    saved.expect(&["messages.pml", "-DA", "-DB=3"], 1, "`-DA=1` `-DB=2`");
}

#[test]
fn a_given_formula_travels_with_its_evidence() {
    let saved = Saved::by(&["counter.pml", "--invariant", "count < 1"]);
    saved.expect(&["counter.pml"], 0, "accepted");
    saved.expect(&["counter.pml", "--invariant", "count < 1"], 0, "accepted");
    saved.expect(&["counter.pml", "--invariant", "count < 2"], 1, "not for the `--invariant`");
    let saved = Saved::by(&["counter.pml", "--invariant", "count < 1", "--property", "returns"]);
    saved.expect(&["counter.pml"], 0, "accepted");
}

#[test]
fn fairness_is_the_command_lines_or_else_the_files() {
    let model = ["starved.pml", "-DSOMETIMES_READY"];
    let saved = Saved::by(&[&model[..], &["--property", "served", "--fair"]].concat());
    saved.expect(&model, 0, "even with `--fair`");
    saved.expect(&[&model[..], &["--strong-fair"]].concat(), 1, "starves process 1");
    saved
        .edited(|file| file["fairness"]["strength"] = json!("strong"))
        .expect(&model, 1, "not fair");
}

#[test]
fn an_automaton_must_be_given_again_and_be_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let [small, moved, other] = [("small", 1), ("moved", 1), ("other", 2)].map(|(name, bound)| {
        let path = folder.path().join(format!("{name}.hoa"));
        let header = format!("HOA: v1\nStates: 1\nStart: 0\nAP: 1 \"count < {bound}\"");
        let rest = "Acceptance: 1 Inf(0)\n--BODY--\nState: 0\n[0] 0 {0}\n--END--";
        fs::write(&path, format!("{header}\n{rest}\n")).unwrap();
        path.to_str().unwrap().to_owned()
    });
    let saved = Saved::by(&["counter.pml", "--automaton", &small]);
    saved.expect(&["counter.pml", "--automaton", &moved], 0, "`automaton` is violated");
    saved.expect(&["counter.pml", "--automaton", &other], 1, "another automaton");
    saved.expect(&["counter.pml"], 2, "`--automaton`");
    let dot = transcript(&run(&["graph", "counter.pml", "--automaton", &small]));
    assert!(dot.contains("not negated") && dot.contains(r"count < 1\n{0}"), "{dot}");
}

#[test]
fn a_replay_shows_only_what_the_auditor_accepts() {
    let replay = |model| ["replay", model, "messages.version1.json"];
    let chart = [&replay("messages.pml")[..], &["--chart"]].concat();
    snapshot("replay", &[&replay("messages.pml"), &chart, &replay("counter.pml")]);
}

#[test]
fn a_replay_brings_its_own_formula() {
    let saved = Saved::by(&["counter.pml", "--invariant", "count < 1"]);
    let text = transcript(&run(&["replay", "counter.pml", &saved.path]));
    assert!(text.contains("it requires: [] (count < 1)"), "{text}");
    let replayed = crate::json(&run(&["replay", "counter.pml", &saved.path, "--json"]));
    assert_eq!(replayed["judgement"], "accepted");
    assert_eq!(replayed["trace"]["actions"][0]["statement"], "count++");
}

#[test]
fn edited_files() {
    let cases = [
        ("/moves/0/edge", json!(99), 1, "move 1 is not possible"),
        ("/moves", json!([]), 1, "does not end in a failed assertion"),
        ("/property", json!("deadlock"), 1, "not a deadlock"),
        ("/property", json!("other"), 1, "no property named `other`"),
        ("/hence_evidence", json!(2), 2, "format version 2"),
        ("/moves", json!("none"), 2, "not an evidence file"),
    ];
    for (field, value, status, words) in cases {
        let saved = messages().edited(|file| *file.pointer_mut(field).unwrap() = value);
        saved.expect(&["messages.pml"], status, words);
    }
}

#[test]
fn an_audit_that_is_cut_short_cannot_tell() {
    messages().expect(&["messages.pml", "--timeout", "0"], 3, "cannot tell");
}

/// Never regenerate these samples either.
#[test]
fn invariants_and_paths_of_version_1_are_still_accepted() {
    let replay = |model, evidence| ["replay", model, evidence];
    snapshot(
        "version_1_of_systems",
        &[
            &replay("strides.vmt", "strides.invariant.version1.json"),
            &replay("strides.vmt", "strides.path.version1.json"),
            &replay("toggle.vmt", "toggle.lasso.version1.json"),
            &replay("countdown.smt2", "countdown.path.version1.json"),
        ],
    );
}

/// Never regenerate these samples: they fix what the tableau and the reductions build.
#[test]
fn proofs_that_name_a_reduction_or_lean_on_their_goal() {
    let cases = [
        ("rounds", "Relay", "by k-liveness", "/reduction/rounds", json!(0)),
        ("loops", "Climb", "by liveness to safety", "/lemmas", json!([])),
        ("leaning", "Rotate", "it is inductive over 3 steps", "/leans_on_goal", json!(false)),
    ];
    for (kind, top, words, field, near_miss) in cases {
        let saved = Saved::sample(&format!("relay.{kind}.version1.json"));
        let text = transcript(&run(&["replay", "relay.hence", "--top", top, &saved.path]));
        assert!(text.contains(words), "{text}");
        let saved = saved.edited(|file| *file.pointer_mut(field).unwrap() = near_miss);
        saved.expect(&["relay.hence", "--top", top], 1, "refused");
    }
}

/// Never regenerate these samples: they fix the monitors of ranks, rounds and dense time.
#[test]
fn liveness_with_infinitely_many_states() {
    let samples = ["runaway.ranks", "runaway.tally", "runaway.recurrence", "ramp.recurrence"];
    let files = samples.map(|sample| {
        (format!("{}.hence", sample.split_once('.').unwrap().0), format!("{sample}.version1.json"))
    });
    let commands = files.each_ref().map(|(model, evidence)| ["replay", model, evidence]);
    snapshot("version_1_of_liveness", &commands.each_ref().map(|command| &command[..]));
    Saved::sample("ramp.tally.version1.json").expect(&["ramp.hence"], 0, "`arrives` holds");
}

#[test]
fn edited_liveness() {
    let cases = [
        ("runaway.ranks", "/reduction/ranks/0", json!("y")),
        ("runaway.ranks", "/reduction/ranks/0", json!("(- x 5)")),
        ("runaway.ranks", "/property", json!("settles")),
        ("runaway.tally", "/reduction/rounds", json!(0)),
        ("runaway.recurrence", "/recurrence/set/0", json!("(<= 0 y)")),
        ("runaway.recurrence", "/recurrence/set/0", json!("(= 10 y)")),
        ("runaway.recurrence", "/recurrence/set/1", json!("true")),
        ("gate.sweeps", "/reduction/rounds", json!(1)),
        ("gate.sweeps", "/reduction/first", json!("2")),
        ("gate.sweeps", "/reduction/last", json!("(- N 1)")),
        ("gate.sweeps", "/reduction/last", json!("(+ N arrived)")),
        ("gate.sweeps", "/property", json!("rings")),
        ("gate.counts", "/counts/0/first", json!("2")),
        ("gate.counts", "/counts/0/last", json!("arrived")),
        ("gate.counts", "/counts/0/map", json!("arrived")),
        ("gate.counts", "/counts/0/values/0", json!("arrived")),
        ("gate.lasso", "/property", json!("all_pack")),
        ("ramp.tally", "/reduction/pace", json!("1.0")),
        ("ramp.recurrence", "/recurrence/least_duration", json!("0")),
        ("ramp.recurrence", "/recurrence/least_duration", json!("2")),
        ("ramp.recurrence", "/recurrence/strategy/1/0", json!("x")),
    ];
    for (sample, field, value) in cases {
        let model = format!("{}.hence", sample.split_once('.').unwrap().0);
        let saved = Saved::sample(&format!("{sample}.version1.json"));
        let saved = saved.edited(|file| *file.pointer_mut(field).unwrap() = value);
        saved.expect(&[&model], 1, "refused");
    }
}

/// Never regenerate these samples: they fix the variables that sweeps and counts add.
#[test]
fn proofs_for_every_size() {
    let samples =
        ["gate.sweeps.version1.json", "gate.counts.version1.json", "gate.lasso.version1.json"];
    let commands = samples.map(|sample| ["replay", "gate.hence", sample]);
    snapshot("version_1_of_every_size", &commands.each_ref().map(|command| &command[..]));
}

/// Never regenerate this sample: it fixes the variables that an observer and fairness add.
#[test]
fn a_proof_that_rests_on_fairness() {
    let saved = Saved::sample("greeting.fair.version1.json");
    saved.expect(&["greeting.pml"], 0, "`never` holds, with `--fair`");
    saved.expect(&["greeting.pml", "--strong-fair"], 0, "accepted");
    saved.expect(&["greeting.pml", "--fair", "--fair-unit", "transition"], 1, "kind of fairness");
    saved.edited(|file| file["fairness"] = Value::Null).expect(&["greeting.pml"], 1, "refused");
}

#[test]
fn a_new_proof_of_a_temporal_formula_is_accepted_with_no_solver() {
    let saved = Saved::by(&["relay.hence", "--property", "arrives", "--engine", "ic3"]);
    saved.expect(&["relay.hence", "--solver", "./no such solver"], 0, "accepted");
}

#[test]
fn a_proof_is_of_one_system() {
    let saved = Saved::sample("turns.invariant.version1.json");
    saved.expect(&["turns.hence", "--top", "Tally"], 0, "`ahead` holds");
    saved.expect(&["turns.hence"], 1, "`--top Tally`");
}

#[test]
fn edited_invariants() {
    let cases = [
        ("/lemmas", json!([]), 1, "rule out"),
        ("/lemmas", json!(["(> x 0)"]), 1, "hold at the start"),
        ("/lemmas", json!(["(= x 0)"]), 1, "`step` keeps the lemmas"),
        ("/lemmas", json!(["(>= x 0)", "(>= x.next 0)"]), 1, "not a condition on the state"),
        ("/lemmas", json!(["(>= y 0)"]), 1, "cannot read"),
        ("/lemmas", json!(["true) (assert false"]), 1, "cannot read"),
        ("/depth", json!(0), 1, "the depth must be"),
        ("/property", json!("invar1"), 1, "rule out"),
        ("/kind", json!("path"), 2, "not an evidence file"),
    ];
    for (field, value, status, words) in cases {
        let saved = Saved::sample("strides.invariant.version1.json");
        let saved = saved.edited(|file| *file.pointer_mut(field).unwrap() = value);
        saved.expect(&["strides.vmt"], status, words);
    }
}

#[test]
fn edited_paths() {
    let cases = [
        ("/start/choices/0", json!("2"), "the start is not possible"),
        ("/steps/1/choices/0", json!("5"), "step 2 is not possible"),
        ("/steps/1/choices/0", json!("true"), "has the wrong choices"),
        ("/steps/1/command", json!(1), "not in the model"),
        ("/steps", json!([]), "does not have the failure"),
        ("/property", json!("invar0"), "does not have the failure"),
    ];
    for (field, value, words) in cases {
        let saved = Saved::sample("strides.path.version1.json");
        let saved = saved.edited(|file| *file.pointer_mut(field).unwrap() = value);
        saved.expect(&["strides.vmt"], 1, words);
    }
}

#[test]
fn the_layout_of_a_script() {
    let saved = Saved::by(&["strides.vmt", "--property", "invar0", "--engine", "kind"]);
    let script = std::path::Path::new(&saved.path).with_extension("smt2");
    compare("script", &fs::read_to_string(script).unwrap());
}

#[test]
fn a_script_does_not_replace_the_model() {
    let place = tempfile::tempdir().unwrap();
    let (original, copy) = (folder("tests/models/countdown.smt2"), place.path().join("query.smt2"));
    fs::copy(&original, &copy).unwrap();
    let output =
        run(&["check", copy.to_str().unwrap(), "--evidence", place.path().to_str().unwrap()]);
    assert!(transcript(&output).contains("would replace the model"));
    assert_eq!(fs::read(copy).unwrap(), fs::read(original).unwrap());
}
