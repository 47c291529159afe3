//! Hence's own language, which `docs/language.md` describes.
//!
//! ```text
//! text -> lexer -> parse -> syntax -> imports -> top -> elaborate -> System
//! ```

mod elaborate;
mod imports;
mod lexer;
mod limits;
mod parse;
mod syntax;
mod top;

use std::path::Path;

use hence_logic::{Diagnostic, Sources};

use crate::{LoadedSystem, ReadOptions};
pub use lexer::quote;
use top::Top;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads the file of an `import "file" as Name;`, which is in some other format. The options have
/// the `-I` folders, and the `-D` values that no constant takes.
pub type Importer<'a> = dyn FnMut(&Path, &ReadOptions, &mut Sources) -> Result<LoadedSystem> + 'a;

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
    importer: &mut Importer,
) -> Result<LoadedSystem> {
    if options.automaton.is_some() {
        return Err(Diagnostic::unlocated("`--automaton` is not supported for the Hence language"));
    }
    let declarations = imports::gather(path, &options.include_dirs, sources)?;
    let top = Top::find(&declarations.all, options.top.as_deref(), path)?;
    let (values, defines) = top.values(&options.defines, sources)?;
    let base = match declarations.foreign.iter().find(|each| each.0 == top.name.text) {
        Some((_, path)) => {
            let include_dirs = options.include_dirs.clone();
            importer(path, &ReadOptions { defines, include_dirs, ..Default::default() }, sources)?
        }
        None => LoadedSystem { system: Default::default(), warnings: Vec::new() },
    };
    let mut given = |flag: &str, text: &Option<String>| {
        text.clone().map(|text| sources.add_file(flag.into(), text, None))
    };
    let (ltl, invariant) = (given("--ltl", &options.ltl), given("--invariant", &options.invariant));
    elaborate::run(&top, &values, elaborate::Given { ltl, invariant }, base, sources)
}
