//! A program as a transition system.

use hence_model::system::{Path, System};
use hence_model::{Budget, Program, Trace};

use crate::Error;

/// A system that behaves as a program does, and the way back.
pub struct Lowered {
    /// Has one goal for each property of the program, in order. It knows no fairness.
    pub system: System,
}

pub fn lower(_program: &Program, _budget: &Budget) -> Result<Lowered, Error> {
    Err(Error::TooLarge("no lowering yet"))
}

impl Lowered {
    /// The program's counterexample for a path that violates a goal. If the path only shows that
    /// the system does not cover the program, the reason for an unknown verdict.
    pub fn trace(&self, _program: &Program, _goal: usize, _path: &Path) -> Result<Trace, String> {
        Err("no lowering yet".into())
    }

    /// If the path starts a process that this system has no place for, a system that has.
    pub fn widen(
        &self,
        _program: &Program,
        _goal: usize,
        _path: &Path,
        _budget: &Budget,
    ) -> Result<Option<Self>, Error> {
        Ok(None)
    }
}
