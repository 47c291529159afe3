//! Proctypes, `init` and never claims become templates.

use std::rc::Rc;

use hence_logic::{Diagnostic, Term};
use hence_model::{LocationId, Parameter, Scope, Spawn, Template, TemplateId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{self, Flow, Graph};
use super::initialisers::Initial;
use super::names::LocalScope;
use super::references::Cell;
use super::{Context, Lowerer};
use crate::promela::syntax::{Declarator, Name, Process, Reference, Role};
use crate::promela::{Result, limits};
use crate::spelling;

pub struct Proctype {
    pub template: TemplateId,
    /// Every label, with its locations if a remote reference names it.
    pub labels: FxHashMap<Rc<str>, Vec<LocationId>>,
}

/// A process between the two rounds.
pub struct Body<'a> {
    pub process: &'a Process,
    /// A trace has none.
    pub template: Option<TemplateId>,
    pub flow: Flow<'a>,
    /// The values that are given at its creation.
    initials: Vec<Initial<'a>>,
    /// The scope of its parameters.
    heading: LocalScope,
}

impl<'a> Lowerer<'a> {
    pub(super) fn proctype(&self, name: &Name) -> Result<&Proctype> {
        self.proctypes.get(&name.text).ok_or_else(|| {
            let error = Diagnostic::at(name.span, format!("there is no proctype `{}`", name.text));
            spelling::suggest(error, &name.text, self.proctypes.keys().map(|name| &**name))
        })
    }

    pub(super) fn enter(&mut self, process: &Process, owner: Option<TemplateId>) {
        let observes = process.role != Role::Process;
        self.context = Context { role: Some(process.role), owner, observes, ..Context::GLOBAL };
    }

    pub(super) fn declare_process(&mut self, process: &'a Process) -> Result<Body<'a>> {
        let template = matches!(process.role, Role::Process | Role::Never).then(|| {
            self.program.templates.push(Template {
                name: process.name.text.to_string(),
                span: process.name.span,
                parameters: Vec::new(),
                locals: Scope::default(),
                provided: Term::TRUE,
                locations: Vec::new(),
                start: LocationId::new(0),
            });
            TemplateId::new(self.program.templates.len() - 1)
        });
        self.enter(process, template);
        if let Some(template) = template {
            self.program.templates[template.index()].parameters =
                self.declare_parameters(process)?;
        }
        let heading = self.context.scope;
        let remote = self.remote_labels(process).map(|label| &*label.text).collect();
        let mut initials = Vec::new();
        let mut flow = control::build(self, process, &remote, &mut initials)?;
        if let Some(template) = template.filter(|_| process.role == Role::Process) {
            let labels = flow.locate_labels(&remote);
            self.proctypes.insert(process.name.text.clone(), Proctype { template, labels });
        }
        Ok(Body { process, template, flow, initials, heading })
    }

    /// The labels of `process` that remote references name.
    fn remote_labels(&self, process: &'a Process) -> impl Iterator<Item = &'a Name> + use<'a> {
        let references = self.model.remote_labels.iter();
        references
            .filter(|(proctype, _)| proctype.text == process.name.text)
            .map(|(_, label)| label)
    }

    fn declare_parameters(&mut self, process: &'a Process) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        for declaration in &process.parameters {
            for declarator in &declaration.declarators {
                let Declarator { name, length, initialiser, .. } = &declarator.value;
                if length.is_some() || initialiser.is_some() {
                    let what = if length.is_some() { "be an array" } else { "have an initialiser" };
                    return Err(Diagnostic::at(
                        declarator.span,
                        format!("a parameter cannot {what}"),
                    ));
                }
                // The arguments take the place of the initialisers of a structure's fields.
                self.declare(&declaration.base, &declarator.value, &mut Vec::new())?;
                let cells = self.cells(&Reference::from_name(name.clone()))?;
                parameters.extend(cells.iter().map(|cell| self.parameter(cell)));
            }
        }
        Ok(parameters)
    }

    fn parameter(&self, cell: &Cell) -> Parameter {
        let element = self.element_of(cell.variable, &cell.indices);
        Parameter { variable: cell.variable, element: element.expect("a field of the structure") }
    }

    pub(super) fn define_process(&mut self, id: TemplateId, body: Body<'a>) -> Result<()> {
        let process = body.process;
        self.enter(process, Some(id));
        let setup = self.setup(&body.initials)?;
        self.context.scope = body.heading;
        let provided =
            process.provided.as_ref().map_or(Ok(Term::TRUE), |term| self.condition(term))?;
        let graph = control::connect(self, process, body.flow)?;
        self.warn_of_idle_labels(process, &graph);
        let template = &mut self.program.templates[id.index()];
        if process.role == Role::Never && !template.locals.channels.is_empty() {
            let message = "a never claim that creates a channel is not supported";
            return Err(Diagnostic::at(process.name.span, message));
        }
        template.locals.setup = setup;
        template.provided = provided;
        (template.locations, template.start) = (graph.locations, graph.start);
        Ok(())
    }

    fn warn_of_idle_labels(&mut self, process: &'a Process, graph: &Graph) {
        let Some(proctype) = self.proctypes.get(&process.name.text) else { return };
        let edges = graph.locations.iter().flat_map(|location| &location.edges);
        let entered: FxHashSet<_> = edges.map(|edge| edge.target).chain([graph.start]).collect();
        let mut seen = FxHashSet::default();
        for label in self.remote_labels(process).filter(|label| seen.insert(&label.text)) {
            let locations = proctype.labels.get(&label.text);
            if locations.is_some_and(|locations| !locations.iter().any(|at| entered.contains(at))) {
                let message = format!("`{}` never stands at `{}`", process.name.text, label.text);
                let help =
                    "a process waits at an `if` or `do`, not at the first statement of an option";
                self.warnings.push(Diagnostic::at(label.span, message).with_help(help));
            }
        }
    }

    /// Starts `init` and the `active` processes, in the order of the text.
    pub(super) fn start_processes(&mut self) -> Result<()> {
        self.context = Context::GLOBAL;
        let has_template = |process: &&Process| matches!(process.role, Role::Process | Role::Never);
        for (index, process) in self.model.processes.iter().filter(has_template).enumerate() {
            let Some(active) = &process.active else { continue };
            let count =
                self.constant_in(active, 0..=limits::PROCESSES.most, "the number of processes")?;
            let template = TemplateId::new(index);
            let arguments =
                vec![self.program.terms.int(0); self.program.template(template).parameters.len()];
            let spawn =
                Spawn { template, arguments, priority: self.priority(process.priority.as_ref())? };
            self.program.initial.extend(std::iter::repeat_n(spawn, count));
            limits::PROCESSES.check(self.program.initial.len(), active.span)?;
        }
        if self.program.initial.is_empty() {
            return Err(Diagnostic::at(self.model.end, "the model starts no process")
                .with_help("it needs an `init` or an `active proctype`"));
        }
        Ok(())
    }
}
