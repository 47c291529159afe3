//! Where the value of a term rests on a division by zero, which SMT-LIB leaves open and gates cannot.

use rustc_hash::FxHashMap;

use crate::fol::{Expr, Exprs, Op, Substitution};

/// For each term seen, a condition without which its value is fixed.
#[derive(Default)]
pub(super) struct Openness(FxHashMap<Expr, Expr>);

impl Openness {
    pub fn of(&self, term: Expr) -> Expr {
        self.0.get(&term).copied().unwrap_or(Expr::FALSE)
    }

    /// Its operands must have been noted. It `may_fail` if it is a division whose divisor can be 0.
    pub fn note(&mut self, exprs: &Exprs, term: Expr, may_fail: bool) {
        let operands = exprs.operands(term);
        if !may_fail && (self.0.is_empty() || operands.iter().all(|it| !self.0.contains_key(it))) {
            return;
        }
        let settled = operands.iter().copied().filter(|&it| self.of(it) == Expr::FALSE);
        let any = exprs.or(operands.iter().map(|&it| self.of(it)));
        let open = match (exprs.op(term), operands) {
            (Op::And, _) => given(exprs, exprs.and(settled), any),
            (Op::Or, _) => given(exprs, exprs.not(exprs.or(settled)), any),
            (Op::Ite, &[condition, a, b]) => {
                let cases = [(condition, a), (exprs.not(condition), b)];
                let cases = cases.map(|(case, value)| given(exprs, case, self.of(value)));
                exprs.or([self.of(condition), cases[0], cases[1]])
            }
            (_, &[_, divisor]) if may_fail => exprs.or([any, exprs.equal(divisor, exprs.int(0))]),
            _ => any,
        };
        if open != Expr::FALSE {
            self.0.insert(term, open);
        }
    }
}

/// `open`, without the cases that `fact` plainly rules out.
pub(super) fn given(exprs: &Exprs, fact: Expr, open: Expr) -> Expr {
    let parts = exprs.conjuncts(fact);
    let is_ruled_out = |atom: Expr| {
        let (Op::Equal, &[divisor, zero]) = (exprs.op(atom), exprs.operands(atom)) else {
            return false;
        };
        let mut there = Substitution::new(exprs, [(divisor, zero)]);
        parts.iter().any(|&part| there.apply(part) == Expr::FALSE)
    };
    exprs.or(exprs.disjuncts(open).into_iter().filter(|&case| !is_ruled_out(case)))
}
