use fastrand::Rng;
use hence_formats::write::show;
use hence_model::system::{Claim, random};

use crate::support::Format::Horn;
use crate::support::{names, verdicts, z3};

const PREDICATES: &str = "(set-logic HORN) (declare-fun |p| (Int) Bool) \
    (declare-fun q (Bool Int Int) Bool) (declare-fun done () Bool)";

fn script(clauses: &[&str]) -> String {
    let clause = |text| format!("(assert (forall ((a Int) (b Int) (c Bool)) {text}))\n");
    format!("{PREDICATES}\n{}(check-sat)", clauses.iter().map(clause).collect::<String>())
}

/// Z3 must agree.
#[track_caller]
fn assert_verdict(clauses: &[&str], expected: &str) {
    let text = script(clauses);
    assert_eq!(verdicts(&Horn.read(&text).system()), format!("query {expected}"));
    assert_eq!(z3(&text), if expected == "holds" { "sat" } else { "unsat" });
}

const COUNTS: [&str; 2] = ["(p 0)", "(=> (and (p a) (< a 3)) (|p| (+ a 1)))"];

fn counting<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&COUNTS, more].concat()
}

#[test]
fn one_predicate_needs_no_counter() {
    let system = Horn.read(script(&counting(&["(not (and (p a) (> a 2)))"]))).system();
    assert_eq!((names(&system), system.processes.len()), (vec!["a"], 0));
    assert!(system.transitions[0].command.choices.is_empty());
    assert_eq!(verdicts(&system), "query fails at 3");
}

#[test]
fn predicates_share_variables_by_sort_and_position() {
    let more = ["(=> (p a) (q (> a 1) 7 a))", "(=> (and (q c b a) c) done)", "(not done)"];
    let system = Horn.read(script(&counting(&more))).system();
    assert_eq!(names(&system), ["int1", "c", "a", "pc"]);
    let last = &system.transitions[2];
    assert_eq!((&*last.text, &last.actors[..]), ("q -> done", &[(0, 1)][..]));
    assert_eq!(show(&system, last.command.guard), "pc@q && c");
    assert_verdict(&counting(&more), "fails at 4");
}

#[test]
fn arguments_of_a_body_may_repeat_or_be_terms() {
    let facts = ["(q true 1 2)", "(=> (and (q c a b) (< a 2)) (q c b (+ a 2)))"];
    for (query, verdict) in [
        ("(=> (q c a a) false)", "holds"),
        ("(=> (q false a b) false)", "holds"),
        ("(=> (q c (- b 1) b) false)", "fails at 0"),
        ("(=> (q true 2 3) false)", "fails at 1"),
    ] {
        assert_verdict(&[facts[0], facts[1], query], verdict);
    }
}

#[test]
fn a_query_needs_no_predicate_and_no_fact() {
    assert_verdict(&["(=> (> a b) false)"], "fails at 0");
    assert_verdict(&["(=> (> a b a) false)"], "holds");
    assert_verdict(&["(=> (p a) (p (+ a 1)))", "(=> (p a) false)"], "holds");
    assert_verdict(&["(=> (p a) (p (+ a 1)))", "(=> (p a) false)", "(> a 0)"], "fails at 0");
    assert_verdict(&counting(&["false"]), "fails at 0");
}

#[test]
fn heads_and_bodies_may_be_compound() {
    assert_verdict(&counting(&["(=> (p a) (<= a 3))"]), "holds");
    assert_verdict(&counting(&["(=> (p a) (< a 3))"]), "fails at 3");
    assert_verdict(
        &counting(&["(=> (exists ((k Int)) (and (p k) (= a (* 2 k)))) (< a 4))"]),
        "fails at 2",
    );
    assert_verdict(&counting(&["(or done (not (p a)) (< a 3))", "(not done)"]), "fails at 4");
    assert_verdict(&counting(&["(=> (or done (and (p a) (> a 1))) false)"]), "fails at 2");
    let both =
        script(&counting(&["(=> (p a) (and (< a 9) (ite (< a 2) (p a) done)))", "(not done)"]));
    assert_eq!(verdicts(&Horn.read(both).system()), "query fails at 3");
}

