//! Run-time errors.
//!
//! NuSMV refuses a model in which one is possible in any state. Here, one that the oracle cannot
//! rule out is looked for among the reachable states, and if it is there, every property is
//! violated. So a step that has no meaning is never just dropped.

use std::fmt;

use hence_logic::fol::{Expr, Sort};
use hence_logic::{Branching, Diagnostic, Formula, Paths, Prefix, Span};
use hence_model::system::{Claim, Command, Domain, Failure, FailureKind, Goal, Transition};
use indexmap::IndexMap;

use super::Flattener;
use crate::smv::Result;

/// Past this many, faults get no warnings of their own.
const MOST_WARNINGS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    Range,
    Case,
    Division,
    Index,
    Shift,
    Symbol,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Range => "a value is outside the type of its variable",
            Self::Case => "no condition of a `case` is true",
            Self::Division => "a divisor is 0",
            Self::Index => "an index is outside its array",
            Self::Shift => "a shift is negative, or wider than its word",
            Self::Symbol => "a symbolic constant is used as a number",
        })
    }
}

#[derive(Clone, Copy)]
pub struct Fault {
    pub when: Expr,
    pub cause: Cause,
    pub span: Span,
}

impl Fault {
    /// `command` has a guard that implies the fault.
    pub fn failure(self, command: Command) -> Failure {
        let (message, span) = (self.cause.to_string(), Some(self.span));
        Failure { command, kind: FailureKind::Fault, message, span }
    }
}

/// What an expression has besides its value.
#[derive(Default)]
pub struct Effects {
    pub faults: Vec<Fault>,
    /// A place where it reads an input.
    pub input: Option<Span>,
    /// A place where it looks at the next state.
    pub next: Option<Span>,
}

impl Effects {
    /// Adds those of a definition that is used at `span`.
    pub fn include(&mut self, other: &Self, span: Span) {
        self.faults.extend(&other.faults);
        self.input = self.input.or(other.input.map(|_| span));
        self.next = self.next.or(other.next.map(|_| span));
    }

    pub fn forbid_next(&self, place: &str) -> Result<()> {
        let error = |span| Diagnostic::at(span, format!("this uses `next`, which {place} cannot"));
        self.next.map(error).map_or(Ok(()), Err)
    }

    /// For what is about one state.
    pub fn forbid_step(&self, place: &str) -> Result<()> {
        let error =
            |span| Diagnostic::at(span, format!("this reads an input, which {place} cannot"));
        self.input.map(error).map_or(self.forbid_next(place), Err)
    }
}

impl Flattener<'_> {
    pub(super) fn fault(&mut self, when: Expr, cause: Cause, span: Span) {
        self.effects.faults.extend((when != Expr::FALSE).then_some(Fault { when, cause, span }));
    }

    /// The faults from number `first` on count only where `condition` is true.
    pub(super) fn guard_faults(&mut self, first: usize, condition: impl FnOnce() -> Expr) {
        if first < self.effects.faults.len() {
            let condition = condition();
            for fault in &mut self.effects.faults[first..] {
                fault.when = self.exprs.and([condition, fault.when]);
            }
        }
    }

    /// A result with its own effects, without the faults that cannot happen.
    pub(super) fn apart<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Effects)> {
        let outer = std::mem::take(&mut self.effects);
        let result = work(self);
        let mut effects = std::mem::replace(&mut self.effects, outer);
        let (result, mut places) = (result?, IndexMap::<_, Vec<Expr>>::new());
        for Fault { when, cause, span } in effects.faults.drain(..) {
            self.spend(1, span)?;
            places.entry((cause, span)).or_default().push(when);
        }
        for ((cause, span), cases) in places {
            let when = self.exprs.or(cases);
            effects.faults.extend(self.oracle.is_possible(when).then_some(Fault {
                when,
                cause,
                span,
            }));
        }
        Ok((result, effects))
    }

    /// The same for a whole section or assignment, which must not always fail.
    pub(super) fn whole<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Effects)> {
        let (result, effects) = self.apart(work)?;
        match effects.faults.iter().find(|fault| fault.when == Expr::TRUE) {
            Some(fault) => Err(Diagnostic::at(fault.span, fault.cause.to_string())),
            None => Ok((result, effects)),
        }
    }

    /// Makes each of these failures of steps violate every goal, and one more of their own.
    pub(super) fn report(&mut self, failures: Vec<Failure>) {
        let Some(span) = failures.first().map(|first| first.span) else { return };
        let places: IndexMap<_, _> = failures.iter().map(|it| (it.span, &it.message)).collect();
        for (span, message) in places.into_iter().take(MOST_WARNINGS) {
            let help = "if that can be reached, it violates `errors` and every other property";
            let message = format!("there may be a state in which {message}");
            self.warnings.push(Diagnostic { message, span, help: Some(help.into()) });
        }
        let is_about_runs =
            |goal: &Goal| matches!(goal.claim, Claim::Temporal(_) | Claim::Branching(_));
        let has_runs = self.system.goals.iter().any(is_about_runs);
        let is_well = if has_runs { self.add_sink(&failures) } else { Expr::TRUE };
        for goal in &mut self.system.goals {
            match &mut goal.claim {
                Claim::Safe(own) => drop(own.splice(0..0, failures.iter().cloned())),
                Claim::Temporal(formula) => {
                    *formula = and_always(formula.clone(), Formula::Atom(is_well))
                }
                Claim::Branching(formula) => *formula = and_everywhere(formula.clone(), is_well),
                Claim::Extended(_) | Claim::NonZeno | Claim::Unsupported(_) => {}
            }
        }
        let (name, description) = ("errors".into(), "no run-time error can be reached".into());
        self.system.goals.push(Goal { name, description, span, claim: Claim::Safe(failures) });
    }

    /// Lets a failure start a run that stands still and counts as fair. Returns the condition that
    /// this has not happened.
    fn add_sink(&mut self, failures: &[Failure]) -> Expr {
        let (exprs, system) = (self.exprs, &mut self.system);
        let id = system.declare("run-time error", Sort::Bool, Domain::default(), None);
        let has_failed = system.variable(id).symbol;
        system.starts[0].assignments.push((id, Expr::FALSE));
        for Transition { command, .. } in &mut system.transitions {
            command.guard = exprs.and([exprs.not(has_failed), command.guard]);
        }
        let records = self.records.values().map(|&record| (record, Expr::FALSE));
        let assignments: Vec<_> = records.chain([(id, Expr::TRUE)]).collect();
        let causes = failures.iter().map(|it| (it.command.clone(), it.message.clone(), it.span));
        for (command, text, span) in
            causes.chain([(Command::guarded(has_failed), String::new(), None)])
        {
            let command = Command { assignments: assignments.clone(), ..command };
            let (name, actors) = ("error".into(), Vec::new());
            system.transitions.push(Transition { name, text, span, command, actors, task: None });
        }
        for assumption in &mut system.assumptions {
            *assumption = assumption.substitute(&|&it| Formula::Atom(exprs.or([it, has_failed])));
        }
        exprs.not(has_failed)
    }
}

pub fn and_always(formula: Formula<Expr>, condition: Formula<Expr>) -> Formula<Expr> {
    Formula::And(vec![formula, Formula::prefix(Prefix::Always, condition)])
}

pub fn and_everywhere(formula: Branching<Expr>, condition: Expr) -> Branching<Expr> {
    Branching::And(vec![
        formula,
        Branching::Always(Paths::All, None, Branching::Atom(condition).into()),
    ])
}
