//! Büchi automata as specifications, and which words they accept.
//!
//! Membership is decided directly, so this is what the auditor and the tests of complementation
//! trust. One round of a loop is summed up as a graph on the states of the automaton (Büchi, 1962),
//! which takes no memory for each position of the word.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::{Formula, Infix, Prefix, Word};

/// Accepts a word on which some run takes an edge of each acceptance set infinitely often.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buchi<A> {
    /// For each state, the edges that leave it.
    pub states: Vec<Vec<Transition<A>>>,
    pub initial: Vec<usize>,
    /// How many acceptance sets there are. With none, every infinite run accepts.
    pub sets: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition<A> {
    /// A condition on the current letter, without temporal operators.
    pub guard: Formula<A>,
    pub target: usize,
    /// The acceptance sets that it is in.
    pub sets: Vec<usize>,
}

/// A state that some run has reached, perhaps with one acceptance set that it met on the way.
type Arrival = (usize, Option<usize>);

/// For each state in which a run can start the loop, where one round can take it.
type Rounds = BTreeMap<usize, Vec<Arrival>>;

impl Word {
    /// Whether `automaton` accepts this word, given the truth of each atom at each position.
    /// A word without a loop is rejected if every run has died, and is otherwise undecided.
    pub fn accepts<A>(
        self,
        automaton: &Buchi<A>,
        atom: &impl Fn(&A, usize) -> bool,
    ) -> Option<bool> {
        let stem = 0..self.loop_start.unwrap_or(self.length);
        let mut pending = automaton.read(&automaton.initial, stem, atom);
        let Some(start) = self.loop_start else { return pending.is_empty().then_some(false) };
        let mut rounds = Rounds::new();
        while let Some((state, _)) = pending.pop() {
            rounds.entry(state).or_insert_with(|| {
                let arrivals = automaton.read(&[state], start..self.length, atom);
                pending.extend(&arrivals);
                arrivals
            });
        }
        Some(components(&rounds).iter().any(|component| {
            let arrivals = component.iter().flat_map(|state| &rounds[state]);
            let internal = arrivals.filter(|(target, _)| component.contains(target));
            let met: BTreeSet<_> = internal.map(|&(_, set)| set).collect();
            met.contains(&None) && (0..automaton.sets).all(|set| met.contains(&Some(set)))
        }))
    }
}

impl<A> Buchi<A> {
    pub fn atoms(&self) -> Vec<&A> {
        self.states.iter().flatten().flat_map(|edge| edge.guard.atoms()).collect()
    }

    /// This automaton with each atom replaced by its `image`.
    pub fn substitute<B>(&self, image: &impl Fn(&A) -> Formula<B>) -> Buchi<B> {
        let edge = |Transition { guard, target, sets }: &Transition<A>| Transition {
            guard: guard.substitute(image),
            target: *target,
            sets: sets.clone(),
        };
        let states = self.states.iter().map(|edges| edges.iter().map(edge).collect()).collect();
        Buchi { states, initial: self.initial.clone(), sets: self.sets }
    }

    /// All arrivals of the runs that read `positions` from one of `sources`.
    fn read(
        &self,
        sources: &[usize],
        positions: Range<usize>,
        atom: &impl Fn(&A, usize) -> bool,
    ) -> Vec<Arrival> {
        let mut now: Vec<Arrival> = sources.iter().map(|&state| (state, None)).collect();
        let mut next = Vec::new();
        for position in positions {
            for alike in now.chunk_by(|a, b| a.0 == b.0) {
                for edge in &self.states[alike[0].0] {
                    if holds(&edge.guard, &|a| atom(a, position)) {
                        next.extend(alike.iter().map(|&(_, set)| (edge.target, set)));
                        next.extend(edge.sets.iter().map(|&set| (edge.target, Some(set))));
                    }
                }
            }
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut now, &mut next);
            next.clear();
        }
        now
    }
}

