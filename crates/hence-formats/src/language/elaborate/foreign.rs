//! Speaking of a model in another format. Its variables are scalars with names such as `a[2].x`.

use std::rc::Rc;

use hence_logic::Diagnostic;
use hence_logic::fol::{Compound, Expr, Sort};
use hence_model::system::{Location, Process, VariableId};
use rustc_hash::FxHashSet;

use super::values::{INT, Map, Type, Value};
use super::{Elaborator, Meaning, Result, Scope, refuse, unsupported};
use crate::language::syntax::{Member, Name, Term, TermKind};
use crate::language::top::Top;
use crate::spelling;

impl<'a> Elaborator<'a> {
    /// Gives names to the first `inherited` variables, and to their values.
    pub fn adopt_foreign(&mut self, top: &Top, inherited: usize) -> Result<()> {
        self.is_foreign = true;
        for member in &top.members {
            let span = match member {
                Member::Variables(variables) => variables.binder.names[0].span,
                Member::Init(term) | Member::Rely(term) => term.span,
                Member::Action(action) => action.name.span,
                Member::Process(process) => process.name.span,
                _ => continue,
            };
            let error = Diagnostic::at(span, "this cannot be added to a model in another format");
            return Err(error
                .with_help("it takes `let`, `assume`, `invariant` and `property`")
                .into());
        }
        let (exprs, variables) = (self.exprs, self.system.variables[..inherited].to_vec());
        let mut seen = FxHashSet::default();
        for (at, variable) in variables.iter().enumerate() {
            for symbol in [variable.symbol, variable.next] {
                self.ids.insert(symbol, VariableId::new(at));
                self.bounds.declare(exprs.op(symbol).clone(), &variable.domain);
            }
            let Some(ty) = self.type_of_sort(exprs.sort(variable.symbol)) else { continue };
            let name = Name { text: exprs.name(variable.symbol).into(), span: top.name.span };
            if seen.insert(name.text.clone()) {
                self.define(&name, Meaning::Value(Value::scalar(ty, variable.symbol)))?;
            }
        }
        for (number, name) in variables.iter().flat_map(|variable| variable.domain.members.iter()) {
            let value = || Meaning::Value(Value::scalar(INT, exprs.int(*number)));
            self.names.entry(name.clone()).or_insert_with(value);
        }
        Ok(())
    }

    fn type_of_sort(&mut self, sort: Sort) -> Option<Type> {
        Some(match sort {
            Sort::Bool => Type::Bool,
            Sort::Int => INT,
            Sort::Real => Type::Real,
            Sort::Bits(width) => Type::Bits(width),
            Sort::Compound(id) => match *self.exprs.compound(id) {
                Compound::Array { index, element } => {
                    let (key, element) = (self.type_of_sort(index)?, self.type_of_sort(element)?);
                    let map = Map { key, element, keys: None, is_total: true, is_set: false };
                    Type::Map(Rc::new(map))
                }
                Compound::Sequence(element) => Type::Sequence(Rc::new(self.type_of_sort(element)?)),
                Compound::Opaque(_) => Type::Opaque(id),
                Compound::Data(_) => return None,
            },
        })
    }

