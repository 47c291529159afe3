//! From `a[i].b` to a variable and its indices.

use std::rc::Rc;

use hence_logic::{Diagnostic, Term};
use hence_model::{Notation, Query, Statement, VariableId};

use super::Lowerer;
use super::data::{Data, Shape};
use super::names::Meaning;
use super::types::INT;
use crate::promela::syntax::{Part, Reference};
use crate::promela::{Result, limits};
use crate::spelling;

/// What a reference selects.
pub struct Selection {
    pub data: Rc<Data>,
    pub indices: Vec<Term>,
    /// `data` is an array, and the reference ends without an index for it.
    pub whole_array: bool,
}

/// One element of a variable.
pub struct Cell {
    pub variable: VariableId,
    pub indices: Vec<Term>,
}

fn missing_index(part: &Part) -> Diagnostic {
    Diagnostic::at(part.name.span, format!("`{}` is an array, and needs an index", part.name.text))
}

fn last_part(reference: &Reference) -> &Part {
    &reference.parts[reference.parts.len() - 1]
}

impl Selection {
    /// The scalar that `reference` must have selected.
    pub fn cell(self, reference: &Reference) -> Result<Cell> {
        let last = last_part(reference);
        match self.data.shape {
            _ if self.whole_array => Err(missing_index(last)),
            Shape::Leaf(variable) => Ok(Cell { variable, indices: self.indices }),
            Shape::Record(ref fields) => {
                let name = &last.name.text;
                Err(Diagnostic::at(reference.span, format!("`{name}` is a structure"))
                    .with_help(format!("name one of its fields, such as `{name}.{}`", fields[0].0)))
            }
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn select(&mut self, reference: &Reference) -> Result<Selection> {
        let name = &reference.parts[0].name;
        match self.meaning(name)? {
            Meaning::Data(data) => self.select_in(data, reference),
            Meaning::Constant(_) => Err(Diagnostic::at(
                name.span,
                format!("`{}` is an mtype name, not a variable", name.text),
            )),
        }
    }

    /// Follows `reference`, whose first name means `data`.
    pub(super) fn select_in(
        &mut self,
        mut data: Rc<Data>,
        reference: &Reference,
    ) -> Result<Selection> {
        let mut indices = Vec::new();
        let mut parts = reference.parts.iter().peekable();
        while let Some(part) = parts.next() {
            let error =
                |what| Diagnostic::at(part.name.span, format!("`{}` {what}", part.name.text));
            match (data.length, &part.index) {
                (Some(_), Some(index)) => indices.push(self.number(index)?),
                (Some(_), None) if parts.peek().is_some() => return Err(missing_index(part)),
                // SPIN takes a scalar for an array of one.
                (None, Some(index)) if index.literal() != Some(0) => {
                    return Err(error("is not an array"));
                }
                _ => {}
            }
            let Some(Part { name: field, .. }) = parts.peek() else { break };
            let Shape::Record(fields) = &data.shape else {
                return Err(error("is not a structure"));
            };
            let Some((_, inner)) = fields.iter().find(|(name, _)| *name == field.text) else {
                let message = format!("`{}` has no field `{}`", part.name.text, field.text);
                let known = fields.iter().map(|(name, _)| &**name);
                return Err(spelling::suggest(
                    Diagnostic::at(field.span, message),
                    &field.text,
                    known,
                ));
            };
            data = inner.clone();
        }
        let whole_array = data.length.is_some() && last_part(reference).index.is_none();
        Ok(Selection { data, indices, whole_array })
    }

    pub(super) fn cell(&mut self, reference: &Reference) -> Result<Cell> {
        self.select(reference)?.cell(reference)
    }

    /// The scalars of a structure, in the order of a message; or the one scalar that is named.
    pub(super) fn cells(&mut self, reference: &Reference) -> Result<Vec<Cell>> {
        let Selection { data, mut indices, whole_array } = self.select(reference)?;
        if whole_array {
            return Err(missing_index(last_part(reference)));
        }
        let mut cells = Vec::new();
        self.flatten(&data.shape, &mut indices, &mut cells);
        limits::FIELDS.check(cells.len(), reference.span)?;
        Ok(cells)
    }

    fn flatten(&mut self, shape: &Shape, indices: &mut Vec<Term>, cells: &mut Vec<Cell>) {
        let fields = match shape {
            &Shape::Leaf(variable) => {
                return cells.push(Cell { variable, indices: indices.clone() });
            }
            Shape::Record(fields) => fields,
        };
        let outer = indices.len();
        for (_, field) in fields {
            for index in 0..field.length.unwrap_or(1) {
                indices.extend(field.length.map(|_| self.program.terms.int(index as i64)));
                self.flatten(&field.shape, indices, cells);
                indices.truncate(outer);
            }
        }
    }

    /// The position of a cell whose indices are constants within their bounds.
    pub(super) fn element_of(&self, variable: VariableId, indices: &[Term]) -> Option<usize> {
        let dimensions = &self.program.variable(variable).dimensions;
        dimensions.iter().zip(indices).try_fold(0, |element, (&length, &index)| {
            let index = usize::try_from(self.program.terms.constant(index)?).ok()?;
            (index < length).then_some(element * length + index)
        })
    }

    /// The inverse of [`Self::element_of`].
    pub(super) fn indices_of(&mut self, variable: VariableId, element: usize) -> Vec<Term> {
        let declared = &self.program.variables[variable.index()];
        let mut stride = declared.size();
        let indices = declared.dimensions.iter().map(|length| {
            stride /= length;
            self.program.terms.int((element / stride % length) as i64)
        });
        indices.collect()
    }

    /// The value of a bare mtype name.
    pub(super) fn mtype_value(&self, reference: &Reference) -> Option<i64> {
        reference
            .bare()
            .filter(|&name| matches!(self.globals.get(name), Some(Meaning::Constant(_))))?;
        match self.meaning(&reference.parts[0].name) {
            Ok(Meaning::Constant(value)) => Some(value),
            _ => None,
        }
    }

    pub(super) fn read(&mut self, cell: Cell) -> Term {
        let value = self.program.terms.apply(Query::Read(cell.variable), cell.indices);
        self.as_int(cell.variable, value)
    }

    /// A value of `variable` as an `int`, which an `unsigned` of 32 bits does not fit.
    pub(super) fn as_int(&mut self, variable: VariableId, value: Term) -> Term {
        let fits = INT.includes(self.program.variable(variable).domain.range);
        if fits { value } else { self.program.terms.wrap(INT, value) }
    }

    /// A store, which truncates.
    pub(super) fn assign(
        &mut self,
        variable: VariableId,
        indices: Vec<Term>,
        value: Term,
    ) -> Statement {
        let range = self.program.variable(variable).domain.range;
        Statement::Assign { variable, indices, value: self.program.terms.wrap(range, value) }
    }

    pub(super) fn channel(&mut self, reference: &Reference) -> Result<Term> {
        let cell = self.cell(reference)?;
        if self.program.variable(cell.variable).domain.notation != Notation::Channel {
            let name = &last_part(reference).name;
            return Err(Diagnostic::at(name.span, format!("`{}` is not a channel", name.text)));
        }
        Ok(self.read(cell))
    }
}
