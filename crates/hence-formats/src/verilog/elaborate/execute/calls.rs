//! Functions and tasks, which are written out where they are called.

use hence_logic::Span;
use hence_logic::fol::Expr;

use super::Exit;
use super::statements::refuse_static_values;
use crate::verilog::elaborate::cells::Role;
use crate::verilog::elaborate::declare::matched;
use crate::verilog::elaborate::scopes::{Meaning, Scope, ScopeId};
use crate::verilog::elaborate::{Elaborator, Result, address, refuse, unsupported};
use crate::verilog::syntax::{
    Abbreviation, Argument, Base, Direction, Item, Routine, Settings, Statement, Term, TermKind,
};
use crate::verilog::values::Value;

/// The system tasks that change nothing start with one of these.
const SILENT: [&str; 9] = [
    "$display",
    "$write",
    "$strobe",
    "$monitor",
    "$info",
    "$warning",
    "$dump",
    "$timeformat",
    "$fflush",
];

impl<'a> Elaborator<'a> {
    pub(super) fn call_statement(
        &mut self,
        call: &Term,
        statement: &Statement,
        scope: ScopeId,
    ) -> Result<()> {
        match &*call.kind {
            TermKind::System(name, _)
                if SILENT.iter().any(|it| name.text.starts_with(it))
                    && !name.text.contains("mem") =>
            {
                Ok(())
            }
            TermKind::System(name, _) => match &*name.text {
                "$error" | "$fatal" => self.report_error(statement, scope),
                "$finish" | "$stop" => self.finish_simulation(name.span),
                other => Err(unsupported(name.span, &format!("`{other}`"))),
            },
            TermKind::Call(callee, arguments) => self.call(callee, arguments, scope).map(drop),
            _ => self.call(call, &[], scope).map(drop),
        }
    }

    fn routine(&mut self, callee: &Term, scope: ScopeId) -> Result<(&'a Routine, ScopeId)> {
        // Inside a function, its name is also that of its result.
        let hidden = callee
            .as_name()
            .into_iter()
            .flat_map(|name| self.enclosing(scope).filter_map(|it| it.names.get(&name.text)));
        let hidden = Vec::from_iter(hidden.cloned());
        let mut found = self.meaning(callee, scope)?.into_iter().chain(hidden);
        let routine = found.find_map(|it| {
            if let Meaning::Routine(routine, home) = it { Some((routine, home)) } else { None }
        });
        routine.map_or_else(
            || refuse(callee.span, "expected a function or a task; methods are not supported"),
            Ok,
        )
    }

    /// The result, and whether it is signed.
    pub(in crate::verilog::elaborate) fn call(
        &mut self,
        callee: &Term,
        arguments: &[Argument],
        caller: ScopeId,
    ) -> Result<Option<(Value, bool)>> {
        let (routine, home) = self.routine(callee, caller)?;
        // A process that is on its way back to where it waited runs a function as usual.
        let target = self.run.target.take_if(|_| !routine.is_task);
        let result = self.invoke(routine, home, arguments, caller, callee.span);
        self.run.target = self.run.target.take().or(target);
        result
    }

