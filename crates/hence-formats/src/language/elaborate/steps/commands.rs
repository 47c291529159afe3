//! From steps to transitions, and to the failures of `assertions`.

use std::ops::Range;

use hence_logic::Span;
use hence_logic::fol::Expr;
use hence_model::system::{Command, Failure, FailureKind, Task, Transition};

use super::{Event, EventKind, Piece, Step};
use crate::language::elaborate::{Elaborator, Result};
use crate::language::limits;

/// One way to take an action or a statement.
pub struct Case {
    pub step: Step,
    pub text: String,
    pub actors: Vec<(usize, usize)>,
}

impl Elaborator<'_> {
    /// With the ways in which the step can fail.
    pub(super) fn command(&mut self, step: Step) -> (Command, Vec<Failure>) {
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
        let all = failures.into_iter().chain(assertions.into_iter().map(failed));
        let failure = |(guard, kind, message, span)| {
            let command = Command { choices: step.choices.clone(), ..Command::guarded(guard) };
            Failure { command, kind, message, span: Some(span) }
        };
        let failures = Vec::from_iter(all.filter(|it| it.0 != Expr::FALSE).map(failure));
        self.work += failures.len() * step.choices.len();
        let changes = step.written.into_iter().filter(|(symbol, value)| symbol != value);
        let mut assignments: Vec<_> =
            changes.map(|(symbol, value)| (self.ids[&symbol], value)).collect();
        assignments.sort_by_key(|each| each.0.index());
        (Command { choices: step.choices, guard, assignments }, failures)
    }

    /// For `assertions`.
    pub fn note_failures(&mut self, failures: impl IntoIterator<Item = Failure>) {
        for failure in failures.into_iter().filter(|it| it.command.guard != Expr::FALSE) {
            let span = failure.span.expect("it is in the text");
            self.failures.entry((failure.command.guard, span)).or_insert(failure);
        }
    }

    /// Adds the cases of one action or statement, which are treated fairly together, and returns
    /// their places among the pieces.
    pub(super) fn add_pieces(
        &mut self,
        name: &str,
        span: Span,
        fairness: Option<Task>,
        cases: Vec<Case>,
    ) -> Result<Range<usize>> {
        let (task, before) =
            (fairness.as_ref().map(|_| self.system.tasks.len()), self.pieces.len());
        self.system.tasks.extend(fairness);
        for Case { step, text, actors } in cases {
            let (command, failures) = self.command(step);
            let transition =
                Transition { name: name.into(), text, span: Some(span), command, actors, task };
            self.pieces.push(Piece { failures, ..Piece::new(transition, vec![self.module]) });
        }
        limits::TRANSITIONS.check(self.pieces.len(), span)?;
        Ok(before..self.pieces.len())
    }
}

/// A run-time error that a state has by itself, with no step.
pub fn fault_where(guard: Expr, message: &str, span: Span) -> Failure {
    let (command, message) = (Command::guarded(guard), message.into());
    Failure { command, kind: FailureKind::Fault, message, span: Some(span) }
}
