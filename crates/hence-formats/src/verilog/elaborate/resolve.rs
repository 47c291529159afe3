//! Writing out the wires, so that terms mention only what is stored.
//!
//! A vector that seems to depend on itself, as a carry chain does, is tried again bit by bit. In a row that does, each
//! bit must depend only on those to one side of it. It then becomes a variable, which its equation pins down.

use std::cmp::Ordering;

use hence_logic::Diagnostic;
use hence_logic::fol::{BitOp, Expr, Op, Substitution, deeper};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Elaborator;
use super::cells::{Cell, CellId, Driver};
use crate::verilog::values::Form;

pub struct Resolver<'e, 'a> {
    pub design: &'e Elaborator<'a>,
    /// The rows that became variables, each with its content.
    pub chains: IndexMap<CellId, Option<Expr>>,
    images: FxHashMap<Expr, Expr>,
    /// A cell, or one of its bits.
    contents: FxHashMap<(CellId, Option<u32>), Expr>,
    busy: IndexSet<(CellId, Option<u32>)>,
    shown: FxHashMap<CellId, Expr>,
    split: FxHashSet<CellId>,
    pierced: FxHashMap<(Expr, u32, u32), Expr>,
    choices: FxHashMap<CellId, Expr>,
    waiting: FxHashSet<Expr>,
}

pub enum Obstacle {
    /// Some cells have been split.
    Again,
    /// Two processes write to one cell.
    Shared(Diagnostic),
    Error(Diagnostic),
}

type Result<T> = std::result::Result<T, Obstacle>;

impl<'e, 'a> Resolver<'e, 'a> {
    pub fn new(design: &'e Elaborator<'a>) -> Self {
        let (chains, images, contents, busy, shown, split, pierced, choices, waiting) =
            Default::default();
        Self { design, chains, images, contents, busy, shown, split, pierced, choices, waiting }
    }

    pub fn resolve(&mut self, term: Expr) -> Result<Expr> {
        loop {
            match self.image(term) {
                Err(Obstacle::Again) => (self.busy, self.waiting) = Default::default(),
                other => return other,
            }
        }
    }

    /// For a symbol that is no cell, before any term with it is resolved.
    pub fn define(&mut self, symbol: Expr, image: Expr) {
        self.images.insert(symbol, image);
    }

    /// What the free bits of `cell` are chosen as, in a step.
    pub fn choice(&mut self, cell: CellId) -> Expr {
        *self
            .choices
            .entry(cell)
            .or_insert_with(|| self.design.exprs.copy(self.design.cells[cell].stored))
    }

    /// The content of its variable after a step, not resolved yet.
    pub fn next(&mut self, cell: CellId) -> Result<Expr> {
        let rest = if self.design.cells[cell].holds {
            self.design.cells[cell].stored
        } else {
            self.choice(cell)
        };
        self.assembled(cell, rest, |it| it.next)
    }

    fn image(&mut self, term: Expr) -> Result<Expr> {
        if let Some(&known) = self.images.get(&term) {
            return Ok(known);
        }
        let image = deeper(|| self.work_out(term))?;
        Ok(*self.images.entry(term).or_insert(image))
    }

    fn work_out(&mut self, term: Expr) -> Result<Expr> {
        let Elaborator { exprs, cells, values, clocks, .. } = self.design;
        let wire = |symbol: Expr| {
            cells.by_symbol.get(&symbol).copied().filter(|&it| cells[it].stored != symbol)
        };
        match (exprs.op(term), exprs.operands(term)) {
            _ if let Some(cell) = wire(term) => self.whole(cell),
            _ if let Some(&level) = clocks.afterwards.get(&term) => self.afterwards(term, level),
            (Op::Select, &[array, key]) if let Some(cell) = wire(array) => {
                Ok(values.at(self.whole(cell)?, self.image(key)?))
            }
            (&Op::Bits(BitOp::Extract { high, low }), &[whole]) => {
                Ok(values.bits.vector(match wire(whole).filter(|it| self.split.contains(it)) {
                    Some(cell) => self.bits(cell, low, high + 1)?,
                    None => values.bits.slice(self.image(whole)?, low, high - low + 1),
                }))
            }
            (Op::Ite, &[condition, a, b])
                if let Some(is_met) = exprs.as_bool(self.image(condition)?) =>
            {
                self.image(if is_met { a } else { b })
            }
            (_, operands) => Ok(exprs.rebuild(
                term,
                &operands.iter().map(|&it| self.image(it)).collect::<Result<Vec<_>>>()?,
            )),
        }
    }

