//! Closed convex polyhedra, as cones with one more dimension. Column 0 is the constant of a
//! constraint, and the divisor of a generator: positive for a vertex, 0 for a direction.

use dashu_base::{BitTest, DivEuclid, UnsignedAbs};
use hence_logic::fol::IBig;

use super::cone::{Cone, Row, cancel, content, dot, negated, unit};

/// A facet of a hull with a longer coefficient is an accident of the iteration, and is dropped.
const MOST_BITS: usize = 24;

/// It is not empty. Each operation may give a larger one than the exact result, never a smaller one,
/// but for points that are fractional in an integral column.
#[derive(Clone, Debug)]
pub struct Polyhedron {
    pub constraints: Cone,
    pub generators: Cone,
}

/// The generators of the points that meet `constraints`; `None` if there are none.
pub fn generators(mut constraints: Cone, width: usize) -> Option<Cone> {
    constraints.rays.insert(0, unit(width, 0));
    let (generators, _) = constraints.dual(width);
    generators.rays.iter().any(|ray| !ray[0].is_zero()).then_some(generators)
}

/// The tightest inequality with the slope of `row` that the generators meet.
fn support(generators: &Cone, row: &[IBig]) -> Option<Row> {
    let slope = |generator: &Row| dot(&generator[1..], &row[1..]);
    if generators.lines.iter().any(|line| !slope(line).is_zero()) {
        return None;
    }
    let mut least: Option<(IBig, &IBig)> = None;
    for ray in &generators.rays {
        let value = slope(ray);
        if ray[0].is_zero() {
            if value < IBig::ZERO {
                return None;
            }
        } else if least.as_ref().is_none_or(|(old, divisor)| &value * *divisor < old * &ray[0]) {
            least = Some((value, &ray[0]));
        }
    }
    let (value, divisor) = least?;
    Some([-value].into_iter().chain(row[1..].iter().map(|entry| entry * divisor)).collect())
}

/// Solves each equation for a variable that then occurs nowhere else, and drops what says nothing.
fn solve(constraints: &mut Cone) {
    for index in 0..constraints.lines.len() {
        let row = &constraints.lines[index];
        let columns = (1..row.len()).rev().filter(|&column| !row[column].is_zero());
        let Some(column) = columns.min_by_key(|&column| (&row[column]).unsigned_abs()) else {
            continue;
        };
        let pivot = if row[column] < IBig::ZERO { negated(row) } else { row.clone() };
        for row in constraints.lines.iter_mut().chain(&mut constraints.rays) {
            let value = row[column].clone();
            cancel(row, &value, &pivot, &pivot[column]);
        }
        constraints.lines[index] = pivot;
    }
    constraints.rays.retain(|row| !content(&row[1..]).is_zero());
}

/// Moves an inequality over integers inwards until it meets one, and says whether it moved.
fn tighten(row: &mut Row, integral: &[bool]) -> bool {
    let divisor = content(&row[1..]);
    let is_loose = divisor > IBig::ONE
        && row[1..].iter().zip(integral).all(|(entry, &integral)| integral || entry.is_zero());
    if is_loose {
        row.iter_mut().for_each(|entry| *entry = (&*entry).div_euclid(&divisor));
    }
    is_loose
}

impl Polyhedron {
    /// `None` if it is empty.
    pub fn new(mut constraints: Cone, width: usize) -> Option<Self> {
        let generators = generators(constraints.clone(), width)?;
        match generators.dual(width) {
            (minimal, true) => constraints = minimal,
            (_, false) => constraints.rays.retain(|row| generators.satisfies(row)),
        }
        solve(&mut constraints);
        Some(Self { constraints, generators })
    }

    /// The convex hull; `None` if it has no point that is whole in the `integral` variables. One
    /// with too many facets is bounded only along `slopes`.
    pub fn hull(points: &Cone, integral: &[bool], slopes: &[Row]) -> Option<Self> {
        let width = integral.len() + 1;
        let (mut constraints, is_exact) = points.dual(width);
        if !is_exact {
            let span = Cone { lines: points.rows().cloned().collect(), rays: Vec::new() };
            constraints = span.dual(width).0;
            constraints.rays = slopes.iter().filter_map(|slope| support(points, slope)).collect();
        }
        solve(&mut constraints);
        let mut is_minimal = is_exact;
        let count = constraints.rays.len();
        constraints.rays.retain(|row| row[1..].iter().all(|entry| entry.bit_len() <= MOST_BITS));
        if constraints.rays.len() < count {
            constraints.rays.extend(slopes.iter().filter_map(|slope| support(points, slope)));
            is_minimal = false;
        }
        for row in &mut constraints.rays {
            is_minimal &= !tighten(row, integral);
        }
        if !is_minimal {
            return Self::new(constraints, width);
        }
        let generators = generators(constraints.clone(), width)?;
        constraints.rays.retain(|row| generators.satisfies(row));
        Some(Self { constraints, generators })
    }

    pub fn contains(&self, generators: &Cone) -> bool {
        let is_met = |equation: &Row| generators.rows().all(|row| dot(row, equation).is_zero());
        self.constraints.lines.iter().all(is_met)
            && self.constraints.rays.iter().all(|row| generators.satisfies(row))
    }

