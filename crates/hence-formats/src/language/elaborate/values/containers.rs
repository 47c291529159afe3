//! The operations of maps, sequences and data, on cells.

use std::rc::Rc;

use hence_logic::fol::{Expr, Op};

use super::{Data, Map, Type, Value};
use crate::language::elaborate::Elaborator;

impl Elaborator<'_> {
    pub fn select(&mut self, map: &Map, cells: &[Expr], key: &[Expr]) -> Vec<Expr> {
        let Some(keys) = &map.keys else {
            return cells.iter().map(|&cell| self.exprs.select(cell, key)).collect();
        };
        let width = map.element.width();
        let element = |at: usize| &cells[at * width..][..width];
        if let Some(at) = keys.iter().position(|each| each == key) {
            return element(at).into();
        }
        let Some((_, others)) = keys.split_last() else { return self.default(&map.element) };
        self.work += cells.len();
        let last = element(others.len()).to_vec();
        others.iter().enumerate().rfold(last, |rest, (at, each)| {
            self.either(self.same_cells(key, each), element(at), &rest)
        })
    }

    pub fn store(
        &mut self,
        map: &Map,
        cells: &[Expr],
        key: &[Expr],
        element: &[Expr],
    ) -> Vec<Expr> {
        let Some(keys) = &map.keys else {
            return cells
                .iter()
                .zip(element)
                .map(|(&cell, &value)| self.store_nested(cell, key, value))
                .collect();
        };
        let (mut cells, width) = (cells.to_vec(), element.len());
        if let Some(at) = keys.iter().position(|each| each == key) {
            cells[at * width..][..width].copy_from_slice(element);
            return cells;
        }
        self.work += cells.len();
        let stored =
            |(each, old): (&Vec<Expr>, _)| self.either(self.same_cells(key, each), element, old);
        keys.iter().zip(cells.chunks(width.max(1))).flat_map(stored).collect()
    }

    fn store_nested(&self, array: Expr, key: &[Expr], value: Expr) -> Expr {
        let Some((&index, rest)) = key.split_first() else { return value };
        let inner = self.store_nested(self.exprs.apply(Op::Select, &[array, index]), rest, value);
        self.exprs.apply(Op::Store, &[array, index, inner])
    }

    /// The map that has `element` everywhere.
    pub fn filled(&mut self, map: &Map, element: &[Expr]) -> Vec<Expr> {
        if let Some(keys) = &map.keys {
            return element.repeat(keys.len());
        }
        let (exprs, key) = (self.exprs, self.cells(&map.key));
        let constant = |value, sort| {
            exprs.apply(Op::Constant(exprs.array_sort(sort, exprs.sort(value))), &[value])
        };
        element
            .iter()
            .map(|&cell| key.iter().map(|index| index.sort).rfold(cell, constant))
            .collect()
    }

    pub fn length(&self, sequence: &[Expr]) -> Expr {
        self.exprs.apply(Op::Length, &sequence[..1])
    }

    pub fn is_position(&self, sequence: &[Expr], at: Expr) -> Expr {
        let exprs = self.exprs;
        exprs.and([exprs.at_most(exprs.int(0), at), exprs.less(at, self.length(sequence))])
    }

    pub fn nth(&self, sequence: &[Expr], at: Expr) -> Vec<Expr> {
        sequence.iter().map(|&cell| self.exprs.apply(Op::Nth, &[cell, at])).collect()
    }

    pub fn slice(&self, sequence: &[Expr], start: Expr, length: Expr) -> Vec<Expr> {
        sequence.iter().map(|&cell| self.exprs.apply(Op::Slice, &[cell, start, length])).collect()
    }

    pub fn tail(&self, sequence: &[Expr]) -> Vec<Expr> {
        self.slice(
            sequence,
            self.exprs.int(1),
            self.exprs.add(self.length(sequence), self.exprs.int(-1)),
        )
    }

    pub fn concatenate(&self, a: &[Expr], b: &[Expr]) -> Vec<Expr> {
        a.iter().zip(b).map(|(&a, &b)| self.exprs.apply(Op::Concatenate, &[a, b])).collect()
    }

    pub fn append(&self, sequence: &[Expr], element: &[Expr]) -> Vec<Expr> {
        let unit: Vec<Expr> =
            element.iter().map(|&cell| self.exprs.apply(Op::Unit, &[cell])).collect();
        self.concatenate(sequence, &unit)
    }

    /// `fields` are the cells of all fields in a row.
    pub fn construct(&mut self, data: &Rc<Data>, tag: usize, fields: &[Expr]) -> Value {
        let ty = Type::Data(data.clone());
        if let Some(recursion) = &data.recursion {
            return Value::scalar(ty, self.exprs.apply(Op::Construct(recursion.sort, tag), fields));
        }
        let mut cells = if ty.width() > 1 { self.default(&ty) } else { vec![Expr::FALSE] };
        cells[0] = self.exprs.int(tag);
        if let Some(first) = data.places(tag).first() {
            cells[first.start..][..fields.len()].copy_from_slice(fields);
        }
        Value::new(ty, cells)
    }

    pub fn is_built_by(&self, data: &Data, tag: usize, cells: &[Expr]) -> Expr {
        match &data.recursion {
            _ if data.constructors.len() == 1 => Expr::TRUE,
            Some(recursion) => self.exprs.apply(Op::Test(recursion.sort, tag), cells),
            None => self.exprs.equal(cells[0], self.exprs.int(tag)),
        }
    }

    pub fn data_field(&self, data: &Rc<Data>, tag: usize, field: usize, cells: &[Expr]) -> Value {
        let ty = data.constructors[tag].fields[field]
            .1
            .clone()
            .unwrap_or_else(|| Type::Data(data.clone()));
        let cell = |at: usize| match &data.recursion {
            Some(recursion) => self.exprs.apply(Op::Field(recursion.sort, tag, at), cells),
            None => cells[at],
        };
        Value::new(ty, data.places(tag)[field].clone().map(cell).collect())
    }
}
