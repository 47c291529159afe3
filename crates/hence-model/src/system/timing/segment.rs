//! An open interval of time, along which each variable moves in a straight line.
//!
//! A term that varies is then linear, so it is known by its two ends, and an atom is constant just if
//! its sides do not cross. A `continuous` variable need not be linear in the user's runs. But it meets
//! the same conditions if it is straightened between points that are close enough.

use hence_logic::fol::{Expr, Exprs, Op, Sort, Substitution, Timed, deeper};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::system::{System, VariableId};

const CURVED: &str = "in dense time, `time`, clocks and what is `continuous` can only be added, \
    compared, and multiplied by what does not vary";
const SLOPES: &str = "`der` can only be added, scaled, and compared with what does not vary";
const UNBOUNDED: &str = "in dense time, what varies cannot be compared under a quantifier over an \
    infinite type, unless a temporal operator lies between";

/// A term at the start and at the end.
pub type Ends = [Expr; 2];

pub struct Segment<'a> {
    exprs: &'a Exprs,
    /// Where this is false, it is a single point.
    is_open: Expr,
    /// There need be none if nothing measures time.
    length: Option<Expr>,
    /// For each variable that moves, how much it grows.
    rises: FxHashMap<Expr, Expr>,
    /// Their elements grow by the length.
    clock_maps: Vec<Expr>,
    known: FxHashMap<Expr, Ends>,
    /// The quantifiers around the present term.
    binders: Vec<Expr>,
    /// That the atoms which have been met so far are constant.
    pub axioms: Vec<Expr>,
}

impl<'a> Segment<'a> {
    pub fn new(exprs: &'a Exprs, is_open: Expr, length: Option<Expr>) -> Self {
        let (rises, clock_maps, known, binders, axioms) = Default::default();
        Self { exprs, is_open, length, rises, clock_maps, known, binders, axioms }
    }

    pub fn add_rise(&mut self, variable: Expr, rise: Expr) {
        self.rises.insert(variable, rise);
    }

    pub fn add_clocks(&mut self, system: &System, clocks: &[VariableId]) {
        for clock in clocks.iter().map(|&id| system.variable(id)) {
            match self.exprs.sort(clock.symbol) {
                Sort::Real => self.add_rise(clock.symbol, self.length.expect("time is measured")),
                _ => self.clock_maps.extend([clock.symbol, clock.next]),
            }
        }
    }

    /// For a term that means nothing here by itself.
    pub fn define(&mut self, term: Expr, ends: Ends) {
        self.known.insert(term, ends);
    }

    pub fn duration(&self) -> Expr {
        self.if_open(self.length.expect("time is measured"))
    }

    fn if_open(&self, growth: Expr) -> Expr {
        self.exprs.ite(self.is_open, growth, self.exprs.number(0, Sort::Real))
    }

    /// The value of any `term` in the state at the end.
    pub fn at_end(&self, term: Expr) -> Expr {
        self.moved(term, &mut FxHashMap::default())
    }

    fn moved(&self, term: Expr, known: &mut FxHashMap<Expr, Expr>) -> Expr {
        if let Some(&known) = known.get(&term) {
            return known;
        }
        let exprs = self.exprs;
        let moved = deeper(|| match self.unnested(term) {
            Some(cases) => self.moved(cases, known),
            None => {
                let parts = exprs.operands(term).iter().map(|&it| self.moved(it, known));
                self.grown(term, exprs.rebuild(term, &Vec::from_iter(parts)))
            }
        });
        known.insert(term, moved);
        moved
    }

    /// `start`, plus the rise of `term` if that is a variable or a clock in a map.
    fn grown(&self, term: Expr, start: Expr) -> Expr {
        let exprs = self.exprs;
        match (exprs.op(term), exprs.operands(term)) {
            (Op::Select, [map, _]) if self.clock_maps.contains(map) => {
                exprs.add(start, self.duration())
            }
            _ => self.rises.get(&term).map_or(start, |&rise| exprs.add(start, self.if_open(rise))),
        }
    }

    /// An element of a changed map of clocks, with one change taken out of the map.
    fn unnested(&self, term: Expr) -> Option<Expr> {
        let exprs = self.exprs;
        let (Op::Select, &[map, key]) = (exprs.op(term), exprs.operands(term)) else { return None };
        let element = |map| exprs.select(map, &[key]);
        let has_clocks = || exprs.mentions(map, &self.clock_maps);
        match (exprs.op(map), exprs.operands(map)) {
            (Op::Store, &[rest, at, value]) if has_clocks() => {
                Some(exprs.ite(exprs.equal(at, key), value, element(rest)))
            }
            (Op::Ite, &[test, a, b]) if has_clocks() => {
                Some(exprs.ite(test, element(a), element(b)))
            }
            _ => None,
        }
    }

    /// The limits of `term` from inside, given the axioms. So a condition has the same at both ends.
    pub fn ends(&mut self, term: Expr) -> Result<Ends, String> {
        if let Some(&known) = self.known.get(&term) {
            return Ok(known);
        }
        let is_binder = !self.exprs.bound_by(term).is_empty();
        self.binders.extend(is_binder.then_some(term));
        let ends = deeper(|| self.translate(term));
        self.binders.pop_if(|_| is_binder);
        self.known.insert(term, ends.clone()?);
        ends
    }

