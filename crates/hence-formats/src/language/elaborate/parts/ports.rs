//! The variables of a module. A connected input and an output that is a definition are *wires*: they are no
//! state, but stand for a term. Within a step a wire keeps the value that it has before it, as a variable of
//! another module would.

use std::collections::BTreeSet;
use std::rc::Rc;

use hence_logic::fol::{Expr, Substitution};
use hence_logic::{Diagnostic, Span};
use hence_model::system::hierarchy::Lens;
use hence_model::system::{Command, Failure, FailureKind};
use rustc_hash::FxHashSet;

use super::Place;
use super::duties::{Duty, Moment};
use crate::language::elaborate::start::Initialiser;
use crate::language::elaborate::steps::Access;
use crate::language::elaborate::values::{Map, Type, Value};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse, unsupported};
use crate::language::syntax::{Member, Name, Role, Term, TermKind, Variables, mentions};
use crate::spelling;

#[derive(Default)]
pub struct Wiring<'a> {
    pub wires: Vec<Wire<'a>>,
    pub(super) duties: Vec<Duty>,
    /// The connected ports that the current term has read.
    pub read: Connections,
    /// The variables that stand for the definitions of shells, behind which there may be connected ports.
    pub definitions: FxHashSet<usize>,
    /// A proof may look into the parts.
    pub sees_all: bool,
    /// The system has runs that the flattened one has not, apart from those of shells.
    pub is_widened: bool,
}

pub struct Wire<'a> {
    /// The module that has the port, and the one in which the term stands.
    owner: usize,
    source: usize,
    name: &'a Name,
    ty: Type,
    term: &'a Term,
    scope: Scope<'a>,
    is_continuous: bool,
    reading: Reading,
}

enum Reading {
    Unread,
    Begun,
    /// With the states in which the term has a run-time error, or is outside the type. There the port has some
    /// fixed value, so that a type can be relied on.
    Done(Value, Expr, Connections),
}

pub type Connections = BTreeSet<Connection>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Connection {
    module: usize,
    pub is_shared: bool,
    pub is_primed: bool,
}

/// One part, or an array of them.
pub struct Parts {
    pub family: Option<Rc<Map>>,
    pub modules: Vec<usize>,
}

impl Wire<'_> {
    pub fn is_connection(&self) -> bool {
        self.owner != self.source
    }
}

