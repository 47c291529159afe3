//! Where values are kept, and what puts them there.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Span, index_type};
use hence_model::system::Range;
use hence_model::system::hierarchy::joined;
use rustc_hash::FxHashMap;

use super::scopes::{Family, ScopeId};
use super::types::Type;
use super::{Elaborator, Result, limits, possible};
use crate::verilog::values::{Form, Value, bits};

index_type!(
    /// An index into the signals of the elaborator.
    SignalId
);
index_type!(
    /// An index into [`Cells`].
    CellId
);

/// A variable, a net or a parameter.
pub struct Signal {
    pub ty: Rc<Type>,
    /// One for each word, from the right.
    pub cells: Vec<CellId>,
    /// Each member has its own.
    pub family: Option<Family>,
    pub is_output: bool,
}

/// A packed variable, or one word of an array. With `keys` it stands for an open number of bits or words, and
/// every term for its content is one about the position.
pub struct Cell {
    pub name: String,
    /// How much of the name is the path of its scope.
    pub scope_length: usize,
    pub span: Span,
    pub role: Role,
    pub width: Expr,
    pub form: Form,
    pub keys: Option<Range>,
    /// The numbers of its leftmost and its rightmost bit.
    pub ends: Option<(i64, i64)>,
    /// A symbol for its value in the present state, until that is resolved.
    pub now: Expr,
    /// The variable of the system, if it turns out to need one.
    pub stored: Expr,
    pub drivers: Vec<Driver>,
    pub first: Option<Expr>,
    /// The bits that nothing drives keep their values. Otherwise they are free in each state.
    pub holds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Net,
    Variable,
    /// Of the top module.
    Input,
    /// Its `now` is its value.
    Constant,
    /// An open parameter.
    Parameter,
    /// It lives only while a process runs.
    Temporary,
    /// An `x`, or something else that is left open.
    Unknown,
    Floating,
    /// A register of an assertion, or of `$past`.
    Monitor,
    /// Whatever else the user has not declared.
    Hidden,
}

/// Some bits of a cell, at some of its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub keys: Option<Range>,
    /// From the lowest up to the end. `None` for all.
    pub bits: Option<(u32, u32)>,
}

/// Its terms are for the whole cell, but count only within the extent.
#[derive(Clone, Copy)]
pub struct Driver {
    pub extent: Extent,
    pub shown: Expr,
    /// Of the stored variable.
    pub next: Expr,
    /// Drivers may overlap only if they have the same.
    pub owner: usize,
    pub span: Span,
}

#[derive(Default)]
pub struct Cells {
    pub all: Vec<Cell>,
    /// By either of their symbols.
    pub by_symbol: FxHashMap<Expr, CellId>,
    owners: usize,
    copies: FxHashMap<String, usize>,
}

impl Index<CellId> for Cells {
    type Output = Cell;

    fn index(&self, id: CellId) -> &Cell {
        &self.all[id.index()]
    }
}

impl IndexMut<CellId> for Cells {
    fn index_mut(&mut self, id: CellId) -> &mut Cell {
        &mut self.all[id.index()]
    }
}

impl Cells {
    pub fn ids(&self) -> impl Iterator<Item = CellId> + use<> {
        (0..self.all.len()).map(CellId::new)
    }

    pub fn of(&self, symbol: Expr) -> Option<&Cell> {
        self.by_symbol.get(&symbol).map(|&it| &self[it])
    }

    pub fn new_owner(&mut self) -> usize {
        self.owners += 1;
        self.owners
    }

    fn add(&mut self, cell: Cell) -> Result<CellId> {
        limits::CELLS.check(self.all.len(), cell.span)?;
        self.all.push(cell);
        Ok(CellId::new(self.all.len() - 1))
    }
}

impl Role {
    pub fn is_declared(self) -> bool {
        matches!(self, Self::Net | Self::Variable | Self::Input)
    }
}

impl Extent {
    pub const ALL: Self = Self { keys: None, bits: None };
}

