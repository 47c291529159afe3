//! Each component becomes a system whose ports are all free. A connection is an `assume`, since
//! connections may form circles. Only one that plainly hands a port on is a wire, which saves a variable.

use hence_logic::{Diagnostic, Prefix, Span};
use hence_model::system::extended::Time;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::formulas::{Names, always, path, term};
use super::syntax::{Component, Formula, Kind, Port, PortKind, Specification, Type};
use crate::language::syntax::parts::{Contract, Part};
use crate::language::syntax::{
    self as ours, Binary, Binder, Declaration, Member, Name, Role, TermKind, TypeKind, Variables,
    Window,
};

/// The root comes last. Also returns the warnings.
pub fn declarations(specification: &Specification) -> Result<(Vec<Declaration>, Vec<Diagnostic>)> {
    let Specification { components, validations, .. } = specification;
    let mut roots = components.iter().filter(|it| it.is_root);
    let root = match (roots.next(), roots.next()) {
        (Some(root), None) => root,
        (None, _) => {
            return Err(Diagnostic::at(
                components[0].name.span,
                "no component is marked as the `system`",
            ));
        }
        (_, Some(second)) => {
            return Err(Diagnostic::at(second.name.span, "only one component can be the `system`"));
        }
    };
    let left_out = |it: &Name| {
        Diagnostic::at(it.span, format!("`{}` is not supported, so this is not checked", it.text))
    };
    let mut warnings = Vec::from_iter(validations.iter().map(left_out));
    let time = time(specification, root, &mut warnings);
    let known = FxHashMap::from_iter(components.iter().map(|it| (&*it.name.text, it)));
    let types = components.iter().flat_map(|it| &it.ports).map(|it| &it.ty);
    let symbols = types.flat_map(|it| if let Type::Symbols(all) = it { &all[..] } else { &[] });
    let symbols = FxHashSet::from_iter(symbols.map(|it| &*it.text));
    let (mut all, work) = (Vec::new(), Default::default());
    for component in components.iter().filter(|it| !it.is_root).chain([root]) {
        let names = Names::of(component, &known, &symbols, &work)?;
        all.push(Declaration::System(system(component, &names, time, &mut warnings)?));
    }
    if components.iter().all(|it| it.refinements.is_empty()) {
        warnings.push(Diagnostic::unlocated(
            "the file has no `REFINEDBY`, so `refinement` says nothing",
        ));
    }
    Ok((all, warnings))
}

/// OCRA's default is hybrid time. Files that never speak of time are written for steps all the same.
fn time(specification: &Specification, root: &Component, warnings: &mut Vec<Diagnostic>) -> Time {
    let is_timed = |component: &Component| {
        let contracts = component.contracts.iter().flat_map(|it| [&it.assumption, &it.guarantee]);
        let others = component
            .defines
            .iter()
            .map(|it| &it.1)
            .chain(component.connections.iter().map(|it| &it.1));
        component.ports.iter().any(|it| matches!(it.ty, Type::Continuous))
            || contracts.chain(others).chain(&component.constraints).any(measures_time)
    };
    let is_discrete = specification.is_discrete.unwrap_or_else(|| {
        let is_untimed = !specification.components.iter().any(is_timed);
        warnings.extend(is_untimed.then(|| {
            Diagnostic::at(root.name.span, "nothing in this file measures time, so it is read in discrete time")
                .with_help("OCRA would take hybrid time; start the file with `@requires discrete-time` or `@requires hybrid-time`")
        }));
        is_untimed
    });
    if is_discrete { Time::Discrete } else { Time::SuperDense }
}

fn measures_time(formula: &Formula) -> bool {
    match &*formula.kind {
        Kind::Bool(_) | Kind::Number(_) | Kind::Name(..) => false,
        Kind::Call(name, a) => name.text.starts_with("time_") || measures_time(a),
        Kind::Not(a) | Kind::Negate(a) | Kind::Prefix(_, a) | Kind::In(a, _) => measures_time(a),
        Kind::And(all) | Kind::Or(all) => all.iter().any(measures_time),
        Kind::Binary(_, a, b) | Kind::Infix(_, a, b) => measures_time(a) || measures_time(b),
        Kind::If(a, b, c) => [a, b, c].into_iter().any(measures_time),
    }
}

