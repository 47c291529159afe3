//! `hence simplify`, `hence prove`, and the scripts of proofs.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Output, Stdio};

use crate::{assert_unknown, command, compare, json, run, snapshot, transcript};

const TWICE: &str = "fn twice(n: nat): int = if n == 0 then 0 else twice(n - 1) + 2;";
const SCRIPT: &str = "induct x\ndecide all // both\n";

fn typing(arguments: &[&str], input: &str) -> Output {
    let mut command = command(arguments);
    command
        .arg("--interactive")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn check(path: &Path) -> Output {
    run(&["check", path.to_str().unwrap(), "--property", "even", "--json"])
}

#[test]
fn simplify() {
    for (given, simpler) in [
        ("x > 0 && x > 1", "x > 1"),
        ("p && x > 0 || p && x > 1", "p && x > 0"),
        ("p && q || p && r", "p && (q || r)"),
        ("!(!p || !q)", "p && q"),
        ("x <= y && y <= x", "x == y"),
        ("p || x + 1 > x", "true"),
        ("exists y: int :: y == x + 1 && y > 5", "x >= 5"),
        ("x in 1..5 && x > 0", "x in 1..5"),
        ("const n: nat; n >= 0 && p", "p"),
        ("const a: [1..3 -> int]; const i: 1..3; a[i] > 0 && a[i] > 1", "a[i] > 1"),
        ("(p  ||  q)", "(p  ||  q)"),
        // The test of `y` matters only for the error.
        ("y != 0 && x / y == x / y", "y != 0"),
        ("y == 0 || x / y > x / y - 1 && p", "y == 0 || p"),
    ] {
        assert_eq!(transcript(&run(&["simplify", given])), format!("{simpler}\n[exit 0]"));
    }
    let in_a_model = ["simplify", "forall i: 1..N :: P[i]@idle || N < 1", "flood.hence", "-DN=1"];
    assert_eq!(transcript(&run(&in_a_model)), "P[1]@idle\n[exit 0]");
    let open = ["simplify", "P[1]@soak && turns >= 0 && !(P[1]@idle)", "flood.hence", "--json"];
    assert_eq!(json(&run(&open))["formula"], "P[1]@soak");
}

#[test]
fn verdicts() {
    snapshot(
        "prove",
        &[
            &["prove", "p && x > y -> x - y >= 1"],
            &["prove", "forall x: nat :: x > 0 -> x > 1"],
            &["prove", "const x: real; x > 0.5 -> x != 1", "--json"],
            &["prove", "x / y == x / y"],
            &["prove", "type T; fn f(x: T): T; forall a: T :: f(a) == a"],
            &["prove", "forall i: int :: i in wet -> i <= N", "flood.hence"],
            &["prove", "turn <= 1 || turn > 1", "../../../../examples/peterson.pml"],
            &["prove", "axiom up: forall x: int :: x > 0; false"],
            &["prove", "turn > 0", "flood.hence"],
            &["prove", "always p"],
            &["prove", "flood.hence"],
            &["prove", "flood.hence", "--property", "source"],
            &["prove", "flood.hence", "--property", "source", "--condition", "initation"],
            &["prove", "flood.hence", "--property", "deadlock", "--condition", "initiation"],
        ],
    );
}

#[test]
fn sessions() {
    let sessions = [
        (
            "forall a, b, c: List :: append(append(a, b), c) == append(a, append(b, c))",
            "induct b\ninduct a\ngoals\ndecide\nskolemise as x, y\ninstantiate with x, z\n\
             instantiate with x, y\nhide h1\ndecide\n",
        ),
        (
            "(forall n: nat :: twice(n) == 2 * n) -> twice(N) != 1",
            "undo\nrewrite h2\nexpand twice\nundo\ncut N > 5\ndecide\nundo\nsplat\ndecide all\n",
        ),
        ("forall s: Stream :: s != more(0, s) || s.item == 0", "induct s\nsplit\nquit\n"),
        ("N > 0 && N > 1", "split\nhide c1\n"),
    ];
    let transcripts = sessions.map(|(formula, input)| {
        let formula = format!("const N: nat; {formula}");
        let output = typing(&["prove", &formula, "lists.hence"], input);
        format!("$ hence prove '{formula}'\n{}\n", transcript(&output))
    });
    compare("prove_by_hand", &transcripts.join("\n"));
}

#[test]
fn a_script_is_saved_and_nothing_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.hence");
    let file = |proof: &str| {
        let body = format!(
            "\n{TWICE}\nsystem S {{\n  var x: nat;\n  invariant even: twice(x) == 2 * x;\n  {proof} // "
        );
        [
            b"\xef\xbb\xbf// caf\xe9 \xf0\x9f",
            body.replace('\n', "\r\n").as_bytes(),
            b"na\xefve\r\n}",
        ]
        .concat()
    };
    let show = "    show \"implication\" {\n      induct x;\n      decide all;\n    }\n  }";
    for (before, after) in [
        (";", " {\n"),
        (" {}", " {\n"),
        (" {\n    // Why.\n  }", " {\n    // Why.\n"),
        (" { show \"implication\" by mona; }", " { // show \"implication\" by mona;\n \n"),
        (
            " {\n    show \"implication\" {\n      split; /* no */\n    }\n  }",
            " {\n    // show \"implication\" {\n    //   split; /* no */\n    // }\n",
        ),
    ] {
        fs::write(&path, file(&format!("proof even by validity{before}"))).unwrap();
        let arguments =
            ["prove", path.to_str().unwrap(), "--property", "even", "--condition", "implication"];
        let output = typing(&arguments, SCRIPT);
        assert!(output.status.success(), "{}", transcript(&output));
        let (saved, expected) =
            (fs::read(&path).unwrap(), file(&format!("proof even by validity{after}{show}")));
        assert!(saved == expected, "{}", String::from_utf8_lossy(&saved));
        assert_eq!(json(&check(&path))["properties"][0]["verdict"], "holds");
        assert!(run(&arguments).status.success());
    }
}

