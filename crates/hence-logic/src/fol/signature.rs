//! Sorts and symbols.

use std::sync::OnceLock;

use super::{Expr, Exprs, Op};

crate::index_type!(CompoundId);
crate::index_type!(SymbolId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    Bool,
    Int,
    Real,
    /// A vector of this many bits, at least one.
    Bits(u32),
    Compound(CompoundId),
}

impl Sort {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Int | Self::Real)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Compound {
    Array {
        index: Sort,
        element: Sort,
    },
    Sequence(Sort),
    /// An uninterpreted sort of this name.
    Opaque(String),
    Data(Data),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Data {
    pub name: String,
    /// Its values may be infinitely deep.
    pub coinductive: bool,
    /// Set once the sort exists, since they may mention it.
    pub constructors: OnceLock<Vec<Constructor>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Constructor {
    pub name: String,
    pub fields: Vec<(String, Sort)>,
}

/// A variable or a function. Names are for people, and need not differ.
#[derive(Debug)]
pub struct Symbol {
    pub name: String,
    pub parameters: Vec<Sort>,
    pub sort: Sort,
    /// Only for a recursive function, whose definer must see to it that it ends: one that does not
    /// can be a contradiction.
    pub definition: OnceLock<Definition>,
}

#[derive(Debug)]
pub struct Definition {
    pub parameters: Vec<Expr>,
    pub body: Expr,
}

impl Exprs {
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    /// A new symbol, distinct from all others.
    pub fn declare(&self, name: impl Into<String>, parameters: Vec<Sort>, sort: Sort) -> SymbolId {
        let symbol = Symbol { name: name.into(), parameters, sort, definition: OnceLock::new() };
        SymbolId::new(self.symbols.push(symbol))
    }

    /// A new variable, distinct from all others.
    pub fn variable(&self, name: impl Into<String>, sort: Sort) -> Expr {
        self.intern(Op::Apply(self.declare(name, Vec::new(), sort)), &[], sort)
    }

    /// A new variable with the name and sort of `variable`.
    pub fn copy(&self, variable: Expr) -> Expr {
        self.variable(self.name(variable), self.sort(variable))
    }

    /// # Panics
    /// If `variable` is not one.
    pub fn name(&self, variable: Expr) -> &str {
        &self.symbol(self.as_variable(variable).expect("a variable")).name
    }

    pub fn compound(&self, id: CompoundId) -> &Compound {
        &self.compounds[id.index()]
    }

    pub fn as_compound(&self, sort: Sort) -> Option<&Compound> {
        if let Sort::Compound(id) = sort { Some(self.compound(id)) } else { None }
    }

    /// Arrays and sequences of the same sorts are one sort. Any other is new each time.
    pub fn compound_sort(&self, compound: Compound) -> CompoundId {
        let parts = match compound {
            Compound::Array { index, element } => (Some(index), element),
            Compound::Sequence(element) => (None, element),
            Compound::Opaque(_) | Compound::Data(_) => {
                return CompoundId::new(self.compounds.push(compound));
            }
        };
        let mut known = self.structural.lock().expect("adding a sort does not panic");
        *known.entry(parts).or_insert_with(|| CompoundId::new(self.compounds.push(compound)))
    }

    pub fn array_sort(&self, index: Sort, element: Sort) -> Sort {
        Sort::Compound(self.compound_sort(Compound::Array { index, element }))
    }

    pub fn sequence_sort(&self, element: Sort) -> Sort {
        Sort::Compound(self.compound_sort(Compound::Sequence(element)))
    }

    /// What an array or a sequence holds.
    pub fn element_sort(&self, sort: Sort) -> Option<Sort> {
        match *self.as_compound(sort)? {
            Compound::Array { element, .. } | Compound::Sequence(element) => Some(element),
            Compound::Opaque(_) | Compound::Data(_) => None,
        }
    }

    /// None but for a data sort.
    pub fn constructors(&self, id: CompoundId) -> &[Constructor] {
        match self.compound(id) {
            Compound::Data(data) => data.constructors.get().map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }
}
