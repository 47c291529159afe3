//! Runs an engine, and audits what it finds.

use std::num::NonZeroUsize;

use hence_audit::{Schedule, audit};
use hence_explicit::Storage;
use hence_model::{Budget, Fairness, Outcome, Program, Property};

use crate::{Counterexample, Engine, Error, Limits, Model, Report, Verdict, worker};

#[derive(Clone, Copy, Debug)]
pub struct CheckOptions {
    pub engine: Engine,
    /// `None` for all cores.
    pub threads: Option<NonZeroUsize>,
    /// Whether state-space reductions may be used.
    pub reduce: bool,
    pub fairness: Option<Fairness>,
    pub storage: Storage,
}

/// One report for each of `properties`, in order.
pub fn check(
    model: &Model,
    properties: &[&Property],
    options: &CheckOptions,
    limits: &Limits,
) -> Result<Vec<Report>, Error> {
    let &CheckOptions { engine, threads, reduce, fairness, storage } = options;
    let threads = threads.or_else(|| std::thread::available_parallelism().ok());
    let threads = threads.map_or(1, NonZeroUsize::get);
    let program = &model.program;
    worker::run(|| {
        let (engine, findings) = match engine {
            Engine::Auto | Engine::Explicit => {
                let options = hence_explicit::Options { threads, reduce, fairness, storage };
                let budget = limits.for_search();
                ("explicit", hence_explicit::check(program, properties, &options, budget))
            }
        };
        assert_eq!(findings.len(), properties.len(), "one finding for each property");

        let budget = limits.after_search();
        let mut reports = Vec::new();
        for (property, finding) in properties.iter().zip(findings) {
            reports.push(Report {
                property: property.name.clone(),
                verdict: judge(program, property, fairness, finding.outcome, &budget)?,
                engine,
                states: finding.states,
                seconds: finding.seconds,
                warnings: finding.warnings,
            });
        }
        // Hints about fairness get only the time that the verdicts have left over.
        for report in &mut reports {
            if let Verdict::Violated(found) = &mut report.verdict {
                found.schedule = Schedule::of(program, found.audited.trace(), &budget).ok();
            }
        }
        Ok(reports)
    })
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
        Outcome::Exhausted => Ok(Verdict::Holds),
        Outcome::Unknown(reason) => Ok(Verdict::Unknown(reason)),
        Outcome::Internal(fault) => Err(Error::Internal(format!("checking `{name}`: {fault}"))),
        Outcome::Violated { trace, shortest } => {
            match audit(program, property, fairness, trace, budget) {
                Ok(audited) => {
                    let property = name.clone();
                    let found = Counterexample { property, audited, shortest, schedule: None };
                    Ok(Verdict::Violated(Box::new(found)))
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
    use hence_model::{Requirement, Trace};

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