impl<'a> Elaborator<'a> {
    /// That of the current module. Returns the initialisers of its variables.
    pub fn declare_state(&mut self) -> Result<Vec<Initialiser<'a>>> {
        let (members, module) = (self.members(), &self.modules[self.module]);
        let (is_shell, place, mut initialisers) =
            (module.is_shell, module.place.clone(), Vec::new());
        let parts = FxHashSet::from_iter(module.parts().map(|it| &*it.name.text));
        let shown = if is_shell { self.shown_names() } else { FxHashSet::default() };
        self.require_ports(&members)?;
        for &member in &members {
            let variables = match member {
                Member::Variables(variables) => variables,
                Member::Process(process) if !is_shell => {
                    initialisers.extend(self.declare_process(process)?);
                    continue;
                }
                Member::Process(crate::language::syntax::Process { name, .. })
                | Member::Part(crate::language::syntax::parts::Part { name, .. })
                    if is_shell =>
                {
                    self.define(name, Meaning::Hidden)?;
                    continue;
                }
                _ => continue,
            };
            let uses_parts =
                |term: &&'a Term| mentions([*term], &members).iter().any(|it| parts.contains(it));
            let definition = variables
                .value
                .as_ref()
                .filter(|it| variables.is_definition || variables.is_output && uses_parts(it));
            let ty = self.constant_type(&variables.binder.ty)?;
            for name in &variables.binder.names {
                let connection = place.as_ref().and_then(|it| {
                    Some((it, &it.part.connections.iter().find(|own| own.0.text == name.text)?.1))
                });
                let is_private = variables.role == Role::Own && !variables.is_output;
                let meaning = match (connection, definition) {
                    (Some(_), _) if let Some(value) = &variables.value => {
                        let error = Diagnostic::at(
                            value.span,
                            "a port that is connected takes its first value from there",
                        );
                        return Err(error.with_help("an `init` says what it must be").into());
                    }
                    (Some((place, term)), _) if variables.role == Role::Shared => {
                        self.alias(&ty, place, term)?
                    }
                    (Some((place, term)), _) => {
                        self.require_storage(variables, &ty)?;
                        self.add_wire(
                            name,
                            variables,
                            &ty,
                            (term, place.parent, place.scope.clone()),
                        )
                    }
                    _ if is_shell
                        && (ty.has_channel() || is_private && !shown.contains(&*name.text)) =>
                    {
                        Meaning::Hidden
                    }
                    (None, Some(term)) if !is_shell => {
                        self.add_wire(name, variables, &ty, (term, self.module, Scope::default()))
                    }
                    (None, _) => {
                        self.require_storage(variables, &ty)?;
                        let role = match variables.role {
                            Role::Clock | Role::Continuous | Role::Signal if is_shell => {
                                Role::Signal
                            }
                            _ if is_shell => Role::Input,
                            role => role,
                        };
                        let is_input = matches!(variables.role, Role::Input | Role::Signal);
                        let variable = self.declare(name, &ty, role, None)?;
                        self.modules[self.module].variables.push((&name.text, variable));
                        let value = variables.value.as_ref().filter(|_| !is_shell || is_input);
                        initialisers.push(Initialiser { variable, process: None, value });
                        self.wiring.definitions.extend(
                            definition
                                .filter(|_| {
                                    place.as_ref().is_some_and(|it| !it.part.connections.is_empty())
                                })
                                .map(|_| variable),
                        );
                        Meaning::Variable(variable, None)
                    }
                };
                self.define(name, meaning)?;
            }
        }
        Ok(initialisers)
    }

    /// The names in all that is read of a shell.
    pub(super) fn shown_names(&self) -> FxHashSet<&'a str> {
        let (members, has_lemmas) = (
            self.members(),
            !matches!(self.focus.lens, Lens::Refinement | Lens::Failures | Lens::Consistency),
        );
        let terms = members.iter().flat_map(|member| match member {
            Member::Abbreviation(_, term)
            | Member::Init(term)
            | Member::Rely(term)
            | Member::Assume(term) => vec![term],
            Member::Invariant(_, term) | Member::Property(_, term) if has_lemmas => vec![term],
            Member::Contract(it) => it.assumptions.iter().chain(&it.guarantees).collect(),
            _ => Vec::new(),
        });
        mentions(terms, &members)
    }

    /// That all that is connected is a port for that.
    fn require_ports(&self, members: &[&Member]) -> Result<()> {
        let Some(Place { part, .. }) = &self.modules[self.module].place else { return Ok(()) };
        let ports = members.iter().flat_map(|member| match member {
            Member::Variables(it)
                if matches!(it.role, Role::Input | Role::Signal | Role::Shared) =>
            {
                &it.binder.names[..]
            }
            _ => &[],
        });
        let ports = Vec::from_iter(ports.map(|it| &*it.text));
        let Some((name, _)) = part.connections.iter().find(|it| !ports.contains(&&*it.0.text))
        else {
            return Ok(());
        };
        let message =
            format!("`{}` has no `in` or `shared` port `{}`", part.system.text, name.text);
        Err(spelling::suggest(Diagnostic::at(name.span, message), &name.text, ports).into())
    }

    pub(super) fn add_wire(
        &mut self,
        name: &'a Name,
        variables: &Variables,
        ty: &Type,
        (term, source, scope): (&'a Term, usize, Scope<'a>),
    ) -> Meaning<'a> {
        let (owner, is_continuous) =
            (self.module, matches!(variables.role, Role::Signal | Role::Continuous));
        let (ty, reading) = (ty.clone(), Reading::Unread);
        self.wiring.wires.push(Wire {
            owner,
            source,
            name,
            ty,
            term,
            scope,
            is_continuous,
            reading,
        });
        Meaning::Wire(self.wiring.wires.len() - 1)
    }

    fn alias(&mut self, ty: &Type, place: &Place<'a>, term: &'a Term) -> Result<Meaning<'a>> {
        if self.modules[place.parent].is_synchronous() {
            let error =
                Diagnostic::at(term.span, "parts that step together cannot share a variable");
            return Err(error.with_help("connect an `in` of one to an `out` of the other").into());
        }
        let (target, events) =
            self.within(place.parent, |it| it.apart(|this| this.place(term, &place.scope)))?;
        let index = match (&target.path[..], &self.variables[target.variable].ty) {
            ([], _) => None,
            ([Access::Key(key)], Type::Map(map))
                if events.is_empty() && key.iter().all(|&it| self.exprs.is_literal(it)) =>
            {
                Some(Value::new(map.key.clone(), key.clone()))
            }
            _ => {
                return refuse(
                    term.span,
                    "expected a variable, or an element of one with a fixed index",
                );
            }
        };
        if target.ty != *ty
            || matches!(self.variables[target.variable].role, Role::Clock | Role::Continuous)
        {
            let expected = format!("a variable of the type `{}`", self.describe(ty));
            return Err(self
                .mismatch(&expected, &Value::new(target.ty, Vec::new()), term.span)
                .into());
        }
        // The part would change one port by writing the other.
        let overlaps = |it: &(_, usize, Option<Value>)| {
            it.1 == target.variable
                && it.2.as_ref().zip(index.as_ref()).is_none_or(|(a, b)| a.cells == b.cells)
        };
        if let Some((other, ..)) = self.aliases().iter().find(|it| overlaps(it)) {
            return refuse(
                term.span,
                format!("the port `{}` is connected to this already", other.text),
            );
        }
        Ok(Meaning::Alias(target.variable, index))
    }

    /// The shared ports of the current module that are connected.
    pub fn aliases(&self) -> Vec<(&'a Name, usize, Option<Value>)> {
        let connections =
            self.modules[self.module].place.iter().flat_map(|it| &it.part.connections);
        let alias = |(name, _): &'a (Name, Term)| match self.names.get(&name.text)? {
            Meaning::Alias(variable, index) => Some((name, *variable, index.clone())),
            _ => None,
        };
        connections.filter_map(alias).collect()
    }

    /// Its value, where it is called `name`.
    pub fn wire(&mut self, wire: usize, name: &Name) -> Result<Value> {
        let (mut value, _) = self.read_wire(wire, name.span)?;
        if self.system.starts.is_empty() {
            let written = self.step.written.iter().map(|(&symbol, &value)| (symbol, value));
            value.cells = Substitution::new(self.exprs, written).all(&value.cells);
        }
        Ok(value)
    }

    fn read_wire(&mut self, at: usize, used_at: Span) -> Result<(Value, Expr)> {
        let Wire { owner, source, name, ref ty, term, ref scope, ref reading, .. } =
            self.wiring.wires[at];
        match reading {
            Reading::Begun => {
                return refuse(
                    used_at,
                    format!("`{}` is defined by itself, with no step in between", name.text),
                );
            }
            Reading::Done(value, fault, connections) => {
                self.wiring.read.extend(connections.clone());
                return Ok((value.clone(), *fault));
            }
            Reading::Unread => {}
        }
        let (ty, scope, in_formula) =
            (ty.clone(), scope.clone(), std::mem::take(&mut self.in_formula));
        self.wiring.wires[at].reading = Reading::Begun;
        let outer = std::mem::take(&mut self.wiring.read);
        let result = self
            .within(source, |it| it.apart(|it| it.unprimed(|this| this.typed(term, &scope, &ty))));
        let mut connections = std::mem::replace(&mut self.wiring.read, outer);
        (self.in_formula, self.wiring.wires[at].reading) = (in_formula, Reading::Unread);
        let (cells, events) = result?;
        connections.extend((owner != source).then_some(Connection {
            module: owner,
            is_shared: false,
            is_primed: false,
        }));
        let (fault, usual) = (self.exprs.or(events.iter().map(|it| it.condition)), self.usual(&ty));
        let value = Value::new(ty, self.either(fault, &usual, &cells));
        self.wiring.wires[at].reading = Reading::Done(value, fault, connections);
        self.read_wire(at, used_at)
    }

    /// Reads all wires, and notes where they have errors.
    pub fn check_wires(&mut self) -> Result<()> {
        for at in 0..self.wiring.wires.len() {
            let Wire { owner, name, term, is_continuous, .. } = self.wiring.wires[at];
            let ((value, fault), span) = (self.read_wire(at, term.span)?, term.span);
            let clocks = self
                .dynamics
                .iter()
                .flat_map(|it| &it.clocks)
                .map(|&id| self.system.variable(id).symbol);
            let flowing =
                Vec::from_iter(clocks.chain(self.system.extension.continuous.iter().copied()));
            if !is_continuous
                && self.exprs.free_variables(value.cells).iter().any(|it| flowing.contains(it))
            {
                let error = Diagnostic::at(
                    span,
                    format!("this varies with time, but `{}` changes only in steps", name.text),
                );
                return Err(error
                    .with_help("declare the port as `in continuous` or `out continuous`")
                    .into());
            } else if fault == Expr::FALSE {
                continue;
            } else if self.is_foreign {
                return refuse(
                    span,
                    format!("cannot rule out that this is no `{}`", self.describe(&value.ty)),
                );
            }
            let port = self.within(owner, |this| this.qualified(&name.text));
            let message = format!(
                "the value for `{port}` has a run-time error, or is outside `{}`",
                self.describe(&value.ty)
            );
            if self.wiring.wires[at].is_connection() {
                self.within(owner, |this| {
                    this.owe(Moment::State, this.exprs.not(fault), span, message.clone())
                });
            }
            self.note_failures([Failure {
                command: Command::guarded(fault),
                kind: FailureKind::Fault,
                message,
                span: Some(span),
            }]);
        }
        Ok(())
    }

    /// The states in which a definition of the system in focus has an error.
    pub(super) fn faulty_definitions(&self) -> Expr {
        self.exprs.or(self.wiring.wires.iter().filter_map(|wire| match wire.reading {
            Reading::Done(_, fault, _) if wire.owner == 0 => Some(fault),
            _ => None,
        }))
    }

    pub fn note_connection(&mut self, is_shared: bool) {
        self.wiring.read.insert(Connection { module: self.module, is_shared, is_primed: false });
    }

    /// Also returns the connected ports of the current module that `build` has read.
    pub fn tracking<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Connections)> {
        let outer = std::mem::take(&mut self.wiring.read);
        let result = build(self);
        let mut read = std::mem::replace(&mut self.wiring.read, outer);
        self.wiring.read.extend(&read);
        read.retain(|it| it.module == self.module);
        Ok((result?, read))
    }

    /// For the operand of a prime.
    pub fn tracking_primed<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (result, read) = self.tracking(build)?;
        self.wiring.read.extend(read.into_iter().map(|it| Connection { is_primed: true, ..it }));
        Ok(result)
    }

    /// What a name means, or a name of one part such as `a[1].x`.
    pub fn meaning_of(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Option<(&'a Name, Meaning<'a>)>> {
        let (name, meaning) = match &*term.kind {
            TermKind::Name(name) => (name, self.find(&name.text, scope)),
            TermKind::Field(owner, name)
                if let Some([(Expr::TRUE, part)]) = self.parts_named(owner, scope)?.as_deref() =>
            {
                (name, self.within(*part, |this| this.find(&name.text, &Scope::default())))
            }
            _ => return Ok(None),
        };
        match meaning {
            Some(Meaning::Hidden) => self.hidden(name),
            _ => Ok(meaning.map(|it| (name, it))),
        }
    }

    /// The parts that `term` may name, each with the condition that it does.
    pub fn parts_named(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Option<Vec<(Expr, usize)>>> {
        let (owner, key) = match &*term.kind {
            _ if self.modules.len() == 1 && !self.modules[0].is_shell => return Ok(None),
            TermKind::Index(owner, key) => (owner, Some(key)),
            _ => (term, None),
        };
        let Some((name, Meaning::Part(parts))) = self.meaning_of(owner, scope)? else {
            return Ok(None);
        };
        match (&parts.family, key) {
            (None, None) => Ok(Some(vec![(Expr::TRUE, parts.modules[0])])),
            (Some(_), _) if parts.modules.is_empty() => {
                refuse(name.span, format!("the array `{}` has no part", name.text))
            }
            (Some(family), Some(key)) => {
                let (cells, keys) = (
                    self.key(&family.key, key, scope)?,
                    family.keys.iter().flat_map(|it| it.iter()),
                );
                let all =
                    keys.map(|key| self.same_cells(key, &cells)).zip(parts.modules.iter().copied());
                let possible = Vec::from_iter(all.filter(|it| it.0 != Expr::FALSE));
                // A bad index is a run-time error, which may lie in a branch that is not taken.
                Ok(Some(if possible.is_empty() {
                    vec![(Expr::FALSE, parts.modules[0])]
                } else {
                    possible
                }))
            }
            (Some(_), None) => refuse(
                name.span,
                format!("`{0}` is an array of parts; say which, as in `{0}[i]`", name.text),
            ),
            (None, Some(key)) => {
                refuse(key.span, format!("`{}` is one part, and takes no index", name.text))
            }
        }
    }

    pub fn port_of(&mut self, parts: &[(Expr, usize)], name: &'a Name) -> Result<Value> {
        let mut later: Option<Value> = None;
        for &(is_meant, part) in parts.iter().rev() {
            let module = &self.modules[part];
            let is_private = |member: &&Member| matches!(member, Member::Variables(it) if it.role == Role::Own && !it.is_output && it.binder.names.iter().any(|own| own.text == name.text));
            if module.members.iter().any(is_private) {
                self.require_visible(part, name)?;
            } else if !module.names.contains_key(&name.text)
                || self.globals.contains_key(&name.text)
            {
                let own = module
                    .names
                    .keys()
                    .filter(|it| !self.globals.contains_key(*it))
                    .map(String::as_str);
                let error = Diagnostic::at(
                    name.span,
                    format!("`{}` has no port `{}`", module.path, name.text),
                );
                return Err(spelling::suggest(error, &name.text, own).into());
            }
            let own = self.within(part, |it| {
                it.only_if(is_meant, |this| this.named(name, &Scope::default()))
            })?;
            later = Some(match later {
                None => own,
                Some(later) => {
                    let (ty, a, b) = self.unify(&own, &later, name.span)?;
                    Value::new(ty, self.either(is_meant, &a, &b))
                }
            });
        }
        Ok(later.expect("there is a part"))
    }

    /// For a `var` of `module`.
    pub fn require_visible(&self, module: usize, name: &Name) -> Result<()> {
        if module == self.module || self.wiring.sees_all {
            return Ok(());
        }
        let error = Diagnostic::at(
            name.span,
            format!("`{}` hides its variable `{}`", self.modules[module].path, name.text),
        );
        Err(error.with_help("declare it with `out`; only a `proof` can look into a part").into())
    }

    pub fn hidden<T>(&self, name: &Name) -> Result<T> {
        unsupported(
            name.span,
            format!("`{}` is no port, and here its system is known only by its ports", name.text),
        )
    }
}
