//! Scopes, and what their names mean.

use std::collections::BTreeMap;
use std::rc::Rc;

use hence_logic::fol::Expr;
use hence_logic::{Diagnostic, Span, index_type};
use hence_model::system::Range;
use hence_model::system::hierarchy::joined;
use rustc_hash::FxHashMap;

use super::cells::SignalId;
use super::types::Type;
use super::{Elaborator, Result, refuse};
use crate::spelling;
use crate::verilog::limits;
use crate::verilog::syntax::{
    Abbreviation, DataType, Event, Item, Module, Name, Routine, Settings, Term, TermKind,
};

index_type!(
    /// An index into the scopes of the elaborator.
    ScopeId
);

/// What lies outside all modules.
pub const UNIT: ScopeId = ScopeId::new(0);

#[derive(Clone, Default)]
pub struct Scope<'a> {
    /// Where a name is looked for next.
    pub parent: Option<ScopeId>,
    /// If it is an instance: its module, and the scope that has it.
    pub module: Option<&'a Module>,
    pub owner: Option<ScopeId>,
    /// From the top module, which is left out.
    pub path: String,
    pub names: FxHashMap<Rc<str>, Meaning<'a>>,
    /// The packages that are imported whole.
    pub imports: Vec<Name>,
    pub settings: Settings,
    pub family: Option<Family>,
    /// The defaults for assertions, each with the scope that its names are in.
    pub clock: Option<(&'a [Event], ScopeId)>,
    pub disable: Option<(&'a Term, ScopeId)>,
    /// Its variables start afresh each time that it is entered.
    pub is_automatic: bool,
    /// A process can be suspended in it, so even those must be stored.
    pub may_wait: bool,
    /// The automatic variables, with their first values.
    pub locals: Vec<(SignalId, Option<Term>)>,
}

/// One scope that stands for an open number of them, which differ in an index.
#[derive(Clone, Copy)]
pub struct Family {
    pub index: Expr,
    pub range: Range,
}

#[derive(Clone)]
pub enum Meaning<'a> {
    Signal(SignalId),
    Type(Rc<Type>),
    Routine(&'a Routine, ScopeId),
    Abbreviation(&'a Abbreviation, ScopeId),
    /// What was given for a parameter of an abbreviation.
    Argument(Term, ScopeId),
    Scope(ScopeId),
    /// An array of instances, or the blocks of a generate loop.
    Scopes(Rc<BTreeMap<i64, ScopeId>>),
    Family(ScopeId),
    /// One of a family.
    Member(ScopeId, Expr),
    Genvar,
    /// Declarations take effect when they are first needed, so their order does not matter.
    Pending(Pending<'a>),
    /// It is being worked out.
    Busy,
}

#[derive(Clone)]
pub enum Pending<'a> {
    Item(&'a Item),
    /// A member of this enumeration.
    Member(&'a DataType),
    Import(Name),
}

impl<'a> Elaborator<'a> {
    pub(super) fn scope(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.index()]
    }

    pub(super) fn add_scope(&mut self, scope: Scope<'a>) -> ScopeId {
        self.scopes.push(scope);
        ScopeId::new(self.scopes.len() - 1)
    }

    /// One inside `parent`, and like it. With an empty name, it has the same path.
    pub(super) fn inner_scope(&self, parent: ScopeId, name: &str) -> Scope<'a> {
        let &Scope { ref path, settings, family, is_automatic, .. } = self.scope(parent);
        Scope {
            parent: Some(parent),
            path: joined(path, name),
            settings,
            family,
            is_automatic,
            ..Scope::default()
        }
    }

    pub(super) fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(self.scope(scope)), |it| Some(self.scope(it.parent?)))
    }

    pub(super) fn define(
        &mut self,
        scope: ScopeId,
        name: &Name,
        meaning: Meaning<'a>,
    ) -> Result<()> {
        match self.scopes[scope.index()].names.insert(name.text.clone(), meaning) {
            None | Some(Meaning::Pending(Pending::Import(_))) => Ok(()),
            Some(_) => refuse(name.span, format!("`{}` is declared twice", name.text)),
        }
    }

    /// For a name that was pending.
    pub(super) fn settle(&mut self, scope: ScopeId, name: &Name, meaning: Meaning<'a>) {
        self.scopes[scope.index()].names.insert(name.text.clone(), meaning);
    }

    /// In this very scope.
    pub(super) fn own(&mut self, scope: ScopeId, name: &Name) -> Result<Option<Meaning<'a>>> {
        match self.scope(scope).names.get(&name.text).cloned() {
            Some(Meaning::Busy) => {
                refuse(name.span, format!("`{}` is defined in terms of itself", name.text))
            }
            Some(Meaning::Pending(Pending::Import(package))) => {
                self.in_package(&package, name).map(Some)
            }
            Some(Meaning::Pending(pending)) => {
                self.settle(scope, name, Meaning::Busy);
                self.carry_out(pending, scope, name.span)?;
                self.own(scope, name)
            }
            other => Ok(other),
        }
    }

    pub(super) fn find(&mut self, name: &Name, scope: ScopeId) -> Result<Option<Meaning<'a>>> {
        let mut next = Some(scope);
        while let Some(scope) = next {
            if let Some(meaning) = self.own(scope, name)? {
                return Ok(Some(meaning));
            }
            for package in self.scope(scope).imports.clone() {
                let package = self.package(&package)?;
                if let Some(meaning) = self.own(package, name)? {
                    return Ok(Some(meaning));
                }
            }
            next = self.scope(scope).parent;
        }
        Ok(None)
    }

    pub(super) fn look_up(&mut self, name: &Name, scope: ScopeId) -> Result<Meaning<'a>> {
        self.find(name, scope)?.ok_or_else(|| {
            let known = self.enclosing(scope).flat_map(|it| it.names.keys()).map(|it| &**it);
            spelling::suggest(
                Diagnostic::at(name.span, format!("`{}` is not declared", name.text)),
                &name.text,
                known,
            )
        })
    }

    fn in_package(&mut self, package: &Name, name: &Name) -> Result<Meaning<'a>> {
        let scope = self.package(package)?;
        self.member_of(scope, name)
    }

    pub(super) fn member_of(&mut self, scope: ScopeId, name: &Name) -> Result<Meaning<'a>> {
        self.own(scope, name)?.ok_or_else(|| {
            let error =
                Diagnostic::at(name.span, format!("there is no `{}` in that scope", name.text));
            spelling::suggest(error, &name.text, self.scope(scope).names.keys().map(|it| &**it))
        })
    }

    /// The first name of a path may be that of an instance or a module further up (IEEE 1800, 23.8).
    fn upwards(&mut self, name: &Name, from: ScopeId) -> Result<Option<Meaning<'a>>> {
        let mut next = Some(from);
        while let Some(scope) = next {
            if self.scope(scope).module.is_some_and(|it| it.name.text == name.text) {
                return Ok(Some(Meaning::Scope(scope)));
            }
            if let found @ Some(Meaning::Scope(_) | Meaning::Scopes(_)) = self.own(scope, name)? {
                return Ok(found);
            }
            next = self.scope(scope).owner.or(self.scope(scope).parent);
        }
        Ok(None)
    }

    /// What `term` names, if it is a name or a path through scopes.
    pub(super) fn meaning(&mut self, term: &Term, scope: ScopeId) -> Result<Option<Meaning<'a>>> {
        Ok(Some(match &*term.kind {
            TermKind::Name(name) => self.look_up(name, scope)?,
            TermKind::InPackage(package, name) => self.in_package(package, name)?,
            TermKind::Field(owner, name) => match self.container(owner, scope)? {
                Some(Meaning::Scope(inner)) => self.member_of(inner, name)?,
                _ => return Ok(None),
            },
            TermKind::Index(owner, index) => match self.container(owner, scope)? {
                Some(Meaning::Scopes(all)) => match all.get(&self.fixed(index, scope)?) {
                    Some(&inner) => Meaning::Scope(inner),
                    None => {
                        return refuse(index.span, "there is no block or instance with this index");
                    }
                },
                Some(Meaning::Family(inner)) => Meaning::Member(inner, self.bound(index, scope)?),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    /// The same for the first part of a path.
    pub(super) fn container(&mut self, term: &Term, scope: ScopeId) -> Result<Option<Meaning<'a>>> {
        if let Some(name) = term.as_name()
            && self.find(name, scope)?.is_none()
            && let Some(found) = self.upwards(name, scope)?
        {
            return Ok(Some(found));
        }
        match self.meaning(term, scope)? {
            Some(Meaning::Argument(term, scope)) => self.container(&term, scope),
            other => Ok(other),
        }
    }

    /// Does `work` one level further down in instances, calls or declarations.
    pub(super) fn nested<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.declared.depth += 1;
        limits::DEPTH.check(self.declared.depth, span)?;
        self.spend(1, span)?;
        let result = hence_logic::fol::deeper(|| work(self));
        self.declared.depth -= 1;
        result
    }
}
