//! How long a formula is, and where its negations make it shortest.

use hence_logic::fol::{Expr, Exprs, Op, RBig, Sort, deeper};
use hence_model::system::script::Quotation;
use rustc_hash::FxHashMap;

/// `forall x: T ::`.
const BINDER: usize = 5;

pub(super) struct Measure<'a> {
    exprs: &'a Exprs,
    sizes: FxHashMap<Expr, usize>,
    polished: FxHashMap<Expr, Expr>,
}

impl<'a> Measure<'a> {
    pub fn new(exprs: &'a Exprs, quotations: &[Quotation]) -> Self {
        let sizes = quotations.iter().map(|it| (it.variable, it.length)).collect();
        Self { exprs, sizes, polished: FxHashMap::default() }
    }

    /// As a tree. What a sign absorbs, as in `!=` and in `a - b`, costs nothing.
    pub fn size(&mut self, expr: Expr) -> usize {
        if let Some(&size) = self.sizes.get(&expr) {
            return size;
        }
        let exprs = self.exprs;
        let (own, parts) = match (exprs.op(expr), exprs.operands(expr)) {
            (Op::Not, parts @ &[inner]) => {
                let is_comparison = matches!(exprs.op(inner), Op::Less | Op::AtMost | Op::Equal)
                    && exprs.sort(exprs.operands(inner)[0]) != Sort::Bool;
                (usize::from(!is_comparison), parts)
            }
            (Op::Multiply, [factor, rest @ ..])
                if exprs.as_number(*factor) == Some(&RBig::NEG_ONE) =>
            {
                (0, rest)
            }
            (Op::And | Op::Or | Op::Add, parts) => (parts.len() - 1, parts),
            (Op::Forall | Op::Exists, parts) => {
                (BINDER * (parts.len() - 1), &parts[parts.len() - 1..])
            }
            (Op::Ite, parts) => (3, parts),
            (_, parts) => (1, parts),
        };
        let size = parts.iter().fold(own, |sum, &it| sum.saturating_add(deeper(|| self.size(it))));
        *self.sizes.entry(expr).or_insert(size)
    }

    /// `new` unless it is larger.
    pub fn smaller(&mut self, old: Expr, new: Expr) -> Expr {
        let is_constant = self.exprs.is_literal(new);
        if is_constant || self.size(new) < self.size(old) { new } else { old }
    }

    /// By De Morgan's laws, wherever they save something.
    pub fn polished(&mut self, formula: Expr) -> Expr {
        if let Some(&known) = self.polished.get(&formula) {
            return known;
        }
        let exprs = self.exprs;
        let is_negated = *exprs.op(formula) == Op::Not;
        let inner = exprs.unsigned(formula);
        let dual = match exprs.op(inner) {
            Op::And => Op::Or,
            Op::Or => Op::And,
            Op::Forall => Op::Exists,
            Op::Exists => Op::Forall,
            _ => return formula,
        };
        let (variables, parts) = exprs.operands(inner).split_at(exprs.bound_by(inner).len());
        let mut build = |op: Op, negates: bool| {
            let parts =
                parts.iter().map(|&it| deeper(|| self.polished(exprs.signed(it, !negates))));
            let operands: Vec<Expr> = variables.iter().copied().chain(parts).collect();
            exprs.signed(exprs.apply(op, &operands), is_negated == negates)
        };
        let (same, flipped) = (build(exprs.op(inner).clone(), false), build(dual, true));
        let best = self.smaller(same, flipped);
        *self.polished.entry(formula).or_insert(best)
    }
}
