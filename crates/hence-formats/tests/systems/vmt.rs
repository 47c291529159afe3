use hence_formats::ReadOptions;
use hence_formats::write::show;
use hence_model::system::Claim;

use crate::support::Format::Vmt;
use crate::support::{formula, names, verdicts};

const X: &str = "(declare-fun x () Int) (define-fun .x () Int (! x :next y))";

/// A model with the variable `x`, whose next value is `y`, and these annotated conditions.
fn model(declarations: &str, parts: &[&str]) -> String {
    let part = |(at, part)| format!("(define-fun .p{at} () Bool (! {part}))\n");
    format!("{X}\n{declarations}\n{}", parts.iter().enumerate().map(part).collect::<String>())
}

const COUNTS: [&str; 2] = ["(= x 0) :init true", "(and (< x 3) (= y (+ x 1))) :trans true"];

fn counting(declarations: &str, more: &[&str]) -> String {
    model(declarations, &[&COUNTS, more].concat())
}

#[test]
fn a_bad_state_counts_though_it_has_no_successor() {
    let text = counting("", &["(< x 3) :invar-property 7", "(<= x 3) :invar-property 2"]);
    assert_eq!(verdicts(&Vmt.read(text).system()), "invar7 fails at 3, invar2 holds");
}

#[test]
fn a_next_variable_may_be_declared_late_or_never() {
    let late = counting("(declare-fun y () Int)", &["(< x 2) :invar-property 0"]);
    assert_eq!(verdicts(&Vmt.read(late).system()), "invar0 fails at 2");
    let other_sort = Vmt.read(counting("(declare-fun y () Real)", &[]));
    assert_eq!(other_sort.error(), "`y`: `y` is already declared");
}

#[test]
fn several_conditions_are_conjoined_and_none_is_true() {
    let parts =
        ["(<= 0 x 4) :init true", "(> x 3) :init", "(< y x) :trans true", "(> y 1) :trans true"];
    let properties = ["(> x 1) :invar-property 0", "(> x 2) :invar-property 1"];
    let system = Vmt.read(model("", &[&parts[..], &properties].concat())).system();
    assert_eq!(verdicts(&system), "invar0 holds, invar1 fails at 1");
    let free = "(declare-const b Bool) (define-fun p () Bool (! (! b :next c) :invar-property 0))";
    assert_eq!(verdicts(&Vmt.read(free).system()), "invar0 fails at 0");
}

#[test]
fn an_input_is_fresh_at_each_step_and_in_an_invariant() {
    let step = "(= y (ite (= x 0) (ite i 1 0) (ite i x 2))) :trans true";
    let parts = [COUNTS[0], step, "(< x 2) :invar-property 0", "(or i (< x 1)) :invar-property 1"];
    let system = Vmt.read(model("(declare-const i Bool)", &parts)).system();
    assert_eq!(names(&system), ["x"]);
    assert_eq!(verdicts(&system), "invar0 fails at 2, invar1 fails at 1");
}

#[test]
fn the_initial_condition_fixes_the_first_value_of_an_input() {
    let parts = [
        "(and i (= x 0)) :init true",
        "(= y (ite i 1 2)) :trans true",
        "(< x 2) :invar-property 0",
    ];
    let reading = Vmt.read(model("(declare-const i Bool)", &parts));
    assert!(reading.warnings()[0].starts_with("`i`: `i` is an input, so `:init` fixes only"));
    assert_eq!(verdicts(&reading.system()), "invar0 fails at 2");
}

#[test]
fn an_invariant_with_next_variables_is_about_steps() {
    let text = counting("", &["(> y x) :invar-property 0", "(< y 3) :invar-property 1"]);
    assert_eq!(verdicts(&Vmt.read(text).system()), "invar0 holds, invar1 fails at 2");
}

#[test]
fn division_is_euclidean() {
    let parts = ["(= x (- 7)) :init true", "(= y (div x 3)) :trans true"];
    let properties = ["(< x 0) :invar-property 0", "(distinct x (- 3)) :invar-property 1"];
    let system = Vmt.read(model("", &[parts, properties].concat())).system();
    assert_eq!(verdicts(&system), "invar0 holds, invar1 fails at 1");
}

#[test]
fn temporal_properties_watch_inputs_and_next_values() {
    let properties = [
        "(> x 2) :live-property 0",
        "(ltl.G (=> (and i (> x 0)) (ltl.U (> y x) (ltl.Z i)))) :ltl-property 1",
        "(ltl.F i) :ltlf-property 2",
    ];
    let system = Vmt.read(counting("(declare-const i Bool)", &properties)).system();
    assert_eq!(names(&system), ["x", "i"]);
    assert_eq!(formula(&system, "live0"), "(Eventually (Always (x > 2)))");
    assert_eq!(
        formula(&system, "ltl1"),
        "(Always Or([(!(i && x > 0)) (Until [(x < x') (WeakPreviously (i))])]))"
    );
    assert!(matches!(system.goals[2].claim, Claim::Unsupported(_)));
    assert!(!system.is_machine_closed());
}

