//! Runs the terms and updates of a network on expressions, as its interpreter does on records.

use std::collections::BTreeMap;

use hence_logic::fol::{Expr, Exprs};
use hence_logic::{Arithmetic, Interval, Node, Term};
use hence_model::system::{System, VariableId};
use rustc_hash::FxHashMap;

use super::numbers::{Calculator, Number};
use super::variables::{Variables, cleared};
use crate::Error;
use crate::network::{Array, Command, Network, Place, PointId, Read, Update};

/// A state, in terms of the one in which its transition began.
pub struct Scene<'a> {
    pub exprs: &'a Exprs,
    network: &'a Network,
    variables: &'a Variables,
    /// By register.
    changes: BTreeMap<usize, Number>,
    temporaries: BTreeMap<usize, Number>,
    timeout: Expr,
    halted: Expr,
    /// Of the terms that were evaluated since the last change.
    conditions: FxHashMap<Term, Expr>,
    numbers: FxHashMap<Term, Number>,
    /// The slots about which the question whether they are enabled is open.
    asking: Vec<usize>,
}

impl<'a> Scene<'a> {
    pub fn new(exprs: &'a Exprs, network: &'a Network, variables: &'a Variables) -> Self {
        let (changes, temporaries, conditions, numbers, asking) = Default::default();
        let (timeout, halted) = (Expr::FALSE, Expr::FALSE);
        Self {
            exprs,
            network,
            variables,
            changes,
            temporaries,
            timeout,
            halted,
            conditions,
            numbers,
            asking,
        }
    }

    /// The same state, with these values for `Read::Timeout` and `Read::Halted`.
    pub fn with(&self, timeout: Expr, halted: Expr) -> Self {
        let fresh = Self::new(self.exprs, self.network, self.variables);
        Self { changes: self.changes.clone(), timeout, halted, ..fresh }
    }

    pub fn fork(&self) -> Self {
        self.with(self.timeout, self.halted)
    }