    fn whole(&mut self, cell: CellId) -> Result<Expr> {
        match self.split.contains(&cell) {
            true => self.bits(cell, 0, self.design.values.bits.width(self.design.cells[cell].now)),
            false => self.content(cell, None),
        }
    }

    fn bits(&mut self, cell: CellId, low: u32, end: u32) -> Result<Expr> {
        // From the lowest, which is the way that most chains run.
        let mut all =
            (low..end).map(|bit| self.content(cell, Some(bit))).collect::<Result<Vec<_>>>()?;
        all.reverse();
        Ok(self.design.values.bits.join_all(&all))
    }

    fn content(&mut self, cell: CellId, bit: Option<u32>) -> Result<Expr> {
        let (design, key) = (self.design, (cell, bit));
        if let Some(&known) = self.contents.get(&key) {
            return Ok(known);
        }
        if let (at, false) = self.busy.insert_full(key) {
            return self.circle(at);
        }
        let shown = self.shown(cell)?;
        let term =
            bit.map_or(shown, |bit| design.values.bits.pierce(shown, bit, 1, &mut self.pierced));
        let mut content = self.image(term)?;
        if self.chains.contains_key(&cell) {
            self.require_order(cell, content)?;
            self.chains[&cell] = Some(content);
            content = design.content(cell, design.cells[cell].stored);
        }
        self.busy.pop();
        Ok(*self.contents.entry(key).or_insert(content))
    }

    /// What is busy from `at` on depends on itself.
    fn circle(&mut self, at: usize) -> Result<Expr> {
        let (design, first) = (self.design, self.busy[at].0);
        if design.cells[first].keys.is_some() {
            self.chains.insert(first, None);
            return Ok(design.content(first, design.cells[first].stored));
        }
        let members = IndexSet::<CellId>::from_iter(self.busy[at..].iter().map(|it| it.0));
        let can_be_split = |cell: &Cell| {
            cell.form == Form::Bits && cell.keys.is_none() && design.values.bits.width(cell.now) > 1
        };
        let before = self.split.len();
        self.split.extend(members.iter().filter(|&&it| can_be_split(&design.cells[it])));
        if self.split.len() > before {
            return Err(Obstacle::Again);
        }
        let names = members
            .iter()
            .take(6)
            .chain([&first])
            .map(|&it| format!("`{}`", design.cells[it].name));
        let span =
            design.cells[first].drivers.first().map_or(design.cells[first].span, |it| it.span);
        let error = Diagnostic::at(
            span,
            format!("this is a combinational loop: {}", Vec::from_iter(names).join(" needs ")),
        );
        Err(Obstacle::Error(if design.is_simulated() {
            error
        } else {
            error.with_help("`--scheduling events` follows it as a simulator would")
        }))
    }

    fn require_order(&self, cell: CellId, content: Expr) -> Result<()> {
        let Elaborator { exprs, cells, values, .. } = self.design;
        let is_open = |array: Expr| {
            cells.by_symbol.get(&array).is_some_and(|it| self.chains.get(it) == Some(&None))
        };
        let sides = exprs.subexpressions([content]).into_iter().filter_map(|part| {
            match (exprs.op(part), exprs.operands(part)) {
                (Op::Select, &[array, key]) if is_open(array) => {
                    let distance =
                        values.bounds.fixed(values.bounds.difference(key, values.position));
                    Some(
                        distance
                            .filter(|_| array == cells[cell].stored)
                            .map_or(Ordering::Equal, |it| it.cmp(&0)),
                    )
                }
                _ => None,
            }
        });
        let sides = FxHashSet::from_iter(sides);
        if sides.len() < 2 && !sides.contains(&Ordering::Equal) {
            return Ok(());
        }
        let error = Diagnostic::at(
            cells[cell].span,
            format!("`{}` may be in a combinational loop", cells[cell].name),
        );
        Err(Obstacle::Error(error.with_help("a chain of an open length must run one way through one vector, with each bit driven and no latch")))
    }