#[test]
fn only_conditions_on_the_state_are_hints() {
    let hints = ["(> x 1) :predicate true", "(> y 1) :predicate true"];
    let system = Vmt.read(counting("", &hints)).system();
    assert_eq!(Vec::from_iter(system.hints.iter().map(|&it| show(&system, it))), ["x > 1"]);
}

#[test]
fn options_are_terms() {
    let given = |invariant: &str| {
        let (ltl, invariant) = (Some("(ltl.F (= x 3))".into()), Some(invariant.into()));
        let options = ReadOptions { ltl, invariant, ..ReadOptions::default() };
        Vmt.read_with(counting("(declare-const total Int)", &[]), &options)
    };
    let system = given("(< x 2)").system();
    assert_eq!(verdicts(&system), "invariant fails at 2");
    assert_eq!(formula(&system, "ltl"), "(Eventually (x == 3))");
    assert!(given("x < 2").error().starts_with("`x < 2`: expected one SMT-LIB term"));
    assert_eq!(
        given("(< totl 2)").error(),
        "`totl`: `totl` is not declared (did you mean `total`?)"
    );
    assert_eq!(given("x").error(), "`x`: this needs a term of sort `Bool`");
    assert!(given("(ltl.G (< x 2))").error().contains("temporal operators belong in"));
}

#[test]
fn text_is_taken_as_it_was_saved() {
    let text = counting("", &["(< |x| 3) :invar-property 0"]).replace('\n', "\r\n");
    let bytes = [b"\xef\xbb\xbf; caf\xe9 (\r\n", text.as_bytes(), b"(exit) (frobnicate)"].concat();
    assert_eq!(verdicts(&Vmt.read(bytes).system()), "invar0 fails at 3");
}

#[test]
fn what_has_no_meaning_is_refused() {
    assert!(Vmt.read("").error().ends_with("has no state variable and no property"));
    for (declarations, part, error) in [
        (
            "",
            "(= y 0) :init true",
            "`:init true`: the initial condition uses the next-state variable `y`",
        ),
        ("", "true :init false", "`:init false`: expected `:init true`"),
        (
            "",
            "true :fairness true",
            "`:fairness true`: the annotation `:fairness` is not supported",
        ),
        ("", "true :invar-property a", "`:invar-property a`: `:invar-property` needs a number"),
        ("", "true :live-property 0 :live-property 0", "`:live-property 0`: two properties"),
        ("", "(ltl.G (> x 0)) :trans true", "`:trans true`: temporal operators belong in"),
        (
            "",
            "(> (ite (ltl.X (> x 0)) 1 x) 0) :ltl-property 0",
            "`:ltl-property 0`: a temporal operator inside",
        ),
        ("", "(> x 0) :next z", "`:next z`: only a variable has a `:next`"),
        ("", "(= 0 (! x :next z))", "`:next z`: `x` is used twice with `:next`"),
        ("", "(= 0 (! y :next z))", "`:next z`: `y` is used twice with `:next`"),
        ("(declare-const b Bool)", "b :next b", "`:next b`: `b` is used twice with `:next`"),
        (
            "(declare-const b Bool)",
            "b :next y",
            "`:next y`: `y` is not a variable of the sort of `b`",
        ),
        ("", "(forall ((x Int)) (= 0 (! x :next z)))", "`:next z`: `x` is a bound variable"),
        (
            "",
            "(forall ((k Int)) (! (> k x) :init true))",
            "`:init true`: the annotated term uses the bound",
        ),
        ("(assert (> x 0))", "true", "`(assert (> x 0))`: VMT asserts only `true`"),
        ("(push 1)", "true", "`(push 1)`: `push` is not a command of VMT"),
    ] {
        let found = Vmt.read(model(declarations, &[part])).error();
        assert!(found.starts_with(error), "{found}");
    }
}

#[test]
fn a_formula_that_would_unfold_too_far_is_refused() {
    let double = |n| format!("(define-fun f{} () Bool (ltl.U f{n} (ltl.X f{n})))", n + 1);
    let chain: String = (0..60).map(double).collect();
    let text = model(&format!("(define-fun f0 () Bool (> x 0)) {chain}"), &["f60 :ltl-property 0"]);
    assert!(Vmt.read(text).error().contains("the formula is too large"));
}
