//! Types, and the variables that hold their values. An array has a variable for each element.

use std::ops::RangeInclusive;
use std::rc::Rc;

use hence_logic::fol::{Expr, IBig, Sort};
use hence_logic::{Diagnostic, Span};
use hence_model::system::{Domain, VariableId};
use indexmap::IndexSet;

use super::names::Entity;
use super::values::{ABSENT, NUMERIC, Symbolic, Value, lookup, map_leaves};
use super::{Flattener, Scope};
use crate::smv::syntax::{Kind, Node, Role, Type, TypeKind};
use crate::smv::{Result, limits};

/// How one variable holds its values.
#[derive(Clone)]
pub struct Layout {
    pub sort: Sort,
    pub domain: Domain,
    /// Of a word, or of the words in a memory.
    pub is_signed: bool,
    /// If a value is held as its position.
    listed: Option<Members>,
}

/// The symbols, and after them the integers, in order.
type Members = (Rc<[usize]>, Rc<[IBig]>);

pub struct Cell {
    pub name: String,
    pub role: Role,
    pub layout: Layout,
    /// `None` for an input.
    pub id: Option<VariableId>,
}

impl Layout {
    fn plain(sort: Sort, is_signed: bool) -> Self {
        Self { sort, domain: Domain::default(), is_signed, listed: None }
    }

    fn range(low: IBig, high: IBig) -> Self {
        Self { domain: Domain::between(low, high), ..Self::plain(Sort::Int, false) }
    }

    /// The first integer of each gap between those that it has.
    pub fn gaps(&self) -> impl Iterator<Item = IBig> {
        let pairs = self.listed.iter().flat_map(|(_, integers)| integers.windows(2));
        pairs.filter_map(|pair| Some(&pair[0] + 1u8).filter(|after| *after != pair[1]))
    }
}

/// Whether an array has a variable for each element. One term cannot restrict them to a range.
pub fn is_listed([index, element]: &[Type; 2]) -> bool {
    match (&index.kind, &element.kind) {
        (TypeKind::Range(..), _) => true,
        (TypeKind::Word { .. }, TypeKind::Range(..) | TypeKind::Enumeration(_)) => true,
        (TypeKind::Word { .. }, TypeKind::Array(parts)) => is_listed(parts),
        _ => false,
    }
}

impl<'a> Flattener<'a> {
    /// Returns its value now and in the next state.
    pub(super) fn variable(
        &mut self,
        name: String,
        role: Role,
        type_: &'a Type,
        instance: usize,
        span: Span,
    ) -> Result<[Value; 2]> {
        let first = self.cells.len();
        let values = match &type_.kind {
            TypeKind::Array(parts) if is_listed(parts) => {
                let indices = self.indices(&parts[0], Scope::of(instance))?;
                let low = *indices.start();
                let element =
                    |at| self.variable(format!("{name}[{at}]"), role, &parts[1], instance, span);
                let all: Vec<[Value; 2]> = indices.map(element).collect::<Result<_>>()?;
                limits::ELEMENTS.check(self.cells.len() - first, span)?;
                [0, 1]
                    .map(|when| Value::Array(low, all.iter().map(|it| it[when].clone()).collect()))
            }
            _ => {
                let layout = self.layout(type_, Scope::of(instance))?;
                self.cell(name.clone(), role, layout, span).map(|it| self.held(it, first))
            }
        };
        let ([now, next], is_input) = (values.clone(), role == Role::Input);
        let cells = first..self.cells.len();
        self.add(name, Entity::Variable { now, next, is_input, cells }, span).map(|()| values)
    }

