//! The list of properties, the syntax of formulas, and claims.

use hence_formats::ReadOptions;
use hence_logic::{Formula, Prefix, Term, Word};
use hence_model::{Interpreter, Mark, Program, Requirement};

use crate::support::{read, read_with};

fn names(program: &Program) -> Vec<&str> {
    program.properties.iter().map(|property| &*property.name).collect()
}

fn requirement<'a>(program: &'a Program, name: &str) -> &'a Requirement {
    &program.properties.iter().find(|property| property.name == name).unwrap().requirement
}

fn formula<'a>(program: &'a Program, name: &str) -> &'a Formula<Term> {
    let Requirement::Temporal(formula) = requirement(program, name) else { panic!("no formula") };
    formula
}

/// The verdict on a formula, for a model that has only one run.
fn holds(model: &str, name: &str) -> bool {
    let program = read(model).program();
    let interpreter = Interpreter::new(&program);
    let mut run = vec![interpreter.initial().unwrap()];
    let loop_start = loop {
        let last = &run[run.len() - 1];
        let next = interpreter.steps(last).pop().map_or(last.clone(), |step| step.target);
        match run.iter().position(|state| *state == next) {
            None => run.push(next),
            found => break found,
        }
    };
    let atom = |&atom: &Term, at: usize| {
        interpreter.holds(&run[at], interpreter.is_halted(&run[at]), atom).unwrap()
    };
    Word { length: run.len(), loop_start }.satisfies(formula(&program, name), &atom).unwrap()
}

#[track_caller]
fn assert_same(written: &str, meant: &str) {
    let model = format!("byte p, q, r; init {{ skip }} ltl a {{ {written} }} ltl b {{ {meant} }}");
    let program = read(&model).program();
    assert_eq!(formula(&program, "a"), formula(&program, "b"));
}

#[test]
fn properties_come_in_a_fixed_order() {
    assert_eq!(names(&read("init { skip }").program()), ["assertions", "deadlock"]);
    let model = "ltl { x } never first { skip } byte x
        #define SMALL x < 2
        init { accept: skip; ltl inside { x }; progress: skip }
        never { skip } never third { skip } ltl { x; }";
    let (ltl, invariant) = (Some("<> SMALL".into()), Some("SMALL".into()));
    let program =
        read_with(model, &ReadOptions { ltl, invariant, ..ReadOptions::default() }).program();
    assert_eq!(
        names(&program).join(" "),
        "assertions deadlock acceptance progress never never_1 third ltl_0 inside ltl_1 ltl invariant"
    );
    assert!(matches!(formula(&program, "invariant"), Formula::Prefix(Prefix::Always, _)));
}

#[test]
fn a_built_in_property_keeps_its_name() {
    let reading = read("init { skip } ltl deadlock { true } ltl progress { true }");
    assert_eq!(reading.warnings().len(), 1);
    assert_eq!(names(&reading.program()), ["assertions", "deadlock", "deadlock_1", "progress"]);
}

#[test]
fn operators_group_as_in_spin() {
    assert_same("[]p -> []q -> []r", "([]p -> []q) -> []r");
    assert_same("p U q U r", "(p U q) U r");
    assert_same("[]p U !q && <>r || X p", "((([]p) U (!q)) && (<>r)) || (X p)");
    assert_same("p == 1 U q + 1 > r", "(p == 1) U ((q + 1) > r)");
    assert_same("![] p == 1", "!([] (p == 1))");
}

#[test]
fn operators_have_several_spellings() {
    assert_same("always eventually next p implies q", "[]<> X p -> q");
    assert_same("G F p equivalent (p until q)", "[]<>p <-> (p stronguntil q)");
    assert_same(r"[]p /\ (p weakuntil q) \/ (p release q)", "[]p && (p W q) || (p V q)");
    assert_same("p R q", "p V q");
    assert_same("historically once previously (p since q)", "H O Y (p S q)");
}

#[test]
fn a_declared_name_is_no_operator() {
    assert!(holds(
        "ltl a { [] (F == 1 && X < G) } byte F = 1, X; mtype = { G }; init { skip }",
        "a"
    ));
}

#[test]
fn atoms_are_as_large_as_can_be() {
    let program = read("byte p, q; init { skip } ltl a { p && <>q && !(q -> p <-> q) }").program();
    let Formula::And(parts) = formula(&program, "a") else { panic!("no conjunction") };
    assert!(matches!(parts[..], [Formula::Atom(_), Formula::Prefix(..)]));
}

