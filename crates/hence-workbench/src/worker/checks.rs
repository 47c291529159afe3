//! Verdicts, and generated invariants.

use hence_driver::film::{Film, MOST_FILMED_MOVES};
use hence_driver::story::{Ending, Story};
use hence_driver::{Error, Model, Report};
use hence_logic::Diagnostic;
use hence_render::{self as render, Exhibit, Layout, Results, json};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Answer, Context, Places, answer, runs};
use crate::jobs::protocol::{Finding, Problem};

/// Of a run in the text of a finding.
const MOST_MOVES_IN_TEXT: usize = 24;

/// Each list has an entry for each property.
#[derive(Serialize)]
struct Checked<'a> {
    /// As `--json` prints it, but for the length of traces.
    report: json::Checked<'a>,
    findings: Vec<Finding>,
    runs: Vec<Option<Box<RawValue>>>,
    problems: Vec<Problem>,
}

pub fn check(context: &Context, names: &[String], with_runs: bool) -> Answer {
    let (model, options) = (&context.load()?, context.check_options()?);
    let properties = model.select(names)?;
    let reports = match properties[..] {
        [question] if question.seeks_witness => {
            vec![hence_driver::satisfy(model, question, &options, &context.limits)?.0]
        }
        _ => hence_driver::check(model, &properties, &options, &context.limits)?,
    };
    let results = Results::new(properties, reports);
    let (exhibits, _) = render::exhibits(model, &results.reports, usize::MAX, MOST_MOVES_IN_TEXT)?;
    let places = Places::new(context, model.sources());
    let all = results.properties.iter().zip(&results.reports).zip(&exhibits);
    let findings = all.map(|((property, report), exhibit)| Finding {
        name: property.name.clone(),
        verdict: report.verdict.word(property).into(),
        remark: render::remark(property, report),
        text: render::plain(&exhibit.text(property, Layout::Table, false)),
        place: property.span.and_then(|it| places.place(it)),
        failure: failure(exhibit).and_then(|it| places.line(it)),
    });
    let runs = results.reports.iter().filter(|_| with_runs).map(|it| run(context, model, it));
    answer(&Checked {
        report: json::check(
            model,
            &results,
            &exhibits,
            &vec![None; exhibits.len()],
            options.fairness,
            &[],
        ),
        findings: findings.collect(),
        runs: runs.collect::<Result<_, _>>()?,
        problems: places.warnings(results.reports.iter().flat_map(|it| &it.warnings)),
    })
}

fn failure<'a>(exhibit: &Exhibit<'a>) -> Option<hence_driver::story::Place<'a>> {
    match &exhibit.story()?.ending {
        Ending::Assertion { at } | Ending::RunTimeError { at: Some(at), .. } => Some(at.place),
        _ => None,
    }
}

/// The counterexample to the property, or to one of its obligations.
fn run(context: &Context, model: &Model, report: &Report) -> Result<Option<Box<RawValue>>, Error> {
    let obligation =
        report.composition.as_ref().and_then(|it| it.counterexample()).map(|it| (&**it.1, it.2));
    let Some((model, found)) = obligation.or_else(|| render::run_against(model, &report.verdict))
    else {
        return Ok(None);
    };
    runs::run(
        context,
        model,
        &Story::tell(model, found, MOST_FILMED_MOVES)?,
        &Film::of(model, found)?,
    )
    .map(Some)
}

pub fn invariants(context: &Context) -> Answer {
    answer(
        &hence_driver::invariants(&context.load()?, None, &context.limits)?
            .map_err(Diagnostic::unlocated)?,
    )
}
