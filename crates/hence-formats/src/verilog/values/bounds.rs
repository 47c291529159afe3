//! Widths and indices: integers over the open parameters, and what is plain about them without a solver.

use hence_logic::fol::{Expr, Exprs, IBig, Linear, Op, RBig, Sort};
use hence_model::system::Range;
use rustc_hash::FxHashMap;

pub struct Bounds<'a> {
    exprs: &'a Exprs,
    /// The least value of each open parameter.
    pub lows: FxHashMap<Expr, i64>,
    /// Of the index of each family.
    pub ranges: FxHashMap<Expr, Range>,
    /// The two that each term made by [`Self::max`] is the greater of.
    pub maxima: FxHashMap<Expr, [Expr; 2]>,
}

impl<'a> Bounds<'a> {
    pub fn new(exprs: &'a Exprs) -> Self {
        Self {
            exprs,
            lows: Default::default(),
            ranges: Default::default(),
            maxima: Default::default(),
        }
    }

    pub fn fixed(&self, term: Expr) -> Option<i64> {
        i64::try_from(self.exprs.as_number(term)?.numerator()).ok()
    }

    fn normal(&self, term: Expr) -> Expr {
        if self.exprs.is_literal(term) {
            term
        } else {
            Linear::of(self.exprs, term).to_expr(self.exprs, Sort::Int)
        }
    }

    pub fn sum(&self, a: Expr, b: Expr) -> Expr {
        self.normal(self.exprs.add(a, b))
    }

    pub fn plus(&self, a: Expr, b: i64) -> Expr {
        self.sum(a, self.exprs.int(b))
    }

    pub fn difference(&self, a: Expr, b: Expr) -> Expr {
        self.normal(self.exprs.subtract(a, b))
    }

    pub fn product(&self, a: Expr, b: Expr) -> Expr {
        self.normal(self.exprs.multiply(a, b))
    }

    pub fn max(&mut self, a: Expr, b: Expr) -> Expr {
        let greater = if a == b { a } else { self.exprs.ite(self.at_most(a, b), b, a) };
        if greater != a && greater != b {
            self.maxima.insert(greater, [a, b]);
        }
        greater
    }

    /// A value that `term` is never below.
    pub fn least(&self, term: Expr) -> Option<IBig> {
        if let Some(pair) = self.maxima.get(&term) {
            return pair.iter().filter_map(|&it| self.least(it)).max();
        }
        let mut linear = Linear::of(self.exprs, term);
        for (&index, range) in &self.ranges {
            let end = if linear.coefficient(index) > RBig::ZERO { range.first } else { range.last };
            linear.substitute(index, &Linear::of(self.exprs, end));
        }
        let mut parts = linear.terms.iter().map(|(leaf, factor)| {
            Some(factor * RBig::from(*self.lows.get(leaf)?)).filter(|_| *factor > RBig::ZERO)
        });
        Some(parts.try_fold(linear.constant.clone(), |all, it| Some(all + it?))?.floor())
    }

    pub fn is_at_most(&self, a: Expr, b: Expr) -> bool {
        match (
            self.exprs.as_number(a).zip(self.exprs.as_number(b)),
            self.maxima.get(&a),
            self.maxima.get(&b),
        ) {
            (Some((a, b)), ..) => a <= b,
            (_, Some(pair), _) => pair.iter().all(|&it| self.is_at_most(it, b)),
            (.., Some(pair)) => pair.iter().any(|&it| self.is_at_most(a, it)),
            _ => self.least(self.exprs.subtract(b, a)).is_some_and(|it| it >= IBig::ZERO),
        }
    }

    /// A constant where that is plain.
    pub fn at_most(&self, a: Expr, b: Expr) -> Expr {
        match () {
            _ if self.is_at_most(a, b) => Expr::TRUE,
            _ if self.is_at_most(self.plus(b, 1), a) => Expr::FALSE,
            _ => self.exprs.at_most(a, b),
        }
    }

    pub fn less(&self, a: Expr, b: Expr) -> Expr {
        Some(self.at_most(self.plus(a, 1), b))
            .filter(|&it| self.exprs.is_literal(it))
            .unwrap_or_else(|| self.exprs.less(a, b))
    }

    pub fn equal(&self, a: Expr, b: Expr) -> Expr {
        let plain = self.exprs.and([self.at_most(a, b), self.at_most(b, a)]);
        if self.exprs.is_literal(plain) { plain } else { self.exprs.equal(a, b) }
    }

    pub fn contains(&self, range: Range, value: Expr) -> Expr {
        match range.first == range.last {
            true => self.equal(value, range.first),
            false => {
                self.exprs.and([self.at_most(range.first, value), self.at_most(value, range.last)])
            }
        }
    }

    pub fn span(&self, first: Expr, count: Expr) -> Range {
        Range { first, last: self.plus(self.sum(first, count), -1) }
    }

    /// Whether it is the same all through a run.
    pub fn is_constant(&self, term: Expr) -> bool {
        self.exprs.is_literal(term)
            || self
                .exprs
                .free_variables([term])
                .iter()
                .all(|it| self.lows.contains_key(it) || self.ranges.contains_key(it))
    }

    /// Whether it is modest arithmetic on parameters, which is taken not to overflow an `integer`.
    pub fn is_modest(&self, term: Expr) -> bool {
        let is_modest = |part: Expr| match self.exprs.op(part) {
            Op::Number(_) => self.fixed(part).is_some_and(|it| it.unsigned_abs() <= 1 << 16),
            Op::Apply(_) => self.exprs.operands(part).is_empty(),
            op => !matches!(op, Op::Bits(_)),
        };
        self.is_constant(term) && self.exprs.subexpressions([term]).into_iter().all(is_modest)
    }
}
