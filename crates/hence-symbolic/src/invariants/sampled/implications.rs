//! Constants, equivalences and implications among some predicates (Kahsai, Ge and Tinelli 2011):
//! all the clauses of two literals that no state has broken.

use fixedbitset::FixedBitSet;
use hence_logic::fol::{Expr, Exprs, Valuation};

use super::Summary;

const MOST_PREDICATES: usize = 100;

pub struct Implications {
    /// Each predicate and then its negation, so that `index ^ 1` negates.
    literals: Vec<Expr>,
    /// For each literal, those that were true whenever it was.
    implied: Vec<FixedBitSet>,
}

impl Implications {
    pub fn new(exprs: &Exprs, predicates: impl IntoIterator<Item = Expr>) -> Self {
        let predicates = predicates.into_iter().take(MOST_PREDICATES);
        let literals: Vec<Expr> = predicates.flat_map(|it| [it, exprs.not(it)]).collect();
        let all: FixedBitSet = (0..literals.len()).collect();
        Self { implied: vec![all; literals.len()], literals }
    }
}

impl Summary for Implications {
    fn add(&mut self, state: &mut Valuation) {
        let mut true_ones = FixedBitSet::with_capacity(self.literals.len());
        for (index, &literal) in self.literals.iter().enumerate() {
            true_ones.set(index, state.truth(literal) == Some(true));
        }
        for (index, implied) in self.implied.iter_mut().enumerate() {
            if !true_ones[index ^ 1] {
                implied.intersect_with(&true_ones);
                implied.insert(index);
            }
        }
    }

    /// Without those that follow by transitivity.
    fn lemmas(&self, exprs: &Exprs) -> Vec<Expr> {
        let Self { literals, implied } = self;
        let mut lemmas = Vec::new();
        let mut leaders = FixedBitSet::with_capacity(literals.len());
        for a in (0..literals.len()).step_by(2) {
            if let Some(never) = [a, a + 1].into_iter().find(|&it| implied[it][it ^ 1]) {
                lemmas.push(literals[never ^ 1]);
            } else if let Some(b) = implied[a].intersection(&leaders).find(|&b| implied[b][a]) {
                lemmas.push(exprs.equal(literals[a], literals[b]));
            } else {
                leaders.insert_range(a..a + 2);
            }
        }
        for a in leaders.ones() {
            let mut direct = &implied[a] & &leaders;
            direct.remove(a);
            for b in direct.clone().ones() {
                if direct[b] {
                    direct.difference_with(&implied[b]);
                    direct.insert(b);
                }
            }
            let later = direct.ones().filter(|&b| b > a);
            lemmas.extend(later.map(|b| exprs.or([literals[a ^ 1], literals[b]])));
        }
        lemmas
    }
}
