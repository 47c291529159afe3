//! A model in another format.

use std::time::Duration;

use hence_formats::write;
use hence_logic::Diagnostic;
use hence_solvers::smt::Locator;

use crate::lowering::with_system;
use crate::{Error, Format, Limits, Model, Property};

/// For lowering a program, and showing that it has a bounded number of processes.
const PATIENCE: Duration = Duration::from_secs(10);

/// The text of the model with these properties, and warnings about what is left out.
pub fn convert(
    model: &Model,
    properties: &[&Property],
    format: &str,
) -> Result<(String, Vec<Diagnostic>), Error> {
    let format = Format::named(format)?;
    let writer = match format {
        Format::Vmt => write::vmt,
        Format::Horn => write::horn,
        Format::Hence => write::language,
        Format::Promela => return Err(Diagnostic::unlocated("Promela cannot be written").into()),
        Format::Smv | Format::Aiger | Format::Btor2 => {
            return Err(Diagnostic::unlocated(format!("{format} cannot be written")).into());
        }
    };
    let limits = Limits::start(Some(PATIENCE), None);
    with_system(model, &Locator::default(), &limits, |system, is_whole| {
        let goals: Vec<_> = properties.iter().map(|it| &system.goals[it.index]).collect();
        let mut written = writer(system, &goals).map_err(|refusal| model.error(refusal))?;
        if !is_whole {
            let doubt = "the model may start more processes than its conversion has places for";
            let help = "a run that does so violates every property of the conversion";
            written.warnings.push(Diagnostic::unlocated(doubt).with_help(help));
        }
        Ok((written.text, written.warnings))
    })
}
