//! Open constants, and the properties that are left unknown.

use hence_logic::fol::Value;
use hence_model::system::{Attempt, Claim, random};

use crate::support::{claim, defining, read, read_with, states, violated};

#[test]
fn an_open_constant_has_every_value_that_it_may() {
    let model = "const N: int where N in 1..4 && N != 2;
        system S(M: 0..N = N - 1) { var x: 0..N = M; action up when x < N { x := x + 1; }
          invariant small: x < 4; invariant near: N - x <= 1; }";
    let system = read(model).system();
    assert_eq!((states(&system), &*violated(&system)), (6, "small"));
    let system = read_with(model, &defining(&["N=4", "N=1 + 2", "M=0"])).system();
    assert_eq!((states(&system), &*violated(&system)), (4, "near"));
}

#[test]
fn leaving_an_open_range_is_an_error() {
    let model = "const N: 1..3; system S { var x: 0..N = 0; action up when x < 2 { x := x + 1; } }";
    assert_eq!(violated(&read(model).system()), "assertions");
    assert_eq!(violated(&read_with(model, &defining(&["N=2"])).system()), "");
}

#[test]
fn an_open_array_of_processes_behaves_as_its_instances() {
    let model = "const N: 2..3; system S { var s: nat = 1; var c: chan<bool>[0];
        process P[i: 1..N] { var b: bool = false; request s; crit: release s;
          select { send c(true); } or { receive c(b); } }
        invariant mutex: !(P[1]@crit && P[2]@crit); }";
    let instance = |n: u8| states(&read_with(model, &defining(&[&format!("N={n}")])).system());
    assert_eq!(states(&read(model).system()), instance(2) + instance(3));
}

#[test]
fn each_value_of_an_unbounded_constant_starts() {
    let system =
        read("const N: nat where N >= 2; system S { var x: 1..N = N; action a { } }").system();
    let start =
        |n: i32| system.attempt(&system.no_state(), &system.starts[0], &[Some(Value::number(n))]);
    let state = vec![Some(Value::number(9)); 2];
    assert_eq!((start(1), start(9)), (Attempt::Blocked, Attempt::Taken(state.clone())));
    assert_eq!(random::successors(&system, &state), [state.clone(), state]);
}

#[test]
fn types_that_need_a_solver_are_read() {
    let model = "type Node; const w: nat where w > 0; const root: Node; const size: nat where size > 0;
        codata Stream = more(item: nat, others: Stream);
        fn parent(n: Node): Node; axiom top: parent(root) == root;
        system S { var at: Node = root; var seen: set<Node> = {}; var b: bits[w] = 0; var s: Stream;
          var c: chan<Node>[size]; var depth: [Node -> nat];
          process P[i: 1..size] { var mine: int = i;
            loop { at := parent(at); seen := seen + {at}; b := b + 1; s := s.others; send c(at); depth := *; } }
          invariant p: forall n: Node :: n in seen -> n == root; }";
    let system = read(model).system();
    assert_eq!(system.variables.iter().filter(|variable| variable.frozen).count(), 3);
    assert!(matches!(claim(&system, "p"), Claim::Safe(_)));
}

#[test]
fn what_comes_later_leaves_only_its_property_unknown() {
    let cases = [
        ("invariant f: time < 3;", "`time`"),
        ("let t = time; property e: t == 0; invariant f: t < 3;", "other moments"),
        ("assume eventually[<= N] x; property f: on some path eventually x;", "branching time"),
        ("property f: let old = x :: always x == old;", "`let`"),
        ("assume always time_since(1 / N > 0) < 2; property f: always x;", "run-time error"),
    ];
    for (members, cause) in cases {
        let system =
            read(&format!("const N: nat; system S {{ var x: bool; {members} invariant g: x; }}"))
                .system();
        assert!(
            matches!(claim(&system, "f"), Claim::Unsupported(why) if why.contains(cause)),
            "{members}"
        );
        assert!(matches!(claim(&system, "g"), Claim::Safe(_)));
    }
}

#[test]
fn a_type_that_may_be_empty_is_refused() {
    let model = |least: u8, text: &str| format!("const N: nat where N >= {least}; {text}");
    for text in [
        "fn f(x: int): 1..N; system S { }",
        "fn f(x: int): { a: bool, b: 1..N }; system S { }",
        "system S { var x: 1..N; }",
        "system S { in x: [bool -> 1..N]; }",
        "data D = d(v: 1..N); system S { var x: D; }",
        "system S { process P[i: 0..N] { var x: 1..N; skip; } }",
    ] {
        assert!(read(&model(0, text)).error().contains("has no value"), "{text}");
        assert!(read(&model(1, text)).result.is_ok(), "{text}");
    }
    for text in [
        "fn f(x: 1..N): 1..N; system S { }",
        "system S { var m: [1..N -> 1..N]; var s: set<1..N>; }",
        "system S { process P[i: 1..N] { var x: 1..N; skip; } }",
    ] {
        assert!(read(&model(0, text)).result.is_ok(), "{text}");
    }
}
