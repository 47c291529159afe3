//! The files that are open in the editor, and those that they refer to.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hence_driver::Format;
use hence_driver::document::{self, unix};
use hence_formats::disk::identity;
use hence_formats::outline::{self, Dialect, Outline};
use lsp_types::Url;

use super::Server;
use super::analysis::Analysis;
use crate::positions::Lines;

pub struct Document {
    pub text: Rc<Text>,
    pub version: i32,
    pub analysis: Analysis,
}

pub struct Text {
    pub uri: Url,
    /// As workers name it.
    pub path: PathBuf,
    pub text: String,
    pub dialect: Dialect,
    pub lines: Lines,
    pub outline: Outline,
}

impl Text {
    fn new(uri: Url, path: PathBuf, text: String) -> Self {
        // What a Promela model includes may have any extension.
        let dialect = match Format::of(&path) {
            Ok(Format::Hence) => Dialect::Hence,
            Ok(Format::Smv) => Dialect::Smv,
            _ => Dialect::Promela,
        };
        let is_known = Format::of(&path)
            .map_or(true, |it| [Format::Hence, Format::Smv, Format::Promela].contains(&it));
        let outline = if is_known { outline::outline(&text, dialect) } else { Outline::default() };
        Self { uri, path, dialect, lines: Lines::of(&text), outline, text }
    }
}

impl Document {
    /// `None` for one that is no file.
    pub fn new(uri: &Url, text: String, version: i32) -> Option<Self> {
        let path = identity(&uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?);
        Some(Self {
            text: Text::new(uri.clone(), path, text).into(),
            version,
            analysis: Analysis::default(),
        })
    }

    pub fn change(&mut self, text: String, version: i32) {
        (self.text, self.version) =
            (Text::new(self.text.uri.clone(), self.text.path.clone(), text).into(), version);
    }

    pub fn differs_from_disk(&self) -> bool {
        !document::Document::open(&self.text.path)
            .is_ok_and(|it| it.text() == unix(&self.text.text))
    }
}

impl Server<'_> {
    /// From the editor if it is open there.
    pub(super) fn text(&self, path: &Path) -> Option<Rc<Text>> {
        let path = identity(path);
        let open =
            self.documents.values().find(|it| it.text.path == path).map(|it| it.text.clone());
        open.or_else(|| {
            let text = document::Document::open(&path).ok()?.text();
            Some(Text::new(Url::from_file_path(&path).ok()?, path, text).into())
        })
    }

    /// The open documents whose models read this file, with itself.
    pub(super) fn readers(&self, uri: &Url) -> Vec<Url> {
        let path = uri.to_file_path().unwrap_or_default();
        let paths = [identity(&path), path];
        let readers = self.documents.iter().filter(|(own, it)| {
            *own == uri || paths.iter().any(|path| it.analysis.files.contains(path))
        });
        readers.map(|it| it.0.clone()).collect()
    }
}
