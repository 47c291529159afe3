//! `assert`, `assume` and `cover`.
//!
//! A concurrent assertion is read as a [`property`] over [`sequences`]. What can fail in finite time gets a
//! [monitor](monitors), and so is a condition on states. The rest becomes [`formulas`] of temporal logic.

mod formulas;
mod monitors;
mod property;
mod sequences;

use hence_logic::fol::Expr;
use hence_logic::{Formula, Span};
use hence_model::system::hierarchy::joined;

use super::clocks::Clock;
use super::execute::Moment;
use super::scopes::{Family, ScopeId};
use super::{Elaborator, Result, address, possible, refuse};
use crate::one_line;
use crate::verilog::syntax::{Assertion, Name, Role, Statement};
use crate::verilog::{Scheduling, outermost};
use monitors::Watch;

/// One assertion of one instance. Its terms are not resolved yet.
pub struct Check {
    pub role: Role,
    pub name: String,
    pub description: String,
    pub span: Span,
    pub family: Option<Family>,
    /// The states in which it fails, or in which a cover is reached.
    pub failures: Vec<Expr>,
    pub formulas: Vec<Formula<Expr>>,
    /// For a cover, which need not keep the rest from being checked.
    pub is_unsupported: bool,
}

impl Elaborator<'_> {
    pub(super) fn assertion(
        &mut self,
        assertion: &Assertion,
        statement: &Statement,
        scope: ScopeId,
    ) -> Result<()> {
        if self.run.moment == Moment::Unchecked {
            if assertion.is_concurrent || assertion.role == Role::Assume {
                return Ok(());
            }
            if assertion.role == Role::Assert && !assertion.is_deferred {
                self.mind_glitches(statement);
            }
        }
        let check = self.check(assertion.role, assertion.label.as_ref(), statement, scope);
        if assertion.is_concurrent {
            return self.concurrent(assertion, check, scope);
        }
        let condition = self.condition(&assertion.body, scope)?;
        self.note_failure(
            check,
            if assertion.role == Role::Cover { condition } else { self.exprs.not(condition) },
        )
    }

    /// `$error` is an assertion that fails.
    pub(super) fn report_error(&mut self, statement: &Statement, scope: ScopeId) -> Result<()> {
        if self.run.moment == Moment::Unchecked {
            self.mind_glitches(statement);
        }
        let check = self.check(Role::Assert, None, statement, scope);
        self.note_failure(check, Expr::TRUE)
    }

    fn mind_glitches(&mut self, statement: &Statement) {
        self.warn(
            statement.span,
            "in a combinational block this is read as a deferred assertion, so a glitch does not fail it",
            "`assert #0` says so, and under `always @(a or b)` each run counts",
        );
    }

    /// The rounds of a loop share one.
    fn check(
        &mut self,
        role: Role,
        label: Option<&Name>,
        statement: &Statement,
        scope: ScopeId,
    ) -> usize {
        let span = outermost(self.sources, statement.span);
        let path = &self.scopes[scope.index()].path;
        let entry = self.checks.entry((address(statement), path.clone()));
        let at = entry.index();
        entry.or_insert_with(|| Check {
            role,
            name: joined(
                path,
                &label.map_or(format!("line{}", self.sources.position(span).line), |it| {
                    it.text.to_string()
                }),
            ),
            description: one_line(self.sources.text(span)),
            span,
            family: self.run.family,
            failures: Vec::new(),
            formulas: Vec::new(),
            is_unsupported: false,
        });
        at
    }

    fn note_failure(&mut self, check: usize, fails: Expr) -> Result<()> {
        let (exprs, span) = (self.exprs, self.checks[check].span);
        let here = exprs.and([self.path_condition(), fails]);
        self.run.tested.push(here);
        self.run.deeds += 1;
        let failure = match self.run.moment {
            Moment::Start => exprs.and([self.is_first_state(span)?, here]),
            Moment::Edge(clock) => {
                let mut edges = vec![(clock, here)];
                if self.reading.scheduling == Scheduling::Edges {
                    let resets = self.run.resets.iter();
                    edges.extend(
                        resets.map(|&it| (Clock::Rising(it), self.assuming(it).apply(here))),
                    );
                }
                let mut failures = Vec::new();
                for (clock, here) in edges.into_iter().filter(|it| it.1 != Expr::FALSE) {
                    failures.push(
                        exprs.and([self.tick(clock, span)?, self.sampled(here, clock, span)?]),
                    );
                }
                exprs.or(failures)
            }
            Moment::Always => exprs.and([self.settled(span)?, here]),
            Moment::Unchecked => {
                // The settled state does not tell what the last run found, if that has changed what it read.
                let failed = self.kept("failed", exprs.int(1), span)?;
                let found = self.run.values.entry(failed).or_insert(Expr::FALSE);
                *found = exprs.or([*found, here]);
                exprs.and([self.settled(span)?, self.cells[failed].now])
            }
            Moment::Picked => {
                // It is reported when all has settled, since only then are the assumptions about this time known to hold.
                let (failed, finished) =
                    (self.kept("failed", exprs.int(1), span)?, self.finished(span)?);
                self.set(failed, exprs.or([self.current(failed), fails]));
                exprs.and([
                    exprs.or([self.settled(span)?, self.cells[finished].now]),
                    self.cells[failed].now,
                ])
            }
        };
        let failures = &mut self.checks[check].failures;
        failures.extend((failures.last() != Some(&failure)).then_some(failure));
        Ok(())
    }

    fn concurrent(&mut self, assertion: &Assertion, check: usize, scope: ScopeId) -> Result<()> {
        let (exprs, span, path, outer) =
            (self.exprs, self.checks[check].span, self.path_condition(), self.run.clock);
        let is_placed = self.run.moment != Moment::Picked
            || path == Expr::TRUE && (outer.is_some() || self.run.is_initial);
        if !is_placed {
            return refuse(
                span,
                "with `events` scheduling, a concurrent assertion in a process needs a plain clock, and no condition or wait before it",
            );
        }
        let (property, disable) =
            self.sampling(|this| this.top_property(&assertion.body, scope))?;
        let clock = self.present_clock(scope)?;
        let default =
            self.enclosing(scope).find_map(|it| it.disable).map(|it| (it.0.clone(), it.1));
        let disable = disable.or(default).map_or(Ok(Expr::FALSE), |(term, scope)| {
            self.sampling(|this| this.condition(&term, scope))
        })?;
        self.run.clock = outer;

        let tick = self.tick(clock, span)?;
        let disabled = exprs.or([
            exprs.and([self.settled(span)?, disable]),
            exprs.and([tick, self.sampled(disable, clock, span)?]),
        ]);
        let is_first = if self.run.is_initial { self.is_before(clock, span)? } else { Expr::TRUE };
        let start = exprs.and([is_first, self.sampled(path, clock, span)?]);
        let mut watch = Watch { tick, disabled, span, failures: Vec::new(), formulas: Vec::new() };
        if assertion.role == Role::Cover {
            self.checks[check].is_unsupported = !self.watch_cover(&property, start, &mut watch)?;
        } else {
            self.watch(&property, start, &mut watch)?;
        }
        let is_idle =
            watch.formulas.is_empty() && watch.failures.iter().all(|&it| it == Expr::FALSE);
        if is_idle && property.waits_for_ever() {
            self.warn(
                span,
                "this can never fail, since a sequence may take for ever",
                "`strong(..)` or `s_eventually` asks for an end",
            );
        }
        possible((watch.formulas.is_empty() || self.run.family.is_none()).then_some(()), span)?;
        self.checks[check].failures.extend(watch.failures);
        self.checks[check].formulas.extend(watch.formulas);
        Ok(())
    }
}
