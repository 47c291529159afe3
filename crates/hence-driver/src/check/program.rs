//! Checks a program, by search or as a system. Either way its counterexamples are audited as traces.

use std::sync::Arc;

use hence_audit::{Schedule, audit};
use hence_cluster::Cluster;
use hence_explicit::Tuning;
use hence_logic::Diagnostic;
use hence_model::{Budget, Fairness, Outcome, Program, Property};

use super::{Check, report};
use crate::lowering::Lowering;
use crate::plan::Answer;
use crate::report::Run;
use crate::{Error, Report, Verdict};

impl Check<'_> {
    /// With a `cluster` it is collective, and only rank 0 has reports.
    pub(super) fn program(
        &self,
        program: &Program,
        cluster: Option<&Cluster>,
    ) -> Result<Vec<Report>, Error> {
        let properties: Vec<_> =
            self.properties.iter().map(|property| &program.properties[property.index]).collect();
        let (tuning, budget) = (&Tuning::default(), self.limits.for_search());
        let findings = hence_explicit::check_tuned(
            program,
            &properties,
            self.explicit,
            tuning,
            cluster,
            budget,
        );
        if cluster.is_some_and(|it| !it.crew.leads()) {
            return Ok(Vec::new());
        }
        assert_eq!(findings.len(), properties.len(), "one finding for each property");

        let budget = self.limits.after_search();
        let mut reports = Vec::new();
        for (property, finding) in properties.iter().zip(findings) {
            let verdict =
                judge(program, property, self.explicit.fairness, finding.outcome, &budget)?;
            reports.push(Report {
                states: Some(finding.states),
                seconds: finding.seconds,
                warnings: finding.warnings,
                ..Report::new(&property.name, "explicit", verdict)
            });
        }
        // Hints about fairness get only the time that the verdicts have left over.
        for report in &mut reports {
            if let Verdict::Violated(found) = &mut report.verdict
                && let Run::Trace { audited, schedule } = &mut found.run
            {
                *schedule = Schedule::of(program, audited.trace(), &budget).ok();
            }
        }
        Ok(reports)
    }

    pub(super) fn lowered(&self, program: &Program) -> Result<Vec<Report>, Error> {
        let budget = self.limits.for_search();
        let plain = match Lowering::of(program, budget) {
            Ok(lowering) => Arc::new(lowering),
            Err(refusal) => return self.unlowered(refusal),
        };
        self.in_groups(
            |property| plain.lowered.focus_for(program, &[property.index], self.explicit.fairness),
            |focus, group| {
                if *focus == plain.lowered.focus {
                    return group.lowered_to(program, plain.clone());
                }
                match plain.focused(program, focus.clone(), budget) {
                    Ok(lowering) => group.lowered_to(program, Arc::new(lowering)),
                    Err(refusal) => group.unlowered(refusal),
                }
            },
        )
    }

    /// A refusal that the limits have brought about is no error.
    fn unlowered(&self, refusal: Diagnostic) -> Result<Vec<Report>, Error> {
        Ok(self.unknown(&self.limits.spent().ok_or(refusal)?))
    }

    /// A counterexample goes back to the program, and is audited once more there.
    fn lowered_to(&self, program: &Program, first: Arc<Lowering>) -> Result<Vec<Report>, Error> {
        let budget = self.limits.for_search();
        let conclusions = self.plan(&first.lowered.system, self.properties)?;
        let mut reports = Vec::new();
        for (&property, mut conclusion) in self.properties.iter().zip(conclusions) {
            let (mut lowering, goal) = (first.clone(), property.index);
            while let Answer::Violated { audited, .. } = &conclusion.answer {
                match lowering.widen(program, goal, audited, budget) {
                    Ok(Some(wider)) => {
                        conclusion = self.plan(&wider.lowered.system, &[property])?.remove(0);
                        lowering = Arc::new(wider);
                    }
                    Ok(None) => break,
                    Err(trouble) => conclusion.answer = Answer::Unknown(trouble.message),
                }
            }
            reports.push(report(property, conclusion, Some(&lowering), |audited, _| {
                let outcome = match lowering.lowered.trace(program, goal, audited.path()) {
                    Ok(trace) => Outcome::Violated { trace, shortest: false },
                    Err(reason) => Outcome::Unknown(reason),
                };
                let (fairness, budget) = (self.explicit.fairness, self.limits.after_search());
                judge(program, &program.properties[goal], fairness, outcome, &budget)
            })?);
        }
        Ok(reports)
    }
}

fn judge(
    program: &Program,
    property: &Property,
    fairness: Option<Fairness>,
    outcome: Outcome,
    budget: &Budget,
) -> Result<Verdict, Error> {
    let name = &property.name;
    match outcome {
        Outcome::Exhausted => Ok(Verdict::Holds(None)),
        Outcome::Unknown(reason) => Ok(Verdict::Unknown(reason)),
        Outcome::Internal(fault) => Err(Error::Internal(format!("checking `{name}`: {fault}"))),
        Outcome::Violated { trace, shortest } => {
            match audit(program, property, fairness, trace, budget) {
                Ok(audited) => {
                    Ok(Verdict::violated(name, Run::Trace { audited, schedule: None }, shortest))
                }
                Err(refusal) if refusal.is_conclusive() => Err(Error::Internal(format!(
                    "the auditor refuses the counterexample found for `{name}`: {refusal}"
                ))),
                Err(doubt) => {
                    Ok(Verdict::Unknown(format!("the search found a suspect run, but {doubt}")))
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use hence_model::{Property, Requirement, Trace};

    use super::*;

    fn judge_deadlock(outcome: Outcome) -> Result<Verdict, Error> {
        let (name, description) = ("deadlock".into(), String::new());
        let requirement = Requirement::NoDeadlock;
        let property = Property { name, description, span: None, requirement, premises: vec![] };
        judge(&Program::default(), &property, None, outcome, &Budget::unlimited())
    }

    #[test]
    fn a_false_counterexample_is_no_verdict() {
        let outcome = Outcome::Violated { trace: Trace::default(), shortest: true };
        assert!(matches!(judge_deadlock(outcome), Err(Error::Internal(_))));
    }

    #[test]
    fn an_engine_that_contradicts_itself_gives_no_verdict() {
        let outcome = Outcome::Internal("a state has no parent".into());
        assert!(matches!(judge_deadlock(outcome), Err(Error::Internal(_))));
    }
}
