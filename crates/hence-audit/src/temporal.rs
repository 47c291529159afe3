//! Traces that a formula or an automaton rules out. Each is evaluated as it stands, with no
//! translation or complementation.

use std::collections::BTreeMap;

use hence_logic::{Buchi, Formula, Term, Word};
use hence_model::State;

use crate::{Refusal, Replay, Violation};

pub(crate) fn falsifies(replay: Replay, formula: &Formula<Term>) -> Result<Violation, Refusal> {
    let (word, truths) = spell(replay, formula.atoms())?;
    judge(word.satisfies(formula, &|atom, position| truths[atom][position]))
}

pub(crate) fn is_rejected(replay: Replay, automaton: &Buchi<Term>) -> Result<Violation, Refusal> {
    let (word, truths) = spell(replay, automaton.atoms())?;
    judge(word.accepts(automaton, &|atom, position| truths[atom][position]))
}

fn judge(is_good: Option<bool>) -> Result<Violation, Refusal> {
    match is_good {
        Some(false) => Ok(Violation::Formula),
        Some(true) => Err(Refusal::Satisfied),
        None => Err(Refusal::NoBadPrefix),
    }
}

/// The truth of each atom in each settled state.
type Truths = BTreeMap<Term, Vec<bool>>;

/// The trace as a word over these atoms.
fn spell(mut replay: Replay, atoms: Vec<&Term>) -> Result<(Word, Truths), Refusal> {
    let mut truths: Truths = atoms.into_iter().map(|&atom| (atom, Vec::new())).collect();
    replay.watched = truths.keys().copied().collect();
    let interpreter = replay.interpreter;
    let mut record = |word: &mut Word, state: &State, halted| {
        for (&atom, truths) in &mut truths {
            truths.push(interpreter.holds(state, halted, atom).map_err(Refusal::Meaningless)?);
        }
        word.length += 1;
        Ok(())
    };
    let mut word = Word { length: 0, loop_start: None };
    if let Some(cycle) = replay.stem(|state, halted| record(&mut word, state, halted))? {
        word.loop_start = Some(word.length);
        cycle.states(|state, halted| record(&mut word, state, halted))?;
    }
    Ok((word, truths))
}
