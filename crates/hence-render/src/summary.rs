//! Properties and their verdicts, one to a line.

use std::path::{Path, PathBuf};

use anstyle::Style;
use hence_driver::evidence::Judgement;
use hence_driver::{Delay, Model, Property, Report, Verdict};
use hence_model::Fairness;
use indicatif::HumanCount;

use super::table::Table;
use super::text::{clipped, count, flags, visible, wrapped};
use super::{BAD, FAINT, GOOD, NORMAL, OPEN, STRONG};

const LONGEST_DESCRIPTION: usize = 120;

pub fn properties(properties: &[Property]) -> String {
    let mut table = Table::default();
    for property in properties {
        table.row([(STRONG, &property.name), (NORMAL, &description(property))]);
    }
    table.lay_out(0)
}

/// What stands above a counterexample, a witness or an invariant.
pub fn heading(property: &Property, has_run: bool) -> String {
    let (name, description) = (visible(&property.name), visible(&description(property)));
    let (style, finding) = (style(property, has_run), finding(property, has_run));
    format!("{style}`{name}` {finding}{style:#}\n  it requires: {description}\n")
}

/// What stands above the picture of a run.
pub fn title(property: &Property) -> String {
    let (finding, description) = (finding(property, true), description(property));
    format!("`{}` {finding}; it requires: {description}", property.name)
}

fn finding(property: &Property, has_run: bool) -> &'static str {
    match (property.seeks_witness, has_run != property.is_negated) {
        (false, true) => "is violated",
        (false, false) => "holds",
        (true, true) => "is satisfiable",
        (true, false) => "is unsatisfiable",
    }
}

fn style(property: &Property, has_run: bool) -> Style {
    if has_run == (property.seeks_witness || property.is_negated) { GOOD } else { BAD }
}

pub(super) fn description(property: &Property) -> String {
    clipped(&property.description, LONGEST_DESCRIPTION)
}

pub fn delays(delays: &[Delay]) -> String {
    let mut table = Table::default();
    for Delay { name, description, steps } in delays {
        let answer = steps.clone().unwrap_or_else(|reason| format!("unknown: {reason}"));
        let description = clipped(description, LONGEST_DESCRIPTION);
        table.row([(STRONG, name), (NORMAL, &answer), (FAINT, &description)]);
    }
    if delays.is_empty() { String::new() } else { table.lay_out(0) + "\n" }
}

/// For each report there is its property, and in `saved` the path of its evidence file if there is one.
pub fn summary(
    properties: &[&Property],
    reports: &[Report],
    saved: &[Option<PathBuf>],
    fairness: Option<Fairness>,
) -> String {
    let mut table = Table::default();
    let mut previous = None;
    for ((property, report), path) in properties.iter().zip(reports).zip(saved) {
        let (style, word) = match &report.verdict {
            verdict @ Verdict::Unknown(_) => (OPEN, verdict.word(property)),
            verdict => (style(property, verdict.is_violated()), verdict.word(property)),
        };
        let lines = remark_lines(property, report, path.as_deref(), previous.replace(report));
        for (index, line) in lines.iter().enumerate() {
            let (word, name) = if index == 0 { (word, &*report.property) } else { ("", "") };
            let effort = if index + 1 == lines.len() { effort(report) } else { String::new() };
            table.row([(style, word), (STRONG, name), (NORMAL, line), (FAINT, &effort)]);
        }
    }
    if properties.iter().all(|property| property.seeks_witness) {
        return table.lay_out(0);
    }
    let assuming = fairness.map(|fairness| format!(", with `{}`", flags(fairness)));
    format!(
        "{}\n{}{}\n",
        table.lay_out(0),
        totals(properties, reports),
        assuming.unwrap_or_default()
    )
}

/// How the verdict came about, or why there is none.
pub fn remark(property: &Property, report: &Report) -> String {
    remark_lines(property, report, None, None).join(" ")
}

