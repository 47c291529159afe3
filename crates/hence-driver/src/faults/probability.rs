//! The probability that all faults of some cut set occur, by cases on one fault after another. It is exact
//! for independent faults, also where the sets overlap.

use std::collections::{BTreeMap, BTreeSet};

use hence_logic::Budget;

use super::Family;

/// How many faults may be copied, in all the cases.
const EFFORT: usize = 20_000_000;

/// Without the sets that have another in them.
pub fn minimal(family: Family) -> Family {
    let mut sets = Vec::from_iter(family);
    sets.sort_by_key(BTreeSet::len);
    let mut kept: Vec<BTreeSet<String>> = Vec::new();
    for set in sets {
        if !kept.iter().take_while(|it| it.len() < set.len()).any(|it| it.is_subset(&set)) {
            kept.push(set);
        }
    }
    kept.into_iter().collect()
}

/// `None` if a fault has no chance, or if it takes too long.
pub fn of_any(family: &Family, chances: &BTreeMap<String, f64>, budget: &Budget) -> Option<f64> {
    family.iter().flatten().all(|it| chances.contains_key(it)).then_some(())?;
    Cases { chances, budget, known: BTreeMap::new(), effort: EFFORT }.probability(family.clone())
}

struct Cases<'a> {
    chances: &'a BTreeMap<String, f64>,
    budget: &'a Budget,
    known: BTreeMap<Family, f64>,
    effort: usize,
}

impl Cases<'_> {
    fn probability(&mut self, family: Family) -> Option<f64> {
        let Some(first) = family.first() else { return Some(0.0) };
        let Some(fault) = first.first().cloned() else { return Some(1.0) };
        if let Some(&known) = self.known.get(&family) {
            return Some(known);
        }
        self.effort = self.effort.checked_sub(family.iter().map(BTreeSet::len).sum())?;
        self.budget.poll().ok()?;
        let rest =
            |set: &BTreeSet<String>| set.iter().filter(|it| **it != fault).cloned().collect();
        let with = self.probability(minimal(family.iter().map(rest).collect()))?;
        let without =
            self.probability(family.iter().filter(|it| !it.contains(&fault)).cloned().collect())?;
        let whole = self.chances[&fault] * with + (1.0 - self.chances[&fault]) * without;
        self.known.insert(family, whole);
        Some(whole)
    }
}
