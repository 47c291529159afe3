//! The start and the transitions. A variable gets a function for its new value if an assignment or
//! an equation among the constraints gives one, and is chosen otherwise.

use hence_logic::fol::{Expr, Exprs, Op, Substitution};
use hence_logic::{Diagnostic, Span};
use hence_model::system::{Choice, Claim, Command, Failure, Transition, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Flattener;
use super::assignments::{Behaviour, Rules};
use super::faults::Fault;
use super::goals::Invariant;
use crate::smv::{Result, limits};

/// Replaces variables by their rules, and so on in those. It needs no stack for that.
struct Unfolding<'a> {
    exprs: &'a Exprs,
    rules: FxHashMap<Expr, (Expr, Span)>,
    /// Each with its height.
    images: FxHashMap<Expr, (Expr, usize)>,
    /// Where to say that a term is too deep.
    span: Span,
}

impl Unfolding<'_> {
    fn fix(&mut self, variable: Expr, value: Expr) {
        self.images.insert(variable, (value, 0));
    }

    fn apply(&mut self, root: Expr) -> Result<Expr> {
        let (mut pending, mut open) = (vec![(root, false)], Vec::new());
        let mut entered = FxHashSet::default();
        while let Some((term, is_ready)) = pending.pop() {
            let rule = self.rules.get(&term).map(|rule| [rule.0]);
            let parts = rule.as_ref().map_or(self.exprs.operands(term), |rule| rule);
            if is_ready {
                let images: Vec<Expr> = parts.iter().map(|part| self.images[part].0).collect();
                let height = parts.iter().map(|part| self.images[part].1 + 1).max().unwrap_or(0);
                limits::DEPTH.check(height, self.span)?;
                let image =
                    if rule.is_some() { images[0] } else { self.exprs.rebuild(term, &images) };
                self.images.insert(term, (image, height));
                open.pop();
            } else if !self.images.contains_key(&term) {
                if !entered.insert(term) {
                    return Err(self.circle(open.into_iter().skip_while(|&it| it != term)));
                }
                open.push(term);
                pending.push((term, true));
                pending.extend(parts.iter().rev().map(|&part| (part, false)));
            }
        }
        Ok(self.images[&root].0)
    }

    fn circle(&self, terms: impl Iterator<Item = Expr>) -> Diagnostic {
        let variables: Vec<Expr> = terms.filter(|it| self.rules.contains_key(it)).collect();
        let name = |&variable: &Expr| match self.exprs.name(variable).strip_suffix('\'') {
            Some(name) => format!("`next({name})`"),
            None => format!("`{}`", self.exprs.name(variable)),
        };
        let mut message = format!("{} depends on itself", name(&variables[0]));
        if let Some(second) = variables.get(1) {
            message += &format!(", through {}", name(second));
        }
        Diagnostic::at(self.rules[&variables[0]].1, message)
    }
}

