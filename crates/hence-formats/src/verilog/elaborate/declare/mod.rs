//! The first pass: every scope, with its parameters worked out and its variables declared.

mod generate;
mod instances;
mod parameters;

use std::rc::Rc;

use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::cells::{Role, SignalId};
use super::scopes::{Meaning, Pending, Scope, ScopeId, UNIT};
use super::{Elaborator, Result, refuse, unsupported};
use crate::verilog::Scheduling;
use crate::verilog::syntax::{
    Base, DataType, Declaration, DeclarationKind, Direction, Freedom, Item, Module, Name, Process,
    Statement, Term, TermKind,
};
pub use instances::{Wiring, matched};
pub use parameters::LEAST;

/// What the second pass has to see to.
#[derive(Clone)]
pub enum Behaviour<'a> {
    Assign {
        target: Term,
        value: Term,
        delay: Option<Term>,
    },
    /// The value that a variable is declared with.
    Initialise(Term, Term),
    Process(&'a Process),
    Assertion(&'a Statement),
    Ports(Rc<Wiring<'a>>),
}

#[derive(Default)]
pub struct Progress<'a> {
    pub depth: usize,
    packages: FxHashMap<Rc<str>, ScopeId>,
    /// The values for parameters that have not been declared yet, by their paths.
    overrides: FxHashMap<String, (Term, ScopeId)>,
    /// The scopes of blocks and tasks, by the addresses of their syntax, their parents and their processes.
    pub blocks: FxHashMap<(usize, ScopeId, usize), ScopeId>,
    pub top: Option<ScopeId>,
    /// The open constant for each `$clog2` of one.
    pub logarithms: FxHashMap<hence_logic::fol::Expr, hence_logic::fol::Expr>,
    modules: FxHashMap<Rc<str>, &'a Module>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn declare_design(&mut self) -> Result<()> {
        self.declared.modules =
            self.library.modules.iter().map(|it| (it.name.text.clone(), it)).collect();
        self.add_scope(Scope::default());
        self.populate(UNIT, &self.library.items)?;
        for (target, _) in &self.library.binds {
            self.module(target)?;
        }
        self.declare_top()?;
        match self.declared.overrides.iter().min_by_key(|it| it.0) {
            Some((path, (term, _))) => {
                refuse(term.span, format!("there is no parameter `{path}` that this could set"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn package(&mut self, name: &Name) -> Result<ScopeId> {
        if let Some(&known) =
            self.declared.packages.get(&name.text).or((&*name.text == "$unit").then_some(&UNIT))
        {
            return Ok(known);
        }
        let Some(package) = self.library.packages.iter().find(|it| it.name.text == name.text)
        else {
            let error = Diagnostic::at(name.span, format!("there is no package `{}`", name.text));
            return Err(error.with_help("`--source FILE` reads another file"));
        };
        let scope = self.add_scope(Scope {
            path: name.text.to_string(),
            settings: package.settings,
            ..Scope::default()
        });
        self.declared.packages.insert(name.text.clone(), scope);
        self.nested(name.span, |this| {
            this.apart(scope, |this| this.populate(scope, &package.items))
        })?;
        Ok(scope)
    }

    pub(super) fn populate(
        &mut self,
        scope: ScopeId,
        items: impl IntoIterator<Item = &'a Item> + Clone,
    ) -> Result<()> {
        items.clone().into_iter().try_for_each(|it| self.announce(it, scope))?;
        self.complete(scope, items)
    }

    /// Makes the names of `item` known.
    fn announce(&mut self, item: &'a Item, scope: ScopeId) -> Result<()> {
        let pending = Meaning::Pending(Pending::Item(item));
        match item {
            Item::Declaration(declaration) => {
                self.announce_members(&declaration.ty, scope);
                // A `typedef` may be announced before it is given.
                let is_forward = declaration.kind == DeclarationKind::Type { is_local: true }
                    && matches!((&declaration.ty.base, &declaration.value), (Base::Implicit, None));
                if !is_forward {
                    self.define(scope, &declaration.name, pending)?;
                }
            }
            Item::Instance(instance) => self.define(scope, &instance.name, pending)?,
            Item::Routine(it) => self.define(scope, &it.name, Meaning::Routine(it, scope))?,
            Item::Abbreviation(it) => {
                self.define(scope, &it.name, Meaning::Abbreviation(it, scope))?
            }
            Item::Modport(name) => self.define(scope, name, Meaning::Scope(scope))?,
            Item::Import(package, Some(name)) => {
                self.define(scope, name, Meaning::Pending(Pending::Import(package.clone())))?
            }
            Item::Import(package, None) => self.scopes[scope.index()].imports.push(package.clone()),
            Item::DefaultClock(events) => self.scopes[scope.index()].clock = Some((events, scope)),
            Item::DefaultDisable(term) => self.scopes[scope.index()].disable = Some((term, scope)),
            Item::Refused(error) => return Err(error.clone()),
            _ => {}
        }
        Ok(())
    }

    fn announce_members(&mut self, ty: &'a DataType, scope: ScopeId) {
        match &ty.base {
            Base::Enum(_, members) => members
                .iter()
                .for_each(|it| self.settle(scope, &it.0, Meaning::Pending(Pending::Member(ty)))),
            Base::Struct { fields, .. } => {
                fields.iter().for_each(|it| self.announce_members(&it.ty, scope))
            }
            _ => {}
        }
    }

    fn complete(
        &mut self,
        scope: ScopeId,
        items: impl IntoIterator<Item = &'a Item> + Clone,
    ) -> Result<()> {
        for item in items.clone() {
            match item {
                Item::Defparam(target, value) => self.defparam(target, value, scope)?,
                Item::Assign { target, .. } => self.imply_nets(target, scope)?,
                Item::Instance(instance) => {
                    instance
                        .connections
                        .iter()
                        .flat_map(|it| &it.value)
                        .try_for_each(|it| self.imply_nets(it, scope))?;
                }
                _ => {}
            }
        }
        for item in items {
            match item {
                Item::Declaration(Declaration { name, .. }) => drop(self.own(scope, name)?),
                Item::Instance(instance) => drop(self.own(scope, &instance.name)?),
                Item::Loop(it) => self.generate_loop(it, scope)?,
                Item::Choice(arms) => self.generate_choice(arms, scope)?,
                Item::Assign { target, value, delay } => {
                    self.behaviours.push((
                        Behaviour::Assign {
                            target: target.clone(),
                            value: value.clone(),
                            delay: delay.clone(),
                        },
                        scope,
                    ));
                }
                Item::Process(process) => {
                    self.behaviours.push((Behaviour::Process(process), scope))
                }
                Item::Assertion(statement) => {
                    self.behaviours.push((Behaviour::Assertion(statement), scope))
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A name that is driven or connected, and not declared, is a net of one bit.
    fn imply_nets(&mut self, term: &Term, scope: ScopeId) -> Result<()> {
        match &*term.kind {
            TermKind::Concatenation(parts) => {
                parts.iter().try_for_each(|it| self.imply_nets(it, scope))
            }
            TermKind::Name(name) if !self.scope(scope).settings.is_strict => {
                if !self.enclosing(scope).any(|it| it.names.contains_key(&name.text))
                    && self.find(name, scope)?.is_none()
                {
                    let signal = self.add_signal(
                        &name.text,
                        self.bit_type(false),
                        Role::Net,
                        scope,
                        name.span,
                    )?;
                    self.define(scope, name, Meaning::Signal(signal))?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn carry_out(
        &mut self,
        pending: Pending<'a>,
        scope: ScopeId,
        span: Span,
    ) -> Result<()> {
        let work = |this: &mut Self| match pending {
            Pending::Member(ty) => this.data_type(ty, scope).map(drop),
            Pending::Item(Item::Declaration(it)) => {
                this.declaration(it, scope).map(|meaning| this.settle(scope, &it.name, meaning))
            }
            Pending::Item(Item::Instance(it)) => {
                this.instance(it, scope).map(|meaning| this.settle(scope, &it.name, meaning))
            }
            _ => unreachable!("nothing else waits"),
        };
        self.nested(span, |this| this.apart(scope, work))
    }

    fn declaration(&mut self, declaration: &'a Declaration, scope: ScopeId) -> Result<Meaning<'a>> {
        match declaration.kind {
            DeclarationKind::Genvar => Ok(Meaning::Genvar),
            DeclarationKind::Parameter { is_local } => self.parameter(declaration, is_local, scope),
            DeclarationKind::Type { is_local } => self.type_parameter(declaration, is_local, scope),
            _ => self.variable(declaration, scope).map(Meaning::Signal),
        }
    }

    fn variable(&mut self, declaration: &'a Declaration, scope: ScopeId) -> Result<SignalId> {
        let Declaration { name, kind, direction, value, delay, freedom, .. } = declaration;
        let &Scope { is_automatic, may_wait, module, owner, .. } = self.scope(scope);
        if *kind == DeclarationKind::Static && is_automatic {
            return Err(unsupported(name.span, "a static variable in a function or a task"));
        }
        if *kind == DeclarationKind::Event && !self.is_simulated() {
            return self.reschedule(Scheduling::Events, name.span, "a named event");
        }
        if let Some(delay) = delay {
            return Err(unsupported(delay.span, "a delay in the declaration of a net"));
        }
        let is_automatic = is_automatic || *kind == DeclarationKind::Automatic;
        let is_implicit = matches!(declaration.ty.base, Base::Implicit) && module.is_some();
        let role = match direction.filter(|_| module.is_some()) {
            _ if is_automatic && !may_wait => Role::Temporary,
            _ if is_automatic => Role::Hidden,
            Some(Direction::Input) if owner.is_none() => Role::Input,
            Some(Direction::Input) => Role::Net,
            _ if *kind == DeclarationKind::Net
                || is_implicit && *kind != DeclarationKind::Event =>
            {
                Role::Net
            }
            _ => Role::Variable,
        };
        let ty = self.declared_type(declaration, scope)?;
        let signal = self.add_signal(&name.text, ty, role, scope, name.span)?;
        self.signals[signal.index()].is_output =
            owner.is_none() && *direction == Some(Direction::Output);
        for cell in self.signals[signal.index()].cells.clone() {
            self.cells[cell].holds = *freedom == Some(Freedom::Constant);
            self.clocks
                .global
                .extend((*freedom == Some(Freedom::GlobalClock)).then_some(self.cells[cell].now));
        }
        let value = if *kind == DeclarationKind::Event {
            Some(Term::integer(0, name.span))
        } else {
            value.clone()
        };
        match (value, Term::named(name)) {
            (value, _) if is_automatic => self.scopes[scope.index()]
                .locals
                .push((signal, value.filter(|_| direction.is_none()))),
            (Some(_), _) if *direction == Some(Direction::Input) => {}
            (Some(value), target) if role == Role::Net => {
                self.behaviours.push((Behaviour::Assign { target, value, delay: None }, scope))
            }
            (Some(value), target) => {
                self.behaviours.push((Behaviour::Initialise(target, value), scope))
            }
            (None, _) => {}
        }
        Ok(signal)
    }
}
