//! Concurrent programs: processes that move along guarded edges and share variables and channels.
//!
//! Readers resolve the quirks of a format into the explicit constructs here. The meaning of each
//! construct is what [`Interpreter`](crate::Interpreter) does with it.

mod control;
mod data;
mod query;
mod terms;

use hence_logic::{Term, Terms};

use crate::Property;
pub use control::*;
pub use data::*;
pub use query::Query;

/// The most processes that may exist at once. Starting another is a run-time error.
pub const MAX_PROCESSES: usize = 255;
/// The most channels that may exist at once, so that a channel's number fits a byte.
pub const MAX_CHANNELS: usize = 255;

#[derive(Clone, Debug)]
pub struct Program {
    pub terms: Terms<Query>,
    /// Global and local variables alike.
    pub variables: Vec<Variable>,
    pub enumerations: Vec<Enumeration>,
    pub globals: Scope,
    /// Globals that a system which imports the program sets. No analysis may take them for constants.
    pub inputs: Vec<VariableId>,
    pub templates: Vec<Template>,
    /// The processes that exist at the start, in the order of their numbers.
    pub initial: Vec<Spawn>,
    /// Must hold, besides [`Mark::End`], for processes that remain to count as properly at rest.
    pub at_rest: Term,
    pub properties: Vec<Property>,
}

impl Default for Program {
    fn default() -> Self {
        Self {
            terms: Terms::default(),
            variables: Vec::new(),
            enumerations: Vec::new(),
            globals: Scope::default(),
            inputs: Vec::new(),
            templates: Vec::new(),
            initial: Vec::new(),
            at_rest: Term::TRUE,
            properties: Vec::new(),
        }
    }
}

impl Program {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn template(&self, id: TemplateId) -> &Template {
        &self.templates[id.index()]
    }

    /// The local scope of a template, or the global one.
    pub fn scope(&self, owner: Option<TemplateId>) -> &Scope {
        owner.map_or(&self.globals, |id| &self.template(id).locals)
    }

    /// Adds a variable at the end of its owner's scope, and sets its `offset`.
    pub fn declare(&mut self, mut variable: Variable) -> VariableId {
        let id = VariableId::new(self.variables.len());
        let scope = match variable.owner {
            Some(owner) => &mut self.templates[owner.index()].locals,
            None => &mut self.globals,
        };
        variable.offset = scope.size;
        scope.size += variable.size();
        scope.variables.push(id);
        self.variables.push(variable);
        id
    }
}