impl Elaborator<'_> {
    pub(super) fn add_cell(
        &mut self,
        name: String,
        role: Role,
        width: Expr,
        keys: Option<Range>,
        span: Span,
    ) -> Result<CellId> {
        let (exprs, form) = (self.exprs, self.values.form(width));
        let keys = match form {
            Form::Row => Some(possible(
                keys.is_none().then(|| self.values.bounds.span(exprs.int(0), width)),
                span,
            )?),
            _ => keys,
        };
        let element = match self.values.bounds.fixed(width) {
            Some(width) => bits::sort_of(width as u32),
            None if form == Form::Row => Sort::Bool,
            None => {
                self.powers.insert(width, self.values.power(width));
                Sort::Int
            }
        };
        let sort = if keys.is_some() { exprs.array_sort(Sort::Int, element) } else { element };
        let [now, stored] = [(); 2].map(|()| exprs.variable(name.replace('\'', "_"), sort));
        let (scope_length, ends, drivers, first, holds) = Default::default();
        let id = self.cells.add(Cell {
            name,
            scope_length,
            span,
            role,
            width,
            form,
            keys,
            ends,
            now,
            stored,
            drivers,
            first,
            holds,
        })?;
        self.cells.by_symbol.extend([(now, id), (stored, id)]);
        Ok(id)
    }

    /// A constant, or a temporary with its first value. It has no symbols.
    pub(super) fn add_plain_cell(
        &mut self,
        role: Role,
        Value { term, width, form }: Value,
        span: Span,
    ) -> Result<CellId> {
        let (name, scope_length, keys, ends, drivers, first, holds) = Default::default();
        self.cells.add(Cell {
            name,
            scope_length,
            span,
            role,
            width,
            form,
            keys,
            ends,
            now: term,
            stored: term,
            drivers,
            first,
            holds,
        })
    }

    /// One that the user has not declared. In a family, each member has its own.
    pub(super) fn add_hidden(
        &mut self,
        what: &str,
        role: Role,
        width: Expr,
        span: Span,
    ) -> Result<CellId> {
        let name = self.made_up(what, span);
        self.add_cell(name, role, width, self.run.family.map(|it| it.range), span)
    }

    /// Saved evidence has these names, so they depend on little but the line.
    pub(super) fn made_up(&mut self, what: &str, span: Span) -> String {
        let name = format!("{what}@{}", self.sources.position(span).line);
        let copies = self.cells.copies.entry(name.clone()).and_modify(|it| *it += 1).or_insert(1);
        if *copies == 1 { name } else { format!("{name}#{copies}") }
    }

    /// The value of such a cell, for the member that is being elaborated.
    pub(super) fn hidden_value(&mut self, cell: CellId) -> Value {
        self.element(
            cell,
            self.content(cell, self.cells[cell].now),
            self.run.family.map(|it| it.index),
        )
    }

    /// A value that is free in each state.
    pub(super) fn unknown(&mut self, width: Expr, span: Span) -> Result<Value> {
        self.add_hidden("x", Role::Unknown, width, span).map(|it| self.hidden_value(it))
    }

    /// One of the symbols of `cell`, as a term for its content.
    pub(super) fn content(&self, cell: CellId, symbol: Expr) -> Expr {
        if self.cells[cell].keys.is_some() {
            self.exprs.select(symbol, &[self.values.position])
        } else {
            symbol
        }
    }

    /// The word of `content` that has this key.
    pub(super) fn element(&mut self, cell: CellId, content: Expr, key: Option<Expr>) -> Value {
        let Cell { width, form, role, .. } = self.cells[cell];
        let term = key.map_or(content, |key| self.values.at(content, key));
        if form == Form::Number && role != Role::Constant {
            self.values.widths.entry(term).or_insert(width);
        }
        Value { term, width, form }
    }

    pub(super) fn add_signal(
        &mut self,
        name: &str,
        ty: Rc<Type>,
        role: Role,
        scope: ScopeId,
        span: Span,
    ) -> Result<SignalId> {
        let family = self.scope(scope).family.filter(|_| role != Role::Temporary);
        let keys = possible(ty.keys(&self.values, family.map(|it| it.range)), span)?;
        self.spend(ty.words, span)?;
        let mut cells = Vec::new();
        for suffix in ty.subscripts(&self.values) {
            if role == Role::Temporary {
                possible(keys.is_none().then_some(()), span)?;
                cells.push(self.add_plain_cell(
                    role,
                    self.values.filled(Expr::FALSE, ty.width),
                    span,
                )?);
                continue;
            }
            let path = &self.scope(scope).path;
            let (scope_length, name) = (path.len(), joined(path, name) + &suffix);
            let cell = self.add_cell(name, role, ty.width, keys, span)?;
            (self.cells[cell].scope_length, self.cells[cell].ends) =
                (scope_length, ty.ends_of_word(&self.values));
            cells.push(cell);
        }
        Ok(self.signal_of(ty, cells, family))
    }

    pub(super) fn signal_of(
        &mut self,
        ty: Rc<Type>,
        cells: Vec<CellId>,
        family: Option<Family>,
    ) -> SignalId {
        self.signals.push(Signal { ty, cells, family, is_output: false });
        SignalId::new(self.signals.len() - 1)
    }
}
