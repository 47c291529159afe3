//! Assumptions and properties.

use hence_logic::fol::Expr;
use hence_logic::{Formula, Prefix, Span};
use hence_model::system::{Claim, Command, Failure, FailureKind, Goal};
use rustc_hash::FxHashMap;

use super::steps::EventKind;
use super::{Cause, Elaborator, Refusal, Result, Scope, distinct, refuse, unsupported};
use crate::language::syntax::{Member, Name, Term};
use crate::language::top::Top;
use crate::language::{CONSISTENCY, cell_names};
use crate::spelling;

impl<'a> Elaborator<'a> {
    pub fn goals(
        &mut self,
        top: &Top<'a>,
        ltl: Option<&'a Term>,
        invariant: Option<&'a Term>,
    ) -> Result<()> {
        self.built_in_goals();
        let mut stated = Vec::new();
        // An invariant that Hence has written may name cells, as its proofs do.
        self.cells = Some(FxHashMap::from_iter(
            cell_names(&self.system).into_iter().zip(self.system.symbols()),
        ));
        for member in &top.members {
            match member {
                Member::Abbreviation(name, term) => self.check_abbreviation(name, term)?,
                Member::Assume(term) => {
                    if let Err(reason) = unless_unsupported(self.assume(term))? {
                        self.obstacle = Some(format!("in an `assume`, {reason}"));
                    }
                }
                Member::Invariant(name, term) => stated.push((name.clone(), term, false)),
                Member::Property(name, term) => stated.push((name.clone(), term, true)),
                _ => {}
            }
        }
        distinct(stated.iter().map(|each| &each.0))?;
        for mut goal in std::mem::take(&mut self.system.goals) {
            if matches!(goal.claim, Claim::Temporal(_) | Claim::Branching(_)) {
                let claim = self.under_extension(goal.claim);
                goal.claim = self.obstacle.clone().map_or(claim, Claim::Unsupported);
            }
            self.system.goals.push(goal);
        }
        for (text, term, is_temporal) in [("ltl", ltl, true), ("invariant", invariant, false)] {
            stated.extend(
                term.map(|term| (Name { text: text.into(), span: term.span }, term, is_temporal)),
            );
        }
        for (name, term, is_temporal) in &stated {
            self.goal(name.clone(), term, *is_temporal)?;
        }
        let temporal = stated.into_iter().filter(|it| it.2).map(|it| (it.0.text, it.1));
        self.proofs(top, &temporal.collect())
    }

    /// Claims that no run counts, in place of any property of the same name.
    pub fn consistency(&mut self) {
        let never = Formula::prefix(Prefix::Eventually, Formula::Constant(false));
        let claim = self.under_extension(Claim::Temporal(never));
        let goal = Goal {
            name: CONSISTENCY.into(),
            description: "a fair run meets every `assume`".into(),
            span: None,
            claim: self.obstacle.clone().map_or(claim, Claim::Unsupported),
        };
        match self.system.goals.iter_mut().find(|it| it.name == CONSISTENCY) {
            Some(namesake) => *namesake = goal,
            None => self.system.goals.push(goal),
        }
    }

    fn built_in_goals(&mut self) {
        let built_in = |name: &str, description: &str, failures| Goal {
            name: name.into(),
            description: description.into(),
            span: None,
            claim: Claim::Safe(failures),
        };
        if !self.is_foreign {
            let failures = self.failures.drain(..).map(|each| each.1).collect();
            self.system.goals.push(built_in(
                "assertions",
                "no assertion fails and no run-time error occurs",
                failures,
            ));
        }
        if !self.processes.is_empty() {
            let failure = self.deadlock();
            self.system.goals.push(built_in(
                "deadlock",
                "the system is never stuck before its processes finish",
                vec![failure],
            ));
        }
        if self.dynamics.is_some() {
            let goal =
                built_in("nonzeno", "time can diverge from every reachable state", Vec::new());
            self.system.goals.push(Goal { claim: Claim::NonZeno, ..goal });
        }
    }

    /// Finds the mistakes in one that nothing uses.
    fn check_abbreviation(&mut self, name: &Name, term: &'a Term) -> Result<()> {
        let checked = match self.as_formula(|it| it.apart(|it| it.abbreviation(term, name))) {
            Err(Refusal { cause: Cause::Temporal, .. }) => self.claim(term).map(drop),
            other => other.map(drop),
        };
        unless_unsupported(checked).map(drop)
    }

    fn goal(&mut self, name: Name, term: &'a Term, is_temporal: bool) -> Result<()> {
        let claim = match is_temporal {
            true => self.claim(term).map(|it| self.obstacle.clone().map_or(it, Claim::Unsupported)),
            false => self.invariant(term).map(Claim::Safe),
        };
        let claim = unless_unsupported(claim)?.unwrap_or_else(Claim::Unsupported);
        let description = spelling::one_line(self.sources.text(term.span));
        let Some(taken) = self.system.goals.iter_mut().find(|goal| goal.name == name.text) else {
            self.system.goals.push(Goal {
                name: name.text,
                description,
                span: Some(term.span),
                claim,
            });
            return Ok(());
        };
        match (&mut taken.claim, claim) {
            // A model that was converted from another format states its assertions so.
            (Claim::Safe(failures), Claim::Safe(more))
                if name.text == "assertions" && !self.is_foreign =>
            {
                failures.extend(more);
                Ok(())
            }
            _ => refuse(name.span, format!("there is a property `{}` already", name.text)),
        }
    }

    fn invariant(&mut self, term: &'a Term) -> Result<Vec<Failure>> {
        let exprs = self.exprs;
        let (truth, mut events) =
            self.apart(|this| this.unprimed(|this| this.condition(term, &Scope::default())))?;
        // An abbreviation may have been read in a formula first.
        let truth = self.on_the_clock(truth);
        events.iter_mut().for_each(|it| it.condition = self.on_the_clock(it.condition));
        if exprs.is_timed(events.iter().map(|it| it.condition).chain([truth])) {
            return unsupported(
                term.span,
                "only a `property` or an `assume` can look at other moments",
            );
        }
        let (mut failures, mut passed) = (Vec::new(), Expr::TRUE);
        let failure = |guard, message: &str, span: Span| Failure {
            command: Command::guarded(guard),
            kind: FailureKind::Fault,
            message: message.into(),
            span: Some(span),
        };
        for event in events {
            if let EventKind::Fault(message, span) = event.kind {
                failures.push(failure(exprs.and([passed, event.condition]), &message, span));
                passed = exprs.and([passed, exprs.not(event.condition)]);
            }
        }
        failures.push(Failure::unless(exprs, exprs.implies(passed, truth), Some(term.span)));
        Ok(failures)
    }
}

/// Sets what is only unsupported apart from the mistakes.
pub fn unless_unsupported<T>(result: Result<T>) -> Result<std::result::Result<T, String>> {
    match result {
        Err(Refusal { cause: Cause::Unsupported, diagnostic }) => Ok(Err(diagnostic.message)),
        other => other.map(Ok),
    }
}
