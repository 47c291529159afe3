//! Which numbers are worth comparing: those that the model compares, or copies into each other.

use hence_logic::fol::{Expr, Exprs, Op, Sort};
use hence_model::system::{Command, System};
use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

/// A *kind* is a class of variables. A map belongs to that of its elements.
pub(super) struct Kinds<'a> {
    exprs: &'a Exprs,
    sizes: &'a [Expr],
    /// The first stands for every key.
    variables: IndexSet<Expr>,
    classes: UnionFind<usize>,
    /// Variables with the constants that they meet, and whether that is only as a bound.
    constants: IndexSet<(usize, Expr, bool)>,
    /// Variables that are counted with, or compared by size with others.
    ordered: Vec<usize>,
}

impl<'a> Kinds<'a> {
    /// `sizes` count as constants.
    pub fn of(system: &'a System, commands: &[&Command], sizes: &'a [Expr], key: Expr) -> Self {
        let exprs = &*system.exprs;
        let parts = exprs.subexpressions(commands.iter().flat_map(|it| it.exprs()));
        let others = parts.iter().copied().filter(|&it| exprs.as_variable(it).is_some());
        let variables =
            IndexSet::from_iter([key].into_iter().chain(system.symbols()).chain(others));
        let (classes, (constants, ordered)) = (UnionFind::new(variables.len()), Default::default());
        let mut kinds = Self { exprs, sizes, variables, classes, constants, ordered };
        for &(id, value) in commands.iter().flat_map(|it| &it.assignments) {
            kinds.relate(system.variable(id).symbol, value, false);
        }
        for part in parts {
            match (exprs.op(part), exprs.operands(part)) {
                (Op::Equal, &[a, b]) => kinds.relate(a, b, false),
                (Op::Less | Op::AtMost, &[a, b]) => kinds.relate(a, b, true),
                (Op::Select | Op::Store, &[_, at, ..]) => kinds.relate(key, at, false),
                (Op::Add, _) => kinds.ordered.extend(kinds.sources(part).0),
                _ => {}
            }
        }
        kinds
    }

    pub fn kind(&self, term: Expr) -> Option<usize> {
        self.sources(term).0.first().map(|&variable| self.classes.find(variable))
    }

    pub fn of_keys(&self) -> usize {
        self.classes.find(0)
    }

    pub fn is_ordered(&self, kind: usize) -> bool {
        self.ordered.iter().any(|&variable| self.classes.find(variable) == kind)
    }

    /// Each with whether it is only a bound.
    pub fn constants(&self, kind: usize) -> impl Iterator<Item = (Expr, bool)> {
        let own = self.constants.iter().filter(move |it| self.classes.find(it.0) == kind);
        own.map(|&(_, constant, is_bound)| (constant, is_bound))
    }

    pub fn is_constant(&self, term: Expr) -> bool {
        self.exprs.free_variables([term]).iter().all(|it| self.sizes.contains(it))
    }

    fn relate(&mut self, a: Expr, b: Expr, by_size: bool) {
        let [(left, constants), (right, more)] = [a, b].map(|side| self.sources(side));
        let Some(&first) = left.first().or(right.first()) else { return };
        self.ordered.extend((by_size && !left.is_empty() && !right.is_empty()).then_some(first));
        for other in left.into_iter().chain(right) {
            self.classes.union(first, other);
        }
        self.constants.extend(constants.into_iter().chain(more).map(|it| (first, it, by_size)));
    }

    /// The variables from which the value of `term` comes, and the constants that it may be.
    fn sources(&self, term: Expr) -> (Vec<usize>, Vec<Expr>) {
        let (exprs, mut variables, mut constants) = (self.exprs, Vec::new(), Vec::new());
        let (mut reached, mut next) = (IndexSet::from([(term, true)]), 0);
        while let Some(&(part, is_whole)) = reached.get_index(next) {
            next += 1;
            let (inner, is_whole) = match (exprs.op(part), exprs.operands(part)) {
                _ if exprs.sort(part) == Sort::Bool => continue,
                _ if exprs.sort(part).is_numeric() && self.is_constant(part) => {
                    constants.extend(is_whole.then_some(part));
                    continue;
                }
                (Op::Select, &[array, _]) | (Op::Constant(_), &[array]) => (vec![array], is_whole),
                (Op::Store, &[a, _, b]) | (Op::Ite, &[_, a, b]) => (vec![a, b], is_whole),
                (_, operands) => (operands.to_vec(), false),
            };
            variables.extend(self.variables.get_index_of(&part));
            reached.extend(inner.into_iter().map(|it| (it, is_whole)));
        }
        (variables, constants)
    }
}