    /// Halbwachs's widening by a polyhedron that contains this one. It also keeps the `thresholds`
    /// that hold, and the bounds along `slopes` that did not move.
    pub fn widened(&self, larger: Self, thresholds: &[Row], slopes: &[Row], width: usize) -> Self {
        if larger.constraints.lines.len() < self.constraints.lines.len() {
            return larger;
        }
        let bounds = slopes.iter().filter_map(|slope| support(&self.generators, slope));
        let rows = self.constraints.rays.iter().chain(thresholds).cloned().chain(bounds);
        let rays = rows.filter(|row| larger.generators.satisfies(row)).collect();
        Self::new(Cone { lines: larger.constraints.lines.clone(), rays }, width).unwrap_or(larger)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REACH: i32 = 3;

    fn row(entries: impl IntoIterator<Item = i32>) -> Row {
        entries.into_iter().map(IBig::from).collect()
    }

    fn grid(dimension: usize) -> Vec<Row> {
        (0..dimension).fold(vec![row([1])], |points, _| {
            let longer = |point: &Row, entry| [point.clone(), row([entry])].concat();
            points.iter().flat_map(|point| (-REACH..=REACH).map(|x| longer(point, x))).collect()
        })
    }

    fn meets(point: &Row, constraints: &Cone) -> bool {
        constraints.lines.iter().all(|row| dot(row, point).is_zero())
            && constraints.rays.iter().all(|row| dot(row, point) >= IBig::ZERO)
    }

    fn random_constraints(random: &mut fastrand::Rng, width: usize) -> Cone {
        let (equations, inequalities) = (random.usize(0..4) / 3, random.usize(0..7));
        let mut rows =
            |count| (0..count).map(|_| row((0..width).map(|_| random.i32(-2..=3)))).collect();
        Cone { lines: rows(equations), rays: rows(inequalities) }
    }

    #[test]
    fn both_descriptions_have_the_points_that_meet_the_constraints() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..400 {
            let width = random.usize(2..=5);
            let given = random_constraints(&mut random, width);
            let polyhedron = Polyhedron::new(given.clone(), width);
            for point in grid(width - 1) {
                let is_in = polyhedron.as_ref().is_some_and(|it| meets(&point, &it.constraints));
                assert_eq!(is_in, meets(&point, &given), "{given:?} at {point:?}");
            }
            if let Some(Polyhedron { generators, .. }) = polyhedron {
                assert!(given.rays.iter().all(|row| generators.satisfies(row)));
            }
        }
    }

    #[test]
    fn a_hull_in_the_plane_has_the_points_that_no_line_separates() {
        let mut random = fastrand::Rng::with_seed(2);
        let (grid, span) = (grid(2), -2 * REACH..=2 * REACH);
        let slopes: Vec<Row> =
            span.clone().flat_map(|a| span.clone().map(move |b| row([0, a, b]))).collect();
        for _ in 0..100 {
            let count = random.usize(1..7);
            let rays = random.choose_multiple(grid.iter().cloned(), count);
            let points = Cone { lines: Vec::new(), rays };
            let hull = Polyhedron::hull(&points, &[false; 2], &[]).unwrap();
            for point in &grid {
                let separates =
                    |slope: &Row| points.rays.iter().all(|it| dot(it, slope) > dot(point, slope));
                assert_eq!(meets(point, &hull.constraints), !slopes.iter().any(separates));
            }
        }
    }

    #[test]
    fn joining_and_widening_lose_no_integer_point() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..400 {
            let width = random.usize(2..=4);
            let [a, b, limits] = [(); 3].map(|()| random_constraints(&mut random, width));
            let parts = Polyhedron::new(a.clone(), width).zip(Polyhedron::new(b.clone(), width));
            let Some((first, second)) = parts else { continue };
            let mut points = first.generators.clone();
            points.extend(&second.generators);
            let hull = Polyhedron::hull(&points, &vec![true; width - 1], &limits.rays);
            let wide = hull.clone().map(|it| first.widened(it, &limits.rays, &limits.rays, width));
            for point in grid(width - 1).iter().filter(|it| meets(it, &a) || meets(it, &b)) {
                assert!(meets(point, &hull.as_ref().unwrap().constraints));
                assert!(meets(point, &wide.as_ref().unwrap().constraints));
            }
        }
    }

    #[test]
    fn past_the_limits_a_result_is_only_larger() {
        let width = 11;
        let axes: Vec<Row> =
            (1..width).flat_map(|axis| [unit(width, axis), negated(&unit(width, axis))]).collect();
        let ends = axes.iter().map(|axis| [&row([1]), &axis[1..]].concat());
        let ends = Cone { lines: Vec::new(), rays: ends.collect() };
        // As constraints these rows are a cube with 1024 vertices; as points they have 1024 facets.
        assert!(!ends.dual(width).1);
        for polyhedron in
            [Polyhedron::new(ends.clone(), width), Polyhedron::hull(&ends, &[true; 10], &axes)]
        {
            let polyhedron = polyhedron.unwrap();
            assert!(polyhedron.contains(&ends) && polyhedron.contains(&polyhedron.generators));
            assert!(polyhedron.constraints.rays.len() >= 10);
        }
    }
}
