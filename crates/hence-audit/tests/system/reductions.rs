//! Certificates that lean on their goal or name a reduction. Each is audited twice where it can be:
//! with unbounded integers by Z3, and with bounded ones as gates, when no solver is to be had.

use hence_audit::system::{Refusal, audit_certificate, has_initial_state, script};
use hence_logic::fol::{Expr, Sort};
use hence_logic::{Budget, Formula, Prefix};
use hence_model::Strength;
use hence_model::system::liveness::{Method, Product};
use hence_model::system::{Certificate, Choice, Claim, Domain, Failure, Reduction};
use hence_solvers::smt::Locator;

use crate::{Sketch, answers};

fn no_solver() -> Locator {
    Locator::new(Some("./no such solver".into()))
}

impl Sketch {
    /// Each variable and choice goes from 0 to `high`.
    fn bounded(mut self, high: i32) -> Self {
        let system = &mut self.system;
        system.variables.iter_mut().for_each(|it| it.domain = Domain::between(0, high));
        let commands = system.transitions.iter_mut().map(|it| &mut it.command);
        let choices = commands.chain(&mut system.starts).flat_map(|it| &mut it.choices);
        choices.for_each(|it| it.domain = Domain::between(0, high));
        self
    }

    fn is_bounded(&self) -> bool {
        self.system.variables[0].domain.high.is_some()
    }

    fn audit(&self, claim: &Claim, certificate: Certificate) -> Result<(), Refusal> {
        let locator = if self.is_bounded() { no_solver() } else { Locator::default() };
        let budget = Budget::unlimited();
        let certified = audit_certificate(&self.system, claim, certificate, &locator, &budget)?;
        let answers = answers(&script::of_certificate(&self.system, claim, &certified));
        assert!(answers.len() >= 2 && answers.iter().all(|it| it == "unsat"), "{answers:?}");
        Ok(())
    }

    /// Whether plain k-induction shows that `bad` is false for all `i`.
    fn is_inductive(&mut self, bad: &str, depth: usize) -> bool {
        let mut failure = Failure::unless(&self.system.exprs, Expr::TRUE, None);
        failure.command = self.command(bad, &[]);
        for choice in &mut failure.command.choices {
            choice.domain = self.system.variables[0].domain.clone();
        }
        let certificate = Certificate { leans_on_goal: true, ..Certificate::new(vec![], depth) };
        is_met(self.audit(&Claim::Safe(vec![failure]), certificate))
    }

    /// The variables that `method` adds are `v0`, `v1` and so on in the lemmas.
    fn certificate(&mut self, claim: &Claim, method: Method, lemmas: &[&str]) -> Certificate {
        let Claim::Temporal(formula) = claim else { unreachable!() };
        let reduced = Product::of(&self.system, formula).reduce(&method).unwrap();
        let reduction = Reduction::new(&self.system, method, &reduced);
        for (index, &variable) in reduction.added.iter().enumerate() {
            self.scope.bind(&format!("v{index}"), variable);
        }
        let lemmas = lemmas.iter().map(|lemma| self.term(lemma)).collect();
        Certificate { reduction: Some(reduction), ..Certificate::new(lemmas, 1) }
    }

    fn proves(&mut self, claim: &Claim, method: Method, lemmas: &[&str]) -> bool {
        let certificate = self.certificate(claim, method, lemmas);
        is_met(self.audit(claim, certificate))
    }

    fn persists(&mut self, text: &str) -> Claim {
        let always = Formula::prefix(Prefix::Always, self.atom(text));
        Claim::Temporal(Formula::prefix(Prefix::Eventually, always))
    }
}

fn is_met(audit: Result<(), Refusal>) -> bool {
    assert!(matches!(audit, Ok(()) | Err(Refusal::Unmet(_))), "{audit:?}");
    audit.is_ok()
}

fn both(sketch: impl Fn() -> Sketch) -> [Sketch; 2] {
    [sketch(), sketch().bounded(5)]
}

#[test]
fn leaning_needs_the_whole_depth_and_the_base_case() {
    let rotation = |first: [&'static str; 3]| {
        both(move || {
            Sketch::new(&[("a", first[0]), ("b", first[1]), ("c", first[2])])
                .step("true", &[("a", "b"), ("b", "c"), ("c", "a")])
                .step("true", &[])
        })
    };
    for mut sketch in rotation(["0", "0", "0"]) {
        assert!(sketch.is_inductive("(> a 0)", 3));
        assert!(!sketch.is_inductive("(> a 0)", 2));
    }
    for first in [["1", "0", "0"], ["0", "1", "0"], ["0", "0", "1"]] {
        assert!(rotation(first).iter_mut().all(|sketch| !sketch.is_inductive("(> a 0)", 3)));
    }
}

#[test]
fn a_failure_is_absent_with_the_choices_of_the_step_and_must_be_so_with_all() {
    let latch = |value| both(move || Sketch::new(&[("x", "0")]).step("true", &[("x", value)]));
    for mut sketch in latch("(ite (= i 1) x 0)") {
        assert!(sketch.is_inductive("(and (= i 1) (> x 0))", 1));
    }
    // Here the failure needs another choice than the step that leads to it.
    for mut sketch in latch("(ite (= i 1) 0 1)") {
        assert!((1..4).all(|depth| !sketch.is_inductive("(and (= i 1) (> x 0))", depth)));
    }
    for mut sketch in both(|| Sketch::new(&[("x", "i")]).step("true", &[])) {
        assert!(!sketch.is_inductive("(distinct x i)", 1));
    }
}

