//! The lemmas of all nodes as conditions on the original variables, with short premises.

use fixedbitset::FixedBitSet;
use hence_logic::fol::{Expr, Exprs, Sort};
use indexmap::IndexMap;

use super::Graph;

/// The values of the control variables, and the nodes where they have them.
struct Places<'a> {
    exprs: &'a Exprs,
    controls: Vec<(Expr, IndexMap<Expr, FixedBitSet>)>,
    all: FixedBitSet,
    /// True in every state: `low <= x` and `x <= high`.
    bounds: &'a [Expr],
}

impl Graph {
    /// Says where control can be, and for each lemma where it holds.
    pub(super) fn by_control(&self, at: &[Vec<Expr>], bounds: &[Expr]) -> Vec<Expr> {
        let (exprs, none) = (&*self.exprs, FixedBitSet::with_capacity(at.len()));
        let variables = self.controls.first().into_iter().flatten();
        let mut controls: Vec<_> = variables.map(|pair| (pair.0, IndexMap::new())).collect();
        let mut holders = IndexMap::from([(Expr::FALSE, none.clone())]);
        for (node, lemmas) in at.iter().enumerate() {
            for &lemma in lemmas {
                holders.entry(lemma).or_insert_with(|| none.clone()).insert(node);
            }
            for ((_, values), &(_, value)) in controls.iter_mut().zip(&self.controls[node]) {
                values.entry(value).or_insert_with(|| none.clone()).insert(node);
            }
        }
        let places = Places { exprs, controls, all: (0..at.len()).collect(), bounds };
        let placed = holders.iter().map(|(&lemma, nodes)| {
            let (allowed, mut wanted) = (nodes | &holders[&Expr::FALSE], nodes.clone());
            if lemma != Expr::FALSE {
                wanted.difference_with(&holders[&Expr::FALSE]);
            }
            exprs.implies(places.cover(&wanted, &allowed), lemma)
        });
        let anywhere = places.exactly(&places.all, 0);
        [anywhere].into_iter().chain(placed).filter(|&lemma| lemma != Expr::TRUE).collect()
    }
}

impl Places<'_> {
    /// True at the wanted nodes, and at none but the allowed ones. Each case is made as wide as it
    /// can be, as in Espresso.
    fn cover(&self, wanted: &FixedBitSet, allowed: &FixedBitSet) -> Expr {
        let (mut left, mut cases) = (wanted.clone(), Vec::new());
        while let Some(node) = left.minimum() {
            // For each control variable, the nodes where it has one of the values of the case.
            let own = self.controls.iter().flat_map(|(_, values)| values.values());
            let mut case: Vec<_> = own.filter(|nodes| nodes.contains(node)).cloned().collect();
            let mut tests = vec![Expr::TRUE; case.len()];
            for (index, (variable, values)) in self.controls.iter().enumerate().rev() {
                case[index] = self.all.clone();
                let others = self.common(&case);
                if !others.is_subset(allowed) {
                    let fits = |nodes: &FixedBitSet| {
                        let added = nodes & &others;
                        added.is_subset(allowed) && !added.is_disjoint(wanted)
                    };
                    let (values, nodes): (Vec<Expr>, Vec<_>) =
                        values.iter().filter(|(_, nodes)| fits(nodes)).unzip();
                    case[index] = nodes.into_iter().flat_map(FixedBitSet::ones).collect();
                    tests[index] = self.is_among(*variable, &values);
                }
            }
            left.difference_with(&self.common(&case));
            cases.push(self.exprs.and(tests));
        }
        self.exprs.or(cases)
    }

    fn common(&self, sets: &[FixedBitSet]) -> FixedBitSet {
        sets.iter().fold(self.all.clone(), |common, nodes| &common & nodes)
    }

    /// True at just these nodes, as far as the control variables from number `first` on tell.
    fn exactly(&self, nodes: &FixedBitSet, first: usize) -> Expr {
        let exprs = self.exprs;
        let Some((variable, values)) = self.controls.get(first).filter(|_| !nodes.is_clear())
        else {
            return exprs.bool(!nodes.is_clear());
        };
        let rest = |value: Expr| {
            values.get(&value).map_or(Expr::FALSE, |with| self.exactly(&(nodes & with), first + 1))
        };
        if exprs.sort(*variable) == Sort::Bool {
            return exprs.ite(*variable, rest(Expr::TRUE), rest(Expr::FALSE));
        }
        let mut by_rest = IndexMap::<Expr, Vec<Expr>>::new();
        values.keys().for_each(|&value| by_rest.entry(rest(value)).or_default().push(value));
        exprs
            .or(by_rest.iter().map(|(&rest, all)| exprs.and([self.is_among(*variable, all), rest])))
    }

    /// Names the other values within the bounds of the variable, if those are far fewer.
    fn is_among(&self, variable: Expr, values: &[Expr]) -> Expr {
        let exprs = self.exprs;
        let bound = |side: usize| {
            let mut pairs = self.bounds.iter().map(|&bound| exprs.operands(bound));
            let pair = pairs.find(|pair| pair.get(1 - side) == Some(&variable))?;
            i64::try_from(exprs.as_number(pair[side])?.numerator()).ok()
        };
        let is = |value| exprs.equal(variable, value);
        match bound(0).zip(bound(1)) {
            Some((low, high)) if high.abs_diff(low) < 3 * values.len() as u64 / 2 => {
                let others = (low..=high).map(|it| exprs.int(it)).filter(|it| !values.contains(it));
                exprs.and(others.map(|value| exprs.not(is(value))))
            }
            _ => exprs.or(values.iter().map(|&value| is(value))),
        }
    }
}
