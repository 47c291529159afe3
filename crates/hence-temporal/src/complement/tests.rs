//! Each word is accepted by an automaton or by its complement, and never by both. For a longer or
//! another campaign, set `PROPTEST_CASES` or `PROPTEST_RNG_SEED`.

use std::ops::Range;

use hence_logic::{Formula, Infix, Prefix, Transition, Word};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Automaton, State};

/// An atom is the position of a bit in a letter.
type Guard = Formula<u32>;
type Lasso = (Vec<u32>, Vec<u32>);

#[derive(PartialEq)]
enum Class {
    Weak,
    Deterministic,
    Other,
}

/// Which construction `complement` takes.
fn class(automaton: &Buchi<u32>) -> Class {
    let budget = &Budget::new(&|| false);
    let (guards, sets) = (&mut Guards::new(budget), &mut Sets::new(budget));
    let graph = import(automaton, guards, sets, budget).unwrap().0;
    let graph = &state_based(graph, guards, sets, budget).unwrap();
    match (Breakpoint::new(graph), Kurshan::new(graph, guards, budget).unwrap()) {
        (Some(_), _) => Class::Weak,
        (None, Some(_)) => Class::Deterministic,
        (None, None) => Class::Other,
    }
}

fn compare(automaton: &Buchi<u32>, lassos: &[Lasso]) -> Result<(), TestCaseError> {
    let result = complement(automaton, &|| false);
    prop_assume!(result != Err(Abandoned::TooLarge));
    let result = result?.pop().map_or(Vec::new(), |streett| streett.automaton.states);
    prop_assert!(result.iter().filter(|state| state.universal).count() <= 1);
    let opposite = with_marks(&result, |state| state.accepting);
    let sink = with_marks(&result, |state| state.universal);
    for (stem, cycle) in lassos {
        let letters = [&stem[..], cycle].concat();
        let check = |automaton, loop_start| {
            let word = Word { length: letters.len(), loop_start };
            word.accepts(automaton, &|atom, at| letters[at] >> atom & 1 == 1)
        };
        let start = Some(stem.len());
        prop_assert_ne!(check(automaton, start), check(&opposite, start), "{:?}", (stem, cycle));
        if check(automaton, None) == Some(false) {
            prop_assert_eq!(check(&sink, start), Some(true), "no sink on {:?}", letters);
        }
    }
    Ok(())
}

fn with_marks(states: &[State<u32>], is_marked: fn(&State<u32>) -> bool) -> Buchi<u32> {
    let edges = |state: &State<u32>| {
        let sets = Vec::from_iter(is_marked(state).then_some(0));
        let edges = state.edges.iter().cloned();
        edges
            .map(|it| Transition { guard: it.guard, target: it.target, sets: sets.clone() })
            .collect()
    };
    let initial = Vec::from_iter(0..states.len().min(1));
    Buchi { states: states.iter().map(edges).collect(), initial, sets: 1 }
}

fn lassos() -> impl Strategy<Value = Vec<Lasso>> {
    vec((vec(any::<u32>(), 0..5), vec(any::<u32>(), 1..6)), 24)
}

fn not(guard: Guard) -> Guard {
    Formula::prefix(Prefix::Not, guard)
}

fn literals(atoms: u32) -> BoxedStrategy<Guard> {
    let atom = (0..atoms).prop_map(Formula::Atom);
    prop_oneof![atom.clone(), atom.prop_map(not)].boxed()
}

fn small_guards() -> BoxedStrategy<Guard> {
    let infix = (select(&[Infix::Implies, Infix::Iff][..]), literals(2), literals(2));
    prop_oneof![
        8 => literals(2),
        2 => Just(Formula::Constant(true)),
        1 => vec(literals(2), 0..3).prop_map(Formula::And),
        1 => vec(literals(2), 0..3).prop_map(Formula::Or),
        1 => infix.prop_map(|(op, a, b)| Formula::infix(op, a, b)),
    ]
    .boxed()
}

/// Some are too large to be kept as decision diagrams.
fn large_guards() -> BoxedStrategy<Guard> {
    let clauses = vec(vec(literals(24), 3..6).prop_map(Formula::Or), 2..12).prop_map(Formula::And);
    prop_oneof![clauses, literals(24)].boxed()
}

/// `guards` gives those of the edges of one state.
fn automata(
    states: Range<usize>,
    sets: Range<usize>,
    guards: impl Strategy<Value = Vec<Guard>> + 'static,
) -> impl Strategy<Value = Buchi<u32>> {
    let guards = guards.boxed();
    (states, sets).prop_flat_map(move |(states, sets)| {
        let edge = move |guard| {
            (Just(guard), 0..states, subsequence(Vec::from_iter(0..sets), 0..=sets))
                .prop_map(|(guard, target, sets)| Transition { guard, target, sets })
        };
        let edges =
            guards.clone().prop_flat_map(move |all| Vec::from_iter(all.into_iter().map(edge)));
        (vec(edges, states), vec(0..states, 1..3)).prop_map(move |(states, initial)| Buchi {
            states,
            initial,
            sets,
        })
    })
}

