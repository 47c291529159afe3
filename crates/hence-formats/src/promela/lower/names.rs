//! What a name means where it stands. Braces limit the scope of a local; options do not.

use std::rc::Rc;

use hence_logic::Diagnostic;
use hence_model::TemplateId;

use super::Lowerer;
use super::data::Data;
use crate::promela::Result;
use crate::promela::syntax::Name;
use crate::spelling;

const PREDEFINED: [&str; 5] = ["_", "_last", "_nr_pr", "_pid", "_priority"];

/// Words that are easily misspelt into something that looks like a variable.
const LONE_WORDS: [&str; 8] = ["break", "else", "false", "fi", "od", "skip", "timeout", "true"];

#[derive(Clone)]
pub enum Meaning {
    Data(Rc<Data>),
    /// A member of an mtype.
    Constant(i64),
}

/// The index of the last local that is visible.
pub type LocalScope = Option<usize>;

pub struct Local {
    name: Rc<str>,
    owner: TemplateId,
    data: Rc<Data>,
    outer: LocalScope,
    /// The locals from this index to its own are all visible with it.
    unbroken_from: usize,
}

pub fn is_predefined(name: &str) -> bool {
    PREDEFINED.contains(&name)
}

pub fn declared_twice(name: &Name) -> Diagnostic {
    Diagnostic::at(name.span, format!("`{}` is declared twice", name.text))
}

impl Lowerer<'_> {
    fn visible_locals(&self) -> impl Iterator<Item = &Local> {
        let local = |scope: LocalScope| scope.map(|index| &self.locals[index]);
        std::iter::successors(local(self.context.scope), move |inner| local(inner.outer))
    }

    fn visible_local(&self, name: &str) -> Option<&Local> {
        let namesakes = self.by_name.get(name)?;
        let start = |last: usize| self.locals[last].unbroken_from;
        let mut ends =
            std::iter::successors(self.context.scope, |&it| self.locals[start(it)].outer);
        ends.find_map(|last| {
            let earlier = &namesakes[..namesakes.partition_point(|&it| it <= last)];
            earlier.last().filter(|&&it| it >= start(last)).map(|&it| &self.locals[it])
        })
    }

    pub(super) fn bind_global(&mut self, name: &Name, meaning: Meaning) -> Result<()> {
        if is_predefined(&name.text) || self.globals.insert(name.text.clone(), meaning).is_some() {
            return Err(declared_twice(name));
        }
        Ok(())
    }

    /// A local may hide a global but not another local, which an inline would do by accident.
    pub(super) fn bind(&mut self, name: &Name, data: Rc<Data>) -> Result<()> {
        let Some(owner) = self.context.owner else {
            return self.bind_global(name, Meaning::Data(data));
        };
        if is_predefined(&name.text) || self.visible_local(&name.text).is_some() {
            return Err(declared_twice(name));
        }
        let (index, outer) = (self.locals.len(), self.context.scope);
        let before = outer.filter(|it| it + 1 == index);
        let unbroken_from = before.map_or(index, |it| self.locals[it].unbroken_from);
        self.locals.push(Local { name: name.text.clone(), owner, data, outer, unbroken_from });
        self.by_name.entry(name.text.clone()).or_default().push(index);
        self.context.scope = Some(index);
        Ok(())
    }

    pub(super) fn meaning(&self, name: &Name) -> Result<Meaning> {
        if let Some(local) = self.visible_local(&name.text) {
            return Ok(Meaning::Data(local.data.clone()));
        }
        self.globals.get(&name.text).cloned().ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &Name) -> Diagnostic {
        let text = &*name.text;
        if is_predefined(text) {
            return Diagnostic::at(name.span, format!("`{text}` cannot be used in this way"));
        }
        let error = Diagnostic::at(name.span, format!("`{text}` is not declared"));
        let namesake = self.locals.iter().find(|local| local.name == name.text);
        match namesake.map(|local| local.owner) {
            Some(owner) if self.context.role.is_none() && self.context.observes => {
                let proctype = &self.program.template(owner).name;
                error.with_help(format!(
                    "`{proctype}` has a local of that name: `{proctype}:{text}`"
                ))
            }
            _ => {
                let locals = self.visible_locals().map(|local| &local.name);
                let declared = locals.chain(self.globals.keys()).map(|name| &**name);
                spelling::suggest(error, text, declared.chain(PREDEFINED).chain(LONE_WORDS))
            }
        }
    }

    /// The first local of that name in a proctype, in whatever block.
    pub(super) fn local_of(&self, owner: TemplateId, name: &Name) -> Result<Rc<Data>> {
        let locals = || self.locals.iter().filter(|local| local.owner == owner);
        locals().find(|local| local.name == name.text).map(|local| local.data.clone()).ok_or_else(
            || {
                let proctype = &self.program.template(owner).name;
                let message = format!("`{proctype}` has no variable `{}`", name.text);
                let known = locals().map(|local| &*local.name);
                spelling::suggest(Diagnostic::at(name.span, message), &name.text, known)
            },
        )
    }
}
