//! Hash-consed terms over booleans and integers.
//!
//! The language is generic in its [`Symbol`]s, the applications whose meaning a model supplies:
//! variables, array elements, questions about channels. Integers are mathematical; a format with
//! machine arithmetic says so with [`Node::Wrap`]. They are computed in 64 bits, and readers wrap
//! often enough that this is exact.

mod build;
mod evaluate;

use std::fmt::Debug;
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::Interval;
pub use evaluate::Environment;

crate::index_type!(
    /// A term in one [`Terms`] arena. Equal handles mean equal structure.
    Term
);

impl Term {
    pub const FALSE: Self = Self::new(0);
    pub const TRUE: Self = Self::new(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
}

pub trait Symbol: Clone + Debug + Eq + Hash {
    /// Whether all terms over these symbols have a value in every state. If not, simplification
    /// keeps each subterm that would be evaluated, since its failure is part of the meaning.
    const TOTAL: bool;

    fn sort(&self) -> Sort;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    /// Rounds towards zero.
    Quotient,
    /// Has the sign of the dividend.
    Remainder,
    ShiftLeft,
    /// Keeps the sign.
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
}

impl Arithmetic {
    /// `None` for a zero divisor.
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Quotient | Self::Remainder if b == 0 => return None,
            Self::Quotient => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
        })
    }

    pub fn divides(self) -> bool {
        matches!(self, Self::Quotient | Self::Remainder)
    }
}

/// The other comparisons are these two, negated or with the operands swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
}

impl Comparison {
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> bool {
        match self {
            Self::Equal => a == b,
            Self::Less => a < b,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node<S> {
    Bool(bool),
    Int(i64),
    Apply(S, Box<[Term]>),
    Not(Term),
    /// Evaluated from the left, and only as far as needed.
    And(Box<[Term]>),
    /// Evaluated from the left, and only as far as needed.
    Or(Box<[Term]>),
    /// If, then, else. Only the chosen branch is evaluated.
    Ite([Term; 3]),
    Compare(Comparison, [Term; 2]),
    Arithmetic(Arithmetic, [Term; 2]),
    /// See [`Interval::wrap`].
    Wrap(Interval, Term),
}

impl<S> Node<S> {
    pub fn operands(&self) -> &[Term] {
        match self {
            Self::Bool(_) | Self::Int(_) => &[],
            Self::Apply(_, terms) | Self::And(terms) | Self::Or(terms) => terms,
            Self::Not(term) | Self::Wrap(_, term) => std::slice::from_ref(term),
            Self::Ite(terms) => terms,
            Self::Compare(_, terms) | Self::Arithmetic(_, terms) => terms,
        }
    }
}

/// An arena of terms. Its constructors fold constants and never change a term's meaning.
/// Operands have lower indices than the terms that use them.
#[derive(Clone, Debug)]
pub struct Terms<S> {
    nodes: IndexMap<Node<S>, Sort, FxBuildHasher>,
}

impl<S: Symbol> Default for Terms<S> {
    fn default() -> Self {
        let constants = [false, true].map(|value| (Node::Bool(value), Sort::Bool));
        Self { nodes: constants.into_iter().collect() }
    }
}

impl<S: Symbol> Terms<S> {
    #[inline]
    pub fn node(&self, term: Term) -> &Node<S> {
        self.nodes.get_index(term.index()).expect("a term of this arena").0
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term.index()]
    }

    /// The value of a literal; booleans are 0 and 1.
    pub fn constant(&self, term: Term) -> Option<i64> {
        match *self.node(term) {
            Node::Bool(value) => Some(value.into()),
            Node::Int(value) => Some(value),
            _ => None,
        }
    }

    /// Calls `visit` once for each distinct application of a symbol under `roots`.
    pub fn visit_symbols(
        &self,
        roots: impl IntoIterator<Item = Term>,
        mut visit: impl FnMut(&S, &[Term]),
    ) {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Term> = roots.into_iter().collect();
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                let node = self.node(term);
                if let Node::Apply(symbol, arguments) = node {
                    visit(symbol, arguments);
                }
                pending.extend(node.operands());
            }
        }
    }

    fn intern(&mut self, node: Node<S>, sort: Sort) -> Term {
        Term::new(self.nodes.insert_full(node, sort).0)
    }
}
