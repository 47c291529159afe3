//! Loops, which are written out until their tests are plainly false.

use hence_logic::fol::{BitOp, Expr};

use super::Exit;
use crate::verilog::elaborate::cells::{CellId, Role};
use crate::verilog::elaborate::scopes::{Meaning, ScopeId};
use crate::verilog::elaborate::types::Type;
use crate::verilog::elaborate::{Elaborator, Result, address, limits, possible};
use crate::verilog::syntax::{Loop, Name, Statement, StatementKind, Term, Test};

impl<'a> Elaborator<'a> {
    pub(super) fn repeat(
        &mut self,
        syntax: &'a Loop,
        statement: &'a Statement,
        scope: ScopeId,
    ) -> Result<()> {
        let Loop { start, test, step, body } = syntax;
        let (span, counted, is_new) =
            (statement.span, self.run.flow.counters.len(), self.run.target.is_none());
        let mut skips_test = if is_new { matches!(test, Test::After(_)) } else { !self.arrive() };
        if is_new {
            self.sequence(start, scope)?;
        }
        for statement in step {
            if let StatementKind::Assign { target, .. } = &*statement.kind
                && let Some(Meaning::Signal(signal)) = self.meaning(target, scope)?
            {
                self.run.flow.counters.extend(&self.signals[signal.index()].cells);
            }
        }
        let count = if let Test::Count(count) = test {
            Some(self.countdown(count, statement, is_new, scope)?)
        } else {
            None
        };
        let (suspensions, mark) = (self.run.flow.suspensions, self.run.flow.layers.len());
        self.framed(Exit::Break, span, |this| {
            for round in 0.. {
                limits::ROUNDS.check(round, span)?;
                limits::OPEN_ROUNDS.check(this.run.flow.layers.len() - mark, span)?;
                if round >= 2 && this.run.flow.suspensions > suspensions {
                    // It may go round any number of times without waiting, so the scheduler takes it from here.
                    return this.give_way(statement);
                }
                match if std::mem::take(&mut skips_test) {
                    Expr::TRUE
                } else {
                    this.goes_round(test, count, scope)?
                } {
                    Expr::FALSE => break,
                    Expr::TRUE => {}
                    guard => this.open(guard),
                }
                this.framed(Exit::Continue, span, |this| this.execute(body, scope))?;
                if !this.go_on() {
                    break;
                }
                this.sequence(step, scope)?;
            }
            Ok(())
        })?;
        self.run.flow.counters.truncate(counted);
        count
            .filter(|it| self.cells[it.0].role == Role::Temporary)
            .map(|it| self.top().swap_remove(&it.0));
        Ok(())
    }

    /// The counter of a `repeat`, and whether it is signed.
    fn countdown(
        &mut self,
        count: &Term,
        statement: &Statement,
        is_new: bool,
        scope: ScopeId,
    ) -> Result<(CellId, bool)> {
        // A process that is resumed needs only its width.
        let (value, is_signed) =
            self.only_if(self.exprs.bool(is_new), |this| this.value(count, scope))?;
        let cell = match self.is_simulated() && statement.may_wait {
            true => self.kept("repeat", value.width, statement.span)?,
            false => self.add_plain_cell(Role::Temporary, value, statement.span)?,
        };
        if is_new {
            self.set(cell, value.term);
        }
        Ok((cell, is_signed))
    }

    fn goes_round(
        &mut self,
        test: &Test,
        count: Option<(CellId, bool)>,
        scope: ScopeId,
    ) -> Result<Expr> {
        match (test, count) {
            (Test::Before(condition) | Test::After(condition), _) => {
                self.condition(condition, scope)
            }
            (Test::Count(term), Some((cell, is_signed))) => {
                let left = self.element(cell, self.current(cell), None);
                let [zero, minus_one] =
                    [Expr::FALSE, Expr::TRUE].map(|it| self.values.filled(it, left.width));
                let (goes, less) = possible(
                    self.values.less(zero, left, is_signed).zip(self.values.apply(
                        BitOp::Add,
                        left,
                        minus_one,
                    )),
                    term.span,
                )?;
                self.set(cell, self.exprs.ite(goes, less.term, left.term));
                Ok(goes)
            }
            _ => Ok(Expr::TRUE),
        }
    }

    pub(super) fn foreach(
        &mut self,
        array: &Term,
        counters: &[Option<Name>],
        body: &'a Statement,
        scope: ScopeId,
    ) -> Result<()> {
        let (ty, span) = (self.place(array, scope)?.ty, array.span);
        let (inner, is_new) =
            self.scope_once(address(body), 1, self.inner_scope(scope, ""), &[])?;
        for name in counters.iter().flatten().filter(|_| is_new) {
            let signal = self.add_signal(
                &name.text,
                self.vector_type(self.exprs.int(32), true),
                Role::Temporary,
                inner,
                name.span,
            )?;
            self.define(inner, name, Meaning::Signal(signal))?;
        }
        self.framed(Exit::Instant, span, |this| {
            this.framed(Exit::Break, span, |this| this.each_index(&ty, counters, body, inner))
        })
    }

    fn each_index(
        &mut self,
        ty: &Type,
        counters: &[Option<Name>],
        body: &'a Statement,
        scope: ScopeId,
    ) -> Result<()> {
        let (array, Some((counter, rest))) = (self.as_array(ty), counters.split_first()) else {
            return self.framed(Exit::Continue, body.span, |this| this.execute(body, scope));
        };
        let Some(counter) = counter else {
            return self.each_index(&array.element, rest, body, scope);
        };
        for index in possible(array.ends.indices(&self.values), counter.span)?.rev() {
            if !self.go_on() {
                break;
            }
            let place = self.place(&Term::named(counter), scope)?;
            self.store(&[place], self.values.constant(index, 32), counter.span)?;
            self.each_index(&array.element, rest, body, scope)?;
        }
        Ok(())
    }
}
