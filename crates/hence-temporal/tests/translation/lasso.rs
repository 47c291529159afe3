//! Runs automata on ultimately periodic words, in the plainest way.

use hence_logic::{Formula, Prefix, Word};
use hence_temporal::{Automaton, Streett};

/// An atom is the position of a bit in a letter.
pub type Atom = u32;

#[derive(Clone, Debug)]
pub struct Lasso {
    pub stem: Vec<u32>,
    pub cycle: Vec<u32>,
}

impl Lasso {
    pub fn satisfies(&self, formula: &Formula<Atom>) -> bool {
        let word = Word { length: self.length(), loop_start: Some(self.stem.len()) };
        word.satisfies(formula, &|atom, at| self.letter(at) >> atom & 1 == 1).unwrap()
    }

    pub fn is_accepted(&self, streett: &Streett<Atom>) -> bool {
        let recurs = |guard| self.cycle.iter().any(|&letter| allows(guard, letter));
        streett.justice.iter().all(recurs)
            && streett.compassion.iter().all(|[p, q]| !recurs(p) || recurs(q))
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

    fn length(&self) -> usize {
        self.stem.len() + self.cycle.len()
    }

    fn letter(&self, at: usize) -> u32 {
        self.stem.get(at).copied().unwrap_or_else(|| self.cycle[at - self.stem.len()])
    }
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
