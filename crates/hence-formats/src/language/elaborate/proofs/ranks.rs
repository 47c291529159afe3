//! Ranks: integers, reals, finite sets, and tuples of these.

use hence_logic::fol::{RBig, Sort};
use hence_model::system::proof::Rank;

use crate::language::elaborate::values::{Type, Value};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, unsupported};
use crate::language::syntax::{Term, TermKind, proof as syntax};

/// A real rank with no `by` must drop by one part in so many.
const PARTS: u32 = 1_000_000;

impl<'a> Elaborator<'a> {
    /// Any value that an error leaves will do, since the conditions are about that value.
    pub(super) fn rank(
        &mut self,
        written: &'a syntax::Rank,
        scope: &Scope<'a>,
    ) -> Result<Vec<Rank>> {
        let components = written.components.iter().map(|(term, amount)| {
            let read =
                |this: &mut Self| this.unprimed(|it| it.component(term, amount.as_ref(), scope));
            Ok(self.apart(read)?.0)
        });
        components.collect()
    }

    fn component(
        &mut self,
        term: &'a Term,
        amount: Option<&'a Term>,
        scope: &Scope<'a>,
    ) -> Result<Rank> {
        let exprs = self.exprs;
        // As a value, such a set could have only few candidates.
        if let TermKind::Comprehension { is_set: true, name, ty, body } = &*term.kind {
            let key = self.value_type(ty, scope)?;
            let (element, fits) = self.unknown(&name.text, &key);
            let inner = scope.with_value(name, Value::new(key.clone(), element.clone()));
            let member = exprs.and([fits, self.condition(body, &inner)?]);
            return finite_set(term, amount, &key, Rank::Set { element, member });
        }
        let Value { ty, cells, .. } = self.term(term, scope, None)?;
        let least_drop = match (&ty, amount) {
            (Type::Map(map), _) if map.is_set => {
                let (element, fits) = self.unknown("element", &map.key);
                let member = exprs.and([fits, self.select(map, &cells, &element)[0]]);
                return finite_set(term, amount, &map.key, Rank::Set { element, member });
            }
            (Type::Int(..) | Type::Word(_), None) => exprs.int(1),
            (Type::Int(..) | Type::Word(_), Some(amount)) => self.integer(amount, scope)?,
            (Type::Real, None) => exprs.number(RBig::ONE / RBig::from(PARTS), Sort::Real),
            (Type::Real, Some(amount)) => self.typed(amount, scope, &ty)?[0],
            _ => {
                let found = self.describe(&ty);
                return refuse(
                    term.span,
                    format!("a rank is a number or a set, but this is `{found}`"),
                );
            }
        };
        Ok(Rank::Number { value: cells[0], least_drop })
    }
}

fn finite_set(term: &Term, amount: Option<&Term>, key: &Type, rank: Rank) -> Result<Rank> {
    match amount {
        Some(amount) => refuse(amount.span, "a set drops by losing a member, and takes no `by`"),
        None if is_finite(key) => Ok(rank),
        None => unsupported(
            term.span,
            "a set is a rank only if its type makes it finite, as in `{i: 1..N :: i in s}`",
        ),
    }
}

/// Whether finitely many rows of cells are values of it.
fn is_finite(ty: &Type) -> bool {
    match ty {
        Type::Bool | Type::Int(Some(_), Some(_)) | Type::Bits(_) | Type::Word(_) => true,
        Type::Record(_) => ty.parts().into_iter().all(is_finite),
        Type::Data(data) => data.recursion.is_none() && ty.parts().into_iter().all(is_finite),
        _ => false,
    }
}
