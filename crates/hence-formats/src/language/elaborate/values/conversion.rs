//! Using a value where another type is wanted, and comparing values.

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Diagnostic, Span};

use super::{Type, Value, places};
use crate::language::elaborate::{Elaborator, Result, refuse_with};

impl Elaborator<'_> {
    /// The cells of `value` as one of `ty`, with a fault if it lies outside.
    pub fn coerce(&mut self, value: &Value, ty: &Type, span: Span) -> Result<Vec<Expr>> {
        self.coerce_as("value", value, ty, span)
    }

    /// The fault calls the value a `noun`.
    pub fn coerce_as(
        &mut self,
        noun: &str,
        value: &Value,
        ty: &Type,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let (cells, fits) = self.try_as(value, ty, span)?;
        if fits != Expr::TRUE {
            self.fault_unless(fits, format!("the {noun} is outside `{}`", self.describe(ty)), span);
        }
        Ok(cells)
    }

    /// The cells of `value` as one of `ty`, and the condition under which it is one.
    pub fn try_as(&mut self, value: &Value, ty: &Type, span: Span) -> Result<(Vec<Expr>, Expr)> {
        if value.is_rounded && *ty == Type::Real {
            return refuse_with(
                span,
                "this divides integers and so rounds, but a real is needed",
                "to divide exactly write `1.0 / 2` or `real(a) / b`; to round, `real(a / b)`",
            );
        }
        let Some(cells) = self.convert(&value.ty, ty, &value.cells) else {
            let error = self.mismatch(&format!("`{}`", self.describe(ty)), value, span);
            return Err(match (&value.ty, ty) {
                (Type::Real, Type::Int(..)) => {
                    error.with_help("`floor` makes an integer of a real")
                }
                (Type::Bits(_) | Type::Word(_), Type::Int(..)) => {
                    error.with_help("`int` makes an integer of bits")
                }
                (Type::Int(..), Type::Bool) => error.with_help("compare it, as with `!= 0`"),
                (Type::Int(..) | Type::Bits(_), Type::Bits(_) | Type::Word(_)) => {
                    error.with_help(format!("`{}(..)` takes the low bits", self.describe(ty)))
                }
                _ => error,
            }
            .into());
        };
        let fits = self.fits(Some(&value.ty), ty, &cells);
        Ok((cells, fits))
    }

    pub fn mismatch(&self, expected: &str, found: &Value, span: Span) -> Diagnostic {
        Diagnostic::at(span, format!("expected {expected}, found `{}`", self.describe(&found.ty)))
    }

    /// `None` if no value of `from` can stand for one of `to`.
    fn convert(&self, from: &Type, to: &Type, cells: &[Expr]) -> Option<Vec<Expr>> {
        let exprs = self.exprs;
        match (from, to) {
            _ if from == to => Some(cells.into()),
            (Type::Int(..), Type::Int(..)) => Some(cells.into()),
            (Type::Int(..), Type::Real) => Some(vec![exprs.real(cells[0])]),
            (Type::Int(..), Type::Word(_)) => exprs.is_literal(cells[0]).then(|| cells.into()),
            (Type::Int(..), &Type::Bits(width)) => {
                let number =
                    exprs.as_number(cells[0]).filter(|number| Sort::Bits(width).has(number))?;
                Some(vec![exprs.number(number.clone(), Sort::Bits(width))])
            }
            (Type::Record(a), Type::Record(b))
                if a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0)) =>
            {
                let field =
                    |(at, place): (usize, _)| self.convert(&a[at].1, &b[at].1, &cells[place]);
                Some(
                    places(a)
                        .into_iter()
                        .enumerate()
                        .map(field)
                        .collect::<Option<Vec<_>>>()?
                        .concat(),
                )
            }
            (Type::Map(a), Type::Map(b))
                if a.key == b.key && a.is_set == b.is_set && a.keys.is_some() =>
            {
                let element = |cells| self.convert(&a.element, &b.element, cells);
                let elements = cells.chunks(a.element.width().max(1)).map(element);
                Some(elements.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => (from.widened() == to.widened()).then(|| cells.into()),
        }
    }

    /// A type for both values, and their cells in it. `span` is that of `b`.
    pub fn unify(
        &mut self,
        a: &Value,
        b: &Value,
        span: Span,
    ) -> Result<(Type, Vec<Expr>, Vec<Expr>)> {
        let ty = match (&a.ty, &b.ty) {
            (a, b) if a == b => a.clone(),
            (first, _) if self.convert(&b.ty, first, &b.cells).is_some() => first.widened(),
            (_, second) if self.convert(&a.ty, second, &a.cells).is_some() => second.widened(),
            (first, _) => first.clone(),
        };
        let (a, b) = (self.coerce(a, &ty, span)?, self.coerce(b, &ty, span)?);
        Ok((ty, a, b))
    }

    pub fn equal(&mut self, ty: &Type, a: &[Expr], b: &[Expr]) -> Expr {
        let exprs = self.exprs;
        match ty {
            Type::Record(fields) if !ty.is_canonical() => {
                let parts = fields.iter().zip(places(fields));
                exprs.and(
                    parts.map(|(field, place)| self.equal(&field.1, &a[place.clone()], &b[place])),
                )
            }
            Type::Map(map) if !ty.is_canonical() => self.for_each_key(map, |this, key| {
                let (a, b) = (this.select(map, a, key), this.select(map, b, key));
                this.equal(&map.element, &a, &b)
            }),
            // Asking for the length is plainer, for solvers and for bounds.
            Type::Sequence(_) if self.default(ty) == b => exprs.equal(self.length(a), exprs.int(0)),
            Type::Data(data) if let Some(tag) = self.lone_constructor(b) => {
                self.is_built_by(data, tag, a)
            }
            _ => self.same_cells(a, b),
        }
    }

    fn lone_constructor(&self, cells: &[Expr]) -> Option<usize> {
        match *self.exprs.op(cells[0]) {
            hence_logic::fol::Op::Construct(_, tag) if self.exprs.operands(cells[0]).is_empty() => {
                Some(tag)
            }
            _ => None,
        }
    }

    pub fn same_cells(&self, a: &[Expr], b: &[Expr]) -> Expr {
        self.exprs.and(a.iter().zip(b).map(|(&a, &b)| self.exprs.equal(a, b)))
    }

    pub fn either(&self, condition: Expr, then: &[Expr], otherwise: &[Expr]) -> Vec<Expr> {
        then.iter().zip(otherwise).map(|(&a, &b)| self.exprs.ite(condition, a, b)).collect()
    }
}
