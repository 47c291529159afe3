//! Changes to the text of proofs. Each test shows all of the file, so that nothing else can change unseen.

use hence_formats::ReadOptions;
use hence_formats::language::editing::{Change, EdgeText, Manuscript, NodeText};
use hence_logic::Sources;

const DIAGRAM: &str = "system S {
  property p: a ~> b; // the goal
  proof p by diagram using q {
    node one: (x > 0),   // why
      helpful go, to two /* near */, goal;
    node two[i: 1..2]: x == i { node three, to one; }
  }
}
";

fn read(text: &str) -> Manuscript {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.hence");
    std::fs::write(&path, text).unwrap();
    Manuscript::read(&path, &ReadOptions::default(), &mut Sources::default()).unwrap()
}

fn changed(text: &str, change: Change) -> Result<String, String> {
    read(text).change("p", &change).map(|it| it.text).map_err(|it| it.message)
}

fn with_node(text: &str, name: &str, edit: impl FnOnce(&mut NodeText)) -> Result<String, String> {
    let mut node =
        read(text).proofs().remove(0).nodes.into_iter().find(|it| it.name == name).unwrap();
    edit(&mut node);
    changed(text, Change::Node { name: Some(name.into()), node: Some(node) })
}

fn edge(target: &str) -> EdgeText {
    EdgeText { target: target.into(), ..EdgeText::default() }
}

#[track_caller]
fn assert_replaces(result: Result<String, String>, replacements: &[(&str, &str)]) {
    assert_eq!(
        result.unwrap(),
        replacements.iter().fold(DIAGRAM.into(), |text: String, it| text.replace(it.0, it.1))
    );
}

#[test]
fn a_field_changes_and_the_layout_stays() {
    assert_replaces(with_node(DIAGRAM, "one", |_| {}), &[]);
    assert_replaces(with_node(DIAGRAM, "one", |it| it.assertion = "y".into()), &[("(x > 0)", "y")]);
    assert_replaces(
        with_node(DIAGRAM, "one", |it| it.rank = "(x, 1)".into()),
        &[("go,", "go, rank (x, 1),")],
    );
    assert_replaces(
        with_node(DIAGRAM, "one", |it| it.edges.push(edge("rank"))),
        &[("goal;", "goal, to rank;")],
    );
    assert_replaces(
        with_node(DIAGRAM, "one", |it| drop(it.edges.remove(0))),
        &[(", to two /* near */, goal", " /* near */, to goal")],
    );
    assert_replaces(
        with_node(DIAGRAM, "three", |it| it.assertion = "y".into()),
        &[("three,", "three: y,")],
    );
}

#[test]
fn comments_inside_clauses_stay() {
    let text = "system S { proof p by diagram { node a, to b /* 1 */ by /* 2 */ up; node b; } }";
    let ranked = with_node(text, "a", |it| it.rank = "x".into());
    assert_eq!(ranked.unwrap(), text.replace("a, to", "a, rank x, to"));
    let renamed = with_node(text, "b", |it| it.name = "c".into()).unwrap();
    assert!(renamed.contains("to c by up /* 1 */ /* 2 */;"), "{renamed}");
}

#[test]
fn edges_follow_their_nodes() {
    assert_replaces(
        with_node(DIAGRAM, "one", |it| it.name = "a b".into()),
        &[("node one", "node `a b`"), ("to one", "to `a b`")],
    );
    let removed = changed(DIAGRAM, Change::Node { name: Some("one".into()), node: None }).unwrap();
    assert!(
        !removed.contains("one") && removed.contains("// why") && removed.contains("/* near */"),
        "{removed}"
    );
    assert_eq!(
        with_node(DIAGRAM, "one", |it| it.name = "two".into()).unwrap_err(),
        "there is a node `two` already"
    );
}

#[test]
fn what_is_typed_stays_in_its_field() {
    for text in [
        "x; } invariant evil: true; proof evil by diagram { node n: y",
        "x, to goal",
        "x /*",
        "x; y",
        "x // and the rest of the line",
    ] {
        assert!(
            with_node(DIAGRAM, "one", |it| it.assertion = text.into())
                .unwrap_err()
                .starts_with("in the assertion")
        );
        assert!(
            changed(DIAGRAM, Change::Split { name: "one".into(), by: text.into(), dead: vec![] })
                .is_err()
        );
    }
    assert!(changed(DIAGRAM, Change::Rule { method: "invariance; axiom false".into() }).is_err());
    assert!(
        changed(
            DIAGRAM,
            Change::Script { condition: "c".into(), lines: vec!["} show all {".into()] }
        )
        .is_err()
    );
}

