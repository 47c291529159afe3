//! Runs an engine, and audits what it finds.

use std::cell::RefCell;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use hence_audit::system::AuditedPath;
use hence_audit::{Schedule, audit};
use hence_explicit::Storage;
use hence_logic::Diagnostic;
use hence_model::system::{Goal, System};
use hence_model::{Budget, Fairness, Outcome, Program};
use hence_solvers::smt::Locator;
use indexmap::IndexMap;

use crate::lowering::Lowering;
use crate::model::View;
use crate::plan::{Answer, Conclusion, Planner, Style, in_turns, warnings};
use crate::report::Run;
use crate::{
    Counterexample, Engine, Error, Limits, Model, Proof, Property, Report, Verdict, worker,
};

#[derive(Clone, Debug)]
pub struct CheckOptions {
    pub engine: Engine,
    /// The name, path or command line of an SMT solver. `None` for Z3, if one is needed.
    pub solver: Option<String>,
    /// Whether to seek an invariant of a system even where a search has seen all states.
    pub certify: bool,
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
    let &CheckOptions { engine, ref solver, certify, threads, reduce, fairness, storage } = options;
    model.mind_fairness(fairness.is_some())?;
    if properties.is_empty() && !model.has_delays() {
        let nothing = Diagnostic::unlocated("the model has no property to check");
        return Err(nothing.with_help("give one with `--invariant` or `--ltl`").into());
    }
    let threads = threads.or_else(|| std::thread::available_parallelism().ok());
    let threads = threads.map_or(1, NonZeroUsize::get);
    let explicit = hence_explicit::Options { threads, reduce, fairness, storage };
    let locator = Locator::new(solver.clone());
    // Whoever names an SMT solver wants it used.
    let engine = match engine {
        Engine::Either(_, engine) if solver.is_some() => Engine::Symbolic(engine),
        _ => engine,
    };
    if solver.is_some() || matches!(engine, Engine::Symbolic(_)) {
        Planner::require_solver(&locator, limits)?;
    }
    let style = Style::of(model.format);
    let check = Check {
        properties,
        style,
        engine,
        certify,
        explicit: &explicit,
        locator: &locator,
        limits,
    };
    worker::run(|| match (model.view(), engine) {
        (View::Program(view), Engine::Auto | Engine::Explicit) => check.program(view.program),
        (View::Program(view), _) => check.lowered(view.program),
        (View::System(view), _) => check.system(view.system),
    })
}

#[derive(Clone, Copy)]
struct Check<'a> {
    properties: &'a [&'a Property],
    style: Style,
    engine: Engine,
    certify: bool,
    explicit: &'a hence_explicit::Options,
    locator: &'a Locator,
    limits: &'a Limits,
}