fn system(
    component: &Component,
    names: &Names,
    time: Time,
    warnings: &mut Vec<Diagnostic>,
) -> Result<ours::System> {
    let (mut parameters, mut members) = (Vec::new(), Vec::new());
    for port in &component.ports {
        let (name, ty) = (port.name.clone(), type_of(port, names)?);
        let role = if matches!(port.ty, Type::Continuous) { Role::Signal } else { Role::Input };
        match port.kind {
            PortKind::Parameter => {
                parameters.push(ours::Constant { name, ty: Some(ty), value: None, condition: None })
            }
            _ => members.push(Member::Variables(Variables::new(
                role,
                Binder { names: vec![name], ty },
                None,
            ))),
        }
    }
    let (mut connected, mut wires) = (FxHashSet::default(), Vec::new());
    for (target, value) in &component.connections {
        let (owner, port) = names.target(target)?;
        if !connected.insert((owner.map(|it| &it.text), &port.name.text)) {
            return Err(Diagnostic::at(
                target.span,
                format!("`{}` is connected twice", port.name.text),
            ));
        }
        match owner.filter(|_| names.can_feed(value, port)) {
            Some(owner) => wires.push((&owner.text, (port.name.clone(), path(value)))),
            None => members.push(Member::Assume(always(names.equation(target, value)?))),
        }
    }
    for (name, system) in &component.subs {
        let connections = wires.extract_if(.., |it| *it.0 == name.text).map(|it| it.1).collect();
        let (name, system) = (name.clone(), system.clone());
        members.push(Member::Part(Part {
            name,
            index: None,
            system,
            arguments: Vec::new(),
            connections,
        }));
    }
    for constraint in &component.constraints {
        members.push(Member::Assume(names.term(constraint)?));
    }
    if time != Time::Discrete {
        members.extend(steps(component, names));
    }
    if let Some((name, _)) = component
        .refinements
        .iter()
        .find(|it| component.contracts.iter().all(|own| own.name.text != it.0.text))
    {
        let message = format!("`{}` has no contract `{}`", component.name.text, name.text);
        return Err(name.not_found(message, component.contracts.iter().map(|it| &*it.name.text)));
    }
    for contract in &component.contracts {
        let mut refinements =
            component.refinements.iter().filter(|it| it.0.text == contract.name.text);
        let refiners = refinements.next().map_or(&[][..], |it| &it.1);
        if let Some((name, _)) = refinements.next() {
            return Err(Diagnostic::at(name.span, format!("`{}` is refined twice", name.text)));
        } else if refiners.is_empty() && !component.subs.is_empty() {
            let message = format!(
                "`{}` has no `REFINEDBY`, so `refinement` says nothing of it",
                contract.name.text
            );
            warnings.push(Diagnostic::at(contract.name.span, message));
        }
        members.push(Member::Contract(Contract {
            name: contract.name.clone(),
            assumptions: vec![names.term(&contract.assumption)?],
            guarantees: vec![names.term(&contract.guarantee)?],
            refiners: Some(refiners.iter().map(path).collect()),
            probability: None,
        }));
    }
    Ok(ours::System { name: component.name.clone(), synchronous: true, time, parameters, members })
}

fn type_of(port: &Port, names: &Names) -> Result<ours::Type> {
    let (span, named) = (port.span, |name| Ok(ours::Type::named(name, port.span)));
    let kind = match &port.ty {
        Type::Boolean | Type::Event => return named("bool"),
        Type::Integer => return named("int"),
        Type::Real | Type::Continuous => return named("real"),
        Type::Range(low, high) => TypeKind::Range(names.term(low)?, names.term(high)?),
        Type::Symbols(all) => {
            let distinct =
                indexmap::IndexMap::<_, _>::from_iter(all.iter().map(|it| (&it.text, it.clone())));
            TypeKind::Symbols(distinct.into_values().collect())
        }
    };
    Ok(ours::Type { kind: kind.into(), span })
}

/// In hybrid time, a port that is not continuous changes only in a step, and an event is a step.
fn steps(component: &Component, names: &Names) -> Vec<Member> {
    let truth = |span: Span| term(TermKind::Bool(true), span);
    let events = names.ports().filter(|it| matches!(it.1.ty, Type::Event)).map(|(owner, port)| {
        let (span, name) = (port.name.span, Kind::Name(owner.cloned(), port.name.clone()));
        let event = path(&Formula { kind: name.into(), span });
        let has_step = term(TermKind::Prefix(Prefix::Next, Window::default(), truth(span)), span);
        Member::Assume(always(term(TermKind::Binary(Binary::Implies, event, has_step), span)))
    });
    events.chain([Member::Rely(truth(component.name.span))]).collect()
}