    fn calculator(&self) -> Calculator<'a> {
        Calculator(self.exprs)
    }

    fn get(&self, register: usize) -> Number {
        self.changes.get(&register).copied().unwrap_or(self.variables.registers[register].value)
    }

    fn set(&mut self, register: usize, value: Number) {
        // A check before the update has made sure that the value fits.
        let range = self.variables.registers[register].value.bounds;
        let bounds = value.bounds.meet(range).unwrap_or(range);
        self.changes.insert(register, self.calculator().bounded(value.expr, bounds));
        self.forget();
    }

    fn forget(&mut self) {
        self.conditions.clear();
        self.numbers.clear();
    }

    /// That this process is in the middle of a step, or that none is.
    pub fn has_control(&self, slot: Option<usize>) -> Expr {
        self.calculator().is(self.get(self.variables.control()), slot.map_or(0, |it| it as i64 + 1))
    }

    pub fn give_control(&mut self, slot: Option<usize>) {
        let value = self.calculator().constant(slot.map_or(0, |it| it as i64 + 1));
        self.set(self.variables.control(), value);
    }

    pub fn stands_at(&self, first: PointId, count: usize) -> Expr {
        let (calculator, (register, low)) =
            (self.calculator(), self.variables.counter(self.network, first));
        let here = self.get(register);
        let below = |end: i64| calculator.less(here, calculator.constant(end));
        match count {
            1 => calculator.is(here, low),
            _ => self.exprs.and([self.exprs.not(below(low)), below(low + count as i64)]),
        }
    }

    pub fn jump(&mut self, point: PointId) {
        let (register, value) = self.variables.counter(self.network, point);
        self.set(register, self.calculator().constant(value));
    }

    /// By command of a point where its process stands: the condition that it can be taken.
    pub fn enabled(&mut self, point: PointId) -> Result<Vec<Expr>, Error> {
        let (exprs, point) = (self.exprs, self.network.point(point));
        let may_move = [self.condition(point.provided)?, self.condition(point.unrivalled)?];
        let allowed = point.commands.iter().map(|command| self.allows(command));
        let allowed: Vec<Expr> = allowed.collect::<Result<_, _>>()?;
        let enabled = |(command, &own): (&Command, &Expr)| {
            let rivals = point.commands.partition_point(|other| other.rank < command.yields_to);
            let unopposed = allowed[..rivals].iter().map(|&rival| exprs.not(rival));
            exprs.and(may_move.into_iter().chain([own]).chain(unopposed))
        };
        Ok(point.commands.iter().zip(&allowed).map(enabled).collect())
    }

    fn allows(&mut self, command: &Command) -> Result<Expr, Error> {
        let met = command.partner.map_or(Expr::TRUE, |point| self.stands_at(point, 1));
        Ok(if met == Expr::FALSE {
            met
        } else {
            self.exprs.and([met, self.condition(command.guard)?])
        })
    }

    /// As `Read::Enabled` asks it.
    pub fn is_ready(&mut self, slot: usize, provided: bool) -> Result<Expr, Error> {
        if self.asking.contains(&slot) {
            return Err(Error::TooLarge("processes that may ask in a circle who is enabled"));
        }
        self.asking.push(slot);
        let (exprs, mut cases) = (self.exprs, Vec::new());
        for id in self.network.slots[slot].points.clone().map(PointId::new) {
            let (point, here) = (self.network.point(id), self.stands_at(id, 1));
            if here != Expr::FALSE {
                let allowed = point.commands.iter().map(|command| self.allows(command));
                let any = exprs.or(allowed.collect::<Result<Vec<_>, _>>()?);
                let may_move = if provided { self.condition(point.provided)? } else { Expr::TRUE };
                cases.push(exprs.and([here, may_move, any]));
            }
        }
        self.asking.pop();
        Ok(exprs.or(cases))
    }

    pub fn condition(&mut self, term: Term) -> Result<Expr, Error> {
        if let Some(&known) = self.conditions.get(&term) {
            return Ok(known);
        }
        let (exprs, calculator) = (self.exprs, self.calculator());
        let expr = match *self.network.terms.node(term) {
            _ if self.network.terms.sort(term) == hence_logic::Sort::Int => {
                calculator.truth(self.number(term)?)
            }
            Node::Bool(value) => exprs.bool(value),
            Node::Not(inner) => exprs.not(self.condition(inner)?),
            Node::And(ref parts) => exprs.and(self.all(parts)?),
            Node::Or(ref parts) => exprs.or(self.all(parts)?),
            Node::Ite([test, a, b]) => {
                exprs.ite(self.condition(test)?, self.condition(a)?, self.condition(b)?)
            }
            Node::Compare(op, [a, b]) => calculator.compare(op, self.number(a)?, self.number(b)?),
            Node::Apply(Read::At { first, count }, _) => self.stands_at(first, count),
            Node::Apply(Read::Enabled { slot, provided }, _) => self.is_ready(slot, provided)?,
            Node::Apply(Read::Timeout, _) => self.timeout,
            Node::Apply(Read::Halted, _) => self.halted,
            _ => unreachable!("the other terms are numbers"),
        };
        self.conditions.insert(term, expr);
        Ok(expr)
    }

    fn all(&mut self, terms: &[Term]) -> Result<Vec<Expr>, Error> {
        terms.iter().map(|&term| self.condition(term)).collect()
    }

    fn number(&mut self, term: Term) -> Result<Number, Error> {
        if let Some(&known) = self.numbers.get(&term) {
            return Ok(known);
        }
        let calculator = self.calculator();
        let number = match *self.network.terms.node(term) {
            _ if self.network.terms.sort(term) == hence_logic::Sort::Bool => {
                calculator.bit(self.condition(term)?)
            }
            Node::Int(value) => calculator.constant(value),
            Node::Ite([test, a, b]) => {
                calculator.ite(self.condition(test)?, self.number(a)?, self.number(b)?)
            }
            Node::Arithmetic(op, [a, b]) => calculator.apply(op, self.number(a)?, self.number(b)?),
            Node::Wrap(range, inner) => calculator.wrap(range, self.number(inner)?),
            Node::Apply(Read::Cell(cell), _) => self.get(cell.index()),
            Node::Apply(Read::Temporary(number), _) => self.temporaries[&number],
            Node::Apply(Read::Element(array), ref index) => {
                let (index, all) =
                    (self.number(index[0])?, Interval::new(0, array.length as i64 - 1));
                calculator.select(index, all, |at| self.get(array.first.index() + at as usize))
            }
            _ => unreachable!("the other terms are conditions"),
        };
        self.numbers.insert(term, number);
        Ok(number)
    }

    /// Checks and labels change nothing.
    pub fn update(&mut self, update: Update) -> Result<(), Error> {
        let calculator = self.calculator();
        match update {
            Update::Let(number, term) => {
                let value = self.number(term)?;
                self.temporaries.insert(number, value);
                self.forget();
            }
            Update::Set(place, term) => {
                let value = self.number(term)?;
                self.store(place, |_| value)?;
            }
            Update::Clear(place) => {
                let cells = &self.network.cells;
                self.store(place, |cell| calculator.constant(cleared(&cells[cell])))?;
            }
            Update::Shift { array, start, count, up } => {
                let (start, count) = (self.number(start)?, self.number(count)?);
                self.shift(array, start, calculator.apply(Arithmetic::Add, start, count), up);
            }
            Update::Jump(point) => self.jump(point),
            Update::Label(..) | Update::Check(..) => {}
        }
        Ok(())
    }

    fn store(&mut self, place: Place, value: impl Fn(usize) -> Number) -> Result<(), Error> {
        let calculator = self.calculator();
        let index =
            if place.array.length > 1 { self.number(place.index)? } else { calculator.constant(0) };
        for (at, cell) in place.array.indices().enumerate() {
            let is_meant = calculator.is(index, at as i64);
            if is_meant != Expr::FALSE {
                self.set(cell, calculator.ite(is_meant, value(cell), self.get(cell)));
            }
        }
        Ok(())
    }

    /// Copies between each element from `start` up to `end` and the one after it.
    fn shift(&mut self, array: Array, start: Number, end: Number, up: bool) {
        let (exprs, calculator) = (self.exprs, self.calculator());
        let old: Vec<Number> = array.indices().map(|cell| self.get(cell)).collect();
        for lower in 0..array.length - 1 {
            let before = |bound| calculator.less(calculator.constant(lower as i64), bound);
            let moves = exprs.and([exprs.not(before(start)), before(end)]);
            let (from, to) = if up { (lower, lower + 1) } else { (lower + 1, lower) };
            if moves != Expr::FALSE {
                self.set(array.first.index() + to, calculator.ite(moves, old[from], old[to]));
            }
        }
    }

    /// What leads to this state.
    pub fn assignments(&self, system: &System) -> Vec<(VariableId, Expr)> {
        let assignment = |(&register, &value): (&usize, &Number)| {
            self.variables.registers[register].assignment(system, value)
        };
        self.changes.iter().filter_map(assignment).collect()
    }
}
