use hence_audit::system::{Refusal, audit_path, script};
use hence_logic::Prefix::{self, Always, Eventually};
use hence_logic::fol::Value;
use hence_logic::{Budget, Formula};
use hence_model::Strength::{Strong, Weak};
use hence_model::system::{Claim, Domain, End, Path, Step};
use hence_solvers::smt::Locator;

use crate::{Sketch, answers};

fn plain(command: usize) -> Step {
    Step { command, choices: Vec::new() }
}

fn failure() -> End {
    End::Failure(plain(0))
}

fn audit_steps(sketch: &Sketch, claim: &Claim, steps: Vec<Step>, end: End) -> Result<(), Refusal> {
    let path = Path { start: plain(0), steps, end };
    let audited =
        audit_path(&sketch.system, claim, path, &Locator::default(), &Budget::unlimited())?;
    assert_eq!(answers(&script::of_path(&sketch.system, claim, &audited)), ["sat"]);
    Ok(())
}

fn audit(sketch: &Sketch, claim: &Claim, commands: &[usize], end: End) -> Result<(), Refusal> {
    audit_steps(sketch, claim, commands.iter().copied().map(plain).collect(), end)
}

fn formula(sketch: &mut Sketch, ops: &[Prefix], atom: &str) -> Formula<hence_logic::fol::Expr> {
    ops.iter().rfold(sketch.atom(atom), |inner, &op| Formula::prefix(op, inner))
}

fn claim(sketch: &mut Sketch, ops: &[Prefix], atom: &str) -> Claim {
    Claim::Temporal(formula(sketch, ops, atom))
}

#[test]
fn a_path_to_a_failure() {
    let mut sketch = Sketch::new(&[("x", "0")]).step("(< x 2)", &[("x", "(+ x 1)")]);
    let small = sketch.invariant("(< x 2)");
    assert_eq!(audit(&sketch, &small, &[0, 0], failure()), Ok(()));
    assert_eq!(audit(&sketch, &small, &[0], failure()), Err(Refusal::NothingFails));
    assert_eq!(audit(&sketch, &small, &[0, 0, 0], failure()), Err(Refusal::NotEnabled(3)));
    assert_eq!(audit(&sketch, &small, &[0, 1], failure()), Err(Refusal::Malformed(2)));
    assert_eq!(audit(&sketch, &small, &[0, 0], End::Failure(plain(1))), Err(Refusal::NothingFails));
    assert_eq!(audit(&sketch, &small, &[0, 0], End::Open), Err(Refusal::WrongKind));
    sketch.system.variables[0].domain = Domain::between(0, 1);
    assert_eq!(audit(&sketch, &small, &[0, 0], failure()), Err(Refusal::NotEnabled(2)));
}

#[test]
fn choices_must_fit() {
    let mut sketch = Sketch::new(&[("x", "0")]).step("true", &[("x", "i")]);
    sketch.system.transitions[0].command.choices[0].domain = Domain::between(0, 5);
    let [small, tiny] = ["(< x 6)", "(< x 5)"].map(|text| sketch.invariant(text));
    let audit = |claim, choices: &[Option<Value>]| {
        audit_steps(&sketch, claim, vec![Step { command: 0, choices: choices.into() }], failure())
    };
    assert_eq!(audit(&tiny, &[Some(Value::number(5))]), Ok(()));
    assert_eq!(audit(&small, &[Some(Value::number(6))]), Err(Refusal::NotEnabled(1)));
    assert_eq!(audit(&tiny, &[Some(true.into())]), Err(Refusal::Malformed(1)));
    assert_eq!(audit(&tiny, &[]), Err(Refusal::Malformed(1)));
    assert_eq!(audit(&tiny, &[None]), Ok(()));
    assert_eq!(audit(&small, &[None]), Err(Refusal::NoInterpretation));
}

#[test]
fn a_function_has_one_meaning_on_the_whole_path() {
    for open in ["(f 0)", "(div 1 0)"] {
        let mut sketch = Sketch::new(&[("x", "0")])
            .step(&format!("(> {open} 0)"), &[("x", "(+ x 1)")])
            .step(&format!("(< {open} 0)"), &[("x", "(+ x 1)")]);
        let small = sketch.invariant("(< x 2)");
        assert_eq!(audit(&sketch, &small, &[0, 0], failure()), Ok(()));
        assert_eq!(audit(&sketch, &small, &[1, 1], failure()), Ok(()));
        assert_eq!(audit(&sketch, &small, &[0, 1], failure()), Err(Refusal::NoInterpretation));
    }
}

