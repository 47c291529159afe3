//! Starts, actions and the environment.

use hence_model::Strength::{Strong, Weak};

use crate::support::{assert_search, system};

#[test]
fn starts() {
    assert_search(
        "var y: int = x + 1; var x: 0..3; init y != 2; action rest { } invariant p: y > x;",
        3,
        "",
    );
}

#[test]
fn statements_of_an_action_run_in_order() {
    let members = "var x, y: 0..9 = 0; let sum = x + y;
        action a when x == 0 { x := 2; let old = sum; y := sum + 1; x := sum + old; }
        invariant p: x == 0 || x == 7 && y == 3;";
    assert_search(members, 2, "");
}

#[test]
fn parameters_indices_and_choices() {
    assert_search("var x: 0..9 = 0; action a(v: 1..3, w: 1..v) when x == 0 { x := v + w; }", 6, "");
    assert_search("var x: 0..9 = 0; action a[i: 1..3] when x == i - 1 { x := i; }", 4, "");
    assert_search("var x: 0..9 = 0; action a { x := *; await x < 4; }", 4, "");
    assert_search(
        "var x: 0..9 = 0; action a { select { x := 1; } or { await false; x := 2; } or { x := 3; } }",
        3,
        "",
    );
}

#[test]
fn a_loop_within_a_step() {
    let members = "var i: 0..4; var sum: nat = 0; let first = i;
        action a when sum == 0 { while i < 4 { i := i + 1; sum := sum + i; } }
        invariant p: sum in {0, 4, 7, 9, 10};";
    assert_search(members, 9, "");
}

#[test]
fn a_relation_keeps_to_the_types_and_changes_nothing_else() {
    assert_search("var x, y: 0..3 = 0; action a changes x: x' == x + 2;", 2, "");
    assert_search("in i: bool; var x: bool = i; action a changes x: x' == i';", 4, "");
}

#[test]
fn a_failed_assertion_goes_on_but_needs_its_step() {
    assert_search("var x: 0..1 = 0; action a { assert x == 1; x := 1; }", 2, "assertions");
    assert_search("var x: 0..1 = 0; action a { assert x == 1; await x == 1; }", 1, "");
    assert_search("var x: 0..1 = 0; action a { x := 1 / x; await false; }", 1, "assertions");
}

#[test]
fn inputs_change_at_every_step_within_rely() {
    let members = "in x: 0..2 = 0; var y: 0..2 = 0; rely x' >= x; action copy { y := x; }
        invariant lags: y <= x; invariant level: y == x;";
    assert_search(members, 6, "level");
    assert!(system(members).is_machine_closed());
    assert!(!system("in x: 0..2; rely x' > x; action a { }").is_machine_closed());
}

#[test]
fn rely_without_a_prime_is_true_of_every_input() {
    let members = "in i: 0..3; rely i > 0 && i' >= i; action a { } invariant p: i > 0;";
    assert_search(members, 3, "");
    assert!(system(members).is_machine_closed());
    assert_search("in i: 0..2; rely 2 / i == 1; action a { }", 2, "assertions");
    for role in ["var", "shared"] {
        let model = format!("system S {{ in i: int; {role} x: int; rely i > x; action a {{ }} }}");
        assert!(crate::support::read(&model).error().contains("only speak of inputs"));
    }
}

#[test]
fn rely_does_not_bind_the_system_in_what_is_shared() {
    let members = "shared s: 0..3 = 1; in i: bool = false; rely s' <= s && !i';
        action raise when s == 1 { s := 2; }";
    assert_search(members, 3, "");
}

#[test]
fn without_behaviour_every_variable_is_free() {
    assert_search("var x: 0..2 = 0; invariant p: x == 0;", 3, "p");
}

#[test]
fn only_a_synchronous_system_never_idles() {
    let idles = |kind: &str| {
        let model = format!("{kind} S {{ var x: bool; action a {{ x := !x; }} }}");
        crate::support::read(&model).system().is_machine_closed()
    };
    assert!(idles("system") && !idles("synchronous system"));
}

#[test]
fn fairness() {
    let system = system(
        "var s: nat = 1; var c: chan<bool>[1]; var b: bool;
        action u { } just action j[i: 1..2] { } compassionate action k { }
        process P { n: noncritical; r: request s; t: if b { w: send c(b); } v: release s; }",
    );
    let mut found: Vec<_> = (system.transitions.iter())
        .map(|it| {
            (
                &*it.name,
                it.task.map(|task| (&*system.tasks[task].name, system.tasks[task].strength)),
            )
        })
        .collect();
    found.dedup();
    let (just, strong) = (|name| (name, Some((name, Weak))), |name| (name, Some((name, Strong))));
    let expected = [
        ("u", None),
        just("j[1]"),
        just("j[2]"),
        strong("k"),
        ("P.n", None),
        strong("P.r"),
        just("P.t"),
        strong("P.w"),
        just("P.v"),
        ("idle", None),
    ];
    assert_eq!(found, expected);
}

#[test]
fn an_invariant_may_add_to_assertions() {
    assert_search(
        "var x: bool; invariant assertions: x; invariant deadlock: x;",
        2,
        "assertions deadlock",
    );
}
