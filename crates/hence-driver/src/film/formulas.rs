//! The truth of each subformula along a run, by the evaluator that the auditor uses.

use std::collections::HashMap;

use hence_formats::write;
use hence_logic::{Formula, Word};
use serde::Serialize;

use super::Track;

/// Of a larger formula, the outer and earlier ones are shown.
const MOST_SUBFORMULAS: usize = 64;
/// Fewer are shown if it would take more than this many truths of a part in a state.
const MOST_WORK: usize = 1 << 25;

#[derive(Serialize)]
pub struct Subformula {
    pub text: String,
    pub depth: usize,
    /// In a loop, its truth in the first round. It is not known where it depends on how the run goes on.
    #[serde(flatten)]
    pub track: Track<bool>,
}

/// Follows the atoms of a formula through the states that it speaks of.
pub(super) struct Watch<A> {
    /// Over places in `atoms`.
    formula: Formula<usize>,
    atoms: Vec<A>,
    /// For each of those states, its frame and the truth of each atom.
    positions: Vec<(usize, Vec<Option<bool>>)>,
}

impl<A: Clone + PartialEq> Watch<A> {
    pub fn new(formula: &Formula<A>) -> Self {
        let mut atoms = Vec::new();
        for atom in formula.atoms() {
            atoms.extend((!atoms.contains(atom)).then(|| atom.clone()));
        }
        let place =
            |atom: &A| Formula::Atom(atoms.iter().position(|it| it == atom).expect("it is listed"));
        Self { formula: formula.substitute(&place), atoms, positions: Vec::new() }
    }

    pub fn length(&self) -> usize {
        self.positions.len()
    }

    pub fn observe(&mut self, frame: usize, truth: impl FnMut(&A) -> Option<bool>) {
        self.positions.push((frame, self.atoms.iter().map(truth).collect()));
    }

    /// With a `loop_start`, the last state that was observed is that one again. `spell` is told whether
    /// its atom is an operand.
    pub fn finish(
        self,
        loop_start: Option<usize>,
        spell: impl Fn(&A, bool) -> String,
    ) -> Vec<Subformula> {
        let word = Word { length: self.length() - usize::from(loop_start.is_some()), loop_start };
        let mut spelled = HashMap::new();
        let (mut all, mut pending) = (Vec::new(), vec![(&self.formula, 0)]);
        let most =
            (MOST_WORK / self.formula.size() / self.length().max(1)).clamp(1, MOST_SUBFORMULAS);
        while let Some((formula, depth)) = pending.pop().filter(|_| all.len() < most) {
            pending.extend(formula.operands().iter().rev().map(|it| (it, depth + 1)));
            let mut track = Track::new();

            let mut truths = word.truths(formula, &|&atom, at| self.positions[at].1[atom]);
            truths.extend(loop_start.map(|at| truths[at]));
            self.positions.iter().zip(truths).for_each(|(it, truth)| track.set(it.0, truth));
            let text = write::formula(formula, &mut |&atom, is_operand| {
                spelled
                    .entry((atom, is_operand))
                    .or_insert_with(|| spell(&self.atoms[atom], is_operand))
                    .clone()
            });
            all.push(Subformula { text, depth, track });
        }
        all
    }
}

/// The Boolean structure of a condition, for as long as there is `room`, since terms share their parts.
/// `open` gives the outermost level.
pub(super) fn unfolded<A: Clone>(
    formula: &Formula<A>,
    open: &impl Fn(&A) -> Option<Formula<A>>,
) -> Formula<A> {
    fn unfold<A: Clone>(
        atom: &A,
        open: &impl Fn(&A) -> Option<Formula<A>>,
        room: &std::cell::Cell<usize>,
    ) -> Formula<A> {
        match open(atom).filter(|it| it.size() <= room.get()) {
            Some(level) => {
                room.update(|it| it - level.size());
                level.substitute(&|part| unfold(part, open, room))
            }
            None => Formula::Atom(atom.clone()),
        }
    }
    let room = MOST_SUBFORMULAS.saturating_sub(formula.size()).into();
    formula.substitute(&|atom| unfold(atom, open, &room))
}

/// With parentheses where an operand needs them.
pub(super) fn operand(text: String, is_operand: bool) -> String {
    if is_operand && text.contains(' ') { format!("({text})") } else { text }
}
