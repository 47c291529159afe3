//! OCRA's system specifications, which `docs/ocra.md` describes. They become systems of our own language.
//!
//! ```text
//! text -> lexer -> parse -> syntax -> translate -> language::syntax -> System
//! ```

mod formulas;
mod lexer;
mod parse;
mod syntax;
mod translate;

use std::path::Path;

use hence_logic::{Diagnostic, Sources};

use crate::{LoadedSystem, ReadOptions, file, language};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(path: &Path, options: &ReadOptions, sources: &mut Sources) -> Result<LoadedSystem> {
    if options.ltl.is_some() || options.invariant.is_some() {
        let error = Diagnostic::unlocated(
            "a specification of OCRA has no behaviour for a formula to speak of",
        );
        return Err(error.with_help("state it as the guarantee of a contract"));
    }
    let file = file::load(path, None, sources)?;
    let specification = parse::specification(lexer::tokenize(&sources.file(file).text, file)?)?;
    let (declarations, warnings) = translate::declarations(&specification)?;
    let loaded = language::read_specification(path, &declarations, options, sources)?;
    Ok(LoadedSystem { warnings, ..loaded })
}
