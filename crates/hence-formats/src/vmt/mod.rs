//! VMT-LIB (Cimatti, Griggio and Tonetta, 2022): an SMT-LIB script whose annotations mark the
//! variables, the initial condition, the transition relation and the properties.
//!
//! The result has one start and one transition, which choose the new values and test the formula.

mod parts;
mod system;
pub(crate) mod temporal;

use std::path::Path;

use hence_logic::{Diagnostic, Sources};

use crate::script::{Script, mind_options};
use crate::{LoadedSystem, ReadOptions, file};
use parts::{Kind, Parts};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<LoadedSystem> {
    let mut warnings = mind_options(options, "VMT")?;
    let file = file::load(path, None, sources)?;
    let mut parts = Parts::read(Script { file, text: &sources.file(file).text })?;
    if parts.next.is_empty() && parts.properties.is_empty() {
        let message = format!("`{}` has no state variable and no property", path.display());
        return Err(Diagnostic::unlocated(message));
    }
    let given =
        [("ltl", Kind::Ltl, &options.ltl), ("invariant", Kind::Invariant, &options.invariant)];
    for (name, kind, text) in given {
        if let Some(text) = text {
            let file = sources.add_file(format!("--{name}"), text.clone(), None);
            parts.add_option(name, kind, Script { file, text })?;
        }
    }
    let mut system = system::assemble(&parts, &mut warnings)?;
    system.name = file::stem(path);
    Ok(LoadedSystem { system, warnings })
}
