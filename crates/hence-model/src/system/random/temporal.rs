//! Random temporal formulas, and random fairness.

use fastrand::Rng;
use hence_logic::fol::Expr;
use hence_logic::{Formula, Infix, Prefix};

use crate::Strength;
use crate::system::{System, Task};

pub fn formula(rng: &mut Rng, atoms: &[Expr], depth: u8) -> Formula<Expr> {
    use {Infix::*, Prefix::*};
    let Some(depth) = depth.checked_sub(1) else {
        return Formula::Atom(*rng.choice(atoms).unwrap());
    };
    let [a, b] = [depth, rng.u8(..=depth)].map(|depth| formula(rng, atoms, depth));
    let prefixes =
        [Not, Not, Next, Always, Eventually, Previously, WeakPreviously, Historically, Once];
    let infixes = [Implies, Iff, Until, WeakUntil, Release, Since, BackTo, Trigger];
    match rng.u8(..12) {
        0 => Formula::And(vec![a, b]),
        1 => Formula::Or(vec![a, b]),
        2 => Formula::recurring(b),
        3 => Formula::prefix(rng.choice([Always, Eventually]).unwrap(), a),
        4..8 => Formula::prefix(rng.choice(prefixes).unwrap(), a),
        _ => Formula::infix(rng.choice(infixes).unwrap(), a, b),
    }
}

/// About the first variable, which is an integer, and its next value.
pub fn atoms(rng: &mut Rng, system: &System) -> Vec<Expr> {
    let (exprs, variable) = (&system.exprs, &system.variables[0]);
    let mut one_of = || {
        let values = (-2..6).filter(|_| rng.bool());
        exprs.or(values.map(|value| exprs.equal(variable.symbol, exprs.int(value))))
    };
    vec![one_of(), one_of(), one_of(), exprs.less(variable.symbol, variable.next)]
}

pub fn add_fairness(rng: &mut Rng, system: &mut System, atoms: &[Expr]) {
    for _ in 0..rng.usize(..4) {
        let strength = if rng.bool() { Strength::Weak } else { Strength::Strong };
        system.tasks.push(Task::new(String::new(), strength));
    }
    for transition in &mut system.transitions {
        transition.task = Some(rng.usize(..4)).filter(|&task| task < system.tasks.len());
    }
    let [a, b] = [0, 1].map(|depth| formula(rng, atoms, depth));
    system.assumptions.extend(match rng.u8(..8) {
        0 => Some(Formula::recurring(a)),
        1 => Some(Formula::infix(Infix::Implies, Formula::recurring(a), Formula::recurring(b))),
        2 => Some(formula(rng, atoms, 2)),
        _ => None,
    });
}
