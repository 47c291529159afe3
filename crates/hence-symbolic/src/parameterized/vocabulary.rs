//! What lemmas can say: *features* of a state and a few indices, each with a few values. They are
//! the indexed predicates of Lahiri and Bryant (VMCAI 2004).

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};
use hence_model::system::Range;
use indexmap::IndexSet;

use super::views::Cube;

/// The form of lemmas.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// How many indices of each range they speak of.
    pub indices: usize,
    /// They may say that some index has so many features.
    pub traits: usize,
}

/// Terms are named by their places in the vocabulary.
#[derive(Clone, Copy)]
pub(super) enum Feature {
    /// A condition, or a number less `least`.
    Value { term: usize, least: i64, count: usize },
    /// 0 for different, 1 for equal.
    Equality(usize, usize),
    /// 0 for less, 1 for equal, 2 for greater.
    Order(usize, usize),
    /// 1 if two earlier features, which have just this index, have these values for some index. They
    /// may be the same.
    Witness { traits: [(usize, usize); 2], index: usize },
}

pub(super) struct Vocabulary {
    pub indices: Vec<(Expr, Range)>,
    pub terms: IndexSet<Expr>,
    /// The likeliest to matter come first.
    pub features: Vec<Feature>,
}

impl Feature {
    pub fn count(self) -> usize {
        match self {
            Self::Value { count, .. } => count,
            Self::Order(..) => 3,
            Self::Equality(..) | Self::Witness { .. } => 2,
        }
    }
}

impl Vocabulary {
    /// That no indices have all the features of `cube`.
    pub fn lemma(&self, exprs: &Exprs, cube: &Cube) -> Expr {
        let literals = cube.iter().map(|&(feature, values)| self.has(exprs, feature, values));
        let clause = exprs.or(literals.map(|literal| exprs.not(literal)));
        let used = self.indices_in(exprs, clause);
        let own = Vec::from_iter(used.iter().map(|&at| self.indices[at].0));
        let bound = Vec::from_iter(own.iter().map(|&index| exprs.copy(index)));
        let fit = used.iter().map(|&at| self.indices[at].1.contains(exprs, self.indices[at].0));
        exprs.forall(
            &bound,
            Substitution::zip(exprs, &own, &bound).apply(exprs.implies(exprs.and(fit), clause)),
        )
    }

    /// That a feature has one of `values`, which has a bit for each.
    fn has(&self, exprs: &Exprs, feature: usize, values: u64) -> Expr {
        let positive = |condition| if values == 0b10 { condition } else { exprs.not(condition) };
        match self.features[feature] {
            Feature::Value { term, .. } if exprs.sort(self.terms[term]) == Sort::Bool => {
                positive(self.terms[term])
            }
            Feature::Value { term, least, count } => {
                let is =
                    |value: usize| exprs.equal(self.terms[term], exprs.int(least + value as i64));
                let (inside, outside): (Vec<_>, Vec<_>) =
                    (0..count).partition(|it| values >> it & 1 == 1);
                match inside.len() <= outside.len() {
                    true => exprs.or(inside.into_iter().map(is)),
                    false => exprs.not(exprs.or(outside.into_iter().map(is))),
                }
            }
            Feature::Equality(a, b) => positive(exprs.equal(self.terms[a], self.terms[b])),
            Feature::Order(a, b) => {
                let (a, b) = (self.terms[a], self.terms[b]);
                // Negated, so that they are conclusions of the lemma.
                match values {
                    0b010 => exprs.equal(a, b),
                    0b101 => exprs.not(exprs.equal(a, b)),
                    0b001 => exprs.not(exprs.at_most(b, a)),
                    0b011 => exprs.not(exprs.less(b, a)),
                    0b100 => exprs.not(exprs.at_most(a, b)),
                    _ => exprs.not(exprs.less(a, b)),
                }
            }
            Feature::Witness { traits, index } => {
                let ((own, range), bound) = (self.indices[index], exprs.variable("w", Sort::Int));
                let traits = traits.map(|(feature, value)| self.has(exprs, feature, 1 << value));
                let body = exprs.and([range.contains(exprs, own)].into_iter().chain(traits));
                positive(
                    exprs.exists(&[bound], Substitution::new(exprs, [(own, bound)]).apply(body)),
                )
            }
        }
    }

    /// The indices that a feature depends on.
    pub fn indices_of(&self, exprs: &Exprs, feature: usize) -> Vec<usize> {
        match self.features[feature] {
            Feature::Value { term, .. } => self.indices_in(exprs, self.terms[term]),
            _ => self.indices_in(exprs, self.has(exprs, feature, 0b10)),
        }
    }

    fn indices_in(&self, exprs: &Exprs, term: Expr) -> Vec<usize> {
        let free = exprs.free_variables([term]);
        (0..self.indices.len()).filter(|&at| free.contains(&self.indices[at].0)).collect()
    }
}
