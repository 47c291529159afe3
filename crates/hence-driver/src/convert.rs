//! A model in another format.

use hence_formats::write;
use hence_logic::{Budget, Diagnostic};

use crate::lowering::with_system;
use crate::{Error, Format, Model, Property};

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
    };
    with_system(model, &Budget::unlimited(), |system| {
        let goals: Vec<_> = properties.iter().map(|it| &system.goals[it.index]).collect();
        let written = writer(system, &goals).map_err(|refusal| model.error(refusal))?;
        Ok((written.text, written.warnings))
    })
}
