//! Loading a model, and choosing among its properties.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hence_formats::{Loaded, ReadOptions};
use hence_logic::{Diagnostic, SourceFile, Sources};
use hence_model::{Interpreter, Program, Property};
use serde::{Deserialize, Serialize};

use crate::{Error, Format, worker};

/// How alike two names must be, from 0 to 1, for one to be suggested for the other.
const SUGGESTION_SIMILARITY: f64 = 0.7;

/// The model flags of the command line, apart from fairness.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// Overrides the file's extension.
    pub format: Option<String>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    pub given: GivenProperties,
    /// A file in HOA format, which becomes the property `automaton`.
    pub automaton: Option<PathBuf>,
    pub top: Option<String>,
    pub reach: Option<String>,
    pub queries: Option<PathBuf>,
    pub reset: Option<String>,
}

/// Properties that are given beside the model. Each is named as its field is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GivenProperties {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ltl: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariant: Option<String>,
}

impl GivenProperties {
    /// Only the one of this name, if it is among them.
    pub(crate) fn only(&self, name: &str) -> Self {
        Self {
            ltl: self.ltl.clone().filter(|_| name == "ltl"),
            invariant: self.invariant.clone().filter(|_| name == "invariant"),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A program that has an initial state, and the text that it came from.
#[derive(Debug)]
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) options: ModelOptions,
    pub(crate) program: Program,
    sources: Sources,
    warnings: Vec<Diagnostic>,
}

impl Model {
    pub fn load(path: &Path, options: ModelOptions) -> Result<Self, Error> {
        path.metadata().map_err(|cause| Error::file("read", path, &cause))?;
        let format = options.format.as_deref().map_or_else(|| Format::of(path), Format::named)?;
        worker::run(|| {
            let mut sources = Sources::default();
            let loaded = match format {
                Format::Promela => read_promela(path, &options, &mut sources),
            };
            match loaded.and_then(require_initial_state) {
                Ok(Loaded { program, warnings }) => {
                    Ok(Self { path: path.into(), options, program, sources, warnings })
                }
                Err(diagnostic) => Err(Error::input(diagnostic, sources)),
            }
        })
    }

    pub fn properties(&self) -> &[Property] {
        &self.program.properties
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What the reader had to say.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The properties of these names, each once. With no names: those that were given beside the
    /// model if there are any, and otherwise all.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Property>, Diagnostic> {
        if names.is_empty() {
            let given: Vec<&Property> = self.given_properties().collect();
            return Ok(if given.is_empty() { self.properties().iter().collect() } else { given });
        }
        let first_mentions =
            names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
        first_mentions.map(|(_, name)| self.property(name)).collect()
    }

    /// The properties that were given beside the model.
    pub fn given_properties(&self) -> impl Iterator<Item = &Property> {
        self.properties().iter().filter(|Property { name, .. }| {
            !self.options.given.only(name).is_empty() || self.automaton_text(name).is_some()
        })
    }

    /// The text of the automaton that was given beside the model, if `property` is made from it.
    pub(crate) fn automaton_text(&self, property: &str) -> Option<&str> {
        let path = self.options.automaton.as_ref().filter(|_| property == "automaton")?;
        let name = path.display().to_string();
        self.sources.files().iter().rfind(|file| file.name == name).map(|file| file.text.as_str())
    }

    pub fn property(&self, name: &str) -> Result<&Property, Diagnostic> {
        let found = self.properties().iter().find(|property| property.name == name);
        found.ok_or_else(|| self.no_such_property(name))
    }

    fn no_such_property(&self, wanted: &str) -> Diagnostic {
        let names = self.properties().iter().map(|property| property.name.as_str());
        let similarity = |name: &str| strsim::jaro(&name.to_lowercase(), &wanted.to_lowercase());
        let suggestion = (names.clone().max_by(|a, b| similarity(a).total_cmp(&similarity(b))))
            .filter(|name| similarity(name) > SUGGESTION_SIMILARITY)
            .map(|name| format!("did you mean `{name}`?\n"))
            .unwrap_or_default();
        let list: Vec<String> = names.map(|name| format!("`{name}`")).collect();
        Diagnostic::unlocated(format!("the model has no property named `{wanted}`"))
            .with_help(format!("{suggestion}its properties are {}", list.join(", ")))
    }

    /// The model's file and those that it includes, without the texts from the command line.
    pub(crate) fn files(&self) -> impl Iterator<Item = &SourceFile> {
        let name = self.path.display().to_string();
        let files = self.sources.files().iter();
        files.filter(move |file| file.included_at.is_some() || file.name == name)
    }

    /// The value of each `-D` name, however and in whatever order they were written.
    pub(crate) fn defines(&self) -> BTreeMap<String, String> {
        let pairs = self.options.defines.iter();
        pairs
            .map(|define| define.split_once('=').unwrap_or((define, "1")))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}

fn require_initial_state(loaded: Loaded) -> Result<Loaded, Diagnostic> {
    let Err(fault) = Interpreter::new(&loaded.program).initial() else { return Ok(loaded) };
    let message = format!("the initial state has a run-time error: {}", fault.kind);
    Err(Diagnostic { message, span: fault.span, help: None })
}

fn read_promela(
    path: &Path,
    options: &ModelOptions,
    sources: &mut Sources,
) -> Result<Loaded, Diagnostic> {
    let foreign = [
        ("--top", options.top.is_some()),
        ("--reach", options.reach.is_some()),
        ("--queries", options.queries.is_some()),
        ("--reset", options.reset.is_some()),
    ];
    if let Some((flag, _)) = foreign.iter().find(|(_, given)| *given) {
        return Err(Diagnostic::unlocated(format!("`{flag}` does not apply to a Promela model")));
    }
    let ModelOptions { defines, include_dirs, given, automaton, .. } = options.clone();
    let GivenProperties { ltl, invariant } = given;
    let options = ReadOptions { defines, include_dirs, ltl, invariant, automaton, top: None };
    hence_formats::promela::read(path, &options, sources)
}
