//! What `--json` prints. Scripts rely on it: add fields, but do not change them.

use std::borrow::Cow;
use std::path::PathBuf;

use hence_driver::evidence::Judgement;
use hence_driver::story::{Place, Story};
use hence_driver::{Model, Report, Verdict};
use hence_logic::{Diagnostic, Span};
use hence_model::Fairness;
use serde::Serialize;

const SCHEMA: u32 = 1;

/// A longer trace is folded, unless all of it is asked for.
pub const MOST_MOVES: usize = 10_000;

#[derive(Serialize)]
pub struct Checked<'a> {
    schema: u32,
    properties: Vec<Outcome<'a>>,
    fairness: Option<Fairness>,
    warnings: Vec<Warning<'a>>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    name: &'a str,
    verdict: &'static str,
    engine: &'static str,
    seconds: f64,
    states: u64,
    reason: Option<&'a str>,
    evidence: Option<Evidence<'a>>,
    trace: Option<&'a Story<'a>>,
}

#[derive(Serialize)]
struct Evidence<'a> {
    kind: &'static str,
    audited: bool,
    path: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
pub struct Replayed<'a> {
    schema: u32,
    judgement: &'static str,
    reason: Option<&'a str>,
    property: Option<&'a str>,
    fairness: Option<Fairness>,
    trace: Option<&'a Story<'a>>,
}

#[derive(Serialize)]
pub struct Listed<'a> {
    schema: u32,
    properties: Vec<Entry<'a>>,
    warnings: Vec<Warning<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    description: &'a str,
    at: Option<Place<'a>>,
}

#[derive(Serialize)]
struct Warning<'a> {
    message: &'a str,
    at: Option<Place<'a>>,
    help: Option<&'a str>,
}

/// `stories` and `saved` have one entry for each report.
pub fn check<'a>(
    model: &'a Model,
    reports: &'a [Report],
    stories: &'a [Option<Story>],
    saved: &'a [Option<PathBuf>],
    fairness: Option<Fairness>,
    warnings: &[&'a Diagnostic],
) -> Checked<'a> {
    let outcomes = reports.iter().zip(stories).zip(saved);
    Checked {
        schema: SCHEMA,
        properties: outcomes.map(|((report, story), path)| outcome(report, story, path)).collect(),
        fairness,
        warnings: warnings.iter().map(|diagnostic| warning(model, diagnostic)).collect(),
    }
}

fn outcome<'a>(
    report: &'a Report,
    story: &'a Option<Story>,
    saved: &'a Option<PathBuf>,
) -> Outcome<'a> {
    let path = saved.as_ref().map(|path| path.to_string_lossy());
    let (verdict, reason, evidence) = match &report.verdict {
        Verdict::Holds => {
            ("holds", None, Some(Evidence { kind: "exhaustive", audited: false, path }))
        }
        Verdict::Violated(counterexample) => {
            let kind = if counterexample.is_lasso() { "lasso" } else { "trace" };
            ("violated", None, Some(Evidence { kind, audited: true, path }))
        }
        Verdict::Unknown(reason) => ("unknown", Some(reason.as_str()), None),
    };
    let &Report { ref property, engine, seconds, states, .. } = report;
    let trace = story.as_ref();
    Outcome { name: property, verdict, engine, seconds, states, reason, evidence, trace }
}

pub fn replay<'a>(judgement: &'a Judgement, trace: Option<&'a Story<'a>>) -> Replayed<'a> {
    let (judgement, reason, accepted) = match judgement {
        Judgement::Accepted { counterexample, .. } => ("accepted", None, Some(counterexample)),
        Judgement::Refused(reason) => ("refused", Some(reason.as_str()), None),
        Judgement::CannotTell(reason) => ("cannot_tell", Some(reason.as_str()), None),
    };
    let property = accepted.map(|counterexample| counterexample.property());
    let fairness = accepted.and_then(|counterexample| counterexample.fairness());
    Replayed { schema: SCHEMA, judgement, reason, property, fairness, trace }
}

pub fn list(model: &Model) -> Listed<'_> {
    let entries = model.properties().iter().map(|property| Entry {
        name: &property.name,
        description: &property.description,
        at: place(model, property.span),
    });
    let warnings = model.warnings().iter().map(|diagnostic| warning(model, diagnostic));
    Listed { schema: SCHEMA, properties: entries.collect(), warnings: warnings.collect() }
}

fn warning<'a>(
    model: &'a Model,
    Diagnostic { message, span, help }: &'a Diagnostic,
) -> Warning<'a> {
    Warning { message, at: place(model, *span), help: help.as_deref() }
}

fn place(model: &Model, span: Option<Span>) -> Option<Place<'_>> {
    span.map(|span| Place::of(model.sources(), span))
}
