//! Promela, the language of SPIN.

use std::path::Path;

use hence_logic::{Diagnostic, Sources};

use crate::{Loaded, ReadOptions};

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
pub fn read(_: &Path, _: &ReadOptions, _: &mut Sources) -> Result<Loaded, Diagnostic> {
    Err(Diagnostic::unlocated("no reader is built yet"))
}
