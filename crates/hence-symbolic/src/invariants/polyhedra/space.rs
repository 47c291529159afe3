//! The variables that the polyhedra of one location are about.

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, RBig, Relation, Sort};

use super::cone::{Row, negated};
use super::path::row_of;
use crate::invariants::vocabulary::{Set, Vocabulary};
use crate::problem::Problem;

const MOST_DIMENSIONS: usize = 20;
const MOST_PACKS: usize = 3;

/// Up to this dimension, the difference of each two variables is a slope.
const MOST_COMPARED: usize = 8;

pub struct Space {
    pub variables: Set<Expr>,
    pub integral: Vec<bool>,
    /// Inequalities that widening keeps while they hold.
    pub thresholds: Vec<Row>,
    /// Directions in which widening keeps a bound that stands still.
    pub slopes: Vec<Row>,
}

/// Sets of numeric variables to analyse together. If no location has too many, that is all of them.
/// Otherwise a pack grows along the assignments and comparisons, from an exit's variables first.
pub fn packs(problem: &Problem, words: &[Vocabulary]) -> Vec<Set<Expr>> {
    let exprs = &*problem.exprs;
    let is_number = |variable: &Expr| exprs.sort(*variable).is_numeric();
    let numbers = |at: usize| problem.variables(Some(at)).iter().copied().filter(is_number);
    let all: Set<Expr> = (0..words.len()).flat_map(numbers).collect();
    if (0..words.len()).all(|location| numbers(location).count() <= MOST_DIMENSIONS) {
        return Vec::from_iter((!all.is_empty()).then_some(all));
    }
    let forms = words.iter().flat_map(|words| words.forms(exprs));
    let mut groups: Vec<Vec<Expr>> = forms.map(|form| form.terms.into_keys().collect()).collect();
    for edge in &problem.edges {
        let pairs = problem.variables(edge.target).iter().zip(&edge.values);
        for (&variable, &value) in pairs.filter(|pair| is_number(pair.0)) {
            let cases = crate::invariants::vocabulary::cases(exprs, value).into_iter();
            let leaves = cases.flat_map(|case| Linear::of(exprs, case).terms.into_keys());
            groups.push(leaves.filter(|leaf| all.contains(leaf)).chain([variable]).collect());
        }
    }
    let exits = problem.exits().map(|(_, edge)| edge.guard);
    let read = exprs.free_variables(exits).into_iter().filter(|seed| all.contains(seed));
    let mut seeds = read.chain(all.iter().copied());
    let mut packs: Vec<Set<Expr>> = Vec::new();
    while packs.len() < MOST_PACKS {
        let (mut pack, mut next) = (Set::default(), 0);
        while pack.len() < MOST_DIMENSIONS {
            if let Some(&member) = pack.get_index(next) {
                pack.extend(groups.iter().filter(|group| group.contains(&member)).flatten());
                next += 1;
            } else if let Some(seed) = seeds.find(|it| !packs.iter().any(|old| old.contains(it))) {
                pack.insert(seed);
            } else {
                break;
            }
        }
        pack.truncate(MOST_DIMENSIONS);
        if pack.is_empty() {
            break;
        }
        packs.push(pack);
    }
    packs
}

impl Space {
    pub fn new(exprs: &Exprs, variables: Set<Expr>, words: &Vocabulary) -> Self {
        let integral = variables.iter().map(|&it| exprs.sort(it) == Sort::Int).collect();
        let mut forms = words.forms(exprs);
        forms.retain(|form| form.terms.keys().all(|leaf| variables.contains(leaf)));
        forms.extend(variables.iter().map(|&variable| Linear::leaf(variable)));
        let mut thresholds = Set::default();
        for form in forms.iter().flat_map(|form| [form.clone(), -form.clone()]) {
            let shifts = if form.has_integer_leaves(exprs) { -1..=1 } else { 0..=0 };
            let shifted = shifts.map(|shift| form.clone() + &Linear::constant(shift));
            thresholds.extend(shifted.map(|form| row_of(&form, &variables)));
        }
        if variables.len() <= MOST_COMPARED {
            for (index, &a) in variables.iter().enumerate() {
                let others = variables.iter().take(index);
                forms.extend(others.map(|&b| Linear::leaf(a) - &Linear::leaf(b)));
            }
        }
        forms.sort_by_key(|form| form.terms.len());
        let slopes = forms.iter().map(|form| row_of(&form.slope(), &variables));
        let slopes: Set<Row> = slopes.flat_map(|slope| [negated(&slope), slope]).collect();
        let (thresholds, slopes) = (Vec::from_iter(thresholds), Vec::from_iter(slopes));
        Self { variables, integral, thresholds, slopes }
    }

    /// That 0 has this relation to the row.
    pub fn condition(&self, exprs: &Exprs, row: &Row, relation: Relation) -> Expr {
        let entries = self.variables.iter().zip(&row[1..]).filter(|(_, entry)| !entry.is_zero());
        let terms = entries.map(|(&variable, entry)| (variable, RBig::from(-entry))).collect();
        Constraint::new(Linear { terms, constant: RBig::from(-&row[0]) }, relation).to_expr(exprs)
    }
}
