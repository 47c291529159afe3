//! Speaking of a model in another format. Its variables are scalars with names such as `a[2].x`.

use std::collections::BTreeSet;
use std::rc::Rc;

use hence_logic::fol::{Compound, Expr, Sort};
use hence_model::system::{Location, Process, VariableId};
use rustc_hash::FxHashSet;

use super::values::{INT, Map, Type, Value};
use super::{Elaborator, Meaning, Result, Scope, refuse, refuse_with};
use crate::language::syntax::{Member, Name, Role, Term, TermKind};

impl<'a> Elaborator<'a> {
    /// Gives names to the first `inherited` variables, and to their values.
    pub fn adopt_foreign(&mut self, inherited: usize) -> Result<()> {
        (self.is_foreign, self.inherited) = (true, inherited);
        for member in self.members() {
            let span = match member {
                Member::Variables(it)
                    if it.is_output
                        && it.role == Role::Own
                        && it.is_definition == it.value.is_some() =>
                {
                    continue;
                }
                Member::Variables(it) if it.role == Role::Input && it.value.is_none() => continue,
                Member::Part(part) => part.name.span,
                Member::Sync(sync) => sync.span,
                Member::Fault(fault) if !fault.members.is_empty() => fault.name.span,
                Member::Variables(variables) => variables.binder.names[0].span,
                Member::Init(term) | Member::Rely(term) => term.span,
                Member::Law(law) => law.condition.span,
                Member::Action(action) => action.name.span,
                Member::Process(process) => process.name.span,
                _ => continue,
            };
            return refuse_with(
                span,
                "this cannot be added to a model in another format",
                "it takes `let`, `assume`, properties, proofs, contracts, and ports for its own variables",
            );
        }
        let (exprs, variables) = (self.exprs, self.system.variables[..inherited].to_vec());
        let mut seen = FxHashSet::default();
        let design = self.system.design.clone();
        let signals = design.signals.iter().map(|it| (&*it.name, it.value));
        for (name, value) in
            signals.chain(variables.iter().map(|it| (exprs.name(it.symbol), it.symbol)))
        {
            let Some(ty) = self.type_of_sort(exprs.sort(value)).filter(|_| seen.insert(name))
            else {
                continue;
            };
            let name = Name { text: name.into(), span: self.top.name.span };
            self.define(&name, Meaning::Value(Value::scalar(ty, value)))?;
        }
        for (at, variable) in variables.iter().enumerate() {
            for symbol in [variable.symbol, variable.next] {
                self.ids.insert(symbol, VariableId::new(at));
                self.bounds.declare(exprs.op(symbol).clone(), &variable.domain);
            }
        }
        for (number, name) in variables.iter().flat_map(|variable| variable.domain.members.iter()) {
            let value = || Meaning::Value(Value::scalar(INT, exprs.int(*number)));
            self.names.entry(name.clone()).or_insert_with(value);
        }
        Ok(())
    }

