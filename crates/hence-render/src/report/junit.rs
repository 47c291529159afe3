//! One test case for each property. A violation is a `failure`. An unknown verdict is an `error`,
//! since a skipped test would let the build pass.

use hence_driver::Error;
use maud::{Markup, html};

use super::{Checked, Outcome, tame};
use crate::{Layout, exhibits, remark, visible};

pub const START: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>";

pub fn junit(name: &str, outcome: Outcome) -> Result<String, Error> {
    let name = tame(&visible(name));
    let suite = match outcome {
        Ok(checked) => suite(&name, checked)?,
        Err(error) => html! {
            testsuite name=(name) tests="1" failures="0" errors="1" {
                testcase classname=(name) name="check" {
                    error type="error" message=(tame(&error.to_string())) { (tame(&crate::error(error))) }
                }
            }
        },
    };
    Ok(format!("{START}{}</testsuites>\n", suite.0))
}

fn suite(
    name: &str,
    &Checked { model, results, warnings, most_moves, .. }: &Checked,
) -> Result<Markup, Error> {
    let (exhibits, _) = exhibits(model, &results.reports, usize::MAX, most_moves)?;
    let cases = || results.properties.iter().zip(&results.reports);
    let count = |answer| cases().filter(|(it, report)| report.verdict.answer(it) == answer).count();
    let seconds: f64 = results.reports.iter().map(|it| it.seconds).sum();
    Ok(html! {
        testsuite name=(name) tests=(results.reports.len()) failures=(count(Some(false))) errors=(count(None)) time=(format!("{seconds:.3}")) {
            @for ((property, report), exhibit) in cases().zip(&exhibits) {
                @let (remark, text) = (tame(&remark(property, report)), tame(&exhibit.text(property, Layout::Table, false)));
                @let place = property.span.map(|it| model.sources().position(it));
                "\n"
                testcase classname=(name) name=(tame(&visible(&property.name))) time=(format!("{:.3}", report.seconds))
                    file=[place.map(|it| tame(&visible(it.file)))] line=[place.map(|it| it.line)] {
                    @match report.verdict.answer(property) {
                        Some(true) => system-out { (remark) },
                        Some(false) => failure type="violated" message=(remark) { (text) },
                        None => error type="unknown" message=(remark) { (text) },
                    }
                }
            }
            "\n"
            @if !warnings.is_empty() {
                system-err { @for warning in warnings { (tame(&crate::warning(warning, model.sources()))) "\n" } }
            }
        }
    })
}
