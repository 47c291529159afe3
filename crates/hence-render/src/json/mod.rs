//! What `--json` prints. Scripts rely on it: add fields, but do not change them.

mod parts;

use std::borrow::Cow;
use std::path::PathBuf;

use hence_driver::abstraction::AbstractGraph;
use hence_driver::deduction::Deduction;
use hence_driver::evidence::Judgement;
use hence_driver::story::{Place, Story};
use hence_driver::{Bound, Counterexample, Model, Property, Report, Verdict};
use hence_logic::{Diagnostic, Span};
use hence_model::Fairness;
use serde::Serialize;

use crate::{Exhibit, Results};
use parts::Composition;
pub use parts::{Part, parts};

const SCHEMA: u32 = 1;

/// A longer trace is folded, unless all of it is asked for.
pub const MOST_MOVES: usize = 10_000;

#[derive(Serialize)]
pub struct Checked<'a> {
    schema: u32,
    properties: Vec<Outcome<'a>>,
    fairness: Option<Fairness>,
    warnings: Vec<Warning<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    delays: Vec<Delay<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<Conflict<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
pub struct Abstracted<'a> {
    #[serde(flatten)]
    pub checked: Checked<'a>,
    pub graph: Option<&'a AbstractGraph>,
}

#[derive(Serialize)]
struct Conflict<'a> {
    minimal: bool,
    assumptions: Vec<Assumption<'a>>,
}

#[derive(Serialize)]
struct Assumption<'a> {
    text: &'a str,
    at: Place<'a>,
    needed: bool,
}

#[derive(Serialize)]
struct Delay<'a> {
    name: &'a str,
    description: &'a str,
    steps: Option<&'a String>,
    reason: Option<&'a String>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    name: &'a str,
    verdict: &'static str,
    engine: &'static str,
    seconds: f64,
    states: Option<u64>,
    reason: Option<&'a str>,
    evidence: Option<Evidence<'a>>,
    trace: Option<&'a Story<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invariant: Option<&'a Invariant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<&'a Deduction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<&'a [Bound]>,
    #[serde(flatten)]
    composition: Option<Composition<'a>>,
}

#[derive(Serialize)]
pub struct Invariant {
    pub lemmas: Vec<String>,
    pub depth: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub leans_on_goal: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reduction: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ranks: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub escapes: Vec<String>,
}

#[derive(Serialize)]
pub struct Invariants<'a> {
    schema: u32,
    invariants: &'a [String],
    reason: Option<&'a str>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    invariant: Option<&'a Invariant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<&'a Deduction>,
}

#[derive(Serialize)]
pub struct Listed<'a> {
    schema: u32,
    properties: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part<'a>>,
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

/// `exhibits` and `saved` have one entry for each report.
pub fn check<'a>(
    model: &'a Model,
    Results { properties, reports, delays, conflict }: &'a Results,
    exhibits: &'a [Exhibit],
    saved: &'a [Option<PathBuf>],
    fairness: Option<Fairness>,
    warnings: &[&'a Diagnostic],
) -> Checked<'a> {
    let delays = delays.iter().map(|hence_driver::Delay { name, description, steps }| Delay {
        name,
        description,
        steps: steps.as_ref().ok(),
        reason: steps.as_ref().err(),
    });
    let conflict = conflict.as_ref().map(|conflict| {
        let assumptions = conflict.members.iter().map(|member| Assumption {
            text: &member.text,
            at: Place::of(model.sources(), member.span),
            needed: member.is_needed,
        });
        Conflict { minimal: conflict.is_minimal(), assumptions: assumptions.collect() }
    });
    let outcome = |at: usize| outcome(properties[at], &reports[at], &exhibits[at], &saved[at]);
    Checked {
        schema: SCHEMA,
        properties: (0..reports.len()).map(outcome).collect(),
        fairness,
        delays: delays.collect(),
        conflict,
        parts: parts::parts(model, reports),
        warnings: warnings.iter().map(|diagnostic| warning(model, diagnostic)).collect(),
    }
}

fn outcome<'a>(
    property: &Property,
    report: &'a Report,
    exhibit: &'a Exhibit,
    saved: &'a Option<PathBuf>,
) -> Outcome<'a> {
    let path = saved.as_ref().map(|path| path.to_string_lossy());
    let verdict = report.verdict.word(property);
    let kind = match &report.verdict {
        Verdict::Holds(Some(_)) => Ok("invariant"),
        Verdict::Covered(_) => Ok("zones"),
        Verdict::Holds(None) | Verdict::Measured(_) | Verdict::Refuted => Ok("exhaustive"),
        Verdict::Deduced(_) => Ok("proof"),
        Verdict::Violated(counterexample) => Ok(kind_of(counterexample)),
        Verdict::Composed(it) => Ok(it.counterexample().map_or("obligations", |it| kind_of(it.2))),
        Verdict::Unknown(reason) => Err(reason.as_str()),
    };
    let (audited, reason) = (report.verdict.is_audited(), kind.err());
    let evidence = kind.ok().map(|kind| Evidence { kind, audited, path });
    let &Report { ref property, engine, seconds, states, .. } = report;
    let (trace, invariant, proof) = (exhibit.story(), exhibit.invariant(), exhibit.deduction());
    Outcome {
        name: property,
        verdict,
        engine,
        seconds,
        states,
        reason,
        evidence,
        trace,
        invariant,
        proof,
        bounds: if let Verdict::Measured(bounds) = &report.verdict { Some(bounds) } else { None },
        composition: report.composition.as_deref().map(parts::composition),
    }
}

fn kind_of(counterexample: &Counterexample) -> &'static str {
    if counterexample.is_lasso() { "lasso" } else { "trace" }
}

pub fn replay<'a>(judgement: &'a Judgement, exhibit: &'a Exhibit) -> Replayed<'a> {
    let (judgement, reason, accepted) = match judgement {
        Judgement::Accepted { verdict, .. } => ("accepted", None, verdict.evidence()),
        Judgement::Refused(reason) => ("refused", Some(reason.as_str()), None),
        Judgement::CannotTell(reason) => ("cannot_tell", Some(reason.as_str()), None),
    };
    let property = accepted.map(|evidence| evidence.property());
    let fairness = accepted.and_then(|evidence| evidence.fairness());
    let (trace, invariant, proof) = (exhibit.story(), exhibit.invariant(), exhibit.deduction());
    Replayed { schema: SCHEMA, judgement, reason, property, fairness, trace, invariant, proof }
}

pub fn invariants(found: &Result<Vec<String>, String>) -> Invariants<'_> {
    let reason = found.as_ref().err().map(String::as_str);
    Invariants { schema: SCHEMA, invariants: found.as_deref().unwrap_or_default(), reason }
}

pub fn list(model: &Model) -> Listed<'_> {
    let entries = model.properties().iter().map(|property| Entry {
        name: &property.name,
        description: &property.description,
        at: place(model, property.span),
    });
    let warnings = model.warnings().iter().map(|diagnostic| warning(model, diagnostic));
    Listed {
        schema: SCHEMA,
        properties: entries.collect(),
        parts: parts::parts(model, &[]),
        warnings: warnings.collect(),
    }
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

/// An object that the driver makes, with the schema beside its fields.
pub fn versioned(fields: &impl Serialize) -> impl Serialize {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        fields: T,
    }
    Versioned { schema: SCHEMA, fields }
}
