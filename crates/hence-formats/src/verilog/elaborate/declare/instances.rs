//! Instances of modules and interfaces, and the wires at their ports.

use std::collections::BTreeMap;
use std::rc::Rc;

use hence_logic::Diagnostic;
use hence_logic::fol::Expr;
use hence_model::system::hierarchy::joined;

use super::Behaviour;
use crate::spelling;
use crate::verilog::elaborate::cells::Role;
use crate::verilog::elaborate::places::Place;
use crate::verilog::elaborate::scopes::{Meaning, Scope, ScopeId, UNIT};
use crate::verilog::elaborate::types::Ends;
use crate::verilog::elaborate::{Elaborator, Result, possible, refuse};
use crate::verilog::syntax::{
    Argument, Base, Declaration, DeclarationKind, Direction, Instance, Item, Module, Name, Term,
};

/// An instance, or an array of them.
pub struct Wiring<'a> {
    /// Each with what is connected to it. One that is named and left empty is not here, so it does not take its default.
    ports: Vec<(&'a Declaration, Option<Term>)>,
    ends: Option<Ends>,
    /// Each with its index.
    members: Vec<(Expr, ScopeId)>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn module(&self, name: &Name) -> Result<&'a Module> {
        self.declared.modules.get(&name.text).copied().ok_or_else(|| {
            let error = Diagnostic::at(name.span, format!("there is no module `{}`", name.text));
            spelling::suggest(
                error.with_help("`--source FILE` reads another file"),
                &name.text,
                self.declared.modules.keys().map(|it| &**it),
            )
        })
    }

    pub(super) fn declare_top(&mut self) -> Result<()> {
        let module = self.request.top;
        if let Some((name, _)) = self
            .request
            .parameters
            .iter()
            .find(|it| parameters_of(module).all(|own| own.text != it.0.text))
        {
            let error = Diagnostic::at(
                name.span,
                format!("`{}` has no parameter `{}`", module.name.text, name.text),
            );
            return Err(spelling::suggest(
                error,
                &name.text,
                parameters_of(module).map(|it| &*it.text),
            ));
        }
        let scope = self.add_scope(scope_for(module, None, String::new()));
        self.declared.top = Some(scope);
        self.fill(scope, module, |_, port| {
            refuse(port.name.span, "the top module cannot have an interface as a port")
        })
    }

    /// `interface_at` finds what is connected to a port that takes one.
    fn fill(
        &mut self,
        scope: ScopeId,
        module: &'a Module,
        interface_at: impl Fn(&mut Self, &Declaration) -> Result<Meaning<'a>>,
    ) -> Result<()> {
        let bound =
            self.library.binds.iter().filter(|it| it.0.text == module.name.text).map(|it| &it.1);
        let items = module.items.iter().chain(bound);
        self.spend(module.items.len(), module.name.span)?;
        items.clone().try_for_each(|it| self.announce(it, scope))?;
        for port in self.ports_of(module)? {
            if self.takes_interface(port) {
                let meaning = interface_at(self, port)?;
                self.settle(scope, &port.name, meaning);
            }
        }
        self.complete(scope, items)
    }

    fn takes_interface(&self, port: &Declaration) -> bool {
        match &port.ty.base {
            Base::Named(term) => term
                .as_name()
                .and_then(|it| self.declared.modules.get(&it.text))
                .is_some_and(|it| it.is_interface),
            base => matches!(base, Base::Interface),
        }
    }

    fn ports_of(&self, module: &'a Module) -> Result<Vec<&'a Declaration>> {
        let declared =
            rustc_hash::FxHashMap::from_iter(declarations_of(module).map(|it| (&it.name.text, it)));
        let port = |name: &Name| match declared.get(&name.text) {
            Some(&port) if port.direction.is_some() || self.takes_interface(port) => Ok(port),
            _ => refuse(name.span, format!("the port `{}` has no direction", name.text)),
        };
        module.ports.iter().map(port).collect()
    }

    pub(super) fn instance(
        &mut self,
        instance: &'a Instance,
        owner: ScopeId,
    ) -> Result<Meaning<'a>> {
        let (module, name) = (self.module(&instance.module)?, &instance.name);
        if let Some(Item::Refused(error)) = module.items.first() {
            return Err(error.clone());
        }
        let given = matched(&instance.connections, &Vec::from_iter(&module.ports), "port")?;
        let ports = self
            .ports_of(module)?
            .into_iter()
            .zip(given)
            .filter(|it| it.1.is_none_or(|it| it.name.is_none() || it.value.is_some()));
        let ports = Vec::from_iter(ports.map(|(port, given)| {
            let same =
                instance.wildcard.map(|span| Term::named(&Name { span, ..port.name.clone() }));
            (port, given.map_or(same, |it| it.value.clone()))
        }));
        let names = Vec::from_iter(parameters_of(module));
        let values = matched(&instance.parameters, &names, "parameter")?;

        let ends = instance.dimension.as_ref().map(|it| self.ends(it, owner)).transpose()?;
        let (mut family, path) =
            (self.scope(owner).family, joined(&self.scope(owner).path, &name.text));
        let labels: Vec<(Expr, String)> = match ends.map(|it| (it, it.indices(&self.values))) {
            None => vec![(self.exprs.int(0), path)],
            Some((ends, Some(indices))) => {
                self.spend(
                    self.values.bounds.fixed(ends.size).map_or(0, |it| it as usize),
                    name.span,
                )?;
                indices.map(|it| (self.exprs.int(it), format!("{path}[{it}]"))).collect()
            }
            Some((ends, None)) => {
                vec![(family.insert(self.family(ends.range(), owner, name.span)?).index, path)]
            }
        };
        let mut members = Vec::new();
        for (index, path) in labels {
            for (name, value) in names
                .iter()
                .zip(&values)
                .filter_map(|(name, it)| Some((name, it.as_ref()?.value.clone()?)))
            {
                // A `defparam` comes first.
                self.declared.overrides.entry(joined(&path, &name.text)).or_insert((value, owner));
            }
            let scope = self.add_scope(Scope { family, ..scope_for(module, Some(owner), path) });
            self.fill(scope, module, |this, port| {
                let term = ports
                    .iter()
                    .find(|it| it.0.name.text == port.name.text)
                    .and_then(|it| it.1.as_ref());
                match term.map(|it| this.container(it, owner)).transpose()?.flatten() {
                    Some(meaning @ (Meaning::Scope(_) | Meaning::Scopes(_))) if ends.is_none() => {
                        Ok(meaning)
                    }
                    _ => refuse(
                        name.span,
                        format!("the port `{}` needs an interface", port.name.text),
                    ),
                }
            })?;
            members.push((index, scope));
        }
        let numbered =
            members.iter().map(|&(index, scope)| Some((self.values.bounds.fixed(index)?, scope)));
        let meaning = match (ends, numbered.collect::<Option<BTreeMap<_, _>>>()) {
            (None, _) => Meaning::Scope(members[0].1),
            (_, Some(all)) => Meaning::Scopes(Rc::new(all)),
            (_, None) => Meaning::Family(members[0].1),
        };
        let ports = ports.into_iter().filter(|it| !self.takes_interface(it.0)).collect();
        self.behaviours.push((Behaviour::Ports(Rc::new(Wiring { ports, ends, members })), owner));
        Ok(meaning)
    }

    /// An `inout` is connected in a second round, when it is known whether the instance drives it.
    pub(in crate::verilog::elaborate) fn connect(
        &mut self,
        Wiring { ports, ends, members }: &Wiring,
        owner: ScopeId,
        is_second: bool,
    ) -> Result<()> {
        for (port, outer) in
            ports.iter().filter(|it| (it.0.direction == Some(Direction::Both)) == is_second)
        {
            let inner = Term::named(&port.name);
            let mut is_input = port.direction != Some(Direction::Output);
            for &(_, member) in members.iter().filter(|_| is_second) {
                let signal = self.place(&inner, member)?.signal;
                is_input &= self.signals[signal.index()]
                    .cells
                    .iter()
                    .all(|&it| self.cells[it].drivers.is_empty());
            }
            let default = port.value.as_ref().filter(|_| is_input).map(|it| (it, members[0].1));
            let Some((outer, scope)) = outer.as_ref().map(|it| (it, owner)).or(default) else {
                continue;
            };
            let shared = ends
                .map(|ends| self.shared_wire(&inner, members[0].1, ends, outer, scope, is_input))
                .transpose()?
                .flatten();
            for &(index, member) in members {
                self.port(member, outer.span, |this| {
                    let share = shared
                        .clone()
                        .map(|it| this.element_at(it, index, outer.span))
                        .transpose()?;
                    match share {
                        None if is_input => this.assign(&inner, member, outer, scope),
                        None => this.assign(outer, scope, &inner, member),
                        Some(share) if is_input => {
                            this.assign_from(&inner, member, &share, outer.span)
                        }
                        Some(share) => this.assign_to(&[share], &inner, member),
                    }
                })?;
            }
        }
        Ok(())
    }

    /// For an array of instances: a wire with a part for each, which is joined to `outer`. `None` if each gets all of that.
    fn shared_wire(
        &mut self,
        port: &Term,
        member: ScopeId,
        ends: Ends,
        outer: &Term,
        scope: ScopeId,
        is_input: bool,
    ) -> Result<Option<Place>> {
        let span = outer.span;
        let element = self.apart(member, |this| this.place(port, member))?.ty;
        let width = self.apart(scope, |this| this.width_of(outer, scope))?;
        let whole = self.array_type(element.clone(), ends, true, span)?;
        if width != whole.width && is_input && width == self.flat_width(&element) {
            return Ok(None);
        }
        if width != whole.width {
            return refuse(span, "this is not as wide as the ports of all the instances together");
        }
        possible(element.unpacked().is_none().then_some(()), span)?;
        let name = self.made_up("port", span);
        let signal = self.add_signal(&name, whole, Role::Hidden, scope, span)?;
        let wire = self.whole(signal);
        self.port(scope, span, |this| match is_input {
            true => this.assign_to(std::slice::from_ref(&wire), outer, scope),
            false => this.assign_from(outer, scope, &wire, span),
        })?;
        Ok(Some(wire))
    }
}

