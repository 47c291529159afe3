//! Spans as places in files.

use std::cell::OnceCell;
use std::path::PathBuf;

use hence_driver::story;
use hence_formats::disk;
use hence_logic::{Diagnostic, Sources, Span};
use lsp_types::{Position, Range};

use super::Context;
use crate::jobs::protocol::{Place, Problem};
use crate::positions::Lines;

pub struct Places<'a> {
    context: &'a Context,
    sources: &'a Sources,
    lines: Vec<OnceCell<Lines>>,
}

impl Context {
    /// The one path by which a file is known. A text such as that of `--ltl` has none.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        disk::probe(name.as_ref()).ok()?;
        let path = disk::identity(name.as_ref());
        Some(self.root.as_ref().map_or(Ok(&*path), |root| path.strip_prefix(root)).ok()?.into())
    }
}

impl<'a> Places<'a> {
    pub fn new(context: &'a Context, sources: &'a Sources) -> Self {
        Self { context, sources, lines: sources.files().iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn place(&self, span: Span) -> Option<Place> {
        let file = self.sources.file(span.file);
        let lines = self.lines[span.file.index()].get_or_init(|| Lines::of(&file.text));
        Some(Place { file: self.context.path_of(&file.name)?, range: lines.range(span.bytes()) })
    }

    /// The whole line.
    pub fn line(&self, story::Place { file, line }: story::Place) -> Option<Place> {
        let line = u32::try_from(line.checked_sub(1)?).ok()?;
        let range = Range::new(Position::new(line, 0), Position::new(line + 1, 0));
        Some(Place { file: self.context.path_of(file)?, range })
    }

    pub fn problem(
        &self,
        Diagnostic { message, span, help }: &Diagnostic,
        is_error: bool,
    ) -> Problem {
        let origins =
            span.iter().flat_map(|&it| hence_render::origins(self.sources, it)).map(|it| it.1);
        let places = span.iter().copied().chain(origins).filter_map(|it| self.place(it)).collect();
        Problem { is_error, message: message.clone(), help: help.clone(), places }
    }

    pub fn warnings<'d>(&self, warnings: impl IntoIterator<Item = &'d Diagnostic>) -> Vec<Problem> {
        hence_render::distinct(warnings).into_iter().map(|it| self.problem(it, false)).collect()
    }
}
