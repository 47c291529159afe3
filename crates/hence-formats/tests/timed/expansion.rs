//! Constants are folded and expansions stay small, which the engine's speed depends on.

use hence_formats::ReadOptions;
use hence_logic::Term;
use hence_model::automata::{Automata, Role, Statement, Sync};

use crate::support::{edges, looping, read, read_files, xta};

fn initial(automata: &Automata, name: &str) -> Vec<i64> {
    automata.variables.iter().find(|it| it.name == name).unwrap().initial.clone()
}

#[test]
fn constant_expressions() {
    let functions =
        "int fib(int n) { int a = 0, b = 1; while (n-- > 0) { b += a; a = b - a; } return a; }";
    for (expression, value) in [
        ("2 + 3 * 4 - -1", 15),
        ("-7 / 2 * 10 + -7 % 2", -31),
        ("1 << 2 + 1 | 5 & 4 ^ 1", 13),
        ("3 <? 1 + 1 >? 0", 2),
        ("2 * 3 ** 2", 18),
        ("(-1) ** 2147483647", -1),
        ("1 << 31", i32::MIN.into()),
        ("not 0 + 1", 2),
        ("0 && 0 or 1", 1),
        ("1 or 0 imply 0", 0),
        ("2 xor 0", 1),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("1<-1", 0),
        ("abs(-4)", 4),
        ("sum (i : int[1, 4]) i * i", 30),
        ("forall (i : int[0, 2]) exists (j : int[0, 2]) i + j == 2", 1),
        ("fib(10)", 55),
        ("UINT8_MAX", 255),
    ] {
        let automata = xta(&format!("{functions} int32_t v = {expression};"), "").automata();
        assert_eq!(initial(&automata, "v"), [value], "{expression}");
    }
}

#[test]
fn a_structure_has_a_variable_for_each_leaf() {
    let declarations = "typedef struct { int a[2]; bool b; } row;
        const row first = { { 1, 2 }, 7 }; row table[int[1, 3]] = { first, { { 3 }, false } };";
    let automata = xta(declarations, "").automata();
    assert_eq!(initial(&automata, "table[].a[]"), [1, 2, 3, 0, 0, 0]);
    assert_eq!(initial(&automata, "table[].b"), [1, 0, 0]);
}

#[test]
fn simple_functions_leave_no_statements() {
    let declarations = "int[0, 3] i; int[0, 9] a[4];
        int at(int k) { return a[k]; }
        bool has(int v) { for (k : int[0, 3]) if (at(k) == v) return true; return false; }";
    let automata = xta(declarations, "guard at(i) > 2 && has(i);").automata();
    assert_eq!(edges(&automata)[0].guard.prelude, []);
}

#[test]
fn clocks_and_bounds_are_literals_where_they_can_be() {
    let declarations = "clock x[40]; const int limit[2] = { 5, 7 };
        int twice(int n) { n *= 2; return n; }
        void restart() { for (k : int[0, 39]) x[k] = 0; }";
    let automata = xta(declarations, "guard x[1] >= twice(limit[1]); assign restart();").automata();
    let (edge, literal) = (&edges(&automata)[0], |term| automata.terms.constant(term));
    let [constraint] = edge.guard.constraints[..] else { panic!() };
    let terms = [constraint.left, constraint.right, constraint.bound];
    assert_eq!(terms.map(literal), [Some(0), Some(2), Some(-14)]);
    let clocks = edge.body.iter().map(|statement| match *statement {
        Statement::Reset { clock, .. } => literal(clock),
        _ => None,
    });
    assert!(clocks.eq((1..=40).map(Some)));
}

#[test]
fn selections_keep_only_possible_edges_and_share_scratch_variables() {
    let declarations = "int v; chan c[100]; void add(int n) { int old = v; v = old + n; }";
    let labels = "select i : int[0, 99]; guard v > 0 && i % 10 == 3; sync c[i]!; assign add(i);";
    let automata = xta(declarations, labels).automata();
    assert_eq!(edges(&automata).len(), 10);
    let edge = &edges(&automata)[1];
    assert_eq!(edge.text, "i: 13; v > 0 && i % 10 == 3; c[i]!; add(i)");
    assert!(matches!(&edge.sync, Sync::Send(it) if automata.terms.constant(it.value) == Some(13)));
    assert_eq!(automata.variables.iter().filter(|it| it.role == Role::Scratch).count(), 1);
}

#[test]
fn only_a_choice_between_clock_conditions_splits_an_edge() {
    let cases = |guard| {
        let automata = xta("clock x, y; bool b;", &format!("guard {guard};")).automata();
        let case = |it: &hence_model::automata::Edge| {
            Vec::from_iter(it.guard.constraints.iter().map(|it| it.when == Term::TRUE))
        };
        Vec::from_iter(edges(&automata).iter().map(case))
    };
    assert_eq!(cases("b imply x == 3"), [[false, false]]);
    assert_eq!(cases("b ? x < 1 : y < 2"), [[false, false]]);
    assert_eq!(cases("x != 3 && y > x"), [[true, true], [true, true]]);
    assert_eq!(cases("!(x < 1 || y < 1)"), [[true, true]]);
}

#[test]
fn free_parameters_and_priorities() {
    let model = "chan a, b[2], c; chan priority b[1] < default < a;
        process T(const int[1, 2] i, bool j, int k) { state s; init s; }
        One = T(1, true, 0); Some(const int[1, 2] i, bool j) = T(i, j, 5);
        system Some < One;";
    let automata = read("model.xta", model).automata();
    let processes = Vec::from_iter(automata.processes.iter().map(|it| (&*it.name, it.priority)));
    let some = ["Some(1,0)", "Some(1,1)", "Some(2,0)", "Some(2,1)"].map(|name| (name, 0));
    assert_eq!(processes, [&some[..], &[("One", 1)]].concat());
    assert!(automata.channels.iter().map(|it| it.priority).eq([2, 1, 0, 1]));
    assert_eq!(automata.default_priority, 1);
    assert!(automata.variables.is_empty(), "a parameter that is never assigned is a constant");
}

#[test]
fn defines_set_global_constants() {
    let model = looping("const int N = 2, M = N + 1; int v = M;", "");
    let with = |define: &str| {
        let options = ReadOptions { defines: vec![define.into()], ..Default::default() };
        read_files(&[("model.xta", model.as_bytes())], &options)
    };
    assert_eq!(initial(&with("N=-6").automata(), "v"), [-5]);
    with("v=1").fails_with("`v`, which is not a global integer constant");
    with("N").fails_with("needs an integer");
}
