//! Statements. Each translation says whether control can reach the end of its statement.

use hence_logic::{Interval, Span, Term};
use hence_model::automata::Statement;

use super::{Builder, Meaning, any_statement, length};
use crate::timed::syntax::{Expr, Stmt};
use crate::timed::{Result, limits};

/// The most copies that unrolling makes of code that resets no clock.
const MOST_COPIES: usize = 16;

type Body<'a> = &'a dyn Fn(&mut Builder, Term) -> Result<bool>;

impl Builder {
    /// The update of an edge.
    pub fn body(&mut self, statements: &[Stmt]) -> Result<Vec<Statement>> {
        Ok(self.unit(|builder| builder.block(statements))?.0)
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Result<bool> {
        self.within(self.here(), |builder| {
            for statement in statements {
                if !builder.statement(statement)? {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<bool> {
        // The next expression checks these against their limits, as it has a place to report.
        self.work += 1;
        self.depth += 1;
        let goes_on = self.translate_statement(statement);
        self.depth -= 1;
        goes_on
    }

    fn translate_statement(&mut self, statement: &Stmt) -> Result<bool> {
        match statement {
            Stmt::Block(statements) => return self.block(statements),
            Stmt::Declare(declaration) => self.declare_local(declaration)?,
            Stmt::Effect(expr) => self.effect(expr)?,
            Stmt::Assert(expr) => {
                let test = self.condition(expr)?;
                self.require(test, "the assertion is false".into(), expr.span);
            }
            Stmt::If(condition, branches) => {
                let test = self.condition(condition)?;
                if let Some(value) = self.literal(test) {
                    return self.statement(&branches[usize::from(value == 0)]);
                }
                let then = self.capture(|builder| builder.statement(&branches[0]))?;
                let otherwise = self.capture(|builder| builder.statement(&branches[1]))?;
                self.branch(test, then.0, otherwise.0, condition.span);
                return Ok(then.1 || otherwise.1);
            }
            &Stmt::While { ref test, tests_first, ref body } => {
                self.repeat(test.span, |builder| {
                    let is_entered = !tests_first || builder.leave_unless(test)?;
                    if is_entered && builder.statement(body)? && !tests_first {
                        builder.leave_unless(test)?;
                    }
                    Ok(())
                })?;
            }
            Stmt::Each(binder, body) => {
                let range = self.domain(&binder.ty)?;
                return self.each(range, binder.name.span, &|builder, value| {
                    builder.within(builder.here(), |builder| {
                        builder.bind(&binder.name, Meaning::Term(value))?;
                        builder.statement(body)
                    })
                });
            }
            Stmt::Return(value, span) => {
                self.give_back(value.as_ref(), *span)?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn leave_unless(&mut self, expr: &Expr) -> Result<bool> {
        let test = self.condition(expr)?;
        let is_over = self.terms().not(test);
        self.branch(is_over, vec![Statement::Leave(0)], Vec::new(), expr.span);
        Ok(test != Term::FALSE)
    }

    fn repeat(&mut self, span: Span, round: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.loops += 1;
        let round = self.capture(round);
        self.loops -= 1;
        self.code.push(Statement::Loop(round?.0, span));
        Ok(())
    }

    /// Emits `body` for each value in `range`. It is unrolled if that is cheap, or if it lets the
    /// engine know which clocks are reset.
    pub(super) fn each(&mut self, range: Interval, span: Span, body: Body) -> Result<bool> {
        let copies = self.copies.saturating_mul(length(range));
        if copies > MOST_COPIES {
            let (code, ()) = self.capture(|builder| builder.count_through(range, span, body))?;
            let hides_clock = |statement: &Statement| matches!(*statement, Statement::Reset { clock, .. } if self.literal(clock).is_none());
            if copies > limits::CLOCKS.most || !any_statement(&code, &hides_clock) {
                self.code.extend(code);
                return Ok(true);
            }
        }
        let outer = std::mem::replace(&mut self.copies, copies);
        let mut rounds = (range.low..=range.high).map(|value| {
            self.spend(1, span)?;
            let value = self.terms().int(value);
            body(self, value)
        });
        let goes_on = rounds.find(|round| !matches!(round, Ok(true))).unwrap_or(Ok(true));
        self.copies = outer;
        goes_on
    }

    fn count_through(&mut self, range: Interval, span: Span, body: Body) -> Result<()> {
        let (counter, first) = (self.scratch("a counter", Vec::new(), range), range.low);
        let (value, first) = (self.get(counter), self.terms().int(first));
        self.set(counter, first, span);
        self.repeat(span, |builder| {
            if body(builder, value)? {
                let is_last = builder.terms().is(value, range.high);
                builder.branch(is_last, vec![Statement::Leave(0)], Vec::new(), span);
                let next = builder.terms().offset(value, 1);
                builder.set(counter, next, span);
            }
            Ok(())
        })
    }
}
