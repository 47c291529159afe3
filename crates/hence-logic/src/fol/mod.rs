//! Many-sorted first-order logic: the terms of transition systems and of solvers.
//!
//! An [`Expr`] means what SMT-LIB says. Numbers are exact, every operator is total, and where
//! SMT-LIB leaves a result open, as for a division by zero, so does this module. That sets it apart
//! from a [`Term`](crate::Term), which a machine computes in order and which can fail.

mod bits;
mod build;
mod eliminate;
mod evaluate;
mod linear;
mod literals;
mod signature;
mod tape;
mod temporal;
mod timed;
mod value;
mod walk;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use dashu_int::{IBig, UBig};
pub use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

pub use bits::BitOp;
pub use evaluate::Valuation;
pub use linear::{Constraint, Linear, Relation};
pub use signature::{Compound, CompoundId, Constructor, Data, Definition, Sort, Symbol, SymbolId};
pub use tape::Tape;
pub use timed::{Tense, Timed};
pub use value::{ArrayValue, Value};
pub use walk::{Substitution, deeper};

crate::index_type!(
    /// An expression in one [`Exprs`] arena. Equal handles mean equal structure.
    Expr
);

impl Expr {
    pub const FALSE: Self = Self::new(0);
    pub const TRUE: Self = Self::new(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bool(bool),
    /// An integer, a real or the unsigned value of a bit vector, as the sort says.
    Number(RBig),
    /// A variable, or a function with its arguments.
    Apply(SymbolId),
    Not,
    And,
    Or,
    Ite,
    /// Of any sort.
    Equal,
    Less,
    AtMost,
    Add,
    /// A constant factor comes first.
    Multiply,
    /// Of reals.
    Divide,
    /// Of integers, so that [`Op::Modulo`] is never negative.
    Quotient,
    Modulo,
    ToReal,
    Floor,
    Bits(BitOp),
    /// `(element)`: the array of this sort that has it everywhere.
    Constant(Sort),
    /// `(array, index)`.
    Select,
    /// `(array, index, element)`.
    Store,
    /// The empty sequence of this sort.
    Empty(Sort),
    /// `(element)`: a sequence of one.
    Unit,
    Concatenate,
    Length,
    /// `(sequence, index)`, from 0.
    Nth,
    /// `(sequence, start, length)`.
    Slice,
    /// A data sort and one of its constructors.
    Construct(CompoundId, usize),
    Test(CompoundId, usize),
    /// A data sort, a constructor and one of its fields.
    Field(CompoundId, usize, usize),
    /// `(variables.., body)`. Nothing else may use the variables, so that none is ever captured.
    Forall,
    Exists,
    Timed(Timed),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub operands: Box<[Expr]>,
    pub sort: Sort,
}

/// An arena of expressions, with the sorts and symbols that they use. It only grows, so threads
/// share one. Its constructors fold constants, and never change a meaning.
#[derive(Debug)]
pub struct Exprs {
    nodes: boxcar::Vec<Node>,
    known: Mutex<FxHashMap<Node, Expr>>,
    symbols: boxcar::Vec<Symbol>,
    compounds: boxcar::Vec<Compound>,
    /// The sorts of arrays and sequences, by those of the index, if there is one, and the element.
    structural: Mutex<FxHashMap<(Option<Sort>, Sort), CompoundId>>,
    /// Most arenas have no [`Timed`] operator, and need not be searched for one.
    has_timed: AtomicBool,
}

impl Default for Exprs {
    fn default() -> Self {
        let (nodes, known, symbols, compounds, structural, has_timed) = Default::default();
        let exprs = Self { nodes, known, symbols, compounds, structural, has_timed };
        for value in [false, true] {
            exprs.intern(Op::Bool(value), &[], Sort::Bool);
        }
        exprs
    }
}

impl Exprs {
    /// How many expressions have been made.
    pub fn count(&self) -> usize {
        self.nodes.count()
    }

    #[inline]
    pub fn node(&self, expr: Expr) -> &Node {
        &self.nodes[expr.index()]
    }

    pub fn op(&self, expr: Expr) -> &Op {
        &self.node(expr).op
    }

    pub fn operands(&self, expr: Expr) -> &[Expr] {
        &self.node(expr).operands
    }

    pub fn sort(&self, expr: Expr) -> Sort {
        self.node(expr).sort
    }

    pub fn as_bool(&self, expr: Expr) -> Option<bool> {
        if let Op::Bool(value) = self.op(expr) { Some(*value) } else { None }
    }

    pub fn as_number(&self, expr: Expr) -> Option<&RBig> {
        if let Op::Number(value) = self.op(expr) { Some(value) } else { None }
    }

    pub fn is_literal(&self, expr: Expr) -> bool {
        matches!(self.op(expr), Op::Bool(_) | Op::Number(_))
    }

    /// The symbol of an expression that is just a variable.
    pub fn as_variable(&self, expr: Expr) -> Option<SymbolId> {
        match self.node(expr) {
            Node { op: Op::Apply(symbol), operands, .. } if operands.is_empty() => Some(*symbol),
            _ => None,
        }
    }

    fn intern(&self, op: Op, operands: &[Expr], sort: Sort) -> Expr {
        if let Op::Timed(_) = op {
            self.has_timed.store(true, Relaxed);
        }
        let node = Node { op, operands: operands.into(), sort };
        let mut known = self.known.lock().expect("interning does not panic");
        *known.entry(node).or_insert_with_key(|node| Expr::new(self.nodes.push(node.clone())))
    }
}
