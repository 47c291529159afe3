//! Reading a formula and a script in the names of a model, or of none.

use std::path::Path;

use hence_logic::{FileId, Sources, Span};

use super::addition::import_of;
use super::imports::{self, Declarations};
use super::syntax::{Declaration, Name, ScriptItem, System, Term};
use super::{Importer, Result, lexer, parse, read_declared};
use crate::{LoadedSystem, ReadOptions};

/// The texts of [`System::question`](hence_model::system::System::question).
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Declarations may come before each.
    pub formulas: Vec<String>,
    /// Whether to make quotations.
    pub quotes: bool,
    pub script: String,
}

/// Whose names a question is in.
#[derive(Clone, Copy)]
pub enum Context<'a> {
    Alone,
    /// A file in the Hence language, which need not have a system.
    Own(&'a Path),
    Foreign(&'a Path),
}

pub(super) struct Asked {
    pub formulas: Vec<Term>,
    pub quotes: bool,
    pub script: Vec<ScriptItem>,
    pub is_alone: bool,
}

/// As [`read`](super::read), with the question in the system.
pub fn ask(
    question: &Question,
    context: Context,
    options: &ReadOptions,
    sources: &mut Sources,
    importer: &mut Importer,
) -> Result<LoadedSystem> {
    let script = sources.add_file("script".into(), question.script.clone(), None);
    let name = |text: String| Name { text, span: Span::new(script, 0..0) };
    let (path, mut declarations) = match context {
        Context::Alone => (Path::new("the formula"), Declarations::default()),
        Context::Own(path) => (path, imports::gather(path, &options.include_dirs, sources)?),
        Context::Foreign(path) => (path, import_of(path, Span::new(script, 0..0))),
    };
    let mut asked = Asked {
        formulas: Vec::new(),
        quotes: question.quotes,
        script: parse::script(sources, script)?,
        is_alone: matches!(context, Context::Alone),
    };
    for text in &question.formulas {
        let file = sources.add_file("formula".into(), text.clone(), None);
        let (more, formula) = parse::formula(sources, file)?;
        declarations.all.extend(more);
        asked.formulas.push(formula);
    }
    let is_system =
        |it: &Declaration| matches!(it, Declaration::System(_) | Declaration::Import { .. });
    if !declarations.all.iter().any(is_system) {
        let (synchronous, time, parameters, members) = Default::default();
        let name = name(String::new());
        declarations.all.push(Declaration::System(System {
            name,
            synchronous,
            time,
            parameters,
            members,
        }));
    }
    read_declared(path, &declarations, Some(&asked), options, sources, importer)
}

/// The number of words, numbers and signs in a formula, without its parentheses.
pub fn length(text: &str) -> usize {
    let Ok(tokens) = lexer::tokenize(text, FileId::new(0)) else { return usize::MAX };
    tokens.iter().filter(|token| !["(", ")", ""].contains(&token.text)).count()
}

/// A line of a script, with a `;` at its end and no comment after that. `None` if it says nothing.
pub fn terminated(line: &str) -> Option<String> {
    let Ok(tokens) = lexer::tokenize(line, FileId::new(0)) else { return Some(line.into()) };
    let last = tokens.iter().rfind(|token| !["", ";"].contains(&token.text))?;
    Some(format!("{};", &line[..last.span.end as usize]))
}
