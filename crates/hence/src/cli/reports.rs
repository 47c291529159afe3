//! `--report` and `--junit`.

use std::path::{Path, PathBuf};

use clap::Args;
use hence_driver::{Error, Model};
use hence_logic::Diagnostic;
use hence_render::report::{self, Outcome};

use super::output;

#[derive(Args)]
pub struct ReportArguments {
    /// Write the results as one HTML page that needs no other file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML, with a test case for each property
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl ReportArguments {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.report.iter().chain(&self.junit)
    }

    /// Fails now rather than after an hour's search, and leaves no earlier report to be taken for this one.
    pub fn prepare(&self, model: &Model) -> Result<(), Error> {
        self.paths().try_for_each(|path| output::spare(model, path))?;
        self.paths().try_for_each(|path| output::save(path, ""))?;
        let [report, junit] =
            [&self.report, &self.junit].map(|it| it.as_ref()?.canonicalize().ok());
        if report.is_some() && report == junit {
            return Err(Diagnostic::unlocated("`--report` and `--junit` name the same file").into());
        }
        Ok(())
    }

    pub fn write(&self, model: &Path, outcome: Outcome) -> Result<(), Error> {
        let name = model.to_string_lossy();
        self.report
            .iter()
            .try_for_each(|path| output::save(path, report::html(&name, outcome)?))?;
        self.junit.iter().try_for_each(|path| output::save(path, report::junit(&name, outcome)?))
    }

    /// What a model that cannot be loaded would have read is not known, so only a report is replaced.
    pub fn write_error(&self, model: &Path, error: &Error) -> Result<(), Error> {
        let is_free =
            |path: &PathBuf| std::fs::read(path).map_or(true, |it| report::is_report(&it));
        let [report, junit] = [&self.report, &self.junit].map(|it| it.clone().filter(is_free));
        Self { report, junit }.write(model, Err(error))
    }
}
