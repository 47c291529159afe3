//! Automata accept the words that satisfy their formulas. For a longer or another campaign, set
//! `PROPTEST_CASES` or `PROPTEST_RNG_SEED`.

use hence_logic::{Formula, Prefix};
use hence_temporal::{Automaton, Edge, is_stutter_invariant, translate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::lasso::{Atom, Lasso};
use crate::random;

fn compare(formula: Formula<Atom>, lassos: &[Lasso]) -> Result<(), TestCaseError> {
    for formula in [Formula::prefix(Prefix::Not, formula.clone()), formula] {
        let cases = translate(&formula, &|| false)?;
        cases.iter().for_each(|case| assert_well_formed(&case.automaton));
        for lasso in lassos {
            let accepted = cases.iter().any(|case| lasso.is_accepted(case));
            prop_assert_eq!(accepted, lasso.satisfies(&formula), "{:?} on {:?}", formula, lasso);
            let is_member = cases.iter().any(|case| lasso.is_member(case));
            prop_assert_eq!(is_member, accepted, "membership: {:?} on {:?}", formula, lasso);
        }
    }
    Ok(())
}

fn assert_well_formed(automaton: &Automaton<Atom>) {
    assert!(automaton.states.iter().filter(|state| state.universal).count() <= 1);
    for (index, state) in automaton.states.iter().enumerate() {
        let free = Edge { guard: Formula::Constant(true), target: index };
        assert_eq!(state.universal, state.accepting && state.edges.contains(&free));
        assert!(!state.universal || state.edges.len() == 1);
        assert!(!state.edges.is_empty());
        assert!(state.edges.is_sorted_by(|a, b| a.target < b.target));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn future_formulas(formula in random::future(), lassos in random::lassos()) {
        compare(formula, &lassos)?;
    }

    #[test]
    fn formulas_with_past(formula in random::with_past(), lassos in random::lassos()) {
        // At the first position alone there is little past to look at.
        compare(Formula::prefix(Prefix::Always, formula.clone()), &lassos)?;
        compare(formula, &lassos)?;
    }

    #[test]
    fn fairness(formula in random::fair(), lassos in random::lassos()) {
        compare(formula, &lassos)?;
    }

    #[test]
    fn large_conditions(formula in random::wide(), lassos in random::lassos()) {
        compare(formula, &lassos)?;
    }

    #[test]
    fn stuttering(formula in random::with_past(), lassos in random::lassos()) {
        // The atoms use only the lowest bits, so the highest are free to choose the repetitions.
        let stutter = |letters: &[u32]| {
            letters.iter().flat_map(|&letter| vec![letter; 1 + (letter >> 30) as usize]).collect()
        };
        for lasso in lassos.iter().filter(|_| is_stutter_invariant(&formula)) {
            let stuttered = Lasso { stem: stutter(&lasso.stem), cycle: stutter(&lasso.cycle) };
            prop_assert_eq!(lasso.satisfies(&formula), stuttered.satisfies(&formula));
        }
    }
}
