//! A model in one of its three forms, and how it is loaded.

mod focus;
mod import;
mod properties;
mod question;
mod read;
mod sampling;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hence_formats::disk;
use hence_formats::language::{Addition, CONSISTENCY, LIBRARY};
use hence_formats::verilog::{DesignOptions, Testbench};
use hence_logic::{Diagnostic, SourceFile, Sources};
use hence_model::Program;
use hence_model::automata::Automata;
use hence_model::system::System;
use hence_model::system::hierarchy::{Focus, Lens};
use serde::{Deserialize, Serialize};

use crate::story::{AutomataView, SystemView};
use crate::{Error, Format, Limits, worker};
use import::Importer;
pub use properties::Property;
pub(crate) use question::load_question;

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
    /// The axioms and lemmas that are switched off.
    pub without: Vec<String>,
    pub reach: Option<String>,
    pub queries: Option<PathBuf>,
    /// For Verilog. Its `top` is taken from here.
    pub design: DesignOptions,
    /// With one, a model in another format is read as an import of it would be.
    pub addition: Option<Addition>,
    /// No flag sets this. It is for the questions of a plan.
    pub focus: Option<Focus>,
}

/// Properties that are given beside the model. Each is named as its field is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GivenProperties {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ltl: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariant: Option<String>,
    /// The question of `hence sat`, which a lone formula asks anyway.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub consistency: bool,
}

impl GivenProperties {
    /// Only the one of this name, if it is among them.
    pub(crate) fn only(&self, name: &str) -> Self {
        Self {
            ltl: self.ltl.clone().filter(|_| name == "ltl"),
            invariant: self.invariant.clone().filter(|_| name == "invariant"),
            consistency: self.consistency && name == CONSISTENCY,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A model, and the text that it came from.
#[derive(Debug)]
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) format: Format,
    pub(crate) options: ModelOptions,
    /// Why an import was not finished. The model then has only the names of its properties.
    pub(crate) cut_short: Option<String>,
    pub(crate) testbench: Option<Testbench>,
    form: Form,
    /// The never claims of an imported program, which share a system with their observers.
    observed: Vec<usize>,
    properties: Vec<Property>,
    sources: Sources,
    warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
enum Form {
    /// It has an initial state.
    Program(Box<Program>),
    System(Box<System>),
    /// They have an initial state.
    Automata(Box<Automata>),
}

#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Program(ProgramView<'a>),
    System(SystemView<'a>),
    Automata(AutomataView<'a>),
}

/// A program, and the text that it came from.
#[derive(Clone, Copy)]
pub(crate) struct ProgramView<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
}

impl Model {
    pub fn load(path: &Path, options: ModelOptions) -> Result<Self, Error> {
        Self::load_within(path, options, &Limits::start(None, None))
    }

    /// If `limits` end an import, all that is asked of the model is unknown.
    pub fn load_within(path: &Path, options: ModelOptions, limits: &Limits) -> Result<Self, Error> {
        disk::probe(path).map_err(|cause| Error::file("read", path, &cause))?;
        let format = options.format.as_deref().map_or_else(|| Format::of(path), Format::named)?;
        worker::run(|| {
            let mut sources = Sources::default();
            let mut importer = Importer::new(limits);
            let read = read::read(path, format, &options, &mut sources, &mut importer);
            let (form, warnings) = match read {
                Ok(read) => read,
                Err(diagnostic) => return Err(Error::input(diagnostic, sources)),
            };
            let headings: Vec<_> = match &form {
                Form::Program(program) => (program.properties.iter())
                    .map(|it| (&it.name, &it.description, it.span))
                    .collect(),
                Form::System(system) => {
                    system.validate().map_err(Error::Internal)?;
                    system.goals.iter().map(|it| (&it.name, &it.description, it.span)).collect()
                }
                Form::Automata(automata) => {
                    automata.queries.iter().map(|it| (&it.name, &it.description, it.span)).collect()
                }
            };
            let query = |index: usize| match &form {
                Form::Automata(automata) => Some(&automata.queries[index]),
                _ => None,
            };
            let is_optional =
                |name| matches!(&form, Form::System(it) if it.hierarchy.optional.contains(name));
            let seeks_run = options.focus.as_ref().is_some_and(|it| it.lens == Lens::Consistency);
            let properties: Vec<_> = (headings.into_iter().enumerate())
                .map(|(index, (name, description, span))| Property {
                    name: name.clone(),
                    description: description.clone(),
                    span,
                    seeks_witness: format == Format::Ltl || options.given.only(name).consistency,
                    is_negated: query(index).is_some_and(|it| it.is_negated)
                        || matches!(&form, Form::System(it) if it.design.covers.contains(name))
                        || seeks_run && !is_optional(name),
                    is_optional: query(index).is_some_and(|it| it.is_built_in) || is_optional(name),
                    index,
                    plain: OnceLock::new(),
                    clocked: OnceLock::new(),
                })
                .collect();
            let mut observed = Vec::new();
            if let Some(it) = read::observed(path, format, &options, &importer)? {
                for &goal in &it.goals {
                    properties[goal].plain.get_or_init(|| it.system.clone());
                }
                observed = it.goals;
            }
            let testbench = importer
                .testbench
                .filter(|_| format == Format::Verilog && options.addition.is_none());
            let (path, cut_short) = (path.into(), importer.cut_short.map(|it| it.reason));
            Ok(Self {
                path,
                format,
                options,
                cut_short,
                testbench,
                form,
                observed,
                properties,
                sources,
                warnings,
            })
        })
    }

    pub(crate) fn view(&self) -> View<'_> {
        let sources = &self.sources;
        match &self.form {
            Form::Program(program) => View::Program(ProgramView { program, sources }),
            Form::System(system) => View::System(SystemView { system, sources }),
            Form::Automata(automata) => View::Automata(AutomataView { automata, sources }),
        }
    }

    /// What the evidence for `property` is about. This needs a deep stack.
    pub(crate) fn view_for<'a>(&'a self, property: &'a Property) -> View<'a> {
        match self.view() {
            View::System(view) => {
                View::System(SystemView { system: property.system(view.system), ..view })
            }
            other => other,
        }
    }

    /// The system that a path or an invariant for `property` is about, unless the model is a program.
    pub(crate) fn system_for<'a>(&'a self, property: &'a Property) -> Option<SystemView<'a>> {
        match self.view_for(property) {
            View::System(view) => Some(view),
            _ => {
                Some(SystemView { system: &property.clocked.get()?.system, sources: &self.sources })
            }
        }
    }

    /// With the observers that these goals need, if it imports a program.
    pub(crate) fn view_for_all(&self, goals: &[usize]) -> View<'_> {
        let observed = goals.iter().find(|goal| self.observed.contains(goal));
        observed.map_or(self.view(), |&goal| self.view_for(&self.properties[goal]))
    }

