//! Comparisons, and the labels of `case` and `inside`, in which `x` and `z` may be wildcards.

use hence_logic::Span;
use hence_logic::fol::Expr;

use super::Operand;
use crate::verilog::elaborate::cells::Role;
use crate::verilog::elaborate::scopes::ScopeId;
use crate::verilog::elaborate::{Elaborator, Result, possible, refuse, unsupported};
use crate::verilog::syntax::{Binary, CaseKind, Term, TermKind};
use crate::verilog::values::Value;

impl Elaborator<'_> {
    pub(super) fn comparison(
        &mut self,
        operator: Binary,
        a: &Operand,
        b: &Operand,
        span: Span,
    ) -> Result<Expr> {
        let context = self.common([a, b]);
        let (a, b) = (self.finish_operand(a, context)?, self.finish_operand(b, context)?);
        match operator {
            Binary::Less => possible(self.values.less(a, b, context.is_signed), span),
            Binary::Matches => self.matches(a, b, CaseKind::Inside, span),
            Binary::Identical if self.unknown_in(a.term).or(self.unknown_in(b.term)).is_some() => {
                Err(unsupported(span, "a test for `x` or `z`")
                    .with_help("there are two states, and `x` is any of them"))
            }
            _ => possible(self.values.equal(a, b), span),
        }
    }

    /// If `term` has an `x` or a `z`, and depends on no signal.
    fn unknown_in(&self, term: Expr) -> Option<Role> {
        let cells =
            self.exprs.free_variables([term]).into_iter().filter_map(|it| self.cells.of(it));
        let roles = Vec::from_iter(cells.map(|it| it.role));
        roles
            .first()
            .copied()
            .filter(|_| roles.iter().all(|it| matches!(it, Role::Unknown | Role::Floating)))
    }

    /// An `x` or a `z` of the label that is no wildcard matches nothing.
    fn matches(
        &mut self,
        subject: Value,
        label: Value,
        kind: CaseKind,
        span: Span,
    ) -> Result<Expr> {
        let is_unknown = |it: Expr| {
            self.cells.of(it).is_some_and(|it| matches!(it.role, Role::Unknown | Role::Floating))
        };
        if !self.exprs.free_variables([label.term]).into_iter().any(is_unknown) {
            return possible(self.values.equal(subject, label), span);
        }
        let (own, wanted) =
            possible(self.values.each_bit(subject).zip(self.values.each_bit(label)), span)?;
        self.spend(own.len(), span)?;
        Ok(self.exprs.and(own.into_iter().zip(wanted).map(|(own, wanted)| {
            match (self.unknown_in(wanted), kind) {
                (None, _) => self.exprs.equal(own, wanted),
                (Some(Role::Floating), CaseKind::WithoutZ)
                | (_, CaseKind::WithoutUnknown | CaseKind::Inside) => Expr::TRUE,
                _ => Expr::FALSE,
            }
        })))
    }

    pub(super) fn is_inside(
        &mut self,
        subject: &Operand,
        members: &[Term],
        scope: ScopeId,
    ) -> Result<Expr> {
        let (exprs, mut tests) = (self.exprs, Vec::new());
        for member in members {
            let test = |this: &mut Self, operator, term: &Term, is_upper: bool| {
                let other = this.operand(term, None, scope)?;
                let (a, b) = if is_upper { (&other, subject) } else { (subject, &other) };
                this.comparison(operator, a, b, term.span)
            };
            tests.push(match &*member.kind {
                TermKind::Between(low, high) => {
                    let is_below =
                        low.as_ref().map(|it| test(self, Binary::Less, it, false)).transpose()?;
                    let is_above =
                        high.as_ref().map(|it| test(self, Binary::Less, it, true)).transpose()?;
                    exprs.not(exprs.or(is_below.into_iter().chain(is_above)))
                }
                TermKind::Name(_)
                    if self.place(member, scope).is_ok_and(|it| it.ty.unpacked().is_some()) =>
                {
                    return refuse(member.span, "an array as a member of a set is not supported");
                }
                _ => test(self, Binary::Matches, member, false)?,
            });
        }
        Ok(exprs.or(tests))
    }

    /// For each list of labels, that one of them matches. If they leave no value out, the last is true.
    pub(in crate::verilog::elaborate) fn arms(
        &mut self,
        kind: CaseKind,
        subject: &Term,
        arms: &[&[Term]],
        scope: ScopeId,
    ) -> Result<Vec<Expr>> {
        let (own, deeds) = (self.operand(subject, None, scope)?, self.run.deeds);
        let tests = match kind {
            CaseKind::Inside => arms.iter().map(|it| self.is_inside(&own, it, scope)).collect(),
            _ => self.plain_arms(kind, &own, arms, scope),
        }?;
        // A simulator stops at the first that matches.
        match self.run.deeds == deeds {
            true => Ok(tests),
            false => Err(unsupported(subject.span, "a `case` whose labels assign or assert")),
        }
    }

    fn plain_arms(
        &mut self,
        kind: CaseKind,
        own: &Operand,
        arms: &[&[Term]],
        scope: ScopeId,
    ) -> Result<Vec<Expr>> {
        let labels = arms
            .iter()
            .copied()
            .flatten()
            .map(|it| self.operand(it, None, scope))
            .collect::<Result<Vec<_>>>()?;
        let context = self.common(labels.iter().chain([own]));
        let (value, mut tests, mut constants) =
            (self.finish_operand(own, context)?, Vec::new(), rustc_hash::FxHashSet::default());
        let is_plain = matches!(*own.node, super::Node::Leaf(_)) && !context.is_signed;
        let count = self
            .values
            .bounds
            .fixed(own.width)
            .filter(|&it| is_plain && it < 16)
            .map(|it| 1usize << it);
        for label in &labels {
            let wanted = self.finish_operand(label, context)?;
            constants.extend(
                self.values
                    .bits
                    .as_constant(wanted.term)
                    .and_then(|it| usize::try_from(it).ok())
                    .filter(|&it| Some(it) < count),
            );
            tests.push(self.matches(value, wanted, kind, label.span)?);
        }
        let mut tests = tests.into_iter();
        let mut all = Vec::from_iter(
            arms.iter().map(|it| self.exprs.or(Vec::from_iter(tests.by_ref().take(it.len())))),
        );
        all.last_mut()
            .into_iter()
            .filter(|_| Some(constants.len()) == count)
            .for_each(|it| *it = Expr::TRUE);
        Ok(all)
    }
}
