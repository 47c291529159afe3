//! `forall` and `exists`, which are written out where there are few values.

use hence_logic::fol::Expr;

use crate::language::elaborate::steps::EventKind;
use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{Elaborator, Result, Scope, distinct};
use crate::language::syntax::{self, Binder, Name, Term};

/// Nested quantifiers that would repeat their body more often stay quantifiers.
const MOST_COPIES: usize = 1 << 17;

pub type Bound<'a> = (&'a Name, &'a syntax::Type);

impl<'a> Elaborator<'a> {
    pub fn each_bound(binders: &'a [Binder]) -> Result<Vec<Bound<'a>>> {
        distinct(binders.iter().flat_map(|binder| &binder.names))?;
        Ok(binders
            .iter()
            .flat_map(|binder| binder.names.iter().map(|name| (name, &binder.ty)))
            .collect())
    }

    pub(super) fn quantified(
        &mut self,
        universal: bool,
        binders: &'a [Binder],
        body: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Expr> {
        self.quantify(universal, &Self::each_bound(binders)?, body, scope)
    }

    fn quantify(
        &mut self,
        universal: bool,
        bound: &[Bound<'a>],
        body: &'a Term,
        scope: &Scope<'a>,
    ) -> Result<Expr> {
        let Some((&(name, written), others)) = bound.split_first() else {
            return self.condition(body, scope);
        };
        let (exprs, ty) = (self.exprs, self.value_type(written, scope)?);
        let instance = |this: &mut Self, cells: Vec<Expr>, fits| {
            let scope = scope.with_value(name, Value::new(ty.clone(), cells));
            let inner = |this: &mut Self| this.quantify(universal, others, body, &scope);
            let truth = this.only_if(fits, |this| this.nested(name.span, inner))?;
            Ok(if universal { exprs.implies(fits, truth) } else { exprs.and([fits, truth]) })
        };
        if let Some(cases) = self.for_each_value(&ty, instance)? {
            return Ok(if universal { exprs.and(cases) } else { exprs.or(cases) });
        }
        let ((variables, fits), mark) = (self.unknown(&name.text, &ty), self.step.events.len());
        let truth = instance(self, variables.clone(), fits)?;
        self.tidy_since(mark);
        for event in &mut self.step.events[mark..] {
            if !matches!(event.kind, EventKind::Recursion(_)) {
                event.condition = exprs.exists(&variables, event.condition);
            }
        }
        Ok(if universal {
            exprs.forall(&variables, truth)
        } else {
            exprs.exists(&variables, truth)
        })
    }

    /// Builds something for each candidate for `ty`, given the condition under which it is a value.
    /// `None` if there are too many.
    pub fn for_each_value<T>(
        &mut self,
        ty: &Type,
        build: impl Fn(&mut Self, Vec<Expr>, Expr) -> Result<T>,
    ) -> Result<Option<Vec<T>>> {
        let outer = self.copies;
        let Some(candidates) = self.candidates(ty).filter(|all| all.len() * outer <= MOST_COPIES)
        else {
            return Ok(None);
        };
        self.copies *= candidates.len();
        self.work += candidates.len();
        let built = candidates.into_iter().filter_map(|cells| {
            let fits = self.fits(None, ty, &cells);
            (fits != Expr::FALSE).then(|| build(self, cells, fits))
        });
        let results = built.collect::<Result<_>>();
        self.copies = outer;
        results.map(Some)
    }
}
