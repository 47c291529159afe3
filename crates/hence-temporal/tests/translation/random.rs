//! Random formulas and words.

use hence_logic::{Formula, Infix, Prefix};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use {Infix::*, Prefix::*};

use crate::lasso::{Atom, Lasso};

type Formulas = BoxedStrategy<Formula<Atom>>;

pub fn lassos() -> impl Strategy<Value = Vec<Lasso>> {
    let lasso = (vec(any::<u32>(), 0..4), vec(any::<u32>(), 1..4));
    vec(lasso.prop_map(|(stem, cycle)| Lasso { stem, cycle }), 16)
}

pub fn with_past() -> Formulas {
    nested(
        literals(3),
        4,
        &[Not, Next, Always, Eventually, Previously, WeakPreviously, Historically, Once],
        &[Implies, Iff, Until, WeakUntil, Release, Since, BackTo, Trigger],
    )
}

pub fn future() -> Formulas {
    future_over(literals(3), 5)
}

/// Formulas with conditions too large to be kept as decision diagrams.
pub fn wide() -> Formulas {
    let clauses = vec(vec(literals(24), 3..6).prop_map(Formula::Or), 2..12).prop_map(Formula::And);
    future_over(prop_oneof![clauses, literals(24)].boxed(), 3)
}

/// Boolean combinations of fairness conditions and of near misses.
pub fn fair() -> Formulas {
    let operators: &[&[Prefix]] =
        &[&[], &[Always], &[Eventually], &[Always, Eventually], &[Eventually, Always]];
    let under = |operands: Formulas, operators: &[&'static [Prefix]]| {
        let apply = |a, &op| Formula::prefix(op, a);
        (select(operators.to_vec()), operands).prop_map(move |(ops, a)| ops.iter().rfold(a, apply))
    };
    let implication = |operators| {
        let pair = (under(literals(4), operators), under(literals(4), operators));
        pair.prop_map(|(a, b)| Formula::infix(Implies, a, b)).boxed()
    };
    let condition = prop_oneof![
        3 => implication(&operators[3..]),
        1 => under(implication(operators), operators),
    ];
    let assumed = (vec(condition, 1..5), future_over(literals(4), 2))
        .prop_map(|(fairness, goal)| Formula::infix(Implies, Formula::And(fairness), goal));
    vec(assumed, 1..3).prop_map(Formula::And).boxed()
}

fn future_over(leaves: Formulas, depth: u32) -> Formulas {
    let prefixes = &[Not, Next, Always, Eventually, Always, Eventually];
    nested(leaves, depth, prefixes, &[Implies, Iff, Until, WeakUntil, Release])
}

fn literals(atoms: Atom) -> Formulas {
    let atom = (0..atoms).prop_map(Formula::Atom);
    prop_oneof![
        12 => atom.clone(),
        8 => atom.prop_map(|atom| Formula::prefix(Not, atom)),
        1 => any::<bool>().prop_map(Formula::Constant),
    ]
    .boxed()
}

fn nested(
    leaves: Formulas,
    depth: u32,
    prefixes: &'static [Prefix],
    infixes: &'static [Infix],
) -> Formulas {
    (0..depth).fold(leaves.clone(), |inner, _| {
        prop_oneof![
            2 => leaves.clone(),
            6 => (select(prefixes), inner.clone()).prop_map(|(op, a)| Formula::prefix(op, a)),
            3 => (select(infixes), inner.clone(), inner.clone())
                .prop_map(|(op, a, b)| Formula::infix(op, a, b)),
            1 => vec(inner.clone(), 2..4).prop_map(Formula::And),
            1 => vec(inner, 2..4).prop_map(Formula::Or),
        ]
        .boxed()
    })
}
