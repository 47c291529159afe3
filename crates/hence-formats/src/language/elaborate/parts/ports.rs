//! The variables of a module. Each is its own state, a wire, another name of a shared variable, or hidden.

use rustc_hash::FxHashSet;

use super::Place;
use crate::language::elaborate::start::Initialiser;
use crate::language::elaborate::steps::Access;
use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{Elaborator, Meaning, Result, Scope, refuse, refuse_with};
use crate::language::syntax::parts::Part;
use crate::language::syntax::{Member, Name, Process, Role, Term, mentions};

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
                Member::Process(Process { name, .. }) | Member::Part(Part { name, .. })
                    if is_shell =>
                {
                    self.define(name, Meaning::Hidden)?;
                    continue;
                }
                _ => continue,
            };
            let uses_parts = |term: &&'a Term| {
                !parts.is_empty() && mentions([*term], &members).iter().any(|it| parts.contains(it))
            };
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
                        return refuse_with(
                            value.span,
                            "a port that is connected takes its first value from there",
                            "an `init` says what it must be",
                        );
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
        let (members, has_lemmas) = (self.members(), !self.is_about_contracts());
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
        Err(name.not_found(message, ports).into())
    }

    fn alias(&mut self, ty: &Type, place: &Place<'a>, term: &'a Term) -> Result<Meaning<'a>> {
        if self.modules[place.parent].is_synchronous() {
            return refuse_with(
                term.span,
                "parts that step together cannot share a variable",
                "connect an `in` of one to an `out` of the other",
            );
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
}
