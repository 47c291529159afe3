//! Runaways are refused, and large honest models are not.

use crate::support::{read, xta};

#[test]
fn runaways() {
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(9_000), close.repeat(9_000));
    let calls = (1..9_000).map(|n| format!("int f{n}() {{ return 1 + (2 + f{}()); }}", n - 1));
    let calls = format!("int f0() {{ return 1; }} {}", String::from_iter(calls));
    for (declarations, labels, limit) in [
        (format!("int a = {};", deep("(", ")")), "", "levels of nesting"),
        (format!("int a = {};", deep("1 + ", "")), "", "levels of nesting"),
        (format!("int a = {};", deep("{", "}")), "", "levels of nesting"),
        (format!("void f() {{ {}; }}", deep("if (1) ", "")), "", "levels of nesting"),
        (calls, "guard f8999();", "with functions expanded"),
        ("int a[100000][100000];".into(), "", "elements in an array"),
        ("clock x[30000];".into(), "", "clocks"),
        ("int f() { while (true) {} return 0; } int a = f();".into(), "", "steps"),
        (String::new(), "select i : int32_t;", "operations"),
        (String::new(), "guard forall (i : int32_t) i > 0;", "range of a quantifier"),
        ("clock x;".into(), "guard forall (i : int[0, 30]) x != i;", "convex cases"),
    ] {
        xta(&declarations, labels).fails_with(limit);
    }
    let many = "process T(int32_t a, int32_t b, int32_t c) { state s; init s; } system T;";
    read("model.xta", many).fails_with("processes");
    read("model.xml", &"<a>".repeat(100_000)).fails_with("levels of XML elements");
}

#[test]
fn thousands_of_processes_and_long_formulas() {
    let all = Vec::from_iter((0..3_000).map(|n| format!("T({n}).s && T({n}).x < 9"))).join(" && ");
    let model = format!(
        "process T(int[0, 2999] i) {{ clock x; state s; init s; }} system T; query {{ A[] {all} }}"
    );
    assert_eq!(read("model.xta", &model).automata().clocks.len(), 3_000);
}
