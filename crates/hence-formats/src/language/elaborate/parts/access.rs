//! Terms that name a part, or one of its ports.

use std::rc::Rc;

use hence_logic::fol::Expr;

use crate::language::elaborate::values::{Map, Value};
use crate::language::elaborate::{
    Elaborator, Meaning, Result, Scope, refuse, refuse_with, unsupported,
};
use crate::language::syntax::{Member, Name, Role, Term, TermKind};

/// One part, or an array of them.
pub struct Parts {
    pub family: Option<Rc<Map>>,
    pub modules: Vec<usize>,
}

impl<'a> Elaborator<'a> {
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
        if self.modules.len() == 1 && !self.modules[0].is_shell {
            return Ok(None);
        }
        let (owner, key) = term.split_index();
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
            let is_private = |member: &&Member| match member {
                Member::Variables(it) if it.role == Role::Own && !it.is_output => {
                    it.binder.names.iter().any(|own| own.text == name.text)
                }
                _ => false,
            };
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
                let message = format!("`{}` has no port `{}`", module.path, name.text);
                return Err(name.not_found(message, own).into());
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
        refuse_with(
            name.span,
            format!("`{}` hides its variable `{}`", self.modules[module].path, name.text),
            "declare it with `out`; only a `proof` can look into a part",
        )
    }

    pub fn hidden<T>(&self, name: &Name) -> Result<T> {
        unsupported(
            name.span,
            format!("`{}` is no port, and here its system is known only by its ports", name.text),
        )
    }
}
