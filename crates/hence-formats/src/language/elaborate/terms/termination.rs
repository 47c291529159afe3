//! Showing that a recursive function ends. One that does not, such as `f(x) = f(x) + 1`, is a
//! contradiction, from which a solver would prove anything.

use hence_logic::Diagnostic;
use hence_logic::fol::{Compound, Expr, IBig, Op, Sort, Substitution};

use crate::language::elaborate::steps::{Event, EventKind};
use crate::language::elaborate::{Elaborator, Result};
use crate::language::syntax::Name;

impl Elaborator<'_> {
    /// Looks for one measure that each of the `calls` lowers. They are made only where `fits`.
    pub(super) fn require_termination(
        &mut self,
        name: &Name,
        parameters: &[Expr],
        fits: Expr,
        measure: Option<Expr>,
        calls: &[Event],
    ) -> Result<()> {
        let exprs = self.exprs;
        for measure in measure.iter().chain(parameters) {
            let is_lowered = |call: &Event| {
                let EventKind::Recursion(arguments) = &call.kind else { return true };
                let facts = exprs.conjuncts(exprs.and([fits, call.condition]));
                let after = Substitution::zip(exprs, parameters, arguments).apply(*measure);
                self.is_smaller(after, *measure, &facts)
            };
            if calls.iter().all(is_lowered) {
                return Ok(());
            }
        }
        let error = Diagnostic::at(name.span, format!("cannot see that `{}` ends", name.text));
        let help = "one parameter must shrink in each call, under a test that bounds it; or say `decreases e`";
        Err(error.with_help(help).into())
    }

    fn is_smaller(&mut self, after: Expr, before: Expr, facts: &[Expr]) -> bool {
        let exprs = self.exprs;
        let known = exprs.and(facts.iter().copied().filter(|&fact| self.is_elementary(fact)));
        let is_elementary = self.is_elementary(after) && self.is_elementary(before);
        let is_before_elementary = self.is_elementary(before);
        let operands_are_elementary =
            exprs.operands(after).iter().skip(1).all(|&it| self.is_elementary(it));
        let mut surely = |claim| self.bounds.is_impossible(exprs.and([known, exprs.not(claim)]));
        let at_least = |low: i32, value| exprs.at_most(exprs.int(low), value);
        match (exprs.op(after), exprs.operands(after)) {
            (Op::Modulo, &[_, divisor]) if divisor == before => {
                is_before_elementary && surely(at_least(1, before))
            }
            (Op::Quotient, &[dividend, divisor]) if dividend == before => {
                is_before_elementary
                    && operands_are_elementary
                    && surely(at_least(1, before))
                    && surely(at_least(2, divisor))
            }
            _ if exprs.sort(before) == Sort::Int => {
                // Any lower bound will do.
                let is_bounded = exprs.at_most(exprs.int(-(IBig::ONE << 64)), before);
                is_elementary && surely(exprs.less(after, before)) && surely(is_bounded)
            }
            (Op::Slice, &[whole, start, _]) if whole == before => {
                operands_are_elementary
                    && surely(at_least(1, start))
                    && surely(at_least(1, exprs.apply(Op::Length, &[before])))
            }
            // The field of another constructor could be anything.
            (&Op::Field(id, tag, _), &[whole]) => {
                let test = |tag| exprs.apply(Op::Test(id, tag), &[whole]);
                let mut others = (0..exprs.constructors(id).len()).filter(|&other| other != tag);
                matches!(exprs.compound(id), Compound::Data(data) if !data.coinductive)
                    && (facts.contains(&test(tag))
                        || others.all(|other| facts.contains(&exprs.not(test(other)))))
                    && (whole == before || self.is_smaller(whole, before, facts))
            }
            _ => false,
        }
    }

    /// Whether its bounds are right even after a fault, which the definition must allow for.
    fn is_elementary(&self, expr: Expr) -> bool {
        self.exprs.subexpressions([expr]).into_iter().all(|part| match self.exprs.op(part) {
            Op::Apply(_) => self.exprs.operands(part).is_empty(),
            Op::Select | Op::Nth | Op::Field(..) => false,
            Op::Quotient | Op::Modulo => self
                .exprs
                .as_number(self.exprs.operands(part)[1])
                .is_some_and(|divisor| !divisor.is_zero()),
            _ => true,
        })
    }
}
