//! Small systems with known verdicts, for what random ones do not have.

use hence_explicit::{Fit, Tuning, fit};
use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_logic::{Formula, Prefix};
use hence_model::system::{
    Choice, Claim, Command, Domain, Failure, Goal, Outcome, System, Transition,
};

use crate::PLAIN;

/// Has one integer, which starts as 1. `step` makes the guard and its new value from it and a choice.
fn counter(
    step: impl Fn(&Exprs, Expr, Expr) -> (Expr, Expr),
    claims: impl Fn(&Exprs, Expr) -> Vec<Claim>,
) -> System {
    let mut system = System::default();
    let exprs = system.exprs.clone();
    let id = system.declare("x", Sort::Int, Domain::default(), None);
    let (x, input) = (system.variable(id).symbol, exprs.variable("input", Sort::Int));
    let assignments = vec![(id, exprs.int(1))];
    system.starts.push(Command { assignments, ..Command::guarded(Expr::TRUE) });
    let (guard, value) = step(&exprs, x, input);
    let choices = vec![Choice { symbol: input, domain: Domain::default() }];
    system.transitions.push(Transition {
        name: "step".into(),
        text: String::new(),
        span: None,
        command: Command { choices, guard, assignments: vec![(id, value)] },
        actors: Vec::new(),
        task: None,
    });
    let goal = |claim| Goal { name: String::new(), description: String::new(), span: None, claim };
    system.goals = claims(&exprs, x).into_iter().map(goal).collect();
    system
}

fn invariant(exprs: &Exprs, condition: Expr) -> Claim {
    Claim::Safe(vec![Failure::unless(exprs, condition, None)])
}

fn always(condition: Expr) -> Claim {
    Claim::Temporal(Formula::prefix(Prefix::Always, Formula::Atom(condition)))
}

fn verdicts(system: &System) -> Vec<&'static str> {
    let findings = super::check(system, &PLAIN, &Tuning::default());
    let verdict = |outcome| match outcome {
        Outcome::Exhausted => "holds",
        Outcome::Violated { .. } => "violated",
        _ => "unknown",
    };
    findings.into_iter().map(|finding| verdict(finding.outcome)).collect()
}

#[test]
fn a_path_that_ends_breaks_an_invariant_but_no_formula() {
    let mut system = counter(
        |e, x, _| (e.less(x, e.int(5)), e.add(x, e.int(1))),
        |e, x| vec![invariant(e, e.less(x, e.int(4))), always(e.less(x, e.int(4)))],
    );
    assert_eq!(verdicts(&system), ["violated", "holds"]);
    let idle =
        Transition { command: Command::guarded(Expr::TRUE), ..system.transitions[0].clone() };
    system.transitions.push(idle);
    assert_eq!(verdicts(&system), ["violated", "violated"]);
}

#[test]
fn numbers_that_grow_for_ever_show_bugs_and_prove_nothing() {
    let system = counter(
        |e, x, _| (Expr::TRUE, e.scale(3, x)),
        |e, x| {
            let (small, positive) = (e.less(x, e.int(1_i64 << 40)), e.less(e.int(0), x));
            vec![invariant(e, small), invariant(e, positive), always(small)]
        },
    );
    assert_eq!(fit(&system), Fit::Unbounded);
    assert_eq!(verdicts(&system), ["violated", "unknown", "unknown"]);
}

#[test]
fn a_sample_of_the_choices_proves_nothing() {
    let system = counter(
        |e, _, input| (Expr::TRUE, e.ite(e.less(input, e.int(500)), e.int(2), e.int(3))),
        |e, x| [2, 3].map(|most| invariant(e, e.less(x, e.int(most)))).into(),
    );
    assert_eq!(verdicts(&system), ["violated", "unknown"]);
}

#[test]
fn a_division_by_zero_proves_nothing() {
    let system = counter(
        |e, x, _| (Expr::TRUE, e.apply(Op::Quotient, &[e.int(0), x])),
        |e, x| vec![invariant(e, e.less(x, e.int(2))), always(e.less(x, e.int(2)))],
    );
    assert_eq!(verdicts(&system), ["unknown", "unknown"]);
}

#[test]
fn there_may_be_more_goals_than_alarms() {
    let system = counter(
        |e, x, _| (e.less(x, e.int(55)), e.add(x, e.int(1))),
        |e, x| (0..60).map(|most| invariant(e, e.at_most(x, e.int(most)))).collect(),
    );
    assert_eq!(verdicts(&system), [vec!["violated"; 55], vec!["holds"; 5]].concat());
}