    /// The value of a clock in the next state.
    fn afterwards(&mut self, symbol: Expr, level: Expr) -> Result<Expr> {
        let (Elaborator { exprs, cells, .. }, level) = (self.design, self.image(level)?);
        let mut nexts = Vec::new();
        for variable in exprs.free_variables([level]) {
            let cell = cells.by_symbol[&variable];
            if nexts.is_empty() && !self.waiting.insert(symbol) {
                return Err(Obstacle::Error(Diagnostic::at(
                    cells[cell].span,
                    "this clock depends on a register that it drives",
                )));
            }
            nexts.push((variable, self.next(cell).and_then(|it| self.image(it))?));
        }
        Ok(Substitution::new(exprs, nexts).apply(level))
    }

    fn shown(&mut self, cell: CellId) -> Result<Expr> {
        let own = &self.design.cells[cell];
        if let Some(first) = own.first.filter(|&it| {
            own.drivers.is_empty() && own.role.is_declared() && self.design.exprs.is_literal(it)
        }) {
            return Ok(first);
        }
        let shown = self
            .shown
            .get(&cell)
            .copied()
            .map_or_else(|| self.assembled(cell, own.stored, |it| it.shown), Ok)?;
        Ok(*self.shown.entry(cell).or_insert(shown))
    }

    /// What the drivers give, and `rest` where there is none.
    fn assembled(
        &mut self,
        cell: CellId,
        rest: Expr,
        term_of: impl Fn(&Driver) -> Expr,
    ) -> Result<Expr> {
        let (design, bits) = (self.design, self.design.values.bits);
        if let Some((a, b)) = design.conflict(cell) {
            let line = design.sources.position(a.span).line;
            let error = Diagnostic::at(
                b.span,
                format!("`{}` is driven here, and also at line {line}", design.cells[cell].name),
            );
            return Err(Obstacle::Shared(
                error.with_help("tri-state and wired nets are not supported"),
            ));
        }
        let (own, mut content) = (&design.cells[cell], design.content(cell, rest));
        for (at, driver) in own.drivers.iter().enumerate() {
            let new = match driver.extent.bits {
                Some((low, end)) => bits.splice(
                    content,
                    low,
                    bits.pierce(term_of(driver), low, end - low, &mut self.pierced),
                ),
                None => term_of(driver),
            };
            // Where the drivers of a row cover it, nothing is left for the rest.
            let is_whole = at == 0 && design.is_covered(cell);
            content = design.within(cell, driver.extent.keys.filter(|_| !is_whole), new, content);
        }
        Ok(content)
    }
}

impl Elaborator<'_> {
    /// Two drivers that may have a bit in common.
    pub(super) fn conflict(&self, cell: CellId) -> Option<(&Driver, &Driver)> {
        let (bounds, mut all) = (&self.values.bounds, Vec::from_iter(&self.cells[cell].drivers));
        let bits = |driver: &Driver| driver.extent.bits.unwrap_or((0, u32::MAX));
        let are_apart = |a: &Driver, b: &Driver| {
            a.extent.keys.zip(b.extent.keys).is_some_and(|(a, b)| {
                [(a, b), (b, a)].iter().any(|(a, b)| bounds.less(a.last, b.first) == Expr::TRUE)
            })
        };
        all.sort_by_key(|it| bits(it));
        all.iter().enumerate().find_map(|(at, &a)| {
            let mut overlapping = all[at + 1..].iter().take_while(|b| bits(b).0 < bits(a).1);
            overlapping.find(|b| a.owner != b.owner && !are_apart(a, b)).map(|&b| (a, b))
        })
    }

    /// Whether each key has a driver of all its bits.
    fn is_covered(&self, cell: CellId) -> bool {
        let (own, bounds) = (&self.cells[cell], &self.values.bounds);
        let Some(all) = own.keys else { return false };
        let is_whole = |it: &&Driver| {
            it.extent
                .bits
                .is_none_or(|(low, end)| low == 0 && bounds.fixed(own.width) == Some(end.into()))
        };
        let ranges =
            Vec::from_iter(own.drivers.iter().filter(is_whole).filter_map(|it| it.extent.keys));
        let mut next = all.first;
        for _ in &ranges {
            next = ranges
                .iter()
                .find(|it| it.first == next && bounds.is_at_most(it.first, bounds.plus(it.last, 1)))
                .map_or(next, |it| bounds.plus(it.last, 1));
        }
        ranges.len() == own.drivers.len() && bounds.less(all.last, next) == Expr::TRUE
    }
}
