//! One convex case of an edge: linear constraints and an affine map.

use hence_logic::fol::{Constraint, Expr, Exprs, IBig, Linear, Op, RBig, Relation};

use super::cone::{Cone, Row, dot};
use super::polyhedron::{Polyhedron, generators};
use crate::invariants::vocabulary::Set;

/// The choices and other terms that a path keeps track of. Constraints on further ones are dropped.
const MOST_AUXILIARIES: usize = 16;

/// Its rows have a column for 1, for each variable of the source, and for each auxiliary.
#[derive(PartialEq, Eq)]
pub struct Path {
    width: usize,
    guard: Cone,
    /// A row for each column of the target.
    map: Vec<Row>,
}

/// A row of integers for a positive multiple of `form`, whose leaves are all among `columns`.
pub fn row_of(form: &Linear, columns: &Set<Expr>) -> Row {
    scaled_row(form, &common_denominator([form]), columns)
}

fn common_denominator<'a>(forms: impl IntoIterator<Item = &'a Linear>) -> RBig {
    let numbers = forms.into_iter().flat_map(|form| form.terms.values().chain([&form.constant]));
    numbers.fold(RBig::ONE, |all, number| RBig::from((number * &all).denominator().clone()) * all)
}

fn scaled_row(form: &Linear, factor: &RBig, columns: &Set<Expr>) -> Row {
    let numbers = columns.iter().map(|&leaf| form.coefficient(leaf));
    let whole = |number: RBig| -> IBig { (number * factor).into_parts().0 };
    [form.constant.clone()].into_iter().chain(numbers).map(whole).collect()
}

/// The linear ones of `literals`, and what defines the quotients and remainders in them.
fn constraints_of(exprs: &Exprs, literals: &[Expr]) -> Vec<Constraint> {
    let mut all: Vec<_> = literals.iter().filter_map(|&it| Constraint::of(exprs, it)).collect();
    let mut seen = Set::default();
    let mut next = 0;
    while let Some(constraint) = all.get(next) {
        let leaves: Vec<Expr> = constraint.linear.terms.keys().copied().collect();
        for leaf in leaves.into_iter().filter(|&leaf| seen.insert(leaf)) {
            let (dividend, divisor) = match (exprs.op(leaf), exprs.operands(leaf)) {
                (Op::Quotient | Op::Modulo, &[a, b]) => (a, exprs.as_number(b)),
                (Op::Floor, &[a]) => (a, Some(&RBig::ONE)),
                _ => continue,
            };
            let Some(divisor) = divisor.filter(|&divisor| *divisor > RBig::ZERO) else { continue };
            let is_remainder = *exprs.op(leaf) == Op::Modulo;
            let quotient =
                if is_remainder { exprs.apply(Op::Quotient, exprs.operands(leaf)) } else { leaf };
            let rest = Linear::of(exprs, dividend) - &(Linear::leaf(quotient) * divisor);
            if is_remainder {
                all.push(Constraint::new(rest - &Linear::leaf(leaf), Relation::Equal));
            } else {
                let excess = rest.clone() - &Linear::constant(divisor.clone());
                all.push(Constraint::new(excess, Relation::Less).normalised(exprs));
                all.push(Constraint::new(-rest, Relation::AtMost));
            }
        }
        next += 1;
    }
    all
}

impl Path {
    /// Relates `before` to `after` as the linear ones of `literals` do, or more loosely.
    pub fn new(exprs: &Exprs, literals: &[Expr], before: &Set<Expr>, after: &[Expr]) -> Self {
        let mut constraints = constraints_of(exprs, literals);
        let mut values: Vec<Linear> = after.iter().map(|&it| Linear::leaf(it)).collect();
        for index in 0..constraints.len() {
            let Constraint { linear, relation: Relation::Equal } = &constraints[index] else {
                continue;
            };
            // Solving for a leaf with a unit coefficient keeps the others whole, for rounding.
            let unknowns = linear.terms.iter().rev().filter(|(leaf, _)| !before.contains(*leaf));
            let is_unit = |factor: &RBig| factor.is_one() || *factor == RBig::NEG_ONE;
            let Some((&leaf, factor)) = unknowns.min_by_key(|(_, factor)| !is_unit(factor)) else {
                continue;
            };
            let image = Linear::leaf(leaf) - &(linear.clone() * &(RBig::ONE / factor));
            let forms = constraints.iter_mut().map(|it| &mut it.linear).chain(&mut values);
            forms.for_each(|form| form.substitute(leaf, &image));
        }

        let mut columns = before.clone();
        columns.extend(values.iter().flat_map(|value| value.terms.keys()));
        let most = columns.len().max(before.len() + MOST_AUXILIARIES);
        let mut kept = Set::default();
        loop {
            let count = columns.len();
            for Constraint { linear, relation } in &constraints {
                let unknown = linear.terms.keys().filter(|&it| !columns.contains(it)).count();
                if unknown < linear.terms.len() && columns.len() + unknown <= most {
                    columns.extend(linear.terms.keys());
                    kept.insert(Constraint::new(linear.clone(), *relation).normalised(exprs));
                }
            }
            if columns.len() == count {
                break;
            }
        }

        let mut guard = Cone::default();
        for Constraint { linear, relation } in kept {
            let rows = if relation == Relation::Equal { &mut guard.lines } else { &mut guard.rays };
            rows.push(row_of(&-linear, &columns));
        }
        values.insert(0, Linear::constant(1));
        let factor = common_denominator(&values);
        let map = values.iter().map(|value| scaled_row(value, &factor, &columns)).collect();
        Self { width: columns.len() + 1, guard, map }
    }

    /// Generators of the image of `source`, which is `None` for the entry; `None` if it is empty.
    pub fn image(&self, source: Option<&Polyhedron>) -> Option<Cone> {
        let mut constraints = source.map(|source| source.constraints.clone()).unwrap_or_default();
        for row in constraints.lines.iter_mut().chain(&mut constraints.rays) {
            row.resize(self.width, IBig::ZERO);
        }
        constraints.extend(&self.guard);
        let Cone { lines, rays } = generators(constraints, self.width)?;
        let images = |rows: Vec<Row>| {
            let all = rows.iter().map(|row| self.map.iter().map(|it| dot(it, row)).collect());
            all.filter(|image: &Row| image.iter().any(|entry| !entry.is_zero())).collect()
        };
        Some(Cone { lines: images(lines), rays: images(rays) })
    }
}
