//! Hash-consed sets of formulas.

use std::ops::Index;

use crate::FxIndexSet;
use crate::budget::Budget;
use crate::nnf::Id;

hence_logic::index_type!(Set);

pub const EMPTY: Set = Set::new(0);

pub struct Sets<'a> {
    sorted: FxIndexSet<Box<[Id]>>,
    budget: &'a Budget<'a>,
}

impl<'a> Sets<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        Self { sorted: FxIndexSet::from_iter([Box::default()]), budget }
    }

    pub fn intern(&mut self, mut members: Vec<Id>) -> Set {
        self.budget.charge_steps(members.len());
        members.sort();
        members.dedup();
        Set::new(self.sorted.get_index_of(&members[..]).unwrap_or_else(|| {
            self.budget.charge_entry::<[Box<[Id]>; 2]>();
            self.budget.charge::<Id>(members.len());
            self.sorted.insert_full(members.into()).0
        }))
    }

    pub fn union(&mut self, a: Set, b: Set) -> Set {
        if a == b || a.min(b) == EMPTY {
            return a.max(b);
        }
        self.intern([&self[a], &self[b]].concat())
    }

    pub fn contains(&self, set: Set, member: Id) -> bool {
        self.budget.charge_steps(1);
        self[set].binary_search(&member).is_ok()
    }

    pub fn is_subset(&self, a: Set, b: Set) -> bool {
        a == b || self[a].iter().all(|&member| self.contains(b, member))
    }
}

impl Index<Set> for Sets<'_> {
    type Output = [Id];

    fn index(&self, set: Set) -> &[Id] {
        &self.sorted[set.index()]
    }
}
