//! What a command adds to a model of any format, as if a file imported and extended that.

use std::path::Path;

use hence_logic::{Sources, Span};

use super::imports::{self, Declarations};
use super::syntax::abstraction as syntax;
use super::syntax::{Declaration, Member, Name};
use super::{Importer, Result, parse, read_declared};
use crate::{LoadedSystem, ReadOptions, file};

#[derive(Clone, Debug, Default)]
pub struct Addition {
    /// As in an `extend`. A proof here takes the place of the model's.
    pub members: String,
    pub steering: Option<Steering>,
}

/// Makes the proof of a property one by abstraction. It keeps the items of one that is, and of any other the lemmas, with
/// what it asserts as predicates.
#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// With none, the property [`Steering::ANY`] is added, which claims nothing.
    pub property: Option<String>,
    pub using: Vec<String>,
    pub items: Vec<String>,
    pub steps: Vec<String>,
}

impl Steering {
    pub const ANY: &str = "(no property)";

    fn parse(&self, sources: &mut Sources) -> Result<syntax::Steering> {
        let mut name = |flag: &str, text: &String| {
            let file = sources.add_file(flag.into(), text.clone(), None);
            Name { text: text.clone(), span: Span::new(file, 0..text.len()) }
        };
        let property = self.property.as_ref().map(|it| name("--property", it));
        let using = self.using.iter().map(|it| name("--using", it)).collect();
        let items = Vec::from_iter(self.items.iter().map(|it| name("--predicate", it).span.file));
        let steps = Vec::from_iter(self.steps.iter().map(|it| name("--step", it).span.file));
        Ok(syntax::Steering {
            property,
            using,
            items: items.into_iter().map(|it| parse::item(sources, it)).collect::<Result<_>>()?,
            steps: steps.into_iter().map(|it| parse::step(sources, it)).collect::<Result<_>>()?,
        })
    }
}

impl Addition {
    pub(super) fn parse(
        &self,
        sources: &mut Sources,
    ) -> Result<(Vec<Member>, Option<syntax::Steering>)> {
        let file = sources.add_file("the addition".into(), self.members.clone(), None);
        let steering = self.steering.as_ref().map(|it| it.parse(sources)).transpose()?;
        Ok((parse::members(sources, file)?, steering))
    }
}

/// Reads a model in another format, as a file would that has nothing but its import.
pub fn read_imported(
    path: &Path,
    options: &ReadOptions,
    sources: &mut Sources,
    importer: &mut Importer,
) -> Result<LoadedSystem> {
    let span = Span::new(sources.add_file("the import".into(), String::new(), None), 0..0);
    read_declared(path, &import_of(path, span), None, options, sources, importer)
}

pub(super) fn import_of(path: &Path, span: Span) -> imports::Declarations {
    let name = |text: String| Name { text, span };
    let all = vec![Declaration::Import {
        path: name(String::new()),
        alias: Some(name(file::stem(path))),
    }];
    Declarations { all, foreign: vec![(file::stem(path), path.into())] }
}
