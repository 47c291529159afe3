//! Scratch variables. Within one unit each has one use, and the next unit takes the same ones again.

use hence_logic::{Interval, Sort, Span, Term};
use hence_model::automata::{Read, Role, Statement, Variable, VariableId};
use rustc_hash::FxHashMap;

use super::Builder;

/// The most operators in a term that is repeated rather than kept in a variable.
const MOST_REPEATED: u32 = 24;

#[derive(Default)]
pub struct Pool {
    /// By name, dimensions and range: an index into `free`.
    kinds: FxHashMap<(String, Vec<usize>, Interval), usize>,
    free: Vec<Vec<VariableId>>,
    /// With their kinds, in the order in which this unit took them.
    taken: Vec<(usize, VariableId)>,
    /// Where each variable last stood in `taken`.
    serials: FxHashMap<VariableId, usize>,
}

impl Pool {
    pub fn release(&mut self) {
        for (kind, variable) in self.taken.drain(..).rev() {
            self.free[kind].push(variable);
        }
    }

    pub fn owns(&self, variable: VariableId) -> bool {
        self.serials.contains_key(&variable)
    }

    pub fn mark(&self) -> usize {
        self.taken.len()
    }

    /// For a variable that the present unit uses.
    pub fn is_taken_since(&self, mark: usize, variable: VariableId) -> bool {
        self.serials.get(&variable).is_some_and(|&serial| serial >= mark)
    }
}

impl Builder {
    pub(super) fn scratch(
        &mut self,
        name: &str,
        dimensions: Vec<usize>,
        range: Interval,
    ) -> VariableId {
        let pool = &mut self.pool;
        let kind =
            *pool.kinds.entry((name.into(), dimensions.clone(), range)).or_insert_with(|| {
                pool.free.push(Vec::new());
                pool.free.len() - 1
            });
        let variable = pool.free[kind].pop().unwrap_or_else(|| {
            let initial = vec![range.low; dimensions.iter().product()];
            let (name, is_boolean, role) = (name.into(), false, Role::Scratch);
            self.automata.declare(Variable { name, dimensions, range, is_boolean, role, initial })
        });
        pool.serials.insert(variable, pool.taken.len());
        pool.taken.push((kind, variable));
        variable
    }

    pub(super) fn set(&mut self, variable: VariableId, value: Term, span: Span) {
        self.code.push(Statement::Assign { variable, indices: Vec::new(), value, span });
    }

    pub(super) fn get(&mut self, variable: VariableId) -> Term {
        self.terms().apply(Read::Variable(variable), [])
    }

    /// The value that `term` has now, whatever is assigned later.
    pub(super) fn settled(&mut self, term: Term, span: Span) -> Term {
        if self.literal(term).is_some() {
            return term;
        }
        let value = self.terms().number(term);
        let range = self.facts(value).range;
        let variable = self.scratch("an intermediate value", Vec::new(), range);
        self.set(variable, value, span);
        let kept = self.get(variable);
        if self.terms().sort(term) == Sort::Bool { self.terms().truth(kept) } else { kept }
    }

    pub(super) fn is_small(&mut self, term: Term) -> bool {
        self.facts(term).size <= MOST_REPEATED
    }

    /// `term` in a form that may be used several times without an exponential cost.
    pub(super) fn shared(&mut self, term: Term, span: Span) -> Term {
        if self.is_small(term) { term } else { self.settled(term, span) }
    }

    /// Works out a term that nothing uses, if that may be a run-time error.
    pub(super) fn discard(&mut self, term: Term, span: Span) {
        if self.facts(term).can_fail {
            self.settled(term, span);
        }
    }
}
