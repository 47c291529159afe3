//! Intervals (Cousot and Cousot 1977), for variables and for the linear forms that the problem
//! compares. A bound that a state breaks moves to the next of a few thresholds, and then goes.

use std::collections::{BTreeMap, BTreeSet};

use hence_logic::fol::{Constraint, Expr, Exprs, Linear, RBig, Relation, Valuation};

use super::Summary;

/// For one form in one direction.
const MOST_THRESHOLDS: usize = 8;

#[derive(Clone)]
pub struct Bounds {
    /// For each form, upper bounds that hold so far, with the tightest last.
    ladders: Vec<Vec<Expr>>,
}

impl Bounds {
    /// The thresholds are where each of `forms` is 0, or just beside that.
    pub fn new(exprs: &Exprs, forms: impl IntoIterator<Item = Linear>) -> Self {
        let mut ladders = BTreeMap::<Linear, BTreeSet<(RBig, Relation)>>::new();
        for form in forms {
            let factor = form.normaliser();
            for form in [form.clone() * &factor, -form * &factor] {
                let ladder = ladders.entry(form.slope()).or_default();
                let mut rungs = vec![(0, Relation::AtMost), (0, Relation::Less)];
                rungs.extend(form.has_integer_leaves(exprs).then_some((-1, Relation::AtMost)));
                for (shift, relation) in rungs {
                    let bound = Constraint::new(form.clone() + &Linear::constant(shift), relation);
                    let bound = bound.normalised(exprs);
                    ladder.insert((bound.linear.constant, bound.relation));
                }
            }
        }
        let ladder = |(slope, rungs): (Linear, BTreeSet<(RBig, Relation)>)| {
            // Of many, the outermost and the innermost are the likeliest to last.
            let skipped = MOST_THRESHOLDS / 2..rungs.len().saturating_sub(MOST_THRESHOLDS / 2);
            let kept = rungs.into_iter().enumerate().filter(|(index, _)| !skipped.contains(index));
            let bounds = kept.map(|(_, (constant, relation))| {
                Constraint::new(Linear { constant, ..slope.clone() }, relation)
            });
            bounds.map(|bound| bound.to_expr(exprs)).collect()
        };
        Self { ladders: ladders.into_iter().map(ladder).collect() }
    }
}

impl Summary for Bounds {
    fn add(&mut self, state: &mut Valuation) {
        for ladder in &mut self.ladders {
            while ladder.pop_if(|bound| state.truth(*bound) != Some(true)).is_some() {}
        }
    }

    fn lemmas(&self, _: &Exprs) -> Vec<Expr> {
        self.ladders.iter().filter_map(|ladder| ladder.last().copied()).collect()
    }
}
