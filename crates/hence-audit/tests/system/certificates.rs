use hence_audit::system::{Certified, Refusal, audit_certificate, has_initial_state, script};
use hence_logic::{Budget, Formula, Prefix};
use hence_model::system::{Certificate, Claim, Domain};
use hence_solvers::smt::Locator;

use crate::{Sketch, answers};

fn audit(
    sketch: &mut Sketch,
    claim: &Claim,
    lemmas: &[&str],
    depth: usize,
) -> Result<Certified, Refusal> {
    let lemmas = lemmas.iter().map(|lemma| sketch.term(lemma)).collect();
    let certificate = Certificate::new(lemmas, depth);
    audit_certificate(&sketch.system, claim, certificate, &Locator::default(), &Budget::unlimited())
}

/// What is not true, if the lemmas do not prove the invariant.
fn unmet(sketch: &mut Sketch, invariant: &str, lemmas: &[&str], depth: usize) -> Option<String> {
    let claim = sketch.invariant(invariant);
    match audit(sketch, &claim, lemmas, depth) {
        Ok(certified) => {
            let answers = answers(&script::of_certificate(&sketch.system, &claim, &certified));
            assert!(answers.len() >= 3 && answers.iter().all(|it| it == "unsat"), "{answers:?}");
            None
        }
        Err(Refusal::Unmet(what)) => Some(what),
        Err(other) => panic!("{other}"),
    }
}

fn counters() -> Sketch {
    Sketch::new(&[("c", "1"), ("d", "1")]).step("true", &[("c", "(+ c d)"), ("d", "(+ d 1)")])
}

#[test]
fn each_obligation_is_needed() {
    let unmet = |lemmas: &[&str]| unmet(&mut counters(), "(>= c 1)", lemmas, 1);
    assert_eq!(unmet(&["(>= c 1)", "(>= d 0)"]), None);
    assert_eq!(unmet(&["(>= c 1)", "(>= d 2)"]).unwrap(), "the lemmas hold at the start");
    assert_eq!(unmet(&["false"]).unwrap(), "the lemmas hold at the start");
    assert_eq!(unmet(&["(>= c 1)"]).unwrap(), "`t0` keeps the lemmas");
    assert!(unmet(&["(>= c 0)", "(>= d 0)"]).unwrap().contains("rule out"));
    assert!(unmet(&[]).unwrap().contains("rule out"));
}

#[test]
fn induction_needs_its_whole_depth() {
    let rotation = |c| {
        Sketch::new(&[("a", "0"), ("b", "0"), ("c", c)])
            .step("true", &[("a", "b"), ("b", "c"), ("c", "a")])
    };
    let unmet = |c, depth| unmet(&mut rotation(c), "(= a 0)", &["(= a 0)"], depth);
    assert_eq!(unmet("0", 3), None);
    assert_eq!(unmet("0", 2).unwrap(), "`t0` keeps the lemmas");
    assert_eq!(unmet("1", 3).unwrap(), "`t0` keeps the lemmas as step 2");
}

#[test]
fn each_step_makes_its_own_choices() {
    let mut shift = Sketch::new(&[("a", "0"), ("b", "0"), ("c", "0")])
        .step("true", &[("a", "i"), ("b", "a"), ("c", "(ite (= b 0) 0 (- a b))")]);
    for depth in 1..=4 {
        assert!(unmet(&mut shift, "(= c 0)", &["(= c 0)"], depth).is_some(), "{depth}");
    }
}

#[test]
fn a_bad_state_counts_even_if_no_step_leaves_it() {
    let mut dead_end = Sketch::new(&[("x", "0")]).step("(= x 0)", &[("x", "1")]);
    for depth in 1..=3 {
        assert!(unmet(&mut dead_end, "(= x 0)", &["(= x 0)"], depth).is_some(), "{depth}");
    }
}

#[test]
fn domains_and_axioms_are_given() {
    let mut sketch = Sketch::new(&[("x", "0")]).step("true", &[("x", "(+ x (f 0))")]);
    assert!(unmet(&mut sketch, "(<= 0 x 9)", &["(>= x 0)"], 1).is_some());
    let axiom = sketch.term("(forall ((n Int)) (> (f n) 0))");
    sketch.system.constraints.push(axiom);
    assert!(unmet(&mut sketch, "(<= 0 x 9)", &["(>= x 0)"], 1).unwrap().contains("rule out"));
    sketch.system.variables[0].domain = Domain::between(-9, 9);
    assert_eq!(unmet(&mut sketch, "(<= 0 x 9)", &["(>= x 0)"], 1), None);
}

#[test]
fn malformed_certificates() {
    let mut sketch = counters();
    let claim = sketch.invariant("true");
    for lemma in ["(= i i c)", "(> c.next c)", "(+ c 1)"] {
        assert_eq!(audit(&mut sketch, &claim, &[lemma], 1).unwrap_err(), Refusal::StrayLemma);
    }
    for depth in [0, usize::MAX] {
        assert!(matches!(audit(&mut sketch, &claim, &[], depth), Err(Refusal::BadDepth(_))));
    }
}

#[test]
fn an_invariant_proves_always_and_nothing_else() {
    let mut sketch = counters();
    let mut audit = |ops: &[Prefix], atom| {
        let formula = ops.iter().rfold(sketch.atom(atom), |inner, &op| Formula::prefix(op, inner));
        audit(&mut sketch, &Claim::Temporal(formula), &["(>= d 1)"], 1).map(drop)
    };
    assert_eq!(audit(&[Prefix::Always], "(> d 0)"), Ok(()));
    assert_eq!(audit(&[Prefix::Always], "(> c.next c)"), Ok(()));
    assert_eq!(audit(&[Prefix::Not, Prefix::Eventually], "(= d 0)"), Ok(()));
    assert!(matches!(audit(&[Prefix::Always], "(> c.next (+ c 1))"), Err(Refusal::Unmet(_))));
    assert!(matches!(audit(&[Prefix::Not, Prefix::Eventually], "(> d 0)"), Err(Refusal::Unmet(_))));
    assert_eq!(audit(&[Prefix::Not, Prefix::Always], "(> d 0)"), Err(Refusal::WrongKind));
    assert_eq!(audit(&[Prefix::Always, Prefix::Previously], "(> d 0)"), Err(Refusal::WrongKind));
}

#[test]
fn without_a_solver_the_auditor_cannot_tell() {
    let (sketch, locator) = (counters(), Locator::new(Some("./no such solver".into())));
    let (claim, certificate) = (Claim::Safe(Vec::new()), Certificate::new(vec![], 1));
    let result =
        audit_certificate(&sketch.system, &claim, certificate, &locator, &Budget::unlimited());
    assert!(!result.unwrap_err().is_conclusive());
}

#[test]
fn an_axiom_can_leave_no_initial_state() {
    let (mut sketch, locator, budget) = (counters(), Locator::default(), Budget::unlimited());
    assert_eq!(has_initial_state(&sketch.system, &locator, &budget), Ok(true));
    let axiom = sketch.term("(> c d)");
    sketch.system.constraints.push(axiom);
    assert_eq!(has_initial_state(&sketch.system, &locator, &budget), Ok(false));
}
