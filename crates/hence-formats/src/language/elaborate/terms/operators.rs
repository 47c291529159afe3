//! Comparisons and arithmetic.

use hence_logic::Span;
use hence_logic::fol::{BitOp, Expr, Op, Sort};

use crate::language::elaborate::values::{INT, Type, Value, require_values};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse};
use crate::language::limits;
use crate::language::syntax::{Binary, Term, TermKind};

impl<'a> Elaborator<'a> {
    pub(super) fn unary(&mut self, is_minus: bool, value: Value, span: Span) -> Result<Value> {
        let (exprs, first) = (self.exprs, value.cells.first().copied().unwrap_or(Expr::FALSE));
        let cell = match (&value.ty, is_minus) {
            (Type::Int(..) | Type::Real, true) => exprs.scale(-1, first),
            (Type::Bits(_), _) => {
                exprs.apply(Op::Bits(if is_minus { BitOp::Negate } else { BitOp::Not }), &[first])
            }
            (&Type::Word(width), _) => {
                self.carried(exprs.subtract(exprs.int(i32::from(is_minus) - 1), first), width)
            }
            _ => {
                return Err(self
                    .mismatch(if is_minus { "a number" } else { "bits" }, &value, span)
                    .into());
            }
        };
        Ok(Value { ty: value.ty.widened(), cells: vec![cell], ..value })
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        left: &'a Term,
        right: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<Value> {
        use Binary::*;
        let exprs = self.exprs;
        let truth = match operator {
            Implies => {
                let premise = self.condition(left, scope)?;
                exprs.implies(premise, self.only_if(premise, |this| this.condition(right, scope))?)
            }
            Iff => exprs.equal(self.condition(left, scope)?, self.condition(right, scope)?),
            In => self.membership(left, right, scope)?,
            Equal | Unequal => {
                let (a, b) = self.operands(left, right, scope, None)?;
                if let Some(truth) = self.on_classes(operator, &a, &b, right.span)? {
                    return Ok(truth);
                }
                require_values(&a.ty, left.span)?;
                let (ty, a, b) = self.unify(&a, &b, right.span)?;
                let equal = self.equal(&ty, &a, &b);
                if operator == Equal { equal } else { exprs.not(equal) }
            }
            Less | AtMost | Greater | AtLeast => {
                let (a, b) = self.operands(left, right, scope, None)?;
                if let Some(truth) = self.on_classes(operator, &a, &b, right.span)? {
                    return Ok(truth);
                }
                let (ty, x, y) = self.unify(&a, &b, right.span)?;
                let (x, y) = if matches!(operator, Less | AtMost) { (x, y) } else { (y, x) };
                let ordered = self.ordered(matches!(operator, Less | Greater), &ty, &x, &y);
                ordered.ok_or_else(|| self.mismatch("a number, bits or a set", &a, left.span))?
            }
            Concatenate => return self.concatenation(left, right, scope, hint),
            Add | Subtract if let TermKind::Set(items) = &*right.kind => {
                let set = self.term_or_class(left, scope, hint)?;
                return self.with_members(set, items, operator == Add, scope, left.span);
            }
            _ => {
                let (a, b) = self.operands(left, right, scope, hint)?;
                return match self.on_classes(operator, &a, &b, right.span)? {
                    Some(class) => Ok(class),
                    None => self.arithmetic(operator, &a, &b, left.span, right.span),
                };
            }
        };
        Ok(Value::truth(truth))
    }

    /// Both, of which a literal takes its type from the other. They may be classes.
    fn operands(
        &mut self,
        left: &'a Term,
        right: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<(Value, Value)> {
        let is_literal =
            matches!(*left.kind, TermKind::List(_) | TermKind::Set(_) | TermKind::Record(_));
        let (first, second) = if is_literal { (right, left) } else { (left, right) };
        let a = self.term_or_class(first, scope, hint)?;
        let b = self.term_or_class(second, scope, hint.or(Some(&a.ty.widened())))?;
        Ok(if is_literal { (b, a) } else { (a, b) })
    }

    /// `None` if the type has no order.
    pub(super) fn ordered(
        &mut self,
        is_strict: bool,
        ty: &Type,
        a: &[Expr],
        b: &[Expr],
    ) -> Option<Expr> {
        let exprs = self.exprs;
        let below = |a: &[Expr], b: &[Expr]| exprs.apply(Op::Bits(BitOp::Less), &[a[0], b[0]]);
        Some(match ty {
            Type::Int(..) | Type::Real | Type::Word(_) if is_strict => exprs.less(a[0], b[0]),
            Type::Int(..) | Type::Real | Type::Word(_) => exprs.at_most(a[0], b[0]),
            Type::Bits(_) if is_strict => below(a, b),
            Type::Bits(_) => exprs.not(below(b, a)),
            _ => {
                let set = ty.as_set()?;
                let is_subset = self.for_each_key(set, |this, key| {
                    exprs.implies(this.select(set, a, key)[0], this.select(set, b, key)[0])
                });
                exprs.and(
                    [is_subset]
                        .into_iter()
                        .chain(is_strict.then(|| exprs.not(self.same_cells(a, b)))),
                )
            }
        })
    }

    fn arithmetic(
        &mut self,
        operator: Binary,
        a: &Value,
        b: &Value,
        left: Span,
        right: Span,
    ) -> Result<Value> {
        use Binary::*;
        let exprs = self.exprs;
        let is_ring = matches!(operator, Add | Subtract | Multiply);
        let is_number = matches!(a.ty, Type::Int(..) | Type::Real) || a.ty.is_bits();
        if !(is_number || is_ring && a.ty.as_set().is_some()) {
            let expected =
                if is_ring || matches!(operator, Divide | Modulo) { "a number" } else { "bits" };
            return Err(self.mismatch(expected, a, left).into());
        }
        let (ty, x, y) = self.unify(a, b, right)?;
        if ty.as_set().is_some() {
            let combine = |(&x, &y): (&Expr, &Expr)| match operator {
                Add => exprs.or([x, y]),
                Subtract => exprs.and([x, exprs.not(y)]),
                _ => exprs.and([x, y]),
            };
            return Ok(Value::new(ty, x.iter().zip(&y).map(combine).collect()));
        }
        let (x, y) = (x[0], y[0]);
        if matches!(operator, Divide | Modulo) {
            self.require_nonzero(y, right);
        }
        let cell = match (&ty, operator) {
            (Type::Bits(_), _) => exprs.apply(Op::Bits(bit_operator(operator)), &[x, y]),
            (_, Add) => exprs.add(x, y),
            (_, Subtract) => exprs.subtract(x, y),
            (_, Multiply) => exprs.multiply(x, y),
            (Type::Real, Divide) => exprs.apply(Op::Divide, &[x, y]),
            (Type::Real, Modulo) => return refuse(right, "`%` needs integers, not reals"),
            (_, Divide) => exprs.apply(Op::Quotient, &[x, y]),
            (_, Modulo) => exprs.apply(Op::Modulo, &[x, y]),
            (&Type::Word(width), _) => self.bitwise(operator, x, y, width),
            _ => return Err(self.mismatch("bits", a, left).into()),
        };
        self.require_short(cell, right)?;
        Ok(match ty {
            Type::Word(width) if operator == Multiply => {
                Value::scalar(ty, self.wrapped(cell, width))
            }
            Type::Word(width) if is_ring => Value::scalar(ty, self.carried(cell, width)),
            Type::Int(..) => {
                let is_rounded = operator == Divide || a.is_rounded || b.is_rounded;
                Value { is_rounded, ..Value::scalar(INT, cell) }
            }
            _ => Value::scalar(ty, cell),
        })
    }

    /// Repeated squaring would fill the memory.
    fn require_short(&self, cell: Expr, span: Span) -> Result<()> {
        let parts = self.exprs.operands(cell);
        let numbers = [&cell].into_iter().chain(parts.first()).chain(parts.last());
        for number in numbers.filter_map(|&part| self.exprs.as_number(part)) {
            let words = number
                .numerator()
                .as_sign_words()
                .1
                .len()
                .max(number.denominator().as_words().len());
            limits::WIDTH.check(words * 32, span)?;
        }
        Ok(())
    }

    pub(super) fn require_nonzero(&mut self, divisor: Expr, span: Span) {
        let is_zero = self.exprs.equal(divisor, self.exprs.number(0, self.exprs.sort(divisor)));
        self.fault_unless(self.exprs.not(is_zero), "division by zero".into(), span);
    }

    fn concatenation(
        &mut self,
        left: &'a Term,
        right: &'a Term,
        scope: &Scope<'a>,
        hint: Option<&Type>,
    ) -> Result<Value> {
        let (a, b) = self.operands(left, right, scope, hint.filter(|hint| !hint.is_bits()))?;
        match (&a.ty, &b.ty) {
            (high, low) if high.is_bits() && low.is_bits() => {
                if matches!(*right.kind, TermKind::Integer(_)) {
                    return refuse(right.span, "a number has no width; write it as `bits[4](1)`");
                }
                let (Type::Bits(high), Type::Bits(low)) = (high, low) else {
                    return self.joined(&a, &b, right.span);
                };
                limits::WIDTH.check((high + low) as usize, right.span)?;
                Ok(self.bits(BitOp::Concatenate, &[a.cells[0], b.cells[0]]))
            }
            (Type::Sequence(_), _) => {
                let (ty, a, b) = self.unify(&a, &b, right.span)?;
                Ok(Value::new(ty, self.concatenate(&a, &b)))
            }
            (high, _) if high.is_bits() => Err(self.mismatch("bits", &b, right.span).into()),
            _ => Err(self.mismatch("a sequence or bits", &a, left.span).into()),
        }
    }

    pub(super) fn bits(&self, operator: BitOp, operands: &[Expr]) -> Value {
        let cell = self.exprs.apply(Op::Bits(operator), operands);
        let ty = match self.exprs.sort(cell) {
            Sort::Bits(width) => Type::Bits(width),
            Sort::Bool => Type::Bool,
            _ => INT,
        };
        Value::scalar(ty, cell)
    }
}

fn bit_operator(operator: Binary) -> BitOp {
    match operator {
        Binary::BitOr => BitOp::Or,
        Binary::BitXor => BitOp::Xor,
        Binary::BitAnd => BitOp::And,
        Binary::ShiftLeft => BitOp::ShiftLeft,
        Binary::ShiftRight => BitOp::ShiftRight,
        Binary::Add => BitOp::Add,
        Binary::Subtract => BitOp::Subtract,
        Binary::Multiply => BitOp::Multiply,
        Binary::Divide => BitOp::Quotient,
        Binary::Modulo => BitOp::Remainder,
        _ => unreachable!("the other operators are no arithmetic"),
    }
}
