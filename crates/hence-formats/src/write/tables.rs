//! Takes out of constraints all that has no fixed meaning.
//!
//! Horn clauses are satisfiable if *some* meaning of an open symbol makes them so, but a goal holds
//! only if it does for *every* meaning. So each uninterpreted function becomes a *table*: an array
//! that starts with any value and never changes. So do the results that SMT-LIB leaves open.

use hence_logic::fol::{Definition, Expr, Exprs, Op, Sort, SymbolId};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::partial::{is_defined, open_parts};

pub struct Tables<'a> {
    exprs: &'a Exprs,
    open: FxHashSet<Expr>,
    /// By the operator, and the sort of its first operand.
    tables: IndexMap<(Op, Sort), Expr>,
    /// The copy of each recursive function, which takes the tables as further arguments.
    copies: FxHashMap<SymbolId, SymbolId>,
}

/// The recursive functions that `roots` call, directly or not.
pub fn definitions<'a>(exprs: &'a Exprs, roots: &[Expr]) -> Vec<(SymbolId, &'a Definition)> {
    let (mut found, mut pending) = (IndexMap::new(), vec![roots.to_vec()]);
    while let Some(roots) = pending.pop() {
        for part in exprs.subexpressions(roots) {
            if let &Op::Apply(id) = exprs.op(part)
                && let Some(definition) = exprs.symbol(id).definition.get()
                && found.insert(id, definition).is_none()
            {
                pending.push(vec![definition.body]);
            }
        }
    }
    found.into_iter().collect()
}

impl<'a> Tables<'a> {
    /// Rewrites the `constraints`, and returns the tables that they then read.
    pub fn replace(exprs: &'a Exprs, constraints: &mut [Expr]) -> Vec<Expr> {
        let functions = definitions(exprs, constraints);
        let bodies = || functions.iter().map(|it| it.1.body);
        let open = constraints.iter().flat_map(|&it| open_parts(exprs, it, &[]));
        let open =
            open.chain(bodies().flat_map(|it| open_parts(exprs, Expr::TRUE, &[it]))).collect();
        let mut this = Self { exprs, open, tables: IndexMap::new(), copies: FxHashMap::default() };
        let all = exprs.subexpressions(constraints.iter().copied().chain(bodies()));
        all.iter().for_each(|&part| this.declare(part));
        let tables: Vec<Expr> = this.tables.values().copied().collect();
        if tables.is_empty() {
            return Vec::new();
        }
        for &(id, _) in &functions {
            let symbol = exprs.symbol(id);
            let sorts =
                symbol.parameters.iter().copied().chain(tables.iter().map(|&it| exprs.sort(it)));
            this.copies.insert(id, exprs.declare(&*symbol.name, sorts.collect(), symbol.sort));
        }
        let images = exprs.images(all, |part, operands| Some(this.image(part, operands.into())));
        for (id, Definition { parameters, body }) in functions {
            let parameters = parameters.iter().chain(&tables).copied().collect();
            let copy = &exprs.symbol(this.copies[&id]).definition;
            copy.get_or_init(|| Definition { parameters, body: images[body] });
        }
        constraints.iter_mut().for_each(|constraint| *constraint = images[constraint]);
        tables
    }

    fn key(&self, part: Expr) -> Option<(Op, Sort)> {
        let (op, first) = (self.exprs.op(part), self.exprs.operands(part).first()?);
        let is_open = match op {
            Op::Apply(id) => self.exprs.symbol(*id).definition.get().is_none(),
            _ => self.open.contains(&part),
        };
        is_open.then(|| (op.clone(), self.exprs.sort(*first)))
    }

    fn declare(&mut self, part: Expr) {
        let (exprs, Some(key)) = (self.exprs, self.key(part)) else { return };
        self.tables.entry(key).or_insert_with(|| {
            let name = match exprs.op(part) {
                Op::Apply(id) => &*exprs.symbol(*id).name,
                _ => "unknown",
            };
            let wrap = |element, &index| exprs.array_sort(exprs.sort(index), element);
            exprs.variable(name, exprs.operands(part).iter().rfold(exprs.sort(part), wrap))
        });
    }

    fn image(&self, part: Expr, mut operands: Vec<Expr>) -> Expr {
        let (exprs, op) = (self.exprs, self.exprs.op(part));
        let entry = self.key(part).map(|key| {
            let select = |array, &index| exprs.apply(Op::Select, &[array, index]);
            operands.iter().fold(self.tables[&key], select)
        });
        match (op, entry) {
            (Op::Apply(_), Some(entry)) => entry,
            (_, Some(entry)) => {
                exprs.ite(is_defined(exprs, op, &operands), exprs.rebuild(part, &operands), entry)
            }
            (Op::Apply(id), None) if let Some(&copy) = self.copies.get(id) => {
                operands.extend(self.tables.values());
                exprs.apply(Op::Apply(copy), &operands)
            }
            _ => exprs.rebuild(part, &operands),
        }
    }
}
