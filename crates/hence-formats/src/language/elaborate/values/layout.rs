//! The cells of each type, their default values, and types in words.

use hence_logic::fol::{self, Compound, CompoundId, Expr, IBig, Op, Sort};
use hence_model::system::{Domain, Range};

use super::{Buffer, Map, Type};
use crate::language::elaborate::{Elaborator, bounds};
use crate::language::limits;
use crate::spelling;

#[derive(Clone)]
pub struct Cell {
    /// What follows the name of a variable to name this cell: `[2].x`.
    pub suffix: String,
    pub sort: Sort,
    /// For an array or a sequence, that of its elements.
    pub domain: Domain,
    /// The same as they were written, which may be open.
    pub ends: [Option<Expr>; 2],
    /// Those of each level of an array. `None` for a sequence, and unless all are open ranges.
    pub keys: Option<Vec<Range>>,
    pub default: Expr,
}

impl Elaborator<'_> {
    pub fn cells(&mut self, ty: &Type) -> Vec<Cell> {
        let exprs = self.exprs;
        let scalar = |default, domain| {
            let (suffix, ends, keys) = (String::new(), [None; 2], Some(Vec::new()));
            vec![Cell { suffix, sort: exprs.sort(default), domain, ends, keys, default }]
        };
        let plain = |default| scalar(default, Domain::default());
        match ty {
            Type::Bool => plain(Expr::FALSE),
            Type::Real => plain(exprs.number(0, Sort::Real)),
            &Type::Bits(width) => plain(exprs.number(0, Sort::Bits(width))),
            Type::Word(_) => scalar(exprs.int(0), bounds::interval(Some(IBig::ZERO), None)),
            &Type::Int(low, high) => {
                let ends = [low, high];
                let low = low.and_then(|low| self.bounds.of(low).low);
                let high = high.and_then(|high| self.bounds.of(high).high);
                let default = low.clone().or(high.clone()).unwrap_or_default();
                let mut cells = scalar(exprs.int(default), bounds::interval(low, high));
                cells[0].ends = ends;
                cells
            }
            &Type::Opaque(sort) => plain(self.some_value(sort)),
            Type::Record(fields) => fields
                .iter()
                .flat_map(|(name, ty)| self.cells_after(&format!(".{name}"), ty))
                .collect(),
            Type::Map(map) => self.map_cells(map),
            Type::Sequence(element) => self.sequence_cells(element),
            Type::Data(data) if let Some(recursion) = &data.recursion => {
                let is_base =
                    |each: &super::Constructor| each.fields.iter().all(|it| it.1.is_some());
                let Some(base) = data.constructors.iter().position(is_base) else {
                    return plain(self.some_value(recursion.sort));
                };
                let types = data.constructors[base].fields.iter().flat_map(|field| &field.1);
                let fields: Vec<Expr> = types.flat_map(|ty| self.default(ty)).collect();
                plain(exprs.apply(Op::Construct(recursion.sort, base), &fields))
            }
            Type::Data(data) => {
                let members =
                    (0..).zip(data.constructors.iter().map(|each| each.name.clone())).collect();
                let tags = Domain { members, ..Domain::between(0, data.constructors.len() - 1) };
                let mut cells = scalar(exprs.int(0), tags);
                for (name, ty) in data.constructors.iter().flat_map(|each| &each.fields) {
                    cells
                        .extend(ty.iter().flat_map(|ty| self.cells_after(&format!(".{name}"), ty)));
                }
                if cells.len() > 1 {
                    self.keep_defaults(&data.name, &mut cells);
                }
                cells
            }
            Type::Channel(channel) => match channel.buffer {
                Buffer::Rendezvous => Vec::new(),
                Buffer::Sequence(_) => self.sequence_cells(&channel.message),
                Buffer::Slots(count) => {
                    let length = Type::Int(Some(exprs.int(0)), Some(exprs.int(count)));
                    let mut cells = self.cells_after(".len", &length);
                    for slot in 0..count {
                        cells.extend(self.cells_after(&format!("[{slot}]"), &channel.message));
                    }
                    cells
                }
            },
        }
    }

    /// A later axiom may narrow a range, and so move its default. Values of data that were built before
    /// have the old one in the fields that are not in use, so those cells stay as they first were.
    fn keep_defaults(&mut self, data: &str, cells: &mut [Cell]) {
        let first = self.first_layouts.entry(data.into()).or_insert_with(|| cells.to_vec());
        for (cell, first) in cells.iter_mut().zip(first) {
            if cell.default != first.default {
                cell.clone_from(first);
            }
        }
    }

    fn cells_after(&mut self, prefix: &str, ty: &Type) -> Vec<Cell> {
        let mut cells = self.cells(ty);
        cells.iter_mut().for_each(|cell| cell.suffix.insert_str(0, prefix));
        cells
    }

    fn map_cells(&mut self, map: &Map) -> Vec<Cell> {
        if let Some(keys) = &map.keys {
            let cells_at =
                |key: &Vec<Expr>| self.cells_after(&self.subscript(&map.key, key), &map.element);
            return keys.iter().flat_map(cells_at).collect();
        }
        let mut cells = self.cells(&map.element);
        let defaults: Vec<Expr> = cells.iter().map(|cell| cell.default).collect();
        let range = match map.key {
            Type::Int(Some(first), Some(last)) => Some(Range { first, last }),
            _ => None,
        };
        let range = range.filter(|it| !self.exprs.free_variables([it.first, it.last]).is_empty());
        for (cell, default) in cells.iter_mut().zip(self.filled(map, &defaults)) {
            cell.keys = range.zip(cell.keys.take()).map(|(own, inner)| [vec![own], inner].concat());
            (cell.sort, cell.default) = (self.exprs.sort(default), default);
        }
        cells
    }

    fn sequence_cells(&mut self, element: &Type) -> Vec<Cell> {
        let mut cells = self.cells(element);
        for cell in &mut cells {
            (cell.sort, cell.keys) = (self.exprs.sequence_sort(cell.sort), None);
            cell.default = self.exprs.apply(Op::Empty(cell.sort), &[]);
        }
        cells
    }

    /// The same one each time. It is a function of `false`, since a symbol alone is a variable.
    fn some_value(&mut self, sort: CompoundId) -> Expr {
        let exprs = self.exprs;
        *self.some_values.entry(sort).or_insert_with(|| {
            let symbol = exprs.declare("unused", vec![Sort::Bool], Sort::Compound(sort));
            exprs.apply(Op::Apply(symbol), &[Expr::FALSE])
        })
    }

    pub fn default(&mut self, ty: &Type) -> Vec<Expr> {
        self.cells(ty).iter().map(|cell| cell.default).collect()
    }

    /// A value of the type, if it is a range that has one; and otherwise the default.
    pub fn usual(&mut self, ty: &Type) -> Vec<Expr> {
        if let Type::Int(Some(low), _) = *ty { vec![low] } else { self.default(ty) }
    }

    /// Every way to fill the cells from their domains, if there are few. Some may not be of the type.
    pub fn candidates(&mut self, ty: &Type) -> Option<Vec<Vec<Expr>>> {
        let mut ways = vec![Vec::new()];
        for Cell { sort, domain, .. } in self.cells(ty) {
            let values = domain.values(sort, limits::LISTED / ways.len().max(1))?;
            let literal = |value: &fol::Value| self.exprs.literal(value, sort);
            let values: Vec<Expr> = values.iter().filter_map(literal).collect();
            let extended = |way: &Vec<Expr>| {
                values.iter().map(|&it| [way, &[it][..]].concat()).collect::<Vec<_>>()
            };
            ways = ways.iter().flat_map(extended).collect();
        }
        Some(ways)
    }

    /// A key of a table, with its brackets.
    pub fn subscript(&self, ty: &Type, key: &[Expr]) -> String {
        let mut parts: Vec<String> = key.iter().map(|&cell| self.describe_constant(cell)).collect();
        if let Type::Data(data) = ty
            && let Ok(tag) = parts[0].parse::<usize>()
        {
            parts[0].clone_from(&data.constructors[tag].name);
        }
        format!("[{}]", parts.join(","))
    }

    fn describe_constant(&self, expr: Expr) -> String {
        let exprs = self.exprs;
        let is_simple = |&part: &Expr| exprs.operands(part).is_empty();
        match (exprs.op(expr), exprs.operands(expr)) {
            (Op::Bool(value), _) => value.to_string(),
            (Op::Number(value), _) => value.to_string(),
            (Op::Apply(_), []) => exprs.name(expr).into(),
            (Op::Add, parts) if parts.iter().all(is_simple) => {
                let parts: Vec<String> =
                    parts.iter().map(|&it| self.describe_constant(it)).collect();
                parts.join(" + ").replace("+ -", "- ")
            }
            _ => "(..)".into(),
        }
    }

    /// As a file would spell it.
    pub fn describe(&self, ty: &Type) -> String {
        spelling::one_line(&match ty {
            Type::Bool => "bool".into(),
            Type::Real => "real".into(),
            &Type::Int(Some(low), Some(high)) => {
                format!("{}..{}", self.describe_constant(low), self.describe_constant(high))
            }
            Type::Int(Some(_), None) => "nat".into(),
            Type::Int(..) => "int".into(),
            Type::Bits(width) => format!("bits[{width}]"),
            &Type::Word(width) => format!("bits[{}]", self.describe_constant(width)),
            &Type::Opaque(sort) => match self.exprs.compound(sort) {
                Compound::Opaque(name) => name.clone(),
                _ => unreachable!("an opaque type has an opaque sort"),
            },
            Type::Record(fields) => {
                let field = |(name, ty): &(String, Type)| format!("{name}: {}", self.describe(ty));
                format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            Type::Map(map) if map.is_set => format!("set<{}>", self.describe(&map.key)),
            Type::Map(map) => {
                format!("[{} -> {}]", self.describe(&map.key), self.describe(&map.element))
            }
            Type::Sequence(element) => format!("seq<{}>", self.describe(element)),
            Type::Data(data) => data.name.clone(),
            Type::Channel(channel) => format!("chan<{}>", self.describe(&channel.message)),
        })
    }
}
