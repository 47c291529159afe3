//! Hence's own language, which `docs/language.md` describes.

use std::borrow::Cow;
use std::path::Path;

use hence_logic::{Diagnostic, Sources};

use crate::{LoadedSystem, ReadOptions};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads the file of an `import "file" as Name;`, which is in some other format. The options have
/// the `-I` folders, and the `-D` values that no constant takes.
pub type Importer<'a> = dyn FnMut(&Path, &ReadOptions, &mut Sources) -> Result<LoadedSystem> + 'a;

/// Reads a model. Every text that is read goes into `sources`, also when reading fails.
///
/// The calling thread needs a stack of [`hence_logic::STACK_BYTES`].
pub fn read(
    path: &Path,
    _options: &ReadOptions,
    _sources: &mut Sources,
    _importer: &mut Importer,
) -> Result<LoadedSystem> {
    Err(Diagnostic::unlocated(format!("cannot read `{}` yet", path.display())))
}

/// The words that are no names.
const RESERVED: &str = "always assert await backto bits else eventually exists false forall \
    historically if in let next once previously releases since strictly then true unless until";

/// `name` as a file must spell it, which may be between backticks.
pub fn quote(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.split(' ').any(|word| word == name);
    if is_plain { name.into() } else { format!("`{}`", name.replace('`', "``")).into() }
}