#[test]
fn a_choice_without_values_disables_only_its_own_command() {
    let mut sketch = Sketch::new(&[("x", "0")]).step("true", &[("x", "2")]).bounded(2);
    let symbol = sketch.system.exprs.variable("none", Sort::Int);
    let never = Choice { symbol, domain: Domain::between(1, 0) };
    sketch.system.transitions[0].command.choices.push(never.clone());
    assert!(sketch.is_inductive("(> x 0)", 1));
    let mut sketch = sketch.step("true", &[("x", "1")]);
    assert!(!sketch.is_inductive("(> x 0)", 1));

    let budget = Budget::unlimited();
    assert_eq!(has_initial_state(&sketch.system, &no_solver(), &budget), Ok(true));
    sketch.system.starts[0].choices.push(never);
    assert_eq!(has_initial_state(&sketch.system, &no_solver(), &budget), Ok(false));
}

#[test]
fn codes_that_stand_for_no_value_are_no_states() {
    let mut sketch = Sketch::new(&[("x", "0"), ("y", "0")]).step("true", &[("x", "i")]).bounded(5);
    assert!(sketch.is_inductive("(> (+ x y) 10)", 1));
    assert!(!sketch.is_inductive("(> (+ x y) 4)", 1));
}

#[test]
fn rounds_must_be_counted_in_full() {
    let lemmas = ["(>= x 0)", "(=> v0 (>= x 1))", "(=> v1 (>= x 2))"];
    let climb = || Sketch::new(&[("x", "0")]).step("true", &[("x", "(ite (< x 2) (+ x 1) x)")]);
    for mut sketch in both(climb) {
        let claim = sketch.persists("(>= x 2)");
        assert!(sketch.proves(&claim, Method::Rounds(2), &lemmas));
        assert!(!sketch.proves(&claim, Method::Rounds(1), &lemmas[..2]));
        assert!(!sketch.proves(&claim, Method::Rounds(2), &["(not v1)"]));
        // Idling changes no variable of the system, but it does make a run.
        let mut sketch = sketch.step("true", &[]);
        assert!(!sketch.proves(&claim, Method::Rounds(2), &lemmas));
    }
}

#[test]
fn a_proof_by_fairness_needs_the_fairness() {
    // `v0` is the task that was served last, and `v1` and `v2` say what the round has seen.
    let lemmas = ["(=> (= x 0) (and (= v0 1) (not v1)))", "(<= 0 x 1)", "(=> v3 (= x 1))"];
    let lemmas = [&lemmas[..], &["(=> v3 (not v2))"]].concat();
    let finish = || Sketch::new(&[("x", "0")]).step("true", &[]).step("(= x 0)", &[("x", "1")]);
    for mut sketch in both(|| finish().fair(Strength::Weak)) {
        let claim = sketch.persists("(= x 1)");
        let certificate = sketch.certificate(&claim, Method::Rounds(1), &lemmas);
        assert_eq!(sketch.audit(&claim, certificate.clone()), Ok(()));
        sketch.system.transitions[0].task = Some(0);
        assert!(!is_met(sketch.audit(&claim, certificate)));
    }
}

#[test]
fn the_absence_of_loops_proves_nothing_about_an_infinite_system() {
    let count = || Sketch::new(&[("x", "0")]).step("true", &[("x", "(+ x 1)")]);
    let [endless, mut finite] = both(count);
    let claim = Claim::Temporal(Formula::Constant(false));
    assert!(finite.proves(&claim, Method::Loops, &["(=> v0 (< v1 x))"]));
    assert!(!finite.proves(&claim, Method::Loops, &["(=> v0 (<= v1 x))"]));

    let certificate = finite.certificate(&claim, Method::Loops, &["(=> v0 (< v1 x))"]);
    finite.system.variables[0].domain = endless.system.variables[0].domain.clone();
    assert!(matches!(finite.audit(&claim, certificate), Err(Refusal::BadReduction(_))));
}

#[test]
fn malformed_reductions() {
    let mut sketch = Sketch::new(&[("x", "0")]).step("true", &[]).bounded(1);
    let claim = sketch.persists("(= x 0)");
    let certificate = sketch.certificate(&claim, Method::Rounds(1), &["(= x 0)", "(not v0)"]);
    assert_eq!(sketch.audit(&claim, certificate.clone()), Ok(()));
    let (safe, x) = (sketch.invariant("(= x 0)"), sketch.term("x"));
    assert_eq!(sketch.audit(&safe, certificate.clone()), Err(Refusal::WrongKind));

    let audit = |method, added: &[Expr]| {
        let reduction = Some(Reduction { method, added: added.to_vec() });
        sketch.audit(&claim, Certificate { reduction, ..certificate.clone() })
    };
    let other = sketch.system.exprs.variable("other", Sort::Bool);
    for added in [&[][..], &[x], &[Expr::TRUE], &[other]] {
        assert_eq!(audit(Method::Rounds(1), added), Err(Refusal::StrayLemma));
    }
    assert!(matches!(audit(Method::Rounds(usize::MAX), &[]), Err(Refusal::BadReduction(_))));
}
