//! Expressions, with the rules for width and sign (IEEE 1800, 11.6 and 11.8).
//!
//! An expression is first made into an [`Operand`], in which all that is self-determined has its value. Its
//! context then gives the rest a width and a sign.

mod aggregates;
mod arithmetic;
mod matching;
mod system;

use std::rc::Rc;

use hence_logic::Span;
use hence_logic::fol::{Expr, IBig, UBig};

use super::cells::Role;
use super::scopes::{Meaning, ScopeId};
use super::types::Type;
use super::{Elaborator, Result, possible, refuse, unsupported};
use crate::verilog::syntax::{Argument, Base, Binary, Literal, Term, TermKind, Unary};
use crate::verilog::values::Value;

pub struct Operand {
    node: Box<Node>,
    width: Expr,
    is_signed: bool,
    span: Span,
}

enum Node {
    Leaf(Value),
    /// Its context widens it with `x` or `z`.
    Padded(Value, Role),
    Fill(Expr),
    Invert(Operand),
    Binary(Binary, Operand, Operand),
    /// A shift or a power, whose right side is self-determined.
    Scaled(Binary, Operand, (Value, bool)),
    Choice(Expr, Operand, Operand),
}

/// What an operand is worked out in.
#[derive(Clone, Copy)]
struct Context {
    width: Expr,
    is_signed: bool,
    /// Only so many low bits matter.
    wanted: Expr,
}

impl Operand {
    fn new(node: Node, width: Expr, is_signed: bool, span: Span) -> Self {
        Self { node: Box::new(node), width, is_signed, span }
    }

    fn leaf(value: Value, is_signed: bool, span: Span) -> Self {
        Self::new(Node::Leaf(value), value.width, is_signed, span)
    }
}

