//! Promela, the language of SPIN.
//!
//! ```text
//! bytes -> lexer -> preprocess -> parse -> syntax -> lower -> Program
//! ```
//!
//! Each quirk of the language ends here, as an explicit construct of `Program`. The states of the
//! result are those that SPIN stores with its optimisations off. `docs/promela.md` lists where the
//! two differ.

pub(crate) mod lexer;
mod limits;
mod lower;
mod parse;
mod preprocess;
mod syntax;
pub(crate) mod token;

use std::path::Path;

use hence_logic::{Diagnostic, Sources};
use rustc_hash::FxHashSet;

use crate::{Loaded, ReadOptions};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<Loaded> {
    let mut warnings = Vec::new();
    let tokens = preprocess::run(path, options, sources, &mut warnings)?;
    let model = parse::run(tokens, sources)?;
    let program = lower::run(&model, &mut warnings)?;
    // Each call of an inline repeats the warnings about its body.
    let mut places = FxHashSet::default();
    warnings.retain(|warning| places.insert(warning.span.map(|span| (span.file, span.bytes()))));
    Ok(Loaded { program, warnings })
}
