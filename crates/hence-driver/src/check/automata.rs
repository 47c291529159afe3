//! Checks timed automata on zones.

use std::sync::Arc;
use std::time::Instant;

use hence_audit::automata::{Refusal, audit_cover, audit_run};
use hence_compile::COMPILE_AFTER;
use hence_logic::Extreme;
use hence_model::automata::{Automata, Claim, Limit, Outcome, Rules};
use hence_timed::{Engine, Options, is_discrete};

use super::Check;
use crate::report::Run;
use crate::{Bound, Error, Property, Report, Verdict, Zones};

impl Check<'_> {
    pub(super) fn automata(&self, automata: &Automata) -> Result<Vec<Report>, Error> {
        let (rules, threads) = (&Rules::new(automata), self.explicit.threads);
        let (walks, compile_after) = (self.explicit.reduce, COMPILE_AFTER);
        let engine = Engine::new(rules, Options { threads, walks, compile_after });
        let claim = |property: &Property| &automata.queries[property.index].claim;
        let key = |property: &Property| (!is_discrete(claim(property))).then_some(property.index);
        self.in_groups(key, |_, group| {
            let (start, claims) =
                (Instant::now(), Vec::from_iter(group.properties.iter().map(|it| claim(it))));
            group.budget.progress().announce(group.properties.iter().map(|it| &*it.name));
            let findings = engine.check(&claims, group.budget);

            // The claims that are proved share their zones, which are audited once.
            let proved =
                claims.iter().zip(&findings).filter_map(|(&claim, it)| match &it.outcome {
                    Outcome::Proved(cover) => Some((claim, cover)),
                    _ => None,
                });
            let (proved, covers): (Vec<&Claim>, Vec<&Arc<_>>) = proved.unzip();
            let budget = &self.limits.for_solver_audit();
            let audited =
                covers.first().map(|&it| audit_cover(rules, &proved, it.clone(), threads, budget));

            let reports = group.properties.iter().zip(findings).map(|(&stated, finding)| {
                let (property, mut warnings) = (stated.name.clone(), Vec::new());
                let verdict = match finding.outcome {
                    Outcome::Proved(_) => (audited.clone().expect("it has a cover"))
                        .map(|audited| Verdict::Covered(Zones { property, audited })),
                    Outcome::Violated(run) => audit_run(rules, claim(stated), run, budget)
                        .map(|it| Verdict::violated(&property, Run::Timed(it), false)),
                    Outcome::Exhausted(remark) => {
                        warnings.extend(remark);
                        Ok(Verdict::Holds(None))
                    }
                    Outcome::Measured(limits) => {
                        Ok(Verdict::Measured(bounds(claim(stated), &limits)))
                    }
                    Outcome::Unknown(reason, place) => {
                        warnings.extend(place);
                        Ok(Verdict::Unknown(reason))
                    }
                };
                let verdict = verdict.or_else(|refusal| doubt(stated, &refusal))?;
                Ok(Report {
                    states: (!matches!(claim(stated), Claim::Unsupported(_)))
                        .then_some(finding.states),
                    seconds: start.elapsed().as_secs_f64(),
                    warnings,
                    ..Report::new(&stated.name, "zones", verdict)
                })
            });
            reports.collect()
        })
    }
}

fn doubt(property: &Property, refusal: &Refusal) -> Result<Verdict, Error> {
    if refusal.is_conclusive() {
        let name = &property.name;
        return Err(Error::Internal(format!(
            "the auditor refuses the evidence for `{name}`: {refusal}"
        )));
    }
    Ok(Verdict::Unknown(format!("the search has an answer, but {refusal}")))
}

fn bounds(claim: &Claim, limits: &[Limit]) -> Vec<Bound> {
    let Claim::Bounds { extreme, measures, .. } = claim else { unreachable!("it is measured") };
    let relations = if *extreme == Extreme::Greatest { ["<", "<="] } else { [">", ">="] };
    let bounds = measures.iter().zip(limits).map(|((expression, _), limit)| {
        let (relation, value) = match *limit {
            Limit::Nothing => ("none", None),
            Limit::Infinite => ("unbounded", None),
            Limit::Finite { value, is_attained } => {
                (relations[usize::from(is_attained)], Some(value))
            }
        };
        Bound { expression: expression.clone(), relation, value }
    });
    bounds.collect()
}
