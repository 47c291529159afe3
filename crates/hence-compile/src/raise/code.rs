//! Expressions as terms, pieces as conditions, and assignments that happen at once as statements.

use hence_logic::Term;
use hence_logic::fol::{self, Expr, Linear, Op, RBig, Sort, Substitution};
use hence_model::automata::{Condition, Constraint, Read, Role, Statement, Variable, VariableId};
use rustc_hash::FxHashSet;

use super::pieces::{Bound, Piece};
use super::{Obstacle, Raiser, Result, refuse};
use crate::ways;

const FOREIGN: &str = "has reals other than clocks and their bounds, or needs a solver for a \
    quantifier, a function or structured data";

impl From<ways::Obstacle> for Obstacle {
    fn from(obstacle: ways::Obstacle) -> Self {
        Self::Refusal(match obstacle {
            ways::Obstacle::Theory => FOREIGN.into(),
            other => format!("has {}", other.describe()),
        })
    }
}

impl Raiser<'_> {
    /// For data. Where integers are compared as reals, they are compared as integers instead.
    fn term(&mut self, expr: Expr) -> Result<Term> {
        let exprs = self.exprs;
        let is_real =
            |&it: &Expr| exprs.operands(it).first().is_some_and(|&it| exprs.sort(it) == Sort::Real);
        let atoms = exprs.atoms([expr]).into_iter().filter(is_real);
        let images =
            atoms.filter_map(|it| Some((it, fol::Constraint::of(exprs, it)?.to_expr(exprs))));
        Ok(self.translator.term(Substitution::new(exprs, images).apply(expr))?)
    }

    pub(super) fn condition(&mut self, piece: &Piece) -> Result<Condition> {
        let constraints = piece.bounds.iter().map(|&it| self.constraint(it));
        let constraints = constraints.collect::<Result<_>>()?;
        Ok(Condition { constraints, ..Condition::of(self.term(piece.test)?, self.span) })
    }

    pub(super) fn constraint(&mut self, bound: Bound) -> Result<Constraint> {
        Ok(Constraint {
            when: self.term(bound.when)?,
            left: self.clock(bound.left),
            right: self.clock(bound.right),
            is_strict: bound.is_strict,
            bound: self.duration(bound.limit)?,
        })
    }

    fn clock(&mut self, clock: Option<Expr>) -> Term {
        let number = self.clocks.iter().position(|&it| Some(it) == clock).map_or(0, |it| it + 1);
        self.translator.terms.int(number as i64)
    }

    /// In the units of the automata.
    fn duration(&mut self, time: Expr) -> Result<Term> {
        self.term(self.whole(time, &self.scale.into())?)
    }

    /// `factor` times `number`, as an integer.
    fn whole(&self, number: Expr, factor: &RBig) -> Result<Expr> {
        let (exprs, sum) = (self.exprs, Linear::of(self.exprs, number) * factor);
        let whole = |it: &RBig| match it.is_int() {
            true => Ok(exprs.int(it.clone())),
            false => Err(Obstacle::Scale(it.denominator().clone().into())),
        };
        sum.terms.iter().try_fold(whole(&sum.constant)?, |sum, (&leaf, factor)| {
            let part = match (exprs.op(leaf), exprs.operands(leaf)) {
                _ if exprs.sort(leaf) == Sort::Int => exprs.multiply(whole(factor)?, leaf),
                (Op::Ite, &[test, a, b]) => {
                    exprs.ite(test, self.whole(a, factor)?, self.whole(b, factor)?)
                }
                _ => return refuse(FOREIGN),
            };
            Ok(exprs.add(sum, part))
        })
    }

    /// For clocks and data. Each value is worked out before anything that it reads is changed.
    pub(super) fn body(&mut self, assignments: &[(Expr, Expr)]) -> Result<Vec<Statement>> {
        let (exprs, span) = (self.exprs, self.span);
        let reads = |&(own, value): &(Expr, Expr), other: Expr| {
            own != other && exprs.free_variables([value]).contains(&other)
        };
        let (mut clocks, data): (Vec<_>, Vec<_>) =
            assignments.iter().copied().partition(|it| self.clocks.contains(&it.0));
        let mut body = Vec::new();
        while let Some(at) = clocks.iter().position(|it| !clocks.iter().any(|by| reads(by, it.0))) {
            let (clock, value) = clocks.remove(at);
            body.extend(self.reset(clock, value)?);
        }
        if !clocks.is_empty() {
            return refuse("exchanges the values of clocks");
        }
        let assign = |variable, value| Statement::Assign { variable, indices: vec![], value, span };
        let (assigned, mut last) = (FxHashSet::from_iter(data.iter().map(|it| it.0)), Vec::new());
        for (symbol, value) in data {
            let mut read = exprs.free_variables([value]).into_iter();
            let mut value = self.term(value).map(|it| self.translator.terms.number(it))?;
            if read.any(|it| it != symbol && assigned.contains(&it)) {
                let scratch = self.scratch_for(symbol);
                body.push(assign(scratch, value));
                value = self.translator.terms.apply(Read::Variable(scratch), []);
            }
            last.push(assign(self.stores[&symbol], value));
        }
        Ok([body, last].concat())
    }

    fn scratch_for(&mut self, symbol: Expr) -> VariableId {
        *self.scratch.entry(symbol).or_insert_with(|| {
            let own = self.automata.variable(self.stores[&symbol]).clone();
            self.automata.declare(Variable { role: Role::Scratch, ..own })
        })
    }

    fn reset(&mut self, clock: Expr, value: Expr) -> Result<Option<Statement>> {
        let (exprs, span) = (self.exprs, self.span);
        let mut sum = Linear::of(exprs, value);
        let is_cases = |&it: &Expr| *exprs.op(it) == Op::Ite && self.system.varies(it);
        if value == clock {
            return Ok(None);
        } else if let Some(cases) = sum.terms.keys().copied().find(is_cases) {
            let parts = exprs.operands(cases);
            let [then, otherwise] = [1, 2].map(|at| {
                self.reset(clock, Substitution::new(exprs, [(cases, parts[at])]).apply(value))
            });
            let (then, otherwise) = (Vec::from_iter(then?), Vec::from_iter(otherwise?));
            let test = self.term(parts[0])?;
            return Ok(Some(Statement::If { test, then, otherwise, span }));
        }
        let from = match &self.take_clocks(&mut sum)[..] {
            [] => None,
            [(from, factor)] if factor.is_one() => Some(*from),
            _ => return refuse("sets a clock to more than a number, or a clock plus a number"),
        };
        if sum.terms.is_empty() && sum.constant < RBig::ZERO {
            return refuse("makes a clock negative, or subtracts from one");
        }
        let value = self.duration(sum.to_expr(exprs, Sort::Real))?;
        Ok(Some(Statement::Reset {
            clock: self.clock(Some(clock)),
            from: self.clock(from),
            value,
            span,
        }))
    }
}
