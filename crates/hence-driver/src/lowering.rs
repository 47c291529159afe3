//! A program as a transition system, for all that needs one.

use std::fmt;

use hence_audit::system::AuditedPath;
use hence_compile::Lowered;
use hence_logic::{Budget, Diagnostic};
use hence_model::Program;
use hence_model::system::System;

use crate::evidence::SavedPath;
use crate::model::View;
use crate::{Error, Model, worker};

pub(crate) struct Lowering {
    pub lowered: Lowered,
    /// The paths that have shown the need for more processes. They make this system again.
    pub widenings: Vec<SavedPath>,
}

impl Lowering {
    pub fn of(program: &Program, budget: &Budget) -> Result<Self, Diagnostic> {
        let lowered = hence_compile::lower(program, budget).map_err(refusal)?;
        Ok(Self { lowered, widenings: Vec::new() })
    }

    /// If the path starts a process for which this system has no place, a system that has.
    pub fn widen(
        &self,
        program: &Program,
        goal: usize,
        audited: &AuditedPath,
        budget: &Budget,
    ) -> Result<Option<Self>, Diagnostic> {
        let (system, path) = (&self.lowered.system, audited.path());
        let wider = self.lowered.widen(program, goal, path, budget).map_err(refusal)?;
        Ok(wider.map(|lowered| {
            let latest = SavedPath::new(system, &system.goals[goal].claim, path);
            Self { lowered, widenings: self.widenings.iter().cloned().chain([latest]).collect() }
        }))
    }
}

impl fmt::Debug for Lowering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lowered.system.fmt(f)
    }
}

/// Hands `work` the model as a system, on a stack that is deep enough for it.
pub(crate) fn with_system<T: Send>(
    model: &Model,
    budget: &Budget,
    work: impl FnOnce(&System) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    worker::run(|| match model.view() {
        View::Program(view) => work(&Lowering::of(view.program, budget)?.lowered.system),
        View::System(view) => work(view.system),
    })
}

fn refusal(error: hence_compile::Error) -> Diagnostic {
    let cause = match error {
        hence_compile::Error::TooLarge(what) => format!("it has {what}"),
        other => other.to_string(),
    };
    Diagnostic::unlocated(format!("cannot make a transition system of the model: {cause}"))
}
