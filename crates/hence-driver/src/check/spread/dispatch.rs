//! A report on its way to rank 0. Its evidence travels as an evidence file, and is audited as one.

use std::ops::Range;

use hence_logic::{Diagnostic, FileId, Span};
use serde::{Deserialize, Serialize};

use crate::check::Check;
use crate::evidence::{self, Judgement};
use crate::{Bound, Error, Model, Report, Verdict};

#[derive(Serialize, Deserialize)]
pub enum Dispatch {
    Report {
        property: String,
        claim: Claim,
        engine: String,
        states: Option<u64>,
        seconds: f64,
        warnings: Vec<Warning>,
    },
    Internal(String),
}

/// Those with no evidence are taken on the word of the engine, as they are in one process.
#[derive(Serialize, Deserialize)]
pub enum Claim {
    Evidence { file: String, holds: bool, shortest: bool },
    Exhausted,
    Measured(Vec<(String, String, Option<i64>)>),
    Refuted,
    Unknown(String),
}

/// All ranks have read the same files in the same order, so a span means the same on each.
#[derive(Serialize, Deserialize)]
pub struct Warning {
    message: String,
    span: Option<(usize, Range<usize>)>,
    help: Option<String>,
}

impl Dispatch {
    pub fn all(model: &Model, found: Result<Vec<Report>, Error>, only_verdicts: bool) -> Vec<Self> {
        let is_wanted = |it: &Report| it.is_decided() || !only_verdicts;
        let all = found.and_then(|it| {
            it.into_iter().filter(is_wanted).map(|it| Self::of(model, it)).collect()
        });
        all.unwrap_or_else(|error| match error {
            Error::Internal(message) => vec![Self::Internal(message)],
            Error::Input { .. } => Vec::new(),
        })
    }

    fn of(
        model: &Model,
        Report { property, verdict, engine, states, seconds, warnings, .. }: Report,
    ) -> Result<Self, Error> {
        let claim = match (verdict.evidence(), &verdict) {
            (Some(found), _) => Claim::Evidence {
                file: evidence::text(model, found)?,
                holds: verdict.holds(),
                shortest: verdict.counterexample().is_some_and(|it| it.shortest),
            },
            (None, Verdict::Holds(_)) => Claim::Exhausted,
            (None, Verdict::Measured(all)) => Claim::Measured(
                all.iter()
                    .map(|it| (it.expression.clone(), it.relation.into(), it.value))
                    .collect(),
            ),
            (None, Verdict::Refuted) => Claim::Refuted,
            (None, Verdict::Unknown(why)) => Claim::Unknown(why.clone()),
            _ => unreachable!("written proofs and plans stay on rank 0"),
        };
        let warning = |Diagnostic { message, span, help }| Warning {
            message,
            span: span.map(|it| (it.file.index(), it.bytes())),
            help,
        };
        let warnings = warnings.into_iter().map(warning).collect();
        Ok(Self::Report { property, claim, engine: engine.into(), states, seconds, warnings })
    }

    pub fn audit(self, model: &Model, check: &Check) -> Result<Vec<Report>, Error> {
        match self {
            Self::Internal(message) => Err(Error::Internal(message)),
            Self::Report { property, claim, engine, states, seconds, warnings } => {
                let warning = |Warning { message, span, help }| Diagnostic {
                    message,
                    span: span.map(|(file, bytes)| Span::new(FileId::new(file), bytes)),
                    help,
                };
                let verdict = claim.audit(model, &property, check)?;
                let report = Report::new(&property, engine.leak(), verdict);
                let warnings = warnings.into_iter().map(warning).collect();
                Ok(vec![Report { states, seconds, warnings, ..report }])
            }
        }
    }
}

impl Claim {
    fn audit(self, model: &Model, property: &str, check: &Check) -> Result<Verdict, Error> {
        let refusal = |why: &str| {
            Error::Internal(format!(
                "the auditor refuses what a rank found for `{property}`: {why}"
            ))
        };
        Ok(match self {
            Self::Evidence { file, holds, shortest } => {
                let (solver, limits) = (check.solver.map(Into::into), &check.limits.for_evidence());
                match evidence::audit(
                    model,
                    file.as_bytes(),
                    check.explicit.fairness,
                    solver,
                    limits,
                )? {
                    Judgement::Accepted { mut verdict, reread: None }
                        if verdict.holds() == holds =>
                    {
                        if let Verdict::Violated(found) = &mut verdict {
                            found.shortest = shortest;
                        }
                        verdict
                    }
                    Judgement::Accepted { .. } => {
                        return Err(refusal("it answers another question"));
                    }
                    Judgement::Refused(why) => return Err(refusal(&why)),
                    Judgement::CannotTell(doubt) => {
                        Verdict::Unknown(format!("a rank found evidence, but {doubt}"))
                    }
                }
            }
            Self::Exhausted => Verdict::Holds(None),
            Self::Measured(all) => {
                let bound = |(expression, relation, value)| Bound {
                    expression,
                    relation: String::leak(relation),
                    value,
                };
                Verdict::Measured(all.into_iter().map(bound).collect())
            }
            Self::Refuted => Verdict::Refuted,
            Self::Unknown(why) => Verdict::Unknown(why),
        })
    }
}
