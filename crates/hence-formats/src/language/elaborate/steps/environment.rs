//! What the environment does: it sets the inputs at every step, and the shared variables too while
//! the system idles.

use hence_logic::Span;
use hence_logic::fol::{Expr, Substitution};
use hence_model::system::extended::Time;
use hence_model::system::hierarchy::joined;
use hence_model::system::{Command, Transition};
use rustc_hash::{FxHashMap, FxHashSet};

use super::EventKind;
use crate::language::elaborate::{Elaborator, Result, Scope, refuse_with};
use crate::language::syntax::{Role, Term};

pub struct Environment {
    /// Its part in each step of the system.
    pub command: Command,
    /// What the next value of each cell of an input is in that command.
    pub next: FxHashMap<Expr, Expr>,
}

impl Default for Environment {
    fn default() -> Self {
        Self { command: Command::guarded(Expr::TRUE), next: FxHashMap::default() }
    }
}

impl<'a> Elaborator<'a> {
    /// Returns the transitions of idling.
    pub fn read_environment(&mut self) -> Result<Vec<Transition>> {
        let (mut inputs, mut shared, mut relies) = (Vec::new(), Vec::new(), Vec::new());
        let has_no_steps = self.dynamics.is_none() && self.system.extension.time != Time::Discrete;
        for (at, module) in self.modules.iter().enumerate() {
            let is_free = module.is_free() || has_no_steps;
            for &(name, variable) in &module.variables {
                match self.variables[variable].role {
                    _ if self.variables[variable].ty.has_channel() => {}
                    Role::Clock | Role::Continuous if self.dynamics.is_some() => {}
                    Role::Own if !is_free => {}
                    Role::Shared if !is_free => shared.push((joined(&module.path, name), variable)),
                    _ => inputs.push((joined(&module.path, name), variable)),
                }
            }
            relies.extend(module.relies().map(|it| (at, it)));
        }
        let relies = self.sort_relies(relies)?;
        let [inputs, shared] =
            [&inputs, &shared].map(|all| Vec::from_iter(all.iter().map(|it| (&*it.0, it.1))));
        let all = [&inputs[..], &shared].concat();
        let (standing, afterwards) = self.constrain_inputs(&inputs, &relies)?;
        let idling = self.environment_move(&all, &[], &relies, afterwards)?.command;
        self.environment = self.environment_move(&inputs, &shared, &relies, afterwards)?;
        // Saying outright that all may stay as it is tells the engines that no path ends.
        let unchanged =
            idling.assignments.iter().map(|&(id, value)| (value, self.system.variable(id).symbol));
        let at_rest = Substitution::new(self.exprs, unchanged).apply(idling.guard);
        let known = self.exprs.conjuncts(standing);
        let may_rest =
            self.exprs.conjuncts(at_rest).iter().all(|it| *it == Expr::TRUE || known.contains(it));
        let rest = may_rest.then(|| ("idle", Command::guarded(Expr::TRUE)));
        let change = (!idling.is_idle()).then_some(("environment", idling));
        let transition = |(name, command): (&str, _)| Transition {
            name: name.into(),
            command,
            ..Transition::idle()
        };
        Ok(change.into_iter().chain(rest).map(transition).collect())
    }

