//! Bounds on a script. Each is far above real use, and turns a runaway into a quick refusal.

use dashu_base::BitTest;

use super::{Result, Scope};
use crate::fol::{Compound, Expr, Sort};
use crate::smtlib::Sexp;

const MOST_TERMS: usize = 10_000_000;
const MOST_NESTED: usize = 50_000;
/// In a number or a bit vector.
pub(super) const MOST_BITS: usize = 1 << 16;
const MOST_SORT_PARTS: usize = 200;

pub(super) fn check(count: usize, most: usize, what: &str, at: &Sexp) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    Err(at.error(format!("the model is too large: the limit is {most} {what}")))
}

impl Scope {
    pub(super) fn spend(&mut self, terms: usize, at: &Sexp) -> Result<()> {
        self.spent = self.spent.saturating_add(terms);
        check(self.spent, MOST_TERMS, "terms, with functions expanded", at)
    }

    /// Lets a term that was just made pass.
    pub(super) fn admit(&mut self, term: Expr, at: &Sexp) -> Result<Expr> {
        self.spend(1, at)?;
        check(self.depth(term), MOST_NESTED, "levels of nesting, with definitions expanded", at)?;
        // Constants are folded, also into the factor of a product.
        let factor = self.exprs.operands(term).first().copied();
        if let Some(number) = self.exprs.as_number(factor.unwrap_or(term)) {
            let bits = number.numerator().bit_len().max(number.denominator().bit_len());
            check(bits, MOST_BITS, "bits in a number", at)?;
        }
        self.admit_sort(self.exprs.sort(term), at)?;
        Ok(term)
    }

    pub(super) fn admit_sort(&self, sort: Sort, at: &Sexp) -> Result<Sort> {
        if let Sort::Bits(width) = sort {
            check(width as usize, MOST_BITS, "bits in a vector", at)?;
        }
        check(self.parts(sort), MOST_SORT_PARTS, "parts in a sort", at)?;
        Ok(sort)
    }

    fn parts(&self, sort: Sort) -> usize {
        match self.exprs.as_compound(sort) {
            Some(&Compound::Array { index, element }) => {
                1 + self.parts(index) + self.parts(element)
            }
            Some(&Compound::Sequence(element)) => 1 + self.parts(element),
            _ => 1,
        }
    }

    fn depth(&mut self, term: Expr) -> usize {
        if let Some(&depth) = self.depths.get(&term) {
            return depth;
        }
        let mut depth = 0;
        for at in 0..self.exprs.operands(term).len() {
            depth = depth.max(1 + self.depth(self.exprs.operands(term)[at]));
        }
        self.depths.insert(term, depth);
        depth
    }
}
