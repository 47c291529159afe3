//! Ranks: integers, reals, finite sets, and tuples of these.

use hence_logic::fol::{Expr, Exprs, Op, RBig, Sort};
use hence_model::system::System;
use hence_model::system::proof::Rank;
use rustc_hash::FxHashSet;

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

    /// A gain or a deadline. As with a rank, any value that an error leaves will do.
    pub(super) fn length_of_time(&mut self, term: &'a Term, scope: &Scope<'a>) -> Result<Expr> {
        let read = |this: &mut Self| this.unprimed(|it| it.typed(term, scope, &Type::Real));
        let length = self.apart(read)?.0[0];
        Ok(self.on_the_clock(length))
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
            return finite_set(term, amount, is_finite(&key), Rank::Set { element, member });
        }
        let Value { ty, cells, .. } = self.term(term, scope, None)?;
        let least_drop = match (&ty, amount) {
            (Type::Map(map), _) if map.is_set => {
                let (element, fits) = self.unknown("element", &map.key);
                let member = exprs.and([fits, self.select(map, &cells, &element)[0]]);
                let is_finite = is_finite(&map.key)
                    || element.len() == 1 && is_built_finitely(&self.system, cells[0]);
                return finite_set(term, amount, is_finite, Rank::Set { element, member });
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

fn finite_set(term: &Term, amount: Option<&Term>, is_finite: bool, rank: Rank) -> Result<Rank> {
    match amount {
        Some(amount) => refuse(amount.span, "a set drops by losing a member, and takes no `by`"),
        None if is_finite => Ok(rank),
        None => unsupported(
            term.span,
            "a set is a rank only if its type makes it finite, as in `{i: 1..N :: i in s}`, or \
             its members are put in one by one",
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

/// Whether `set`, as an array, comes from the empty one by finitely many changes in each reachable state.
fn is_built_finitely(system: &System, set: Expr) -> bool {
    let exprs = &*system.exprs;
    let commands = || system.commands();
    let (mut seen, mut pending) = (FxHashSet::default(), vec![set]);
    while let Some(part) = pending.pop() {
        match (exprs.op(part), exprs.operands(part)) {
            _ if !seen.insert(part) => {}
            (Op::Constant(_), &[Expr::FALSE]) => {}
            (Op::Store, &[smaller, ..]) => pending.push(smaller),
            (Op::Ite, &[_, one, other]) => pending.extend([one, other]),
            _ => {
                let Some(at) = system.variables.iter().position(|it| it.symbol == part) else {
                    return false;
                };
                let assignments = commands().flat_map(|it| &it.assignments);
                pending.extend(assignments.filter(|it| it.0.index() == at).map(|it| it.1));
            }
        }
    }
    true
}

/// Makes reals of the integers that are compared with one, as in `(x, 1)` and `(0, y)`.
pub(super) fn align(exprs: &Exprs, mut ranks: Vec<&mut Vec<Rank>>) {
    for at in 0..ranks.iter().map(|rank| rank.len()).max().unwrap_or(0) {
        let real_drop = ranks.iter().find_map(|rank| match *rank.get(at)? {
            Rank::Number { least_drop, .. } if exprs.sort(least_drop) == Sort::Real => {
                Some(least_drop)
            }
            _ => None,
        });
        let Some(least_drop) = real_drop else { continue };
        for component in ranks.iter_mut().filter_map(|rank| rank.get_mut(at)) {
            if let Rank::Number { value, .. } = *component
                && exprs.sort(value) == Sort::Int
            {
                *component = Rank::Number { value: exprs.apply(Op::ToReal, &[value]), least_drop };
            }
        }
    }
}
