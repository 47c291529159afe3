//! Reading models from strings, and searching them in the plainest way.

use std::collections::HashSet;

use hence_formats::{Loaded, ReadOptions, promela};
use hence_logic::{Diagnostic, Sources};
use hence_model::{Interpreter, Program};

#[path = "../common/mod.rs"]
mod common;

pub struct Reading {
    pub result: Result<Loaded, Diagnostic>,
    pub sources: Sources,
}

pub fn read_files(files: &[(&str, &[u8])], options: &ReadOptions) -> Reading {
    let (result, sources) = common::read_in_folder(files, options, promela::read);
    Reading { result, sources }
}

pub fn read_with(model: &str, options: &ReadOptions) -> Reading {
    read_files(&[("model.pml", model.as_bytes())], options)
}

pub fn read(model: &str) -> Reading {
    read_with(model, &ReadOptions::default())
}

impl Reading {
    #[track_caller]
    pub fn program(self) -> Program {
        self.result.unwrap().program
    }

    /// "line: `excerpt`: message (help)".
    fn show(&self, diagnostic: &Diagnostic) -> String {
        let span = diagnostic.span.expect("a located message");
        let (line, excerpt) = (self.sources.position(span).line, self.sources.text(span));
        let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
        format!("{line}: `{excerpt}`: {}{help}", diagnostic.message)
    }

    #[track_caller]
    pub fn error(&self) -> String {
        self.show(self.result.as_ref().expect_err("a refusal"))
    }

    #[track_caller]
    pub fn warnings(&self) -> Vec<String> {
        self.result.as_ref().unwrap().warnings.iter().map(|warning| self.show(warning)).collect()
    }
}

/// The verdicts on `assertions` and `deadlock`.
#[derive(Debug, PartialEq)]
pub enum Safety {
    Safe,
    Fails,
    Deadlocks,
    FailsAndDeadlocks,
}

/// The number of settled states, and the verdicts.
pub fn search(program: &Program) -> (usize, Safety) {
    let interpreter = Interpreter::new(program);
    let mut pending = vec![interpreter.initial().unwrap()];
    let mut seen: HashSet<_> = pending.iter().cloned().collect();
    let (mut fails, mut deadlocks) = (false, false);
    while let Some(state) = pending.pop() {
        deadlocks |= interpreter.is_deadlock(&state);
        for step in interpreter.moves(&state) {
            let effect = interpreter.apply(&state, step).ok();
            fails |= effect.as_ref().is_none_or(|effect| effect.failed.is_some());
            pending
                .extend(effect.map(|effect| effect.state).filter(|next| seen.insert(next.clone())));
        }
    }
    let safety = match (fails, deadlocks) {
        (false, false) => Safety::Safe,
        (true, false) => Safety::Fails,
        (false, true) => Safety::Deadlocks,
        (true, true) => Safety::FailsAndDeadlocks,
    };
    (seen.iter().filter(|state| state.control.is_none()).count(), safety)
}

#[track_caller]
pub fn explore(model: &str) -> (usize, Safety) {
    search(&read(model).program())
}

#[track_caller]
pub fn assert_safe(model: &str) {
    assert_eq!(explore(model).1, Safety::Safe);
}
