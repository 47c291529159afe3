//! The invariants that can be found without a property.

use hence_audit::system::audit_certificate;
use hence_formats::write;
use hence_model::system::{Certificate, Claim};
use hence_solvers::smt::Locator;

use crate::lowering::with_system;
use crate::{Error, Limits, Model};

/// Audited invariants in the user's names, or why there are none to give.
pub fn invariants(
    model: &Model,
    solver: Option<String>,
    limits: &Limits,
) -> Result<Result<Vec<String>, String>, Error> {
    model.flattened()?;
    if let Some(reason) = &model.cut_short {
        return Ok(Err(reason.clone()));
    }
    match find(model, &Locator::new(solver), limits) {
        Err(error @ Error::Input { .. }) => limits.spent().map(Err).ok_or(error),
        found => found,
    }
}

fn find(
    model: &Model,
    locator: &Locator,
    limits: &Limits,
) -> Result<Result<Vec<String>, String>, Error> {
    let launcher = locator.launcher(&limits.for_planner())?;
    with_system(model, &[], None, locator, limits, |system, known| {
        if !known.is_whole {
            return Ok(Err("found no bound on the number of processes".into()));
        }
        let lemmas = match hence_symbolic::invariants(system, &launcher) {
            Ok(lemmas) => lemmas,
            Err(trouble) => return Ok(Err(trouble.to_string())),
        };
        let (claim, certificate) = (Claim::Safe(Vec::new()), Certificate::new(lemmas, 1));
        match audit_certificate(system, &claim, certificate, locator, &limits.for_solver_audit()) {
            Ok(certified) => Ok(Ok(write::show_all(system, &certified.certificate().lemmas))),
            Err(refusal) if refusal.is_conclusive() => {
                Err(Error::Internal(format!("the auditor refuses the invariants: {refusal}")))
            }
            Err(doubt) => Ok(Err(doubt.to_string())),
        }
    })
}