    /// An error whose span, if it has one, lies in this model.
    pub(crate) fn error(&self, diagnostic: Diagnostic) -> Error {
        Error::input(diagnostic, self.sources.clone())
    }

    /// Automata have none if their reader has met something that it cannot honour.
    pub(crate) fn lacks_processes(&self) -> Diagnostic {
        let why = self.warnings.last().map_or("it has no processes", |it| &it.message);
        Diagnostic::unlocated(format!("the model cannot be run: {why}"))
    }

    /// A system says itself what is treated fairly.
    pub(crate) fn mind_fairness(&self, is_asked_for: bool) -> Result<(), Diagnostic> {
        if !is_asked_for || matches!(self.form, Form::Program(_)) {
            return Ok(());
        }
        let help = match self.form {
            Form::Automata(_) => "its invariants force progress; `--ltl` can state more",
            _ => "such a model states its own fairness",
        };
        Err(Diagnostic::unlocated(format!("the fairness flags do not apply to {}", self.format))
            .with_help(help))
    }

    /// Whether `path` names the model's file or one that it reads, in whatever way.
    pub fn is_file(&self, path: &Path) -> bool {
        let mut own = self.files().map(|file| Path::new(&file.name)).chain([&*self.path]);
        path.canonicalize()
            .is_ok_and(|path| own.any(|it| it.canonicalize().is_ok_and(|it| it == path)))
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What the reader had to say.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The model's file and those that it includes or imports, without the texts from the command
    /// line, which are named after their flags.
    pub(crate) fn files(&self) -> impl Iterator<Item = &SourceFile> {
        let (name, imports) = (
            self.path.display().to_string(),
            [Format::Hence, Format::Verilog].contains(&self.format),
        );
        self.sources.files().iter().filter(move |file| {
            let is_flag =
                ["-D", "-P", "--reset", "--ltl", "--invariant"].contains(&file.name.as_str());
            // What comes with Hence may be improved, and a proof that uses it is checked anew.
            let is_shipped = imports && file.name.starts_with(LIBRARY) && file.name != name;
            !is_shipped && (file.included_at.is_some() || file.name == name || imports && !is_flag)
        })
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
