//! One page that needs no other file. It has no script, since CI servers forbid those in what they show.

use base64::prelude::{BASE64_STANDARD, Engine};
use hence_driver::story::Story;
use hence_driver::{Error, Property, Report};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Checked, Outcome, tame};
use crate::story::Places;
use crate::summary::{effort, totals};
use crate::text::flags;
use crate::{Exhibit, Layout, chart, ending, exhibits, parts, plot, remark, story, visible};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub fn html(name: &str, outcome: Outcome) -> Result<String, Error> {
    let body = match outcome {
        Ok(checked) => results(checked)?,
        Err(error) => {
            html! { p.totals { "Nothing was checked." } pre { (tame(&crate::error(error))) } }
        }
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (visible(name)) " · Hence" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                p.faint { "∴ Hence " (env!("CARGO_PKG_VERSION")) }
                h1 { (visible(name)) }
                (body)
            }
        }
    };
    Ok(page.0 + "\n")
}

fn results(
    &Checked { model, results, fairness, warnings, most_moves }: &Checked,
) -> Result<Markup, Error> {
    let (exhibits, _) = exhibits(model, &results.reports, usize::MAX, most_moves)?;
    let all = || results.properties.iter().zip(&results.reports).zip(&exhibits).enumerate();
    let notes = crate::delays(&results.delays) + &parts::tree(model, &results.reports);
    Ok(html! {
        p.totals {
            (tame(&totals(&results.properties, &results.reports)))
            @if let Some(fairness) = fairness { ", with " code { (flags(fairness)) } }
        }
        table.summary {
            @for (number, ((property, report), exhibit)) in all() {
                tr {
                    td { (badge(property, report)) }
                    td {
                        @if let Exhibit::Nothing = exhibit { b { (visible(&property.name)) } }
                        @else { a href={ "#p" (number) } { (visible(&property.name)) } }
                        div.faint { code { (visible(&property.description)) } }
                    }
                    td { (tame(&remark(property, report))) " " span.faint { (effort(report)) } }
                }
            }
        }
        @for warning in warnings { pre.warning { (tame(&crate::warning(warning, model.sources()))) } }
        @if !notes.is_empty() { pre { (tame(&notes)) } }
        @for (number, ((property, report), exhibit)) in all().filter(|it| !matches!(it.1.1, Exhibit::Nothing)) {
            details id={ "p" (number) } open[report.verdict.answer(property) != Some(true)] {
                summary { (badge(property, report)) " " b { (visible(&property.name)) } }
                @match exhibit {
                    Exhibit::Story(story) if story.time.is_some() || story.signal.is_empty() => (steps(story)),
                    _ => pre { (tame(&exhibit.text(property, Layout::Table, true))) },
                }
                @if let Some(story) = exhibit.story() { (picture(story, &crate::title(property))) }
            }
        }
    })
}

fn badge(property: &Property, report: &Report) -> Markup {
    html! { span.badge.(parts::word(report.verdict.answer(property))) { (report.verdict.word(property)) } }
}

fn steps(story: &Story) -> Markup {
    let (places, rows) = (Places::of(story), chart::data(story).rows);
    html! {
        pre.plain { (tame(&format!("{}\n{}", story::length(story), story::premises(story)))) }
        div.scrolls {
            table.steps {
                @for row in &rows[1..rows.len() - 1] {
                    tr.(row.kind) {
                        @if let Some(process) = &row.process {
                            td.faint { @if let Some(step) = row.step { (step) } @if let Some(time) = row.time { " at " (time) } }
                            td { (visible(process)) }
                            td.faint { @if let Some(place) = row.place { (visible(&places.show(place))) } }
                            td { (visible(&row.text)) }
                            td.effects { (visible(&row.effects)) }
                        } @else {
                            td colspan="5" { (visible(&row.text)) }
                        }
                    }
                }
            }
        }
        pre { (tame(&ending::ending(story, &places))) }
    }
}

/// As an image, so that its styles keep to themselves. A chart with no message says no more than the table.
fn picture(story: &Story, title: &str) -> Markup {
    let svg = match story.signal.is_empty() {
        false => plot(story, title),
        true if story.passages.is_empty() => return html! {},
        true => chart::svg(story, title),
    };
    html! { div.scrolls { img alt=(visible(title)) src={ "data:image/svg+xml;base64," (BASE64_STANDARD.encode(svg)) }; } }
}
