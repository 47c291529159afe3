//! Machine arithmetic in exact integers. Each value has an interval, so that most stay linear: a sum
//! that may overflow by one round needs a case distinction, and no `mod`.

use hence_logic::fol::{Expr, Exprs, IBig, Op};
use hence_logic::{Arithmetic, Comparison, Interval};

#[derive(Clone, Copy)]
pub struct Number {
    pub expr: Expr,
    pub bounds: Interval,
}

#[derive(Clone, Copy)]
pub struct Calculator<'a>(pub &'a Exprs);

impl Calculator<'_> {
    pub fn constant(self, value: i64) -> Number {
        Number { expr: self.0.int(value), bounds: Interval::point(value) }
    }

    /// An expression whose value is known to be within `bounds`.
    pub fn bounded(self, expr: Expr, bounds: Interval) -> Number {
        let literal = self.0.as_number(expr).and_then(|it| i64::try_from(it.numerator()).ok());
        literal.or(bounds.as_point()).map_or(Number { expr, bounds }, |value| self.constant(value))
    }

    pub fn bit(self, condition: Expr) -> Number {
        self.ite(condition, self.constant(1), self.constant(0))
    }

    pub fn truth(self, a: Number) -> Expr {
        self.0.not(self.is(a, 0))
    }

    pub fn is(self, a: Number, value: i64) -> Expr {
        self.compare(Comparison::Equal, a, self.constant(value))
    }

    pub fn less(self, a: Number, b: Number) -> Expr {
        self.compare(Comparison::Less, a, b)
    }

    pub fn compare(self, op: Comparison, a: Number, b: Number) -> Expr {
        match (a.bounds.compare(op, b.bounds), op) {
            (Some(truth), _) => self.0.bool(truth),
            (None, Comparison::Equal) => self.0.equal(a.expr, b.expr),
            (None, Comparison::Less) => self.0.less(a.expr, b.expr),
        }
    }

    pub fn ite(self, test: Expr, a: Number, b: Number) -> Number {
        match test {
            Expr::TRUE => a,
            Expr::FALSE => b,
            _ => self.bounded(self.0.ite(test, a.expr, b.expr), a.bounds.join(b.bounds)),
        }
    }

    /// `of` the value of `index`, or of the nearest member of `range`.
    pub fn select(self, index: Number, range: Interval, of: impl Fn(i64) -> Number) -> Number {
        let [low, high] =
            [index.bounds.low, index.bounds.high].map(|it| it.clamp(range.low, range.high));
        (low..high).rfold(of(high), |rest, at| self.ite(self.is(index, at), of(at), rest))
    }

    /// `a` for where it is within `range`, and the condition that it is not.
    pub fn confine(self, a: Number, range: Interval) -> (Number, Expr) {
        let [low, high] = [range.low, range.high].map(|it| self.constant(it));
        let strays = self.0.or([self.less(a, low), self.less(high, a)]);
        (a.bounds.meet(range).map_or(low, |bounds| self.bounded(a.expr, bounds)), strays)
    }

    pub fn wrap(self, range: Interval, a: Number) -> Number {
        if range.includes(a.bounds) {
            return a;
        }
        let size = i128::from(range.high) - i128::from(range.low) + 1;
        let rounds = |value: i64| (i128::from(value) - i128::from(range.low)).div_euclid(size);
        let (first, last) = (rounds(a.bounds.low), rounds(a.bounds.high));
        if last - first > 2 {
            return self.bounded(self.congruent(range, a.expr), range);
        }
        let exprs = self.0;
        let lowered = |round: i128| exprs.add(a.expr, exprs.int(-round * size));
        let expr = (first..last).rfold(lowered(last), |rest, round| {
            let end = exprs.int(i128::from(range.high) + round * size);
            exprs.ite(exprs.at_most(a.expr, end), lowered(round), rest)
        });
        self.bounded(expr, range)
    }

    /// The member of `range` that is congruent to any integer.
    fn congruent(self, range: Interval, expr: Expr) -> Expr {
        let (exprs, low) = (self.0, i128::from(range.low));
        let size = exprs.int(i128::from(range.high) - low + 1);
        exprs
            .add(exprs.apply(Op::Modulo, &[exprs.add(expr, exprs.int(-low)), size]), exprs.int(low))
    }

    /// A division by zero has any result.
    pub fn apply(self, op: Arithmetic, a: Number, b: Number) -> Number {
        use Arithmetic::*;
        let (exprs, bounds) = (self.0, a.bounds.apply(op, b.bounds));
        if let Some(value) = bounds.as_point() {
            return self.constant(value);
        }
        let exact = match op {
            Add => exprs.add(a.expr, b.expr),
            Subtract => exprs.subtract(a.expr, b.expr),
            Multiply => exprs.multiply(a.expr, b.expr),
            Quotient | Remainder => return self.divide(op, a, b),
            ShiftLeft | ShiftRight => {
                let distances = Interval::unsigned(6);
                let shifted = |by: i64| match op {
                    ShiftLeft => self.apply(Multiply, a, self.constant(1 << by)),
                    _ => self.halve(a, by as u32),
                };
                return self.select(self.wrap(distances, b), distances, shifted);
            }
            BitAnd | BitOr | BitXor => return self.bitwise(op, a, b, bounds),
        };
        // The analysis of intervals gives up just where a word may overflow.
        self.bounded(
            if bounds == Interval::ALL { self.congruent(bounds, exact) } else { exact },
            bounds,
        )
    }

    fn divide(self, op: Arithmetic, a: Number, b: Number) -> Number {
        let exprs = self.0;
        let divisor = self.ite(self.is(b, 0), self.constant(1), b).expr;
        let euclidean = if op == Arithmetic::Quotient { Op::Quotient } else { Op::Modulo };
        let natural = |dividend| exprs.apply(euclidean.clone(), &[dividend, divisor]);
        let mirrored = exprs.scale(-1, natural(exprs.scale(-1, a.expr)));
        let exact = exprs.ite(self.less(a, self.constant(0)), mirrored, natural(a.expr));
        let bounds = a.bounds.apply(op, b.bounds);
        match a.bounds.low.checked_abs().map(|low| low.max(a.bounds.high)) {
            _ if bounds != Interval::ALL => self.bounded(exact, bounds),
            Some(most) => self.bounded(exact, Interval::new(-most, most)),
            None => self.bounded(self.congruent(bounds, exact), bounds),
        }
    }

    /// Rounds down.
    fn halve(self, a: Number, times: u32) -> Number {
        if times == 0 {
            return a;
        }
        let divisor = self.0.int(IBig::ONE << times as usize);
        let bounds = Interval::new(a.bounds.low >> times, a.bounds.high >> times);
        self.bounded(self.0.apply(Op::Quotient, &[a.expr, divisor]), bounds)
    }

    /// Bit by bit, in two's complement.
    fn bitwise(self, op: Arithmetic, a: Number, b: Number, bounds: Interval) -> Number {
        let exprs = self.0;
        for (value, other) in [(a, b), (b, a)] {
            if let (Arithmetic::BitAnd, Some(mask @ 0..)) = (op, other.bounds.as_point())
                && (mask as u64 + 1).is_power_of_two()
            {
                return self.wrap(Interval::new(0, mask), value);
            }
        }
        let digit = |place: u32| {
            let [x, y] =
                [a, b].map(|it| self.is(self.wrap(Interval::BIT, self.halve(it, place)), 1));
            match op {
                Arithmetic::BitAnd => exprs.and([x, y]),
                Arithmetic::BitOr => exprs.or([x, y]),
                _ => exprs.not(exprs.equal(x, y)),
            }
        };
        let width = i64::BITS - bounds.high.max(!bounds.low).leading_zeros();
        let weights = (0..width).map(|place| (place, 1_i128 << place));
        let sign = (bounds.low < 0).then_some((width, -1 << width));
        let part = |(place, weight)| exprs.ite(digit(place), exprs.int(weight), exprs.int(0));
        let sum = weights.chain(sign).map(part).fold(exprs.int(0), |sum, it| exprs.add(sum, it));
        self.bounded(sum, bounds)
    }
}