#[test]
fn a_split_copies_edges_and_acceptance_conditions() {
    let text = "system S { proof p by generalized_diagram {\n  node a: x || y, initial, to a by s;\n  acceptance { bad a -> a by s; rank a: x; }\n} }";
    let dead = vec![("a_2".into(), "a".into())];
    assert_eq!(
        changed(text, Change::Split { name: "a".into(), by: "z".into(), dead }).unwrap(),
        "system S { proof p by generalized_diagram {
  node a: (x || y) && z, initial, to a by s, a_2 by s;
  node a_2: (x || y) && !(z), initial, to a_2 by s;
  acceptance { bad a -> a by s, a -> a_2 by s, a_2 -> a_2 by s; rank a, a_2: x; }
} }"
    );
}

#[test]
fn a_proof_is_started_filled_and_given_up() {
    let steps = [
        (Change::State { formula: "x > 0".into(), is_invariant: true }, ""),
        (Change::Rule { method: "invariance".into() }, "  proof p by invariance;\n"),
        (
            Change::Lemmas { using: vec!["q".into(), "a.r".into()] },
            "  proof p by invariance using q, a.r;\n",
        ),
        (Change::Lemmas { using: vec![] }, "  proof p by invariance;\n"),
        (
            Change::Item { index: None, text: "y > 0".into() },
            "  proof p by invariance {\n    y > 0;\n  }\n",
        ),
        (
            Change::Item { index: Some(0), text: "z;".into() },
            "  proof p by invariance {\n    z;\n  }\n",
        ),
        (Change::Rule { method: "back_to".into() }, "  proof p by back_to {\n    z;\n  }\n"),
        (
            Change::Rule { method: "diagram".into() },
            "  proof p by diagram; // {\n  //   z;\n  // }\n",
        ),
        (Change::Retract, "  // proof p by diagram;\n // {\n  //   z;\n  // }\n"),
    ];
    let mut text = String::from("system S {\r\n}\r\n");
    for (change, proof) in steps {
        text = changed(&text, change).unwrap();
        assert_eq!(
            text,
            format!("system S {{\n  invariant p: x > 0;\n{proof}}}\n").replace('\n', "\r\n")
        );
    }
    assert!(!changed(&text, Change::Withdraw).unwrap().contains("invariant"));
}

#[test]
fn a_node_reads_back_as_it_was_set() {
    let (mut random, mut text) = (fastrand::Rng::with_seed(12), DIAGRAM.to_owned());
    for _ in 0..300 {
        let mut pick = |options: &[&str]| random.choice(options).unwrap().to_string();
        let mut wanted = NodeText {
            name: "one".into(),
            indices: pick(&["", "i, j: T"]),
            assertion: pick(&["", "(x) && (y)", "forall i, j: T :: (i < j)"]),
            rank: pick(&["", "(x + 1)", "(x, y)"]),
            helpful: pick(&["", "P[(1)].go"]),
            within: pick(&["", "(3 - c)"]),
            initial: pick(&["", "yes"]) == "yes",
            ..NodeText::default()
        };
        for target in ["delay", "goal", "initial", "to", "two"] {
            let (step, kind) = (pick(&["", "go"]), pick(&["", "", "to", "delay"]));
            wanted.edges.extend((!kind.is_empty()).then(|| EdgeText {
                target: target.into(),
                step,
                delay: kind == "delay",
            }));
        }
        text = with_node(&text, "one", |it| *it = wanted.clone())
            .unwrap_or_else(|why| panic!("{why}\n{text}{wanted:?}"));
        let mut found = read(&text).proofs().remove(0).nodes.remove(0);
        found.edges.sort_by_key(|it| it.target.clone());
        assert_eq!(found, wanted, "{text}");
        assert!(text.contains("// why") && text.contains("/* near */"), "{text}");
    }
}
