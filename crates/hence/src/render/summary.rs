//! Properties and their verdicts, one to a line.

use std::path::PathBuf;

use hence_driver::evidence::Judgement;
use hence_driver::{Report, Verdict};
use hence_model::{Fairness, Property};

use super::table::Table;
use super::text::{clipped, count, flags, visible};
use super::{BAD, FAINT, GOOD, NORMAL, OPEN, STRONG};

const LONGEST_DESCRIPTION: usize = 120;

pub fn properties(properties: &[Property]) -> String {
    let mut table = Table::default();
    for property in properties {
        table.row([(STRONG, &property.name), (NORMAL, &description(property))]);
    }
    table.lay_out(0)
}

/// What stands above a counterexample.
pub fn heading(property: &Property) -> String {
    let (name, description) = (visible(&property.name), visible(&description(property)));
    format!("{BAD}`{name}` is violated{BAD:#}\n  it requires: {description}\n")
}

fn description(property: &Property) -> String {
    clipped(&property.description, LONGEST_DESCRIPTION)
}

/// `saved` has, for each report, the path of its evidence file if there is one.
pub fn summary(
    reports: &[Report],
    saved: &[Option<PathBuf>],
    fairness: Option<Fairness>,
) -> String {
    let mut table = Table::default();
    for (report, path) in reports.iter().zip(saved) {
        let (verdict, remark) = match (&report.verdict, path) {
            (Verdict::Holds, _) => ((GOOD, "holds"), "exhaustive search".into()),
            (Verdict::Violated(_), None) => ((BAD, "violated"), "counterexample audited".into()),
            (Verdict::Violated(_), Some(path)) => {
                ((BAD, "violated"), format!("counterexample audited, saved as {}", path.display()))
            }
            (Verdict::Unknown(reason), _) => ((OPEN, "unknown"), reason.clone()),
        };
        let effort = format!("({}, {:.2} s)", count(report.states, "state"), report.seconds);
        table.row([verdict, (STRONG, &report.property), (NORMAL, &remark), (FAINT, &effort)]);
    }
    let assuming = fairness.map(|fairness| format!(", with `{}`", flags(fairness)));
    format!("{}\n{}{}\n", table.lay_out(0), totals(reports), assuming.unwrap_or_default())
}

fn totals(reports: &[Report]) -> String {
    let number = |wanted: fn(&Verdict) -> bool| {
        reports.iter().filter(|report| wanted(&report.verdict)).count()
    };
    let violated = number(|verdict| matches!(verdict, Verdict::Violated(_)));
    let unknown = number(|verdict| matches!(verdict, Verdict::Unknown(_)));
    let holding = reports.len() - violated - unknown;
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

pub fn judgement(judgement: &Judgement) -> String {
    let (style, word, reason) = match judgement {
        Judgement::Accepted { property, fairness } => {
            let fair = fairness.map(|fairness| format!(", even with `{}`", flags(fairness)));
            let fair = fair.unwrap_or_default();
            (GOOD, "accepted", &format!("the evidence shows that `{property}` is violated{fair}"))
        }
        Judgement::Refused(reason) => (BAD, "refused", reason),
        Judgement::CannotTell(reason) => (OPEN, "cannot tell", reason),
    };
    format!("{style}{word}{style:#}: {}\n", visible(reason))
}