impl Check<'_> {
    fn program(&self, program: &Program) -> Result<Vec<Report>, Error> {
        let properties: Vec<_> =
            self.properties.iter().map(|property| &program.properties[property.index]).collect();
        let findings =
            hence_explicit::check(program, &properties, self.explicit, self.limits.for_search());
        assert_eq!(findings.len(), properties.len(), "one finding for each property");

        let budget = self.limits.after_search();
        let mut reports = Vec::new();
        for (property, finding) in properties.iter().zip(findings) {
            reports.push(Report {
                property: property.name.clone(),
                verdict: judge(
                    program,
                    property,
                    self.explicit.fairness,
                    finding.outcome,
                    &budget,
                )?,
                engine: "explicit",
                states: Some(finding.states),
                seconds: finding.seconds,
                warnings: finding.warnings,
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

    fn system(&self, system: &System) -> Result<Vec<Report>, Error> {
        let conclusions = self.plan_each(system)?;
        let reports = self.properties.iter().zip(conclusions).map(|(property, conclusion)| {
            report(property, conclusion, None, |audited, shortest| {
                let (property, run) = (property.name.clone(), Run::Path(audited));
                Ok(Verdict::Violated(Box::new(Counterexample { property, run, shortest })))
            })
        });
        reports.collect()
    }

    /// Checks together the properties that have the same key, and so need the same system.
    fn in_groups<K: PartialEq>(
        &self,
        key: impl Fn(&Property) -> K,
        check: impl Fn(K, Check) -> Result<Vec<Report>, Error>,
    ) -> Result<Vec<Report>, Error> {
        let (mut rest, mut reports) = (self.properties.to_vec(), Vec::new());
        while let Some(wanted) = rest.first().map(|first| key(first)) {
            let group: Vec<_> = rest.extract_if(.., |it| key(it) == wanted).collect();
            reports.extend(check(wanted, Check { properties: &group, ..*self })?);
        }
        reports.sort_by_key(|it| self.properties.iter().position(|own| own.name == it.property));
        Ok(reports)
    }

    fn lowered(&self, program: &Program) -> Result<Vec<Report>, Error> {
        let budget = self.limits.for_search();
        let plain = match Lowering::of(program, budget) {
            Ok(lowering) => Arc::new(lowering),
            Err(refusal) => return self.unlowered(refusal),
        };
        self.in_groups(
            |property| plain.lowered.focus_for(program, &[property.index], self.explicit.fairness),
            |focus, group| {
                if focus == plain.lowered.focus {
                    return group.lowered_to(program, plain.clone());
                }
                match plain.focused(program, focus, budget) {
                    Ok(lowering) => group.lowered_to(program, Arc::new(lowering)),
                    Err(refusal) => group.unlowered(refusal),
                }
            },
        )
    }

    /// A refusal that the limits have brought about is no error.
    fn unlowered(&self, refusal: Diagnostic) -> Result<Vec<Report>, Error> {
        let reason = self.limits.spent().ok_or(refusal)?;
        let unknown = |property: &&Property| Report {
            property: property.name.clone(),
            verdict: Verdict::Unknown(reason.clone()),
            engine: "auto",
            states: None,
            seconds: 0.0,
            warnings: Vec::new(),
        };
        Ok(self.properties.iter().map(unknown).collect())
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

    /// An extended claim has a system of its own, and the systems take turns.
    fn plan_each(&self, own: &System) -> Result<Vec<Conclusion>, Error> {
        let mut groups = IndexMap::<*const System, Vec<&Property>>::new();
        for &property in self.properties {
            groups.entry(property.system(own)).or_default().push(property);
        }
        let (groups, done) = (Vec::from_iter(groups.values()), RefCell::new(HashMap::new()));
        let is_open = |property: &&Property| {
            let done = done.borrow();
            done.get(&property.index).is_none_or(|it: &Conclusion| it.answer.is_unknown())
        };
        let is_wanted = |group: &Vec<&Property>| group.iter().any(is_open);
        in_turns(&groups, &self.limits.for_planner(), is_wanted, |group, turn| {
            let open: Vec<&Property> = group.iter().copied().filter(is_open).collect();
            let conclusions = self.plan_within(open[0].system(own), &open, turn)?;
            done.borrow_mut().extend(open.iter().map(|it| it.index).zip(conclusions));
            Ok(())
        })?;
        let mut done = done.into_inner();
        Ok(self
            .properties
            .iter()
            .map(|it| done.remove(&it.index).expect("it had a turn"))
            .collect())
    }

    fn plan(&self, system: &System, properties: &[&Property]) -> Result<Vec<Conclusion>, Error> {
        self.plan_within(system, properties, &self.limits.for_planner())
    }

    fn plan_within(
        &self,
        system: &System,
        properties: &[&Property],
        budget: &Budget,
    ) -> Result<Vec<Conclusion>, Error> {
        let Self { style, engine, certify, explicit, locator, limits, .. } = *self;
        let planner = Planner { system, style, engine, certify, explicit, locator, limits };
        let goals: Vec<&Goal> = properties.iter().map(|it| &system.goals[it.index]).collect();
        let mut conclusions = planner.check(&goals, budget)?;
        warnings::add(&planner, &goals, &mut conclusions, &limits.for_planner())?;
        Ok(conclusions)
    }
}

fn report(
    property: &Property,
    Conclusion { answer, engine, states, seconds, warnings }: Conclusion,
    lowering: Option<&Arc<Lowering>>,
    violated: impl FnOnce(AuditedPath, bool) -> Result<Verdict, Error>,
) -> Result<Report, Error> {
    let property = property.name.clone();
    let verdict = match answer {
        Answer::Exhausted => Verdict::Holds(None),
        Answer::Proved(certified) => {
            let (property, lowering) = (property.clone(), lowering.cloned());
            Verdict::Holds(Some(Box::new(Proof { property, certified, lowering })))
        }
        Answer::Violated { audited, shortest } => violated(audited, shortest)?,
        Answer::Refuted => Verdict::Refuted,
        Answer::Unknown(reason) => Verdict::Unknown(reason),
    };
    Ok(Report { property, verdict, engine, states, seconds, warnings })
}

fn judge(
    program: &Program,
    property: &hence_model::Property,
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
                    let run = Run::Trace { audited, schedule: None };
                    let found = Counterexample { property: name.clone(), run, shortest };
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
