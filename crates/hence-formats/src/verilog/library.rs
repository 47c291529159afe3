//! Reading the files of a design, and finding its top module.

use std::path::{Path, PathBuf};

use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::preprocess::Preprocessor;
use super::syntax::{Library, Module};
use super::{Result, parse, refuse};
use crate::{ReadOptions, disk, file, spelling};

/// A module that no file declares is looked for in a file of its name, as with `-y` in a simulator.
pub fn gather(
    path: &Path,
    options: &ReadOptions,
    preprocessor: &mut Preprocessor,
) -> Result<Library> {
    let (mut library, mut read) = (Library::default(), FxHashSet::default());
    let mut add = |path: &Path, needed_at: Option<Span>, library: &mut Library| {
        if !read.insert(path.canonicalize().unwrap_or_else(|_| path.into())) {
            return Ok(());
        }
        let file = file::load(path, needed_at, preprocessor.sources)?;
        let unit = preprocessor.run(file)?;
        parse::add(
            unit,
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case("v")),
            preprocessor.sources,
            library,
        )
    };
    // They come first, since they may define macros.
    options
        .design
        .sources
        .iter()
        .map(PathBuf::as_path)
        .chain([path])
        .try_for_each(|it| add(it, None, &mut library))?;
    let (mut done, mut known, mut counted) = (0, FxHashSet::default(), 0);
    while let Some(name) = library.instantiated.get(done).cloned() {
        known.extend(library.modules[counted..].iter().map(|it| it.name.text.clone()));
        (done, counted) = (done + 1, library.modules.len());
        let files = ["sv", "v"].map(|it| format!("{}.{it}", name.text));
        let others =
            options.include_dirs.iter().flat_map(|folder| files.iter().map(|it| folder.join(it)));
        let mut candidates = files.iter().map(|it| path.with_file_name(it)).chain(others);
        if known.insert(name.text.clone()) && !name.text.contains(['/', '\\']) {
            candidates
                .find(|it| disk::is_found(it))
                .map_or(Ok(()), |it| add(&it, Some(name.span), &mut library))?;
        }
    }
    let mut names = FxHashSet::default();
    match library.modules.iter().chain(&library.packages).find(|it| !names.insert(&it.name.text)) {
        Some(Module { name, .. }) => {
            refuse(name.span, format!("`{}` is declared twice", name.text))
        }
        None => Ok(library),
    }
}

/// The modules that have no instance.
fn roots(library: &Library) -> impl Iterator<Item = &Module> {
    let used = FxHashSet::from_iter(library.instantiated.iter().map(|it| &it.text));
    library.modules.iter().filter(move |it| !it.is_interface && !used.contains(&it.name.text))
}

/// A simulator would run every root, so one may well hold assertions.
pub fn mind_other_roots(library: &Library, top: &Module) -> Option<Diagnostic> {
    let name =
        &roots(library).find(|it| it.name.text != top.name.text && !it.items.is_empty())?.name;
    let message = format!("`{}` has no instance, so it is not checked", name.text);
    Some(Diagnostic::at(name.span, message).with_help("`--top NAME` says which module is meant"))
}

/// By default, the one that has no instance. Of several, it is the one that `is_own`.
pub fn top<'a>(
    library: &'a Library,
    wanted: Option<&str>,
    is_own: impl Fn(Span) -> bool,
) -> Result<&'a Module> {
    let modules = || library.modules.iter().filter(|it| !it.is_interface);
    if let Some(wanted) = wanted {
        let error = || {
            spelling::suggest(
                Diagnostic::unlocated(format!("there is no module `{wanted}`")),
                wanted,
                modules().map(|it| &*it.name.text),
            )
        };
        return modules().find(|it| &*it.name.text == wanted).ok_or_else(error);
    }
    let (own, others): (Vec<_>, Vec<_>) = roots(library).partition(|it| is_own(it.name.span));
    match if own.is_empty() { &others[..] } else { &own[..] } {
        [only] => Ok(only),
        [] => Err(Diagnostic::unlocated("the design has no top module")
            .with_help("`--top NAME` names one")),
        several => {
            let names =
                Vec::from_iter(several.iter().take(10).map(|it| format!("`{}`", it.name.text)));
            Err(Diagnostic::at(
                several[1].name.span,
                format!("several modules could be the top: {}", names.join(", ")),
            )
            .with_help("`--top NAME` names one"))
        }
    }
}
