//! Linear forms and constraints, in a normal form.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_base::{Gcd, UnsignedAbs};
use rustc_hash::FxHashMap;

use super::{Expr, Exprs, Op, RBig, Sort, UBig, Valuation};

/// A sum of multiples of *leaves*: variables, and other numbers that are not linear in their parts.
/// Integer and real leaves may be mixed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear {
    /// No coefficient is 0.
    pub terms: BTreeMap<Expr, RBig>,
    pub constant: RBig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    Equal,
    AtMost,
    Less,
}

/// Compares a linear form with 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Constraint {
    pub linear: Linear,
    pub relation: Relation,
}

impl Linear {
    pub fn constant(constant: impl Into<RBig>) -> Self {
        Self { terms: BTreeMap::new(), constant: constant.into() }
    }

    pub fn leaf(leaf: Expr) -> Self {
        Self { terms: [(leaf, RBig::ONE)].into(), constant: RBig::ZERO }
    }

    pub fn of(exprs: &Exprs, expr: Expr) -> Self {
        Self::of_shared(exprs, expr, &mut FxHashMap::default())
    }

    fn of_shared(exprs: &Exprs, expr: Expr, known: &mut FxHashMap<Expr, Self>) -> Self {
        match (exprs.op(expr), exprs.operands(expr)) {
            (Op::Number(value), _) => Self::constant(value.clone()),
            (Op::ToReal, &[inner]) => Self::of_shared(exprs, inner, known),
            (Op::Multiply, &[factor, inner]) if let Some(factor) = exprs.as_number(factor) => {
                Self::of_shared(exprs, inner, known) * factor
            }
            (Op::Add, _) if let Some(sum) = known.get(&expr) => sum.clone(),
            (Op::Add, parts) => {
                let add = |sum: Self, &part: &Expr| sum + &Self::of_shared(exprs, part, known);
                let sum = parts.iter().fold(Self::default(), add);
                known.insert(expr, sum.clone());
                sum
            }
            _ => Self::leaf(expr),
        }
    }

    pub fn coefficient(&self, leaf: Expr) -> RBig {
        self.terms.get(&leaf).cloned().unwrap_or_default()
    }

    /// Adds `factor` times `other`.
    pub fn add_scaled(&mut self, factor: &RBig, other: &Self) {
        for (&leaf, coefficient) in &other.terms {
            let sum = self.terms.entry(leaf).or_default();
            *sum += factor * coefficient;
            if sum.is_zero() {
                self.terms.remove(&leaf);
            }
        }
        self.constant += factor * &other.constant;
    }

    pub fn substitute(&mut self, leaf: Expr, image: &Self) {
        if let Some(coefficient) = self.terms.remove(&leaf) {
            self.add_scaled(&coefficient, image);
        }
    }

    /// The same without its constant.
    #[must_use]
    pub fn slope(&self) -> Self {
        Self { terms: self.terms.clone(), constant: RBig::ZERO }
    }

    pub fn has_integer_leaves(&self, exprs: &Exprs) -> bool {
        self.terms.keys().all(|&leaf| exprs.sort(leaf) == Sort::Int)
    }

    /// The positive factor that makes the coefficients integers without a common divisor.
    pub fn normaliser(&self) -> RBig {
        let (mut divisor, mut multiple) = (UBig::ZERO, UBig::ONE);
        for coefficient in self.terms.values() {
            divisor = divisor.gcd(coefficient.numerator().unsigned_abs());
            multiple =
                &multiple / (&multiple).gcd(coefficient.denominator()) * coefficient.denominator();
        }
        RBig::from_parts(multiple.into(), divisor.max(UBig::ONE))
    }

    pub fn value(&self, valuation: &mut Valuation) -> Option<RBig> {
        let add = |sum, (&leaf, factor)| Some(sum + valuation.number(leaf)? * factor);
        self.terms.iter().try_fold(self.constant.clone(), add)
    }

    /// # Panics
    /// If `sort` is `Int` and a leaf or a coefficient is not.
    pub fn to_expr(&self, exprs: &Exprs, sort: Sort) -> Expr {
        let lift = |leaf| if sort == Sort::Real { exprs.real(leaf) } else { leaf };
        let terms =
            self.terms.iter().map(|(&leaf, factor)| exprs.scale(factor.clone(), lift(leaf)));
        let parts: Vec<Expr> = terms.chain([exprs.number(self.constant.clone(), sort)]).collect();
        exprs.apply(Op::Add, &parts)
    }
}