    fn cell(&mut self, name: String, role: Role, layout: Layout, span: Span) -> [Expr; 2] {
        let (id, symbols) = if role == Role::Input {
            (None, [self.choice(&name, layout.sort, layout.domain.clone()); 2])
        } else {
            let id = self.system.declare(&name, layout.sort, layout.domain.clone(), Some(span));
            let variable = &mut self.system.variables[id.index()];
            variable.frozen = role == Role::Frozen;
            self.oracle.declare(variable.symbol, &layout.domain);
            self.oracle.declare(variable.next, &layout.domain);
            let next = if variable.frozen { variable.symbol } else { variable.next };
            (Some(id), [variable.symbol, next])
        };
        self.cells.push(Cell { name, role, layout, id });
        symbols
    }

    pub(super) fn indices(&mut self, type_: &'a Type, scope: Scope) -> Result<RangeInclusive<i64>> {
        let Layout { sort, domain: Domain { low, high, .. }, listed, .. } =
            self.layout(type_, scope)?;
        if let Sort::Bits(width) = sort {
            let count = 2usize.saturating_pow(width);
            return limits::ELEMENTS.check(count, type_.span).map(|()| 0..=count as i64 - 1);
        }
        let small = |bound: Option<IBig>| i32::try_from(bound?).ok().map(i64::from);
        let (Some(low), Some(high), None) = (small(low), small(high), listed) else {
            return Err(Diagnostic::at(type_.span, "expected a range of 32-bit integers"));
        };
        limits::ELEMENTS.check((high - low) as usize + 1, type_.span).map(|()| low..=high)
    }

    pub(super) fn layout(&mut self, type_: &'a Type, scope: Scope) -> Result<Layout> {
        let error = |message: &str| Err(Diagnostic::at(type_.span, message));
        self.spend(1, type_.span)?;
        Ok(match &type_.kind {
            TypeKind::Boolean => Layout::plain(Sort::Bool, false),
            TypeKind::Integer => Layout::plain(Sort::Int, false),
            TypeKind::Real => Layout::plain(Sort::Real, false),
            TypeKind::Word { is_signed, width } => {
                Layout::plain(Sort::Bits(self.width(width, scope)?), *is_signed)
            }
            TypeKind::Range(low, high) => {
                let (low, high) = (self.constant(low, scope)?, self.constant(high, scope)?);
                if low > high {
                    return error(&format!("the range {low}..{high} is empty"));
                }
                Layout::range(low, high)
            }
            TypeKind::Enumeration(members) => self.enumeration(members)?,
            TypeKind::Array(parts) => {
                let [index, element] =
                    [self.layout(&parts[0], scope)?, self.layout(&parts[1], scope)?];
                if !matches!(parts[0].kind, TypeKind::Word { .. } | TypeKind::Integer) {
                    return error("the indices of this array must be words or `integer`");
                } else if element.domain != Domain::default() {
                    return error("an array of ranges or enumerations is not supported here");
                }
                Layout::plain(self.exprs.array_sort(index.sort, element.sort), element.is_signed)
            }
            TypeKind::Of(variable) => match self.apart(|it| it.value(variable, scope))?.0 {
                Value::Memory(memory, is_signed) => {
                    Layout::plain(self.exprs.sort(memory), is_signed)
                }
                _ => return error("expected the type of an array over words or integers"),
            },
            TypeKind::Instance { .. } => return error("expected a type, not a module"),
        })
    }

    fn enumeration(&mut self, members: &[Node]) -> Result<Layout> {
        let (mut symbols, mut integers) = (IndexSet::new(), Vec::new());
        self.spend(members.len(), members[0].span)?;
        if let [Node { kind: Kind::Bool(a), .. }, Node { kind: Kind::Bool(b), .. }] = members
            && a != b
        {
            return Ok(Layout::plain(Sort::Bool, false));
        }
        for member in members {
            match (&member.kind, member.spelling()) {
                (Kind::Integer(value), _) => integers.push(value.clone()),
                (_, Some(name)) => drop(symbols.insert(self.symbols.insert_full(name).0)),
                _ => return Err(Diagnostic::at(member.span, "expected a name or an integer")),
            }
        }
        integers.sort();
        integers.dedup();
        if let (true, Some(low), Some(high)) =
            (symbols.is_empty(), integers.first(), integers.last())
            && high - low < integers.len().into()
        {
            return Ok(Layout::range(low.clone(), high.clone()));
        }
        let names = symbols.iter().map(|&symbol| self.symbols[symbol].clone());
        let members: Vec<_> =
            (0..).zip(names.chain(integers.iter().map(IBig::to_string))).collect();
        let domain = Domain::between(0, members.len() - 1);
        Ok(Layout {
            domain: Domain { members: members.into(), ..domain },
            listed: Some((symbols.into_iter().collect(), integers.into())),
            ..Layout::plain(Sort::Int, false)
        })
    }