    pub fn type_of_sort(&mut self, sort: Sort) -> Option<Type> {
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
                let Some(spellings) = self.spelled(owner, scope)? else { return Ok(None) };
                let mut cases = Vec::new();
                for (is_meant, text) in spellings {
                    let is_there =
                        self.foreign_location(&Name { text, span: owner.span }, labels)?;
                    cases.push(self.exprs.and([is_meant, is_there]));
                }
                Ok(Some(Value::truth(self.exprs.or(cases))))
            }
            TermKind::Index(owner, key) if let Some((vector, ends)) = self.vector_named(owner) => {
                self.bit_of(vector, ends, key, scope).map(Some)
            }
            TermKind::Index(..) | TermKind::Field(..) => {
                let Some(spellings) = self.spelled(term, scope)? else { return Ok(None) };
                let mut later: Option<Value> = None;
                for (is_meant, text) in spellings.into_iter().rev() {
                    let name = Name { text, span: term.span };
                    let Meaning::Value(mut value) = self.look_up(&name, scope)? else {
                        return Ok(None);
                    };
                    if let Some(later) = later {
                        if self.exprs.sort(value.cells[0]) != self.exprs.sort(later.cells[0]) {
                            return refuse(term.span, "the elements have different types");
                        }
                        value.cells = self.either(is_meant, &value.cells, &later.cells);
                    }
                    later = Some(value);
                }
                Ok(later)
            }
            _ => Ok(None),
        }
    }

    /// If `term` is the path of a signal of a design, with the numbers of its outer bits.
    fn vector_named(&self, term: &Term) -> Option<(Expr, (i64, i64))> {
        fn path(term: &Term) -> Option<String> {
            Some(match &*term.kind {
                TermKind::Name(name) => name.text.clone(),
                TermKind::Field(owner, field) => format!("{}.{}", path(owner)?, field.text),
                TermKind::Index(owner, key) if let TermKind::Integer(index) = &*key.kind => {
                    format!("{}[{index}]", path(owner)?)
                }
                _ => return None,
            })
        }
        let name = path(term)?;
        let signal = self.system.design.signals.iter().find(|it| it.name == name)?;
        Some((signal.value, signal.ends?))
    }

    fn bit_of(
        &mut self,
        vector: Expr,
        (left, right): (i64, i64),
        key: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Value> {
        let (exprs, index) = (self.exprs, self.integer(key, scope)?);
        let numbers = (0..).map(|distance| {
            exprs.equal(index, exprs.int(right + distance * (left - right).signum()))
        });
        let cases = Vec::from_iter(numbers.zip(crate::verilog::bits_of(exprs, vector)));
        self.fault_unless(
            exprs.or(cases.iter().map(|it| it.0)),
            "the index is outside the vector".into(),
            key.span,
        );
        Ok(Value::truth(exprs.or(cases.into_iter().map(|it| exprs.and([it.0, it.1])))))
    }

    /// The names that `term` may spell, each with the condition that it does. `None` if it starts with
    /// a name that has a meaning of its own.
    fn spelled(
        &mut self,
        term: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Option<Vec<(Expr, String)>>> {
        let (TermKind::Index(owner, _) | TermKind::Field(owner, _)) = &*term.kind else {
            let TermKind::Name(name) = &*term.kind else { return Ok(None) };
            let is_cell = self.cells.as_ref().is_some_and(|it| it.contains_key(&name.text));
            let is_free = !is_cell && self.find(&name.text, scope).is_none();
            return Ok(is_free.then(|| vec![(Expr::TRUE, name.text.clone())]));
        };
        let Some(mut starts) = self.spelled(owner, scope)? else { return Ok(None) };
        let suffix = match &*term.kind {
            TermKind::Index(_, key) => {
                let index = self.integer(key, scope)?;
                match self.exprs.as_number(index) {
                    Some(index) => format!("[{index}]"),
                    None => return self.elements(&starts, index, term).map(Some),
                }
            }
            TermKind::Field(_, field) => format!(".{}", field.text),
            _ => unreachable!("it has an owner"),
        };
        starts.iter_mut().for_each(|start| start.1 += &suffix);
        Ok(Some(starts))
    }

    /// The elements of `arrays` that exist. It is a fault if `index` picks none of them.
    fn elements(
        &mut self,
        arrays: &[(Expr, String)],
        index: Expr,
        term: &Term,
    ) -> Result<Vec<(Expr, String)>> {
        let (exprs, mut found) = (self.exprs, Vec::new());
        for (is_meant, array) in arrays {
            let number = |name: &String| {
                name.strip_prefix(array)?.strip_prefix('[')?.split_once(']')?.0.parse::<i64>().ok()
            };
            let processes = self.system.processes.iter().map(|process| &process.name);
            let numbers: BTreeSet<i64> =
                self.names.keys().chain(processes).filter_map(number).collect();
            self.spend(numbers.len(), term.span)?;
            found.extend(numbers.into_iter().map(|at| {
                (
                    exprs.and([*is_meant, exprs.equal(index, exprs.int(at))]),
                    format!("{array}[{at}]"),
                )
            }));
        }
        if found.is_empty() {
            return refuse(term.span, format!("the model has no array `{}`", arrays[0].1));
        }
        let exists = exprs.or(found.iter().map(|it| it.0));
        self.fault_unless(exists, "the index is outside the array".into(), term.span);
        Ok(found)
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
                let message = format!("there is no process `{}`", name.text);
                return Err(name.not_found(message, all.iter().map(|it| &*it.name)).into());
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
            return Err(label.not_found(message, known()).into());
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
