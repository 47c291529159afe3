//! Linear equalities (Karr 1976) and linear congruences (Granger 1991). A state that breaks an
//! equality costs one of them, and one that breaks a congruence makes a modulus smaller.

use dashu_base::{Gcd, RemEuclid, UnsignedAbs};
use hence_logic::fol::{
    Constraint, Expr, Exprs, IBig, Linear, Op, RBig, Relation, Sort, UBig, Valuation,
};

use super::Summary;

pub struct Affine {
    /// Until the first state arrives. They need not be variables.
    terms: Vec<Expr>,
    /// Forms that are 0.
    equalities: Vec<Linear>,
    /// Forms that are whole numbers, over integer terms.
    congruences: Vec<Linear>,
    /// Only moduli that divide this are told, since large ones are slow and rarely last.
    period: UBig,
}

impl Affine {
    pub fn equalities(terms: Vec<Expr>) -> Self {
        Self::congruences(terms, UBig::ONE)
    }

    /// With equalities too. The terms must be integers, unless the period is 1.
    pub fn congruences(terms: Vec<Expr>, period: UBig) -> Self {
        Self { terms, equalities: Vec::new(), congruences: Vec::new(), period }
    }

    /// Euclid's algorithm leaves one congruence that the state breaks, and a multiple of it holds.
    fn coarsen(&mut self, state: &mut Valuation) {
        let mut broken: Option<(Linear, RBig)> = None;
        for form in std::mem::take(&mut self.congruences) {
            let Some(value) = form.value(state) else { continue };
            if value.is_int() {
                self.congruences.push(form);
                continue;
            }
            let mut a = (form, value);
            if let Some(mut b) = broken.take() {
                while !b.1.is_zero() {
                    let quotient = -RBig::from((&a.1 / &b.1).floor());
                    a.0.add_scaled(&quotient, &b.0);
                    a.1 += quotient * &b.1;
                    std::mem::swap(&mut a, &mut b);
                }
                self.congruences.push(b.0);
            }
            broken = Some(a);
        }
        self.congruences
            .extend(broken.map(|(form, value)| form * &value.denominator().clone().into()));
    }

    /// `sum % modulus == residue`, with small coefficients of which the first is 1 if it can be.
    fn congruence(&self, exprs: &Exprs, form: &Linear) -> Option<Expr> {
        let parts = form.terms.values().chain([&form.constant]);
        let whole =
            parts.fold(UBig::ONE, |all, it| &all / (&all).gcd(it.denominator()) * it.denominator());
        let modulus = IBig::from((&whole).gcd(&self.period));
        let form = form.clone() * &RBig::from(whole);
        let residue = |number: &RBig| IBig::from(number.numerator().rem_euclid(&modulus));
        let first = form.terms.values().map(residue).find(|first| !first.is_zero())?;
        let inverts = |factor: &u8| (&first * factor % &modulus).is_one();
        let mut sum = form * &(1..=u8::MAX).find(inverts).unwrap_or(1).into();
        for coefficient in sum.terms.values_mut() {
            let least = residue(coefficient);
            *coefficient = if &least * 2 > modulus { least - &modulus } else { least }.into();
        }
        sum.terms.retain(|_, coefficient| !coefficient.is_zero());
        let operands = [sum.slope().to_expr(exprs, Sort::Int), exprs.int(modulus.clone())];
        Some(exprs.equal(exprs.apply(Op::Modulo, &operands), exprs.int(residue(&-sum.constant))))
    }
}

impl Summary for Affine {
    fn add(&mut self, state: &mut Valuation) {
        for term in self.terms.drain(..) {
            let value = state.number(term).map(Linear::constant);
            self.equalities.extend(value.map(|value| Linear::leaf(term) - &value));
        }
        self.equalities.retain(|form| form.value(state).is_some());
        let mut value = |form: &Linear| form.value(state).unwrap_or_default();
        let broken = self.equalities.iter().enumerate().filter(|(_, form)| !value(form).is_zero());
        let Some((index, _)) = broken.min_by_key(|(_, form)| form.terms.len()) else {
            return self.coarsen(state);
        };
        let pivot = self.equalities.remove(index);
        let factor = RBig::ONE / value(&pivot);
        let pivot = pivot * &factor;
        for form in self.equalities.iter_mut().chain(&mut self.congruences) {
            form.add_scaled(&-value(form), &pivot);
        }
        if !self.period.is_one() {
            self.congruences.push(pivot);
        }
    }

    fn lemmas(&self, exprs: &Exprs) -> Vec<Expr> {
        let equality =
            |form: &Linear| Constraint::new(form.clone(), Relation::Equal).to_expr(exprs);
        let congruences = self.congruences.iter().filter_map(|form| self.congruence(exprs, form));
        self.equalities.iter().map(equality).chain(congruences).collect()
    }
}

/// A multiple of the small moduli, and of the divisors, factors and increments under `roots`.
pub fn period(exprs: &Exprs, roots: impl IntoIterator<Item = Expr>) -> UBig {
    let arithmetic = exprs.subexpressions(roots).into_iter().filter(|&expr| {
        matches!(exprs.op(expr), Op::Add | Op::Multiply | Op::Quotient | Op::Modulo)
    });
    let numbers =
        arithmetic.flat_map(|expr| exprs.operands(expr)).filter_map(|&it| exprs.as_number(it));
    let sizes = numbers.filter(|it| !it.is_zero()).map(|it| it.numerator().unsigned_abs());
    sizes.fold(UBig::from(12u8), |all, size| &all / (&all).gcd(&size) * size)
}