#[cfg(test)]
mod tests {
    use hence_logic::fol::{Sort, Valuation, Value};

    use super::*;

    #[test]
    fn results_are_those_of_the_machine_and_within_their_bounds() {
        use Arithmetic::*;
        let (exprs, mut rng) = (Exprs::default(), fastrand::Rng::with_seed(0));
        let calculator = Calculator(&exprs);
        let symbols = ["a", "b"].map(|name| exprs.variable(name, Sort::Int));
        let ops = [
            Add, Subtract, Multiply, Quotient, Remainder, ShiftLeft, ShiftRight, BitAnd, BitOr,
            BitXor,
        ];
        let ends = [i64::MIN, -(1 << 31), -300, -8, -1, 0, 1, 3, 7, 255, 256, 1 << 40, i64::MAX];
        for round in 0..3000 {
            let [x, y, range] = [(); 3].map(|()| {
                let [one, other] = [(); 2].map(|()| Interval::point(rng.choice(ends).unwrap()));
                if rng.u8(..5) == 0 { one } else { one.join(other) }
            });
            let [a, b] =
                [x, y].map(|it| [it.low, it.high, rng.i64(it.low..=it.high)][rng.usize(..3)]);
            let op = ops[round % ops.len()];
            let Some(expected) = op.apply(a, b) else { continue };
            let operands = [(0, x), (1, y)].map(|(at, it)| calculator.bounded(symbols[at], it));
            let result = calculator.apply(op, operands[0], operands[1]);
            let mut valuation =
                Valuation::new(&exprs, symbols.into_iter().zip([a, b].map(Value::number)));
            for (result, expected) in
                [(result, expected), (calculator.wrap(range, result), range.wrap(expected))]
            {
                let context = format!("{a} in {x:?} {op:?} {b} in {y:?}, wrapped into {range:?}");
                assert_eq!(
                    valuation.value(result.expr),
                    Some(Value::number(expected)),
                    "{context}"
                );
                assert!(result.bounds.contains(expected), "{context}");
            }
        }
    }
}