    fn invoke(
        &mut self,
        routine: &'a Routine,
        home: ScopeId,
        arguments: &[Argument],
        caller: ScopeId,
        span: Span,
    ) -> Result<Option<(Value, bool)>> {
        let depth = self.run.flow.calls.iter().filter(|&&it| it == address(routine)).count();
        let scope = self.routine_scope(routine, home, depth, span)?;
        let result = routine
            .result
            .is_some()
            .then(|| self.place(&Term::named(&routine.name), scope))
            .transpose()?;
        if depth > 0 && self.path_condition() == Expr::FALSE {
            // Only its width matters, as where a recursion has come to its end.
            return Ok(result.map(|it| {
                (self.values.filled(Expr::FALSE, self.flat_width(&it.ty)), it.ty.is_signed)
            }));
        }
        let ports = routine
            .body
            .items
            .iter()
            .filter_map(|it| if let Item::Declaration(it) = it { Some(it) } else { None });
        let ports = Vec::from_iter(ports.filter(|it| it.direction.is_some()));
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (port, given) in ports.iter().zip(matched(
            arguments,
            &Vec::from_iter(ports.iter().map(|it| &it.name)),
            "argument",
        )?) {
            let given = given.and_then(|it| it.value.as_ref()).map(|it| (it, caller));
            let Some((term, from)) = given.or(port.value.as_ref().map(|it| (it, home))) else {
                return refuse(span, format!("this call has no argument for `{}`", port.name.text));
            };
            let place = self.place(&Term::named(&port.name), scope)?;
            if port.direction != Some(Direction::Output) && self.run.target.is_none() {
                inputs.push((self.assigned(term, &place.ty, from)?, place.clone()));
            }
            outputs
                .extend((port.direction != Some(Direction::Input)).then_some((term, from, place)));
        }

        let (mark, disables) = (self.run.flow.layers.len(), self.scheduler.disables);
        self.enter(scope, span)?;
        inputs.into_iter().try_for_each(|(value, place)| self.store(&[place], value, span))?;
        self.run.flow.calls.push(address(routine));
        let exit = Exit::Return(result.as_ref().map(|it| it.signal));
        let body = |this: &mut Self| {
            this.framed(exit, span, |this| {
                this.nested(span, |this| this.sequence(&routine.body.statements, scope))
            })
        };
        self.framed(
            if routine.is_task { Exit::Block(routine.name.text.clone()) } else { Exit::Instant },
            span,
            body,
        )?;
        self.run.flow.calls.pop();
        if self.scope(scope).may_wait {
            // It would end the calls of the other processes too.
            let (callers, has_disable) =
                self.scheduler.callers.entry((address(routine), home)).or_default();
            callers.insert(self.run.process);
            *has_disable |= self.scheduler.disables > disables;
            if *has_disable && callers.len() > 1 {
                return Err(unsupported(
                    span,
                    "`disable` in a task that waits and that several processes call",
                ));
            }
        }
        if self.go_on() {
            outputs
                .into_iter()
                .try_for_each(|(term, from, place)| self.assign_from(term, from, &place, span))?;
        }
        self.close(mark);
        let value = result.map(|it| Ok((self.read(&it, span)?, it.ty.is_signed))).transpose();
        self.exit(scope);
        value
    }

    /// Only a task that can wait has variables that last. In any other routine they start as `x`, even if they are static.
    fn routine_scope(
        &mut self,
        routine: &'a Routine,
        home: ScopeId,
        depth: usize,
        span: Span,
    ) -> Result<ScopeId> {
        let may_wait = self.is_simulated()
            && routine.is_task
            && routine.body.statements.iter().any(|it| it.may_wait);
        if may_wait && depth > 0 {
            return Err(unsupported(span, "a recursive task that waits"));
        }
        let inner = self.inner_scope(home, &routine.name.text);
        let is_static = !routine.is_automatic.unwrap_or(inner.settings.is_automatic);
        if is_static && !may_wait {
            refuse_static_values(&routine.body.items)?;
        }
        let is_automatic = !is_static || !may_wait;
        let copy = if may_wait && is_automatic { self.run.process } else { depth };
        let settings = Settings { is_automatic: !is_static, ..inner.settings };
        let fresh = Scope { is_automatic, may_wait, settings, ..inner };
        let (scope, is_new) =
            self.scope_once(address(routine), copy, fresh, &routine.body.items)?;
        if let Some(syntax) = routine.result.as_ref().filter(|_| is_new) {
            let ty = self.apart(scope, |this| this.data_type(syntax, scope))?;
            let signal =
                self.add_signal(&routine.name.text, ty, Role::Temporary, scope, routine.name.span)?;
            self.scopes[scope.index()].locals.push((signal, None));
            self.define(scope, &routine.name, Meaning::Signal(signal))?;
        }
        Ok(scope)
    }

    /// In which the parameters of a `let`, a sequence or a property stand for their arguments.
    pub(in crate::verilog::elaborate) fn abbreviation_scope(
        &mut self,
        syntax: &Abbreviation,
        home: ScopeId,
        arguments: &[Argument],
        caller: ScopeId,
        span: Span,
    ) -> Result<ScopeId> {
        let names = Vec::from_iter(syntax.parameters.iter().map(|it| &it.name));
        let clock = self.enclosing(caller).find_map(|it| it.clock);
        let scope = self.add_scope(Scope { clock, ..self.inner_scope(home, "") });
        self.spend(16, span)?;
        for (parameter, given) in
            syntax.parameters.iter().zip(matched(arguments, &names, "argument")?)
        {
            let given = given.and_then(|it| it.value.clone()).map(|it| (it, caller));
            let Some((term, from)) = given.or(parameter.value.clone().map(|it| (it, home))) else {
                return refuse(span, format!("this has no argument for `{}`", parameter.name.text));
            };
            let mut meaning = Meaning::Argument(term.clone(), from);
            if !matches!(parameter.ty.base, Base::Implicit) || !parameter.ty.dimensions.is_empty() {
                let ty = self.declared_type(parameter, home)?;
                let value = self.assigned(&term, &ty, from)?;
                meaning = self.add_constant(value, ty, term.span)?;
            }
            self.define(scope, &parameter.name, meaning)?;
        }
        Ok(scope)
    }
}