/// `x` goes round, and the last transition sets `done`.
fn wheel(guard: &str) -> Sketch {
    Sketch::new(&[("x", "0"), ("done", "0")])
        .step("true", &[("x", "(- 1 x)")])
        .step(guard, &[("done", "1")])
}

#[test]
fn a_loop_must_close_and_falsify() {
    let mut sketch = wheel("true");
    let (ends, turns) = (
        claim(&mut sketch, &[Eventually], "(= done 1)"),
        claim(&mut sketch, &[Always], "(distinct x x.next)"),
    );
    assert_eq!(audit(&sketch, &ends, &[0, 0], End::Loop(0)), Ok(()));
    assert_eq!(audit(&sketch, &ends, &[0, 0], End::Loop(1)), Err(Refusal::LoopOpen));
    assert_eq!(audit(&sketch, &ends, &[0, 0], End::Loop(2)), Err(Refusal::EmptyLoop));
    assert_eq!(audit(&sketch, &ends, &[1, 0, 0], End::Loop(1)), Err(Refusal::Satisfied));
    assert_eq!(audit(&sketch, &ends, &[0], failure()), Err(Refusal::WrongKind));
    assert_eq!(audit(&sketch, &turns, &[0, 0], End::Loop(0)), Err(Refusal::Satisfied));
    assert_eq!(audit(&sketch, &turns, &[1, 0, 0], End::Loop(1)), Ok(()));
    let settles = formula(&mut sketch, &[Eventually, Always], "(= x 0)");
    sketch.system.assumptions.push(settles);
    assert_eq!(audit(&sketch, &ends, &[0, 0], End::Loop(0)), Err(Refusal::Unassumed));
}

#[test]
fn justice_and_compassion() {
    let audit = |guard, strength| {
        let mut sketch = wheel(guard).fair(strength);
        let ends = claim(&mut sketch, &[Eventually], "(= done 1)");
        audit(&sketch, &ends, &[0, 0], End::Loop(0))
    };
    let unfair = Err(Refusal::Unfair("t1".into()));
    assert_eq!(audit("true", Weak), unfair);
    assert_eq!(audit("(= x 1)", Weak), Ok(()));
    assert_eq!(audit("(= x 1)", Strong), unfair);
    assert_eq!(audit("(= x 2)", Strong), Ok(()));
    // With an unbounded choice, only a solver can tell where the transition is enabled.
    assert_eq!(audit("(= (* 2 i) x)", Weak), Ok(()));
    assert_eq!(audit("(= (* 2 i) x)", Strong), Err(Refusal::NoInterpretation));
}

#[test]
fn a_task_is_taken_by_any_step_with_its_effect() {
    let mut sketch = wheel("true").fair(Weak);
    let rests = claim(&mut sketch, &[Eventually], "(= x 2)");
    assert_eq!(audit(&sketch, &rests, &[1, 0, 0], End::Loop(1)), Err(Refusal::Unfair("t1".into())));
    let sketch = sketch.step("true", &[]);
    assert_eq!(audit(&sketch, &rests, &[1, 2], End::Loop(1)), Ok(()));
}

#[test]
fn a_finite_path_refutes_a_formula_only_if_it_must_go_on() {
    let mut sketch = wheel("true");
    let [zero, still] = ["(= x 0)", "(= x x.next)"].map(|atom| claim(&mut sketch, &[Always], atom));
    let ends = claim(&mut sketch, &[Eventually], "(= done 1)");
    assert_eq!(audit(&sketch, &zero, &[0], End::Open), Err(Refusal::MayNotGoOn));
    let mut sketch = sketch.step("true", &[]);
    assert_eq!(audit(&sketch, &zero, &[0], End::Open), Ok(()));
    assert_eq!(audit(&sketch, &still, &[0], End::Open), Ok(()));
    assert_eq!(audit(&sketch, &still, &[1], End::Open), Err(Refusal::NoBadPrefix));
    assert_eq!(audit(&sketch, &ends, &[0], End::Open), Err(Refusal::NoBadPrefix));
    let assumed = formula(&mut sketch, &[Always], "(= x 0)");
    sketch.system.assumptions.push(assumed);
    assert_eq!(audit(&sketch, &zero, &[0], End::Open), Err(Refusal::MayNotGoOn));
}

#[test]
fn atoms_that_take_a_solver() {
    let mut sketch = wheel("true");
    let varies = claim(&mut sketch, &[Eventually], "(distinct (f x) 7)");
    assert_eq!(audit(&sketch, &varies, &[0, 0], End::Loop(0)), Ok(()));
    let axiom = sketch.term("(< (f 0) (f 1))");
    sketch.system.constraints.push(axiom);
    assert_eq!(audit(&sketch, &varies, &[0, 0], End::Loop(0)), Err(Refusal::NoInterpretation));
}
