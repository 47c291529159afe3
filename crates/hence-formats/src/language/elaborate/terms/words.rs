//! Bits of an open width, which are the integers that they spell.

use hence_logic::fol::{Definition, Expr, Op, Sort, SymbolId};

use crate::language::elaborate::Elaborator;
use crate::language::syntax::Binary;

/// The recursive functions that have been needed so far.
#[derive(Default)]
pub struct WordFunctions {
    power: Option<SymbolId>,
    and: Option<SymbolId>,
}

impl Elaborator<'_> {
    pub(super) fn wrapped(&mut self, number: Expr, width: Expr) -> Expr {
        self.exprs.apply(Op::Modulo, &[number, self.power(width)])
    }

    /// One of the operators that only bits have.
    pub(super) fn bitwise(&mut self, operator: Binary, x: Expr, y: Expr, width: Expr) -> Expr {
        let exprs = self.exprs;
        let shifted = match operator {
            Binary::ShiftLeft => {
                let product = exprs.multiply(x, self.power(y));
                self.wrapped(product, width)
            }
            Binary::ShiftRight => exprs.apply(Op::Quotient, &[x, self.power(y)]),
            Binary::BitAnd => return self.common_bits(x, y),
            _ => {
                let twice = if operator == Binary::BitXor { 2 } else { 1 };
                return exprs.subtract(exprs.add(x, y), exprs.scale(twice, self.common_bits(x, y)));
            }
        };
        exprs.ite(exprs.less(y, width), shifted, exprs.int(0))
    }

    /// In two's complement.
    pub(super) fn signed_word(&mut self, x: Expr, width: Expr) -> Expr {
        let (exprs, power) = (self.exprs, self.power(width));
        exprs.ite(exprs.less(exprs.scale(2, x), power), x, exprs.subtract(x, power))
    }

    /// 2 to the power of `exponent`.
    pub fn power(&mut self, exponent: Expr) -> Expr {
        let exprs = self.exprs;
        let symbol = self.words.power.unwrap_or_else(|| {
            self.recursive("power2", ["n"], |[n], call| {
                let half = call([exprs.add(n, exprs.int(-1))]);
                exprs.ite(exprs.at_most(n, exprs.int(0)), exprs.int(1), exprs.scale(2, half))
            })
        });
        exprs.apply(Op::Apply(*self.words.power.insert(symbol)), &[exponent])
    }

    fn common_bits(&mut self, x: Expr, y: Expr) -> Expr {
        let exprs = self.exprs;
        let by_two = |op: Op, number| exprs.apply(op, &[number, exprs.int(2)]);
        let symbol = self.words.and.unwrap_or_else(|| {
            self.recursive("common_bits", ["a", "b"], |[a, b], call| {
                let lowest = exprs.equal(by_two(Op::Modulo, a), exprs.int(1));
                let lowest = exprs.ite(lowest, by_two(Op::Modulo, b), exprs.int(0));
                let higher = exprs.scale(2, call([a, b].map(|it| by_two(Op::Quotient, it))));
                exprs.ite(exprs.at_most(a, exprs.int(0)), exprs.int(0), exprs.add(higher, lowest))
            })
        });
        // In one order, so that the operators plainly commute.
        exprs.apply(Op::Apply(*self.words.and.insert(symbol)), &[x.min(y), x.max(y)])
    }

    /// A function on integers, whose `body` is given its parameters and a way to call it.
    fn recursive<const N: usize>(
        &self,
        name: &str,
        parameters: [&str; N],
        body: impl FnOnce([Expr; N], &dyn Fn([Expr; N]) -> Expr) -> Expr,
    ) -> SymbolId {
        let exprs = self.exprs;
        let symbol = exprs.declare(name, vec![Sort::Int; N], Sort::Int);
        let parameters = parameters.map(|name| exprs.variable(name, Sort::Int));
        let body = body(parameters, &|arguments| exprs.apply(Op::Apply(symbol), &arguments));
        let definition = Definition { parameters: parameters.into(), body };
        exprs.symbol(symbol).definition.get_or_init(|| definition);
        symbol
    }
}
