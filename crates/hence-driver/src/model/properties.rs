//! The properties of a model, and choosing among them.

use std::sync::OnceLock;

use hence_formats::language::Steering;
use hence_logic::{Diagnostic, Span};
use hence_model::system::{Claim, System};

use super::Model;
use crate::bridges::Clocked;

/// How alike two names must be, from 0 to 1, for one to be suggested for the other.
const SUGGESTION_SIMILARITY: f64 = 0.7;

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
    pub(super) plain: OnceLock<System>,
    /// For a query of automata, once a solver has needed it.
    pub(crate) clocked: OnceLock<Clocked>,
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
    /// Whether `property` is more than what an abstraction is made for where none is named.
    pub fn is_stated(&self, property: &Property) -> bool {
        property.name != Steering::ANY
    }

    pub fn properties(&self) -> &[Property] {
        &self.properties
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
        let found = named(name).or_else(|| named(self.system()?.aliases.get(name)?));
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
}
