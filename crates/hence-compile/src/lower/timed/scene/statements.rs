//! Statements. Control splits at each test, and the scenes are merged again where it meets.

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::automata::Statement;

use super::{Scene, Slot};
use crate::lower::numbers::Calculator;
use crate::lower::timed::{Frame, Result, too_large};

/// A loop is written out until the ranges of its values show that it has ended.
const MOST_ROUNDS: usize = 1 << 10;

/// What some statements come to, besides the scene at their end.
#[derive(Default)]
struct Outflow<'a> {
    errors: Vec<Expr>,
    /// For each block around them, the scenes that have left it.
    exits: Vec<Vec<Scene<'a>>>,
}

impl<'a> Scene<'a> {
    /// Returns where there is a run-time error.
    pub fn execute(&mut self, statements: &[Statement]) -> Result<Expr> {
        let mut out = Outflow::default();
        if let Some(end) = self.clone().block(&mut out, |it, out| it.run(statements, out))? {
            *self = Self { path: Expr::TRUE, ..end };
        }
        Ok(self.frame.exprs.or(out.errors))
    }

    /// Here and below, `None` if control never gets to the end.
    fn block(
        self,
        out: &mut Outflow<'a>,
        inside: impl FnOnce(Self, &mut Outflow<'a>) -> Result<Option<Self>>,
    ) -> Result<Option<Self>> {
        out.exits.push(Vec::new());
        let end = inside(self, out)?;
        let exits = out.exits.pop().expect("it is pushed");
        exits.into_iter().rev().try_fold(end, |rest, it| Self::join(Some(it), rest))
    }

    fn join(one: Option<Self>, other: Option<Self>) -> Result<Option<Self>> {
        match (one, other) {
            (Some(one), Some(other)) => one.or_else(one.path, &other).map(Some),
            (one, other) => Ok(one.or(other)),
        }
    }

    fn run(self, statements: &[Statement], out: &mut Outflow<'a>) -> Result<Option<Self>> {
        let mut scene = Some(self).filter(|it| it.path != Expr::FALSE);
        for statement in statements {
            let Some(before) = scene else { break };
            scene = before.step(statement, out)?;
        }
        Ok(scene)
    }

    /// Goes on, unless one of `errors` is certain.
    fn unless(self, errors: &[Expr], out: &mut Outflow) -> Option<Self> {
        let error = self.frame.exprs.or(errors.iter().copied());
        out.errors.push(self.frame.exprs.and([self.path, error]));
        (error != Expr::TRUE).then_some(self)
    }

    fn step(mut self, statement: &Statement, out: &mut Outflow<'a>) -> Result<Option<Self>> {
        let Frame { automata, exprs, .. } = *self.frame;
        let calculator = Calculator(exprs);
        Ok(match *statement {
            Statement::Assign { variable, ref indices, value, .. } => {
                let (index, no_place) =
                    self.index(indices, &automata.variable(variable).dimensions)?;
                let (value, no_value) = self.value(value)?;
                let (value, strays) = calculator.confine(value, automata.variable(variable).range);
                for at in index.bounds.low..=index.bounds.high {
                    let slot = Slot::Element(variable, at as usize);
                    self.set(slot, calculator.ite(calculator.is(index, at), value, self.get(slot)));
                }
                self.unless(&[no_place, no_value, strays], out)
            }
            Statement::Reset { clock, from, value, .. } => {
                let (clock, from, value) =
                    (self.value(clock)?, self.value(from)?, self.value(value)?);
                let sum = exprs.add(self.clock_at(from.0), exprs.real(value.0.expr));
                for at in self.clocks_among(clock.0).filter(|&it| it > 0) {
                    self.clocks
                        .insert(at, exprs.ite(calculator.is(clock.0, at), sum, self.clock(at)));
                }
                let is_negative = calculator.less(value.0, calculator.constant(0));
                self.unless(&[clock.1, from.1, value.1, is_negative], out)
            }
            Statement::If { test, ref then, ref otherwise, .. } => {
                let (test, error) = self.value(test)?;
                let Some(this) = self.unless(&[error], out) else { return Ok(None) };
                let test = calculator.truth(test);
                let paths = [test, exprs.not(test)].map(|it| exprs.and([this.path, it]));
                let then = Self { path: paths[0], ..this.clone() }.run(then, out)?;
                match (then, Self { path: paths[1], ..this.clone() }.run(otherwise, out)?) {
                    (Some(a), Some(b)) if [a.path, b.path] == paths => {
                        Some(Self { path: this.path, ..a.or_else(test, &b)? })
                    }
                    (then, otherwise) => Self::join(then, otherwise)?,
                }
            }
            Statement::Block(ref inner) => self.block(out, |it, out| it.run(inner, out))?,
            Statement::Loop(ref inner, span) => {
                self.block(out, |it, out| it.repeat(inner, span, out))?
            }
            Statement::Leave(depth) => {
                let block = out.exits.len().saturating_sub(depth + 1);
                out.exits[block].push(self);
                None
            }
            Statement::Fail(..) => self.unless(&[Expr::TRUE], out),
        })
    }

    fn repeat(
        mut self,
        round: &[Statement],
        span: Span,
        out: &mut Outflow<'a>,
    ) -> Result<Option<Self>> {
        for _ in 0..MOST_ROUNDS {
            let Some(next) = self.run(round, out)? else { return Ok(None) };
            self = next;
        }
        Err(too_large("a loop that is not known to end within 1,024 rounds", Some(span)))
    }
}
