//! The part of a formula that makes it true in a model.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Valuation};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Literals that are true in `model` and imply `formula`, which must be true in it too. They have no
/// conditional terms and no disequations of numbers, except where the model lacks the values to
/// decide between the cases. `None` if the formula turns out to be false.
pub fn implicant(exprs: &Exprs, formula: Expr, model: &mut Valuation) -> Option<Vec<Expr>> {
    let (literals, required, terms) = Default::default();
    let mut walk = Walk { exprs, model, literals, required, terms };
    walk.require(formula, true);
    (!walk.literals.contains(&Expr::FALSE)).then(|| walk.literals.into_iter().collect())
}

struct Walk<'a, 'b> {
    exprs: &'a Exprs,
    model: &'a mut Valuation<'b>,
    literals: IndexSet<Expr, FxBuildHasher>,
    required: FxHashSet<(Expr, bool)>,
    terms: FxHashMap<Expr, Expr>,
}

impl Walk<'_, '_> {
    fn require(&mut self, formula: Expr, truth: bool) {
        if !self.required.insert((formula, truth)) {
            return;
        }
        let exprs = self.exprs;
        match (exprs.op(formula), exprs.operands(formula)) {
            (Op::Not, &[inner]) => self.require(inner, !truth),
            (op @ (Op::And | Op::Or), parts) if truth == (*op == Op::And) => {
                parts.iter().for_each(|&part| self.require(part, truth));
            }
            (Op::And | Op::Or, parts) => match self.witness(parts, truth) {
                Some(part) => self.require(part, truth),
                None => self.add(formula, truth),
            },
            (Op::Ite, &[condition, a, b]) if let Some(case) = self.model.truth(condition) => {
                self.require(condition, case);
                self.require(if case { a } else { b }, truth);
            }
            (Op::Equal, &[a, b]) if let Some(case) = self.truth_of_side(a, b, truth) => {
                self.require(a, case);
                self.require(b, case == truth);
            }
            (Op::Equal, &[a, b]) if !truth && let Some(is_less) = self.is_less(a, b) => {
                self.require(if is_less { exprs.less(a, b) } else { exprs.less(b, a) }, true);
            }
            _ => {
                let atom = self.resolve(formula);
                if atom == formula { self.add(atom, truth) } else { self.require(atom, truth) }
            }
        }
    }

    /// One of `parts` that has this truth; for a short implicant, one that is required anyway.
    fn witness(&mut self, parts: &[Expr], truth: bool) -> Option<Expr> {
        if let Some(&part) = parts.iter().find(|&&part| self.required.contains(&(part, truth))) {
            return Some(part);
        }
        let mut undecided = Vec::new();
        for &part in parts {
            match self.model.truth(part) {
                Some(value) if value == truth => return Some(part),
                Some(_) => {}
                None => undecided.push(part),
            }
        }
        if let [only] = undecided[..] { Some(only) } else { None }
    }

    fn truth_of_side(&mut self, a: Expr, b: Expr, are_equal: bool) -> Option<bool> {
        if self.exprs.sort(a) != Sort::Bool {
            return None;
        }
        self.model.truth(a).or_else(|| Some(self.model.truth(b)? == are_equal))
    }

    fn is_less(&mut self, a: Expr, b: Expr) -> Option<bool> {
        self.exprs
            .sort(a)
            .is_numeric()
            .then(|| Some(self.model.number(a)? < self.model.number(b)?))?
    }

    fn add(&mut self, atom: Expr, truth: bool) {
        let literal = self.exprs.signed(atom, truth);
        if literal != Expr::TRUE {
            let is_false = self.model.truth(literal) == Some(false);
            self.literals.insert(if is_false { Expr::FALSE } else { literal });
        }
    }

    /// The term with each conditional replaced by the case that the model takes.
    fn resolve(&mut self, term: Expr) -> Expr {
        let exprs = self.exprs;
        if exprs.operands(term).is_empty() || !exprs.bound_by(term).is_empty() {
            return term;
        }
        if let Some(&known) = self.terms.get(&term) {
            return known;
        }
        let image = match (exprs.op(term), exprs.operands(term)) {
            (Op::Ite, &[condition, a, b]) if let Some(case) = self.model.truth(condition) => {
                self.require(condition, case);
                self.resolve(if case { a } else { b })
            }
            (_, operands) => {
                let operands: Vec<Expr> = operands.iter().map(|&part| self.resolve(part)).collect();
                exprs.rebuild(term, &operands)
            }
        };
        // The solver's choice of a result carries over to the same term in other words.
        if image != term
            && let Some(value) = self.model.value(term)
        {
            self.model.set(image, value);
        }
        self.terms.insert(term, image);
        image
    }
}
