//! Questions about a diagram that make no new one.

use hence_logic::fol::UBig;
use rustc_hash::FxHashMap;

use super::store::{Edge, FALSE, Store, TRUE, index};
use super::{Bdd, Var};

/// A value for each variable.
#[derive(Clone, Debug, Default)]
pub struct Values(Vec<bool>);

impl Values {
    pub fn get(&self, var: Var) -> bool {
        self.0.get(var.index()) == Some(&true)
    }
}

impl Store {
    /// The nodes under `root` but the terminal, each before those with an edge to it.
    fn under(&mut self, root: Edge) -> Vec<usize> {
        const SEEN: u32 = 1 << 31;
        fn visit(store: &mut Store, at: usize, found: &mut Vec<usize>) {
            if at != 0 && store.handles[at] & SEEN == 0 {
                store.handles[at] |= SEEN;
                visit(store, index(store.nodes[at].low), found);
                visit(store, index(store.nodes[at].high), found);
                found.push(at);
            }
        }
        let mut found = Vec::new();
        visit(self, index(root), &mut found);
        found.iter().for_each(|&at| self.handles[at] &= !SEEN);
        found
    }
}

impl Bdd {
    /// The number of its nodes.
    pub fn size(&self) -> usize {
        self.manager.0.borrow_mut().under(self.edge).len()
    }

    /// The variables that it depends on, by their indices.
    pub fn support(&self) -> Vec<Var> {
        let store = &mut *self.manager.0.borrow_mut();
        let mut is_seen = vec![false; store.levels.len()];
        let vars = store.under(self.edge).into_iter().map(|at| Var(store.nodes[at].var));
        let mut vars: Vec<Var> =
            vars.filter(|var| !std::mem::replace(&mut is_seen[var.index()], true)).collect();
        vars.sort_unstable();
        vars
    }

    pub fn is_true_of(&self, values: &Values) -> bool {
        let (store, mut edge) = (self.manager.0.borrow(), self.edge);
        while edge > FALSE {
            let (low, high) = store.cofactors(edge, store.var(edge));
            edge = if values.get(Var(store.var(edge))) { high } else { low };
        }
        edge == TRUE
    }

    /// Values that make it true, false wherever possible.
    pub fn pick(&self) -> Option<Values> {
        let store = self.manager.0.borrow();
        let (mut values, mut edge) = (vec![false; store.levels.len()], self.edge);
        while edge > FALSE {
            let var = store.var(edge);
            let (low, high) = store.cofactors(edge, var);
            values[var as usize] = low == FALSE;
            edge = if low == FALSE { high } else { low };
        }
        (edge == TRUE).then_some(Values(values))
    }

    /// Works it out from the bottom up. `decide` gets a variable and the results where it is false
    /// and where it is true.
    pub fn fold<T: Clone>(
        &self,
        truth: T,
        negate: impl Fn(&T) -> T,
        decide: impl Fn(Var, T, T) -> T,
    ) -> T {
        let store = &mut *self.manager.0.borrow_mut();
        let mut results = FxHashMap::from_iter([(0, truth)]);
        let of = |results: &FxHashMap<usize, T>, edge: Edge| match edge & 1 {
            0 => results[&index(edge)].clone(),
            _ => negate(&results[&index(edge)]),
        };
        for at in store.under(self.edge) {
            let node = store.nodes[at];
            let result = decide(Var(node.var), of(&results, node.low), of(&results, node.high));
            results.insert(at, result);
        }
        of(&results, self.edge)
    }

    /// How many values of `vars` variables, which include its support, make it true.
    pub fn count(&self, vars: usize) -> UBig {
        let all = UBig::ONE << vars;
        self.fold(all.clone(), |count| &all - count, |_, low, high| (low + high) >> 1)
    }
}
