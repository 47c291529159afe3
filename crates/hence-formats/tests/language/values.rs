//! Types and their operations.

use crate::support::{assert_search, read, violated};

/// Each fact is true and has no error, and so its negation is violated.
#[track_caller]
fn assert_facts(declarations: &str, members: &str, facts: &[&str]) {
    for fact in facts {
        let goals = format!("invariant yes: {fact}; invariant no: !({fact});");
        let model = format!("{declarations} system S {{ {members} action rest {{ }} {goals} }}");
        assert_eq!(violated(&read(&model).system()), "no", "{fact}");
    }
}

#[test]
fn numbers() {
    let facts = [
        "a / 2 == -4 && a % 2 == 1 && a / -2 == 4 && a % -2 == 1",
        "abs(a) == 7 && min(a, 1) == a && max(a, 1) == 1",
        "0xff + 1_000 == 1255 && 1 + 2 * 3 == 7 && 7 - 2 - 1 == 4",
        "a * 100000000000000000000 < -699999999999999999999",
        "r * 3 == 1 && floor(-r) == -1 && real(a) / 2 == -3.5",
        "a in -7..0 && !(a in 0..9) && a in {1, -7}",
        "let b = a + 1, c = b * b :: c == 36",
        "false -> false -> false",
    ];
    assert_facts("", "var a: int = -7; var r: real = 1.0 / 3;", &facts);
}

#[test]
fn bits() {
    let facts = [
        "b + 16 == 0 && -b == 16 && ~b == 15 && b >> 4 == 15 && b << 1 == 0xe0",
        "b & 0x3c == 0x30 && b | 1 == 0xf1 && b ^ b == 0 && b > 1",
        "int(b) == 240 && signed(b) == -16 && bits[4](17) == 1 && signed_less(b, 0)",
        "extract(b, 5, 2) == 12 && b ++ b == 0xf0f0 && sign_extend(b, 4) == 0xff0",
    ];
    assert_facts("", "var b: bits[8] = 0xf0;", &facts);
}

#[test]
fn records_maps_and_sets() {
    let members = "var r: { x: 0..3, m: Mode } = { m = off, x = 2 };
        var t: [Mode -> int] = [4, 5]; var grid: [0..1 -> [0..2 -> bool]] = true;
        var large: [int -> nat] = 3; var s: set<0..4> = {1, 3}; var z: set<int> = {-1};";
    let facts = [
        "r.x == 2 && r == { x = 2, m = off } && t[r.m] == 5 && t[on := 0][on] == 0",
        "t != [m: Mode :: 4] && forall i: 0..1, j: 0..2 :: grid[i][j]",
        "large[99] == 3 && large[1 := 2][1] == 2",
        "len(s + {0}) == 3 && s - {1, 9} == {3} && s * {3, 4} == {3} && s <= s && !(s < s)",
        "s == {x: 0..4 :: x % 2 == 1} && !(7 in s) && -1 in z && !(-1 in z - {-1})",
        "exists i: 0..r.x :: i == 2",
        "forall i: 0..r.x :: i < 3",
    ];
    assert_facts("type Mode = enum { on, off };", members, &facts);
}

#[test]
fn sequences_data_and_functions() {
    let declarations = "data List = nil | cons(first: nat, rest: List);
        data Maybe = none | some(it: 0..3);
        fn sum(l: List): nat = if l is nil then 0 else l.first + sum(l.rest);
        fn up(i: int, n: int): int decreases n - i = if i >= n then 0 else 1 + up(i + 1, n);
        fn twice(x: int): int = 2 * x;";
    let members = "var q: seq<int> = [1, 2, 3]; var l: List = cons(1, cons(2, nil));
        var m: Maybe = some(3); var sized: [1..up(0, 2) -> bool] = [true, false];";
    let facts = [
        "len(q ++ q) == 6 && head(q) == 1 && tail(q) == [2, 3] && slice(q, 1, 1) == [q[1]]",
        "sum(l) == 3 && l.rest is cons && l != nil && twice(up(1, 4)) == 6",
        "m is some && m.it == 3 && m != none && !sized[2]",
    ];
    assert_facts(declarations, members, &facts);
}

#[test]
fn any_value_is_each_value_once() {
    let model = "data Maybe = none | some(it: 0..2); system S { var m: Maybe; var s: set<bool>; }";
    assert_eq!(crate::support::states(&read(model).system()), 4 * 4);
}

#[test]
fn parts_of_variables_are_assigned() {
    let members = "var t: [0..1 -> { a: 0..9, b: bool }] = { a = 1, b = false };
        var q: seq<int> = [1, 2, 3]; var i: 0..1 = 0;
        process P {
          t[i].a := 5;
          (t[0], t[1], i) := (t[1], t[0], 1);
          q[i] := 7;
          assert t[1].a == 5 && t[0].a == 1 && q == [1, 7, 3];
        }";
    assert_search(members, 5, "");
}

#[test]
fn run_time_errors_stop_the_step() {
    let variables = "var z: 0..1 = 0; var t: [1..2 -> nat] = 0; var q: seq<int> = [];
        var m: Maybe = none; var n: int = 0;";
    let faulty = [
        "z := z - 1",
        "z := 1 / z",
        "n := 1 % z",
        "n := t[z]",
        "t[z] := 1",
        "t[1] := z - 1",
        "n := head(q)",
        "n := q[z]",
        "q[z] := 1",
        "q := slice(q, 0, 1)",
        "n := m.it",
        "m := some(z + 2)",
        "n := half(z - 1)",
        "await exists i: 0..2 :: t[i] == 0",
        "z := 1; release z",
    ];
    let fine =
        ["await z == 0 || 1 / z > 0", "n := if z > 0 then t[z] else 0", "await z > 0 -> t[z] > 0"];
    let cases = faulty.map(|it| (it, "assertions")).into_iter().chain(fine.map(|it| (it, "stays")));
    for (statement, expected) in cases {
        let model = format!(
            "data Maybe = none | some(it: 0..1); fn half(n: nat): nat = n / 2;
            system S {{ {variables} var done: bool = false;
              action a {{ {statement}; done := true; }} invariant stays: !done; }}"
        );
        assert_eq!(violated(&read(&model).system()), expected, "{statement}");
    }
}

#[test]
fn an_error_in_an_invariant_counts_against_it() {
    let members = "var i: 0..2; var t: [0..1 -> bool] = true; action rest { }
        invariant careless: t[i]; invariant careful: i < 2 -> t[i];";
    assert_search(members, 3, "careless");
}
