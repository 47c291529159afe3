//! What names stand for.

use std::rc::Rc;

use hence_logic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::parts::Parts;
use super::terms::Function;
use super::values::{Data, Value};
use super::{Elaborator, Result, refuse};
use crate::language::syntax::{Name, Term};
use crate::spelling;

#[derive(Clone)]
pub enum Meaning<'a> {
    Value(Value),
    /// With the index of the process that owns it, in an array.
    Variable(usize, Option<Value>),
    Abbreviation(&'a Term),
    Function(Rc<Function>),
    Constructor(Rc<Data>, usize),
    Process(usize),
    Part(Rc<Parts>),
    /// A port that has the value of a term, as an index into the wires.
    Wire(usize),
    /// A shared port that is connected, to a variable or to one element of it.
    Alias(usize, Option<Value>),
    /// What a shell has not.
    Hidden,
    /// The variable of a fixpoint, which is declared there.
    Fixpoint(Span),
}

/// The local names, innermost first. They hide those of the file and the system.
#[derive(Clone, Default)]
pub struct Scope<'a>(Option<Rc<(&'a str, Meaning<'a>, Scope<'a>)>>);

impl<'a> Scope<'a> {
    pub fn with(&self, name: &'a Name, meaning: Meaning<'a>) -> Self {
        Self(Some(Rc::new((&name.text, meaning, self.clone()))))
    }

    pub fn with_value(&self, name: &'a Name, value: Value) -> Self {
        self.with(name, Meaning::Value(value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn entries(&self) -> impl Iterator<Item = (&'a str, &Meaning<'a>)> {
        let links = std::iter::successors(self.0.as_deref(), |link| link.2.0.as_deref());
        links.map(|link| (link.0, &link.1))
    }
}

impl<'a> Elaborator<'a> {
    pub fn define(&mut self, name: &Name, meaning: Meaning<'a>) -> Result<()> {
        match self.names.insert(name.text.clone(), meaning) {
            Some(_) => declared_twice(name),
            None => Ok(()),
        }
    }

    pub fn find(&self, name: &str, scope: &Scope<'a>) -> Option<Meaning<'a>> {
        let local = scope.entries().find(|entry| entry.0 == name).map(|entry| entry.1);
        local.or_else(|| self.names.get(name)).cloned()
    }

    pub fn look_up(&self, name: &Name, scope: &Scope<'a>) -> Result<Meaning<'a>> {
        self.find(&name.text, scope).ok_or_else(|| {
            let error = Diagnostic::at(name.span, format!("`{}` is not declared", name.text));
            let mut own = self.processes.iter().filter(|each| each.module == self.module);
            let owner = own.find(|each| each.local(&name.text).is_some());
            if let Some(owner) = owner {
                let index = if owner.family.is_some() { "[i]" } else { "" };
                let help =
                    format!("did you mean `{}{index}.{}`?", owner.syntax.name.text, name.text);
                return error.with_help(help).into();
            }
            let known =
                self.names.keys().map(String::as_str).chain(scope.entries().map(|entry| entry.0));
            spelling::suggest(error, &name.text, known).into()
        })
    }
}

pub fn distinct<'n>(names: impl IntoIterator<Item = &'n Name>) -> Result<()> {
    let mut seen = FxHashSet::default();
    names.into_iter().find(|name| !seen.insert(&name.text)).map_or(Ok(()), declared_twice)
}

pub fn declared_twice(name: &Name) -> Result<()> {
    refuse(name.span, format!("`{}` is declared twice", name.text))
}
