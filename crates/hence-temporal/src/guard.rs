//! Conditions on one letter, as decision diagrams that are never large.
//!
//! A conjunction whose diagram would be large becomes a fresh variable, its *name*, about which
//! nothing is known. Whatever is proved for all values of a name is true of its real value, so
//! this can cost a simplification but never a word.

use hence_logic::{Formula, Prefix};

use crate::FxIndexSet;
use crate::bdd::{Bdd, Bdds, Decision};
use crate::budget::{Abandoned, Budget};

pub type Guard = Bdd;

const MAX_SIZE: u32 = 256;

/// Conditions in the formula are named early, which leaves room to combine them exactly.
const MAX_OPERAND_SIZE: u32 = 32;

/// Names are ordered above atoms, so that a guard spells out their long definitions seldom.
const FIRST_NAME: u32 = 1 << 31;

pub struct Guards<'a> {
    bdds: Bdds<'a>,
    /// The conjuncts for which each name stands.
    names: FxIndexSet<Vec<Guard>>,
    budget: &'a Budget<'a>,
}

impl<'a> Guards<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        Self { bdds: Bdds::new(budget), names: FxIndexSet::default(), budget }
    }

    pub fn atom(&mut self, index: usize) -> Guard {
        self.bdds.variable(index as u32 + 1)
    }

    pub fn and(&mut self, a: Guard, b: Guard) -> Guard {
        self.small_and(a, b).unwrap_or_else(|| self.name(vec![a, b]))
    }

    pub fn all(&mut self, parts: impl Iterator<Item = Guard> + Clone) -> Guard {
        let exact = parts.clone().try_fold(Guard::TRUE, |all, part| self.small_and(all, part));
        exact.unwrap_or_else(|| self.name(parts.collect()))
    }

    pub fn any(&mut self, parts: impl Iterator<Item = Guard> + Clone) -> Guard {
        !self.all(parts.map(|part| !part))
    }

    /// `a` and not `b` if that is small, or else all of `a`.
    pub fn narrow(&mut self, a: Guard, b: Guard) -> Guard {
        self.small_and(a, !b).unwrap_or(a)
    }

    /// May miss an implication that depends on what a name stands for.
    pub fn implies(&mut self, a: Guard, b: Guard) -> bool {
        self.bdds.and(a, !b) == Guard::FALSE
    }

    /// The same condition, in a form small enough for the operand of a temporal operator.
    pub fn abbreviate(&mut self, guard: Guard) -> Guard {
        if self.bdds.size(guard) <= MAX_OPERAND_SIZE {
            return guard;
        }
        let negate = guard.is_complemented();
        self.name(vec![guard.negated_if(negate)]).negated_if(negate)
    }

    fn small_and(&mut self, a: Guard, b: Guard) -> Option<Guard> {
        Some(self.bdds.and(a, b)).filter(|&both| self.bdds.size(both) <= MAX_SIZE)
    }

    fn name(&mut self, mut conjuncts: Vec<Guard>) -> Guard {
        if conjuncts.contains(&Guard::FALSE) {
            return Guard::FALSE;
        }
        conjuncts.retain(|&conjunct| conjunct != Guard::TRUE);
        conjuncts.sort_unstable();
        conjuncts.dedup();
        self.budget.charge_entry::<Vec<Guard>>();
        self.budget.charge::<Guard>(conjuncts.len());
        let index = self.names.insert_full(conjuncts).0;
        self.bdds.variable(FIRST_NAME + index as u32)
    }

    /// Writes `guard` out, names and all, with negation on atoms only.
    pub fn formula<A: Clone>(
        &mut self,
        guard: Guard,
        atoms: &FxIndexSet<&A>,
    ) -> Result<Formula<A>, Abandoned> {
        self.budget.charge::<(Formula<A>, usize)>(1);
        self.budget.poll()?;
        if guard.is_constant() {
            return Ok(Formula::Constant(guard == Guard::TRUE));
        }
        let Decision { variable, low, high } = self.bdds.root(guard);
        let is_literal = low.is_constant() && high.is_constant();
        if is_literal && variable < FIRST_NAME {
            let atom = Formula::Atom(A::clone(atoms[variable as usize - 1]));
            return Ok(if high == Guard::TRUE { atom } else { Formula::prefix(Prefix::Not, atom) });
        }
        // `guard` is the conjunction of `conjuncts`, or the negation of that.
        let (negated, conjuncts) = if is_literal {
            (high == Guard::FALSE, self.names[(variable - FIRST_NAME) as usize].clone())
        } else if let Some(factors) = self.bdds.factors(guard) {
            (false, factors.to_vec())
        } else if let Some(factors) = self.bdds.factors(!guard) {
            (true, factors.to_vec())
        } else {
            let test = self.bdds.variable(variable);
            (true, vec![!self.bdds.and(test, high), !self.bdds.and(!test, low)])
        };
        let mut parts = Vec::with_capacity(conjuncts.len());
        for conjunct in conjuncts {
            match (self.formula(conjunct.negated_if(negated), atoms)?, negated) {
                (Formula::And(inner), false) | (Formula::Or(inner), true) => parts.extend(inner),
                (part, _) => parts.push(part),
            }
        }
        Ok(match parts.len() {
            1 => parts.swap_remove(0),
            _ if negated => Formula::Or(parts),
            _ => Formula::And(parts),
        })
    }
}