impl<'a> Flattener<'a> {
    /// Also finishes the goals that are invariants. Returns the failures of the steps.
    pub(super) fn commands(
        &mut self,
        behaviour: &Behaviour,
        invariants: Vec<Invariant>,
    ) -> Result<Vec<Failure>> {
        let (exprs, mut failures) = (self.exprs, Vec::new());
        let variables = self.system.variables.clone();
        let free: Vec<Expr> = (variables.iter())
            .map(|it| self.choice(exprs.name(it.symbol), exprs.sort(it.symbol), it.domain.clone()))
            .collect();
        self.start(&behaviour.start, &free)?;
        let mut formulas = self.unfolding(self.instances[0].span);
        for condition in self.conditions() {
            formulas.apply(condition)?;
        }
        let assigned: FxHashSet<&VariableId> =
            behaviour.own.iter().flat_map(|own| own.assignments.keys()).collect();
        for (process, own) in behaviour.own.iter().enumerate() {
            let mut step = self.unfolding(self.instances[self.processes[process]].span);
            step.fix(self.selector, exprs.int(process));
            let constraints =
                step.apply(exprs.and(behaviour.shared.constraints.iter().copied()))?;
            step.images.retain(|&term, _| term == self.selector);
            let mut open = FxHashMap::default();
            for (id, variable) in (0..).map(VariableId::new).zip(&variables) {
                match own.assignments.get(&id).or(behaviour.shared.assignments.get(&id)) {
                    Some(&rule) => drop(step.rules.insert(variable.next, rule)),
                    None if variable.frozen || assigned.contains(&id) => {
                        step.fix(variable.next, variable.symbol)
                    }
                    None => drop(open.insert(variable.next, free[id.index()])),
                }
            }
            for (&condition, &record) in &self.records {
                step.rules.insert(variables[record.index()].next, (condition, step.span));
            }
            self.solve(&mut step, constraints, open);
            let values =
                variables.iter().map(|it| step.apply(it.next)).collect::<Result<Vec<_>>>()?;
            let mut guard = vec![step.apply(constraints)?];
            for fault in own.faults.iter().chain(&behaviour.shared.faults) {
                let when = step.apply(fault.when)?;
                if self.oracle.is_possible(when) {
                    guard.push(exprs.not(when));
                    failures.push(fault.failure(self.command(when, Vec::new())));
                }
            }
            self.transition(process, exprs.and(guard), &values);
            self.watch_step(&invariants, &mut step, &values)?;
            self.spend(step.images.len(), step.span)?;
        }
        let mut seen = FxHashSet::default();
        failures.retain(|it| seen.insert((it.command.guard, it.span)));
        Ok(failures)
    }

    /// What the system has so far, apart from commands.
    fn conditions(&self) -> Vec<Expr> {
        let system = &self.system;
        let mut all = system.constraints.clone();
        all.extend(system.assumptions.iter().flat_map(|it| it.atoms()));
        all.extend(system.delays.iter().flat_map(|it| [it.from.atoms(), it.to.atoms()].concat()));
        for goal in &system.goals {
            match &goal.claim {
                Claim::Safe(failures) => all.extend(failures.iter().map(|it| it.command.guard)),
                Claim::Temporal(formula) => all.extend(formula.atoms()),
                Claim::Branching(formula) => all.extend(formula.atoms()),
                Claim::Extended(_) | Claim::NonZeno | Claim::Unsupported(_) => {}
            }
        }
        all
    }

