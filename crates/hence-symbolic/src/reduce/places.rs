//! The lemmas of all nodes as conditions on the original variables, with short premises.

use fixedbitset::FixedBitSet;
use hence_logic::fol::Expr;
use indexmap::IndexMap;

use super::Graph;

impl Graph {
    /// Says where control can be, and for each lemma where it holds.
    pub(super) fn by_control(&self, at: &[Vec<Expr>]) -> Vec<Expr> {
        let exprs = &self.exprs;
        let none = FixedBitSet::with_capacity(at.len());
        let mut holders = IndexMap::from([(Expr::FALSE, none.clone())]);
        let mut having = IndexMap::<(Expr, Expr), FixedBitSet>::new();
        for (node, lemmas) in at.iter().enumerate() {
            for &lemma in lemmas {
                holders.entry(lemma).or_insert_with(|| none.clone()).insert(node);
            }
            for &pair in &self.controls[node] {
                having.entry(pair).or_insert_with(|| none.clone()).insert(node);
            }
        }
        let placed = holders.iter().map(|(&lemma, nodes)| {
            let (allowed, mut wanted) = (nodes | &holders[&Expr::FALSE], nodes.clone());
            if lemma != Expr::FALSE {
                wanted.difference_with(&holders[&Expr::FALSE]);
            }
            exprs.implies(self.cover(wanted, &allowed, &having), lemma)
        });
        let anywhere = self.exactly(&Vec::from_iter(0..at.len()), 0);
        [anywhere].into_iter().chain(placed).filter(|&lemma| lemma != Expr::TRUE).collect()
    }

    /// True at the wanted nodes, and at none but the allowed ones. Each case is made as wide as it
    /// can be, as in Espresso.
    fn cover(
        &self,
        mut wanted: FixedBitSet,
        allowed: &FixedBitSet,
        having: &IndexMap<(Expr, Expr), FixedBitSet>,
    ) -> Expr {
        let exprs = &self.exprs;
        let nodes = |case: &[(Expr, Expr)]| {
            let mut nodes = FixedBitSet::with_capacity(self.controls.len());
            nodes.insert_range(..);
            case.iter().for_each(|pair| nodes &= &having[pair]);
            nodes
        };
        let mut cases = Vec::new();
        while let Some(node) = wanted.minimum() {
            let mut case = self.controls[node].clone();
            for index in (0..case.len()).rev() {
                let pair = case.remove(index);
                if !nodes(&case).is_subset(allowed) {
                    case.insert(index, pair);
                }
            }
            wanted.difference_with(&nodes(&case));
            cases.push(exprs.and(case.iter().map(|&(each, value)| exprs.equal(each, value))));
        }
        exprs.or(cases)
    }

    /// True at just these nodes, as far as the control variables from number `first` on tell.
    fn exactly(&self, nodes: &[usize], first: usize) -> Expr {
        let exprs = &self.exprs;
        let mut by_value = IndexMap::<Expr, Vec<usize>>::new();
        for &node in nodes {
            let Some(&(variable, value)) = self.controls[node].get(first) else {
                return Expr::TRUE;
            };
            by_value.entry(exprs.equal(variable, value)).or_default().push(node);
        }
        let mut by_rest = IndexMap::<Expr, Vec<Expr>>::new();
        for (test, nodes) in by_value {
            by_rest.entry(self.exactly(&nodes, first + 1)).or_default().push(test);
        }
        exprs.or(by_rest.into_iter().map(|(rest, tests)| exprs.and([exprs.or(tests), rest])))
    }
}