impl Elaborator<'_> {
    /// Self-determined, and whether it is signed.
    pub(super) fn value(&mut self, term: &Term, scope: ScopeId) -> Result<(Value, bool)> {
        let operand = self.operand(term, None, scope)?;
        let context = self.common([&operand]);
        Ok((self.finish_operand(&operand, context)?, operand.is_signed))
    }

    pub(super) fn condition(&mut self, term: &Term, scope: ScopeId) -> Result<Expr> {
        self.value(term, scope).map(|it| self.values.truth(it.0))
    }

    /// As the right side of an assignment.
    pub(super) fn assigned(&mut self, term: &Term, ty: &Rc<Type>, scope: ScopeId) -> Result<Value> {
        let (operand, wanted) = (self.operand(term, Some(ty), scope)?, self.flat_width(ty));
        self.require_width(wanted, term.span)?;
        let width = self.values.bounds.max(operand.width, wanted);
        self.finish_operand(&operand, Context { width, is_signed: operand.is_signed, wanted })
    }

    pub(super) fn width_of(&mut self, term: &Term, scope: ScopeId) -> Result<Expr> {
        self.only_if(Expr::FALSE, |this| this.operand(term, None, scope)).map(|it| it.width)
    }

    /// The value of a parameter. It may have an `x`.
    pub(super) fn constant(
        &mut self,
        term: &Term,
        ty: Option<&Rc<Type>>,
        scope: ScopeId,
    ) -> Result<(Value, bool)> {
        let value = match ty {
            Some(ty) => (self.assigned(term, ty, scope)?, ty.is_signed),
            None => self.value(term, scope)?,
        };
        let mut read = self
            .exprs
            .free_variables([value.0.term])
            .into_iter()
            .filter_map(|it| self.cells.of(it));
        match read.find(|it| !matches!(it.role, Role::Parameter | Role::Unknown | Role::Floating)) {
            Some(cell) => refuse(
                term.span,
                format!("this must be a constant, but it depends on `{}`", cell.name),
            ),
            None => Ok(value),
        }
    }

    /// An integer that depends on parameters alone.
    pub(super) fn bound(&mut self, term: &Term, scope: ScopeId) -> Result<Expr> {
        let (value, is_signed) = self.value(term, scope)?;
        match self.values.integer(value, is_signed).filter(|&it| self.values.bounds.is_constant(it))
        {
            Some(number)
                if self.exprs.is_literal(number)
                    && self
                        .values
                        .bounds
                        .fixed(number)
                        .is_none_or(|it| it.unsigned_abs() >> 40 > 0) =>
            {
                refuse(term.span, "this number is too large here")
            }
            Some(number) => Ok(self.values.bounds.plus(number, 0)),
            None => refuse(term.span, "this must be a constant"),
        }
    }

    pub(super) fn fixed(&mut self, term: &Term, scope: ScopeId) -> Result<i64> {
        self.bound(term, scope).and_then(|it| possible(self.values.bounds.fixed(it), term.span))
    }

    /// What operands have that are compared or combined.
    fn common<'o>(&mut self, operands: impl IntoIterator<Item = &'o Operand>) -> Context {
        let (mut width, mut is_signed) = (None, true);
        for operand in operands {
            width =
                Some(width.map_or(operand.width, |it| self.values.bounds.max(it, operand.width)));
            is_signed &= operand.is_signed;
        }
        let width = width.expect("there is an operand");
        Context { width, is_signed, wanted: width }
    }

    /// A pattern takes its type from what is `expected`.
    pub(super) fn operand(
        &mut self,
        term: &Term,
        expected: Option<&Rc<Type>>,
        scope: ScopeId,
    ) -> Result<Operand> {
        let span = term.span;
        self.spend(1, span)?;
        let truth =
            |this: &mut Self, bit: Expr| Operand::leaf(this.values.of_bits(bit), false, span);
        Ok(match &*term.kind {
            TermKind::Literal(literal) => self.literal(literal, span)?,
            TermKind::Fill(literal) if literal.unknown.is_zero() => Operand::new(
                Node::Fill(self.exprs.bool(literal.value.is_one())),
                self.exprs.int(1),
                false,
                span,
            ),
            TermKind::Fill(literal) => {
                self.literal(&Literal { is_sized: false, ..literal.clone() }, span)?
            }
            TermKind::Name(_)
            | TermKind::InPackage(..)
            | TermKind::Field(..)
            | TermKind::Index(..)
            | TermKind::Slice(..) => match self.meaning(term, scope)? {
                Some(Meaning::Argument(term, scope)) => {
                    self.nested(span, |this| this.operand(&term, expected, scope))?
                }
                Some(Meaning::Routine(..) | Meaning::Abbreviation(..)) => {
                    self.called(term, &[], scope)?
                }
                _ => {
                    let place = self.place(term, scope)?;
                    Operand::leaf(self.read(&place, span)?, place.ty.is_signed, span)
                }
            },
            TermKind::Call(callee, arguments) => self.called(callee, arguments, scope)?,
            TermKind::System(name, arguments) => self
                .system_function(name, arguments, scope)
                .map(|it| Operand::leaf(it.0, it.1, span))?,
            &TermKind::Unary(
                operator @ (Unary::Plus | Unary::Minus | Unary::Invert),
                ref inner,
            ) => {
                let inner = self.operand(inner, None, scope)?;
                let (width, is_signed) = (inner.width, inner.is_signed);
                let node = match operator {
                    Unary::Plus => return Ok(inner),
                    Unary::Invert => Node::Invert(inner),
                    _ => Node::Binary(
                        Binary::Subtract,
                        Operand::new(Node::Fill(Expr::FALSE), width, is_signed, span),
                        inner,
                    ),
                };
                Operand::new(node, width, is_signed, span)
            }
            TermKind::Unary(operator, inner) => {
                self.reduction(*operator, inner, scope).map(|it| truth(self, it))?
            }
            TermKind::Binary(operator @ (Binary::And | Binary::Or), a, b) => {
                let (exprs, a, is_and) =
                    (self.exprs, self.condition(a, scope)?, *operator == Binary::And);
                let goes_on = if is_and { a } else { exprs.not(a) };
                let b = if goes_on == Expr::FALSE {
                    a
                } else {
                    self.only_if(goes_on, |this| this.condition(b, scope))?
                };
                truth(self, if is_and { exprs.and([a, b]) } else { exprs.or([a, b]) })
            }
            TermKind::Binary(
                operator @ (Binary::Less | Binary::Equal | Binary::Identical | Binary::Matches),
                a,
                b,
            ) => {
                let operands = [self.operand(a, None, scope)?, self.operand(b, None, scope)?];
                self.comparison(*operator, &operands[0], &operands[1], span)
                    .map(|it| truth(self, it))?
            }
            TermKind::Binary(
                operator @ (Binary::Power
                | Binary::ShiftLeft
                | Binary::ShiftRight
                | Binary::SignedShiftRight),
                a,
                b,
            ) => {
                let (a, b) = (self.operand(a, None, scope)?, self.value(b, scope)?);
                let (width, is_signed) = (a.width, a.is_signed);
                Operand::new(Node::Scaled(*operator, a, b), width, is_signed, span)
            }
            TermKind::Binary(operator, a, b) => {
                let (a, b) = (self.operand(a, None, scope)?, self.operand(b, None, scope)?);
                let Context { width, is_signed, .. } = self.common([&a, &b]);
                Operand::new(Node::Binary(*operator, a, b), width, is_signed, span)
            }
            TermKind::Conditional(condition, a, b) => {
                let condition = self.condition(condition, scope)?;
                let a = self.only_if(condition, |this| this.operand(a, expected, scope))?;
                let b = self
                    .only_if(self.exprs.not(condition), |this| this.operand(b, expected, scope))?;
                let Context { width, is_signed, .. } = self.common([&a, &b]);
                Operand::new(Node::Choice(condition, a, b), width, is_signed, span)
            }
            TermKind::Inside(subject, members) => {
                let subject = self.operand(subject, None, scope)?;
                self.is_inside(&subject, members, scope).map(|it| truth(self, it))?
            }
            TermKind::Concatenation(_) | TermKind::Replication(..) | TermKind::Pattern(_) => {
                Operand::leaf(self.aggregate(term, expected, scope)?, false, span)
            }
            TermKind::Cast(target, inner) => {
                self.cast(target, inner, scope).map(|it| Operand::leaf(it.0, it.1, span))?
            }
            TermKind::Real(..) => {
                return Err(unsupported(span, "a real number, other than as a delay,"));
            }
            TermKind::Refused(what) => return Err(unsupported(span, what)),
            TermKind::Between(..) | TermKind::Type(_) | TermKind::Temporal(_) => {
                return refuse(span, "expected a value");
            }
        })
    }

    fn called(&mut self, callee: &Term, arguments: &[Argument], scope: ScopeId) -> Result<Operand> {
        if let Some(Meaning::Abbreviation(syntax, home)) = self.meaning(callee, scope)? {
            let inner = self.abbreviation_scope(syntax, home, arguments, scope, callee.span)?;
            return self.nested(callee.span, |this| this.operand(&syntax.body, None, inner));
        }
        match self.call(callee, arguments, scope)? {
            Some((value, is_signed)) => Ok(Operand::leaf(value, is_signed, callee.span)),
            None => refuse(callee.span, "this has no value"),
        }
    }

    fn literal(&mut self, literal: &Literal, span: Span) -> Result<Operand> {
        let Literal { value, unknown, width, is_signed, is_sized } = literal;
        let known = self.values.constant(IBig::from(value.clone()), *width);
        if unknown.is_zero() {
            return Ok(Operand::leaf(known, *is_signed, span));
        }
        let has = |bits: &UBig, at: u32| (bits >> at as usize) & 1u8 == 1;
        let roles = Vec::from_iter((0..*width).rev().map(|at| {
            has(unknown, at).then(|| if has(value, at) { Role::Floating } else { Role::Unknown })
        }));
        let (mut parts, mut top) = (Vec::new(), *width);
        for run in roles.chunk_by(|a, b| a == b) {
            top -= run.len() as u32;
            parts.push(match run[0] {
                Some(role) => self
                    .add_hidden("x", role, self.exprs.int(run.len()), span)
                    .map(|it| self.hidden_value(it))?,
                None => {
                    self.values.of_bits(self.values.bits.slice(known.term, top, run.len() as u32))
                }
            });
        }
        let value = possible(self.values.join(&parts), span)?;
        let node = roles[0]
            .filter(|_| !is_sized)
            .map_or(Node::Leaf(value), |role| Node::Padded(value, role));
        Ok(Operand::new(node, value.width, *is_signed, span))
    }

    fn reduction(&mut self, operator: Unary, inner: &Term, scope: ScopeId) -> Result<Expr> {
        let (exprs, value) = (self.exprs, self.value(inner, scope)?.0);
        Ok(match operator {
            Unary::Any => self.values.truth(value),
            Unary::Not => exprs.not(self.values.truth(value)),
            Unary::All => possible(
                self.values.equal(value, self.values.filled(Expr::TRUE, value.width)),
                inner.span,
            )?,
            _ => possible(self.values.each_bit(value), inner.span)?
                .into_iter()
                .fold(Expr::FALSE, |all, it| exprs.equal(it, exprs.not(all))),
        })
    }

    fn cast(&mut self, target: &Term, inner: &Term, scope: ScopeId) -> Result<(Value, bool)> {
        if let TermKind::Type(syntax) = &*target.kind
            && let (Base::Implicit, Some(is_signed)) = (&syntax.base, syntax.is_signed)
        {
            return Ok((self.value(inner, scope)?.0, is_signed));
        }
        if let Some(ty) = self.as_type(target, scope)? {
            return Ok((self.assigned(inner, &ty, scope)?, ty.is_signed));
        }
        let (wanted, operand) = (self.bound(target, scope)?, self.operand(inner, None, scope)?);
        self.require_plainly(self.exprs.int(1), wanted, target.span, "a width must be positive")?;
        self.require_width(wanted, target.span)?;
        let width = self.values.bounds.max(operand.width, wanted);
        Ok((
            self.finish_operand(&operand, Context { width, is_signed: operand.is_signed, wanted })?,
            operand.is_signed,
        ))
    }
}
