//! The values of a variable that has few: a program counter, an enumeration that is written as a
//! number, or the counter of a short loop.

use hence_logic::fol::{Expr, Exprs, Valuation, Value};

use super::Summary;
use crate::invariants::vocabulary::Set;

const MOST_VALUES: usize = 64;
/// Of those, the ones that are not written in the problem.
const MOST_COMPUTED: usize = 6;

pub struct Values<'a> {
    exprs: &'a Exprs,
    variable: Expr,
    written: &'a Set<Expr>,
    /// `None` once there are too many.
    seen: Option<Set<Expr>>,
}

impl<'a> Values<'a> {
    /// `written` has the literals of the problem.
    pub fn new(exprs: &'a Exprs, variable: Expr, written: &'a Set<Expr>) -> Self {
        Self { exprs, variable, written, seen: Some(Set::default()) }
    }
}

impl Summary for Values<'_> {
    fn add(&mut self, state: &mut Valuation) {
        let literal = |value: Value| self.exprs.literal(&value, self.exprs.sort(self.variable));
        self.seen = self.seen.take().and_then(|mut seen| {
            seen.insert(literal(state.value(self.variable)?)?);
            let computed = seen.difference(self.written).count();
            (seen.len() <= MOST_VALUES && computed <= MOST_COMPUTED).then_some(seen)
        });
    }

    fn lemmas(&self, exprs: &Exprs) -> Vec<Expr> {
        let is = |&value: &Expr| exprs.equal(self.variable, value);
        self.seen.iter().map(|seen| exprs.or(seen.iter().map(is))).collect()
    }
}
