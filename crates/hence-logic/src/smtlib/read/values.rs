//! Values, as a solver writes them in a model.

use super::Scope;
use crate::fol::{Compound, Expr, Op, Sort, Substitution, Valuation, Value};
use crate::smtlib::Sexp;

impl Scope {
    /// `None` if the term has no [`Value`] of this sort, as an irrational number has none.
    pub fn value(&mut self, sexp: &Sexp, sort: Sort) -> Option<Value> {
        let term = match sexp.as_list() {
            Some([head, binders, body]) if head.is_word("lambda") => {
                self.table(binders, body, sort)
            }
            _ => self.term_of(sexp, sort).ok(),
        };
        Valuation::new(&self.exprs, []).value(term?)
    }

    /// An array that is given as a function, if that only compares its index with literals.
    fn table(&mut self, binders: &Sexp, body: &Sexp, sort: Sort) -> Option<Expr> {
        let exprs = self.exprs.clone();
        let &Compound::Array { index, element } = exprs.as_compound(sort)? else { return None };
        let bindings = self.binders(binders.as_list()?).ok()?;
        let [(_, variable)] = bindings[..] else { return None };
        (exprs.sort(variable) == index).then_some(())?;
        let body = self.within(&bindings, |scope| scope.term_of(body, element)).ok()?;
        let at = |from: &[Expr], to| {
            Substitution::new(&exprs, from.iter().map(|&each| (each, to))).apply(body)
        };
        let mut tests = exprs.subexpressions([body]);
        tests.retain(|&part| match (exprs.op(part), exprs.operands(part)) {
            (Op::Equal, &[a, b]) => a == variable && exprs.is_literal(b),
            _ => part == variable && index == Sort::Bool,
        });
        let everywhere = exprs.apply(Op::Constant(sort), &[at(&tests, Expr::FALSE)]);
        Some(tests.iter().fold(everywhere, |array, &test| {
            let key = exprs.operands(test).get(1).copied().unwrap_or(Expr::TRUE);
            exprs.apply(Op::Store, &[array, key, at(&[variable], key)])
        }))
    }
}