#[test]
fn only_a_finished_script_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.hence");
    let text = format!(
        "{TWICE} system S {{ var x: nat; invariant even: twice(x) == 2 * x; proof even by validity; }}"
    );
    let arguments =
        ["prove", path.to_str().unwrap(), "--property", "even", "--condition", "implication"];
    let wide: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, input, status) in [(text.as_bytes(), "induct x\ndecide\n", 3), (&wide, SCRIPT, 2)] {
        fs::write(&path, bytes).unwrap();
        let output = typing(&arguments, input);
        assert_eq!(output.status.code(), Some(status), "{}", transcript(&output));
        assert!(transcript(&output).contains("  induct x;\n"));
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn a_faulty_script_proves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.hence");
    let with = |claim: &str, items: &str| {
        let system =
            format!("var x: nat; invariant even: {claim}; proof even by validity {{ {items} }}");
        fs::write(&path, format!("{TWICE} system S {{ {system} }}")).unwrap();
        check(&path)
    };
    for (items, words) in [
        ("show all { induct x; decide; }", "a goal is left open"),
        ("show all { }", "a goal is left open"),
        ("show all { cut y > 1; }", "`y` is not declared, and is no variable of the goal"),
        ("show all { induct x; decide all; } show \"initiation\" { }", "no condition `initiation`"),
    ] {
        assert_unknown(&with("twice(x) == 2 * x", items), words);
    }
    let too_weak = with("x + 1 > 0", "show all { hide c1; decide all; }");
    assert_unknown(&too_weak, "at `decide all`, the goal is not valid");
    // The step is right, and the base is not.
    assert_unknown(
        &with("twice(x) == 2 * x + 1", "show all { induct x; decide all; }"),
        "fails at",
    );
    for (items, words) in [
        ("show all by vampire;", "there is no prover `vampire`"),
        ("show all { } show all { }", "has a script for this already"),
        ("show all { split 1; }", "expected a formula of the goal"),
    ] {
        let output = with("true", items);
        assert!(output.status.code() == Some(2) && transcript(&output).contains(words), "{items}");
    }
}

/// After a renaming or an induction, a variable may lie outside the type that it was declared with.
#[test]
fn without_a_solver_no_type_is_taken_for_granted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.hence");
    let shadowed = "var x: 0..1 = 0; var y: 0..9 = 0; action a(x: 0..9) { y := x; }";
    for (members, claim, method, script, verdict) in [
        (shadowed, "y <= 1", "invariance", "decide;", "unknown"),
        ("var x: 2..5;", "x != 2", "validity", "induct x; decide all;", "unknown"),
        ("var x: 2..5;", "x * x != 5", "validity", "decide;", "holds"),
    ] {
        let proof = format!("proof i by {method} {{ show all {{ {script} }} }}");
        fs::write(&path, format!("system S {{ {members} invariant i: {claim}; {proof} }}"))
            .unwrap();
        let mut command = command(&["check", path.to_str().unwrap(), "--property", "i", "--json"]);
        let output = command.env("HENCE_Z3", "no such solver").output().unwrap();
        assert_eq!(json(&output)["properties"][0]["verdict"], verdict, "{claim}");
    }
}

