//! Counterexamples that are too long to be found by unrolling.

use hence_model::system::Outcome;
use hence_symbolic::Engine;

use crate::{PATIENCE, audited, horn, seeds};

/// `x`, `y` and `z` start at 0, and `step` gives their next values as `a`, `b` and `c`.
fn accelerated(step: &str, bad: &str) -> Outcome {
    let system = horn(&format!(
        "(declare-fun p (Int Int Int) Bool)
         (assert (p 0 0 0))
         (assert (forall ((x Int) (y Int) (z Int) (a Int) (b Int) (c Int))
           (=> (and (p x y z) {step}) (p a b c))))
         (assert (forall ((x Int) (y Int) (z Int)) (=> (and (p x y z) {bad}) false)))"
    ));
    audited(&system, &system.goals[0].claim, Engine::Acceleration, PATIENCE)
}

fn assert_fails_after(steps: usize, step: &str, bad: &str) {
    match accelerated(step, bad) {
        Outcome::Violated { path, .. } => assert!(path.steps.len() >= steps),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_counter() {
    assert_fails_after(20_000, "(= a (+ x 1)) (= b y) (= c z)", "(= x 20000)");
}

#[test]
fn two_phases() {
    let step = "(= a (+ x 1)) (= b (ite (< x 3000) y (+ y 2))) (= c z)";
    assert_fails_after(6000, step, "(= x y) (> x 0)");
}

#[test]
fn nested_loops() {
    let step = "(ite (< x 100) (and (= a (+ x 1)) (= b y)) (and (= a 0) (= b (+ y 1)))) (= c z)";
    assert_fails_after(10_100, step, "(= y 100)");
}

#[test]
fn an_inner_loop_that_grows() {
    let step = "(ite (< x y) (and (= a (+ x 1)) (= b y)) (and (= a 0) (= b (+ y 1)))) (= c z)";
    assert_fails_after(11_000, step, "(= y 150)");
}

#[test]
fn choices_resets_and_copies() {
    assert_fails_after(2500, "(< x a (+ x 3)) (= b 7) (= c x)", "(> z 5000) (= y 7)");
}

#[test]
fn a_step_that_adds_constants_only_when_taken_twice() {
    assert_fails_after(20_000, "(= a (+ x 1)) (= b (- 1 y)) (= c z)", "(> x 20000) (= y 1)");
}

#[test]
fn remainders() {
    let step = "(= a (+ x 1)) (= b (ite (= (mod x 2) 0) (+ y 1) y)) (= c (mod (+ z 1) 4096))";
    assert_fails_after(5000, step, "(= y 2500) (= z 904)");
}

#[test]
fn quotients() {
    let step = "(= a (+ x 1)) (= b (ite (< 300 (div x 7) 900) (+ y 1) y)) (= c z)";
    assert_fails_after(7000, step, "(= x 7000) (= y 4193)");
}

#[test]
fn a_remainder_that_cuts_the_loop_into_stretches() {
    assert_fails_after(7000, "(< (mod x 7) 8) (= a (+ x 1)) (= b y) (= c z)", "(= x 7000)");
}

#[test]
fn a_path_that_is_too_long_to_replay_is_no_verdict() {
    let outcome = accelerated("(= a (+ x 1)) (= b y) (= c z)", "(= x 1000000000000)");
    assert!(matches!(&outcome, Outcome::Unknown(why) if why.contains("more than")), "{outcome:?}");
}

#[test]
fn a_shortcut_does_not_jump_over_a_hole_in_the_guard() {
    for hole in ["(not (= x 500))", "(not (= (mod x 1000) 500))", "(not (= (div x 7) 70))"] {
        let outcome = accelerated(&format!("{hole} (= a (+ x 1)) (= b y) (= c z)"), "(> x 600)");
        assert!(matches!(&outcome, Outcome::Unknown(why) if why.contains("no counterexample")));
    }
}

/// Shortcuts need longer loops than random systems have. These are walks in a box, whose direction
/// depends on the side of a line.
#[test]
fn shortcuts_add_no_state_and_lose_none() {
    const SIDE: i32 = 20;
    let number = |n: i32| if n < 0 { format!("(- {})", -n) } else { n.to_string() };
    for seed in seeds(0..10) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (slope, offset) = (random.i32(-2..=2), random.i32(0..SIDE));
        let below = (random.i32(1..=2), random.i32(0..=2));
        let above = (random.i32(-1..=2), random.i32(1..=3));
        let next = |&(x, y): &(i32, i32)| {
            let (dx, dy) = if x + slope * y <= offset { below } else { above };
            (x.abs() < SIDE && y < SIDE).then_some((x + dx, y + dy))
        };
        let walk: Vec<_> = std::iter::successors(Some((0, 0)), next).collect();
        let go = |(dx, dy)| format!("(and (= a (+ x {})) (= b (+ y {dy})))", number(dx));
        let side = format!("(<= (+ x (* {} y)) {offset})", number(slope));
        let inside = format!("(< (- {SIDE}) x {SIDE}) (< y {SIDE})");
        let step = format!("{inside} (ite {side} {} {}) (= c z)", go(below), go(above));

        let is_at = |&(x, y): &(i32, i32)| format!("(and (= x {}) (= y {y}))", number(x));
        assert_fails_after(walk.len() - 1, &step, &is_at(&walk[walk.len() - 1]));
        let elsewhere = format!("(not (or {}))", Vec::from_iter(walk.iter().map(is_at)).join(" "));
        let outcome = accelerated(&step, &elsewhere);
        assert!(matches!(&outcome, Outcome::Unknown(why) if why.contains("no counterexample")));
    }
}
