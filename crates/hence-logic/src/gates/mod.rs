//! And-inverter graphs, and finite terms as gates.

mod blast;
mod integer;
mod open;
mod shape;
mod words;

use std::ops::Not;

use rustc_hash::FxHashMap;

pub use blast::{Blaster, Unfit};
pub use shape::Shape;

/// A node or its negation, numbered as in AIGER.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub const fn new(node: usize, is_negated: bool) -> Self {
        Self((node as u32) << 1 | is_negated as u32)
    }

    #[inline]
    pub const fn constant(value: bool) -> Self {
        Self(value as u32)
    }

    #[inline]
    pub const fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Twice the node, and one more if it is negated.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    #[must_use]
    pub const fn negated_if(self, condition: bool) -> Self {
        Self(self.0 ^ condition as u32)
    }

    pub fn as_constant(self) -> Option<bool> {
        (self.node() == 0).then_some(self.is_negated())
    }

    /// What it becomes if each node becomes its image.
    #[inline]
    pub fn under(self, images: &[Self]) -> Self {
        images[self.node()].negated_if(self.is_negated())
    }

    /// Its value in each case of a simulation.
    #[inline]
    pub fn among(self, values: &[u64]) -> u64 {
        values[self.node()] ^ u64::from(self.is_negated()).wrapping_neg()
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Node 0 is false, and each other is a leaf or the conjunction of two earlier ones. No two
/// conjunctions have the same operands.
#[derive(Clone, Debug)]
pub struct Aig {
    /// Both are false for a node that is no conjunction.
    nodes: Vec<[Lit; 2]>,
    known: FxHashMap<[Lit; 2], Lit>,
}

impl Default for Aig {
    fn default() -> Self {
        Self { nodes: vec![[Lit::FALSE; 2]], known: FxHashMap::default() }
    }
}

impl Aig {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// `None` for a leaf, and for node 0.
    #[inline]
    pub fn operands(&self, node: usize) -> Option<[Lit; 2]> {
        Some(self.nodes[node]).filter(|pair| pair[0] != Lit::FALSE)
    }

    pub fn leaf(&mut self) -> Lit {
        self.nodes.push([Lit::FALSE; 2]);
        Lit::new(self.nodes.len() - 1, false)
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let pair @ [low, high] = [a.min(b), a.max(b)];
        if low == Lit::FALSE || low == !high {
            return Lit::FALSE;
        }
        if low == Lit::TRUE || low == high {
            return high;
        }
        // Of the rules of Brummayer and Biere (MEMICS 2006), those that need no new node.
        if let Some(inner) = self.operands(high.node()) {
            if inner.contains(&!low) {
                return if high.is_negated() { low } else { Lit::FALSE };
            }
            if inner.contains(&low) && !high.is_negated() {
                return high;
            }
        }
        *self.known.entry(pair).or_insert_with(|| {
            self.nodes.push(pair);
            Lit::new(self.nodes.len() - 1, false)
        })
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let plain = |lit: Lit| Lit::new(lit.node(), false);
        let (x, y) = (plain(a), plain(b));
        let (both, neither) = (self.and(x, y), self.and(!x, !y));
        self.and(!both, !neither).negated_if(a.is_negated() != b.is_negated())
    }

    pub fn same(&mut self, a: Lit, b: Lit) -> Lit {
        !self.xor(a, b)
    }

    pub fn ite(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Lit::TRUE, _) => self.or(condition, otherwise),
            (_, Lit::TRUE) => self.or(!condition, then),
            _ => {
                let cases = [self.and(condition, then), self.and(!condition, otherwise)];
                self.or(cases[0], cases[1])
            }
        }
    }

    /// As a balanced tree.
    pub fn all(&mut self, parts: &[Lit]) -> Lit {
        match parts {
            [] => Lit::TRUE,
            &[only] => only,
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                let halves = [self.all(left), self.all(right)];
                self.and(halves[0], halves[1])
            }
        }
    }

    pub fn any(&mut self, parts: &[Lit]) -> Lit {
        !self.all(&parts.iter().map(|&part| !part).collect::<Vec<_>>())
    }

    /// The parts of a conjunction, through nested ones.
    pub fn conjuncts(&self, root: Lit) -> Vec<Lit> {
        let (mut parts, mut seen, mut pending) =
            (Vec::new(), rustc_hash::FxHashSet::default(), vec![root]);
        while let Some(part) = pending.pop() {
            match self.operands(part.node()).filter(|_| !part.is_negated()) {
                _ if part == Lit::TRUE || !seen.insert(part) => {}
                Some([a, b]) => pending.extend([b, a]),
                None => parts.push(part),
            }
        }
        parts
    }

    /// A node that is the negation of `if c then t else e`, as `[c, t, e]`.
    pub fn as_choice(&self, node: usize) -> Option<[Lit; 3]> {
        let [a, b] = self.operands(node).filter(|[a, b]| a.is_negated() && b.is_negated())?;
        let (a, b) = (self.operands(a.node())?, self.operands(b.node())?);
        let pairs = [(0, 0), (0, 1), (1, 0), (1, 1)];
        pairs.into_iter().find(|&(i, j)| a[i] == !b[j]).map(|(i, j)| [a[i], a[1 - i], b[1 - j]])
    }

    /// Whether each node is under one of `roots`.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut is_used = vec![false; self.size()];
        roots.into_iter().for_each(|root| is_used[root.node()] = true);
        for node in (1..self.size()).rev() {
            if let Some(pair) = self.operands(node).filter(|_| is_used[node]) {
                pair.iter().for_each(|operand| is_used[operand.node()] = true);
            }
        }
        is_used
    }

    /// Works out the conjunctions among `values` from the leaves, for 64 cases at once.
    pub fn simulate(&self, values: &mut [u64]) {
        for node in 1..self.size() {
            if let Some([a, b]) = self.operands(node) {
                values[node] = a.among(values) & b.among(values);
            }
        }
    }
}
