//! Projection of linear constraints: Fourier and Motzkin's where that is exact and no larger, else
//! Loos and Weispfenning's for reals and Cooper's for integers, with the case that the model takes.

use dashu_base::{Abs, Gcd, RemEuclid};
use hence_logic::fol::{
    Constraint, Expr, Exprs, IBig, Linear, Op, RBig, Relation, Sort, Valuation,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Doomed;

/// A remainder by at most this is taken case by case; a larger one is taken as a wrap-around.
const SMALL_MODULUS: u8 = 16;

/// Every doomed variable in `literals` must be within reach of linear arithmetic.
pub(super) fn eliminate(
    exprs: &Exprs,
    literals: &[Expr],
    doomed: &Doomed,
    model: &mut Valuation,
) -> Option<Vec<Expr>> {
    let (constraints, multiples, values, unknowns) = Default::default();
    let mut rows = Rows { exprs, doomed, model, constraints, multiples, values, unknowns };
    let mut result = IndexSet::<Expr, FxBuildHasher>::default();
    for &literal in literals {
        match Constraint::of(exprs, literal) {
            Some(Constraint { linear, relation }) => {
                let linear = rows.purify(linear)?;
                rows.constraints.push(Constraint::new(linear, relation).normalised(exprs));
            }
            None => drop(result.insert(literal)),
        }
    }
    while let Some(unknown) = rows.next_unknown() {
        rows.eliminate(unknown)?;
    }
    result.extend(tightest(rows.constraints).iter().map(|each| each.to_expr(exprs)));
    result.extend(rows.multiples.iter().map(|each| each.to_expr(exprs)));
    Some(result.into_iter().filter(|&literal| literal != Expr::TRUE).collect())
}

/// Without the inequalities that one with the same slope implies.
fn tightest(constraints: Vec<Constraint>) -> Vec<Constraint> {
    let mut best = indexmap::IndexMap::<_, Constraint, FxBuildHasher>::default();
    for each in constraints.into_iter().filter(|each| !each.linear.terms.is_empty()) {
        let key = (each.linear.slope(), each.relation == Relation::Equal);
        let known = best.entry(key).or_insert_with(|| each.clone());
        if (&each.linear.constant, each.relation) > (&known.linear.constant, known.relation) {
            *known = each;
        }
    }
    let fixed: Vec<Linear> = best.keys().filter(|key| key.1).map(|key| key.0.clone()).collect();
    best.retain(|(slope, is_equation), _| {
        *is_equation || !fixed.contains(slope) && !fixed.contains(&-slope.clone())
    });
    best.into_values().collect()
}

/// Says that `linear`, a form of integers, is a multiple of `modulus`.
struct Multiple {
    linear: Linear,
    modulus: RBig,
}

impl Multiple {
    fn to_expr(&self, exprs: &Exprs) -> Expr {
        let mut linear = self.linear.slope();
        linear.terms.values_mut().for_each(|factor| *factor = remainder(factor, &self.modulus));
        linear.terms.retain(|_, factor| !factor.is_zero());
        let factors = linear.terms.values().map(RBig::numerator);
        let common = factors.fold(self.modulus.numerator().clone(), |a, b| IBig::from(a.gcd(b)));
        let shrink = RBig::ONE / RBig::from(common);
        let rest = remainder(&-&self.linear.constant, &self.modulus) * &shrink;
        let modulus = &self.modulus * &shrink;
        if modulus.is_one() {
            return Expr::TRUE;
        }
        let term = (linear * &shrink).to_expr(exprs, Sort::Int);
        exprs.equal(exprs.apply(Op::Modulo, &[term, exprs.int(modulus)]), exprs.int(rest))
    }
}

fn remainder(a: &RBig, b: &RBig) -> RBig {
    a.numerator().rem_euclid(b.numerator()).into()
}

struct Rows<'a, 'b> {
    exprs: &'a Exprs,
    doomed: &'a Doomed,
    model: &'a mut Valuation<'b>,
    constraints: Vec<Constraint>,
    multiples: Vec<Multiple>,
    /// For leaves that have come to stand for something else than in the model.
    values: FxHashMap<Expr, RBig>,
    unknowns: IndexSet<Expr, FxBuildHasher>,
}

impl Rows<'_, '_> {
    /// Makes each quotient that mentions a doomed variable an unknown, with its defining constraints.
    fn purify(&mut self, mut linear: Linear) -> Option<Linear> {
        let exprs = self.exprs;
        let leaves: Vec<Expr> = linear.terms.keys().copied().collect();
        let mut remainders = Linear::default();
        for leaf in leaves.into_iter().filter(|&leaf| self.doomed.has(leaf)) {
            let operands = exprs.operands(leaf);
            let Some(&inner) = operands.first() else {
                self.unknowns.insert(leaf);
                continue;
            };
            let inner = self.purify(Linear::of(exprs, inner))?;
            let one = RBig::ONE;
            let divisor = operands.get(1).map_or(Some(&one), |&by| exprs.as_number(by))?;
            if *exprs.op(leaf) != Op::Modulo {
                self.define_quotient(leaf, &inner, divisor);
                continue;
            }
            let image = if divisor.clone().abs() <= RBig::from(SMALL_MODULUS) {
                let rest = Linear::constant(self.model.number(leaf)?);
                let modulus = divisor.clone().abs();
                self.multiples.push(Multiple { linear: inner - &rest, modulus });
                rest
            } else {
                self.define_quotient(exprs.apply(Op::Quotient, operands), &inner, divisor)
            };
            remainders.add_scaled(&linear.terms.remove(&leaf)?, &image);
        }
        Some(linear + &remainders)
    }

    /// Returns the remainder.
    fn define_quotient(&mut self, quotient: Expr, dividend: &Linear, divisor: &RBig) -> Linear {
        let rest = dividend.clone() - &(Linear::leaf(quotient) * divisor);
        if self.unknowns.insert(quotient) {
            let excess = rest.clone() - &Linear::constant(divisor.clone().abs());
            self.add(-rest.clone(), Relation::AtMost);
            self.add(excess, Relation::Less);
        }
        rest
    }

    fn add(&mut self, linear: Linear, relation: Relation) {
        if !linear.terms.is_empty() {
            self.constraints.push(Constraint::new(linear, relation).normalised(self.exprs));
        }
    }

    fn value(&mut self, linear: &Linear) -> Option<RBig> {
        linear.terms.iter().try_fold(linear.constant.clone(), |sum, (&leaf, factor)| {
            let value = self.values.get(&leaf).cloned().or_else(|| self.model.number(leaf))?;
            Some(sum + value * factor)
        })
    }

    /// Reals go first, and of each sort those that an equation gives without loss.
    fn next_unknown(&mut self) -> Option<Expr> {
        let equations = self.constraints.iter().filter(|each| each.relation == Relation::Equal);
        let mut solved = equations.flat_map(|each| &each.linear.terms);
        let is_real = |leaf: Expr| self.exprs.sort(leaf) == Sort::Real;
        let real = self.unknowns.iter().copied().find(|&leaf| is_real(leaf));
        let easy = solved.find(|&(&leaf, factor)| {
            self.unknowns.contains(&leaf) && (is_real(leaf) || real.is_none() && is_unit(factor))
        });
        let next = easy.map(|(&leaf, _)| leaf).or(real).or(self.unknowns.first().copied())?;
        self.unknowns.shift_take(&next)
    }

    fn eliminate(&mut self, x: Expr) -> Option<()> {
        let is_integer = self.exprs.sort(x) == Sort::Int;
        let with_x = || self.constraints.iter().filter(|each| each.linear.terms.contains_key(&x));
        if is_integer && with_x().any(|each| !each.linear.has_integer_leaves(self.exprs)) {
            let value = self.value(&Linear::leaf(x))?;
            self.substitute(x, &Linear::constant(value));
            return Some(());
        }
        let equations = with_x().filter(|each| each.relation == Relation::Equal);
        if let Some(equation) = equations.min_by_key(|each| each.linear.coefficient(x).abs()) {
            self.solve(x, equation.linear.clone());
            return Some(());
        }
        self.take_residue(x)?;
        let bounds = self.constraints.extract_if(.., |each| each.linear.terms.contains_key(&x));
        let (lower, upper): (Vec<_>, Vec<_>) = tightest(bounds.collect())
            .into_iter()
            .partition(|each| each.linear.coefficient(x) < RBig::ZERO);
        let are_units =
            |side: &[Constraint]| side.iter().all(|b| is_unit(&b.linear.coefficient(x)));
        let is_exact = !is_integer || are_units(&lower) || are_units(&upper);
        if is_exact && lower.len() * upper.len() <= lower.len() + upper.len() + 2 {
            for (a, b) in lower.iter().flat_map(|a| upper.iter().map(move |b| (a, b))) {
                let sum = over(a, x) + &over(b, x);
                self.add(sum, a.relation.max(b.relation));
            }
            return Some(());
        }
        let cost = |side: &[Constraint]| (is_integer && !are_units(side), side.len());
        let (near, far) =
            if cost(&lower) <= cost(&upper) { (lower, upper) } else { (upper, lower) };
        let mut slacks = Vec::new();
        for (index, bound) in near.iter().enumerate() {
            slacks.push((self.value(&over(bound, x))?, bound.relation, index));
        }
        let tight = near[slacks.into_iter().max()?.2].clone();
        if is_integer {
            // Move x to the bound, but for what divisibility leaves.
            let gap = remainder(&-self.value(&tight.linear)?, &tight.linear.coefficient(x));
            self.constraints.extend(near.into_iter().chain(far));
            self.solve(x, tight.linear + &Linear::constant(gap));
            return Some(());
        }
        for other in &near {
            let is_strict = other.relation > tight.relation;
            let relation = if is_strict { Relation::Less } else { Relation::AtMost };
            self.add(over(other, x) - &over(&tight, x), relation);
        }
        for other in &far {
            self.add(over(other, x) + &over(&tight, x), other.relation.max(tight.relation));
        }
        Some(())
    }

    /// Frees the divisibility constraints of `x`, which then stands for its quotient by their moduli.
    fn take_residue(&mut self, x: Expr) -> Option<()> {
        let moduli = self.multiples.iter().filter(|each| each.linear.terms.contains_key(&x));
        let period = moduli.fold(RBig::ONE, |period, each| {
            let common = period.numerator().gcd(each.modulus.numerator());
            period * &each.modulus / RBig::from(common)
        });
        if !period.is_one() {
            let value = self.value(&Linear::leaf(x))?;
            let residue = Linear::constant(remainder(&value, &period));
            self.values.insert(x, (value - &residue.constant) / &period);
            self.multiples.iter_mut().for_each(|each| each.linear.substitute(x, &residue));
            self.substitute(x, &(Linear::leaf(x) * &period + &residue));
        }
        Some(())
    }

    /// Replaces `x` by what makes `zero` vanish.
    fn solve(&mut self, x: Expr, mut zero: Linear) {
        let coefficient = zero.terms.remove(&x).expect("the equation has the unknown");
        let modulus = coefficient.clone().abs();
        if self.exprs.sort(x) == Sort::Int && !modulus.is_one() {
            for each in self.multiples.iter_mut().filter(|m| m.linear.terms.contains_key(&x)) {
                each.linear = std::mem::take(&mut each.linear) * &modulus;
                each.modulus *= &modulus;
            }
            self.multiples.push(Multiple { linear: zero.clone(), modulus });
        }
        self.substitute(x, &(zero * &(RBig::NEG_ONE / coefficient)));
    }

    fn substitute(&mut self, x: Expr, image: &Linear) {
        self.multiples.iter_mut().for_each(|each| each.linear.substitute(x, image));
        for each in self.constraints.iter_mut().filter(|each| each.linear.terms.contains_key(&x)) {
            each.linear.substitute(x, image);
            *each = each.clone().normalised(self.exprs);
        }
    }
}

fn is_unit(factor: &RBig) -> bool {
    factor.clone().abs().is_one()
}

/// The form of a bound, scaled so that `x` has the coefficient 1 or -1.
fn over(bound: &Constraint, x: Expr) -> Linear {
    bound.linear.clone() * &(RBig::ONE / bound.linear.coefficient(x).abs())
}