    /// The value of `term`, if it spells a variable or a location of the model.
    pub fn foreign_term(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Option<Value>> {
        match &*term.kind {
            TermKind::At(owner, labels) => {
                let Some(name) = self.spelled(owner, scope)? else { return Ok(None) };
                self.foreign_location(&Name { text: name, span: owner.span }, labels)
                    .map(|it| Some(Value::truth(it)))
            }
            TermKind::Index(..) | TermKind::Field(..) => {
                let Some(text) = self.spelled(term, scope)? else { return Ok(None) };
                match self.look_up(&Name { text, span: term.span }, scope)? {
                    Meaning::Value(value) => Ok(Some(value)),
                    _ => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// `None` if it starts with a name that has a meaning of its own.
    fn spelled(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Option<String>> {
        let (TermKind::Index(owner, _) | TermKind::Field(owner, _)) = &*term.kind else {
            let TermKind::Name(name) = &*term.kind else { return Ok(None) };
            return Ok(self.find(&name.text, scope).is_none().then(|| name.text.clone()));
        };
        let Some(start) = self.spelled(owner, scope)? else { return Ok(None) };
        Ok(Some(match &*term.kind {
            TermKind::Index(_, key) => match self.exprs.as_number(self.integer(key, scope)?) {
                Some(index) => format!("{start}[{index}]"),
                None => {
                    return unsupported(
                        key.span,
                        "an index into a model in another format must be a fixed number",
                    );
                }
            },
            TermKind::Field(_, field) => format!("{start}.{}", field.text),
            _ => unreachable!("it has an owner"),
        }))
    }

    /// Where processes of several types take turns at a counter, the name of a type stands for its
    /// first live process, as in Promela.
    fn foreign_location(&self, name: &Name, labels: &[Name]) -> Result<Expr> {
        let (exprs, all) = (self.exprs, &self.system.processes);
        let is_named = |process: &Process| {
            let rest = process.name.strip_prefix(&name.text);
            rest.is_some_and(|it| it.is_empty() || it.starts_with('['))
        };
        let is_typed = |location: &Location| location.template.as_ref() == Some(&name.text);
        let is_guest = |process: &Process| process.locations.iter().any(is_typed);
        let named: Vec<_> = all.iter().filter(|it| is_named(it) || is_guest(it)).collect();
        match named[..] {
            _ if all.iter().any(is_guest) => {}
            [process] if process.name == name.text => {}
            [] => {
                let error =
                    Diagnostic::at(name.span, format!("there is no process `{}`", name.text));
                return Err(
                    spelling::suggest(error, &name.text, all.iter().map(|it| &*it.name)).into()
                );
            }
            [first, ..] => {
                return refuse(name.span, format!("say which process, such as `{}`", first.name));
            }
        }
        // For each counter, its values while the process that is meant has it.
        let own = named.iter().map(|&process| {
            let locations = process.locations.iter().enumerate();
            let is_own = |it: &Location| is_typed(it) || is_named(process) && it.span.is_some();
            let counter = self.system.variable(process.counter).symbol;
            let places =
                locations.filter(|each| named.len() == 1 && is_named(process) || is_own(each.1));
            Vec::from_iter(places.map(|(at, it)| (exprs.equal(counter, exprs.int(at)), it)))
        });
        let own: Vec<_> = own.collect();
        let known = || own.iter().flatten().flat_map(|it| &it.1.labels).map(String::as_str);
        if let Some(label) = labels.iter().find(|label| known().all(|it| it != label.text)) {
            let message = format!("`{}` has no label `{}`", name.text, label.text);
            return Err(spelling::suggest(
                Diagnostic::at(label.span, message),
                &label.text,
                known(),
            )
            .into());
        }
        let is_meant =
            |location: &Location| labels.iter().any(|it| location.labels.contains(&it.text));
        Ok(own.iter().rfold(Expr::FALSE, |later, places| {
            let is_there = exprs.or(places.iter().filter(|it| is_meant(it.1)).map(|it| it.0));
            let is_absent = exprs.and(places.iter().map(|it| exprs.not(it.0)));
            exprs.or([is_there, exprs.and([is_absent, later])])
        }))
    }

    pub fn is_name(&self, word: &str) -> bool {
        let starts_with = |name: &str| {
            name.strip_prefix(word).is_some_and(|it| it.is_empty() || it.starts_with(['[', '.']))
        };
        let all = &self.system.processes;
        let templates = all.iter().flat_map(|it| &it.locations).flat_map(|it| &it.template);
        let processes = all.iter().map(|process| &process.name).chain(templates);
        self.names.contains_key(word)
            || self.is_foreign && self.names.keys().chain(processes).any(|it| starts_with(it))
    }
}
