//! Gathering the declarations of a file and of all that it imports.

use std::path::{Path, PathBuf};

use hence_logic::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;

use super::syntax::{Declaration, Name};
use super::{Result, limits, parse};
use crate::{disk, file};

/// Before the name of a file that comes with Hence.
pub const LIBRARY: &str = "hence:";

const SHIPPED: [(&str, &str); 3] = [
    ("buffers", include_str!("library/buffers.hence")),
    ("counters", include_str!("library/counters.hence")),
    ("signs", include_str!("library/signs.hence")),
];

/// In the order of the text, with each file in the place of its first import. The imports that are
/// left are those of other formats.
#[derive(Default)]
pub struct Declarations {
    pub all: Vec<Declaration>,
    /// Each model in another format, by the name that it is given.
    pub foreign: Vec<(String, PathBuf)>,
}

pub fn gather(path: &Path, folders: &[PathBuf], sources: &mut Sources) -> Result<Declarations> {
    let (open, done, found) = Default::default();
    let mut gatherer = Gatherer { folders, sources, open, done, found };
    gatherer.file(path, None)?;
    Ok(gatherer.found)
}

struct Gatherer<'a> {
    folders: &'a [PathBuf],
    sources: &'a mut Sources,
    /// The files that are being read, outermost first.
    open: Vec<PathBuf>,
    done: FxHashSet<PathBuf>,
    found: Declarations,
}

impl Gatherer<'_> {
    fn file(&mut self, path: &Path, imported_at: Option<Span>) -> Result<()> {
        let identity = disk::identity(path);
        if let Some(span) = imported_at {
            limits::IMPORT_DEPTH.check(self.open.len(), span)?;
            if self.open.contains(&identity) {
                let error = Diagnostic::at(span, "these imports form a circle");
                return Err(error.with_help("move what the files share into a file of its own"));
            }
        }
        if !self.done.insert(identity.clone()) {
            return Ok(());
        }
        self.open.push(identity);
        let id = file::load(path, imported_at, self.sources)?;
        for declaration in parse::file(self.sources, id)? {
            if let Declaration::Import { path: name, alias: None } = &declaration
                && name.text.starts_with(LIBRARY)
            {
                self.shipped(name)?;
                continue;
            } else if let Declaration::Import { path: name, alias } = &declaration {
                let imported = self.find(name, path)?;
                let is_ours =
                    imported.extension().is_some_and(|it| it.eq_ignore_ascii_case("hence"));
                match (alias, is_ours) {
                    (None, true) => {
                        self.file(&imported, Some(name.span))?;
                        continue;
                    }
                    (Some(alias), false) => self.found.foreign.push((alias.text.clone(), imported)),
                    (None, false) => {
                        let message = "a model in another format needs a name";
                        return Err(Diagnostic::at(name.span, message).with_help("add `as Name`"));
                    }
                    (Some(alias), true) => {
                        let message = "a `.hence` file names its own systems, so it takes no `as`";
                        return Err(Diagnostic::at(alias.span, message));
                    }
                }
            }
            self.found.all.push(declaration);
        }
        self.open.pop();
        Ok(())
    }

    fn shipped(&mut self, name: &Name) -> Result<()> {
        let Some((_, text)) = SHIPPED.iter().find(|it| it.0 == &name.text[LIBRARY.len()..]) else {
            let known = SHIPPED.map(|it| format!("`{LIBRARY}{}`", it.0)).join(", ");
            let error = Diagnostic::at(name.span, format!("Hence comes with no `{}`", name.text));
            return Err(error.with_help(format!("it has {known}")));
        };
        if self.done.insert(name.text.clone().into()) {
            let file = self.sources.add_file(name.text.clone(), (*text).into(), Some(name.span));
            self.found.all.extend(parse::file(self.sources, file)?);
        }
        Ok(())
    }

    fn find(&self, name: &Name, importer: &Path) -> Result<PathBuf> {
        let folders =
            importer.parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.map(|folder| folder.join(&name.text)).find(|path| disk::is_found(path)).ok_or_else(
            || {
                Diagnostic::at(name.span, format!("cannot find `{}`", name.text))
                    .with_help("it is looked for beside this file, and in each `-I` folder")
            },
        )
    }
}
