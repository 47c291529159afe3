//! The functions that bits of an open width need, as the integers that they spell.

use hence_logic::fol::{Definition, Expr, Exprs, Op, Sort, SymbolId};

/// Those that have been needed so far.
#[derive(Default)]
pub struct WordFunctions {
    power: Option<SymbolId>,
    and: Option<SymbolId>,
}

impl WordFunctions {
    /// 2 to the power of `exponent`.
    pub fn power(&mut self, exprs: &Exprs, exponent: Expr) -> Expr {
        let symbol = self.power.unwrap_or_else(|| {
            Self::recursive(exprs, "power2", ["n"], |[n], call| {
                let half = call([exprs.add(n, exprs.int(-1))]);
                exprs.ite(exprs.at_most(n, exprs.int(0)), exprs.int(1), exprs.scale(2, half))
            })
        });
        exprs.apply(Op::Apply(*self.power.insert(symbol)), &[exponent])
    }

    pub fn common_bits(&mut self, exprs: &Exprs, x: Expr, y: Expr) -> Expr {
        let by_two = |op: Op, number| exprs.apply(op, &[number, exprs.int(2)]);
        let symbol = self.and.unwrap_or_else(|| {
            Self::recursive(exprs, "common_bits", ["a", "b"], |[a, b], call| {
                let lowest = exprs.equal(by_two(Op::Modulo, a), exprs.int(1));
                let lowest = exprs.ite(lowest, by_two(Op::Modulo, b), exprs.int(0));
                let higher = exprs.scale(2, call([a, b].map(|it| by_two(Op::Quotient, it))));
                exprs.ite(exprs.at_most(a, exprs.int(0)), exprs.int(0), exprs.add(higher, lowest))
            })
        });
        // In one order, so that the operators plainly commute.
        exprs.apply(Op::Apply(*self.and.insert(symbol)), &[x.min(y), x.max(y)])
    }

    /// A function on integers, whose `body` is given its parameters and a way to call it.
    fn recursive<const N: usize>(
        exprs: &Exprs,
        name: &str,
        parameters: [&str; N],
        body: impl FnOnce([Expr; N], &dyn Fn([Expr; N]) -> Expr) -> Expr,
    ) -> SymbolId {
        let symbol = exprs.declare(name, vec![Sort::Int; N], Sort::Int);
        let parameters = parameters.map(|name| exprs.variable(name, Sort::Int));
        let body = body(parameters, &|arguments| exprs.apply(Op::Apply(symbol), &arguments));
        let definition = Definition { parameters: parameters.into(), body };
        exprs.symbol(symbol).definition.get_or_init(|| definition);
        symbol
    }
}
