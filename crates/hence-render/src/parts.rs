//! Obligations, and the tree of parts.

use anstyle::Style;
use hence_driver::composition::{Composition, Obligation, in_a_circle};
use hence_driver::{Model, Report};
use hence_model::system::hierarchy::Component;

use super::table::Table;
use super::text::{clipped, count, visible};
use super::{BAD, FAINT, GOOD, NORMAL, OPEN, STRONG};

/// With more, those that hold are only counted.
const MOST_OBLIGATIONS: usize = 16;
const MOST_PARTS: usize = 100;
const LONGEST_REMARK: usize = 160;

pub fn word(answer: Option<bool>) -> &'static str {
    answer.map_or("unknown", |it| if it { "holds" } else { "violated" })
}

fn style(answer: Option<bool>) -> Style {
    answer.map_or(OPEN, |it| if it { GOOD } else { BAD })
}

pub fn obligations(composition: &Composition, shows_all: bool) -> String {
    let (all, mut table) = (&composition.obligations, Table::default());
    let is_shown =
        |it: &&Obligation| shows_all || all.len() <= MOST_OBLIGATIONS || it.answer() != Some(true);
    for obligation in all.iter().filter(is_shown) {
        let (answer, Obligation { about, name, description, .. }) =
            (obligation.answer(), obligation);
        let is_spare = obligation.is_optional && answer != Some(true);
        let remark = clipped(obligation.reason().unwrap_or(description), LONGEST_REMARK);
        let remark = if is_spare { format!("not used: {remark}") } else { remark };
        table.row([
            (if is_spare { FAINT } else { style(answer) }, word(answer)),
            (NORMAL, about),
            (STRONG, name),
            (FAINT, &remark),
        ]);
    }
    let by = if composition.method == "obligations" {
        String::new()
    } else {
        format!("by {}, ", composition.method)
    };
    let mut out = format!("  {by}{}", count(all.len() as u64, "obligation"));
    match all.iter().filter(|it| !is_shown(it)).count() {
        0 => out += "\n",
        hidden => out += &format!("; `--full-trace` shows the {hidden} that hold\n"),
    }
    out += &table.lay_out(4);
    if !composition.circle.is_empty() {
        out += &format!(
            "  {STRONG}a circle{STRONG:#}: {}\n",
            visible(&in_a_circle(&composition.circle))
        );
    }
    out
}

/// What stands above the run against an obligation.
pub fn against(obligation: &Obligation) -> String {
    format!("  against {}:\n", visible(&obligation.title()))
}

/// For each property that has obligations about `component`, the worst of their answers.
pub fn standings<'a>(
    component: &'a Component,
    reports: &'a [Report],
) -> impl Iterator<Item = (&'a str, Option<bool>)> {
    reports.iter().filter_map(|report| {
        let own =
            report.composition.as_ref()?.obligations.iter().filter(|it| it.concerns(component));
        // An obligation of a proof can fail though the property holds.
        let answers = own
            .filter(|it| !it.is_optional || it.answer() == Some(true))
            .map(|it| it.answer().filter(|&holds| holds || report.verdict.is_violated()));
        Some((
            &*report.property,
            answers.min_by_key(|it| it.map_or(1, |holds| 2 * u8::from(holds)))?,
        ))
    })
}

/// Nothing for a system without parts.
pub fn tree(model: &Model, reports: &[Report]) -> String {
    let components = model.hierarchy().map_or(&[][..], |it| &it.components);
    if components.len() < 2 {
        return String::new();
    }
    let (mut labels, mut outer) = (Vec::new(), Vec::<&str>::new());
    for (at, Component { path, system, depth, .. }) in
        components.iter().enumerate().take(MOST_PARTS)
    {
        let goes_on = |level: usize| {
            components[at + 1..]
                .iter()
                .find(|it| it.depth <= level)
                .is_some_and(|it| it.depth == level)
        };
        let rails = (1..=*depth).map(|level| {
            [["   ", "│  "], ["└─ ", "├─ "]][usize::from(level == *depth)]
                [usize::from(goes_on(level))]
        });
        outer.truncate(*depth);
        let own = outer
            .last()
            .and_then(|it| path.strip_prefix(it))
            .map(|it| format!("{}: ", it.trim_start_matches('.')));
        labels.push(visible(&format!(
            "{}{}{system}",
            String::from_iter(rails),
            own.unwrap_or_default()
        )));
        outer.push(path);
    }
    let (width, mut out) =
        (labels.iter().map(|it| it.chars().count()).max().unwrap_or(0), String::new());
    for (label, component) in labels.iter().zip(components) {
        let status = standings(component, reports).map(|(name, answer)| {
            format!("{0} {1}{2}{1:#}", visible(name), style(answer), word(answer))
        });
        let contracts =
            component.contracts.iter().filter(|_| reports.is_empty()).map(|it| visible(&it.name));
        out += format!("{label:width$}  {}", Vec::from_iter(status.chain(contracts)).join(", "))
            .trim_end();
        out += "\n";
    }
    if components.len() > MOST_PARTS {
        out += &format!(
            "and {}; `--json` has all\n",
            count((components.len() - MOST_PARTS) as u64, "more part")
        );
    }
    out + "\n"
}
