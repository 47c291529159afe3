//! `hence prove` and `hence simplify`: first-order formulas, and single conditions of written proofs.

mod session;
mod simplify;
mod subject;

use std::path::PathBuf;
use std::time::Instant;

use hence_audit::outside;
use hence_deduce::tactics::Tactician;
use hence_model::system::script::Prover;
use serde::Serialize;

use crate::deduction::Binding;
use crate::{Error, Limits, ModelOptions};
pub use session::{Goal, Session, Stage};
pub use simplify::{Simplified, simplify};
use subject::Opened;

/// Whose names a formula is in, and who decides it.
pub struct Setting {
    pub file: Option<PathBuf>,
    pub options: ModelOptions,
    pub solver: Option<String>,
}

/// What is to be proved.
pub enum Subject {
    Formula(String),
    /// Of the written proof of a property. With no name, the error lists them.
    Condition {
        property: String,
        name: Option<String>,
    },
}

/// `--json` prints it, so add fields, but do not change them.
#[derive(Debug, Serialize)]
pub struct Validity {
    pub verdict: Standing,
    /// Why it is unknown.
    pub reason: Option<String>,
    pub counter_model: Option<CounterModel>,
    /// The outside provers on whose word it is valid.
    pub trusts: Vec<&'static str>,
    /// The names that nothing declares, as `x: int`.
    pub undeclared: Vec<String>,
    pub warnings: Vec<String>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Valid,
    Invalid,
    Unknown,
}

#[derive(Debug, Serialize)]
pub struct CounterModel {
    pub values: Vec<Binding>,
    /// The run-time error that the formula has there. With none, it is false.
    pub error: Option<String>,
    /// Evaluation confirms it, so it does not rest on the solver.
    pub audited: bool,
}

/// With no `prover`, a condition has its script replayed, and all else goes to the solver.
pub fn prove(
    subject: &Subject,
    setting: &Setting,
    prover: Option<Prover>,
    limits: &Limits,
) -> Result<Validity, Error> {
    let script = prover.map(|prover| format!("decide by {};", prover.name()));
    let start = Instant::now();
    Opened::with(subject, setting, script.as_deref().unwrap_or("decide;"), limits, |opened| {
        Ok(opened.conclude(opened.saved_script().filter(|_| prover.is_none()), start))
    })
}

/// What `prover` would be given. The error is what cannot be translated.
pub fn export(
    subject: &Subject,
    setting: &Setting,
    prover: Prover,
    limits: &Limits,
) -> Result<String, Error> {
    Opened::with(subject, setting, "", limits, |opened| {
        let goal = Tactician::skolemised(opened.system, opened.root.clone());
        outside::export(&opened.system.exprs, &goal, prover)
            .map_err(|why| hence_logic::Diagnostic::unlocated(why).into())
    })
}
