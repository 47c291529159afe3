//! The double description method (Motzkin et al. 1953, with Chernikova's test for adjacency), on
//! exact integers. One function turns constraints into generators and generators into constraints.

use dashu_base::{Gcd, UnsignedAbs};
use hence_logic::fol::{IBig, UBig};

/// Of a result, and of the inequalities that shape it: each has a bit in [`Ray::saturated`].
const MOST_RAYS: usize = u128::BITS as usize;

pub type Row = Vec<IBig>;

/// One of the two descriptions of a polyhedral cone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cone {
    /// Lines, or equations `row · x = 0`.
    pub lines: Vec<Row>,
    /// Rays, or inequalities `row · x >= 0`.
    pub rays: Vec<Row>,
}

struct Ray {
    row: Row,
    /// The inequalities on whose boundary it lies.
    saturated: u128,
}

pub fn dot(a: &[IBig], b: &[IBig]) -> IBig {
    let pairs = a.iter().zip(b).filter(|(a, b)| !a.is_zero() && !b.is_zero());
    pairs.fold(IBig::ZERO, |sum, (a, b)| sum + a * b)
}

pub fn negated(row: &[IBig]) -> Row {
    row.iter().map(|entry| -entry).collect()
}

pub fn unit(width: usize, column: usize) -> Row {
    (0..width).map(|each| IBig::from(each == column)).collect()
}

/// The greatest common divisor; 0 if all entries are.
pub fn content(row: &[IBig]) -> IBig {
    let mut divisor = UBig::ZERO;
    for entry in row.iter().filter(|entry| !entry.is_zero()) {
        divisor = divisor.gcd(entry.unsigned_abs());
        if divisor.is_one() {
            break;
        }
    }
    divisor.into()
}

/// Cancels a linear function on `row`, where it is `value`, by adding a multiple of `pivot`, where
/// it is `pivot_value`. That must be positive, so that `row` keeps its direction.
pub fn cancel(row: &mut Row, value: &IBig, pivot: &[IBig], pivot_value: &IBig) {
    if value.is_zero() {
        return;
    }
    for (entry, other) in row.iter_mut().zip(pivot) {
        if !entry.is_zero() && !pivot_value.is_one() {
            *entry *= pivot_value;
        }
        if !other.is_zero() {
            *entry -= value * other;
        }
    }
    let divisor = content(row);
    if divisor > IBig::ONE {
        row.iter_mut().for_each(|entry| *entry /= &divisor);
    }
}

impl Cone {
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.lines.iter().chain(&self.rays)
    }

    pub fn extend(&mut self, other: &Self) {
        self.lines.extend_from_slice(&other.lines);
        self.rays.extend_from_slice(&other.rays);
    }

    /// Whether all these generators meet the inequality `row`.
    pub fn satisfies(&self, row: &[IBig]) -> bool {
        self.lines.iter().all(|line| dot(line, row).is_zero())
            && self.rays.iter().all(|ray| dot(ray, row) >= IBig::ZERO)
    }

    /// The other description, which is minimal, and whether it is exact. If not, it is that of the
    /// cone without some of its `rays`, which would have made it too large. Early ones are preferred.
    pub fn dual(&self, width: usize) -> (Self, bool) {
        let mut lines: Vec<Row> = (0..width).map(|column| unit(width, column)).collect();
        for equation in &self.lines {
            take_pivot(&mut lines, equation);
        }
        let dimension = lines.len();
        let (mut rays, mut used, mut is_exact) = (Vec::<Ray>::new(), 0, true);
        for inequality in &self.rays {
            let values: Vec<IBig> = rays.iter().map(|ray| dot(&ray.row, inequality)).collect();
            let crosses = |line: &Row| !dot(line, inequality).is_zero();
            if values.iter().all(|value| *value >= IBig::ZERO) && !lines.iter().any(crosses) {
                continue;
            }
            if used == MOST_RAYS {
                is_exact = false;
                break;
            }
            let bit = 1 << used;
            if let Some((pivot, pivot_value)) = take_pivot(&mut lines, inequality) {
                for (ray, value) in rays.iter_mut().zip(&values) {
                    cancel(&mut ray.row, value, &pivot, &pivot_value);
                    ray.saturated |= bit;
                }
                rays.push(Ray { row: pivot, saturated: bit - 1 });
            } else if !cut(&mut rays, &values, bit, dimension - lines.len()) {
                is_exact = false;
                continue;
            }
            used += 1;
        }
        (Self { lines, rays: rays.into_iter().map(|ray| ray.row).collect() }, is_exact)
    }
}

/// Takes out a line on which `row` is positive, with that value, and makes `row` 0 on the others.
fn take_pivot(lines: &mut Vec<Row>, row: &[IBig]) -> Option<(Row, IBig)> {
    let position = lines.iter().position(|line| !dot(line, row).is_zero())?;
    let mut pivot = lines.remove(position);
    if dot(&pivot, row) < IBig::ZERO {
        pivot = negated(&pivot);
    }
    let pivot_value = dot(&pivot, row);
    for line in &mut lines[position..] {
        let value = dot(line, row);
        cancel(line, &value, &pivot, &pivot_value);
    }
    Some((pivot, pivot_value))
}

/// Cuts a pointed cone by the inequality that has these values on its rays, unless too many result.
fn cut(rays: &mut Vec<Ray>, values: &[IBig], bit: u128, dimension: usize) -> bool {
    let (outside, kept): (Vec<usize>, Vec<usize>) =
        (0..rays.len()).partition(|&ray| values[ray] < IBig::ZERO);
    let mut crossings = Vec::new();
    for &inner in kept.iter().filter(|&&ray| !values[ray].is_zero()) {
        for &outer in &outside {
            let common = rays[inner].saturated & rays[outer].saturated;
            let are_adjacent = common.count_ones() as usize + 2 >= dimension
                && rays.iter().filter(|ray| ray.saturated & common == common).nth(2).is_none();
            if are_adjacent {
                crossings.push((inner, outer, common));
            }
        }
        if kept.len() + crossings.len() > MOST_RAYS {
            return false;
        }
    }
    let crossing = |(inner, outer, common): (usize, usize, u128)| {
        let mut row = rays[outer].row.clone();
        cancel(&mut row, &values[outer], &rays[inner].row, &values[inner]);
        Ray { row, saturated: common | bit }
    };
    let mut result: Vec<Ray> = crossings.into_iter().map(crossing).collect();
    for (mut ray, value) in rays.drain(..).zip(values).filter(|(_, value)| **value >= IBig::ZERO) {
        ray.saturated |= if value.is_zero() { bit } else { 0 };
        result.push(ray);
    }
    *rays = result;
    true
}
