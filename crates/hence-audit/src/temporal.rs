//! Traces on which a formula is false. The formula is evaluated as it stands, with no automaton.

use std::collections::BTreeMap;

use hence_logic::{Formula, Term, Word};
use hence_model::{Interpreter, State};

use crate::{Refusal, Replay, Violation};

pub(crate) fn falsifies(replay: Replay, formula: &Formula<Term>) -> Result<Violation, Refusal> {
    let mut table = Table::new(replay.interpreter, formula);
    let mut loop_start = None;
    if let Some(cycle) = replay.stem(|state, halted| table.record(state, halted))? {
        loop_start = Some(table.length);
        cycle.states(|state, halted| table.record(state, halted))?;
    }
    let word = Word { length: table.length, loop_start };
    match word.satisfies(formula, &|atom, position| table.truths[atom][position]) {
        Some(false) => Ok(Violation::Formula),
        Some(true) => Err(Refusal::Satisfied),
        None => Err(Refusal::NoBadPrefix),
    }
}

/// The truth of each atom in each settled state.
struct Table<'a> {
    interpreter: Interpreter<'a>,
    truths: BTreeMap<Term, Vec<bool>>,
    length: usize,
}

impl<'a> Table<'a> {
    fn new(interpreter: Interpreter<'a>, formula: &Formula<Term>) -> Self {
        let mut truths = BTreeMap::new();
        formula.visit(&mut |part| {
            if let Formula::Atom(atom) = part {
                truths.insert(*atom, Vec::new());
            }
        });
        Self { interpreter, truths, length: 0 }
    }

    fn record(&mut self, state: &State, halted: bool) -> Result<(), Refusal> {
        for (&atom, truths) in &mut self.truths {
            truths.push(self.interpreter.holds(state, halted, atom).map_err(Refusal::Meaningless)?);
        }
        self.length += 1;
        Ok(())
    }
}
