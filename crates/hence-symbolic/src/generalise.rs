//! Making a cube larger while it stays clear of some set of states, which is how both IC3 and
//! interpolation turn one bad case into a lemma.
//!
//! Literals are dropped, as in Bradley's IC3, and inequalities are added up, as in an interpolant
//! from Farkas's lemma. A solver behind a pipe gives no Farkas coefficients, so they are found from
//! points: each state that a sum fails to exclude narrows the range of its factor.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, Op, RBig, Relation, Valuation, Value};
use hence_solvers::smt::Trouble;
use indexmap::IndexSet;

/// Factors that are tried for one pair of inequalities.
const MOST_FACTORS: usize = 3;

/// In a cube with more inequalities than this, none are added up.
const MOST_INEQUALITIES: usize = 8;

/// Knows the set of states that a cube must stay clear of.
pub(crate) trait Oracle {
    /// If `cube` is clear of the set, enough of its literals for that.
    fn exclude(&mut self, cube: &[Expr]) -> Result<Option<Vec<Expr>>, Trouble>;

    /// After a cube that was not clear: the values of `terms` in a state of both, and then, if there
    /// is such a thing, in the state before that one.
    fn witness(&mut self, terms: &[Expr]) -> Result<Vec<Vec<Option<Value>>>, Trouble>;
}

/// The same cube with each linear equation as two inequalities, of which one may be enough.
pub(crate) fn loosen(exprs: &Exprs, cube: &[Expr]) -> Vec<Expr> {
    let mut literals = IndexSet::new();
    for &literal in cube {
        let is_residue = |each: &Linear| each.terms.keys().any(|&t| *exprs.op(t) == Op::Modulo);
        match Constraint::of(exprs, literal) {
            Some(Constraint { linear, relation: Relation::Equal }) if !is_residue(&linear) => {
                let sides = [linear.clone(), -linear];
                literals.extend(sides.map(|l| Constraint::new(l, Relation::AtMost).to_expr(exprs)));
            }
            _ => drop(literals.insert(literal)),
        }
    }
    literals.into_iter().collect()
}

/// A cube that is clear, and what has been seen of the states around it.
pub(crate) struct Generaliser<'a, O> {
    exprs: &'a Exprs,
    oracle: &'a mut O,
    pub cube: Vec<Expr>,
    /// States of the set, each with the state before it if that is known.
    points: Vec<Vec<Valuation<'a>>>,
}

impl<'a, O: Oracle> Generaliser<'a, O> {
    pub fn new(exprs: &'a Exprs, oracle: &'a mut O, cube: Vec<Expr>) -> Self {
        Self { exprs, oracle, cube, points: Vec::new() }
    }

    /// Tries the literals in their order, and gives up after `patience` failures in a row.
    pub fn drop_literals(&mut self, patience: usize) -> Result<(), Trouble> {
        let mut failures = 0;
        for literal in self.cube.clone() {
            if failures < patience && self.cube.contains(&literal) {
                let rest: Vec<Expr> = self.cube.iter().copied().filter(|&l| l != literal).collect();
                failures = if self.replace(&rest)? { 0 } else { failures + 1 };
            }
        }
        Ok(())
    }

    /// Takes `cube` in place of the present one, if it is clear too.
    pub fn replace(&mut self, cube: &[Expr]) -> Result<bool, Trouble> {
        let core = self.oracle.exclude(cube)?;
        Ok(core.map(|core| self.cube = core).is_some())
    }

    /// Replaces pairs of inequalities by sums of them for as long as that works.
    pub fn add_inequalities(&mut self) -> Result<(), Trouble> {
        let mut failed = IndexSet::new();
        'cube: loop {
            let inequality = |&literal: &Expr| {
                let found = Constraint::of(self.exprs, literal)?;
                (found.relation != Relation::Equal).then(|| (literal, found.normalised(self.exprs)))
            };
            let all: Vec<(Expr, Constraint)> = self.cube.iter().filter_map(inequality).collect();
            if all.len() > MOST_INEQUALITIES {
                return Ok(());
            }
            for (index, a) in all.iter().enumerate() {
                for b in &all[index + 1..] {
                    if failed.insert((a.0, b.0)) && self.add_pair(a, b, &all)? {
                        continue 'cube;
                    }
                }
            }
            return Ok(());
        }
    }

    fn add_pair(
        &mut self,
        (first, a): &(Expr, Constraint),
        (second, b): &(Expr, Constraint),
        all: &[(Expr, Constraint)],
    ) -> Result<bool, Trouble> {
        if a.linear.slope() == -b.linear.slope() {
            return Ok(false);
        }
        let rest: Vec<Expr> =
            self.cube.iter().copied().filter(|each| each != first && each != second).collect();
        for _ in 0..MOST_FACTORS {
            let Some(factor) = self.factor(&a.linear, &b.linear, &rest) else { break };
            let sum = a.linear.clone() + &(b.linear.clone() * &factor);
            let sum = Constraint::new(sum, a.relation.max(b.relation)).to_expr(self.exprs);
            if self.replace(&[&rest[..], &[sum]].concat())? {
                return Ok(true);
            }
            let mut terms: IndexSet<Expr> = self.exprs.atoms(rest.clone()).into_iter().collect();
            terms.retain(|&atom| Constraint::of(self.exprs, atom).is_none());
            terms.extend(all.iter().flat_map(|each| each.1.linear.terms.keys()));
            let terms = Vec::from_iter(terms);
            let point = |values: Vec<Option<Value>>| {
                let pairs = terms.iter().zip(values);
                Valuation::new(self.exprs, pairs.filter_map(|(&term, value)| Some((term, value?))))
            };
            self.points.push(self.oracle.witness(&terms)?.into_iter().map(point).collect());
        }
        Ok(false)
    }

    /// A positive `f` such that `a + f * b` is positive at each known point that meets `rest`. The
    /// best one cancels a variable, and the next best makes a sum that a step leaves as it is.
    fn factor(&mut self, a: &Linear, b: &Linear, rest: &[Expr]) -> Option<RBig> {
        let (mut low, mut high) = (RBig::ZERO, None::<RBig>);
        let cancelling = b.terms.iter().map(|(&leaf, factor)| -a.coefficient(leaf) / factor);
        let mut wishes: Vec<RBig> = cancelling.collect();
        for states in &mut self.points {
            if rest.iter().any(|&literal| states[0].truth(literal) == Some(false)) {
                continue;
            }
            let values = |state: &mut Valuation| Some((a.value(state)?, b.value(state)?));
            let (x, y) = values(&mut states[0])?;
            if let Some((u, v)) = states.get_mut(1).and_then(values).filter(|(_, v)| *v != y) {
                wishes.push((u - &x) / (&y - v));
            }
            if y > RBig::ZERO {
                low = low.max(-x / y);
            } else if y < RBig::ZERO {
                high = high.into_iter().chain([-x / y]).min();
            } else if x <= RBig::ZERO {
                return None;
            }
        }
        let fits = |factor: &RBig| low < *factor && high.as_ref().is_none_or(|high| factor < high);
        wishes.into_iter().find(fits).or_else(|| match high {
            Some(high) => (low < high).then(|| RBig::simplest_in(low, high)),
            None => Some((low.floor() + 1u8).into()),
        })
    }
}
