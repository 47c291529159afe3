//! From steps to transitions, and to the failures of `assertions`.

use std::ops::Range;

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::system::{Command, Failure, FailureKind, Task, Transition};

use super::{Event, EventKind, Step};
use crate::language::elaborate::{Elaborator, Result};
use crate::language::limits;

/// One way to take an action or a statement.
pub struct Case {
    pub step: Step,
    pub text: String,
    pub actors: Vec<(usize, usize)>,
}

impl Elaborator<'_> {
    /// Also notes how the step can fail.
    pub(super) fn command(&mut self, step: Step) -> Command {
        let (exprs, mut guard) = (self.exprs, Expr::TRUE);
        let (mut failures, mut assertions) = (Vec::new(), Vec::new());
        for Event { condition, kind } in step.events {
            match kind {
                EventKind::Block => {}
                EventKind::Fault(message, span) => {
                    let happens = exprs.and([guard, condition]);
                    if self.cannot_happen(happens) {
                        continue;
                    }
                    failures.push((happens, FailureKind::Fault, message.to_string(), span));
                }
                EventKind::Assertion(span) => {
                    assertions.push((condition, span));
                    continue;
                }
                EventKind::Recursion(_) => unreachable!("only the body of a function has these"),
            }
            guard = exprs.and([guard, exprs.not(condition)]);
        }
        // An assertion fails only in a step that is taken.
        let failed = |(condition, span)| {
            (
                exprs.and([guard, condition]),
                FailureKind::Assertion,
                "an assertion fails".into(),
                span,
            )
        };
        for (guard, kind, message, span) in
            failures.into_iter().chain(assertions.into_iter().map(failed))
        {
            if guard != Expr::FALSE {
                self.work += step.choices.len();
                let command = Command { choices: step.choices.clone(), ..Command::guarded(guard) };
                self.failures.entry((guard, span)).or_insert(Failure {
                    command,
                    kind,
                    message,
                    span: Some(span),
                });
            }
        }
        let changes = step.written.into_iter().filter(|(symbol, value)| symbol != value);
        let mut assignments: Vec<_> =
            changes.map(|(symbol, value)| (self.ids[&symbol], value)).collect();
        assignments.sort_by_key(|each| each.0.index());
        Command { choices: step.choices, guard, assignments }
    }

    /// Adds the cases of one action or statement, which are treated fairly together, and returns
    /// their places.
    pub(super) fn add_transitions(
        &mut self,
        name: &str,
        span: Span,
        fairness: Option<Task>,
        cases: Vec<Case>,
    ) -> Result<Range<usize>> {
        let (task, before) =
            (fairness.as_ref().map(|_| self.system.tasks.len()), self.system.transitions.len());
        for Case { step, text, actors } in cases {
            let own = self.command(step);
            if own.guard == Expr::FALSE {
                continue;
            }
            let command = self.environment.beside(self.exprs, &own);
            self.spend(command.choices.len() + command.assignments.len(), span)?;
            self.enabling.push(Command { assignments: Vec::new(), ..own });
            self.system.transitions.push(Transition {
                name: name.into(),
                text,
                span: Some(span),
                command,
                actors,
                task,
            });
        }
        let added = before..self.system.transitions.len();
        self.system.tasks.extend(fairness.filter(|_| !added.is_empty()));
        limits::TRANSITIONS.check(added.end, span)?;
        Ok(added)
    }
}
