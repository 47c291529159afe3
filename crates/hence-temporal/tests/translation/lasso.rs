//! Runs automata on ultimately periodic words, in the plainest way.

use hence_logic::{Buchi, Formula, Prefix, Transition, Word};
use hence_temporal::{Automaton, Edge, Streett};

/// An atom is the position of a bit in a letter.
pub type Atom = u32;

#[derive(Clone, Debug)]
pub struct Lasso {
    pub stem: Vec<u32>,
    pub cycle: Vec<u32>,
}

impl Lasso {
    pub fn satisfies(&self, formula: &Formula<Atom>) -> bool {
        self.word().satisfies(formula, &|atom, at| self.letter(at) >> atom & 1 == 1).unwrap()
    }

    /// The same as [`Self::is_accepted`], but by [`Word::accepts`].
    pub fn is_member(&self, streett: &Streett<Atom>) -> bool {
        let atom = |atom: &Atom, at| self.letter(at) >> atom & 1 == 1;
        streett.compassion.iter().all(|[p, q]| !self.recurs(p) || self.recurs(q))
            && self.word().accepts(&generalised(streett), &atom).unwrap()
    }

    pub fn is_accepted(&self, streett: &Streett<Atom>) -> bool {
        streett.justice.iter().all(|guard| self.recurs(guard))
            && streett.compassion.iter().all(|[p, q]| !self.recurs(p) || self.recurs(q))
            && self.has_accepting_run(&streett.automaton)
    }

    pub fn reaches_universal(&self, automaton: &Automaton<Atom>) -> bool {
        self.reached(automaton, (0, 0)).iter().any(|&(state, _)| automaton.states[state].universal)
    }

    fn has_accepting_run(&self, automaton: &Automaton<Atom>) -> bool {
        self.reached(automaton, (0, 0)).into_iter().any(|pair @ (state, at)| {
            automaton.states[state].accepting
                && at >= self.stem.len()
                && self.reached(automaton, pair).contains(&pair)
        })
    }

    /// The pairs of a state and a position that are one or more steps from `start`.
    fn reached(&self, automaton: &Automaton<Atom>, start: (usize, usize)) -> Vec<(usize, usize)> {
        let mut seen = vec![false; automaton.states.len() * self.length()];
        let (mut pending, mut reached) = (vec![start], Vec::new());
        while let Some((state, at)) = pending.pop() {
            let next = if at + 1 == self.length() { self.stem.len() } else { at + 1 };
            for edge in &automaton.states[state].edges {
                let seen = &mut seen[edge.target * self.length() + next];
                if !*seen && allows(&edge.guard, self.letter(at)) {
                    *seen = true;
                    pending.push((edge.target, next));
                    reached.push((edge.target, next));
                }
            }
        }
        reached
    }

    fn recurs(&self, guard: &Formula<Atom>) -> bool {
        self.cycle.iter().any(|&letter| allows(guard, letter))
    }

    fn word(&self) -> Word {
        Word { length: self.length(), loop_start: Some(self.stem.len()) }
    }

    fn length(&self) -> usize {
        self.stem.len() + self.cycle.len()
    }

    fn letter(&self, at: usize) -> u32 {
        self.stem.get(at).copied().unwrap_or_else(|| self.cycle[at - self.stem.len()])
    }
}

/// The automaton, with one more acceptance set for each justice condition.
fn generalised(Streett { automaton, justice, .. }: &Streett<Atom>) -> Buchi<Atom> {
    let mut states = Vec::new();
    for state in &automaton.states {
        let mut edges = Vec::new();
        for &Edge { ref guard, target } in &state.edges {
            let sets = Vec::from_iter(state.accepting.then_some(justice.len()));
            edges.push(Transition { guard: guard.clone(), target, sets });
            for (set, goal) in justice.iter().enumerate() {
                let guard = Formula::And(vec![guard.clone(), goal.clone()]);
                edges.push(Transition { guard, target, sets: vec![set] });
            }
        }
        states.push(edges);
    }
    Buchi { states, initial: vec![0], sets: justice.len() + 1 }
}

pub fn allows(guard: &Formula<Atom>, letter: u32) -> bool {
    match guard {
        Formula::Constant(value) => *value,
        Formula::Atom(atom) => letter >> atom & 1 == 1,
        Formula::And(parts) => parts.iter().all(|part| allows(part, letter)),
        Formula::Or(parts) => parts.iter().any(|part| allows(part, letter)),
        Formula::Prefix(Prefix::Not, operand) => !allows(operand, letter),
        _ => panic!("not a guard: {guard:?}"),
    }
}
