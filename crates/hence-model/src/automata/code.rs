//! The data of timed automata, and the code that tests and changes it.
//!
//! There are no functions, records or references: a reader expands calls in place, and splits a
//! record into one variable for each leaf.

use hence_logic::{Interval, Sort, Span, Symbol, Term, index_type};

index_type!(
    /// An index into [`Automata::variables`](super::Automata::variables).
    VariableId
);

/// An integer of at most 32 bits, or an array of them.
#[derive(Clone, Debug)]
pub struct Variable {
    /// With `[]` where each index goes: `Gate.table[].row[].cell`.
    pub name: String,
    /// The length of each dimension, outermost first. None is 0.
    pub dimensions: Vec<usize>,
    pub range: Interval,
    /// It is shown as true or false. Its terms are integers all the same.
    pub is_boolean: bool,
    pub role: Role,
    /// For each element, in row-major order, a value in the range.
    pub initial: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    State,
    /// A table that is never assigned.
    Constant,
    /// Each prelude or body that reads it assigns it first. So it is no part of a state.
    Scratch,
}

/// The symbols of terms. An index that is out of bounds is a run-time error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// `(indices..)`.
    Variable(VariableId),
    /// `(index)`: the index itself, into an array of clocks or channels of this length.
    Index(usize),
    /// `()`. Code that has it is not compiled.
    At { process: usize, location: usize },
}

impl Symbol for Read {
    const TOTAL: bool = false;

    fn sort(&self) -> Sort {
        if let Self::At { .. } = self { Sort::Bool } else { Sort::Int }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// A value outside the variable's range is a run-time error.
    Assign {
        variable: VariableId,
        indices: Vec<Term>,
        value: Term,
        span: Span,
    },
    /// Sets the clock of number `clock` to that of number `from` plus `value`. A negative `value`
    /// is a run-time error. Not in a prelude.
    Reset {
        clock: Term,
        from: Term,
        value: Term,
        span: Span,
    },
    If {
        test: Term,
        then: Vec<Self>,
        otherwise: Vec<Self>,
        span: Span,
    },
    /// Runs once, unless it is left.
    Block(Vec<Self>),
    /// Runs again and again until it is left.
    Loop(Vec<Self>, Span),
    /// Goes on after the innermost block or loop around it, or after the one so many further out.
    Leave(usize),
    /// A run-time error, as a phrase: "the assertion is false".
    Fail(String, Span),
}

/// An integer that may take statements to work out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Computed {
    /// Assigns only scratch variables.
    pub prelude: Vec<Statement>,
    pub value: Term,
    pub span: Span,
}

/// A convex condition on a state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    /// Assigns only scratch variables, which the rest may read.
    pub prelude: Vec<Statement>,
    pub test: Term,
    /// Worked out only if the test is true.
    pub constraints: Vec<Constraint>,
    pub span: Span,
}

/// `left - right < bound`, or `<=`, of the clocks with these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// Where this is false the constraint is met, and its other terms are not worked out.
    pub when: Term,
    pub left: Term,
    pub right: Term,
    pub is_strict: bool,
    pub bound: Term,
}

impl Variable {
    /// The number of elements.
    pub fn size(&self) -> usize {
        self.dimensions.iter().product()
    }

    /// The name of one element, counted in row-major order.
    pub fn element_name(&self, element: usize) -> String {
        crate::program::element_name(&self.name, &self.dimensions, element)
    }
}

impl Statement {
    /// Calls `visit` on each of `statements`, and on each statement inside them.
    pub fn visit<'a>(statements: &'a [Self], visit: &mut impl FnMut(&'a Self)) {
        for statement in statements {
            visit(statement);
            match statement {
                Self::If { then, otherwise, .. } => {
                    Self::visit(then, visit);
                    Self::visit(otherwise, visit);
                }
                Self::Block(inner) | Self::Loop(inner, _) => Self::visit(inner, visit),
                _ => {}
            }
        }
    }
}

impl Condition {
    /// One that has no clocks and needs no statements.
    pub fn of(test: Term, span: Span) -> Self {
        Self { prelude: Vec::new(), test, constraints: Vec::new(), span }
    }
}
