//! Guards and invariants, as unions of convex conditions.

use hence_logic::{Arithmetic, Formula, Prefix, Span, Term};
use hence_model::automata::{Atom, Condition, Constraint, Predicate};

use super::{Builder, size};
use crate::timed::syntax::{Expr, Junction};
use crate::timed::{Result, error, limits, unsupported};

impl Builder {
    /// The cases in which the guard is true. They may overlap, and there may be none.
    pub fn guard(&mut self, expr: &Expr) -> Result<Vec<Condition>> {
        let formula = self.formula(expr)?;
        let mut cases = self.cases(formula, true, expr.span)?;
        cases.retain(|case| case.test != Term::FALSE || !case.prelude.is_empty());
        cases.iter_mut().for_each(|case| case.span = expr.span);
        Ok(cases)
    }

    pub fn invariant(&mut self, expr: &Expr) -> Result<Condition> {
        let mut cases = self.guard(expr)?;
        if cases.len() > 1 {
            return error(
                expr.span,
                "an invariant cannot be a choice between conditions on clocks",
            );
        }
        Ok(cases.pop().unwrap_or(Condition::of(Term::FALSE, expr.span)))
    }

    fn cases(&mut self, formula: Predicate, holds: bool, span: Span) -> Result<Vec<Condition>> {
        let is_all = matches!(formula, Formula::And(_)) == holds;
        match formula {
            Formula::Atom(Atom::Condition(condition)) if holds => Ok(vec![condition]),
            Formula::Atom(Atom::Condition(condition)) => Ok(vec![self.opposite(condition)]),
            Formula::Prefix(Prefix::Not, inner) => self.cases(*inner, !holds, span),
            Formula::And(parts) | Formula::Or(parts) => {
                let parts = parts.into_iter().map(|part| self.cases(part, holds, span));
                let parts = parts.collect::<Result<_>>()?;
                if is_all { self.intersection(parts, span) } else { self.union(parts, span) }
            }
            _ => unsupported(span, "guards with `xor` between conditions on clocks"),
        }
    }

    /// For an atom, which is either a test or one constraint.
    fn opposite(&mut self, mut atom: Condition) -> Condition {
        let terms = self.terms();
        match &mut atom.constraints[..] {
            [] => atom.test = terms.not(atom.test),
            [Constraint { left, right, is_strict, bound, .. }, ..] => {
                let zero = terms.int(0);
                std::mem::swap(left, right);
                *is_strict = !*is_strict;
                *bound = terms.arithmetic(Arithmetic::Subtract, zero, *bound);
            }
        }
        atom
    }

    fn duplicate(&mut self, case: &Condition) -> Result<Condition> {
        self.spend(1 + size(&case.prelude) + case.constraints.len(), case.span)?;
        Ok(case.clone())
    }

    fn intersection(&mut self, parts: Vec<Vec<Condition>>, span: Span) -> Result<Vec<Condition>> {
        let mut cases = vec![Condition::of(Term::TRUE, span)];
        for part in parts {
            limits::CASES.check(cases.len() * part.len(), span)?;
            let mut product = Vec::new();
            for case in cases {
                let first = product.len();
                for _ in 1..part.len() {
                    product.push(self.duplicate(&case)?);
                }
                product.push(case);
                for (case, next) in product[first..].iter_mut().zip(&part) {
                    let next = self.duplicate(next)?;
                    self.join(Junction::All, case, next)?;
                }
            }
            cases = product;
        }
        Ok(cases)
    }

    /// Cases without clocks need no edge of their own: they switch off the constraints of another.
    fn union(&mut self, parts: Vec<Vec<Condition>>, span: Span) -> Result<Vec<Condition>> {
        let mut cases: Vec<Condition> = Vec::new();
        let mut discrete = Condition::of(Term::FALSE, span);
        // The last case with clocks takes in `discrete`, so that it is kept apart until the end.
        let mut last: Option<(Condition, Condition)> = None;
        for case in parts.into_iter().flatten() {
            if case.constraints.is_empty() {
                self.join(Junction::Any, &mut discrete, case)?;
                continue;
            }
            let before = self.duplicate(&discrete)?;
            if let Some((mut unless, earlier)) = last.replace((before, case)) {
                unless.test = self.terms().not(unless.test);
                self.join(Junction::All, &mut unless, earlier)?;
                cases.push(unless);
                limits::CASES.check(cases.len() + 1, span)?;
            }
        }
        if let Some((_, case)) = last {
            self.join(Junction::Any, &mut discrete, case)?;
        }
        cases.push(discrete);
        Ok(cases)
    }
}
