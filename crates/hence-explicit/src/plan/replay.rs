//! Looks at a search's witnesses in the plain interpreter, to put them in the form that the auditor
//! expects. Whether they are right is for the auditor to say.

use hence_logic::{Diagnostic, Formula, Term, Word};
use hence_model::{FaultKind, Interpreter, Move, Program, Query, State, Trace};

use super::question::atoms;

pub struct Replay<'a> {
    interpreter: Interpreter<'a>,
    initial: &'a State,
}

impl<'a> Replay<'a> {
    pub fn new(program: &'a Program, initial: &'a State) -> Self {
        Self { interpreter: Interpreter::new(program), initial }
    }

    /// Drops what follows the first move that fails: one command may stand for several moves.
    pub fn cut_at_failure(&self, moves: &mut Vec<Move>) {
        let mut state = self.initial.clone();
        for (index, &next) in moves.iter().enumerate() {
            match self.interpreter.apply(&state, next) {
                Ok(effect) if effect.failed.is_none() => state = effect.state,
                _ => return moves.truncate(index + 1),
            }
        }
    }

    /// The warning for a property that holds although these moves end in a run-time error.
    pub fn fault_warning(&self, moves: &[Move]) -> Option<Diagnostic> {
        let apply = |state: State, &next: &Move| {
            self.interpreter.apply(&state, next).map(|effect| effect.state)
        };
        let fault = moves.iter().try_fold(self.initial.clone(), apply).err()?;
        let message =
            format!("a step with a run-time error was left out of the search: {}", fault.kind);
        Some(Diagnostic {
            message,
            span: fault.span,
            help: Some("the property `assertions` shows how to get here".into()),
        })
    }

    /// What the states of a trace say about a formula, if anything.
    pub fn satisfies(
        &self,
        trace: &Trace,
        formula: &Formula<Term>,
    ) -> Result<Option<bool>, FaultKind> {
        let atoms = atoms(formula);
        let mut asks_halted = false;
        self.interpreter.program.terms.visit_symbols(atoms.iter().copied(), |query, _| {
            asks_halted |= *query == Query::Halted
        });
        let (mut letters, mut loop_start) = (Vec::new(), None);
        let mut state = self.initial.clone();
        for index in 0..=trace.moves.len() {
            let closes_loop = index == trace.moves.len() && loop_start.is_some();
            if state.control.is_none() && !closes_loop {
                if trace.loop_start == Some(index) {
                    loop_start = Some(letters.len());
                }
                let halted = asks_halted && self.interpreter.is_halted(&state);
                letters.push(
                    atoms
                        .iter()
                        .map(|&atom| self.interpreter.holds(&state, halted, atom))
                        .collect::<Result<Vec<_>, _>>()?,
                );
            }
            if let Some(&next) = trace.moves.get(index) {
                state = self.interpreter.apply(&state, next).map_err(|fault| fault.kind)?.state;
            }
        }
        let truth =
            |atom: &Term, at: usize| letters[at][atoms.partition_point(|other| other < atom)];
        Ok(Word { length: letters.len(), loop_start }.satisfies(formula, &truth))
    }
}
