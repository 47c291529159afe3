//! What processes, statements and places are called.

use std::fmt;

use hence_logic::{Sources, Span};
use hence_model::{Interpreter, Program, Side, State};
use serde::Serialize;

use super::Statement;
use crate::model::ProgramView;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ProcessName<'a> {
    #[serde(rename = "process")]
    pub template: &'a str,
    pub pid: usize,
    /// Whether it takes the number to tell it from others.
    #[serde(skip)]
    pub numbered: bool,
    /// In an array of processes whose size is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<i64>,
}

impl<'a> ProcessName<'a> {
    pub(crate) fn of(program: &'a Program, state: &State, pid: usize) -> Self {
        Self::numbered(&program.template(state.processes[pid].template).name, pid)
    }

    pub(super) fn numbered(template: &'a str, pid: usize) -> Self {
        Self { template, pid, numbered: true, index: None }
    }

    pub(super) fn alone(template: &'a str, pid: usize) -> Self {
        Self { template, pid, numbered: false, index: None }
    }
}

impl fmt::Display for ProcessName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.template)?;
        match self.index {
            Some(index) => write!(f, "[{index}]"),
            None if self.numbered => write!(f, "[{}]", self.pid),
            None => Ok(()),
        }
    }
}

impl<'a> Statement<'a> {
    /// What one side of a move from `state` takes.
    pub(crate) fn of(model: ProgramView<'a>, state: &State, side: Side) -> Self {
        let edge = Interpreter::new(model.program).edge(state, side);
        Self {
            process: ProcessName::of(model.program, state, side.process),
            place: Place::of(model.sources, edge.span),
            text: &edge.text,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: usize,
}

impl<'a> Place<'a> {
    pub fn of(sources: &'a Sources, span: Span) -> Self {
        let position = sources.position(span);
        Self { file: position.file, line: position.line }
    }
}
