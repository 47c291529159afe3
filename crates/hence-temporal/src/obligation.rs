//! Sets of formulas that must all hold, kept free of redundant members.
//!
//! Not every implied member may go. `G X F p` implies `F p`, but if `F p` were dropped at each step
//! nobody would ever wait for `p`. Soundness is an induction on ids, and it allows two removals:
//! - a formula that one with a *smaller* id implies;
//! - a formula that another *forces*, that is, expands whenever it is expanded itself. A formula
//!   that forces others is exempt from the first removal, so that this expansion does happen.

use rustc_hash::FxHashMap;

use crate::nnf::{Formulas, Id, Junction, Node};
use crate::set::{EMPTY, Set, Sets};

/// Larger sets are not searched for members that imply one another.
const MAX_COMPARED: usize = 16;

pub struct Obligations<'t, 'a> {
    pub formulas: &'t mut Formulas<'a>,
    pub sets: &'t mut Sets<'a>,
    reduced: FxHashMap<Set, Set>,
    forced: FxHashMap<Id, Set>,
}

impl<'t, 'a> Obligations<'t, 'a> {
    pub fn new(formulas: &'t mut Formulas<'a>, sets: &'t mut Sets<'a>) -> Self {
        Self { formulas, sets, reduced: FxHashMap::default(), forced: FxHashMap::default() }
    }

    pub fn of(&mut self, formula: Id) -> Set {
        let conjuncts = self.sets.intern(self.formulas.parts(Junction::And, formula));
        self.reduce(conjuncts)
    }

    pub fn both(&mut self, a: Set, b: Set) -> Set {
        let union = self.sets.union(a, b);
        if union == a || union == b { union } else { self.reduce(union) }
    }

    /// Whether meeting the obligations `a` is sure to meet `b`.
    pub fn entails(&mut self, a: Set, b: Set) -> bool {
        let Self { formulas, sets, .. } = self;
        let small = sets[a].len() <= MAX_COMPARED;
        sets[b].iter().all(|&goal| {
            sets.contains(a, goal) || small && sets[a].iter().any(|&c| formulas.implies(c, goal))
        })
    }

    fn reduce(&mut self, set: Set) -> Set {
        if let Some(&known) = self.reduced.get(&set) {
            return known;
        }
        let members = self.sets[set].to_vec();
        let forced: Vec<_> = members.iter().map(|&a| self.forced(a)).collect();
        let forcing: Vec<_> = forced.iter().filter(|&&set| set != EMPTY).collect();
        let mut kept = Vec::new();
        for (at, &a) in members.iter().enumerate() {
            let is_implied = members.len() <= MAX_COMPARED
                && forced[at] == EMPTY
                && members[..at].iter().any(|&smaller| self.formulas.implies(smaller, a));
            if !is_implied && !forcing.iter().any(|&&set| self.sets.contains(set, a)) {
                kept.push(a);
            }
        }
        let reduced = self.sets.intern(kept);
        self.formulas.budget.charge_entry::<[Set; 2]>();
        self.reduced.insert(set, reduced);
        reduced
    }

    /// The untils and releases that every expansion of `formula` expands as well.
    fn forced(&mut self, formula: Id) -> Set {
        if let Some(&known) = self.forced.get(&formula) {
            return known;
        }
        let conjuncts = |a| self.formulas.parts(Junction::And, a);
        let expanded = match *self.formulas.node(formula) {
            Node::Release([_, b]) => conjuncts(b),
            // This is the shape of a negated weak until.
            Node::Until([a, b]) if conjuncts(b).contains(&a) => vec![a],
            _ => Vec::new(),
        };
        let mut members = Vec::new();
        for a in expanded {
            if matches!(self.formulas.node(a), Node::Until(_) | Node::Release(_)) {
                let deeper = self.forced(a);
                members.extend(self.sets[deeper].iter().chain([&a]));
            }
        }
        let forced = self.sets.intern(members);
        self.forced.insert(formula, forced);
        forced
    }
}