    /// The value that `code` stands for in this cell.
    pub(super) fn held(&self, code: Expr, cell: usize) -> Value {
        self.decode(code, &self.cells[cell].layout)
    }

    pub(super) fn decode(&self, code: Expr, layout: &Layout) -> Value {
        let exprs = self.exprs;
        let Some((symbols, integers)) = &layout.listed else {
            return Value::of(exprs, code, layout.is_signed);
        };
        let Some((last, others)) = integers.split_last() else {
            return Value::Symbolic(Symbolic { symbols: symbols.clone(), code, number: None });
        };
        let rows =
            (symbols.len()..).zip(others).map(|(at, it)| (exprs.int(at), exprs.int(it.clone())));
        let number = lookup(exprs, code, rows, exprs.int(last.clone()));
        if symbols.is_empty() {
            return Value::Number(number);
        }
        let code = exprs.ite(exprs.less(code, exprs.int(symbols.len())), code, exprs.int(NUMERIC));
        Value::Symbolic(Symbolic { symbols: symbols.clone(), code, number: Some(number) })
    }

    /// The inverse of [`Self::decode`], and the condition that the type lacks the value.
    pub(super) fn encode(
        &mut self,
        value: &Value,
        layout: &Layout,
        span: Span,
    ) -> Result<[Expr; 2]> {
        let exprs = self.exprs;
        let code = match (layout.sort, &layout.listed, value) {
            (_, Some((symbols, integers)), _) => {
                let value = self.symbolic(value, span)?;
                let position = |number| {
                    let rows = integers.iter().zip(symbols.len()..);
                    let rows = rows.map(|(it, at)| (exprs.int(it.clone()), exprs.int(at)));
                    lookup(exprs, number, rows, exprs.int(ABSENT))
                };
                let numeric = value.number.map(|number| map_leaves(exprs, number, position));
                let code = map_leaves(exprs, value.recoded(exprs, symbols), |leaf| {
                    numeric.filter(|_| leaf == exprs.int(NUMERIC)).unwrap_or(leaf)
                });
                return Ok([
                    code,
                    map_leaves(exprs, code, |it| exprs.bool(it == exprs.int(ABSENT))),
                ]);
            }
            (Sort::Bool, ..) => self.truth(value, span)?,
            (Sort::Int, ..) => self.whole_number(value, span)?,
            (Sort::Real, ..) => exprs.real(self.number(value, span)?),
            (sort, _, &(Value::Word(code, is_signed) | Value::Memory(code, is_signed)))
                if sort == exprs.sort(code) && is_signed == layout.is_signed =>
            {
                code
            }
            (sort, ..) => {
                let wanted = Value::of(exprs, exprs.variable("", sort), layout.is_signed);
                return Err(self.mismatch(&wanted.describe(exprs), value, span));
            }
        };
        Ok([code, exprs.not(layout.domain.contains(exprs, code))])
    }

    /// The same for a part of a memory, where every value of the sort fits.
    pub(super) fn encode_part(
        &mut self,
        value: &Value,
        sort: Sort,
        is_signed: bool,
        span: Span,
    ) -> Result<Expr> {
        Ok(self.encode(value, &Layout::plain(sort, is_signed), span)?[0])
    }
}