fn remark_lines(
    property: &Property,
    report: &Report,
    saved: Option<&Path>,
    previous: Option<&Report>,
) -> Vec<String> {
    let saved = saved.map(|path| format!(", saved as {}", path.display())).unwrap_or_default();
    let line = match (&report.verdict, previous.map(|report| &report.verdict)) {
        (Verdict::Holds(None), _) => "exhaustive search".into(),
        (Verdict::Holds(Some(_)), _) => format!("invariant audited{saved}"),
        (Verdict::Covered(zones), _) => {
            format!("{} audited{saved}", count(zones.count() as u64, "zone"))
        }
        (Verdict::Measured(bounds), _) => return bounds.iter().map(ToString::to_string).collect(),
        (Verdict::Deduced(it), _) if it.is_audited => format!("proof audited{saved}"),
        (Verdict::Deduced(_), _) => {
            format!("proof checked, not all of it audited in this run{saved}")
        }
        (Verdict::Composed(it), _) if it.answer == Some(false) => {
            let failed = it.obligations.iter().find(|own| own.answer() == Some(false));
            let audited = if it.is_audited() { ", audited" } else { "" };
            format!("at {}{audited}{saved}", failed.expect("one is violated").title())
        }
        (Verdict::Composed(it), _) => {
            let met = it.obligations.iter().filter(|own| own.answer() == Some(true)).count();
            let how = if it.is_audited() { "audited" } else { "met, not all of them audited" };
            format!("{} {how}{saved}", count(met as u64, "obligation"))
        }
        (Verdict::Violated(_), _) if property.seeks_witness || property.is_negated => {
            format!("witness audited{saved}")
        }
        (Verdict::Violated(_), _) => format!("counterexample audited{saved}"),
        (Verdict::Refuted, _) => "exhaustive search; no single run shows it".into(),
        // One search serves several properties, and a long reason is worth reading once.
        (Verdict::Unknown(reason), Some(Verdict::Unknown(earlier))) if reason == earlier => {
            "for the same reason".into()
        }
        (Verdict::Unknown(reason), ..) => return wrapped(reason),
    };
    vec![line]
}

/// Leaves out the count of states if the reason has it.
pub(crate) fn effort(report: &Report) -> String {
    let &Report { engine, states, seconds, .. } = report;
    let Some(states) = states else {
        let is_known = !matches!(report.verdict, Verdict::Unknown(_));
        return if is_known {
            format!("({engine}, {seconds:.2} s)")
        } else {
            format!("({seconds:.2} s)")
        };
    };
    let counts = [states.to_string(), HumanCount(states).to_string()];
    let counts = counts.map(|number| format!(" {number} state"));
    match &report.verdict {
        Verdict::Unknown(reason) if counts.iter().any(|count| reason.contains(count)) => {
            format!("({seconds:.2} s)")
        }
        _ => format!("({}, {seconds:.2} s)", count(states, "state")),
    }
}

pub(crate) fn totals(properties: &[&Property], reports: &[Report]) -> String {
    let answers = properties.iter().zip(reports).map(|(it, report)| report.verdict.answer(it));
    let [holding, violated, unknown] = [Some(true), Some(false), None]
        .map(|wanted| answers.clone().filter(|&it| it == wanted).count());
    let parts = [
        (violated, BAD, "violated"),
        (unknown, OPEN, "unknown (neither proved nor refuted)"),
        (holding, GOOD, if holding == 1 { "holds" } else { "hold" }),
    ];
    let parts: Vec<String> = (parts.iter().filter(|(number, ..)| *number > 0))
        .map(|(number, style, word)| format!("{style}{number} {word}{style:#}"))
        .collect();
    let noun = if reports.len() == 1 { "property" } else { "properties" };
    format!("{} {noun}: {}", reports.len(), parts.join(", "))
}

pub fn judgement(model: &Model, judgement: &Judgement) -> String {
    let (style, word, reason) = match judgement {
        Judgement::Accepted { verdict, reread } => {
            let evidence = verdict.evidence().expect("it is accepted");
            let (property, fairness) = (evidence.property(), evidence.fairness());
            let even = if verdict.counterexample().is_some() { "even " } else { "" };
            let fair = fairness.map(|fairness| format!(", {even}with `{}`", flags(fairness)));
            let fair = fair.unwrap_or_default();
            let own = reread.as_deref().unwrap_or(model).property(property).expect("it is audited");
            let shown = finding(own, verdict.is_violated());
            (GOOD, "accepted", &format!("the evidence shows that `{property}` {shown}{fair}"))
        }
        Judgement::Refused(reason) => (BAD, "refused", reason),
        Judgement::CannotTell(reason) => (OPEN, "cannot tell", reason),
    };
    format!("{style}{word}{style:#}: {}\n", visible(reason))
}