#[test]
fn formulas_see_the_past_labels_and_locals() {
    let model = "ltl order { [] (P@done -> P:n == 2 && Y (P[0]:n == 1) && !(Z false)) }
        ltl early { [] (P:n == 1 -> O P@done) }
        ltl guarded { [] (x < 1 -> a[x] == 0) && [] (x -> 1 : a[x] == 0) }
        byte x, a[1]
        active proctype P() { byte n; x = 1; n++; n++; done: skip }";
    assert_eq!(["order", "early", "guarded"].map(|name| holds(model, name)), [true, false, true]);
}

#[test]
fn blocking_at_an_accept_label_is_acceptance() {
    assert!(!holds("init { accept: false }", "acceptance"));
    assert!(holds("init { accept: skip }", "acceptance"));
}

#[test]
fn only_an_endless_run_lacks_progress() {
    assert!(holds("init { progress: skip; false }", "progress"));
    assert!(holds("init { bit x; do :: progress: x = 1 - x od }", "progress"));
    assert!(!holds("init { bit x; progress: skip; do :: x = 1 - x od }", "progress"));
    assert!(holds("init { bit x; progress: skip; do :: x = 1 - x od } ltl a { <>[] np_ }", "a"));
}

#[test]
fn a_claim_observes_and_is_never_started() {
    let model = "byte x; never { byte seen; accept: do :: x == 0 -> seen++ :: x == 1 -> break od }
        init { x = 1 }";
    let program = read(model).program();
    let &Requirement::Never(claim) = requirement(&program, "never") else { panic!("no claim") };
    let interpreter = Interpreter::new(&program);
    let initial = interpreter.initial().unwrap();
    assert_eq!(initial.processes.len(), 1);
    let observer = interpreter.observer(&initial, claim).unwrap();
    assert_eq!(interpreter.location(&observer).marks, [Mark::Accept]);
    assert!(interpreter.observe(&initial, false, &observer).violation.is_none());
    let later = interpreter.steps(&initial).remove(0).target;
    assert!(interpreter.observe(&later, false, &observer).violation.is_some());
}

#[test]
fn a_global_stays_global_if_a_property_or_another_claim_mentions_it() {
    let model = "byte x; init { skip } never { x++ }";
    assert!(read(model).result.is_ok());
    assert!(read(&format!("{model} never {{ x == 1 }}")).result.is_err());
    assert!(read(&format!("{model} ltl {{ [] (x == 0) }}")).result.is_err());
    let options = ReadOptions { invariant: Some("x == 0".into()), ..ReadOptions::default() };
    assert!(read_with(model, &options).result.is_err());
}

/// Each premise is given as it is written and as it is meant.
#[track_caller]
fn assert_premises(written: &str, expected: &[(&str, &str)]) {
    let meant = expected.iter().map(|(_, meant)| format!("ltl {{ {meant} }}"));
    let model = format!("byte p, q, r; init {{ skip }} ltl a {{ {written} }}");
    let reading = read(&String::from_iter([model].into_iter().chain(meant)));
    let program = &reading.result.as_ref().unwrap().program;
    let found = program.properties[2].premises.iter();
    let found = found.map(|premise| (reading.sources.text(premise.span), &premise.formula));
    let expected = expected.iter().enumerate();
    let expected = expected.map(|(at, &(text, _))| (text, formula(program, &format!("ltl_{at}"))));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
}

#[test]
fn premises_stand_left_of_positive_implications() {
    assert_premises("p -> <> q", &[("p", "p")]);
    assert_premises("[] (p -> q)", &[("p", "<> p")]);
    assert_premises("[] <> p -> [] (q -> X r)", &[("[] <> p", "[] <> p"), ("q", "<> q")]);
    assert_premises("[] (p -> q) && [] (p -> r) && (true -> r)", &[("p", "<> p")]);
    assert_premises("! [] !(p -> q)", &[("p", "<> p")]);
    assert_premises("! [] (p -> q) || ((p -> q) <-> r)", &[]);
    let options = ReadOptions { invariant: Some("p -> !p".into()), ..ReadOptions::default() };
    let program = read_with("bit p; init { skip } ltl a { <> p }", &options).program();
    assert_eq!(program.properties[3].premises[0].formula, *formula(&program, "a"));
}

#[test]
fn a_premise_keeps_its_guards() {
    assert_premises("[] (p -> (q -> r))", &[("p", "<> p"), ("q", "<> (p && q)")]);
    assert_premises("p && <> r && (q -> r)", &[("q", "p && q")]);
    assert_premises("(p || (q -> r)) && <> (r -> p)", &[("r", "<> r"), ("q", "!p && q")]);
}

#[test]
fn premises_are_few() {
    let parts = Vec::from_iter((0..100).map(|value| format!("(x == {value} -> X x)")));
    let program =
        read(&format!("byte x; init {{ skip }} ltl {{ {} }}", parts.join("&&"))).program();
    assert_eq!(program.properties[2].premises.len(), 16);
}
