//! The variables and counters of processes, and the terms that speak of them.

use std::rc::Rc;

use hence_logic::fol::Expr;
use hence_model::system;

use super::control::{Control, NodeId};
use crate::language::elaborate::start::Initialiser;
use crate::language::elaborate::values::{Map, Type, Value};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, distinct, refuse};
use crate::language::syntax::{self, Name, Role, Term};

pub struct Process<'a> {
    pub syntax: &'a syntax::Process,
    pub module: usize,
    /// With the path of its module.
    pub name: String,
    /// For an array, a map from its indices.
    pub family: Option<Rc<Map>>,
    locals: Vec<(&'a Name, usize)>,
    pub(super) control: Rc<Control<'a>>,
    /// A variable for each thread.
    pub(super) counters: Vec<usize>,
    /// Where its threads start among the processes of the system, for one index after another.
    pub(super) first_actor: usize,
}

impl Process<'_> {
    pub fn local(&self, name: &str) -> Option<usize> {
        self.locals.iter().find(|local| local.0.text == name).map(|local| local.1)
    }

    /// A variable hides a label of the same name.
    pub fn has_step(&self, name: &str) -> bool {
        self.local(name).is_none() && name != "end" && self.control.labels.contains_key(name)
    }
}

impl<'a> Elaborator<'a> {
    /// Returns the initialisers of its variables.
    pub fn declare_process(&mut self, syntax: &'a syntax::Process) -> Result<Vec<Initialiser<'a>>> {
        let (process, family) = (self.processes.len(), self.family(syntax.index.as_ref())?);
        self.define(&syntax.name, Meaning::Process(process))?;
        let names = syntax.variables.iter().flat_map(|variables| &variables.binder.names);
        distinct(syntax.index.iter().map(|index| &index.0).chain(names))?;
        let (mut locals, mut initialisers) = (Vec::new(), Vec::new());
        for variables in &syntax.variables {
            let ty = self.variable_type(variables)?;
            for name in &variables.binder.names {
                let variable = self.declare(
                    name,
                    &ty,
                    variables.role,
                    Some((&syntax.name.text, family.as_deref())),
                )?;
                locals.push((name, variable));
                initialisers.push(Initialiser {
                    variable,
                    process: Some(process),
                    value: variables.value.as_ref(),
                });
            }
        }
        let control = Rc::new(Control::of(syntax, self.sources)?);
        let first_actor = self.system.processes.len();
        let counters = self.declare_counters(&syntax.name, family.as_deref(), &control)?;
        let (module, name) = (self.module, self.qualified(&syntax.name.text));
        self.processes.push(Process {
            syntax,
            module,
            name,
            family,
            locals,
            control,
            counters,
            first_actor,
        });
        Ok(initialisers)
    }

    fn declare_counters(
        &mut self,
        name: &Name,
        family: Option<&Map>,
        control: &Control,
    ) -> Result<Vec<usize>> {
        let (exprs, mut counters) = (self.exprs, Vec::new());
        for (at, thread) in control.threads.iter().enumerate() {
            let ty = Type::Int(Some(exprs.int(0)), Some(exprs.int(thread.locations.len() - 1)));
            let own = Name { text: format!("pc{}", suffix(at)), span: name.span };
            let counter = self.declare(&own, &ty, Role::Own, Some((&name.text, family)))?;
            let start = control.nodes[if at == 0 { thread.entry } else { thread.end }].number;
            let start = [exprs.int(start.expect("control gets there"))];
            let cells = family.map_or(start.into(), |family| self.filled(family, &start));
            self.write(counter, None, &cells);
            let id = self.variables[counter].symbols.first().map(|symbol| self.ids[symbol]);
            if let Some(open) =
                self.system.open_types.last_mut().filter(|it| Some(it.variable) == id)
            {
                open.locations.clone_from(&thread.locations);
            }
            counters.push(counter);
        }
        if family.is_none_or(|family| family.keys.is_some()) {
            for (place, instance) in
                self.instances_of(&self.qualified(&name.text), family).into_iter().enumerate()
            {
                for (at, thread) in control.threads.iter().enumerate() {
                    self.spend(thread.locations.len(), name.span)?;
                    self.system.processes.push(system::Process {
                        name: if at == 0 {
                            instance.name.clone()
                        } else {
                            format!("{}.{at}", instance.name)
                        },
                        counter: self.ids[&self.variables[counters[at]].symbols[place]],
                        locations: thread.locations.clone(),
                    });
                }
            }
        }
        Ok(counters)
    }

    /// The names that a process has for itself.
    pub fn process_scope(&self, process: usize, index: Option<&Value>) -> Scope<'a> {
        let Process { syntax, locals, .. } = &self.processes[process];
        let own = syntax.index.as_ref().zip(index);
        let scope =
            own.map(|(written, index)| Scope::default().with_value(&written.0, index.clone()));
        let with = |scope: Scope<'a>, &(name, local): &(&'a Name, usize)| {
            scope.with(name, Meaning::Variable(local, index.cloned()))
        };
        locals.iter().fold(scope.unwrap_or_default(), with)
    }

    /// The process that `term` names, if any, with its index.
    pub fn process_named(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Option<(usize, Option<Value>)>> {
        let (owner, key) = term.split_index();
        let Some((name, Meaning::Process(process))) = self.meaning_of(owner, scope)? else {
            return Ok(None);
        };
        let index = match (self.processes[process].family.clone(), key) {
            (Some(family), Some(key)) => {
                Some(Value::new(family.key.clone(), self.key(&family.key, key, scope)?))
            }
            (None, None) => None,
            (Some(_), None) => {
                return refuse(
                    name.span,
                    format!("`{0}` is an array of processes; say which, as in `{0}[i]`", name.text),
                );
            }
            (None, Some(key)) => {
                return refuse(
                    key.span,
                    format!("`{}` is one process, and takes no index", name.text),
                );
            }
        };
        Ok(Some((process, index)))
    }

    /// Its counters, each with its locations, and its variables.
    pub fn state_of(
        &mut self,
        process: usize,
        index: Option<&Value>,
    ) -> Vec<(String, Value, Option<Vec<system::Location>>)> {
        let Process { locals, control, counters, .. } = &self.processes[process];
        let threads = counters.iter().zip(&control.threads).enumerate();
        let counters = threads.map(|(at, (&it, thread))| {
            (format!("pc{}", suffix(at)), it, Some(thread.locations.clone()))
        });
        let all =
            Vec::from_iter(counters.chain(locals.iter().map(|it| (it.0.text.clone(), it.1, None))));
        all.into_iter()
            .map(|(name, variable, locations)| (name, self.read(variable, index), locations))
            .collect()
    }

    /// The node with this label. One that has none goes by the name that a counterexample gives it.
    pub(super) fn node_named(&self, process: usize, label: &str) -> Option<NodeId> {
        let control = &self.processes[process].control;
        let unlabelled =
            || control.nodes.iter().position(|it| self.cells.is_some() && it.name == label);
        control.labels.get(label).copied().or_else(unlabelled)
    }

    pub fn local_named(&self, process: usize, name: &Name) -> Result<usize> {
        let process = &self.processes[process];
        process.local(&name.text).ok_or_else(|| {
            let owner = &process.syntax.name.text;
            let message = format!("`{owner}` has no variable `{}`", name.text);
            name.not_found(message, process.locals.iter().map(|it| &*it.0.text)).into()
        })
    }

    pub fn is_at(
        &mut self,
        process: usize,
        index: Option<&Value>,
        labels: &[Name],
    ) -> Result<Expr> {
        let (control, mut cases) = (self.processes[process].control.clone(), Vec::new());
        for label in labels {
            let Some(node) = self.node_named(process, &label.text) else {
                let owner = &self.processes[process].syntax.name.text;
                let message = format!("`{owner}` has no label `{}`", label.text);
                return Err(label.not_found(message, control.labels.keys().copied()).into());
            };
            cases.push(self.stands_before(process, index, node));
        }
        Ok(self.exprs.or(cases))
    }

    pub(super) fn stands_before(
        &mut self,
        process: usize,
        index: Option<&Value>,
        node: NodeId,
    ) -> Expr {
        let (exprs, control) = (self.exprs, self.processes[process].control.clone());
        let counter =
            self.read(self.processes[process].counters[control.nodes[node].thread], index).cells[0];
        exprs.or(control.before(node).map(|number| exprs.equal(counter, exprs.int(number))))
    }
}

/// What follows `pc` in the name of the counter of a thread.
fn suffix(thread: usize) -> String {
    if thread == 0 { String::new() } else { thread.to_string() }
}