/// Over predicates without arguments, satisfiability is that of propositional logic.
#[test]
fn any_formula_is_refused_or_keeps_its_satisfiability() {
    fn formula(rng: &mut Rng, depth: u32) -> String {
        let operators =
            [("not", 1), ("and", 2), ("or", 2), ("=>", 2), ("=>", 2), ("ite", 3), ("=", 2)];
        if depth == 0 || rng.u8(..4) == 0 {
            return rng.choice(["p", "q", "r", "p", "q", "r", "c", "false"]).unwrap().into();
        }
        let (operator, arity) = rng.choice(operators).unwrap();
        let operands: Vec<String> = (0..arity).map(|_| formula(rng, depth - 1)).collect();
        format!("({operator} {})", operands.join(" "))
    }
    let (mut rng, mut script, mut answers) = (Rng::with_seed(1), String::new(), Vec::new());
    for _ in 0..600 {
        let mut text =
            "(declare-const p Bool) (declare-const q Bool) (declare-const r Bool)".to_owned();
        text.extend(
            (0..3).map(|_| format!("(assert (forall ((c Bool)) {}))", formula(&mut rng, 3))),
        );
        let Some(system) = Horn.read(&text).accepted() else { continue };
        let Claim::Safe(failures) = &system.goals[0].claim else { unreachable!() };
        let states = random::levels(&system).concat();
        let fails = states.iter().any(|state| random::fails(&system, state, failures));
        answers.push(if fails { "unsat" } else { "sat" });
        script += &format!("(push 1) {text} (check-sat) (pop 1)\n");
    }
    assert!(answers.len() > 100 && answers.contains(&"sat") && answers.contains(&"unsat"));
    assert_eq!(z3(&script), answers.join("\n"));
}

#[test]
fn rules_and_queries_are_clauses() {
    let rules = "(declare-rel p (Int)) (declare-rel big (Int)) (declare-var n Int) (rule (p 0) first) \
        (rule (=> (and (p n) (< n 3)) (p (+ n 1)))) (rule (=> (and (p n) (> n 2)) (big n)))";
    for (query, verdict) in [
        ("(query big :print-certificate true)", "query fails at 4"),
        ("(query (and (big n) (> n 3)))", "query holds"),
    ] {
        assert_eq!(verdicts(&Horn.read(format!("{rules} {query}")).system()), verdict);
    }
    assert_eq!(
        Horn.read(rules).warnings(),
        ["``: no clause is a query, so `query` holds trivially"]
    );
    let axiom = Horn.read(format!("{rules} (assert (p 9))")).error();
    assert_eq!(axiom, "`(assert (p 9))`: `assert` beside `rule` is not supported");
}

#[test]
fn a_division_is_accepted_where_zero_does_not_matter() {
    for (query, verdict) in [
        ("(=> (and (p a) (> a 0) (= (div 6 a) 2)) false)", "query fails at 3"),
        ("(=> (p a) (< (ite (= a 0) 0 (mod 7 a)) 2))", "query holds"),
    ] {
        assert_eq!(verdicts(&Horn.read(script(&counting(&[query]))).system()), verdict);
    }
}

#[test]
fn what_we_cannot_honour_is_refused() {
    let refused = |text: &str, error: &str| {
        let found = Horn.read(text).error();
        assert!(found.contains(error), "{found}");
    };
    for (clause, error) in [
        ("(=> (and (p a) (p b)) (p (+ a b)))", "non-linear Horn clauses are not supported"),
        ("(=> (p a) (or done (p b)))", "several heads"),
        ("(=> (not (p a)) done)", "negated predicate"),
        ("(q (p a) a b)", "a predicate stands inside a constraint"),
        ("(=> (forall ((k Int)) (p k)) done)", "a predicate stands inside a constraint"),
        ("(exists ((k Int)) (p k))", "a predicate stands inside a constraint"),
        ("(=> (p a) (= (div 1 a) 5))", "a division whose divisor may be zero"),
        ("(=> (and (p a) (> b 0)) (p (mod b a)))", "a division whose divisor may be zero"),
        ("(p (div 1 0))", "a division whose divisor may be zero"),
        ("(! (p a) :init true)", "the annotation `:init` is not supported"),
    ] {
        refused(&script(&[clause]), error);
    }
    for (text, error) in [
        ("(declare-const k Int) (assert (p k))", "the uninterpreted `k`"),
        ("(declare-fun f (Int) Int) (assert (p (f 1)))", "the uninterpreted `f`"),
        ("(declare-sort U 0) (assert (forall ((u U) (v U)) (= u v)))", "an uninterpreted sort"),
        ("(assert (forall ((s (Seq Int))) (p (seq.nth s 0))))", "outside its sequence"),
        ("(declare-datatype T ((e) (k (f Int)))) (assert (p (f e)))", "another constructor"),
        ("(check-sat) (assert (p 0))", "a clause after the question"),
        ("", "has no clauses"),
        ("(push 1)", "`push` is not supported"),
    ] {
        refused(&format!("{PREDICATES} {text}"), error);
    }
}
