//! Binary decision diagrams with complement edges (Brace, Rudell and Bryant, DAC 1990).
//!
//! These are for guards, which stay small: nothing is freed or reordered, and no operation can fail.
//! Those of `hence-bdd` are for sets of states.

use std::ops::Not;

use rustc_hash::FxHashMap;

use crate::FxIndexSet;
use crate::budget::Budget;

/// The cache of conjunctions is emptied at this size.
const MAX_CACHED: usize = 1 << 19;

/// The index of a node, and in the lowest bit whether it is complemented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bdd(u32);

impl Bdd {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn is_constant(self) -> bool {
        self.node() == 0
    }

    pub fn is_complemented(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    fn node(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl Not for Bdd {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// Greater variables are nearer the root. The constants have variable 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Decision {
    pub variable: u32,
    pub low: Bdd,
    pub high: Bdd,
}

pub struct Bdds<'a> {
    /// No stored `high` is complemented, which makes diagrams canonical.
    nodes: FxIndexSet<Decision>,
    sizes: Vec<u32>,
    conjunctions: FxHashMap<(Bdd, Bdd), Bdd>,
    budget: &'a Budget<'a>,
}

impl<'a> Bdds<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        let constant = Decision { variable: 0, low: Bdd::TRUE, high: Bdd::TRUE };
        let nodes = FxIndexSet::from_iter([constant]);
        Self { nodes, sizes: vec![0], conjunctions: FxHashMap::default(), budget }
    }

    pub fn variable(&mut self, variable: u32) -> Bdd {
        self.decide(variable, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn root(&self, f: Bdd) -> Decision {
        let Decision { variable, low, high } = self.nodes[f.node()];
        let negate = f.is_complemented();
        Decision { variable, low: low.negated_if(negate), high: high.negated_if(negate) }
    }

    /// The number of decisions in `f` when it is unfolded into a tree, as a formula must be.
    pub fn size(&self, f: Bdd) -> u32 {
        self.sizes[f.node()]
    }

    pub fn and(&mut self, f: Bdd, g: Bdd) -> Bdd {
        let (f, g) = (f.min(g), f.max(g));
        if f == Bdd::TRUE || f == g {
            return g;
        }
        if f == Bdd::FALSE || f == !g {
            return Bdd::FALSE;
        }
        if let Some(&known) = self.conjunctions.get(&(f, g)) {
            return known;
        }
        let variable = self.root(f).variable.max(self.root(g).variable);
        let [(f_low, f_high), (g_low, g_high)] = [f, g].map(|h| match self.root(h) {
            root if root.variable == variable => (root.low, root.high),
            _ => (h, h),
        });
        let (low, high) = (self.and(f_low, g_low), self.and(f_high, g_high));
        let result = self.decide(variable, low, high);
        if self.conjunctions.len() >= MAX_CACHED {
            self.conjunctions.clear();
        }
        self.conjunctions.insert((f, g), result);
        result
    }

    /// Splits `f` into a conjunction of two functions with no variable in common, at a node that
    /// lies on every path to true (a 1-dominator: Karplus, 1988).
    pub fn factors(&mut self, f: Bdd) -> Option<[Bdd; 2]> {
        let dominator = self.dominator(f);
        (!dominator.is_constant()).then(|| [dominator, self.above(f, dominator)])
    }

    fn dominator(&self, f: Bdd) -> Bdd {
        let Decision { mut low, mut high, .. } = self.root(f);
        if low == Bdd::FALSE || high == Bdd::FALSE {
            return if low == Bdd::FALSE { high } else { low };
        }
        while low != high {
            if self.root(low).variable > self.root(high).variable {
                low = self.dominator(low);
            } else {
                high = self.dominator(high);
            }
        }
        low
    }

    /// The condition under which a path from `f` reaches its `dominator`.
    fn above(&mut self, f: Bdd, dominator: Bdd) -> Bdd {
        if f == dominator || f == Bdd::FALSE {
            return Bdd::FALSE.negated_if(f == dominator);
        }
        let Decision { variable, low, high } = self.root(f);
        let (low, high) = (self.above(low, dominator), self.above(high, dominator));
        self.decide(variable, low, high)
    }

    fn decide(&mut self, variable: u32, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        let negate = high.is_complemented();
        let (low, high) = (low.negated_if(negate), high.negated_if(negate));
        let (index, new) = self.nodes.insert_full(Decision { variable, low, high });
        if new {
            self.sizes.push(self.size(low).saturating_add(self.size(high)).saturating_add(1));
            self.budget.charge_entry::<(Decision, u32)>();
        }
        Bdd((index as u32) << 1).negated_if(negate)
    }
}
