//! Adds to a system variables that move with each of its steps.

use hence_logic::fol::{Expr, Exprs, Sort, Substitution};

use crate::system::{Choice, Domain, System, VariableId};

/// A *condition on a step* may mention all variables, the `next` of those of `base`, and guesses.
pub(super) struct Monitor<'a> {
    pub base: &'a System,
    pub exprs: &'a Exprs,
    pub system: System,
    guesses: Vec<Choice>,
    guards: Vec<Expr>,
    updates: Vec<(VariableId, Expr)>,
}

impl<'a> Monitor<'a> {
    pub fn new(base: &'a System) -> Self {
        let (tasks, assumptions, goals) = Default::default();
        let mut system = System { tasks, assumptions, goals, ..base.clone() };
        system.transitions.iter_mut().for_each(|transition| transition.task = None);
        let (guesses, guards, updates) = Default::default();
        Self { base, exprs: &base.exprs, system, guesses, guards, updates }
    }

    pub fn variable(&mut self, name: &str, domain: Domain, initial: Expr) -> (VariableId, Expr) {
        let id = self.system.declare_from(name, domain, initial);
        (id, self.system.variable(id).symbol)
    }

    /// A variable that is named after its role and its place among the variables.
    pub fn numbered(&mut self, role: &str, domain: Domain, initial: Expr) -> (VariableId, Expr) {
        self.variable(&format!("{role}.{}", self.system.variables.len()), domain, initial)
    }

    pub fn flag(&mut self, role: &str, initial: bool) -> (VariableId, Expr) {
        self.numbered(role, Domain::default(), self.exprs.bool(initial))
    }

    /// A Boolean choice of every transition, after those that it has so far.
    pub fn guess(&mut self) -> Expr {
        let symbol = self.exprs.variable(format!("guess.{}", self.guesses.len()), Sort::Bool);
        self.guesses.push(Choice { symbol, domain: Domain::default() });
        symbol
    }

    /// Allows only the steps of which `condition` is true.
    pub fn require(&mut self, condition: Expr) {
        self.guards.push(condition);
    }

    pub fn update(&mut self, variable: VariableId, value: Expr) {
        self.updates.push((variable, value));
    }

    /// A condition on states that can come true only if `condition` is true of all later steps.
    pub fn settled(&mut self, condition: Expr) -> Expr {
        let ((id, settled), now) = (self.flag("settled", false), self.guess());
        self.update(id, self.exprs.or([settled, now]));
        self.require(self.exprs.implies(settled, condition));
        settled
    }

    /// A condition on states that is true again and again just if `condition` is so of steps.
    pub fn recurring(&mut self, condition: Expr) -> Expr {
        let free = rustc_hash::FxHashSet::from_iter(self.exprs.free_variables([condition]));
        let next = self.base.variables.iter().map(|variable| variable.next);
        if !next.chain(self.guesses.iter().map(|it| it.symbol)).any(|it| free.contains(&it)) {
            return condition;
        }
        let (id, was) = self.flag("was", false);
        self.update(id, condition);
        was
    }

    pub fn finish(mut self) -> System {
        let (base, exprs) = (self.base, self.exprs);
        let next: Vec<Expr> = base.variables.iter().map(|variable| variable.next).collect();
        let guard = exprs.and(self.guards);
        let roots = self.updates.iter().map(|update| update.1).chain([guard]);
        let is_next = rustc_hash::FxHashSet::from_iter(next.iter().copied());
        let looks_ahead = exprs.dependents(roots, |part| is_next.contains(&part));
        for (transition, own) in self.system.transitions.iter_mut().zip(&base.transitions) {
            let mut after = None;
            let mut here = |term: Expr| match looks_ahead.contains(&term) {
                true => after
                    .get_or_insert_with(|| {
                        Substitution::zip(exprs, &next, &base.result(&own.command))
                    })
                    .apply(term),
                false => term,
            };
            let command = &mut transition.command;
            command.choices.extend(self.guesses.iter().cloned());
            command.guard = exprs.and([command.guard, here(guard)]);
            command.assignments.extend(self.updates.iter().map(|&(id, value)| (id, here(value))));
        }
        self.system
    }
}
