//! Quantifier elimination over the reals, against trying a value in every piece of the line.

use fastrand::Rng;
use hence_logic::fol::{Expr, Exprs, RBig, Sort, Valuation, Value};

/// Its roots in `x` are halves between -12 and 12, if `y` is an integer between -3 and 3.
fn condition(exprs: &Exprs, rng: &mut Rng, [x, y]: [Expr; 2], depth: usize) -> Expr {
    if depth > 0 {
        let [a, b, c] = [(); 3].map(|()| condition(exprs, rng, [x, y], depth - 1));
        let cases = [
            exprs.and([a, b]),
            exprs.or([a, b]),
            exprs.not(a),
            exprs.equal(a, b),
            exprs.ite(a, b, c),
        ];
        return cases[rng.usize(..cases.len())];
    }
    let mut sum = || {
        let constant = exprs.number(rng.i8(-3..=3), Sort::Real);
        exprs.add(
            exprs.add(exprs.scale(rng.i8(-1..=1), x), exprs.scale(rng.i8(-1..=1), y)),
            constant,
        )
    };
    let [a, b, c] = [sum(), sum(), sum()];
    let larger = exprs.ite(exprs.less(a, c), c, a);
    let cases =
        [exprs.less(a, b), exprs.at_most(a, b), exprs.equal(a, b), exprs.at_most(b, larger)];
    cases[rng.usize(..cases.len())]
}

#[test]
fn random_conditions() {
    let mut truths = Vec::new();
    for seed in 0..400 {
        let (exprs, mut rng) = (Exprs::default(), Rng::with_seed(seed));
        let [x, y] = ["x", "y"].map(|name| exprs.variable(name, Sort::Real));
        let body = exprs.and([1, 2].map(|depth| condition(&exprs, &mut rng, [x, y], depth)));
        let some = exprs.eliminate(x, body).unwrap();
        for value in -3..=3 {
            let is_true = |term, quarters: i8| {
                let point = Value::number(RBig::from(quarters) / RBig::from(4));
                Valuation::new(&exprs, [(x, point), (y, Value::number(value))]).truth(term).unwrap()
            };
            let expected = (-50..=50).any(|quarters| is_true(body, quarters));
            let found = Valuation::new(&exprs, [(y, Value::number(value))]).truth(some);
            assert_eq!(found, Some(expected), "seed {seed}, y = {value}");
            truths.push(expected);
        }
    }
    assert!(truths.contains(&true) && truths.contains(&false));
}

#[test]
fn what_is_not_linear_or_not_finite_is_left_alone() {
    let exprs = Exprs::default();
    let ([x, y], k) =
        (["x", "y"].map(|it| exprs.variable(it, Sort::Real)), exprs.variable("k", Sort::Int));
    assert_eq!(exprs.eliminate(x, exprs.less(y, exprs.multiply(x, x))), None);
    // No number is below all integers, though there is one below each.
    assert_eq!(exprs.eliminate(x, exprs.forall(&[k], exprs.less(x, exprs.real(k)))), None);
}

#[test]
fn a_shared_sum_is_not_walked_as_a_tree() {
    let exprs = Exprs::default();
    let [x, y] = ["x", "y"].map(|name| exprs.variable(name, Sort::Real));
    let sum = (0..64).fold(x, |sum, _| exprs.add(sum, sum));
    assert_eq!(exprs.eliminate(x, exprs.less(sum, y)), Some(Expr::TRUE));
}
