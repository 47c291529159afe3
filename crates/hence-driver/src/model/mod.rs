//! Loading a model, and choosing among its properties.

mod focus;
mod import;
mod question;
mod read;
mod sampling;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hence_formats::disk;
use hence_formats::language::{Addition, CONSISTENCY, LIBRARY, Steering};
use hence_formats::verilog::{DesignOptions, Testbench};
use hence_logic::{Diagnostic, SourceFile, Sources, Span};
use hence_model::Program;
use hence_model::automata::Automata;
use hence_model::system::hierarchy::{Focus, Lens};
use hence_model::system::{Claim, System};
use serde::{Deserialize, Serialize};

use crate::bridges::Clocked;
use crate::story::{AutomataView, SystemView};
use crate::{Error, Format, Limits, worker};
use import::Importer;
pub(crate) use question::load_question;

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

/// A property of a model, in whichever form that is.
#[derive(Debug)]
pub struct Property {
    pub name: String,
    pub description: String,
    pub span: Option<Span>,
    /// It asks whether there is a run, and claims that there is none. So a counterexample is a witness.
    pub seeks_witness: bool,
    /// It holds just if its claim is false, as a query that asks whether something can happen.
    pub is_negated: bool,
    /// It is checked only when it is asked for by name.
    pub is_optional: bool,
    /// Among the properties of the program, the goals of the system, or the queries of the automata.
    pub(crate) index: usize,
    /// For an extended claim, the system in which it is plain. It is made when it is first needed.
    /// For the never claim of an imported program, the system with its observer.
    plain: OnceLock<System>,
    /// For a query of automata, once a solver has needed it.
    pub(crate) clocked: OnceLock<Clocked>,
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

impl Property {
    /// Whether it has been checked in a system with more variables than that of its model.
    pub(crate) fn is_reduced(&self) -> bool {
        self.plain.get().is_some()
    }

    /// The system in which it is checked, given that of its model.
    pub(crate) fn system<'a>(&'a self, own: &'a System) -> &'a System {
        match own.goals[self.index].claim {
            Claim::Extended(_) => self.plain.get_or_init(|| own.plain(&[self.index])),
            _ => self.plain.get().unwrap_or(own),
        }
    }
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

    /// Whether `property` is more than what an abstraction is made for where none is named.
    pub fn is_stated(&self, property: &Property) -> bool {
        property.name != Steering::ANY
    }

    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What the reader had to say.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The properties of these names, each once. With no names: those that were given beside the
    /// model if there are any, and otherwise all that are not optional.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Property>, Diagnostic> {
        if names.is_empty() {
            let given: Vec<&Property> = self.given_properties().collect();
            let usual = self.properties().iter().filter(|it| !it.is_optional);
            return Ok(if given.is_empty() { usual.collect() } else { given });
        }
        let mut selected: Vec<&Property> = Vec::new();
        for name in names {
            // A property may have two names.
            let property = self.property(name)?;
            selected
                .extend(selected.iter().all(|it| it.index != property.index).then_some(property));
        }
        Ok(selected)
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
        let named = |name: &str| self.properties().iter().find(|property| property.name == name);
        let found = named(name).or_else(|| match &self.form {
            Form::System(system) => named(system.aliases.get(name)?),
            Form::Program(_) | Form::Automata(_) => None,
        });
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
