//! The language of NuSMV, with the `integer` and `real` of nuXmv.
//!
//! `parse` makes a tree of each module. `flatten` instantiates `main` and makes a system with one
//! start, and one transition for each process.

mod flatten;
pub(crate) mod lexer;
mod limits;
mod parse;
mod syntax;

use std::path::Path;

use hence_logic::{Diagnostic, Sources};

use crate::script::mind_options;
use crate::{LoadedSystem, ReadOptions, file};
use parse::Parser;
pub(crate) use parse::{is_reserved, is_section};
use syntax::Logic;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<LoadedSystem> {
    let mut warnings = mind_options(options, "SMV")?;
    let file = file::load(path, None, sources)?;
    warnings.extend(lexer::directive(&sources.file(file).text, file));
    let flags =
        [("ltl", Logic::Ltl, &options.ltl), ("invariant", Logic::Invariant, &options.invariant)];
    let flags = flags.map(|(name, logic, text)| {
        Some((name, logic, sources.add_file(format!("--{name}"), text.clone()?, None)))
    });
    let modules = Parser::new(sources, file)?.modules()?;
    let mut given = Vec::new();
    for (name, logic, file) in flags.into_iter().flatten() {
        given.push((name, Parser::new(sources, file)?.lone_specification(logic)?));
    }
    let mut loaded = flatten::flatten(&modules, &given)?;
    loaded.system.name = file::stem(path);
    loaded.warnings.splice(0..0, warnings);
    Ok(loaded)
}