    fn translate(&mut self, term: Expr) -> Result<Ends, String> {
        let exprs = self.exprs;
        let (op, operands) = (exprs.op(term), exprs.operands(term));
        if let Some(cases) = self.unnested(term) {
            return self.ends(cases);
        }
        let is_comparison = matches!(op, Op::Less | Op::AtMost | Op::Equal);
        if is_comparison && operands.iter().any(|&side| self.has_slope(side)) {
            let sides = [self.scaled(operands[0])?, self.scaled(operands[1])?];
            return Ok([exprs.rebuild(term, &sides); 2]);
        }
        let parts: Vec<Ends> =
            operands.iter().map(|&it| self.ends(it)).collect::<Result<_, _>>()?;
        let at =
            |end: usize| exprs.rebuild(term, &Vec::from_iter(parts.iter().map(|ends| ends[end])));
        let varies = |ends: &Ends| ends[0] != ends[1];
        Ok(match (op, &parts[..]) {
            (Op::Timed(_), _) => return Err(SLOPES.into()),
            _ if !parts.iter().any(varies) => [at(0), self.grown(term, at(0))],
            (_, &[a, b]) if is_comparison => {
                let crosses =
                    |a: Ends, b: Ends| exprs.and([exprs.less(a[0], b[0]), exprs.less(b[1], a[1])]);
                self.assume(exprs.not(exprs.or([crosses(a, b), crosses(b, a)])))?;
                let both = [0, 1].map(at);
                [if *op == Op::Less { exprs.or(both) } else { exprs.and(both) }; 2]
            }
            (Op::Multiply, [a, b]) if varies(a) && varies(b) => return Err(CURVED.into()),
            (Op::Divide, [_, divisor]) if varies(divisor) => return Err(CURVED.into()),
            (Op::Add | Op::Multiply | Op::Divide | Op::Ite, _) => [0, 1].map(at),
            _ => return Err(CURVED.into()),
        })
    }

    /// For all that the enclosing quantifiers bind. Infinitely many atoms would never all be constant.
    fn assume(&mut self, mut axiom: Expr) -> Result<(), String> {
        let exprs = self.exprs;
        for &binder in self.binders.iter().rev() {
            let bound = exprs.bound_by(binder);
            if exprs.mentions(axiom, bound) {
                let body = exprs.implies(exprs.finite_range(binder).ok_or(UNBOUNDED)?, axiom);
                let copies = Vec::from_iter(bound.iter().map(|&it| exprs.copy(it)));
                axiom = exprs.forall(&copies, Substitution::zip(exprs, bound, &copies).apply(body));
            }
        }
        self.axioms.push(axiom);
        Ok(())
    }

    /// Whether a number is made of derivatives.
    pub fn has_slope(&self, number: Expr) -> bool {
        let exprs = self.exprs;
        let is_slope = |part| *exprs.op(part) == Op::Timed(Timed::Derivative);
        let (mut pending, mut seen) = (vec![number], FxHashSet::default());
        while let Some(part) = pending.pop() {
            if is_slope(part) {
                return true;
            } else if exprs.sort(part) == Sort::Real && seen.insert(part) {
                pending.extend(exprs.operands(part));
            }
        }
        false
    }

    /// A number times the length, by which a derivative becomes a rise.
    pub fn scaled(&mut self, number: Expr) -> Result<Expr, String> {
        let exprs = self.exprs;
        if !self.has_slope(number) {
            return self.steady(number).map(|it| self.times_length(it));
        }
        Ok(match (exprs.op(number), exprs.operands(number)) {
            (Op::Timed(Timed::Derivative), variable) => {
                *self.rises.get(&variable[0]).ok_or(SLOPES)?
            }
            (Op::Add, parts) => {
                let parts: Result<Vec<Expr>, _> = parts.iter().map(|&it| self.scaled(it)).collect();
                exprs.rebuild(number, &parts?)
            }
            (Op::Ite, &[test, a, b]) => {
                exprs.ite(self.steady(test)?, self.scaled(a)?, self.scaled(b)?)
            }
            (Op::Multiply, &[factor, slope]) if !self.has_slope(factor) => {
                exprs.multiply(self.steady(factor)?, self.scaled(slope)?)
            }
            (Op::Multiply | Op::Divide, &[slope, other]) => {
                exprs.rebuild(number, &[self.scaled(slope)?, self.steady(other)?])
            }
            _ => return Err(SLOPES.into()),
        })
    }

    /// A choice between numbers stays linear.
    pub fn times_length(&self, number: Expr) -> Expr {
        let exprs = self.exprs;
        match (exprs.op(number), exprs.operands(number)) {
            (Op::Ite, &[test, a, b]) if exprs.is_literal(a) || exprs.is_literal(b) => {
                exprs.ite(test, self.times_length(a), self.times_length(b))
            }
            (Op::ToReal, &[inner]) if *exprs.op(inner) == Op::Ite => self.times_length(inner),
            _ => exprs.multiply(exprs.real(number), self.length.expect("time is measured")),
        }
    }

    fn steady(&mut self, term: Expr) -> Result<Expr, String> {
        let [start, end] = self.ends(term)?;
        if start == end { Ok(start) } else { Err(SLOPES.into()) }
    }
}
