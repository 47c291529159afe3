//! Blocks, assignments and choices.

use hence_logic::Span;
use hence_logic::fol::Expr;

use super::Exit;
use crate::verilog::elaborate::cells::{CellId, Role};
use crate::verilog::elaborate::scopes::{Scope, ScopeId};
use crate::verilog::elaborate::{Elaborator, Result, address, refuse, unsupported};
use crate::verilog::syntax::{
    Block, Control, DeclarationKind, Item, Statement, StatementKind, Term, TermKind,
};
use crate::verilog::values::Form;

impl<'a> Elaborator<'a> {
    pub(in crate::verilog::elaborate) fn execute(
        &mut self,
        statement: &'a Statement,
        scope: ScopeId,
    ) -> Result<()> {
        self.spend(1, statement.span)?;
        self.run.trail.push(address(statement));
        hence_logic::fol::deeper(|| self.dispatch(statement, scope))?;
        self.run.trail.pop();
        Ok(())
    }

    /// Which of `parts` a process that is being resumed was in.
    pub(super) fn resumed_among(
        &self,
        mut parts: impl Iterator<Item = &'a Statement>,
    ) -> Option<usize> {
        let next = *self.run.target.as_ref()?.get(self.run.trail.len())?;
        parts.position(|it| address(it) == next)
    }

    fn dispatch(&mut self, statement: &'a Statement, scope: ScopeId) -> Result<()> {
        let span = statement.span;
        let left = |exit: Option<Exit>, place: &str| {
            exit.map_or_else(|| refuse(span, format!("this is not inside {place}")), |_| Ok(()))
        };
        match &*statement.kind {
            StatementKind::Block(block) => self.block(block, statement, scope),
            StatementKind::Assign { target, value, is_blocking, control } => {
                self.assignment(target, value, *is_blocking, control.as_ref(), statement, scope)
            }
            StatementKind::If(arms) => match self.resumed_among(arms.iter().map(|it| &it.1)) {
                Some(at) => self.execute(&arms[at].1, scope),
                None => self.first_of(
                    arms.len(),
                    |this, at| {
                        arms[at].0.as_ref().map_or(Ok(Expr::TRUE), |it| this.condition(it, scope))
                    },
                    |this, at| this.execute(&arms[at].1, scope),
                ),
            },
            StatementKind::Case { kind, subject, arms } => {
                if let Some(at) = self.resumed_among(arms.iter().map(|it| &it.1)) {
                    return self.execute(&arms[at].1, scope);
                }
                let (labelled, default): (Vec<_>, Vec<_>) =
                    arms.iter().partition(|it| !it.0.is_empty());
                let tests = self.arms(
                    *kind,
                    subject,
                    &Vec::from_iter(labelled.iter().map(|it| &it.0[..])),
                    scope,
                )?;
                let arms = [labelled, default].concat();
                let test =
                    |_: &mut Self, at: usize| Ok(tests.get(at).copied().unwrap_or(Expr::TRUE));
                self.first_of(arms.len(), test, |this, at| this.execute(&arms[at].1, scope))
            }
            StatementKind::Loop(syntax) => self.repeat(syntax, statement, scope),
            StatementKind::Foreach { array, counters, body } => {
                self.foreach(array, counters, body, scope)
            }
            StatementKind::Call(call) => self.call_statement(call, statement, scope),
            StatementKind::Controlled(control, body) => {
                self.controlled(control, body, statement, scope)
            }
            StatementKind::Trigger(event) => {
                // An event is a bit that flips.
                let place = self.place(event, scope)?;
                let flipped = self.read(&place, span).map(|it| self.values.invert(it))?;
                self.store(&[place], flipped, span)
            }
            StatementKind::Disable(name) => {
                self.scheduler.disables += 1;
                let exit = self.leave(|it| *it == Exit::Block(name.text.clone()));
                exit.map(drop)
                    .ok_or_else(|| unsupported(span, "`disable` of a block that is not around it"))
            }
            StatementKind::Return(value) => {
                let result = self.run.flow.frames.iter().rev().find_map(|it| {
                    if let Exit::Return(result) = it.exit { Some(result) } else { None }
                });
                if let Some((value, result)) = value.as_ref().zip(result.flatten()) {
                    self.assign_to(&[self.whole(result)], value, scope)?;
                }
                left(self.leave(|it| matches!(it, Exit::Return(_))), "a function or a task")
            }
            StatementKind::Break => left(self.leave(|it| *it == Exit::Break), "a loop"),
            StatementKind::Continue => left(self.leave(|it| *it == Exit::Continue), "a loop"),
            StatementKind::Assertion(assertion) => self.assertion(assertion, statement, scope),
            StatementKind::Refused(error) => Err(error.clone()),
        }
    }

    pub(super) fn sequence(&mut self, statements: &'a [Statement], scope: ScopeId) -> Result<()> {
        let mark = self.run.flow.layers.len();
        for statement in &statements[self.resumed_among(statements.iter()).unwrap_or(0)..] {
            if !self.go_on() {
                break;
            }
            self.execute(statement, scope)?;
        }
        self.close(mark);
        Ok(())
    }

