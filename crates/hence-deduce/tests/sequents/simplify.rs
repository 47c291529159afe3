//! A simplified formula means the same, and is no larger.

use std::sync::Arc;

use hence_deduce::simplify::{simplify, size};
use hence_logic::Budget;
use hence_logic::fol::{Expr, Exprs, Sort};
use hence_solvers::smt::Locator;

use crate::formulas::{Formulas, Theory};
use crate::meaning::has_model;

const SEEDS: u64 = 150;

fn with_z3(exprs: &Arc<Exprs>, formula: Expr, locator: &Locator) -> Expr {
    let mut solver = locator.launcher(&Budget::unlimited()).unwrap().start(exprs).unwrap();
    let mut refuter = |facts: &[Expr]| {
        solver.push();
        facts.iter().for_each(|&fact| solver.assert(fact));
        let answer = solver.check_within(&[], 100_000);
        solver.pop();
        Ok(answer == Ok(Some(false)))
    };
    simplify(exprs, formula, &[], &mut refuter).unwrap()
}

/// How many of the random formulas get smaller.
fn shrunk(seeds: u64, simplified: impl Fn(&Arc<Exprs>, Expr) -> Expr) -> u64 {
    let shrinks = |&seed: &u64| {
        let mut formulas = Formulas::new(seed, Theory::Arithmetic);
        let (formula, exprs) = (formulas.formula(3), &formulas.exprs);
        let (result, variables) =
            (simplified(exprs, formula), [formulas.flags, formulas.numbers].concat());
        let differ = exprs.not(exprs.equal(formula, result));
        assert!(!has_model(exprs, &[differ], &variables, &mut Vec::new()), "seed {seed}");
        assert!(size(exprs, result) <= size(exprs, formula), "seed {seed}");
        size(exprs, result) < size(exprs, formula)
    };
    (0..seeds).filter(shrinks).count() as u64
}

#[test]
fn with_a_solver() {
    let locator = Locator::new(None);
    assert!(shrunk(SEEDS, |exprs, formula| with_z3(exprs, formula, &locator)) > SEEDS / 2);
}

/// The solver would often get there first, and hide a wrong rule.
#[test]
fn with_a_solver_that_knows_nothing() {
    let alone =
        |exprs: &Arc<Exprs>, formula| simplify(exprs, formula, &[], &mut |_| Ok(false)).unwrap();
    assert!(shrunk(20 * SEEDS, alone) > SEEDS);
}

#[test]
fn there_is_room_between_reals_but_not_always_between_integers() {
    let exprs = Arc::new(Exprs::default());
    let between = |sort| {
        let [x, y, z] = ["x", "y", "z"].map(|name| exprs.variable(name, sort));
        let formula = exprs.exists(&[y], exprs.and([exprs.less(x, y), exprs.less(y, z)]));
        (with_z3(&exprs, formula, &Locator::new(None)), x, z)
    };
    let (result, x, z) = between(Sort::Real);
    assert_eq!(result, exprs.less(x, z));
    let (result, x, z) = between(Sort::Int);
    assert_eq!(result, exprs.at_most(x, exprs.add(z, exprs.int(-2))));
}
