//! Selects the invariants that a person would want to read.

use dashu_base::Abs;
use hence_logic::fol::{Constraint, Expr, Exprs, Op, RBig, Relation};
use hence_solvers::smt::Trouble;

use super::Facts;
use super::steps::{Reply, Steps};
use super::vocabulary::Set;

const MOST_COMPARISONS: usize = 2;
const MOST_FLAGS: usize = 3;
/// Of an inequality.
const MOST_TERMS: usize = 3;

/// Whether it has few cases, and no inequality that looks like an accident of a convex hull.
/// `written` has the literals of the problem.
pub fn is_plain(exprs: &Exprs, lemma: Expr, written: &Set<Expr>) -> bool {
    let is_factor = |size: &RBig| {
        let mut numbers = written.iter().filter_map(|&literal| exprs.as_number(literal));
        *size == 2.into() || numbers.any(|number| number.clone().abs() == *size)
    };
    let is_natural = |&atom: &Expr| match Constraint::of(exprs, atom) {
        None | Some(Constraint { relation: Relation::Equal, .. }) => true,
        Some(inequality) => {
            let terms = inequality.normalised(exprs).linear.terms;
            let count = terms.len();
            let sizes: Vec<RBig> = terms.into_values().map(Abs::abs).collect();
            let factors: Set<&RBig> = sizes.iter().filter(|size| !size.is_one()).collect();
            count <= MOST_TERMS && factors.len() <= 1 && factors.into_iter().all(is_factor)
        }
    };
    let (flags, comparisons): (Vec<Expr>, Vec<Expr>) =
        exprs.atoms([lemma]).into_iter().partition(|&atom| exprs.as_variable(atom).is_some());
    let is_conditional = |&part: &Expr| *exprs.op(part) == Op::Ite;
    exprs.free_variables([lemma]).len() == 1
        || flags.len() <= MOST_FLAGS
            && comparisons.len() <= MOST_COMPARISONS
            && comparisons.iter().all(is_natural)
            && !exprs.subexpressions([lemma]).iter().any(is_conditional)
}

/// Repeats each bound that several locations have wherever else it follows from what is known.
/// It can then be told once, with a simple premise.
pub fn spread(steps: &mut Steps, facts: &Facts) -> Result<Facts, Trouble> {
    let (problem, exprs) = (steps.problem, steps.exprs);
    let mut seen = Set::default();
    let common: Set<Expr> = facts.iter().map(|it| it.1).filter(|&it| !seen.insert(it)).collect();
    let mut repeated = Vec::new();
    for (at, location) in problem.locations.iter().enumerate() {
        let known = steps.known(at).to_vec();
        if known.contains(&Expr::FALSE) {
            continue;
        }
        steps.assume(0, exprs.and(known.iter().copied()));
        for &lemma in common.iter().filter(|lemma| !known.contains(lemma)) {
            if let [only] = exprs.free_variables([lemma])[..]
                && location.variables.contains(&only)
                && Constraint::of(exprs, lemma).is_some()
                && matches!(steps.ask(&[exprs.not(lemma)])?, Reply::No)
            {
                repeated.push((at, lemma));
            }
        }
    }
    Ok(repeated)
}
