//! The tree of instances under `main`, and what they declare.

use hence_logic::{Diagnostic, Span};
use hence_model::system::Domain;
use rustc_hash::FxHashMap;

use super::names::Entity;
use super::{Flattener, Scope};
use crate::smv::syntax::{Item, Kind, Module, Name, Node, Role, Type, TypeKind};
use crate::smv::{Result, limits};
use crate::spelling;

pub struct Instance {
    /// Empty for `main`.
    pub name: String,
    /// The one whose steps its `next` assignments belong to.
    pub process: usize,
    pub span: Span,
}

struct Library<'a> {
    modules: FxHashMap<&'a str, &'a Module<'a>>,
    /// Those that are being expanded.
    open: Vec<&'a str>,
}

impl<'a> Library<'a> {
    fn enter(&mut self, name: Name, arguments: usize) -> Result<&'a Module<'a>> {
        let Name { text, span } = name;
        let Some(&module) = self.modules.get(text) else {
            let error = Diagnostic::at(span, format!("there is no module or type `{text}`"));
            let known = self.modules.keys().copied().chain(["boolean", "integer", "real"]);
            return Err(spelling::suggest(error, text, known));
        };
        if self.open.contains(&text) {
            return Err(Diagnostic::at(span, format!("the module `{text}` contains itself")));
        }
        if module.parameters.len() != arguments {
            let wanted = spelling::count(module.parameters.len(), "argument");
            let message = format!("the module `{text}` takes {wanted}, but is given {arguments}");
            return Err(Diagnostic::at(span, message));
        }
        self.open.push(module.name.text);
        limits::INSTANCE_DEPTH.check(self.open.len(), span).map(|()| module)
    }
}

fn holds_instances(type_: &Type) -> bool {
    match &type_.kind {
        TypeKind::Array(parts) => holds_instances(&parts[1]),
        kind => matches!(kind, TypeKind::Instance { .. }),
    }
}

impl<'a> Flattener<'a> {
    /// Instances and plain definitions come first, since other names and types may use them.
    pub(super) fn declare(&mut self, modules: &'a [Module<'a>]) -> Result<()> {
        let mut library = Library { modules: FxHashMap::default(), open: Vec::new() };
        for module in modules {
            let Name { text, span } = module.name;
            if library.modules.insert(text, module).is_some() {
                return Err(Diagnostic::at(span, format!("the module `{text}` is declared twice")));
            }
        }
        let Some(main) = library.modules.get("main").map(|main| main.name) else {
            return Err(Diagnostic::at(modules[0].name.span, "there is no module `main`"));
        };
        self.instances.push(Instance { name: String::new(), process: 0, span: main.span });
        self.processes.push(0);
        self.add(String::new(), Entity::Instance(0), main.span)?;
        let main = library.enter(main, 0)?;
        self.expand(main, 0, &mut library)?;
        self.oracle.declare(self.selector, &Domain::between(0, self.processes.len() - 1));
        for (instance, item) in self.items.clone() {
            if let Item::Define(name, body) = item {
                self.define(name, body, instance)?;
            }
        }
        for (instance, item) in self.items.clone() {
            if let Item::Variable(role, name, type_) = item {
                let full = self.constant_path(name, instance)?;
                self.variable(full, *role, type_, instance, name.span)?;
            } else if let Item::Function(name, parameters, result) = item {
                self.function(name, parameters, result, instance)?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, module: &'a Module, at: usize, library: &mut Library<'a>) -> Result<()> {
        self.spend(module.items.len(), module.name.span)?;
        let is_plain = |name: &Node| matches!(name.kind, Kind::Name(_));
        for item in &module.items {
            match item {
                Item::Define(name, body) if is_plain(name) => self.define(name, body, at)?,
                Item::Constant(name) => drop(self.symbols.insert(name.clone())),
                Item::Variable(_, _, type_) => self.collect_symbols(type_),
                Item::Function(_, parameters, result) => {
                    parameters.iter().chain([result]).for_each(|it| self.collect_symbols(it))
                }
                _ => {}
            }
        }
        for item in &module.items {
            match item {
                Item::Define(name, _) if is_plain(name) => {}
                Item::Isa(name) => {
                    let included = library.enter(*name, 0)?;
                    self.expand(included, at, library)?;
                }
                Item::Variable(role, name, type_) if holds_instances(type_) => {
                    if *role != Role::State {
                        let message = "an instance of a module must be declared under `VAR`";
                        return Err(Diagnostic::at(type_.span, message));
                    }
                    let full = self.constant_path(name, at)?;
                    self.instantiate(full, type_, at, name.span, library)?;
                }
                _ => self.items.push((at, item)),
            }
        }
        library.open.pop();
        Ok(())
    }

    fn collect_symbols(&mut self, type_: &Type) {
        match &type_.kind {
            TypeKind::Enumeration(all) => {
                self.symbols.extend(all.iter().filter_map(Node::spelling))
            }
            TypeKind::Array(parts) => self.collect_symbols(&parts[1]),
            _ => {}
        }
    }

    fn instantiate(
        &mut self,
        name: String,
        type_: &'a Type,
        parent: usize,
        span: Span,
        library: &mut Library<'a>,
    ) -> Result<()> {
        match &type_.kind {
            TypeKind::Array(parts) => {
                for index in self.indices(&parts[0], Scope::of(parent))? {
                    self.instantiate(format!("{name}[{index}]"), &parts[1], parent, span, library)?;
                }
                Ok(())
            }
            TypeKind::Instance { module, arguments, is_process } => {
                let (module, at) = (library.enter(*module, arguments.len())?, self.instances.len());
                let mut process = self.instances[parent].process;
                if *is_process {
                    process = self.processes.len();
                    self.processes.push(at);
                    limits::PROCESSES.check(process, span)?;
                }
                self.add(name.clone(), Entity::Instance(at), span)?;
                self.instances.push(Instance { name, process, span });
                for (parameter, argument) in module.parameters.iter().zip(arguments) {
                    self.bind(self.local(at, parameter.text), argument, parent, parameter.span)?;
                }
                self.expand(module, at, library)
            }
            _ => unreachable!("the type holds instances"),
        }
    }
}
