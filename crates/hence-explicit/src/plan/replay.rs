//! Looks at a search's witnesses in the plain interpreter, to put them in the form that the auditor
//! expects. Whether they are right is for the auditor to say.

use std::collections::HashMap;

use hence_logic::{Diagnostic, Term, Word};
use hence_model::{Fault, FaultKind, Interpreter, Move, Program, Query, State, Tallies, Trace};

use super::specification::Specification;

const MOST_UNROLLED: usize = 20_000;

pub struct Replay<'a> {
    interpreter: Interpreter<'a>,
    pub initial: &'a State,
}

impl<'a> Replay<'a> {
    pub fn new(program: &'a Program, initial: &'a State) -> Self {
        Self { interpreter: Interpreter::new(program), initial }
    }

    fn follow(&self, state: State, moves: &[Move]) -> Result<State, Fault> {
        moves.iter().try_fold(state, |state, &next| Ok(self.interpreter.apply(&state, next)?.state))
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
        let fault = self.follow(self.initial.clone(), moves).err()?;
        let message =
            format!("a step with a run-time error was left out of the search: {}", fault.kind);
        Some(Diagnostic {
            message,
            span: fault.span,
            help: Some("the property `assertions` shows how to get here".into()),
        })
    }

    /// Repeats a loop until it closes, since a reduced network knows only part of the state. Returns
    /// false if that takes too long.
    pub fn close_loop(&self, trace: &mut Trace, watched: &[Term]) -> bool {
        let Some(start) = trace.loop_start else { return true };
        let cycle = trace.moves.split_off(start);
        let mut state = self.follow(self.initial.clone(), &trace.moves).ok();
        let tallies = Tallies::new(self.interpreter.program, watched.iter().copied());
        let mut rounds = HashMap::new();
        while let Some(here) =
            state.filter(|_| rounds.len() < 3 || trace.moves.len() - start < MOST_UNROLLED)
        {
            if let Some(first) = rounds.insert(tallies.forget(&here), trace.moves.len()) {
                trace.loop_start = Some(first);
                return true;
            }
            trace.moves.extend(&cycle);
            state = self.follow(here, &cycle).ok();
        }
        false
    }

    /// What the states of a trace say about a specification, if anything.
    pub fn is_admitted(
        &self,
        trace: &Trace,
        specification: Specification,
    ) -> Result<Option<bool>, FaultKind> {
        let (atoms, asks_halted) =
            (specification.atoms(), specification.asks(self.interpreter.program, Query::Halted));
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
        Ok(specification.admits(Word { length: letters.len(), loop_start }, &truth))
    }
}