#[test]
fn exports() {
    let formula =
        "const `a b; \"c\"`: set<int>; 0 in `a b; \"c\"` -> exists n: int :: n - 1 in `a b; \"c\"`";
    snapshot(
        "prove_exports",
        &[
            &["prove", formula, "--export", "smtlib"],
            &["prove", formula, "--export", "tptp"],
            &["prove", formula, "--export", "mona"],
            &["prove", "const b: bits[4]; b >= 1", "--export", "tptp"],
            &["prove", "x + y >= 0", "--export", "mona"],
            &["prove", "exists s: set<int> :: 0 in s", "--export", "mona"],
        ],
    );
}

#[test]
#[ignore = "needs cvc5, eprover and mona"]
fn outside_provers_are_named_in_the_result() {
    let report = json(&run(&["check", "flood.hence", "--json", "--property", "counted"]));
    let result = &report["properties"][0];
    assert_eq!(
        (&result["verdict"], &result["evidence"]["audited"]),
        (&"holds".into(), &false.into())
    );
    assert_eq!(result["proof"]["trusts"], serde_json::json!(["eprover", "mona"]));
    let output = run(&["prove", "const b: bits[4]; b & b <= b", "--prover", "cvc5"]);
    assert_eq!(transcript(&output), "valid\n  it trusts cvc5\n[exit 0]");
}

/// Each of these would be valid by the prover's own lights, if it were translated naively.
#[test]
#[ignore = "needs eprover and mona"]
fn outside_provers_are_not_misled() {
    for (prover, formula) in [
        ("mona", "forall n: int :: n >= 0"),
        ("mona", "exists n: int :: forall m: int :: n <= m"),
        ("mona", "const s: set<int>; exists n: int :: !(n in s)"),
        ("mona", "const s: set<int>; 0 in s -> exists n: int :: n in s && !(n + 1 in s)"),
        ("mona", "const s: set<int>; 0 in s -> exists n: int :: n in s && !(n - 1 in s)"),
        ("mona", "fn f(x: int): int; exists n: int :: f(n) > 0 || f(n) < 0"),
        ("eprover", "type T; exists a, b: T :: a != b"),
        ("eprover", "const x: real; x <= 0 || x >= 1"),
        ("eprover", "x <= 0 || x >= 2"),
        ("eprover", "codata S = more(rest: S); const s: S; s != more(s)"),
    ] {
        let output = run(&["prove", formula, "--prover", prover, "--timeout", "2"]);
        assert!(matches!(output.status.code(), Some(1 | 3)), "{formula}: {}", transcript(&output));
        assert!(!transcript(&output).contains("cannot"), "{formula}: {}", transcript(&output));
    }
}

#[test]
fn theories() {
    let words = "const M: nat where M >= 1; const N: nat where N >= 1; \
                 const x: bits[M]; const y: bits[N]; const z: bits[M];";
    let sets = "type T; const a: set<T>; const b: set<T>; const c: set<T>;";
    let three = "const W: nat where W >= 3 && W <= 3; const x: bits[W]; const y: bits[W]; \
                 let a = bits[3](x), b = bits[3](y) ::";
    for (declarations, formula, status) in [
        (three, "bits[3](x + y) == a + b && bits[3](x - y) == a - b && bits[3](~x) == ~a", 0),
        (three, "bits[6](x ++ y) == a ++ b && extract(x, 2, 1) == extract(a, 2, 1)", 0),
        (words, "(x ++ y) ++ z == x ++ (y ++ z)", 0),
        (words, "x ++ y == z ++ y -> x == z", 0),
        (words, "x ++ y == y ++ x", 1),
        (words, "extract(x ++ bits[2](1), 1, 0) == 1", 0),
        (words, "extract(x, M - 1, 0) == x", 0),
        (words, "extract(x, 1, 0) == 0", 2),
        (words, "x - z + z == x", 0),
        (words, "x + z >= x", 1),
        (sets, "a - (b + c) == (a - b) * (a - c)", 0),
        (sets, "a * b < a", 1),
        (sets, "a + b >= a && a - b != a + b <-> b != {}", 0),
        (sets, "forall t: T :: !(t in a + b - {t}) && t in a * b + {t}", 0),
        (sets, "let d = {t: T :: t in a && !(t in b)} :: d == a - b", 0),
        (sets, "{i: int :: 1 / i > 1} == {}", 1),
        (sets, "[a + b] == [b + a]", 2),
    ] {
        let output = run(&["prove", &format!("{declarations} {formula}")]);
        assert_eq!(output.status.code(), Some(status), "{formula}: {}", transcript(&output));
    }
}
