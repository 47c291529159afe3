//! Evaluates the same expressions again and again, redoing only what a changed variable reaches.

use rustc_hash::FxHashMap;

use super::evaluate::{apply, is_huge};
use super::{Expr, Exprs, Op, Sort, Value};

/// Gives what a [`Valuation`](super::Valuation) would. Each subexpression has a cell, after those of
/// its operands.
pub struct Tape<'a> {
    exprs: &'a Exprs,
    terms: Vec<Expr>,
    kinds: Vec<Kind>,
    operands: Lists,
    users: Lists,
    /// The values of conditions, apart from the others so that a large circuit stays in the cache.
    truths: Vec<Option<bool>>,
    values: Vec<Option<Value>>,
    /// One bit for each cell.
    stale: Vec<u64>,
    variables: Vec<usize>,
    roots: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Not,
    /// A conjunction or a disjunction, which one operand with this value settles.
    Junction(bool),
    Condition,
    Other,
}

/// A list of cells for each cell.
struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// Of pairs of a cell and an item, which keep their order.
    fn new(cells: usize, mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_by_key(|pair| pair.0);
        let mut starts = vec![0; cells + 1];
        pairs.iter().for_each(|pair| starts[pair.0 as usize + 1] += 1);
        (0..cells).for_each(|cell| starts[cell + 1] += starts[cell]);
        Self { starts, items: pairs.into_iter().map(|pair| pair.1).collect() }
    }

    #[inline]
    fn of(&self, cell: usize) -> &[u32] {
        &self.items[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}

impl<'a> Tape<'a> {
    /// `None` if there are functions or quantifiers. No variable has a value yet.
    pub fn new(exprs: &'a Exprs, roots: &[Expr]) -> Option<Self> {
        let terms = exprs.subexpressions(roots.iter().copied());
        let cells: FxHashMap<Expr, u32> = terms.iter().copied().zip(0..).collect();
        let (mut kinds, mut variables, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
        let mut stale = vec![0; terms.len().div_ceil(64)];
        for (cell, &term) in terms.iter().enumerate() {
            let node = exprs.node(term);
            match node.op {
                Op::Apply(symbol)
                    if node.operands.is_empty()
                        && exprs.symbol(symbol).definition.get().is_none() =>
                {
                    variables.push(cell);
                }
                Op::Apply(_) | Op::Forall | Op::Exists => return None,
                _ => stale[cell / 64] |= 1 << (cell % 64),
            }
            kinds.push(match node.op {
                Op::Not => Kind::Not,
                Op::And | Op::Or => Kind::Junction(node.op == Op::Or),
                _ if node.sort == Sort::Bool => Kind::Condition,
                _ => Kind::Other,
            });
            pairs.extend(node.operands.iter().map(|operand| (cell as u32, cells[operand])));
        }
        let count = terms.len();
        Some(Self {
            users: Lists::new(count, pairs.iter().map(|&(user, cell)| (cell, user)).collect()),
            operands: Lists::new(count, pairs),
            truths: vec![None; count],
            values: vec![None; count],
            roots: roots.iter().map(|root| cells[root] as usize).collect(),
            exprs,
            terms,
            kinds,
            stale,
            variables,
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = Expr> {
        self.variables.iter().map(|&cell| self.terms[cell])
    }

    /// The values of the roots, given those of [`Self::variables`].
    pub fn run(&mut self, values: impl Iterator<Item = Option<Value>>) -> Vec<Option<Value>> {
        for (index, value) in values.enumerate() {
            self.store(self.variables[index], value);
        }
        for word in 0..self.stale.len() {
            while self.stale[word] != 0 {
                let cell = 64 * word + self.stale[word].trailing_zeros() as usize;
                self.stale[word] &= self.stale[word] - 1;
                self.refresh(cell);
            }
        }
        self.roots.iter().map(|&cell| self.value(cell)).collect()
    }

    fn value(&self, cell: usize) -> Option<Value> {
        match self.kinds[cell] {
            Kind::Other => self.values[cell].clone(),
            _ => self.truths[cell].map(Value::Bool),
        }
    }

    #[inline]
    fn refresh(&mut self, cell: usize) {
        let operands = self.operands.of(cell);
        let truth = match self.kinds[cell] {
            Kind::Not => self.truths[operands[0] as usize].map(|truth| !truth),
            Kind::Junction(decisive) => {
                let (mut is_settled, mut is_open) = (false, false);
                for &operand in operands {
                    is_settled |= self.truths[operand as usize] == Some(decisive);
                    is_open |= self.truths[operand as usize].is_none();
                }
                (is_settled || !is_open).then_some(is_settled == decisive)
            }
            Kind::Condition | Kind::Other => return self.store(cell, self.compute(cell)),
        };
        self.store_truth(cell, truth);
    }

    fn compute(&self, cell: usize) -> Option<Value> {
        let (node, operands) = (self.exprs.node(self.terms[cell]), self.operands.of(cell));
        if node.op == Op::Ite {
            let branch = if self.truths[operands[0] as usize]? { 1 } else { 2 };
            return self.value(operands[branch] as usize);
        }
        let values = operands.iter().map(|&operand| self.value(operand as usize));
        let values = values.collect::<Option<Vec<_>>>().filter(|it| !is_huge(&node.op, it))?;
        let last = node.operands.last().map(|&last| self.exprs.sort(last));
        apply(&node.op, &values, last, node.sort)
    }

    fn store(&mut self, cell: usize, value: Option<Value>) {
        if self.kinds[cell] != Kind::Other {
            self.store_truth(cell, value.and_then(|value| value.as_bool()));
        } else if self.values[cell] != value {
            self.values[cell] = value;
            self.tell_users(cell);
        }
    }

    #[inline]
    fn store_truth(&mut self, cell: usize, truth: Option<bool>) {
        if std::mem::replace(&mut self.truths[cell], truth) != truth {
            self.tell_users(cell);
        }
    }

    #[inline]
    fn tell_users(&mut self, cell: usize) {
        for &user in self.users.of(cell) {
            self.stale[user as usize / 64] |= 1 << (user % 64);
        }
    }
}
