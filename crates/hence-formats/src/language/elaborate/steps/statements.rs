//! Statements that run within one step.

use hence_logic::Span;
use hence_logic::fol::Expr;

use super::EventKind;
use super::places::Place;
use crate::language::elaborate::values::{INT, Type, Value, require_values};
use crate::language::elaborate::{Elaborator, Result, Scope, refuse, refuse_with};
use crate::language::limits;
use crate::language::syntax::{Statement, StatementKind, Term};
use crate::spelling;

impl<'a> Elaborator<'a> {
    pub(super) fn run_block(&mut self, block: &'a [Statement], scope: &Scope<'a>) -> Result<()> {
        let mut scope = scope.clone();
        for statement in block {
            if let Some(label) = statement.labels.first() {
                return refuse(
                    label.span,
                    "control never stands inside a step, so this cannot have a label",
                );
            } else if let Some(span) = statement.urgency {
                return refuse(span, "only a whole step can be urgent");
            } else if let StatementKind::Let(name, term) = &statement.kind {
                scope = scope.with_value(name, self.term(term, &scope, None)?);
            } else {
                self.nested(statement.span, |this| this.run(statement, &scope))?;
            }
        }
        Ok(())
    }

    pub(super) fn run(&mut self, statement: &'a Statement, scope: &Scope<'a>) -> Result<()> {
        use StatementKind::*;
        let span = statement.span;
        let needs_steps =
            |what: &str| refuse(span, format!("{what} cannot be part of an action or an `atomic`"));
        match &statement.kind {
            Skip => {}
            Assign(pairs) => self.run_assignment(pairs, scope)?,
            Await(term) => {
                let condition = self.condition(term, scope)?;
                self.wait_for(condition);
            }
            Assert(term) => {
                let condition = self.condition(term, scope)?;
                self.note(self.exprs.not(condition), EventKind::Assertion(span));
            }
            Request(term) => self.run_semaphore(term, -1, scope)?,
            Release(term) => self.run_semaphore(term, 1, scope)?,
            Send { channel, .. } | Receive { channel, .. } => {
                let port = self.port(channel, scope)?;
                if port.is_rendezvous() {
                    return needs_steps("a rendezvous");
                }
                self.transfer(&port, statement, scope)?;
            }
            If(test, then, otherwise) => {
                let test = self.condition(test, scope)?;
                self.branch(
                    test,
                    |this| this.run_block(then, scope),
                    |this| this.run_block(otherwise, scope),
                )?;
            }
            While(test, body) => self.run_while(test, body, scope, span)?,
            Select(branches) => {
                let numbers =
                    Type::Int(Some(self.exprs.int(1)), Some(self.exprs.int(branches.len())));
                let chosen = self.choose("branch", &numbers).cells[0];
                for (number, branch) in (1_usize..).zip(branches) {
                    let is_chosen = self.exprs.equal(chosen, self.exprs.int(number));
                    self.run_if(is_chosen, |this| this.run_block(branch, scope))?;
                }
            }
            Atomic(body) => self.run_block(body, scope)?,
            Let(..) => {
                return refuse_with(
                    span,
                    "`let` belongs in an action or an `atomic`",
                    "a `var` keeps a value from one step to the next",
                );
            }
            Noncritical => return needs_steps("`noncritical`"),
            Loop(_) => return needs_steps("`loop`"),
            Parallel(_) => return needs_steps("`parallel`"),
        }
        Ok(())
    }

    /// All targets and values are worked out before anything is written.
    fn run_assignment(
        &mut self,
        pairs: &'a [(Term, Option<Term>)],
        scope: &Scope<'a>,
    ) -> Result<()> {
        let mut writes: Vec<(Place, Vec<Expr>)> = Vec::new();
        for (target, term) in pairs {
            let place = self.place(target, scope)?;
            require_values(&place.ty, target.span)?;
            let text = self.sources.text(target.span);
            self.spend(writes.len() / 32, target.span)?;
            let is_repeated = |other: &Place| {
                other.variable == place.variable && self.sources.text(other.span) == text
            };
            if writes
                .iter()
                .any(|it| is_repeated(&it.0) || it.0.encloses(&place) || place.encloses(&it.0))
            {
                return refuse(target.span, "this overlaps another target");
            }
            let cells = match term {
                Some(term) => self.typed(term, scope, &place.ty)?,
                None => self.choose(&spelling::one_line(text), &place.ty).cells,
            };
            writes.push((place, cells));
        }
        writes.iter().for_each(|(place, cells)| self.put(place, cells));
        Ok(())
    }

    fn run_semaphore(&mut self, term: &'a Term, change: i32, scope: &Scope<'a>) -> Result<()> {
        let (exprs, place) = (self.exprs, self.place(term, scope)?);
        let value = self.load(&place);
        if !matches!(value.ty, Type::Int(..)) {
            return Err(self.mismatch("an integer", &value, term.span).into());
        } else if change < 0 {
            self.wait_for(exprs.less(exprs.int(0), value.cells[0]));
        }
        self.assign(
            &place,
            &Value::scalar(INT, exprs.add(value.cells[0], exprs.int(change))),
            term.span,
        )
    }

    /// Unrolls the loop until the bounds of the variables show that it has ended.
    fn run_while(
        &mut self,
        test: &'a Term,
        body: &'a [Statement],
        scope: &Scope<'a>,
        span: Span,
    ) -> Result<()> {
        let (exprs, mut reached, mut exits) = (self.exprs, Expr::TRUE, Vec::new());
        // A value outside its type would have stopped the step.
        let written = self.step.written.iter();
        let typed =
            exprs.and(written.map(|(it, &value)| {
                self.system.variable(self.ids[it]).domain.contains(exprs, value)
            }));
        let typed = self.bounds.trimmed(typed);
        loop {
            let goes_on = self.only_if(reached, |this| this.condition(test, scope))?;
            reached = exprs.and([reached, goes_on]);
            // The body is read once at least, for its mistakes.
            let mut signs = [goes_on, exprs.and([typed, goes_on]), reached].into_iter();
            if !exits.is_empty() && signs.any(|sign| self.cannot_happen(sign)) {
                break;
            } else if exits.len() == limits::ROUNDS {
                return refuse_with(
                    span,
                    format!("cannot see that this loop ends within {} rounds", limits::ROUNDS),
                    "within one step, count with a variable whose type is a range",
                );
            }
            // Each round looks at the tests of all before it.
            self.spend(self.step.written.len() + 8 * exits.len(), span)?;
            exits.push((exprs.not(goes_on), self.step.written.clone()));
            self.only_if(reached, |this| this.run_block(body, scope))?;
        }
        exits.iter().rev().for_each(|(ends, written)| self.merge(*ends, written));
        Ok(())
    }
}
