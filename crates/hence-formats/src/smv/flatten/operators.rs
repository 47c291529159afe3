//! The operators on numbers and words.

use hence_logic::fol::{BitOp, Expr, IBig, Op, Sort};
use hence_logic::{Diagnostic, Span};

use super::Flattener;
use super::faults::Cause;
use super::values::{Value, map_leaves, width};
use crate::smv::{Result, limits};

/// The most machine words in the factors of a constant product. Each squaring doubles them.
const MOST_WORDS: usize = 1 << 12;

impl Flattener<'_> {
    pub(super) fn bits(&self, op: BitOp, operands: &[Expr]) -> Expr {
        self.exprs.apply(Op::Bits(op), operands)
    }

    pub(super) fn word(&self, value: &Value, span: Span) -> Result<(Expr, bool)> {
        match *value {
            Value::Word(word, is_signed) => Ok((word, is_signed)),
            _ => Err(self.mismatch("a word", value, span)),
        }
    }

    /// A word stands for its value.
    pub(super) fn as_integer(&mut self, value: &Value, span: Span) -> Result<Expr> {
        let &Value::Word(word, is_signed) = value else { return self.whole_number(value, span) };
        let (exprs, unsigned) = (self.exprs, self.bits(BitOp::ToInt, &[word]));
        if !is_signed {
            return Ok(unsigned);
        }
        let is_negative = self.bits(BitOp::SignedLess, &[word, exprs.number(0, exprs.sort(word))]);
        let modulus = IBig::ONE << width(exprs, word) as usize;
        Ok(exprs.ite(is_negative, exprs.add(unsigned, exprs.int(-modulus)), unsigned))
    }

    pub(super) fn unary(&mut self, operator: &str, a: &Value, span: Span) -> Result<Value> {
        Ok(match (operator, a) {
            ("!", &Value::Word(a, is_signed)) => {
                Value::Word(self.bits(BitOp::Not, &[a]), is_signed)
            }
            ("-", &Value::Word(a, is_signed)) => {
                Value::Word(self.bits(BitOp::Negate, &[a]), is_signed)
            }
            ("!", _) => Value::Bool(self.exprs.not(self.truth(a, span).map_err(|error| {
                error.with_help("`!` binds more tightly than `=`, so write `!(a = b)`")
            })?)),
            ("-", _) => Value::Number(self.exprs.scale(-1, self.number(a, span)?)),
            _ => Value::Number(self.number(a, span)?),
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: &str,
        a: &Value,
        b: &Value,
        span: Span,
    ) -> Result<Value> {
        let exprs = self.exprs;
        Ok(Value::Bool(match (operator, a) {
            ("=", _) => self.equal(a, b, span)?,
            ("!=", _) => exprs.not(self.equal(a, b, span)?),
            ("in", _) => self.is_in(a, b, span)?,
            (">", _) => return self.binary("<", b, a, span),
            (">=", _) => return self.binary("<=", b, a, span),
            ("<<" | ">>", _) => return self.shift(operator, a, b, span),
            ("::", _) => {
                let (a, b) = (self.word(a, span)?.0, self.word(b, span)?.0);
                limits::WIDTH.check((width(exprs, a) + width(exprs, b)) as usize, span)?;
                return Ok(Value::Word(self.bits(BitOp::Concatenate, &[a, b]), false));
            }
            (_, Value::Word(..)) => return self.on_words(operator, a, b, span),
            ("<->" | "xnor", _) => exprs.equal(self.truth(a, span)?, self.truth(b, span)?),
            ("xor", _) => exprs.not(exprs.equal(self.truth(a, span)?, self.truth(b, span)?)),
            _ => return self.on_numbers(operator, a, b, span),
        }))
    }

    fn on_numbers(&mut self, operator: &str, a: &Value, b: &Value, span: Span) -> Result<Value> {
        let (exprs, [x, y]) = (self.exprs, self.numbers(a, b, span)?);
        let size = |it| {
            exprs.as_number(it).map_or(0, |it| {
                it.numerator().as_sign_words().1.len() + it.denominator().as_words().len()
            })
        };
        if size(x) + size(y) > MOST_WORDS {
            return Err(Diagnostic::at(span, limits::DIGITS.exceeded()));
        }
        let result = match (operator, exprs.sort(x)) {
            ("<", _) => exprs.less(x, y),
            ("<=", _) => exprs.at_most(x, y),
            ("+", _) => exprs.add(x, y),
            ("-", _) => exprs.subtract(x, y),
            ("*", _) => exprs.multiply(x, y),
            ("/", Sort::Real) => self.divide(Op::Divide, x, y, span),
            ("/", _) => self.divide(Op::Quotient, x, y, span),
            (_, Sort::Int) => self.divide(Op::Modulo, x, y, span),
            _ => return Err(Diagnostic::at(span, "`mod` does not apply to real numbers")),
        };
        Ok(Value::of(exprs, result, false))
    }

    /// Integers are rounded towards 0, as in C. Each division gets a guard of its own against 0,
    /// which is what lets it become gates.
    fn divide(&mut self, op: Op, a: Expr, b: Expr, span: Span) -> Expr {
        let (exprs, zero) = (self.exprs, self.exprs.number(0, self.exprs.sort(a)));
        self.fault(exprs.equal(b, zero), Cause::Division, span);
        let by = |a: Expr| {
            map_leaves(exprs, b, |b| {
                exprs.ite(exprs.equal(b, zero), zero, exprs.apply(op.clone(), &[a, b]))
            })
        };
        let is_negative = exprs.less(a, zero);
        if op == Op::Divide || !self.oracle.is_possible(is_negative) {
            return by(a);
        }
        exprs.ite(is_negative, exprs.scale(-1, by(exprs.scale(-1, a))), by(a))
    }

    fn on_words(&mut self, operator: &str, a: &Value, b: &Value, span: Span) -> Result<Value> {
        use BitOp::*;
        let (exprs, (x, is_signed)) = (self.exprs, self.word(a, span)?);
        let y = match *b {
            Value::Word(y, also) if also == is_signed && exprs.sort(x) == exprs.sort(y) => y,
            _ => return Err(self.incompatible(a, b, span)),
        };
        if matches!(operator, "/" | "mod") {
            self.fault(exprs.equal(y, exprs.number(0, exprs.sort(y))), Cause::Division, span);
        }
        let either = |unsigned, signed| if is_signed { signed } else { unsigned };
        let apply = |op| self.bits(op, &[x, y]);
        let result = match operator {
            "<" => apply(either(Less, SignedLess)),
            "<=" => exprs.not(self.bits(either(Less, SignedLess), &[y, x])),
            "&" => apply(And),
            "|" => apply(Or),
            "xor" => apply(Xor),
            "xnor" | "<->" => self.bits(Not, &[apply(Xor)]),
            "->" => self.bits(Or, &[self.bits(Not, &[x]), y]),
            "+" => apply(Add),
            "-" => apply(Subtract),
            "*" => apply(Multiply),
            "/" => apply(either(Quotient, SignedQuotient)),
            _ => apply(either(Remainder, SignedRemainder)),
        };
        Ok(Value::of(exprs, result, is_signed))
    }

    fn shift(&mut self, operator: &str, a: &Value, b: &Value, span: Span) -> Result<Value> {
        let (exprs, (word, is_signed)) = (self.exprs, self.word(a, span)?);
        let (length, by) = (width(exprs, word), self.as_integer(b, span)?);
        // Solvers do best if words are not mixed with integers.
        let (is_wrong, distance) = match *b {
            Value::Word(by, false) => {
                let most = exprs
                    .sort(by)
                    .has(&length.into())
                    .then(|| exprs.number(length, exprs.sort(by)));
                let is_wide = most.map_or(Expr::FALSE, |most| self.bits(BitOp::Less, &[most, by]));
                (is_wide, self.resize(by, false, length))
            }
            _ => (
                exprs.or([exprs.less(by, exprs.int(0)), exprs.less(exprs.int(length), by)]),
                self.bits(BitOp::FromInt(length), &[by]),
            ),
        };
        self.fault(is_wrong, Cause::Shift, span);
        let op = match (operator, is_signed) {
            ("<<", _) => BitOp::ShiftLeft,
            (_, false) => BitOp::ShiftRight,
            (_, true) => BitOp::SignedShiftRight,
        };
        Ok(Value::Word(self.bits(op, &[word, distance]), is_signed))
    }

    pub(super) fn select_bits(
        &self,
        value: &Value,
        high: u32,
        low: u32,
        span: Span,
    ) -> Result<Value> {
        let word = self.word(value, span)?.0;
        if low > high || high >= width(self.exprs, word) {
            let message = format!("{} has no bits [{high}:{low}]", value.describe(self.exprs));
            return Err(Diagnostic::at(span, message));
        }
        Ok(Value::Word(self.bits(BitOp::Extract { high, low }, &[word]), false))
    }

    /// A signed word keeps its sign, also when it shrinks.
    pub(super) fn resize(&self, word: Expr, is_signed: bool, new: u32) -> Expr {
        let old = width(self.exprs, word);
        let part = |high, low| self.bits(BitOp::Extract { high, low }, &[word]);
        match is_signed {
            _ if new == old => word,
            false if new > old => self.bits(BitOp::ZeroExtend(new - old), &[word]),
            true if new > old => self.bits(BitOp::SignExtend(new - old), &[word]),
            false => part(new - 1, 0),
            true if new == 1 => part(old - 1, old - 1),
            true => self.bits(BitOp::Concatenate, &[part(old - 1, old - 1), part(new - 2, 0)]),
        }
    }
}
