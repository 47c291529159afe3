//! Loading a formula and a script, in the names of a model or of none.

use std::path::Path;

use hence_formats::disk;
use hence_formats::language::{self, Context, Question};
use hence_formats::{LoadedSystem, ReadOptions};
use hence_logic::Sources;

use super::ModelOptions;
use super::import::Importer;
use crate::{Error, Format, Limits};

/// Only the options that pick a system and its constants count. This needs a deep stack.
pub(crate) fn load_question(
    question: &Question,
    file: Option<&Path>,
    options: &ModelOptions,
    limits: &Limits,
) -> Result<(LoadedSystem, Sources), Error> {
    let context = match file {
        None => Context::Alone,
        Some(path) => {
            disk::probe(path).map_err(|cause| Error::file("read", path, &cause))?;
            if Format::of(path)? == Format::Hence {
                Context::Own(path)
            } else {
                Context::Foreign(path)
            }
        }
    };
    let ModelOptions { defines, include_dirs, top, without, .. } = options.clone();
    let options = ReadOptions { defines, include_dirs, top, without, ..ReadOptions::default() };
    let (mut sources, mut importer) = (Sources::default(), Importer::new(limits));
    let read =
        language::ask(question, context, &options, &mut sources, &mut |path, options, sources| {
            importer.import(path, options, sources)
        });
    match read {
        Ok(mut loaded) => {
            importer.sampling.iter().for_each(|it| it.apply(&mut loaded.system));
            Ok((loaded, sources))
        }
        Err(diagnostic) => Err(Error::input(diagnostic, sources)),
    }
}