    /// Makes what the `relies` say without a prime true of every state. As a guard, it would only
    /// leave the other states stuck. Returns it as said of the present inputs, and of the next.
    fn constrain_inputs(
        &mut self,
        inputs: &[(&str, usize)],
        relies: &[(usize, &'a Term)],
    ) -> Result<(Expr, Expr)> {
        let (exprs, mut standing) = (self.exprs, Expr::TRUE);
        let cells = inputs.iter().flat_map(|each| &self.variables[each.1].symbols);
        let nexts: FxHashMap<Expr, Expr> =
            cells.map(|&it| (it, self.system.variable(self.ids[&it]).next)).collect();
        for &(module, term) in relies {
            let (truth, events) =
                self.within(module, |it| it.apart(|this| this.condition(term, &Scope::default())))?;
            let unprimed = self.by_primes(truth).1;
            // A condition must not excuse its own errors.
            let faults = events.iter().filter(|it| matches!(it.kind, EventKind::Fault(..)));
            let condition = exprs.or(faults.map(|it| it.condition).chain([unprimed]));
            let is_other = |it: &Expr| {
                !nexts.contains_key(it)
                    && self.ids.get(it).is_none_or(|&id| !self.system.variable(id).frozen)
            };
            if let Some(other) = exprs.free_variables([condition]).into_iter().find(is_other) {
                let message = format!(
                    "a `rely` without a next value can only speak of inputs, not of `{}`",
                    exprs.name(other)
                );
                return refuse_with(
                    term.span,
                    message,
                    "say what the environment may do, with `x'` for a next value",
                );
            }
            standing = exprs.and([standing, condition]);
        }
        self.system.constraints.extend((standing != Expr::TRUE).then_some(standing));
        Ok((standing, Substitution::new(exprs, nexts).apply(standing)))
    }

    /// The conjuncts that have a next value, and the others.
    pub fn by_primes(&self, condition: Expr) -> (Expr, Expr) {
        let exprs = self.exprs;
        let parts = exprs.conjuncts(condition);
        let dependents = exprs.dependents(parts.iter().copied(), |it| self.is_next(it));
        let (primed, others): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| dependents.contains(part));
        (exprs.and(primed), exprs.and(others))
    }

    pub fn is_next(&self, symbol: Expr) -> bool {
        self.ids.get(&symbol).is_some_and(|&id| self.system.variable(id).next == symbol)
    }

    /// It sets some variables and leaves others alone. What a `rely` says of the next values
    /// of those others has no say.
    fn environment_move(
        &mut self,
        set: &[(&str, usize)],
        left: &[(&str, usize)],
        relies: &[(usize, &'a Term)],
        of_next_inputs: Expr,
    ) -> Result<Environment> {
        let (next, step) = self.new_step(|this| {
            let next = this.choose_next(set);
            let cells = left.iter().flat_map(|each| &this.variables[each.1].symbols);
            let kept: FxHashSet<_> =
                cells.map(|it| this.system.variable(this.ids[it]).next).collect();
            this.wait_for(of_next_inputs);
            for &(module, term) in relies {
                let mark = this.step.events.len();
                let whole = this.within(module, |it| it.condition(term, &Scope::default()))?;
                let mut truth = this.by_primes(whole).0;
                if !kept.is_empty() {
                    truth = this.without(truth, &kept, mark, term.span)?;
                }
                this.wait_for(truth);
                let primed = this.primed_since(mark);
                if let Some(&own) = primed.iter().find(|it| !next.contains_key(it)) {
                    let message =
                        format!("the environment has no say in `{}`", this.exprs.name(own));
                    return refuse_with(term.span, message, "it sets what is `in` or `shared`");
                }
            }
            let pairs = next.iter().map(|(&next, &value)| (next, value));
            this.substitute_since(0, &mut [], &mut Substitution::new(this.exprs, pairs));
            this.write_next(&next);
            Ok(next)
        })?;
        let (command, failures) = self.command(step);
        self.note_failures(failures);
        Ok(Environment { command, next })
    }

    /// Leaves out of a `rely`, and of its events since `mark`, what speaks of these next values.
    fn without(
        &mut self,
        rely: Expr,
        nexts: &FxHashSet<Expr>,
        mark: usize,
        span: Span,
    ) -> Result<Expr> {
        let (exprs, mut events) = (self.exprs, self.step.events.split_off(mark));
        let parts = exprs.conjuncts(rely);
        let roots = parts.iter().copied().chain(events.iter().map(|event| event.condition));
        let dependents = exprs.dependents(roots, |it| nexts.contains(&it));
        events.retain(|event| !dependents.contains(&event.condition));
        self.step.events.extend(events);
        let (left_out, rest): (Vec<Expr>, Vec<Expr>) =
            parts.into_iter().partition(|part| dependents.contains(part));
        if exprs.free_variables(left_out).iter().any(|it| self.is_next(*it) && !nexts.contains(it))
        {
            let message = "this ties the next value of an input to that of a shared variable";
            return refuse_with(
                span,
                message,
                "only inputs change in a step of the system, so state a `rely` for each",
            );
        }
        Ok(exprs.and(rest))
    }

    /// Any values for some variables, by the symbols for their next values.
    pub(super) fn choose_next(&mut self, variables: &[(&str, usize)]) -> FxHashMap<Expr, Expr> {
        let mut next = FxHashMap::default();
        for &(name, variable) in variables {
            let old = self.read(variable, None);
            let new = self.choose(name, &old.ty);
            next.extend(
                old.cells
                    .iter()
                    .map(|cell| self.system.variable(self.ids[cell]).next)
                    .zip(new.cells),
            );
        }
        next
    }

    pub(super) fn write_next(&mut self, next: &FxHashMap<Expr, Expr>) {
        let written =
            next.iter().map(|(next, &value)| (self.system.variable(self.ids[next]).symbol, value));
        self.step.written.extend(written);
    }

    /// The next values that the events since `mark` mention.
    pub(super) fn primed_since(&self, mark: usize) -> Vec<Expr> {
        let mut used =
            self.exprs.free_variables(self.step.events[mark..].iter().map(|event| event.condition));
        used.retain(|&it| self.is_next(it));
        used
    }
}
