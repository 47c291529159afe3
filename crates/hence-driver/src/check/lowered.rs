//! Checks timed automata as a clocked system, with a solver.

use hence_audit::automata::{Refusal, audit_run};
use hence_audit::system::AuditedPath;
use hence_logic::Diagnostic;
use hence_model::automata::{Automata, Claim, Illegal, Rules};
use hence_model::system::{self, End, FailureKind};

use super::{Check, report};
use crate::bridges::{Clocked, run_time_error};
use crate::report::Run;
use crate::{Error, Model, Property, Report, Verdict};

impl Check<'_> {
    pub(super) fn lowered_automata(
        &self,
        model: &Model,
        automata: &Automata,
    ) -> Result<Vec<Report>, Error> {
        self.in_groups(
            |property| property.index,
            |&goal, group| {
                let property = group.properties[0];
                let clocked = property.lower(automata).map_err(|it| model.error(it))?;
                let conclusion = group.plan(&clocked.system, &[property])?.remove(0);
                let mut place = None;
                let mut report = report(property, conclusion, None, |audited, _| {
                    self.taken_back(automata, clocked, property, audited, &mut place)
                })?;
                let planner = self.planner(&clocked.lowered.system);
                if report.verdict.holds()
                    && let Some((why, blame)) = clocked.doubt(goal, &planner, group.budget)?
                {
                    (report.verdict, place) = (Verdict::Unknown(why), blame);
                }
                report.warnings.extend(place);
                Ok(vec![report])
            },
        )
    }

    /// A counterexample is audited once more as a run of the automata, unless it rests on a set of
    /// states that only a solver can check. `place` is set to that of a run-time error.
    fn taken_back(
        &self,
        automata: &Automata,
        clocked: &Clocked,
        property: &Property,
        audited: AuditedPath,
        place: &mut Option<Diagnostic>,
    ) -> Result<Verdict, Error> {
        let (name, path, claim) =
            (&property.name, audited.path(), &automata.queries[property.index].claim);
        if let (system::Claim::Safe(failures), End::Failure(step), Claim::Invariant(_)) =
            (&clocked.system.goals[property.index].claim, &path.end, claim)
            && failures[step.command].kind == FailureKind::Fault
        {
            let why;
            (why, *place) = run_time_error(&failures[step.command]);
            return Ok(Verdict::Unknown(why));
        }
        let (rules, budget) = (&Rules::new(automata), &self.limits.after_search());
        let run = match clocked.lowered.run(path).map(|it| audit_run(rules, claim, it, budget)) {
            Some(Ok(run)) => Run::Timed(run),
            Some(Err(Refusal::Fault(fault) | Refusal::Step(_, Illegal::Fault(fault)))) => {
                *place = Some(Diagnostic::at(fault.span, &*fault.message));
                return Ok(Verdict::Unknown(fault.to_string()));
            }
            // The system does not tell the errors of a model from the limits of the interpreter.
            Some(Err(Refusal::NothingFails)) if matches!(claim, Claim::Faultless) => {
                return Ok(Verdict::Unknown(
                    "a move cannot be followed, and `--engine zones` tells why".into(),
                ));
            }
            Some(Err(refusal))
                if matches!(refusal, Refusal::Start(_) | Refusal::Step(..))
                    || refusal.is_conclusive() && !matches!(path.end, End::Recurrence(_)) =>
            {
                return Err(Error::Internal(format!(
                    "the auditor refuses the run found for `{name}`: {refusal}"
                )));
            }
            Some(Err(_)) | None => Run::Path(audited),
        };
        Ok(Verdict::violated(name, run, false))
    }
}