impl Add<&Self> for Linear {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        self.add_scaled(&RBig::ONE, other);
        self
    }
}

impl Sub<&Self> for Linear {
    type Output = Self;

    fn sub(mut self, other: &Self) -> Self {
        self.add_scaled(&RBig::NEG_ONE, other);
        self
    }
}

impl Mul<&RBig> for Linear {
    type Output = Self;

    fn mul(mut self, factor: &RBig) -> Self {
        if factor.is_zero() {
            return Self::default();
        }
        self.terms.values_mut().chain([&mut self.constant]).for_each(|part| *part *= factor);
        self
    }
}

impl Neg for Linear {
    type Output = Self;

    fn neg(self) -> Self {
        self * &RBig::NEG_ONE
    }
}

impl Constraint {
    pub fn new(linear: Linear, relation: Relation) -> Self {
        Self { linear, relation }
    }

    /// A comparison of numbers, or a negated inequality.
    pub fn of(exprs: &Exprs, literal: Expr) -> Option<Self> {
        let (relation, a, b) = match (exprs.op(literal), exprs.operands(literal)) {
            (Op::Not, &[inner]) => return Self::of(exprs, inner)?.negated(),
            (Op::Equal, &[a, b]) if exprs.sort(a).is_numeric() => (Relation::Equal, a, b),
            (Op::AtMost, &[a, b]) => (Relation::AtMost, a, b),
            (Op::Less, &[a, b]) => (Relation::Less, a, b),
            _ => return None,
        };
        Some(Self::new(Linear::of(exprs, a) - &Linear::of(exprs, b), relation))
    }

    /// `None` for an equation.
    pub fn negated(self) -> Option<Self> {
        let relation = match self.relation {
            Relation::Equal => return None,
            Relation::AtMost => Relation::Less,
            Relation::Less => Relation::AtMost,
        };
        Some(Self::new(-self.linear, relation))
    }

    /// Whether it holds where its linear form has this value.
    pub fn admits(&self, value: &RBig) -> bool {
        match self.relation {
            Relation::Equal => value.is_zero(),
            Relation::AtMost => *value <= RBig::ZERO,
            Relation::Less => *value < RBig::ZERO,
        }
    }

    /// An equivalent one, whose coefficients are integers without a common divisor. Over the
    /// integers it is tight and not strict. An equation starts with a positive coefficient.
    #[must_use]
    pub fn normalised(self, exprs: &Exprs) -> Self {
        let Self { linear, mut relation } = self;
        let starts_negative = linear.terms.values().next().is_some_and(|first| *first < RBig::ZERO);
        let factor = linear.normaliser();
        let mut linear =
            linear * &if relation == Relation::Equal && starts_negative { -factor } else { factor };
        if linear.has_integer_leaves(exprs) {
            match relation {
                Relation::Equal if !linear.constant.is_int() => linear = Linear::constant(1),
                Relation::Equal => {}
                Relation::AtMost => linear.constant = linear.constant.ceil().into(),
                Relation::Less => {
                    (linear.constant, relation) =
                        ((linear.constant.floor() + 1u8).into(), Relation::AtMost);
                }
            }
        }
        Self { linear, relation }
    }

    /// Equivalent constraints become the same expression, with no negative coefficient.
    pub fn to_expr(&self, exprs: &Exprs) -> Expr {
        let Self { mut linear, mut relation } = self.clone().normalised(exprs);
        let sort = if linear.has_integer_leaves(exprs) { Sort::Int } else { Sort::Real };
        if sort == Sort::Int && relation == Relation::AtMost && linear.constant.is_one() {
            (linear.constant, relation) = (RBig::ZERO, Relation::Less);
        }
        let mut left = linear.slope();
        left.terms.retain(|_, coefficient| *coefficient > RBig::ZERO);
        if left.terms.is_empty() {
            left.constant = linear.constant.clone();
        }
        let right = left.clone() - &linear;
        let op = match relation {
            Relation::Equal => Op::Equal,
            Relation::AtMost => Op::AtMost,
            Relation::Less => Op::Less,
        };
        exprs.apply(op, &[left.to_expr(exprs, sort), right.to_expr(exprs, sort)])
    }
}