fn holds<A>(guard: &Formula<A>, atom: &impl Fn(&A) -> bool) -> bool {
    match guard {
        Formula::Constant(value) => *value,
        Formula::Atom(a) => atom(a),
        Formula::And(parts) => parts.iter().all(|part| holds(part, atom)),
        Formula::Or(parts) => parts.iter().any(|part| holds(part, atom)),
        Formula::Prefix(Prefix::Not, operand) => !holds(operand, atom),
        Formula::Infix(Infix::Implies, pair) => !holds(&pair[0], atom) || holds(&pair[1], atom),
        Formula::Infix(Infix::Iff, pair) => holds(&pair[0], atom) == holds(&pair[1], atom),
        Formula::Prefix(..) | Formula::Infix(..) => unreachable!("a guard is not temporal"),
    }
}

/// The strongly connected components (Kosaraju, 1978).
fn components(rounds: &Rounds) -> Vec<BTreeSet<usize>> {
    let mut sources = BTreeMap::<usize, Vec<usize>>::new();
    let (mut unplaced, mut postorder) = (BTreeSet::new(), Vec::new());
    let mut pending: Vec<_> = rounds.keys().map(|&state| (state, false)).collect();
    while let Some((state, finished)) = pending.pop() {
        if finished {
            postorder.push(state);
        } else if unplaced.insert(state) {
            pending.push((state, true));
            for &(target, _) in &rounds[&state] {
                sources.entry(target).or_default().push(state);
                pending.push((target, false));
            }
        }
    }
    let mut components = Vec::new();
    for root in postorder.into_iter().rev() {
        let (mut component, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(state) = pending.pop() {
            if unplaced.remove(&state) {
                component.insert(state);
                pending.extend(sources.get(&state).into_iter().flatten());
            }
        }
        components.extend((!component.is_empty()).then_some(component));
    }
    components
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An edge is a source, a letter, a target and acceptance sets.
    fn automaton(sets: usize, edges: &[(usize, u8, usize, &[usize])]) -> Buchi<u8> {
        let mut states = vec![Vec::new(); 3];
        for &(source, letter, target, sets) in edges {
            let (guard, sets) = (Formula::Atom(letter), sets.to_vec());
            states[source].push(Transition { guard, target, sets });
        }
        Buchi { states, initial: vec![0], sets }
    }

    fn check(automaton: &Buchi<u8>, letters: &str, loop_start: Option<usize>) -> Option<bool> {
        let word = Word { length: letters.len(), loop_start };
        word.accepts(automaton, &|&letter, at| letters.as_bytes()[at] == letter)
    }

    #[test]
    fn one_run_must_meet_every_set() {
        let parallel = automaton(2, &[(0, b'a', 0, &[0]), (0, b'a', 0, &[1])]);
        assert_eq!(check(&parallel, "a", Some(0)), Some(true));
        let in_turn = automaton(2, &[(0, b'a', 0, &[0]), (0, b'a', 1, &[1]), (1, b'a', 1, &[1])]);
        assert_eq!(check(&in_turn, "a", Some(0)), Some(false));
    }

    #[test]
    fn a_prefix_is_rejected_when_every_run_has_died() {
        let alternating = automaton(0, &[(0, b'a', 1, &[]), (1, b'b', 0, &[])]);
        assert_eq!(check(&alternating, "aba", None), None);
        assert_eq!(check(&alternating, "abb", None), Some(false));
        assert_eq!(check(&alternating, "aba", Some(1)), Some(true));
        assert_eq!(check(&alternating, "aba", Some(0)), Some(false));
    }

    #[test]
    fn a_lasso_of_a_million_positions() {
        let often_b = automaton(1, &[(0, b'a', 0, &[]), (0, b'b', 0, &[0])]);
        let letters = format!("b{}", "a".repeat(1_000_000));
        assert_eq!(check(&often_b, &letters, Some(0)), Some(true));
        assert_eq!(check(&often_b, &letters, Some(1)), Some(false));
    }
}
