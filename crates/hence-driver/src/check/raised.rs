//! Checks a clocked system on zones, alone or in turns with the solver.

use std::cell::RefCell;
use std::time::Duration;

use hence_audit::system::audit_path;
use hence_compile::{Raised, raise};
use hence_logic::fol::{Expr, Op, Tense, Timed};
use hence_logic::{Budget, Diagnostic};
use hence_model::automata::{Outcome, Rules};
use hence_model::system::{Claim, Failure, Goal, System};
use hence_timed::Options;

use super::Check;
use crate::limits::OUT_OF_TIME;
use crate::plan::{in_turns, warnings};
use crate::report::Run;
use crate::{Engine, Error, Property, Report, Verdict};

/// How long to seek a certificate for what an exhaustive search of zones has already shown.
const CERTIFYING: Duration = Duration::from_secs(3);
/// For each question that a warning takes, beyond the time that the verdicts have taken.
const PATIENCE: Duration = Duration::from_secs(1);

impl Check<'_> {
    pub(super) fn on_zones(&self, own: &System) -> Result<Vec<Report>, Error> {
        let refusal = |why| Diagnostic::unlocated(format!("zones cannot search this model: {why}"));
        raise(own, &[]).map_err(refusal)?;
        let mut reports = self.raised(own)?;
        self.warn(own, &mut reports)?;
        Ok(reports)
    }

    /// Where no engine is named and the system allows it, zones have the first turn.
    pub(super) fn on_zones_too(&self, own: &System) -> Result<Vec<Report>, Error> {
        if self.engine != Engine::Auto || raise(own, &[]).is_err() {
            return self.system(own);
        }
        let best = RefCell::new(Vec::from_iter(self.properties.iter().map(|_| None::<Report>)));
        let open = || {
            let is_open = |it: &Report| !it.is_decided();
            let places = 0..self.properties.len();
            Vec::from_iter(places.filter(|&at| best.borrow()[at].as_ref().is_none_or(is_open)))
        };
        in_turns(
            &[true, false],
            self.budget,
            |_| !open().is_empty(),
            |is_for_zones, budget| {
                let places = open();
                let properties = &Vec::from_iter(places.iter().map(|&at| self.properties[at]));
                let turn = Check { properties, budget, ..*self };
                let found = if is_for_zones { turn.raised(own)? } else { turn.system(own)? };
                for (at, report) in places.into_iter().zip(found) {
                    // The solver's reason to have no answer is the more general one.
                    let (slot, is_known) = (&mut best.borrow_mut()[at], report.is_decided());
                    if is_known || !is_for_zones || slot.is_none() {
                        let seconds = report.seconds + slot.as_ref().map_or(0.0, |it| it.seconds);
                        *slot = Some(Report { seconds, ..report });
                    }
                }
                Ok(())
            },
        )?;
        let mut reports = Vec::from_iter(best.into_inner().into_iter().flatten());
        self.warn(own, &mut reports)?;
        for (&property, report) in self.properties.iter().zip(&mut reports) {
            if self.certify && matches!(report.verdict, Verdict::Holds(None)) {
                let (properties, budget) = (&[property], &self.budget.within(CERTIFYING));
                let second = Check { properties, budget, ..*self }.system(own)?.remove(0);
                if second.verdict.is_violated() {
                    let (engine, name) = (second.engine, &property.name);
                    return Err(Error::Internal(format!(
                        "{engine} and zones disagree on `{name}`"
                    )));
                } else if second.verdict.holds() {
                    *report = second;
                }
            }
        }
        Ok(reports)
    }

    fn raised(&self, own: &System) -> Result<Vec<Report>, Error> {
        let claim = |property: &Property| &own.goals[property.index].claim;
        let key = |it: &Property| (!Raised::is_about_data(own, claim(it))).then_some(it.index);
        self.in_groups(key, |_, group| {
            let goals = Vec::from_iter(group.properties.iter().map(|it| it.index));
            if self.budget.poll().is_err() {
                return Ok(group.unknown(&self.limits.spent().unwrap_or(OUT_OF_TIME.into())));
            }
            let raised = match raise(own, &goals) {
                Ok(raised) => raised,
                Err(why) => return Ok(group.unknown(&why)),
            };
            let mut reports = group.automata(&raised.automata)?;
            for (&property, report) in group.properties.iter().zip(&mut reports) {
                self.take_back(own, &raised, claim(property), &mut report.verdict)?;
            }
            Ok(reports)
        })
    }

    /// The system must be able to take the steps of a counterexample. A finite one becomes a path, and
    /// is audited once more as that.
    fn take_back(
        &self,
        own: &System,
        raised: &Raised,
        claim: &Claim,
        verdict: &mut Verdict,
    ) -> Result<(), Error> {
        let Verdict::Violated(found) = verdict else { return Ok(()) };
        let Run::Timed(audited) = &found.run else { unreachable!("it is from zones") };
        let refusal = |why: &dyn std::fmt::Display| {
            let name = &found.property;
            Error::Internal(format!("the run that zones found for `{name}` is refused: {why}"))
        };
        let course = raised.course(own, audited.run());
        let course = course.ok_or_else(|| refusal(&"the model cannot take its steps"))?;
        let Claim::Safe(failures) = claim else { return Ok(()) };
        let path = course.into_path(own, failures).ok_or_else(|| refusal(&"nothing fails"))?;
        match audit_path(own, claim, path, self.locator, &self.limits.for_solver_audit()) {
            Ok(audited) => found.run = Run::Path(audited),
            Err(why) if why.is_conclusive() => return Err(refusal(&why)),
            Err(doubt) => {
                *verdict = Verdict::Unknown(format!("zones found a suspect run, but {doubt}"))
            }
        }
        Ok(())
    }

    /// Gives what holds on zones the warnings that the other engines would.
    fn warn(&self, own: &System, reports: &mut [Report]) -> Result<(), Error> {
        let pairs = self.properties.iter().zip(reports);
        let pairs = pairs.filter(|it| it.1.engine == "zones" && it.1.verdict.holds());
        let pairs = Vec::from_iter(pairs.map(|it| (&own.goals[it.0.index], it.1)));
        let Some(slowest) = pairs.iter().map(|it| it.1.seconds).reduce(f64::max) else {
            return Ok(());
        };
        let (exprs, budget) = (&*own.exprs, &self.limits.for_planner());
        let ask = |claim| {
            self.ask(own, claim, &budget.within(PATIENCE + Duration::from_secs_f64(slowest)))
        };
        let faults = own
            .goals
            .iter()
            .find(|it| it.name == "assertions")
            .into_iter()
            .flat_map(warnings::faults);
        let faults = Vec::from_iter(faults.cloned());
        let is_faultless = faults.is_empty()
            || pairs.iter().any(|it| it.0.name == "assertions")
            || ask(Claim::Safe(faults)) == Some(true);
        let fault =
            if is_faultless { None } else { warnings::fault_only(&self.planner(own), budget)? };
        let has_no_run = pairs.iter().any(|it| matches!(it.0.claim, Claim::Extended(_)))
            && ask(Claim::Extended(Expr::FALSE)) == Some(true);
        for (goal, report) in pairs {
            report.warnings = Vec::from_iter(fault.clone());
            let Claim::Extended(claim) = goal.claim else { continue };
            let negation = exprs.not(claim);
            if let (Op::Timed(Timed::Until(Tense::Future)), &[Expr::TRUE, bad]) =
                (exprs.op(negation), exprs.operands(negation))
                && !exprs.is_timed([bad])
                && let failures = vec![Failure::unless(exprs, exprs.not(bad), None)]
                && ask(Claim::Safe(failures.clone())) == Some(false)
            {
                report.warnings.extend(warnings::only_in_timelocks(own, &failures));
            }
            report.warnings.extend(has_no_run.then(|| warnings::lacks_runs(own)));
        }
        Ok(())
    }

    /// What zones say of a claim that no verdict depends on.
    fn ask(&self, own: &System, claim: Claim, budget: &Budget) -> Option<bool> {
        let goals = vec![Goal { claim, ..own.goals[0].clone() }];
        let automata = &raise(&System { goals, ..own.clone() }, &[0]).ok()?.automata;
        let (rules, claim) = (&Rules::new(automata), &automata.queries[0].claim);
        let (threads, compile_after) = (self.explicit.threads, hence_compile::COMPILE_AFTER);
        let engine =
            hence_timed::Engine::new(rules, Options { threads, walks: true, compile_after });
        match engine.check(&[claim], budget).remove(0).outcome {
            Outcome::Proved(_) | Outcome::Exhausted(_) => Some(true),
            Outcome::Violated(_) => Some(false),
            Outcome::Measured(_) | Outcome::Unknown(..) => None,
        }
    }
}