    fn block(&mut self, block: &'a Block, statement: &Statement, mut scope: ScopeId) -> Result<()> {
        if block.name.is_some() || !block.items.is_empty() {
            let inner = self.inner_scope(scope, block.name.as_ref().map_or("", |it| &it.text));
            let is_automatic = inner.is_automatic
                || inner.settings.is_automatic
                || self.run.moment == super::Moment::Start;
            let flow = &self.run.flow;
            let is_repeated =
                !flow.calls.is_empty() || flow.frames.iter().any(|it| it.exit == Exit::Break);
            if is_automatic && !inner.settings.is_automatic && is_repeated {
                refuse_static_values(&block.items)?;
            }
            let may_wait = self.is_simulated() && statement.may_wait;
            scope = self
                .scope_once(
                    address(block),
                    0,
                    Scope { is_automatic, may_wait, ..inner },
                    &block.items,
                )?
                .0;
            self.enter(scope, statement.span)?;
        }
        match &block.name {
            Some(name) => self.framed(Exit::Block(name.text.clone()), name.span, |this| {
                this.sequence(&block.statements, scope)
            })?,
            None => self.sequence(&block.statements, scope)?,
        }
        if !block.items.is_empty() {
            self.exit(scope);
        }
        Ok(())
    }

    /// The scope of a block or a routine, and whether it is new. Each `copy` has its own.
    pub(super) fn scope_once(
        &mut self,
        syntax: usize,
        copy: usize,
        scope: Scope<'a>,
        items: &'a [Item],
    ) -> Result<(ScopeId, bool)> {
        let key = (syntax, scope.parent.expect("it is inside another"), copy);
        if let Some(&known) = self.declared.blocks.get(&key) {
            return Ok((known, false));
        }
        let id = self.add_scope(scope);
        self.declared.blocks.insert(key, id);
        self.populate(id, items).map(|()| (id, true))
    }

    /// Gives the automatic variables their first values, unless the process is being resumed.
    pub(super) fn enter(&mut self, scope: ScopeId, span: Span) -> Result<()> {
        if self.run.target.is_some() {
            return Ok(());
        }
        for (signal, first) in self.scope(scope).locals.clone() {
            if let Some(first) = first {
                self.assign_to(&[self.whole(signal)], &first, scope)?;
                continue;
            }
            for cell in self.signals[signal.index()].cells.clone() {
                let unknown = self.unknown(self.cells[cell].width, span)?;
                self.set(cell, unknown.term);
            }
        }
        Ok(())
    }

    pub(super) fn exit(&mut self, scope: ScopeId) {
        let locals =
            self.scope(scope).locals.iter().flat_map(|it| &self.signals[it.0.index()].cells);
        for cell in
            Vec::from_iter(locals.copied().filter(|&it| self.cells[it].role == Role::Temporary))
        {
            self.top().swap_remove(&cell);
        }
    }

    fn assignment(
        &mut self,
        target: &Term,
        value: &Term,
        is_blocking: bool,
        control: Option<&Control>,
        statement: &Statement,
        scope: ScopeId,
    ) -> Result<()> {
        let deeds = self.run.deeds;
        let (span, targets) = (statement.span, self.targets(target, scope)?);
        // The value of `m[f()] += 1` has the target in it once more.
        if self.run.deeds > deeds
            && matches!(&*value.kind, TermKind::Binary(_, left, _) if left.span == target.span)
        {
            return Err(unsupported(span, "an update of a target whose index has side effects"));
        }
        let control = match control {
            Some(Control::Delay(delay)) if !self.is_simulated() => {
                self.ignore_delay(delay.span);
                None
            }
            other => other,
        };
        if let (true, Some(control)) = (is_blocking, control) {
            return self.late_assignment(&targets, value, control, statement, scope);
        }
        let value = self.assigned(value, &self.type_of_targets(&targets), scope)?;
        match control {
            _ if is_blocking => self.store(&targets, value, span),
            None if !self.is_simulated() => {
                self.distribute(&targets, value, span, |this, cell| this.shadow(cell, span))
            }
            None => self.schedule(&targets, value, None, scope, span),
            Some(Control::Delay(delay)) => self.schedule(&targets, value, Some(delay), scope, span),
            Some(_) => Err(unsupported(span, "an event control in a non-blocking assignment")),
        }
    }

    /// Its `now` stands for what `cell` has when the process ends.
    fn shadow(&mut self, cell: CellId, span: Span) -> Result<CellId> {
        if let Some(&known) = self.run.shadows.get(&cell) {
            return Ok(known);
        }
        self.require_lasting(cell, span)?;
        let own = &self.cells[cell];
        let keys = own.keys.filter(|_| own.form != Form::Row);
        let shadow = self.add_cell(String::new(), Role::Hidden, own.width, keys, span)?;
        self.run.shadows.insert(cell, shadow);
        Ok(shadow)
    }

    pub(in crate::verilog::elaborate) fn require_lasting(
        &self,
        cell: CellId,
        span: Span,
    ) -> Result<()> {
        match self.cells[cell].role {
            Role::Temporary => refuse(
                span,
                "a non-blocking assignment cannot set a variable of a function, a task or a loop",
            ),
            _ => Ok(()),
        }
    }
}

/// For static variables that are read as automatic ones. A simulator gives them their values only once.
pub(super) fn refuse_static_values(items: &[Item]) -> Result<()> {
    for item in items {
        if let Item::Declaration(it) = item
            && (it.kind, it.direction) == (DeclarationKind::Variable, None)
            && let Some(value) = &it.value
        {
            let what = "an initial value of a static variable in a function, a task or a loop";
            return Err(unsupported(value.span, what)
                .with_help("declare it `automatic`, or assign it in a statement"));
        }
    }
    Ok(())
}