/// Each component is a pair of neighbours, and the first edge of the pair decides its acceptance.
fn weak() -> impl Strategy<Value = Buchi<u32>> {
    automata(1..9, 0..2, vec(small_guards(), 1..4)).prop_map(|mut automaton| {
        for (pair, states) in automaton.states.chunks_mut(2).enumerate() {
            let sets = states[0][0].sets.clone();
            for edge in states.iter_mut().flatten() {
                edge.sets.clone_from(&sets);
                edge.target = edge.target.max(2 * pair);
            }
        }
        automaton
    })
}

fn deterministic() -> impl Strategy<Value = Buchi<u32>> {
    let split = (small_guards(), small_guards(), 2..4_usize).prop_map(|(a, b, edges)| {
        let rest = |b| Formula::And(vec![not(a.clone()), b]);
        [a.clone(), rest(b.clone()), rest(not(b))][..edges].to_vec()
    });
    automata(1..7, 1..4, split).prop_map(|automaton| Buchi { initial: vec![0], ..automaton })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        max_global_rejects: u32::MAX,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn by_breakpoints(automaton in weak(), lassos in lassos()) {
        prop_assume!(class(&automaton) == Class::Weak);
        compare(&automaton, &lassos)?;
    }

    #[test]
    fn by_kurshan(automaton in deterministic(), lassos in lassos()) {
        prop_assume!(class(&automaton) == Class::Deterministic);
        compare(&automaton, &lassos)?;
    }

    #[test]
    fn by_slices(automaton in automata(1..5, 1..2, vec(small_guards(), 1..4)), lassos in lassos()) {
        prop_assume!(class(&automaton) == Class::Other);
        compare(&automaton, &lassos)?;
    }

    #[test]
    fn generalised(automaton in automata(1..4, 0..3, vec(small_guards(), 0..4)), lassos in lassos()) {
        compare(&automaton, &lassos)?;
    }

    #[test]
    fn large_conditions(
        automaton in automata(1..3, 0..2, vec(large_guards(), 1..3)),
        lassos in lassos(),
    ) {
        compare(&automaton, &lassos)?;
    }
}

/// An edge is a source, a guard, a target and whether it is accepting.
fn written(edges: impl IntoIterator<Item = (usize, Guard, usize, bool)>) -> Buchi<u32> {
    let mut states = Vec::new();
    for (source, guard, target, accepting) in edges {
        states.resize(states.len().max(source.max(target) + 1), Vec::new());
        let sets = Vec::from_iter(accepting.then_some(0));
        states[source].push(Transition { guard, target, sets });
    }
    Buchi { states, initial: vec![0], sets: 1 }
}

fn size(automaton: &Buchi<u32>) -> usize {
    let Automaton { states } = &complement(automaton, &|| false).unwrap()[0].automaton;
    states.len()
}

#[test]
fn trivial_languages() {
    assert_eq!(
        complement(&written([(0, Formula::Constant(true), 0, true)]), &|| false),
        Ok(vec![])
    );
    let empty = Buchi::<u32> { states: Vec::new(), initial: Vec::new(), sets: 0 };
    assert!(complement(&empty, &|| false).unwrap()[0].automaton.states[0].universal);
}

#[test]
fn familiar_complements_are_small() {
    let (p, any) = (|| Formula::Atom(0), || Formula::Constant(true));
    assert_eq!(size(&written([(0, p(), 1, true), (1, any(), 0, true)])), 3);
    assert_eq!(size(&written([(0, p(), 0, true), (0, not(p()), 0, false)])), 2);
    assert_eq!(size(&written([(0, any(), 0, false), (0, p(), 1, false), (1, p(), 1, true)])), 2);
}

#[test]
fn many_atoms_and_states_cost_little_if_there_is_one_run() {
    let ring = (0..1000).map(|at| (at, Formula::Atom(at as u32), (at + 1) % 1000, true));
    assert_eq!(size(&written(ring)), 1001);
}

#[test]
fn a_huge_complement_is_abandoned() {
    let fan = (1..64).flat_map(|at| {
        let atom = Formula::Atom(at as u32);
        [(0, atom.clone(), at, true), (at, atom, at, true)]
    });
    let automaton = written(fan);
    assert_eq!(complement(&automaton, &|| true), Err(Abandoned::Interrupted));
    assert_eq!(complement(&automaton, &|| false), Err(Abandoned::TooLarge));
}
