//! Load, check, audit.

use std::path::Path;
use std::sync::Arc;

use hence_driver::evidence::{self, Judgement};
use hence_driver::{self as driver, Limits};
use hence_logic::Diagnostic;
use hence_render as render;

use super::results::{Counterexample, Error, Proof};
use crate::{Audit, CheckOptions, Fairness, LoadOptions, Report, Verdict};

/// A model that has been read. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Model(Arc<driver::Model>);

impl Model {
    /// Reads a file, in the format that its extension names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Reads a file, with macros, further properties or another format.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let model = driver::Model::load(path.as_ref(), options.for_driver()).map_err(Error)?;
        Ok(Self(Arc::new(model)))
    }

    /// The names of the properties.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        self.0.properties().iter().map(|property| property.name.as_str())
    }

    /// What is doubtful in the model's text, laid out for people.
    pub fn warnings(&self) -> Vec<String> {
        self.laid_out(self.0.warnings())
    }

    /// Gives one report for each property that `options` selects.
    pub fn check(&self, options: &CheckOptions) -> Result<Vec<Report>, Error> {
        let limits = Limits::start(options.timeout, options.memory_bytes);
        let properties = self.0.select(&options.properties).map_err(|wrong| Error(wrong.into()))?;
        let options = driver::CheckOptions {
            solver: options.solver.clone(),
            threads: options.threads,
            fairness: options.fairness.map(Fairness::for_driver),
            ..driver::CheckOptions::default()
        };
        let reports = driver::check(&self.0, &properties, &options, &limits).map_err(Error)?;
        reports.into_iter().map(|report| self.report(report)).collect()
    }

    /// Checks the text of an evidence file against this model, with no search.
    pub fn audit(&self, evidence: &str) -> Result<Audit, Error> {
        let limits = Limits::start(None, None);
        Ok(
            match evidence::audit(&self.0, evidence.as_bytes(), None, None, &limits)
                .map_err(Error)?
            {
                Judgement::Accepted { .. } => Audit::Accepted,
                Judgement::Refused(reason) => Audit::Refused(reason),
                Judgement::CannotTell(reason) => Audit::CannotTell(reason),
            },
        )
    }

    fn report(&self, report: driver::Report) -> Result<Report, Error> {
        let (mut proof, mut witness, mut bounds) = (None, None, Vec::new());
        let is_negated = self.0.property(&report.property).is_ok_and(|it| it.is_negated);
        let verdict = match report.verdict {
            driver::Verdict::Violated(found) if is_negated => {
                witness = Some(Counterexample::new(self.0.clone(), found)?);
                Verdict::Holds
            }
            driver::Verdict::Violated(found) => {
                Verdict::Violated(Counterexample::new(self.0.clone(), found)?)
            }
            driver::Verdict::Measured(found) => {
                bounds = found.iter().map(ToString::to_string).collect();
                Verdict::Holds
            }
            driver::Verdict::Composed(found) if found.answer == Some(false) => {
                Counterexample::among(self.0.clone(), found)?
                    .map_or(Verdict::Refuted, Verdict::Violated)
            }
            driver::Verdict::Refuted => Verdict::Refuted,
            driver::Verdict::Unknown(reason) => Verdict::Unknown(reason),
            found => {
                proof = Proof::new(self.0.clone(), found)?;
                if is_negated { Verdict::Refuted } else { Verdict::Holds }
            }
        };
        Ok(Report {
            property: report.property,
            verdict,
            proof,
            witness,
            bounds,
            warnings: self.laid_out(&report.warnings),
        })
    }

    fn laid_out(&self, warnings: &[Diagnostic]) -> Vec<String> {
        let lay_out = |warning| render::plain(&render::warning(warning, self.0.sources()));
        warnings.iter().map(lay_out).collect()
    }
}
