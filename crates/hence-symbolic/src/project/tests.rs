//! Projection, and the interpolants that rest on it, checked by the solver on random formulas.

use std::sync::Arc;

use fastrand::Rng;
use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution};
use hence_solvers::smt::{Launcher, Locator};

use super::{observables, project};
use crate::interpolant::Interpolator;

fn launcher() -> Launcher {
    Locator::default().launcher(&Budget::unlimited()).unwrap()
}

fn variables(exprs: &Exprs, sort: Sort) -> Vec<Expr> {
    ["a", "b", "c", "d"].into_iter().map(|name| exprs.variable(name, sort)).collect()
}

fn term(exprs: &Exprs, rng: &mut Rng, variables: &[Expr]) -> Expr {
    let sort = exprs.sort(variables[0]);
    let mut sum = exprs.number(rng.i8(-4..5), sort);
    for _ in 0..rng.usize(1..3) {
        sum = exprs.add(sum, exprs.scale(rng.i8(-3..4), *rng.choice(variables).unwrap()));
    }
    match rng.u8(..12) {
        0 if sort == Sort::Int => exprs.apply(Op::Modulo, &[sum, exprs.int(rng.i8(2..5))]),
        1 if sort == Sort::Int => exprs.apply(Op::Quotient, &[sum, exprs.int(rng.i8(2..5))]),
        2 => exprs.ite(formula(exprs, rng, variables, 0), sum, variables[0]),
        _ => sum,
    }
}

fn formula(exprs: &Exprs, rng: &mut Rng, variables: &[Expr], depth: usize) -> Expr {
    if depth == 0 {
        let sides = [(); 2].map(|()| term(exprs, rng, variables));
        let atom = exprs.apply(rng.choice([Op::Less, Op::AtMost, Op::Equal]).unwrap(), &sides);
        return if rng.u8(..4) == 0 { exprs.not(atom) } else { atom };
    }
    let parts = [(); 2].map(|()| formula(exprs, rng, variables, depth - 1));
    if rng.u8(..4) == 0 { exprs.or(parts) } else { exprs.and(parts) }
}

/// Each point of the projection that is tried must extend to a model of the formula.
#[test]
fn a_projection_has_its_model_and_only_points_of_the_shadow() {
    let exprs = Arc::new(Exprs::default());
    let mut solver = launcher().start(&exprs).unwrap();
    let mut points = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let sort = if seed % 3 == 0 { Sort::Real } else { Sort::Int };
        let all = variables(&exprs, sort);
        let (kept, formula) = (&all[..2], formula(&exprs, rng, &all, 2));
        solver.push();
        solver.declare(&all);
        if solver.check_within(&[formula], 1_000_000).unwrap() == Some(true) {
            let mut model = solver.model(&exprs, &observables(&exprs, [formula])).unwrap();
            let cube = project(&exprs, formula, &kept.iter().copied().collect(), &mut model);
            let cube = exprs.and(cube.unwrap());
            assert!(exprs.free_variables([cube]).iter().all(|it| kept.contains(it)), "{seed}");
            assert_eq!(model.truth(cube), Some(true), "seed {seed}");
            for _ in 0..40 {
                let point = [(); 2].map(|()| exprs.number(rng.i8(-6..7), sort));
                let mut there = Substitution::zip(&exprs, kept, &point);
                if there.apply(cube) == Expr::TRUE {
                    let extends = solver.check_within(&[there.apply(formula)], 1_000_000).unwrap();
                    assert_ne!(extends, Some(false), "seed {seed}");
                    points += 1;
                }
            }
        }
        solver.pop();
    }
    assert!(points > 500, "only {points} points were tried");
}

#[test]
fn an_interpolant_separates_in_the_shared_variables() {
    let exprs = Arc::new(Exprs::default());
    let mut solver = launcher().start(&exprs).unwrap();
    let mut interpolator = Interpolator::new(&exprs, &launcher()).unwrap();
    let mut found = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let all = variables(&exprs, Sort::Real);
        let (a, b) = (formula(&exprs, rng, &all[..3], 2), formula(&exprs, rng, &all[1..], 2));
        let Some(between) = interpolator.between(a, b).unwrap() else {
            assert!(solver.check(&[a, b]).unwrap(), "seed {seed}");
            continue;
        };
        assert!(exprs.free_variables([between]).iter().all(|it| all[1..3].contains(it)), "{seed}");
        assert!(!solver.check(&[a, exprs.not(between)]).unwrap(), "seed {seed}");
        assert!(!solver.check(&[between, b]).unwrap(), "seed {seed}");
        found += usize::from(!exprs.is_literal(between));
    }
    assert!(found > 10, "only {found} interpolants say anything");
}