fn scope_for(module: &Module, owner: Option<ScopeId>, path: String) -> Scope<'_> {
    Scope {
        parent: Some(UNIT),
        module: Some(module),
        owner,
        path,
        settings: module.settings,
        ..Scope::default()
    }
}

fn declarations_of(module: &Module) -> impl Iterator<Item = &Declaration> {
    module
        .items
        .iter()
        .filter_map(|it| if let Item::Declaration(it) = it { Some(it) } else { None })
}

fn parameters_of(module: &Module) -> impl Iterator<Item = &Name> {
    let is_given = |kind| {
        matches!(
            kind,
            DeclarationKind::Parameter { is_local: false }
                | DeclarationKind::Type { is_local: false }
        )
    };
    declarations_of(module).filter(move |it| is_given(it.kind)).map(|it| &it.name)
}

/// The argument for each of `names`, by name or by place.
pub fn matched<'s>(
    arguments: &'s [Argument],
    names: &[&Name],
    what: &str,
) -> Result<Vec<Option<&'s Argument>>> {
    let places =
        rustc_hash::FxHashMap::from_iter(names.iter().enumerate().map(|(at, it)| (&*it.text, at)));
    let mut found = vec![None; names.len()];
    for (at, argument) in arguments.iter().enumerate() {
        let at = match &argument.name {
            Some(name) => *places.get(&*name.text).ok_or_else(|| {
                let error =
                    Diagnostic::at(name.span, format!("there is no {what} `{}`", name.text));
                spelling::suggest(error, &name.text, places.keys().copied())
            })?,
            None if at < names.len() => at,
            None if argument.value.is_none() => continue,
            None => {
                return refuse(
                    argument.span,
                    format!("expected {} at most", spelling::count(names.len(), what)),
                );
            }
        };
        if found[at].replace(argument).is_some() {
            return refuse(argument.span, format!("this {what} is given twice"));
        }
    }
    Ok(found)
}