    fn unfolding(&self, span: Span) -> Unfolding<'a> {
        Unfolding {
            exprs: self.exprs,
            rules: FxHashMap::default(),
            images: FxHashMap::default(),
            span,
        }
    }

    fn start(&mut self, rules: &Rules, free: &[Expr]) -> Result<()> {
        let (exprs, mut open) = (self.exprs, FxHashMap::default());
        let mut start = self.unfolding(self.instances[0].span);
        for (id, variable) in (0..).map(VariableId::new).zip(&self.system.variables) {
            match rules.assignments.get(&id) {
                Some(&rule) => drop(start.rules.insert(variable.symbol, rule)),
                None if variable.is_record => start.fix(variable.symbol, Expr::FALSE),
                None => drop(open.insert(variable.symbol, free[id.index()])),
            }
        }
        let constraints = exprs.and(rules.constraints.iter().copied());
        self.solve(&mut start, constraints, open);
        let values = self.system.symbols().into_iter().map(|symbol| start.apply(symbol));
        let assignments =
            (0..).map(VariableId::new).zip(values.collect::<Result<Vec<_>>>()?).collect();
        let guard = start.apply(constraints)?;
        if !rules.faults.is_empty() {
            self.refuse_faults(rules, &mut start)?;
        }
        self.system.starts.push(self.command(guard, assignments));
        Ok(())
    }

    /// An assigned value means nothing where it has a fault, so no constraint on one excuses any.
    fn refuse_faults(&mut self, rules: &Rules, start: &mut Unfolding) -> Result<()> {
        let (exprs, system) = (self.exprs, &self.system);
        let all = exprs.and(rules.constraints.iter().chain(&system.constraints).copied());
        let assigned: FxHashSet<Expr> =
            rules.assignments.keys().map(|&id| system.variable(id).symbol).collect();
        let parts = exprs.conjuncts(all);
        let doubtful = exprs.dependents(parts.iter().copied(), |it| assigned.contains(&it));
        let known = exprs.and(parts.into_iter().filter(|it| !doubtful.contains(it)));
        for &Fault { when, cause, span } in &rules.faults {
            if self.oracle.is_possible(start.apply(exprs.and([known, when]))?) {
                return Err(Diagnostic::at(
                    span,
                    format!("there may be an initial state in which {cause}"),
                ));
            }
        }
        Ok(())
    }

    /// Gives a value to each variable that is still `open`: what the constraints equate it with, if
    /// that does not depend on other new values, and otherwise its choice.
    fn solve(&self, unfolding: &mut Unfolding, constraints: Expr, mut open: FxHashMap<Expr, Expr>) {
        let (exprs, parts) = (self.exprs, self.exprs.conjuncts(constraints));
        open.retain(|variable, _| !unfolding.rules.contains_key(variable));
        let is_new = |it| open.contains_key(&it) || unfolding.rules.contains_key(&it);
        let unsettled = exprs.dependents(parts.iter().copied(), is_new);
        for part in parts {
            let (a, b) = match (exprs.op(part), exprs.operands(part)) {
                (Op::Equal, &[a, b]) => (a, b),
                (Op::Not, &[a]) => (a, Expr::FALSE),
                _ => (part, Expr::TRUE),
            };
            for (variable, value) in [(a, b), (b, a)] {
                if !unsettled.contains(&value) && open.remove(&variable).is_some() {
                    unfolding.rules.insert(variable, (value, unfolding.span));
                }
            }
        }
        open.into_iter().for_each(|(variable, choice)| unfolding.fix(variable, choice));
    }

    fn transition(&mut self, process: usize, guard: Expr, values: &[Expr]) {
        let all = (0..).map(VariableId::new).zip(values.iter().copied());
        let assignments =
            all.filter(|&(id, value)| value != self.system.variable(id).symbol).collect();
        let instance = &self.instances[self.processes[process]];
        let name = match (self.processes.len(), process) {
            (1, _) => "step".into(),
            (_, 0) => "main".into(),
            _ => instance.name.clone(),
        };
        let (command, span) = (self.command(guard, assignments), Some(instance.span));
        self.system.transitions.push(Transition { name, span, command, ..Transition::idle() });
    }

    /// Lets the last transition fail the invariants that are about steps, where it can be taken.
    fn watch_step(
        &mut self,
        invariants: &[Invariant],
        step: &mut Unfolding,
        values: &[Expr],
    ) -> Result<()> {
        if invariants.is_empty() {
            return Ok(());
        }
        let (exprs, system) = (self.exprs, &self.system);
        let guard = system.transitions[system.transitions.len() - 1].command.guard;
        let arrives = Substitution::zip(exprs, &system.symbols(), values).apply(system.is_state());
        for Invariant { goal, failure } in invariants {
            let guard = exprs.and([guard, arrives, step.apply(failure.command.guard)?]);
            let command = self.command(guard, Vec::new());
            if let Claim::Safe(failures) = &mut self.system.goals[*goal].claim {
                failures.push(Failure { command, ..failure.clone() });
            }
        }
        Ok(())
    }

    /// With the choices that it mentions, in the order of their declarations.
    fn command(&self, guard: Expr, assignments: Vec<(VariableId, Expr)>) -> Command {
        let mut command = Command { choices: Vec::new(), guard, assignments };
        let variables = self.exprs.free_variables(command.exprs());
        let mut used: Vec<_> =
            variables.iter().filter_map(|it| self.choices.get_full(it)).collect();
        used.sort_by_key(|it| it.0);
        command.choices = used
            .into_iter()
            .map(|(_, &symbol, domain)| Choice { symbol, domain: domain.clone() })
            .collect();
        command
    }
}
